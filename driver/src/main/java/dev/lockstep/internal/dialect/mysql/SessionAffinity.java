package dev.lockstep.internal.dialect.mysql;

import dev.lockstep.internal.dialect.VendorObject;
import java.util.Set;

/**
 * Tells whether a connection keeps its server session from one transaction to the next.
 * Connector/J's load-balancing, failover and replication connections may not, and nor may a wrapper
 * that hides what it wraps.
 */
final class SessionAffinity {
  /** These leave a live session only on {@code setReadOnly}. */
  private static final Set<String> KEEP_THEIR_SESSION =
      Set.of(
          "com.mysql.cj.jdbc.ConnectionImpl",
          "com.mysql.jdbc.ConnectionImpl",
          "org.mariadb.jdbc.Connection",
          "org.mariadb.jdbc.MariaDbConnection");

  private SessionAffinity() {}

  static boolean mayMove(VendorObject connection) {
    Class<?> type = connection.targetOr(connection).getClass();
    while (type != null && !KEEP_THEIR_SESSION.contains(type.getName())) {
      type = type.getSuperclass();
    }
    return type == null;
  }
}
