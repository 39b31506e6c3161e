package dev.lockstep;

import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;

/** The exception for a connection that Lockstep itself refuses. */
final class ConnectFailure {
  private static final String UNABLE_TO_CONNECT = "08001";

  private ConnectFailure() {}

  /** The reason must not quote the URL, which may hold a password. */
  static SQLException because(String reason) {
    return new SQLNonTransientConnectionException("Lockstep: " + reason, UNABLE_TO_CONNECT);
  }
}
