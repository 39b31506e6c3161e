package dev.lockstep.turn;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** One transaction's place in the process's queue for a name. First come, first served. */
final class Ticket {
  /** A line exists only while someone stands in it, so open transactions bound this map. */
  private static final ConcurrentMap<String, List<Ticket>> lines = new ConcurrentHashMap<>();

  final Turns owner;

  /** Whether the owner also holds the server's lock of this name. */
  volatile boolean onServer;

  /** The transaction's generation when it took the server's lock. */
  long generation;

  private final String line;
  private final int width;
  private final Thread thread = Thread.currentThread();
  private volatile boolean admitted;
  private volatile @Nullable Ticket blocker;

  /** Joins a line; the ticket is admitted once fewer than {@code width} stand before it. */
  Ticket(String line, int width, Turns owner) {
    this.line = line;
    this.width = width;
    this.owner = owner;
    lines.compute(
        line,
        (name, tickets) -> {
          List<Ticket> joined = tickets == null ? new ArrayList<>() : tickets;
          joined.add(this);
          advance(joined);
          return joined;
        });
  }

  boolean admitted() {
    return admitted;
  }

  /** The ticket at the head of the line, if this one is the first that waits. */
  @Nullable Ticket blocker() {
    return blocker;
  }

  /** Leaves the line, or is put out of it. Leaving twice does nothing. */
  void leave() {
    lines.computeIfPresent(
        line,
        (name, tickets) -> {
          tickets.remove(this);
          advance(tickets);
          return tickets.isEmpty() ? null : tickets;
        });
  }

  @SuppressWarnings("ReferenceEquality") // Threads are compared by identity.
  private static void advance(List<Ticket> tickets) {
    for (int place = 0; place < tickets.size(); place++) {
      Ticket ticket = tickets.get(place);
      if (!ticket.admitted && place >= ticket.width) {
        ticket.blocker = tickets.get(0);
        return;
      } else if (!ticket.admitted) {
        ticket.blocker = null;
        ticket.admitted = true;
        if (ticket.thread != Thread.currentThread()) {
          LockSupport.unpark(ticket.thread);
        }
      }
    }
  }
}
