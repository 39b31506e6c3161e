package dev.lockstep.internal.locking;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** One transaction's place in the process's queue for a name. First come, first served. */
final class LockRequest {
  /** A line exists only while someone stands in it, so open transactions bound this map. */
  private static final ConcurrentMap<String, List<LockRequest>> lines = new ConcurrentHashMap<>();

  final NamedLockOwner owner;

  /** Whether the owner also holds the server's lock of this name. */
  volatile boolean onServer;

  /** The transaction's generation when it took the server's lock. */
  long generation;

  private final String line;
  private final IntSupplier width;
  private final Thread thread = Thread.currentThread();
  private long admittedAt;
  private boolean overtaken;
  private volatile boolean admitted;
  private volatile @Nullable LockRequest blocker;
  private volatile @Nullable LockRequest overtook;

  /** Joins a line; the ticket is admitted once fewer than {@code width} stand before it. */
  LockRequest(String line, IntSupplier width, NamedLockOwner owner) {
    this.line = line;
    this.width = width;
    this.owner = owner;
    change(tickets -> tickets.add(this));
  }

  boolean admitted() {
    return admitted;
  }

  /** The ticket at the head of the line, if this one is the first that waits. */
  @Nullable LockRequest blocker() {
    return blocker;
  }

  /** The holder of the server's lock, if this ticket was let past it. */
  @Nullable LockRequest overtook() {
    return overtook;
  }

  /** Lets the line move past those who have held the turn this long. */
  void overtakeHoldersOf(long nanos) {
    long now = System.nanoTime();
    change(
        tickets -> {
          for (LockRequest ticket : tickets) {
            ticket.overtaken |= ticket.admitted && now - ticket.admittedAt >= nanos;
          }
        });
  }

  /** Leaves the line, or is put out of it. Leaving twice does nothing. */
  void leave() {
    change(tickets -> tickets.remove(this));
  }

  private void change(Consumer<List<LockRequest>> change) {
    lines.compute(
        line,
        (name, present) -> {
          List<LockRequest> tickets = present == null ? new ArrayList<>() : present;
          change.accept(tickets);
          advance(tickets);
          return tickets.isEmpty() ? null : tickets;
        });
  }

  private static void advance(List<LockRequest> tickets) {
    LockRequest head = null;
    LockRequest passed = null;
    int place = 0;
    for (LockRequest ticket : tickets) {
      if (ticket.overtaken) {
        passed = ticket.onServer ? ticket : passed;
        continue;
      } else if (!ticket.admitted && place >= ticket.width.getAsInt()) {
        ticket.blocker = head;
        return;
      } else if (!ticket.admitted) {
        ticket.admit(passed);
      }
      head = head == null ? ticket : head;
      place++;
    }
  }

  @SuppressWarnings("ReferenceEquality") // Threads are compared by identity.
  private void admit(@Nullable LockRequest passed) {
    blocker = null;
    overtook = passed;
    admittedAt = System.nanoTime();
    admitted = true;
    if (thread != Thread.currentThread()) {
      LockSupport.unpark(thread);
    }
  }
}
