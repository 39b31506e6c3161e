package dev.lockstep.internal.schema;

import dev.lockstep.internal.log.Log;
import dev.lockstep.internal.log.LogText;
import java.sql.SQLException;
import java.util.List;

/** Tells the user that the catalog cannot be read, which would otherwise only show as deadlocks. */
public final class CatalogFailures {
  private static final Log log = Log.of("driver");

  private CatalogFailures() {}

  /**
   * Warns once for each database and kind of error. The server's message is safe to log, since a
   * query of the catalog holds names and no values.
   */
  public static void warn(String server, Exception failure) {
    String kind = failure.getClass().getName();
    String reason = kind;
    if (failure instanceof SQLException) {
      SQLException sql = (SQLException) failure;
      kind = "SQLState " + sql.getSQLState() + ", code " + sql.getErrorCode();
      reason = LogText.shorten(String.valueOf(sql.getMessage())) + " (" + kind + ")";
    }
    if (log.once(List.of(server, kind))) {
      String message =
          "Lockstep could not read the database's catalog: "
              + reason
              + ". Statements still run, but while this lasts Lockstep may not order their batches"
              + " or replay their deadlocks. Check that the user may read the system tables."
              + " Repeats are not logged.";
      log.warn(message);
    }
  }
}
