package dev.lockstep.it.order;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Sends a batch through the vendor's driver and through Lockstep, and demands the same of both. */
final class Comparison {
  final Wire wire;

  private final Connection vendor;

  Comparison(Database db) throws SQLException {
    vendor = db.vendorTransaction();
    wire = new Wire(db, false);
  }

  /** Returns the counts or the error, and then the rows of these queries. Both roll back. */
  List<String> batch(String sql, List<? extends List<?>> entries, String... queries)
      throws SQLException {
    return of(connection -> Sql.batch(connection, sql, entries), queries);
  }

  /** Sends a batch, so that Lockstep has the table's facts. */
  void warm(String sql, List<? extends List<?>> entries) throws SQLException {
    batch(sql, entries);
  }

  @FunctionalInterface
  interface Batch {
    int[] send(Connection connection) throws SQLException;
  }

  List<String> of(Batch batch, String... queries) throws SQLException {
    List<String> expected = outcome(vendor, batch, queries);
    wire.clear();
    assertThat(outcome(wire.connection, batch, queries)).as("%s", wire.texts()).isEqualTo(expected);
    return expected;
  }

  private static List<String> outcome(Connection connection, Batch batch, String... queries)
      throws SQLException {
    List<String> seen = new ArrayList<>();
    try {
      seen.add(Arrays.toString(batch.send(connection)));
    } catch (SQLException e) {
      seen.add(Items.describe(e));
    }
    try {
      for (String query : queries) {
        seen.addAll(Sql.strings(connection, query));
      }
    } catch (SQLException e) {
      if (!"25P02".equals(e.getSQLState())) {
        throw e;
      }
      seen.add("aborted");
    }
    connection.rollback();
    return seen;
  }
}
