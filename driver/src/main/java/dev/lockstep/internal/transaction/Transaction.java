package dev.lockstep.internal.transaction;

import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.log.Log;
import dev.lockstep.internal.query.Lookup;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.schema.CatalogTransaction;
import dev.lockstep.internal.schema.Snapshot;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.Call;
import java.lang.ref.WeakReference;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the connection's current transaction has done, as far as the mechanisms must know. */
public final class Transaction implements CatalogTransaction {
  private static final Log log = Log.of("context");
  private static final int MAX_CAUSES = 16;
  private static final String SHIELD = "SAVEPOINT lockstep_shield";

  /** Throws unless a failure has left the transaction whole. */
  @FunctionalInterface
  private interface Check {
    void after(Exception failure) throws SQLException;
  }

  private final QueryRunner sql;
  private final Dialect dialect;
  private boolean autoCommit = true;
  private boolean startSeen;
  private boolean untouched;
  private boolean holdsLocks;
  private boolean hasSnapshot;
  private boolean doomed;
  private boolean ownRolledBack;
  private long generation;
  private List<TableName> firstTables = List.of();
  private WeakReference<@Nullable Throwable> lastDeadlock = new WeakReference<>(null);
  private boolean deadlockUndidAll;

  Transaction(QueryRunner sql, Dialect dialect) {
    this.sql = sql;
    this.dialect = dialect;
  }

  /** Starts tracking a transaction. One whose start was not seen may have done anything. */
  public void begin(boolean autoCommit, boolean startSeen) {
    this.autoCommit = autoCommit;
    this.startSeen = startSeen;
    untouched = startSeen;
    holdsLocks = !startSeen;
    hasSnapshot = false;
    firstTables = List.of();
    doomed = false;
    ownRolledBack = false;
    generation++;
  }

  /** Whether each statement commits by itself. */
  public boolean autoCommit() {
    return autoCommit;
  }

  /** Whether a rollback now would undo nothing that anyone could miss. */
  public boolean untouched() {
    return untouched;
  }

  public boolean holdsLocks() {
    return holdsLocks;
  }

  /** Whether the application has made a plain read of a table. */
  public boolean hasSnapshot() {
    return hasSnapshot;
  }

  @Override
  public Snapshot snapshotFor(TableName table) {
    if (untouched || doomed) {
      return Snapshot.UNUSED;
    }
    return hasSnapshot && firstTables.contains(table) ? Snapshot.WITH_TABLE : Snapshot.UNSAFE;
  }

  /** Notes that Lockstep will roll back before the application's next statement. */
  public void doom() {
    doomed = true;
  }

  @Override
  public long generation() {
    return generation;
  }

  /** Asks the server what it kept of the transaction, before another statement wipes its answer. */
  public void noteDeadlock(SQLException deadlock) {
    // A failed batch's exception is wrapped on its way up.
    Throwable root = deadlock;
    for (int depth = 0; depth < MAX_CAUSES && root.getCause() != null; depth++) {
      root = root.getCause();
    }
    if (!root.equals(lastDeadlock.get())) {
      lastDeadlock = new WeakReference<>(root);
      try {
        deadlockUndidAll = dialect.undidAll(true);
      } catch (SQLException e) {
        deadlockUndidAll = false;
      }
    }
  }

  /** Whether the server said that it kept no write of the transaction that last lost a deadlock. */
  public boolean deadlockUndidAll() {
    return deadlockUndidAll;
  }

  /** Whether the last call ran in a transaction of Lockstep's own, which was rolled back. */
  public boolean ownRolledBack() {
    return ownRolledBack;
  }

  /** Notes work that a rollback would undo. */
  public void touch() {
    untouched = false;
  }

  /** Notes that row locks may now be held. */
  public void tookLocks() {
    untouched = false;
    holdsLocks = true;
  }

  /** Notes a call that has been sent, whatever came of it. */
  public void ran(Call call) {
    if (untouched && !call.shapes().isEmpty()) {
      firstTables = call.shapes().get(0).tables();
    }
    untouched = false;
    for (Shape shape : call.shapes()) {
      holdsLocks |= shape.mayLock();
      hasSnapshot |=
          shape.kind() == Shape.Kind.SELECT && !shape.mayLock() && !shape.tables().isEmpty();
    }
  }

  /** Notes a rollback to one of the application's savepoints. */
  public void partlyRolledBack() {
    generation++;
  }

  /** Rolls the whole transaction back, as Lockstep's own doing. */
  public void rollBack() throws SQLException {
    if (!autoCommit) {
      sql.connection().rollback();
    }
    begin(autoCommit, startSeen);
  }

