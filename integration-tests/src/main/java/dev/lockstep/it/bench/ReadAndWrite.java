package dev.lockstep.it.bench;

import dev.lockstep.it.support.Database;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.BitSet;

/** The smallest ordinary transaction: read one row, write it back. */
final class ReadAndWrite implements JdbcWork {
  private static final int ROWS = 2_000;

  @Override
  public void reset(Database db) throws SQLException {
    Table.reset(db, ROWS);
  }

  @Override
  public void run(Connection connection, int number, boolean sortByHand) throws SQLException {
    long n;
    try (PreparedStatement select =
        connection.prepareStatement("SELECT n, name FROM item WHERE id = ?")) {
      select.setInt(1, number % ROWS);
      try (ResultSet row = select.executeQuery()) {
        Table.require(row.next() && !row.getString(2).isEmpty());
        n = row.getLong(1);
      }
    }
    try (PreparedStatement update =
        connection.prepareStatement("UPDATE item SET n = ? WHERE id = ?")) {
      update.setLong(1, n + 1);
      update.setInt(2, number % ROWS);
      update.executeUpdate();
    }
  }

  @Override
  public void check(Database db, BitSet committed) throws SQLException {
    Table.checkIncrements(db, committed, number -> new int[] {number % ROWS});
  }
}
