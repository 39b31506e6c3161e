package dev.lockstep.it.support;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** PostgreSQL. */
final class PostgresAdmin implements Admin {
  private static final String OTHER_SESSIONS =
      "SELECT pid FROM pg_stat_activity WHERE datname = current_database()"
          + " AND backend_type = 'client backend' AND pid <> pg_backend_pid()";

  @Override
  public Address create(Address server, String name) throws SQLException {
    try (Connection admin = server.connect()) {
      Sql.run(
          admin,
          "CREATE DATABASE " + name,
          "ALTER DATABASE " + name + " SET deadlock_timeout = '100ms'");
    }
    return server.withDatabase(name);
  }

  @Override
  public void drop(Address server, String name, List<String> users) throws SQLException {
    try (Connection admin = server.connect()) {
      Sql.run(admin, "DROP DATABASE " + name + " WITH (FORCE)");
      for (String user : users) {
        Sql.run(admin, "DROP USER " + user);
      }
    }
  }

  @Override
  public void createUser(Connection admin, String user, String password) throws SQLException {
    Sql.run(admin, "CREATE USER %s PASSWORD '%s'".formatted(user, password));
  }

  @Override
  public long sessionId(Connection connection) throws SQLException {
    return Sql.number(connection, "SELECT pg_backend_pid()");
  }

  @Override
  public List<Long> sessions(Connection admin) throws SQLException {
    return Sql.numbers(admin, OTHER_SESSIONS);
  }

  @Override
  public List<Long> blockedSessions(Connection admin) throws SQLException {
    return Sql.numbers(
        admin,
        OTHER_SESSIONS
            + " AND wait_event IN ('transactionid', 'tuple')"
            + " AND cardinality(pg_blocking_pids(pid)) > 0");
  }

  @Override
  public void kill(Connection admin, long session) throws SQLException {
    Sql.run(admin, "SELECT pg_terminate_backend(" + session + ")");
  }

  @Override
  public boolean isLockRefused(SQLException failure) {
    return "55P03".equals(failure.getSQLState());
  }

  @Override
  public List<String> advisoryLocks(Connection admin) throws SQLException {
    return Sql.strings(
        admin,
        "SELECT classid || ':' || objid FROM pg_locks l JOIN pg_database d ON d.oid = l.database"
            + " WHERE locktype = 'advisory' AND granted AND datname = current_database()");
  }

  /** The victim is the session that finds the cycle, and this one never looks. */
  @Override
  public void favour(Connection admin, Connection winner) throws SQLException {
    Sql.run(winner, "SET LOCAL deadlock_timeout = '1h'");
  }
}
