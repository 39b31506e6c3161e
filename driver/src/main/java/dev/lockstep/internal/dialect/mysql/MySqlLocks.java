package dev.lockstep.internal.dialect.mysql;

import dev.lockstep.internal.dialect.AdvisoryLocks;
import dev.lockstep.internal.dialect.Cleanup;
import dev.lockstep.internal.dialect.LockNames;
import dev.lockstep.internal.dialect.LockWait;
import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.query.Work;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/**
 * Named locks on MySQL and MariaDB. They belong to the session and count each GET_LOCK, so a name
 * is asked for only while it is known not to be held.
 *
 * <p>MariaDB waits in the server, in slices. MySQL can only wait whole seconds, so there the lock
 * is polled, and a waiter holds a second lock, the turnstile, that keeps newcomers behind it.
 */
final class MySqlLocks implements AdvisoryLocks {
  private static final long SLICE = TimeUnit.MILLISECONDS.toNanos(100);

  /** What MariaDB raises for a cycle of named locks, and Galera for an aborted transaction. */
  private static final int DEADLOCK = 1213;

  private final QueryRunner sql;
  private final MySqlSession session;
  private final boolean mayMove;
  private final boolean waitsInServer;
  private final Set<String> held = new HashSet<>();

  /** The names held, and those asked for with no clear answer. */
  private final Set<String> toRelease = new HashSet<>();

  MySqlLocks(QueryRunner sql, MySqlVersion version, MySqlSession session, boolean mayMove) {
    this.mayMove = mayMove;
    this.sql = sql;
    this.session = session;
    waitsInServer = version.isMariaDb();
  }

  @Override
  public String function() {
    return "GET_LOCK";
  }

  @Override
  public boolean belongToTransaction() {
    return false;
  }

  @Override
  public boolean usable() {
    return true;
  }

  @Override
  public boolean take(String name, long waitNanos) throws SQLException {
    String lock = lockName(name);
    if (held.contains(lock)) {
      return true;
    }
    LockWait wait = new LockWait(sql.deadline(), waitNanos);
    if (waitNanos > 0 && !waitsInServer) {
      return poll(lock, wait);
    }
    // A mere try is part of no cycle, so whatever it raises is the transaction's own news.
    return ask(lock, getLock(lock, "0")) || (waitNanos > 0 && awaitUnlessCycle(lock, wait));
  }

  @Override
  public boolean waitUntilFree(String name, long waitNanos) throws SQLException {
    String lock = lockName(name);
    if (held.contains(lock)) {
      return true;
    }
    // In autocommit a connection may move between any two statements, so a mere look takes no lock.
    return (waitNanos <= 0 && mayMove)
        ? answer(isFree(lock) + " AND " + isFree(turnstile(lock))).equals("1")
        : thenRelease(lock, () -> take(name, waitNanos));
  }

  @Override
  public void releaseAll() throws SQLException {
    release(Set.copyOf(toRelease));
  }

  /** A cycle of named locks leaves the transaction open, which tells it from Galera's abort. */
  private boolean awaitUnlessCycle(String lock, LockWait wait) throws SQLException {
    boolean hadTransaction = inTransaction();
    try {
      return await(lock, wait);
    } catch (SQLException e) {
      if (e.getErrorCode() != DEADLOCK || (hadTransaction && !inTransaction())) {
        throw e;
      }
      return false;
    }
  }

  private boolean inTransaction() throws SQLException {
    return sql.query(new Query("SELECT @@in_transaction LIMIT 1"), row -> row.getInt(1)).get(0) > 0;
  }

  private boolean await(String lock, LockWait wait) throws SQLException {
    do {
      long millis = TimeUnit.NANOSECONDS.toMillis(Math.min(SLICE, wait.nanosLeft()));
      if (ask(
          lock,
          getLock(lock, BigDecimal.valueOf(millis, 3).stripTrailingZeros().toPlainString()))) {
        return true;
      }
    } while (wait.goesOn());
    return false;
  }

  private boolean poll(String lock, LockWait wait) throws SQLException {
    String turnstile = turnstile(lock);
    return ask(lock, "IF(" + isFree(turnstile) + ", " + getLock(lock, "0") + ", 0)")
        || thenRelease(turnstile, () -> keepTrying(turnstile, wait) && keepTrying(lock, wait));
  }

  private boolean keepTrying(String lock, LockWait wait) throws SQLException {
    do {
      if (ask(lock, getLock(lock, "0"))) {
        return true;
      }
    } while (wait.pause());
    return false;
  }

  private boolean ask(String lock, String expression) throws SQLException {
    release(Set.of(lock));
    toRelease.add(lock);
    String answer = answer(expression);
    if (answer.equals("1")) {
      held.add(lock);
    } else if (answer.equals("0")) {
      toRelease.remove(lock);
    }
    return held.contains(lock);
  }

  private String answer(String expression) throws SQLException {
    Query query = new Query("SELECT " + expression + " LIMIT 1");
    return sql.query(query, row -> String.valueOf(row.getString(1))).get(0);
  }

  private boolean thenRelease(String lock, Work<Boolean> work) throws SQLException {
    return Cleanup.after(work, () -> release(Set.of(lock)));
  }

  private void release(Set<String> locks) throws SQLException {
    String calls =
        locks.stream()
            .filter(toRelease::contains)
            .map(lock -> "RELEASE_LOCK('" + lock + "')")
            .collect(Collectors.joining(", "));
    if (!calls.isEmpty()) {
      held.removeAll(locks);
      sql.execute("DO " + calls);
      toRelease.removeAll(locks);
    }
  }

  private String lockName(String name) throws SQLException {
    return LockNames.text(Objects.requireNonNullElse(session.state().database, ""), name);
  }

  private static String turnstile(String lock) {
    return lock + ":turn";
  }

  private static String isFree(String lock) {
    return "IS_FREE_LOCK('" + lock + "')";
  }

  private static String getLock(String lock, String seconds) {
    return "GET_LOCK('" + lock + "', " + seconds + ")";
  }
}
