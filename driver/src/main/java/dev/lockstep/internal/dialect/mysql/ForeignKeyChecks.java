package dev.lockstep.internal.dialect.mysql;

import dev.lockstep.internal.dialect.Cleanup;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.query.Work;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;

/** The session variable {@code foreign_key_checks}, which needs no privilege. */
final class ForeignKeyChecks {
  private ForeignKeyChecks() {}

  static boolean areOn(QueryRunner sql) throws SQLException {
    return sql.show("SELECT @@foreign_key_checks LIMIT 1", row -> row.getBoolean(1)).get(0);
  }

  /** Turns them off for the work alone, in a session where they are on. */
  static <T> T without(QueryRunner sql, Work<T> work) throws SQLException {
    return Cleanup.after(
        () -> {
          sql.execute("SET SESSION foreign_key_checks = 0");
          return work.run();
        },
        () -> turnOn(sql));
  }

  /** The application must never get the session back with its checks off. */
  private static void turnOn(QueryRunner sql) throws SQLException {
    try {
      sql.execute("SET SESSION foreign_key_checks = 1");
    } catch (SQLException | RuntimeException e) {
      sql.connection().abort(Runnable::run);
      throw new SQLNonTransientConnectionException(
          "Lockstep closed the connection: it could not turn foreign_key_checks on again",
          "08003",
          e);
    }
  }
}
