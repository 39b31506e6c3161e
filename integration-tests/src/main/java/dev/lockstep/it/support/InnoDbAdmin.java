package dev.lockstep.it.support;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** MariaDB and MySQL. */
record InnoDbAdmin(Engine engine) implements Admin {
  private static final int NO_SUCH_THREAD = 1094;
  private static final int LOCK_WAIT_TIMEOUT = 1205;
  private static final int LOCK_NOWAIT = 3572;

  /** INNODB_TRX is a cache that is refreshed only once nobody has read it for 100 ms. */
  private static final Duration CACHE_IDLE = Duration.ofMillis(110);

  private static long lastCacheRead = System.nanoTime();

  @Override
  public Address create(Address server, String name) throws SQLException {
    try (Connection admin = server.connect()) {
      Sql.run(admin, "CREATE DATABASE " + name + " CHARACTER SET utf8mb4");
    }
    return server.withDatabase(name);
  }

  @Override
  public void drop(Address server, String name, List<String> users) throws SQLException {
    try (Connection admin = server.connect()) {
      // By default it would wait a day or more for a transaction that a failed test left open.
      Sql.run(admin, "SET lock_wait_timeout = 60", "DROP DATABASE " + name);
      for (String user : users) {
        Sql.run(admin, "DROP USER " + user);
      }
    }
  }

  @Override
  public void createUser(Connection admin, String user, String password) throws SQLException {
    Sql.run(admin, "CREATE USER %s IDENTIFIED BY '%s'".formatted(user, password));
  }

  @Override
  public long sessionId(Connection connection) throws SQLException {
    return Sql.number(connection, "SELECT CONNECTION_ID()");
  }

  @Override
  public List<Long> sessions(Connection admin) throws SQLException {
    return Sql.numbers(
        admin,
        "SELECT id FROM information_schema.processlist"
            + " WHERE db = DATABASE() AND id <> CONNECTION_ID()");
  }

  @Override
  public List<Long> blockedSessions(Connection admin) throws SQLException {
    return readTransactions(admin);
  }

  private static synchronized List<Long> readTransactions(Connection admin) throws SQLException {
    Duration remaining = CACHE_IDLE.minusNanos(System.nanoTime() - lastCacheRead);
    if (!remaining.isNegative()) {
      Await.pause(remaining);
    }
    try {
      return Sql.numbers(
          admin,
          "SELECT p.id FROM information_schema.innodb_trx t"
              + " JOIN information_schema.processlist p ON p.id = t.trx_mysql_thread_id"
              + " WHERE t.trx_state = 'LOCK WAIT' AND p.db = DATABASE()");
    } finally {
      lastCacheRead = System.nanoTime();
    }
  }

  @Override
  public void kill(Connection admin, long session) throws SQLException {
    try {
      Sql.run(admin, "KILL CONNECTION " + session);
    } catch (SQLException e) {
      if (e.getErrorCode() != NO_SUCH_THREAD) {
        throw e;
      }
    }
  }

  @Override
  public boolean isLockRefused(SQLException failure) {
    return failure.getErrorCode() == LOCK_WAIT_TIMEOUT || failure.getErrorCode() == LOCK_NOWAIT;
  }

  @Override
  public List<String> advisoryLocks(Connection admin) throws SQLException {
    return Sql.strings(
        admin,
        engine == Engine.MARIADB
            ? "SELECT l.table_schema FROM information_schema.metadata_lock_info l"
                + " JOIN information_schema.processlist p ON p.id = l.thread_id"
                + " WHERE l.lock_type = 'User lock' AND p.db = DATABASE()"
            : "SELECT l.object_name FROM performance_schema.metadata_locks l"
                + " JOIN performance_schema.threads t ON t.thread_id = l.owner_thread_id"
                + " WHERE l.object_type = 'USER LEVEL LOCK' AND l.lock_status = 'GRANTED'"
                + " AND t.processlist_db = DATABASE()");
  }

  /** InnoDB rolls back the transaction that has written less. */
  @Override
  public void favour(Connection admin, Connection winner) throws SQLException {
    Sql.run(admin, "CREATE TABLE IF NOT EXISTS ballast (n INT)");
    Sql.run(
        winner, "INSERT INTO ballast VALUES " + String.join(",", Collections.nCopies(2000, "(0)")));
  }
}
