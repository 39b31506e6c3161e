package dev.lockstep.internal.locking;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a connection's open transaction has left in the state of the whole process: its requests,
 * and its entry under the thread that runs it.
 *
 * <p>None of it keeps the connection alive. The vendors' drivers close a connection that the
 * application has dropped, and only that frees its row locks.
 */
final class NamedLockOwner extends WeakReference<Turns> {
  private static final ReferenceQueue<Turns> abandoned = new ReferenceQueue<>();

  /** The open transactions, by the thread that last ran them. Lists are never changed. */
  private static final ConcurrentMap<Thread, List<NamedLockOwner>> byThread =
      new ConcurrentHashMap<>();

  final Map<String, LockRequest> requests = new HashMap<>();

  private @Nullable Thread thread;

  NamedLockOwner(Turns owner) {
    super(owner, abandoned);
  }

  /** Notes that this thread runs the transaction. */
  @SuppressWarnings("ReferenceEquality") // Threads are compared by identity.
  void onThisThread() {
    Thread current = Thread.currentThread();
    if (thread != current) {
      cleanUpAbandoned();
      leaveThread();
      thread = current;
      byThread.merge(current, List.of(this), NamedLockOwner::concat);
    }
  }

  /** Whether this thread has another transaction open that passes the test. */
  boolean threadHasOther(Predicate<Turns> test) {
    for (NamedLockOwner other : byThread.getOrDefault(Thread.currentThread(), List.of())) {
      Turns turns = other.get();
      if (!other.equals(this) && turns != null && test.test(turns)) {
        return true;
      }
    }
    return false;
  }

  void leaveAll() {
    if (!requests.isEmpty()) {
      requests.values().forEach(LockRequest::leave);
      requests.clear();
    }
    leaveThread();
  }

  private static void cleanUpAbandoned() {
    for (Reference<?> next = abandoned.poll(); next != null; next = abandoned.poll()) {
      ((NamedLockOwner) next).leaveAll();
    }
  }

  private void leaveThread() {
    if (thread != null) {
      byThread.computeIfPresent(thread, (unused, all) -> without(all));
      thread = null;
    }
  }

  private @Nullable List<NamedLockOwner> without(List<NamedLockOwner> all) {
    return all.size() == 1
        ? null
        : all.stream().filter(other -> !other.equals(this)).collect(Collectors.toList());
  }

  private static List<NamedLockOwner> concat(List<NamedLockOwner> a, List<NamedLockOwner> b) {
    return Stream.concat(a.stream(), b.stream()).collect(Collectors.toList());
  }
}
