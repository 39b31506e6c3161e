package dev.lockstep.internal.transaction;

import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.ExceptionChain;
import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.log.Log;
import dev.lockstep.internal.query.Action;
import dev.lockstep.internal.query.Lookup;
import java.lang.ref.WeakReference;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import org.jspecify.annotations.Nullable;

/** Keeps a failure of Lockstep's queries from the application and from its transaction. */
public final class QueryGuard {
  private static final Log log = Log.of("driver");

  private final Transaction transaction;
  private WeakReference<@Nullable Throwable> lastDeadlock = new WeakReference<>(null);
  private boolean deadlockUndidAll;

  QueryGuard(Transaction transaction) {
    this.transaction = transaction;
  }

  <T> @Nullable T quietly(Lookup<T> work) throws SQLException {
    try {
      return run(work);
    } catch (SQLException | RuntimeException e) {
      if (!isOrdinary(e)) {
        throw e;
      } else if (log.isDebugEnabled()) {
        log.debug("A query of Lockstep's own failed and was ignored: " + describe(e));
      }
      return null;
    }
  }

  /**
   * Runs work so that an ordinary failure, which is thrown, leaves the transaction whole. Where it
   * may not have, a failure that is not ordinary is thrown in its place.
   */
  public <T> @Nullable T run(Lookup<T> work) throws SQLException {
    Dialect dialect = transaction.dialect();
    boolean aborts = dialect.has(Trait.FAILURE_ABORTS);
    if (transaction.autoCommit() || (transaction.untouched() && !aborts)) {
      return work.run();
    }
    UndoPoint point = null;
    if (transaction.untouched()) {
      point = UndoPoint.start(transaction);
    } else if (aborts || dialect.has(Trait.FAILURE_MAY_ROLL_BACK)) {
      point = UndoPoint.named(transaction, "shield");
      orDoubt(point::set, null);
    }
    boolean wasOpen =
        point == null && dialect.has(Trait.HIDES_ROLLBACK) && !dialect.isIdle(false, true);
    T result;
    try {
      result = work.run();
    } catch (SQLException | RuntimeException e) {
      // After any other failure the transaction stays as the application's statement would leave
      // it.
      if (isOrdinary(e) && point != null) {
        orDoubt(point::goBack, e);
        point.release();
      } else if (isOrdinary(e) && wasOpen) {
        // An error carries no status, so it takes a statement that succeeds to learn the server's.
        transaction.sql().execute("SELECT 1");
        if (dialect.isIdle(false, true)) {
          throw doubt(e);
        }
      }
      throw e;
    }
    if (point != null) {
      point.release();
    }
    return result;
  }

  /**
   * Classifies a failure. At a deadlock it also asks the server what it kept of the transaction,
   * before another statement wipes the answer.
   */
  public Failure examine(SQLException exception) {
    Failure failure = transaction.dialect().classify(exception);
    Throwable root = ExceptionChain.root(exception);
    if (failure == Failure.DEADLOCK && !root.equals(lastDeadlock.get())) {
      lastDeadlock = new WeakReference<>(root);
      try {
        deadlockUndidAll = transaction.dialect().undidAll(true);
      } catch (SQLException e) {
        deadlockUndidAll = false;
      }
    } else if (failure == Failure.CONFLICT) {
      deadlockUndidAll = false;
    }
    return failure;
  }

  /** Whether the server said, at the last deadlock, that it kept no write of the transaction. */
  public boolean deadlockUndidAll() {
    return deadlockUndidAll;
  }

  /** Where a failure aborts the transaction, the application's statement will say so itself. */
  private void orDoubt(Action action, @Nullable Exception earlier) throws SQLException {
    try {
      action.run();
    } catch (SQLException e) {
      boolean silent = isOrdinary(e) && !transaction.dialect().has(Trait.FAILURE_ABORTS);
      throw silent ? doubt(earlier == null ? e : earlier) : e;
    }
  }

  private static SQLException doubt(Exception cause) {
    return new SQLTransactionRollbackException(
        "A query of Lockstep's own failed, and the server may have rolled back the transaction with"
            + " it. Call rollback(), then run it again.",
        "40000",
        cause);
  }

  private boolean isOrdinary(Exception e) {
    return !(e instanceof SQLException)
        || transaction.dialect().classify((SQLException) e) == Failure.ORDINARY;
  }

  /** The message is left out, since it may quote values. */
  private static String describe(Exception e) {
    SQLException sql = e instanceof SQLException ? (SQLException) e : null;
    return e.getClass().getName()
        + (sql == null ? "" : ", SQLState " + sql.getSQLState() + ", code " + sql.getErrorCode());
  }
}
