package dev.lockstep.it.bench;

import dev.lockstep.it.support.Database;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.SplittableRandom;

/** As TPC-C's new order: ten plain reads, ten locking reads, and a batch on the locked rows. */
final class OrderEntry implements JdbcWork {
  private static final int ROWS = 2_000;
  private static final int LINES = 10;

  @Override
  public void reset(Database db) throws SQLException {
    Table.reset(db, ROWS);
  }

  @Override
  public void run(Connection connection, int number, boolean sortByHand) throws SQLException {
    int[] ids = ids(number);
    try (PreparedStatement price =
            connection.prepareStatement("SELECT price, name FROM item WHERE id = ?");
        PreparedStatement lock =
            connection.prepareStatement("SELECT n, name FROM item WHERE id = ? FOR UPDATE");
        PreparedStatement update =
            connection.prepareStatement("UPDATE item SET n = ? WHERE id = ?")) {
      for (int id : ids) {
        price.setInt(1, id);
        try (ResultSet row = price.executeQuery()) {
          Table.require(
              row.next() && row.getBigDecimal(1).signum() >= 0 && !row.getString(2).isEmpty());
        }
        lock.setInt(1, id);
        try (ResultSet row = lock.executeQuery()) {
          Table.require(row.next() && !row.getString(2).isEmpty());
          update.setLong(1, row.getLong(1) + 1);
        }
        update.setInt(2, id);
        update.addBatch();
      }
      update.executeBatch();
    }
  }

  @Override
  public void check(Database db, BitSet committed) throws SQLException {
    Table.checkIncrements(db, committed, OrderEntry::ids);
  }

  private static int[] ids(int number) {
    return new SplittableRandom(number).ints(0, ROWS).distinct().limit(LINES).toArray();
  }
}
