package dev.lockstep.internal.statement;

import dev.lockstep.internal.query.QueryRunner;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds by trial whether a connection's driver obeys {@code clearBatch}. Some releases of MariaDB's
 * ignore it, and a wrapper may hide which driver it is.
 */
public final class Clearing {
  /** It runs only if the driver has kept it. */
  private static final String TRIAL = "SELECT 1 /* clearBatch */";

  /** For each physical connection, by whether the statement is prepared. */
  private static final Map<Connection, Map<Boolean, Boolean>> known = new WeakHashMap<>();

  private final QueryRunner sql;
  private final Predicate<SQLException> harmless;
  private @Nullable Map<Boolean, Boolean> works;

  /** A failure that passes the test has left the transaction as it was. */
  public Clearing(QueryRunner sql, Predicate<SQLException> harmless) {
    this.sql = sql;
    this.harmless = harmless;
  }

  boolean works(boolean prepared) throws SQLException {
    if (works == null) {
      Connection physical = physical();
      synchronized (known) {
        works = known.computeIfAbsent(physical, unused -> new ConcurrentHashMap<>(2));
      }
    }
    Boolean answer = works.get(prepared);
    if (answer == null) {
      answer = tryIt(prepared);
      works.put(prepared, answer);
    }
    return answer;
  }

  private Connection physical() {
    try {
      return Objects.requireNonNullElse(
          sql.connection().unwrap(Connection.class), sql.connection());
    } catch (SQLException hidden) {
      return sql.connection();
    }
  }

  private boolean tryIt(boolean prepared) throws SQLException {
    Connection connection = sql.unfiltered();
    try (Statement trial =
        prepared
            ? sql.preparer().open(TRIAL, () -> connection.prepareStatement(TRIAL))
            : connection.createStatement()) {
      if (prepared) {
        ((PreparedStatement) trial).addBatch();
      } else {
        trial.addBatch(TRIAL);
      }
      trial.clearBatch();
      return trial.executeBatch().length == 0;
    } catch (SQLException e) {
      if (!harmless.test(e)) {
        throw e;
      }
      return false;
    }
  }
}
