package dev.lockstep.it.support;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** What the harness must say differently to each engine. */
interface Admin {
  /** Creates a scratch database and returns the administrator's address in it. */
  Address create(Address server, String name) throws SQLException;

  /** Drops it, and the users made for it. Its sessions have been killed. */
  void drop(Address server, String name, List<String> users) throws SQLException;

  /** Creates a user who may connect to the scratch database and do nothing else. */
  void createUser(Connection admin, String user, String password) throws SQLException;

  long sessionId(Connection connection) throws SQLException;

  /** The other sessions in the scratch database. */
  List<Long> sessions(Connection admin) throws SQLException;

  /** The sessions in the scratch database that wait for a row lock now. */
  List<Long> blockedSessions(Connection admin) throws SQLException;

  /** Tells a session to end. One that has already ended is no error. */
  void kill(Connection admin, long session) throws SQLException;

  /** Whether this is the failure of {@code FOR UPDATE NOWAIT} on a locked row. */
  boolean isLockRefused(SQLException failure);

  default List<String> advisoryLocks(Connection admin) throws SQLException {
    return List.of();
  }

  /** See {@link Database#favour}. */
  default void favour(Connection admin, Connection winner) throws SQLException {}
}
