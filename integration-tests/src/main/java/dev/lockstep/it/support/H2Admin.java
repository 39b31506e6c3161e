package dev.lockstep.it.support;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** H2, in memory. */
final class H2Admin implements Admin {
  private static final int LOCK_TIMEOUT = 50200;
  private static final String OTHER_SESSIONS =
      "SELECT session_id FROM information_schema.sessions WHERE session_id <> SESSION_ID()";

  @Override
  public Address create(Address server, String name) throws SQLException {
    Address database = server.withUrl(server.url() + name);
    try (Connection admin = database.connect()) {
      Sql.run(admin, "SET DB_CLOSE_DELAY -1", "SET DEFAULT_LOCK_TIMEOUT 50000");
    }
    return database;
  }

  @Override
  public void drop(Address server, String name, List<String> users) throws SQLException {
    try (Connection admin = server.withUrl(server.url() + name).connect()) {
      Sql.run(admin, "SHUTDOWN");
    }
  }

  @Override
  public void createUser(Connection admin, String user, String password) throws SQLException {
    Sql.run(admin, "CREATE USER %s PASSWORD '%s'".formatted(user, password));
  }

  @Override
  public long sessionId(Connection connection) throws SQLException {
    return Sql.number(connection, "SELECT SESSION_ID()");
  }

  @Override
  public List<Long> sessions(Connection admin) throws SQLException {
    return Sql.numbers(admin, OTHER_SESSIONS);
  }

  @Override
  public List<Long> blockedSessions(Connection admin) throws SQLException {
    return Sql.numbers(admin, OTHER_SESSIONS + " AND blocker_id IS NOT NULL");
  }

  @Override
  public void kill(Connection admin, long session) throws SQLException {
    Sql.run(admin, "SELECT ABORT_SESSION(" + session + ")");
  }

  @Override
  public boolean isLockRefused(SQLException failure) {
    return failure.getErrorCode() == LOCK_TIMEOUT;
  }

  /** H2 rolls back the transaction that began last. */
  @Override
  public void favour(Connection admin, Connection winner) throws SQLException {
    Sql.run(admin, "CREATE TABLE IF NOT EXISTS ballast (n INT)");
    Sql.run(winner, "INSERT INTO ballast VALUES (0)");
  }
}
