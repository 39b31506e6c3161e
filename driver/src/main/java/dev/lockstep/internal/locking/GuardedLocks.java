package dev.lockstep.internal.locking;

import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.LockQueries;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.query.Work;
import dev.lockstep.internal.transaction.Transaction;
import dev.lockstep.internal.transaction.UndoPoint;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Deque;
import java.util.concurrent.TimeUnit;

/**
 * Takes locks ahead of writes so that nothing fails which the writes alone would have done. If the
 * server rejects a query, the writes take their own locks. So they do if it runs out of a time
 * limit that they would each have had afresh, since one query waits for many rows.
 */
public final class GuardedLocks {
  private final Transaction transaction;
  private final LockQueries dialect;
  private final RowLocks locks;
  private final KeyOrder order;

  /** Whether the call's query timeout would not have covered all the waits. */
  private final boolean timeoutTooShort;

  /** When to stop waiting, since the network timeout would close the connection; or zero. */
  private final int networkMillis;

  private GuardedLocks(
      Transaction transaction, RowLocks locks, KeyOrder order, boolean laterCalls, boolean timed)
      throws SQLException {
    this.transaction = transaction;
    dialect = transaction.dialect().lockQueries();
    this.locks = locks;
    this.order = order;
    timeoutTooShort = laterCalls && timed;
    networkMillis = laterCalls || !dialect.answersBatchAtOnce() ? networkTimeout() / 4 * 3 : 0;
    if (networkMillis > 0) {
      locks.answerWithin(networkMillis);
    }
  }

  /**
   * Returns whether the rows were locked.
   *
   * @param laterCalls whether some of them are written by other calls, with their own time limits
   * @param timed whether this call has a query timeout
   * @param open takes any savepoint that is left for {@link #release}
   */
  public static boolean take(
      Transaction transaction,
      RowLocks locks,
      KeyOrder order,
      boolean laterCalls,
      boolean timed,
      Deque<UndoPoint> open)
      throws SQLException {
    boolean locked = new GuardedLocks(transaction, locks, order, laterCalls, timed).take(open);
    transaction.tookLocks();
    return locked;
  }

  /** Ends the savepoints that rows were locked under. Writes cost least before this. */
  public static void release(Deque<UndoPoint> open) throws SQLException {
    while (!open.isEmpty()) {
      open.pop().release();
    }
  }

  private boolean take(Deque<UndoPoint> open) throws SQLException {
    if (!transaction.dialect().has(Trait.FAILURE_ABORTS)) {
      return transaction.quietly(this::lockOrGiveUp) != null;
    } else if (transaction.untouched()) {
      return succeeds(this::lock, UndoPoint.start(transaction));
    }
    UndoPoint point = UndoPoint.trySet(transaction, "locks");
    if (point == null) {
      return false;
    }
    // Locks that are taken under a savepoint make the writes costly. So where the queries can
    // fail only as the writes would, the savepoint covers just a check of them.
    boolean checkSuffices =
        !timeoutTooShort
            && networkMillis == 0
            && locks.onlyCompares()
            && dialect.timeLimit(transaction.sql()) == 0;
    boolean works = succeeds(checkSuffices ? this::check : this::lock, point);
    if (works && !checkSuffices) {
      if (transaction.held().takeSavepoint(transaction.dialect().savepointBudget())) {
        open.push(point);
        return true;
      }
      // A savepoint that is rolled back costs nothing, and the queries are now known to work.
      point.rollBack(null);
    }
    point.release();
    if (works) {
      lock();
    }
    return works;
  }

  private int lock() throws SQLException {
    return locks.lock(transaction, order, RowLocks.IfHeld.WAIT);
  }

  private int check() throws SQLException {
    locks.check(transaction, order);
    return 0;
  }

  /** Makes a time limit an ordinary failure, after which the guard checks the transaction. */
  private int lockOrGiveUp() throws SQLException {
    long start = System.nanoTime();
    try {
      return lock();
    } catch (SQLException e) {
      if (mayBeTimeLimit(e) && ranOutOfTime(e, start)) {
        throw new SQLException("The query ran out of a time limit");
      }
      throw e;
    }
  }

  /** Returns false, and goes back to the point, if the writes would not have failed like this. */
  private boolean succeeds(Work<Integer> work, UndoPoint point) throws SQLException {
    long start = System.nanoTime();
    try {
      work.run();
      return true;
    } catch (SQLException e) {
      boolean rejected = transaction.dialect().classify(e) == Failure.ORDINARY;
      if (!rejected && !mayBeTimeLimit(e)) {
        throw e;
      }
      point.rollBack(null);
      if (rejected || ranOutOfTime(e, start)) {
        return false;
      }
      transaction.abort();
      throw e;
    } catch (RuntimeException rejectedByDriver) {
      point.rollBack(null);
      return false;
    }
  }

  private boolean mayBeTimeLimit(SQLException failure) {
    return transaction.dialect().classify(failure) == Failure.CANCELLED
        && !transaction.sql().deadline().isCancelled();
  }

  private boolean ranOutOfTime(SQLException failure, long start) throws SQLException {
    long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
    if (dialect.isTimeLimit(failure)
        || (timeoutTooShort && transaction.sql().deadline().hasExpired())
        || (networkMillis >= 1000 && millis >= networkMillis / 1000 * 1000L)) {
      return true;
    }
    long limit = dialect.timeLimit(transaction.sql());
    return limit > 0 && millis >= limit;
  }

  private int networkTimeout() throws SQLException {
    try {
      return transaction.sql().connection().getNetworkTimeout();
    } catch (SQLFeatureNotSupportedException | AbstractMethodError none) {
      return 0;
    }
  }
}