  /** Puts a PostgreSQL transaction in the state that a failed statement leaves it in. */
  public void abort() {
    untouched = false;
    try {
      sql.execute("SELECT CAST('Lockstep: this transaction has failed' AS integer)");
    } catch (SQLException expected) {
      // Failing is what the statement is for.
    }
  }

  /** Leaves autocommit for a short transaction of Lockstep's own. */
  public void beginOwn() throws SQLException {
    sql.connection().setAutoCommit(false);
    begin(false, true);
  }

  /** Returns to autocommit; the transaction has been committed or rolled back. */
  public void endOwn(boolean rolledBack) throws SQLException {
    begin(true, true);
    ownRolledBack = rolledBack;
    sql.connection().setAutoCommit(true);
  }

  @Override
  public <T> @Nullable T quietly(Lookup<T> work) throws SQLException {
    try {
      return shielded(work);
    } catch (SQLException | RuntimeException e) {
      if (!isOwnFault(e)) {
        throw e;
      }
      if (log.isDebugEnabled()) {
        log.debug("A query of Lockstep's own failed and was ignored: " + describe(e));
      }
      return null;
    }
  }

  /**
   * Runs work so that an ordinary failure, which is thrown, leaves the transaction whole. Where it
   * may not have, a failure that is not ordinary is thrown in its place.
   */
  public <T> @Nullable T shielded(Lookup<T> work) throws SQLException {
    if (autoCommit) {
      return work.run();
    } else if (dialect.has(Trait.FAILURE_ABORTS)) {
      return undoingFailure(work);
    } else if (!untouched && dialect.has(Trait.FAILURE_MAY_ROLL_BACK)) {
      // The next savepoint of this name replaces this one, so it needs no release.
      executeOrDoubt(SHIELD, null);
      return checkingFailure(work, failure -> executeOrDoubt("ROLLBACK TO " + SHIELD, failure));
    } else if (!untouched && dialect.has(Trait.HIDES_ROLLBACK)) {
      // Connector/J forgets the status at any error, which makes the session look idle.
      boolean wasOpen = !dialect.isIdle(false, true) || (holdsLocks && isOpenOnServer());
      return checkingFailure(work, failure -> checkStillOpen(wasOpen, failure));
    }
    return work.run();
  }

  private <T> @Nullable T checkingFailure(Lookup<T> work, Check check) throws SQLException {
    try {
      return work.run();
    } catch (SQLException | RuntimeException e) {
      if (isOwnFault(e)) {
        check.after(e);
      }
      throw e;
    }
  }

  private void checkStillOpen(boolean wasOpen, Exception failure) throws SQLException {
    if (wasOpen && !isOpenOnServer()) {
      throw doubt(failure);
    }
  }

  /** An error carries no status, so it takes a statement that succeeds to learn the server's. */
  private boolean isOpenOnServer() throws SQLException {
    sql.execute("SELECT 1");
    return !dialect.isIdle(false, true);
  }

  private void executeOrDoubt(String statement, @Nullable Exception earlier) throws SQLException {
    try {
      sql.execute(statement);
    } catch (SQLException e) {
      throw isOwnFault(e) ? doubt(earlier == null ? e : earlier) : e;
    }
  }

  private static SQLException doubt(Exception cause) {
    return new SQLTransactionRollbackException(
        "A query of Lockstep's own failed, and the server may have rolled back the transaction with"
            + " it. Call rollback(), then run it again.",
        "40000",
        cause);
  }

  private <T> @Nullable T undoingFailure(Lookup<T> work) throws SQLException {
    boolean savepoint = !untouched;
    if (savepoint) {
      sql.execute(SHIELD);
    }
    T result;
    try {
      result = work.run();
    } catch (SQLException | RuntimeException e) {
      // After any other failure the transaction stays aborted, as the statement would leave it.
      if (isOwnFault(e) && savepoint) {
        sql.execute("ROLLBACK TO " + SHIELD);
        sql.execute("RELEASE " + SHIELD);
      } else if (isOwnFault(e)) {
        rollBack();
      }
      throw e;
    }
    if (savepoint) {
      sql.execute("RELEASE " + SHIELD);
    }
    return result;
  }

  private boolean isOwnFault(Exception e) {
    return !(e instanceof SQLException) || dialect.classify((SQLException) e) == Failure.ORDINARY;
  }

  /** The message is left out, since it may quote values. */
  private static String describe(Exception e) {
    return e.getClass().getName()
        + (e instanceof SQLException
            ? ", SQLState "
                + ((SQLException) e).getSQLState()
                + ", code "
                + ((SQLException) e).getErrorCode()
            : "");
  }
}
