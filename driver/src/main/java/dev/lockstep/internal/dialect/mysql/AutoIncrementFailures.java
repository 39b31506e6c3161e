package dev.lockstep.internal.dialect.mysql;

import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.query.CallDeadline;
import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.sql.Name;
import dev.lockstep.internal.sql.TableName;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * Finds out what MariaDB meant by "Failed to read auto-increment value". It says that when the
 * counter is exhausted, and also whenever a wait for the AUTO-INC lock ends badly: by a deadlock, a
 * timeout or a cancel.
 */
final class AutoIncrementFailures {
  static final int CODE = 1467;

  private static final int MAX_CAUSES = 16;

  /** The server's clock for lock waits is coarse, so a wait may end a little before its limit. */
  private static final double NEARLY = 0.9;

  /** It names no table, and so leaves the failure's warnings alone. */
  private static final String STATE =
      "SELECT @@in_transaction, @@autocommit, @@innodb_rollback_on_timeout,"
          + " @@innodb_lock_wait_timeout, @@max_statement_time LIMIT 1";

  /** Only an unsigned BIGINT runs out with this error, within one largest increment of its end. */
  private static final String EXHAUSTED =
      "SELECT 1 FROM information_schema.TABLES WHERE AUTO_INCREMENT >= 18446744073709486080"
          + " AND TABLE_NAME = ? AND TABLE_SCHEMA = ";

  private final QueryRunner sql;

  /** By root cause, which outlasts wrapping. An entry lives only as long as its exception. */
  private final Map<Throwable, Failure> meanings = Collections.synchronizedMap(new WeakHashMap<>());

  private List<TableName> tables = List.of();
  private long started = System.nanoTime();
  private long deadlocksSeen;

  AutoIncrementFailures(QueryRunner sql) {
    this.sql = sql;
  }

  void callStarts(List<TableName> locked) {
    tables = locked;
    started = System.nanoTime();
  }

  /** Asks the server the first time, which must be before anything else is sent. */
  Failure meaning(SQLException failure) {
    return meanings.computeIfAbsent(root(failure), unused -> ask());
  }

  /** Notes that the transaction was lost with this failure; returns whether it was a deadlock. */
  boolean rolledBack(SQLException failure) {
    return meanings.replace(root(failure), Failure.ORDINARY, Failure.DEADLOCK);
  }

  private Failure ask() {
    CallDeadline deadline = sql.deadline();
    if (deadline.isCancelled() || deadline.hasExpired()) {
      return Failure.CANCELLED;
    }
    double seconds = (System.nanoTime() - started) / 1e9;
    try {
      State state = sql.show(STATE, row -> new State(row, seconds)).get(0);
      if (state.rolledBack()) {
        return Failure.DEADLOCK;
      } else if (tables.isEmpty()) {
        return Failure.ORDINARY;
      } else if (state.pastStatementTime) {
        return Failure.CANCELLED;
      } else if (state.pastLockWait) {
        return Failure.LOCK_TIMEOUT;
      }
      // In autocommit every failure ends the transaction, so the other causes must be ruled out.
      return !state.inTransaction && serverFoundDeadlock() && !isExhausted()
          ? Failure.DEADLOCK
          : Failure.ORDINARY;
    } catch (SQLException unanswered) {
      return Failure.ORDINARY;
    }
  }

  /** Whether it has found one since this connection last asked. MariaDB counts them from 10.5. */
  private boolean serverFoundDeadlock() throws SQLException {
    long before = deadlocksSeen;
    for (long count :
        sql.show("SHOW GLOBAL STATUS LIKE 'Innodb_deadlocks'", row -> row.getLong(2))) {
      deadlocksSeen = count;
    }
    return deadlocksSeen > before;
  }

  private boolean isExhausted() throws SQLException {
    for (TableName table : tables) {
      List<Name> parts = table.parts();
      String name = parts.get(parts.size() - 1).text();
      Query query =
          parts.size() == 1
              ? new Query(EXHAUSTED + "DATABASE()", name)
              : new Query(EXHAUSTED + "?", name, parts.get(parts.size() - 2).text());
      if (sql.first(query.append(" LIMIT 1"), row -> true) != null) {
        return true;
      }
    }
    return false;
  }

  private static Throwable root(Throwable failure) {
    Throwable root = failure;
    for (int depth = 0; depth < MAX_CAUSES && root.getCause() != null; depth++) {
      root = root.getCause();
    }
    return root;
  }

  /** The session, just after a call that took so many seconds. */
  private static final class State {
    final boolean inTransaction;
    final boolean pastLockWait;
    final boolean pastStatementTime;
    private final boolean autoCommit;
    private final boolean timeoutRollsBack;

    State(ResultSet row, double seconds) throws SQLException {
      inTransaction = row.getBoolean(1);
      autoCommit = row.getBoolean(2);
      timeoutRollsBack = row.getBoolean(3);
      pastLockWait = seconds >= NEARLY * row.getDouble(4);
      pastStatementTime = row.getDouble(5) > 0 && seconds >= NEARLY * row.getDouble(5);
    }

    /** Whether the transaction has gone, and only a deadlock can have taken it. */
    boolean rolledBack() {
      return !inTransaction && !autoCommit && !(timeoutRollsBack && pastLockWait);
    }
  }
}
