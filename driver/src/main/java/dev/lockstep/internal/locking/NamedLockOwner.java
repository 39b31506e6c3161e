package dev.lockstep.internal.locking;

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
final class NamedLockOwner extends WeakReference<NamedLocks> {
  private static final ReferenceQueue<NamedLocks> abandoned = new ReferenceQueue<>();

  /** The open transactions, by the thread that last ran them. Lists are never changed. */
  private static final ConcurrentMap<Thread, List<NamedLockOwner>> byThread =
      new ConcurrentHashMap<>();

  final Map<String, LockRequest> tickets = new HashMap<>();

  /** What else there is to undo if the connection is dropped. */
  volatile Runnable ifAbandoned = () -> {};

  private @Nullable Thread thread;

  NamedLockOwner(NamedLocks owner) {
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
      byThread.merge(current, List.of(this), NamedLockOwner::concat);
    }
  }

  /** Whether this thread has another transaction open that passes the test. */
  boolean hasNeighbour(Predicate<NamedLocks> test) {
    for (NamedLockOwner other : byThread.getOrDefault(Thread.currentThread(), List.of())) {
      NamedLocks namedLocks = other.get();
      if (!other.equals(this) && namedLocks != null && test.test(namedLocks)) {
        return true;
      }
    }
    return false;
  }

  void erase() {
    if (!tickets.isEmpty()) {
      tickets.values().forEach(LockRequest::leave);
      tickets.clear();
    }
    leaveThread();
  }

  private static void eraseAbandoned() {
    for (Reference<?> next = abandoned.poll(); next != null; next = abandoned.poll()) {
      NamedLockOwner footprint = (NamedLockOwner) next;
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

  private @Nullable List<NamedLockOwner> without(List<NamedLockOwner> all) {
    if (all.size() == 1) {
      return null;
    }
    List<NamedLockOwner> rest = new ArrayList<>(all);
    rest.remove(this);
    return rest;
  }

  private static List<NamedLockOwner> concat(
      List<NamedLockOwner> first, List<NamedLockOwner> second) {
    List<NamedLockOwner> all = new ArrayList<>(first);
    all.addAll(second);
    return all;
  }
}
