package dev.lockstep.it.order;

import static dev.lockstep.it.support.Target.POSTGRESQL;

import dev.lockstep.it.support.Database;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The table that most of these tests write, and its statements. */
final class Items {
  static final String ADD = "UPDATE item SET n = n + ? WHERE id = ?";
  static final String SET = "UPDATE item SET n = ? WHERE id = ?";

  /** Assigns a unique column, so it is locked ahead. */
  static final String ADD_UNSORTABLE = "UPDATE item SET n = n + ?, code = code WHERE id = ?";

  private Items() {}

  /** Turns off all but Order. */
  static Database orderAlone(Database db) {
    return db.withSettings("retry=false", "gate=off");
  }

  /** Lets a text hold several statements. */
  static Database joining(Database db) {
    return db.target().isInnoDb() ? db.withOptions("allowMultiQueries=true") : db;
  }

  /** Creates rows 1 to {@code rows}, each with n = 0. */
  static void create(Database db, int rows) throws SQLException {
    db.run(
        "CREATE TABLE item (id INT PRIMARY KEY, n INT NOT NULL CHECK (n >= 0), code INT UNIQUE)",
        "INSERT INTO item VALUES " + join(rows, ",", id -> "(%d, 0, %d)".formatted(id, id)));
  }

  /** Creates a table with no second unique index, so that its upserts commute. */
  static void createPlain(Database db, String table, int rows) throws SQLException {
    db.run(
        "CREATE TABLE " + table + " (id INT PRIMARY KEY, n INT NOT NULL)",
        "INSERT INTO " + table + " VALUES " + join(rows, ",", id -> "(" + id + ", 0)"));
  }

  /** Adds the first parameter to n in the row whose id is the second, or inserts that row. */
  static String upsert(Database db, String table) {
    String insert = "INSERT INTO " + table + " (n, id) VALUES (?, ?) ";
    if (db.target().isInnoDb()) {
      return insert + "ON DUPLICATE KEY UPDATE n = n + VALUES(n)";
    }
    return db.target() == POSTGRESQL
        ? insert + "ON CONFLICT (id) DO UPDATE SET n = " + table + ".n + excluded.n"
        : merge(table);
  }

  static String merge(String table) {
    return "MERGE INTO "
        + table
        + " t USING (VALUES (CAST(? AS INT), CAST(? AS INT))) s (n, id)"
        + " ON t.id = s.id WHEN MATCHED THEN UPDATE SET n = t.n + s.n"
        + " WHEN NOT MATCHED THEN INSERT (id, n) VALUES (s.id, s.n)";
  }

  /** An entry of (1, id) for each id. */
  static List<List<Integer>> ones(int... ids) {
    return Arrays.stream(ids).mapToObj(id -> List.of(1, id)).toList();
  }

  static String join(int count, String separator, IntFunction<String> item) {
    return IntStream.rangeClosed(1, count).mapToObj(item).collect(Collectors.joining(separator));
  }

  static void add(PreparedStatement statement, Object... values) throws SQLException {
    for (int i = 0; i < values.length; i++) {
      statement.setObject(i + 1, values[i]);
    }
    statement.addBatch();
  }

  /** The text with these literals in place of its parameters. */
  static String inline(String sql, List<?> literals) {
    String[] around = sql.split("\\?", -1);
    return around[0] + join(literals.size(), "", i -> literals.get(i - 1) + around[i]);
  }

  /** Sends the entries as a plain statement's batch. */
  static int[] batchOfTexts(Connection connection, String sql, List<? extends List<?>> entries)
      throws SQLException {
    try (Statement statement = connection.createStatement()) {
      for (List<?> literals : entries) {
        statement.addBatch(inline(sql, literals));
      }
      return statement.executeBatch();
    }
  }

  /**
   * All that a caller can learn from an exception, less what changes from run to run: the numbers
   * of connections and of H2's rows, and what shows whether the server had prepared the statement.
   */
  static String describe(SQLException e) {
    Throwable root = e;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    // With no pipeline, MariaDB's driver gives only a cause if it had yet to prepare the statement.
    SQLException told = e.getSQLState() == null && root instanceof SQLException sql ? sql : e;
    return String.join(
        " | ",
        e.getClass().getName(),
        told.getSQLState() + "/" + told.getErrorCode(),
        e instanceof BatchUpdateException batch
            ? Arrays.toString(batch.getLargeUpdateCounts())
            : "",
        String.valueOf(told.getMessage())
            .replaceAll(
                "\\(conn=\\d+\\)|/\\* \\d+ \\*/|::\\w+( precision| varying| with(out)? time zone)?",
                ""),
        root.getClass().getName(),
        e.getNextException() == null ? "no next" : e.getNextException().getSQLState());
  }
}
