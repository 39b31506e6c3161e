package dev.lockstep.it.demo;

import dev.lockstep.it.support.GeneratedKeys;
import dev.lockstep.it.support.Sql;
import dev.lockstep.it.traffic.Traffic;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

/** Four ways in which applications add 1 to each of some rows, in whatever order they come. */
public enum Workload {
  /** One batch, which Order sorts. */
  SHUFFLED_BATCH("shuffled batch", 100, 2000) {
    @Override
    public void write(Connection connection, String table, int[] ids) throws SQLException {
      try (PreparedStatement update = connection.prepareStatement(increment(table))) {
        for (int id : ids) {
          update.setInt(1, id);
          update.addBatch();
        }
        update.executeBatch();
      }
    }
  },

  /** Single updates. There is nothing to sort, but Replay can run a victim again. */
  FOR_LOOP("for-loop", 20, 200) {
    @Override
    public void write(Connection connection, String table, int[] ids) throws SQLException {
      for (int id : ids) {
        try (PreparedStatement update = connection.prepareStatement(increment(table))) {
          update.setInt(1, id);
          update.executeUpdate();
        }
      }
    }
  },

  /**
   * A SELECT and a batch of one for each row. The winner of a deadlock changes what the victim
   * read, so only learning helps.
   */
  READ_THEN_WRITE("read, then write", 20, 200) {
    @Override
    public void write(Connection connection, String table, int[] ids) throws SQLException {
      for (int id : ids) {
        if (load(connection, table, id)) {
          SHUFFLED_BATCH.write(connection, table, new int[] {id});
        }
      }
    }
  },

  /**
   * Reads its products, inserts an order, thinks, and then inserts each line and takes one from its
   * product's stock, under a guard. Replay heals it, though the stock has moved.
   */
  CHECKOUT("checkout", 3, 12) {
    @Override
    public void write(Connection connection, String table, int[] ids) throws SQLException {
      for (int id : ids) {
        load(connection, table, id);
      }
      long order =
          GeneratedKeys.insert(
              connection, "INSERT INTO " + table + "_order (items) VALUES (?)", ids.length);
      Traffic.pause(15);
      for (int id : ids) {
        Sql.update(
            connection,
            "INSERT INTO " + table + "_line (order_id, item_id) VALUES (?, ?)",
            order,
            id);
        String take =
            "UPDATE " + table + " SET stock = stock - ?, n = n + ? WHERE id = ? AND stock >= ?";
        if (Sql.update(connection, take, 1, 1, id, 1) != 1) {
          throw new SQLException("The product has sold out");
        }
        Traffic.pause(1);
      }
    }
  };

  private final String title;
  private final int rowsPerTransaction;
  private final int tableRows;

  Workload(String title, int rowsPerTransaction, int tableRows) {
    this.title = title;
    this.rowsPerTransaction = rowsPerTransaction;
    this.tableRows = tableRows;
  }

  /** Runs the statements of one transaction; the caller commits. */
  public abstract void write(Connection connection, String table, int[] ids) throws SQLException;

  public String title() {
    return title;
  }

  public int rowsPerTransaction() {
    return rowsPerTransaction;
  }

  public int tableRows() {
    return tableRows;
  }

  private static String increment(String table) {
    return "UPDATE " + table + " SET n = n + 1 WHERE id = ?";
  }

  /** Reads every column, as a mapper does, and tells whether the entity exists. */
  private static boolean load(Connection connection, String table, int id) throws SQLException {
    try (PreparedStatement select =
        connection.prepareStatement("SELECT * FROM " + table + " WHERE id = ?")) {
      select.setInt(1, id);
      try (ResultSet row = select.executeQuery()) {
        return row.next()
            && row.getInt("id") == id
            && row.getLong("n") >= 0
            && row.getLong("stock") > 0;
      }
    }
  }
}
