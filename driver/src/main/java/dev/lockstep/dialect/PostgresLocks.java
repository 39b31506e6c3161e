package dev.lockstep.dialect;

import dev.lockstep.own.OwnSql;
import dev.lockstep.own.Query;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Advisory locks on PostgreSQL. A blocking wait that is cancelled or times out would abort the
 * transaction, so the lock is polled.
 *
 * <p>A poll would seldom find it free while another host hands it from thread to thread. So whoever
 * may wait first passes a turnstile: a second lock, which a waiter keeps until its wait ends. That
 * one belongs to the session, since a transaction's lock cannot be dropped early.
 */
final class PostgresLocks implements AdvisoryLocks {
  private static final int BEHIND_TURNSTILE = 0;
  private static final int AT_TURNSTILE = 1;
  private static final int TAKEN = 2;

  /** No privilege, or no such function. Both are raised before any lock is taken. */
  private static final Set<String> REFUSED = Set.of("42501", "42883");

  private final OwnSql sql;
  private final Vendor driver;

  /** The locks that this transaction has taken, and holds unless it rolled back to a savepoint. */
  private final Set<Long> taken = new HashSet<>();

  /** The turnstiles that the session holds or may hold. */
  private final Set<Long> turnstiles = new HashSet<>();

  PostgresLocks(OwnSql sql, Vendor driver) {
    this.sql = sql;
    this.driver = driver;
  }

  @Override
  public boolean usable() throws SQLException {
    Connection connection = sql.connection();
    return connection.getAutoCommit()
        || connection.getTransactionIsolation() <= Connection.TRANSACTION_READ_COMMITTED;
  }

  @Override
  public boolean take(String name, long waitNanos) throws SQLException {
    long lock = LockNames.number("lock", name);
    dropTurnstiles();
    // A holder must not queue behind a waiter who is waiting for it.
    boolean got = (waitNanos <= 0 || taken.contains(lock)) && tryOnce(lock);
    if (!got && waitNanos > 0) {
      long turnstile = LockNames.number("turnstile", name);
      LockWait wait = new LockWait(sql.patience(), waitNanos);
      got = Cleanup.after(() -> poll(lock, turnstile, wait), this::dropTurnstiles);
    }
    if (got) {
      taken.add(lock);
    }
    return got;
  }

  @Override
  public boolean waitUntilFree(String name, long waitNanos) throws SQLException {
    // No turnstile: a pooler may give each statement of an autocommit connection its own session.
    long lock = LockNames.number("lock", name);
    LockWait wait = new LockWait(sql.patience(), waitNanos);
    boolean free = tryOnce(lock);
    while (!free && wait.pause()) {
      free = tryOnce(lock);
    }
    return free;
  }

  @Override
  public void releaseAll() throws SQLException {
    taken.clear();
    if (turnstiles.isEmpty()) {
      return;
    }
    Connection connection = sql.connection();
    boolean opensTransaction =
        !connection.getAutoCommit()
            && driver.call("getTransactionState").orElse("IDLE").equals("IDLE");
    try {
      dropTurnstiles();
    } finally {
      if (opensTransaction) {
        connection.rollback();
      }
    }
  }

  private boolean poll(long lock, long turnstile, LockWait wait) throws SQLException {
    String pass =
        String.format(
            Locale.ROOT,
            " WHEN NOT %s THEN %d WHEN %s THEN %d ELSE %4$d END",
            call("pg_try_advisory_xact_lock", lock),
            AT_TURNSTILE,
            call("pg_advisory_unlock", turnstile),
            TAKEN);
    String enter =
        " WHEN NOT " + call("pg_try_advisory_lock", turnstile) + " THEN " + BEHIND_TURNSTILE;
    int place = BEHIND_TURNSTILE;
    do {
      Query step = new Query("SELECT CASE" + (place == AT_TURNSTILE ? "" : enter) + pass);
      turnstiles.add(turnstile);
      try {
        place = sql.query(step, row -> row.getInt(1)).get(0);
      } catch (SQLException e) {
        if (place == BEHIND_TURNSTILE && REFUSED.contains(ExceptionChain.state(e))) {
          turnstiles.remove(turnstile);
        }
        throw e;
      }
      if (place != AT_TURNSTILE) {
        turnstiles.remove(turnstile);
      }
    } while (place != TAKEN && wait.pause());
    return place == TAKEN;
  }

  private boolean tryOnce(long lock) throws SQLException {
    Query query = new Query("SELECT " + call("pg_try_advisory_xact_lock", lock));
    return sql.query(query, row -> row.getBoolean(1)).get(0);
  }

  /** Fails in an aborted transaction, and then leaves them to {@link #releaseAll}. */
  private void dropTurnstiles() throws SQLException {
    if (!turnstiles.isEmpty()) {
      sql.execute(
          turnstiles.stream()
              .map(turnstile -> call("pg_advisory_unlock", turnstile))
              .collect(Collectors.joining(", ", "SELECT ", "")));
      turnstiles.clear();
    }
  }

  /** The server itself keeps each database's keys apart. */
  private static String call(String function, long key) {
    return "pg_catalog." + function + "(" + key + ")";
  }
}
