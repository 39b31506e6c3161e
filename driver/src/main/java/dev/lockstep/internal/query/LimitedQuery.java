package dev.lockstep.internal.query;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

/** Runs a query of Lockstep's that may have to end sooner than the call's own timeout. */
public final class LimitedQuery {
  private LimitedQuery() {}

  /** Returns how many rows the query gives. Zero seconds means no limit but the call's. */
  public static int count(QueryRunner sql, Query query, int seconds) throws SQLException {
    if (seconds == 0) {
      return sql.query(query, row -> true).size();
    }
    try (PreparedStatement statement = sql.unfiltered().prepareStatement(query.sql())) {
      query.bind(statement);
      return sql.deadline().watch(statement, seconds, () -> count(statement, seconds));
    }
  }

  private static int count(PreparedStatement statement, int seconds) throws SQLException {
    statement.setQueryTimeout(Math.min(seconds, statement.getQueryTimeout()));
    int rows = 0;
    try (ResultSet result = statement.executeQuery()) {
      while (result.next()) {
        rows++;
      }
    }
    return rows;
  }
}
