package dev.lockstep.internal.locking;

import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.locking.RowLocks.IfHeld;
import dev.lockstep.internal.query.Action;
import dev.lockstep.internal.transaction.Transaction;
import dev.lockstep.internal.transaction.UndoPoint;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;

/**
 * Takes locks ahead of writes so that nothing fails which the writes alone would have done. If the
 * server rejects a query, the writes take their own locks. The same goes if it runs out of time:
 * one query waits for many rows, where each write would have had the whole limit.
 */
public final class GuardedLocks {
  private final Transaction transaction;
  private final Dialect dialect;
  private final Deque<UndoPoint> savepoints = new ArrayDeque<>();

  /** Whether the call's query timeout would not have covered all the waits. */
  private final boolean timeoutTooShort;

  /** When to stop waiting, since the network timeout would close the connection; or zero. */
  private final int networkMillis;

  /**
   * Prepares to take the locks of one call.
   *
   * @param laterCalls whether some rows are written by other calls, each with its time limits
   * @param timed whether this call has a query timeout
   */
  public GuardedLocks(Transaction transaction, boolean laterCalls, boolean timed)
      throws SQLException {
    this.transaction = transaction;
    dialect = transaction.dialect();
    timeoutTooShort = laterCalls && timed;
    networkMillis =
        laterCalls || !dialect.lockQueries().answersBatchAtOnce()
            ? transaction.sql().networkTimeout() / 4 * 3
            : 0;
  }

  /** Returns whether the sorted rows were locked. It may leave a savepoint for {@link #release}. */
  public boolean take(RowLocks rows) throws SQLException {

    rows.answerMillis = networkMillis;
    boolean locked = tryToLock(rows);
    transaction.tookLocks();
    return locked;
  }

  /** Ends the savepoints that rows were locked under. Writes cost least before this. */
  public void release() throws SQLException {
    while (!savepoints.isEmpty()) {
      savepoints.pop().release();
    }
  }

  private boolean tryToLock(RowLocks rows) throws SQLException {
    Action lock = () -> rows.lock(IfHeld.WAIT);
    if (!dialect.has(Trait.FAILURE_ABORTS)) {
      return transaction.quietly(() -> lockOrGiveUp(rows)) != null;
    } else if (transaction.untouched()) {
      return succeeds(lock, UndoPoint.start(transaction));
    }
    try {
      // Locks that are taken under a savepoint make the writes costly. So where the queries can
      // fail only as the writes would, the savepoint covers just a check of them. With autosave
      // every
      // statement has a savepoint anyway, and the driver may set none for a text that starts with
      // one.
      if (!dialect.has(Trait.AUTOSAVE)
          && !timeoutTooShort
          && networkMillis == 0
          && rows.onlyCompares()
          && timeLimit() == 0) {
        return checkAndLock(rows);
      }
    } catch (SQLException e) {
      if (!dialect.meansAborted(e)) {
        throw e;
      }
      return false; // The application's statement will say so.
    }
    UndoPoint point = UndoPoint.trySet(transaction, "locks");
    if (point == null) {
      return false;
    }
    boolean works = succeeds(lock, point);
    if (works) {
      if (transaction.held().takeSavepoint(dialect.savepointBudget())) {
        savepoints.push(point);
        return true;
      }
      // A savepoint that is rolled back costs nothing, and the queries are now known to work.
      point.rollBack(null);
    }
    point.release();
    if (works) {
      lock.run();
    }
    return works;
  }

  private boolean checkAndLock(RowLocks rows) throws SQLException {
    UndoPoint point = UndoPoint.named(transaction, "lock_check");
    try {
      rows.checkAndLock(point);
      return true;
    } catch (SQLException e) {
      if (dialect.classify(e) != Failure.ORDINARY || dialect.meansAborted(e)) {
        throw e;
      }
      // The driver may have refused the text, and sent nothing.
      if (!transaction.isAborted() || point.tryToLeave()) {
        return false;
      }
      throw e;
    } catch (RuntimeException rejectedByDriver) {
      return false;
    }
  }

  /** Makes a time limit an ordinary failure, after which the guard checks the transaction. */
  private int lockOrGiveUp(RowLocks rows) throws SQLException {
    long start = System.nanoTime();
    try {
      return rows.lock(IfHeld.WAIT);
    } catch (SQLException e) {
      if (mayBeTimeLimit(e) && ranOutOfTime(e, start)) {
        throw new SQLException("The query ran out of a time limit");
      }
      throw e;
    }
  }

  /** Returns false, and goes back to the point, if the writes would not have failed like this. */
  public boolean succeeds(Action work, UndoPoint point) throws SQLException {
    long start = System.nanoTime();
    try {
      work.run();
      return true;
    } catch (SQLException e) {
      boolean rejected = dialect.classify(e) == Failure.ORDINARY;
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
    return dialect.classify(failure) == Failure.CANCELLED
        && !transaction.sql().deadline().isCancelled();
  }

  private boolean ranOutOfTime(SQLException failure, long start) throws SQLException {
    long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
    if (dialect.lockQueries().isTimeLimit(failure)
        || (timeoutTooShort && transaction.sql().deadline().hasExpired())
        || (networkMillis >= 1000 && millis >= networkMillis / 1000 * 1000L)) {
      return true;
    }
    transaction.modeChanged(); // The limit may be newer than the one that was last read.
    long limit = timeLimit();
    return limit > 0 && millis >= limit;
  }

  private long timeLimit() throws SQLException {
    return dialect.lockQueries().timeLimit(transaction.sql());
  }
}
