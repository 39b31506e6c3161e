package dev.lockstep.internal.dialect.mysql;

import dev.lockstep.internal.dialect.VendorObject;
import java.sql.Connection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a connection keeps its server session from one transaction to the next.
 * Connector/J's load-balancing, failover and replication connections may not, and nor may a wrapper
 * that hides what it wraps.
 */
final class SessionAffinity {
  /** These leave a live session only on {@code setReadOnly}. */
  private static final List<String> KEEP_THEIR_SESSION =
      List.of(
          "com.mysql.cj.jdbc.ConnectionImpl",
          "org.mariadb.jdbc.Connection",
          "com.mysql.jdbc.ConnectionImpl",
          "org.mariadb.jdbc.MariaDbConnection");

  private final Connection connection;
  private @Nullable Boolean mayMove;

  SessionAffinity(Connection connection) {
    this.connection = connection;
  }

  boolean mayMove() {
    if (mayMove == null) {
      mayMove =
          KEEP_THEIR_SESSION.stream()
              .noneMatch(type -> VendorObject.unwrap(connection, type).isPresent());
    }
    return mayMove;
  }
}
