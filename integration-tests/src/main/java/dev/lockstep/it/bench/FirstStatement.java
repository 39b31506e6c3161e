package dev.lockstep.it.bench;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

/**
 * The whole program of a fresh JVM: connects, reads a row, commits, and prints the nanoseconds. It
 * then prints for how long its first batch, after a write, has made it hold its locks.
 */
public final class FirstStatement {
  private FirstStatement() {}

  /** Takes the URL, the user and the password. */
  public static void main(String[] arguments) throws SQLException {
    long start = System.nanoTime();
    try (Connection connection =
            DriverManager.getConnection(arguments[0], arguments[1], arguments[2]);
        PreparedStatement select =
            connection.prepareStatement("SELECT n, name FROM item WHERE id = ?")) {
      connection.setAutoCommit(false);
      select.setInt(1, 1);
      try (ResultSet row = select.executeQuery()) {
        Table.require(row.next() && row.getLong(1) == 0 && !row.getString(2).isEmpty());
      }
      connection.commit();
      System.out.println(System.nanoTime() - start);
      try (PreparedStatement update =
          connection.prepareStatement("UPDATE item SET price = price + ? WHERE id = ?")) {
        update.setInt(1, 1);
        update.setInt(2, 0);
        update.executeUpdate();
        start = System.nanoTime();
        for (int id = 9; id > 0; id--) {
          update.setInt(1, id);
          update.setInt(2, id);
          update.addBatch();
        }
        Table.require(update.executeBatch().length == 9);
        connection.commit();
        System.out.println(System.nanoTime() - start);
      }
    }
  }
}
