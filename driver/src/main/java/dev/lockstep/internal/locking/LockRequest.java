package dev.lockstep.internal.locking;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One transaction's place in the process's queue for a name. First come, first served. */
final class LockRequest {
  /** A queue exists only while it has a request, so open transactions bound this map. */
  private static final ConcurrentMap<String, List<LockRequest>> queues = new ConcurrentHashMap<>();

  final NamedLockOwner owner;

  /** Whether the owner also holds the server's lock of this name. */
  volatile boolean onServer;

  /** The transaction's generation when it took the server's lock. */
  long generation;

  volatile boolean admitted;

  /** The request at the head of the queue, if this one is the first that waits. */
  volatile @Nullable LockRequest blocker;

  /** The holder of the server's lock, if this request was let past it. */
  volatile @Nullable LockRequest overtook;

  /** How long others let it hold the lock before they pass it, if they may pass it at all. */
  private final long allowance;

  private final String queue;

  private final Thread thread = Thread.currentThread();
  private long admittedAt;
  volatile boolean overtaken;

  /** Joins a queue; the request is admitted once nobody stands before it. */
  LockRequest(String queue, NamedLockOwner owner, long allowance) {
    this.allowance = allowance;
    this.queue = queue;

    this.owner = owner;
    change(requests -> requests.add(this));
  }

  /** The sum of the allowances of those that it must wait for. */
  long allowanceAhead() {
    long[] sum = {0};
    change(
        requests ->
            requests.stream()
                .takeWhile(other -> !other.equals(this))
                .filter(other -> !other.overtaken)
                .forEach(other -> sum[0] += other.allowance));
    return sum[0];
  }

  /** Lets the queue move past those who have held the lock for all of their allowance. */
  void overtakeOverdue() {
    long now = System.nanoTime();
    change(
        requests -> {
          for (LockRequest request : requests) {
            request.overtaken |= request.admitted && now - request.admittedAt >= request.allowance;
          }
        });
  }

  /** Leaves the queue, or is put out of it. Leaving twice does nothing. */
  void leave() {
    change(requests -> requests.remove(this));
  }

  private void change(Consumer<List<LockRequest>> change) {
    queues.compute(
        queue,
        (name, present) -> {
          List<LockRequest> requests = present == null ? new ArrayList<>() : present;
          change.accept(requests);
          advance(requests);
          return requests.isEmpty() ? null : requests;
        });
  }

  private static void advance(List<LockRequest> requests) {
    LockRequest head = null;
    LockRequest passed = null;

    for (LockRequest request : requests) {
      if (request.overtaken) {
        passed = request.onServer ? request : passed;
        continue;
      } else if (!request.admitted && head != null) {
        request.blocker = head;
        return;
      } else if (!request.admitted) {
        request.admit(passed);
      }
      head = head == null ? request : head;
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
