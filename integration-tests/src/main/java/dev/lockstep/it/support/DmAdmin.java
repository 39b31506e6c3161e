package dev.lockstep.it.support;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;

/** Dameng DM8, where a scratch database is a schema. This has not been run against a server. */
final class DmAdmin implements Admin {
  private static final int LOCK_TIMEOUT = -6407;
  private static final int LOCK_FAILED = -6409;
  private static final String OTHER_SESSIONS =
      "SELECT SESS_ID FROM V$SESSIONS WHERE SESS_ID <> SESSID()"
          + " AND CURR_SCH = SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA')";

  @Override
  public Address create(Address server, String name) throws SQLException {
    try (Connection admin = server.connect()) {
      Sql.run(admin, "CREATE SCHEMA " + name);
    }
    return server.withOption("schema=" + name.toUpperCase(Locale.ROOT));
  }

  @Override
  public void drop(Address server, String name, List<String> users) throws SQLException {
    try (Connection admin = server.connect()) {
      Sql.run(admin, "DROP SCHEMA " + name + " CASCADE");
      for (String user : users) {
        Sql.run(admin, "DROP USER " + user + " CASCADE");
      }
    }
  }

  @Override
  public void createUser(Connection admin, String user, String password) throws SQLException {
    Sql.run(admin, "CREATE USER %s IDENTIFIED BY \"%s\"".formatted(user, password));
  }

  @Override
  public long sessionId(Connection connection) throws SQLException {
    return Sql.number(connection, "SELECT SESSID()");
  }

  @Override
  public List<Long> sessions(Connection admin) throws SQLException {
    return Sql.numbers(admin, OTHER_SESSIONS);
  }

  @Override
  public List<Long> blockedSessions(Connection admin) throws SQLException {
    return Sql.numbers(admin, OTHER_SESSIONS + " AND TRX_ID IN (SELECT ID FROM V$TRXWAIT)");
  }

  @Override
  public void kill(Connection admin, long session) throws SQLException {
    if (sessions(admin).contains(session)) {
      Sql.run(admin, "CALL SP_CLOSE_SESSION(" + session + ")");
    }
  }

  @Override
  public boolean isLockRefused(SQLException failure) {
    return failure.getErrorCode() == LOCK_FAILED || failure.getErrorCode() == LOCK_TIMEOUT;
  }
}
