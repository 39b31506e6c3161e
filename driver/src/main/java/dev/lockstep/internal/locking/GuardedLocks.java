package dev.lockstep.internal.locking;

import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.LockQueries;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.order.Subtransactions;
import dev.lockstep.internal.query.Work;
import dev.lockstep.internal.transaction.Context;
import dev.lockstep.internal.transaction.UndoPoint;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLTimeoutException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;

/**
 * Takes locks ahead of writes so that nothing fails which the writes alone would have done. If the
 * server rejects a query, the writes take their own locks. So they do if it runs out of a time
 * limit that they would each have had afresh, since one query waits for many rows.
 */
public final class GuardedLocks {
  private static final String ACTIVITY = "Lockstep locked rows ahead";

  private final Context context;
  private final Subtransactions subtransactions;
  private final Deque<UndoPoint> open = new ArrayDeque<>();

  public GuardedLocks(Context context) {
    this(context, new Subtransactions(context));
  }

  public GuardedLocks(Context context, Subtransactions subtransactions) {
    this.context = context;
    this.subtransactions = subtransactions;
  }

  /**
   * Returns whether the rows were locked. It may leave a savepoint for {@link #release}.
   *
   * @param laterCalls whether some of them are written by other calls, with time limits of their
   *     own
   * @param timed whether this call has a query timeout
   */
  public boolean take(RowLocks locks, KeyOrder order, boolean laterCalls, boolean timed)
      throws SQLException {
    boolean locked = new Attempt(locks, order, laterCalls, timed).take();
    context.transaction().tookLocks();
    return locked;
  }

  /** Ends the savepoints that rows were locked under. Writes cost least before this. */
  public void release() throws SQLException {
    while (!open.isEmpty()) {
      open.pop().release();
    }
  }

  private final class Attempt {
    private final LockQueries dialect = context.dialect().lockQueries();
    private final RowLocks locks;
    private final KeyOrder order;

    /** Whether the call's query timeout would not have covered all the waits. */
    private final boolean timeoutTooShort;

    /** When to stop waiting, since the network timeout would close the connection; or zero. */
    private final int networkMillis;

    Attempt(RowLocks locks, KeyOrder order, boolean laterCalls, boolean timed) throws SQLException {
      this.locks = locks;
      this.order = order;
      timeoutTooShort = laterCalls && timed;
      networkMillis = laterCalls || !dialect.answersBatchAtOnce() ? networkTimeout() / 4 * 3 : 0;
      if (networkMillis > 0) {
        locks.answerWithin(networkMillis);
      }
    }

    boolean take() throws SQLException {
      if (!context.has(Trait.FAILURE_ABORTS)) {
        return context.transaction().quietly(this::lockOrGiveUp) != null;
      } else if (context.transaction().untouched()) {
        return succeeds(this::lock, UndoPoint.start(context));
      }
      UndoPoint point = UndoPoint.trySet(context, "locks");
      if (point == null) {
        return false;
      }
      // Locks that are taken under a savepoint make the writes costly. So where the queries can
      // fail only as the writes would, the savepoint covers just a check of them.
      boolean checkSuffices =
          !timeoutTooShort
              && networkMillis == 0
              && locks.onlyCompares()
              && dialect.timeLimit(context.sql()) == 0;
      boolean works = succeeds(checkSuffices ? this::check : this::lock, point);
      if (works && !checkSuffices) {
        if (subtransactions.take()) {
          open.push(point);
          return true;
        }
        // PostgreSQL forgets a savepoint that is rolled back, and the queries are now known to
        // work.
        point.rollBack(null);
      }
      point.release();
      if (works) {
        lock();
      }
      return works;
    }

    private int lock() throws SQLException {
      return locks.lock(context, order, RowLocks.IfHeld.WAIT);
    }

    private int check() throws SQLException {
      locks.check(context, order);
      return 0;
    }

    /** Makes a time limit the query's own fault, after which the shield checks the transaction. */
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
        boolean rejected = context.classify(e) == Failure.ORDINARY;
        if (!rejected && !mayBeTimeLimit(e)) {
          throw e;
        }
        point.rollBack(null);
        if (rejected || ranOutOfTime(e, start)) {
          return false;
        }
        context.transaction().abort();
        throw e;
      } catch (RuntimeException rejectedByDriver) {
        point.rollBack(null);
        return false;
      }
    }

    private boolean mayBeTimeLimit(SQLException failure) {
      return context.classify(failure) == Failure.CANCELLED && !callerCancelled();
    }

    private boolean ranOutOfTime(SQLException failure, long start) throws SQLException {
      long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
      if (dialect.isTimeLimit(failure)
          || (timeoutTooShort && timeoutPassed())
          || (networkMillis >= 1000 && millis >= networkMillis / 1000 * 1000L)) {
        return true;
      }
      long limit = dialect.timeLimit(context.sql());
      return limit > 0 && millis >= limit;
    }

    private boolean callerCancelled() {
      try {
        context.sql().deadline().checkCancelled(ACTIVITY);
        return false;
      } catch (SQLException cancelled) {
        return true;
      }
    }

    private boolean timeoutPassed() {
      try {
        context.sql().deadline().check(ACTIVITY);
        return false;
      } catch (SQLException ended) {
        return ended instanceof SQLTimeoutException;
      }
    }

    private int networkTimeout() throws SQLException {
      try {
        return context.sql().connection().getNetworkTimeout();
      } catch (SQLFeatureNotSupportedException | AbstractMethodError none) {
        return 0;
      }
    }
  }
}
