package dev.lockstep.internal.dialect.postgresql;

import dev.lockstep.internal.dialect.AdvisoryLocks;
import dev.lockstep.internal.dialect.LockNames;
import dev.lockstep.internal.dialect.LockWait;
import dev.lockstep.internal.dialect.VendorObject;
import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.query.QueryRunner;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Advisory locks on PostgreSQL. A blocking wait that is cancelled or times out would abort the
 * transaction, so the lock is polled. Every lock belongs to the transaction, since a pooler may
 * give the next one another session.
 *
 * <p>A poll would seldom find the lock free while another host hands it from thread to thread. So
 * whoever may wait first passes a turnstile: a second lock, which a waiter keeps until its wait
 * ends. It is taken under a savepoint, as only a rollback drops a transaction's lock early. That
 * rollback and the request for the lock share a round trip, and a newcomer needs two.
 */
final class PostgresLocks implements AdvisoryLocks {
  private static final String ENTER = "SAVEPOINT lockstep_turnstile";
  private static final String LEAVE = "ROLLBACK TO " + ENTER + "; RELEASE " + ENTER;

  private final QueryRunner sql;
  private final VendorObject driver;

  /** The locks that this transaction has taken, and holds unless it rolled back to a savepoint. */
  private final Set<Long> taken = new HashSet<>();

  PostgresLocks(QueryRunner sql, VendorObject driver) {
    this.sql = sql;
    this.driver = driver;
  }

  @Override
  public String function() {
    return "pg_try_advisory_xact_lock";
  }

  @Override
  public boolean belongToTransaction() {
    return true;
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
    LockWait wait = new LockWait(sql.deadline(), waitNanos);
    boolean got;
    if (waitNanos <= 0 || driverReleasesSavepoints()) {
      got = poll(lock, wait);
    } else {
      // A holder must not queue behind a waiter who is waiting for it.
      got =
          (taken.contains(lock) && tryOnce(lock))
              || takeInTurn(lock, LockNames.number("turnstile", name), wait);
    }
    if (got) {
      taken.add(lock);
    }
    return got;
  }

  @Override
  public int takeFree(List<String> names) throws SQLException {
    List<Long> locks =
        names.stream().map(name -> LockNames.number("lock", name)).collect(Collectors.toList());

    Query query =
        new Query(
            "SELECT "
                + LockNames.untilOneFails(
                    locks.stream().map(PostgresLocks::call).collect(Collectors.toList())));
    int count = sql.query(query, row -> row.getInt(1)).get(0);
    taken.addAll(locks.subList(0, count));
    return count;
  }

  @Override
  public boolean waitUntilFree(String name, long waitNanos) throws SQLException {
    return poll(LockNames.number("lock", name), new LockWait(sql.deadline(), waitNanos));
  }

  @Override
  public void releaseAll() {
    taken.clear();
  }

  private boolean takeInTurn(long lock, long turnstile, LockWait wait) throws SQLException {
    boolean seenBusy = false;
    do {
      boolean first = tryAfter(ENTER, turnstile);
      try {
        boolean mayBeFree =
            first ? !seenBusy || poll(lock, wait) : poll(turnstile, wait) && poll(lock, wait);
        if (!mayBeFree) {
          sql.execute(LEAVE);
          return false;
        } else if (tryAfter(LEAVE, lock)) {
          return true;
        }
      } catch (SQLException | RuntimeException e) {
        leaveAfter(e);
        throw e;
      }
      seenBusy = true;
    } while (wait.goesOn());
    return false;
  }

  /** A failure in the server has dropped the turnstile, and must leave the transaction aborted. */
  private void leaveAfter(Exception failure) {
    try {
      if (!driver.call("getTransactionState").orElse("unknown").equals("FAILED")) {
        sql.execute(LEAVE);
      }
    } catch (SQLException alsoFailed) {
      failure.addSuppressed(alsoFailed);
    }
  }

  /** With autosave, pgjdbc may release a savepoint of its own, and all that were set after it. */
  private boolean driverReleasesSavepoints() {
    return !driver.call("getAutosave").orElse("unknown").equals("NEVER");
  }

  private boolean poll(long lock, LockWait wait) throws SQLException {
    do {
      if (tryOnce(lock)) {
        return true;
      }
    } while (wait.pause());
    return false;
  }

  private boolean tryOnce(long lock) throws SQLException {
    return sql.query(new Query(tryLock(lock)), row -> row.getBoolean(1)).get(0);
  }

  private boolean tryAfter(String commands, long lock) throws SQLException {
    Query query = new Query(commands + "; " + tryLock(lock));
    return sql.queryAfterCommands(query, row -> row.getBoolean(1)).get(0);
  }

  /** The server itself keeps each database's keys apart. */
  private static String tryLock(long key) {
    return "SELECT " + call(key);
  }

  private static String call(long key) {
    return "pg_catalog.pg_try_advisory_xact_lock(" + key + ")";
  }
}
