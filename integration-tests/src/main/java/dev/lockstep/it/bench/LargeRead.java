package dev.lockstep.it.bench;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import javax.sql.DataSource;

/** Reads every column of 100,000 rows. */
final class LargeRead {
  static final int ROWS = 100_000;
  private static final int READS = 4;

  private LargeRead() {}

  static double rowsPerSecond(DataSource pool, boolean autoCommit) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      connection.setAutoCommit(autoCommit);
      long start = System.nanoTime();
      for (int i = 0; i < READS; i++) {
        read(connection);
        if (!autoCommit) {
          connection.commit();
        }
      }
      return READS * ROWS * 1e9 / (System.nanoTime() - start);
    }
  }

  private static void read(Connection connection) throws SQLException {
    long rows = 0;
    try (PreparedStatement select =
            connection.prepareStatement("SELECT id, n, name, price FROM item");
        ResultSet row = select.executeQuery()) {
      while (row.next()) {
        boolean right =
            row.getInt(1) >= 0
                && row.getLong(2) == 0
                && !row.getString(3).isEmpty()
                && row.getBigDecimal(4).signum() >= 0;
        rows += right ? 1 : 0;
      }
    }
    Table.require(rows == ROWS);
  }
}
