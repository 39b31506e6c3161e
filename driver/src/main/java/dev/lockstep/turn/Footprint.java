package dev.lockstep.turn;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a connection's open transaction has left in the state of the whole process: its tickets, and
 * its entry under the thread that runs it.
 *
 * <p>None of it keeps the connection alive. The vendors' drivers close a connection that the
 * application has dropped, and only that frees its row locks.
 */
final class Footprint extends WeakReference<Turns> {
  private static final ReferenceQueue<Turns> abandoned = new ReferenceQueue<>();

  /** The open transactions, by the thread that last ran them. Lists are never changed. */
  private static final ConcurrentMap<Thread, List<Footprint>> byThread = new ConcurrentHashMap<>();

  final Map<String, Ticket> tickets = new HashMap<>();

  /** What else there is to undo if the connection is dropped. */
  volatile Runnable ifAbandoned = () -> {};

  private @Nullable Thread thread;

  Footprint(Turns owner) {
    super(owner, abandoned);
  }

  /** Notes that this thread runs the transaction. */
  @SuppressWarnings("ReferenceEquality") // Threads are compared by identity.
  void onThisThread() {
    Thread current = Thread.currentThread();
    if (thread != current) {
      eraseAbandoned();
      leaveThread();
      thread = current;
      byThread.merge(current, List.of(this), Footprint::concat);
    }
  }

  /** Whether this thread has another transaction open that passes the test. */
  boolean hasNeighbour(Predicate<Turns> test) {
    for (Footprint other : byThread.getOrDefault(Thread.currentThread(), List.of())) {
      Turns turns = other.get();
      if (!other.equals(this) && turns != null && test.test(turns)) {
        return true;
      }
    }
    return false;
  }

  void erase() {
    if (!tickets.isEmpty()) {
      tickets.values().forEach(Ticket::leave);
      tickets.clear();
    }
    leaveThread();
  }

  private static void eraseAbandoned() {
    for (Reference<?> next = abandoned.poll(); next != null; next = abandoned.poll()) {
      Footprint footprint = (Footprint) next;
      footprint.ifAbandoned.run();
      footprint.erase();
    }
  }

  private void leaveThread() {
    if (thread != null) {
      byThread.computeIfPresent(thread, (unused, all) -> without(all));
      thread = null;
    }
  }

  private @Nullable List<Footprint> without(List<Footprint> all) {
    if (all.size() == 1) {
      return null;
    }
    List<Footprint> rest = new ArrayList<>(all);
    rest.remove(this);
    return rest;
  }

  private static List<Footprint> concat(List<Footprint> first, List<Footprint> second) {
    List<Footprint> all = new ArrayList<>(first);
    all.addAll(second);
    return all;
  }
}
