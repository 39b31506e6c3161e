package dev.lockstep.turn;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** One transaction's place in the process's queue for a name. First come, first served. */
final class Ticket {
  /** A line exists only while someone stands in it, so open transactions bound this map. */
  private static final ConcurrentMap<String, List<Ticket>> lines = new ConcurrentHashMap<>();

  final Footprint owner;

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
  private volatile @Nullable Ticket blocker;
  private volatile @Nullable Ticket overtook;

  /** Joins a line; the ticket is admitted once fewer than {@code width} stand before it. */
  Ticket(String line, IntSupplier width, Footprint owner) {
    this.line = line;
    this.width = width;
    this.owner = owner;
    change(tickets -> tickets.add(this));
  }

  boolean admitted() {
    return admitted;
  }

  /** The ticket at the head of the line, if this one is the first that waits. */
  @Nullable Ticket blocker() {
    return blocker;
  }

  /** The holder of the server's lock, if this ticket was let past it. */
  @Nullable Ticket overtook() {
    return overtook;
  }

  /** Lets the line move past those who have held the turn this long. */
  void overtakeHoldersOf(long nanos) {
    long now = System.nanoTime();
    change(
        tickets -> {
          for (Ticket ticket : tickets) {
            ticket.overtaken |= ticket.admitted && now - ticket.admittedAt >= nanos;
          }
        });
  }

  /** Leaves the line, or is put out of it. Leaving twice does nothing. */
  void leave() {
    change(tickets -> tickets.remove(this));
  }

  private void change(Consumer<List<Ticket>> change) {
    lines.compute(
        line,
        (name, present) -> {
          List<Ticket> tickets = present == null ? new ArrayList<>() : present;
          change.accept(tickets);
          advance(tickets);
          return tickets.isEmpty() ? null : tickets;
        });
  }

  private static void advance(List<Ticket> tickets) {
    Ticket head = null;
    Ticket passed = null;
    int place = 0;
    for (Ticket ticket : tickets) {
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
  private void admit(@Nullable Ticket passed) {
    blocker = null;
    overtook = passed;
    admittedAt = System.nanoTime();
    admitted = true;
    if (thread != Thread.currentThread()) {
      LockSupport.unpark(thread);
    }
  }
}
