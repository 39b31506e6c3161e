package dev.lockstep.internal.session;

import dev.lockstep.internal.query.Action;
import dev.lockstep.internal.query.CallDeadline;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.query.Work;
import java.sql.SQLException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Lets one call at a time use a connection, as the vendors' drivers do. Closing never waits for a
 * call, since it may be meant to end that call.
 */
final class CallLock {
  private final ReentrantLock lock = new ReentrantLock();

  /** What was closed while another thread was in a call: at most two chores for each statement. */
  private final Queue<Runnable> chores = new ConcurrentLinkedQueue<>();

  private final QueryRunner sql;
  private final Runnable onClose;
  private volatile boolean closed;

  CallLock(QueryRunner sql, Runnable onClose) {
    this.sql = sql;
    this.onClose = onClose;
  }

  boolean isClosed() {
    return closed;
  }

  /** Runs work that has no timeout, and that nothing but a close or an interrupt can end. */
  <T> T run(Work<T> work) throws SQLException {
    return run(new CallDeadline(0), work);
  }

  void perform(Action action) throws SQLException {
    run(
        () -> {
          action.run();
          return true;
        });
  }

  <T> T run(CallDeadline deadline, Work<T> work) throws SQLException {
    lock.lock();
    try {
      doChores();
      sql.serve(deadline);
      return work.run();
    } finally {
      unlock();
    }
  }

  /** Does a chore now or, if another thread is in a call, before the next one. */
  void withoutWaiting(Runnable chore) {
    chores.add(chore);
    if (lock.tryLock()) {
      try {
        doChores();
      } finally {
        unlock();
      }
    }
  }

  /** Ends any wait, and cleans up: now, or when the running call returns. */
  void close() {
    closed = true;
    sql.deadline().close();
    cleanUpIfClosed();
  }

  private void doChores() {
    for (Runnable chore = chores.poll(); chore != null; chore = chores.poll()) {
      chore.run();
    }
  }

  private void unlock() {
    lock.unlock();
    cleanUpIfClosed();
  }

  private void cleanUpIfClosed() {
    if (closed && !lock.isHeldByCurrentThread() && lock.tryLock()) {
      try {
        onClose.run();
      } finally {
        lock.unlock();
      }
    }
  }
}
