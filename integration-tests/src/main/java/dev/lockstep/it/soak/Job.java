package dev.lockstep.it.soak;

import dev.lockstep.it.support.GeneratedKeys;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;

/**
 * One transaction, decided by its number alone: it adds one to some rows of one table, in one of
 * the ways that applications do, and enters its number in a ledger. So the ledger says what every
 * row must hold.
 */
record Job(long number, Shape shape, String table, List<Integer> ids) {
  /** With the default settings, behind a named gate, and with a parent. */
  static final List<String> TABLES = List.of("plain", "gated", "child");

  static final int ROWS = 600;
  static final int ROWS_PER_PARENT = 20;
  private static final int ROWS_PER_JOB = 10;

  enum Shape {
    BATCH,
    LOCKED_AHEAD_BATCH,
    UPSERT_BATCH,
    PENDING_BATCHES,
    JOINED_TEXT,
    LITERAL_BATCH,
    BUSINESS_KEY_BATCH,
    FOR_LOOP,
    SAVE_OR_UPDATE,
    FOR_UPDATE,
    VERSION_CHECK,
    SAVEPOINT,
    /** No transaction and no counters: upserts of the job's own rows in {@code sink}. */
    AUTOCOMMIT_SINK
  }

  static Job numbered(long number) {
    SplittableRandom random = new SplittableRandom(number);
    Shape shape = Shape.values()[random.nextInt(Shape.values().length)];
    String table = TABLES.get(random.nextInt(TABLES.size()));
    // A child's job stays within two parents.
    int span = table.equals("child") ? 2 * ROWS_PER_PARENT : ROWS;
    int first = random.nextInt(ROWS / span) * span;
    return new Job(
        number,
        shape,
        table,
        random.ints(first, first + span).distinct().limit(ROWS_PER_JOB).boxed().toList());
  }

  /**
   * Whether it starts by inserting a ticket, and enters the ticket's generated key in the ledger.
   */
  boolean hasTicket() {
    return number % 3 == 0 && shape != Shape.AUTOCOMMIT_SINK;
  }

  /** Runs the statements; the caller commits. */
  void run(Connection connection, boolean postgres) throws SQLException {
    long ticket =
        hasTicket()
            ? GeneratedKeys.insert(connection, "INSERT INTO ticket (job) VALUES (?)", number)
            : 0;
    String increment = "UPDATE " + table + " SET n = n + 1 WHERE id = ?";
    switch (shape) {
      case BATCH -> Sql.batch(connection, increment, entries(1));
      case LOCKED_AHEAD_BATCH ->
          Sql.batch(
              connection, "UPDATE " + table + " SET n = n + 1, code = ? WHERE id = ?", entries(2));
      case BUSINESS_KEY_BATCH ->
          Sql.batch(connection, "UPDATE " + table + " SET n = n + 1 WHERE code = ?", entries(1));
      case UPSERT_BATCH ->
          Sql.batch(
              connection,
              "INSERT INTO "
                  + table
                  + " (id, code, parent_id, n) VALUES (?, ?, ?, 1)"
                  + onConflict(table, "id", postgres),
              ids.stream().map(id -> List.of(id, id, id / ROWS_PER_PARENT)).toList());
      case PENDING_BATCHES -> pending(connection, increment);
      case JOINED_TEXT -> {
        try (PreparedStatement joined =
            connection.prepareStatement(
                ids.stream().map(id -> increment).collect(Collectors.joining(";")))) {
          for (int i = 0; i < ids.size(); i++) {
            joined.setInt(i + 1, ids.get(i));
          }
          joined.execute();
        }
      }
      case LITERAL_BATCH -> {
        try (Statement statement = connection.createStatement()) {
          for (int id : ids) {
            statement.addBatch(increment.replace("?", String.valueOf(id)));
          }
          statement.executeBatch();
        }
      }
      case AUTOCOMMIT_SINK -> {
        Sql.batch(
            connection,
            "INSERT INTO sink (job, id, n) VALUES (?, ?, 1)"
                + onConflict("sink", "job, id", postgres),
            ids.stream().map(id -> List.<Object>of(number, id)).toList());
        return;
      }
      default -> {
        for (int id : ids) {
          oneRow(connection, increment, id);
        }
      }
    }
    Sql.update(connection, "INSERT INTO ledger (job, ticket) VALUES (?, ?)", number, ticket);
  }

  private void oneRow(Connection connection, String increment, int id) throws SQLException {
    String select = "SELECT n FROM " + table + " WHERE id = ?";
    String assign = "UPDATE " + table + " SET n = ? WHERE id = ?";
    switch (shape) {
      case SAVE_OR_UPDATE -> {
        Sql.number(connection, select, id);
        Sql.batch(connection, increment, List.of(List.of(id)));
      }
      case FOR_UPDATE ->
          Sql.update(
              connection, assign, Sql.number(connection, select + " FOR UPDATE", id) + 1, id);
      case VERSION_CHECK -> {
        long seen = Sql.number(connection, select, id);
        if (Sql.update(connection, assign + " AND n = ?", seen + 1, id, seen) != 1) {
          throw new SQLException("The row has changed", Worker.STALE);
        }
      }
      case SAVEPOINT -> {
        Sql.update(connection, increment, id);
        var savepoint = connection.setSavepoint();
        Sql.update(connection, increment, id);
        connection.rollback(savepoint);
        connection.releaseSavepoint(savepoint);
      }
      default -> Sql.update(connection, increment, id);
    }
  }

  private void pending(Connection connection, String increment) throws SQLException {
    List<PreparedStatement> statements = new ArrayList<>();
    try {
      for (int id : ids) {
        PreparedStatement statement =
            connection.prepareStatement(id % 2 == 0 ? increment : increment + " AND n >= 0");
        statements.add(statement);
        statement.setInt(1, id);
        statement.addBatch();
      }
      for (PreparedStatement statement : statements) {
        statement.executeBatch();
      }
    } finally {
      for (PreparedStatement statement : statements) {
        statement.close();
      }
    }
  }

  private List<List<Integer>> entries(int copies) {
    return ids.stream().map(id -> Collections.nCopies(copies, id)).toList();
  }

  private static String onConflict(String table, String key, boolean postgres) {
    return postgres
        ? " ON CONFLICT (" + key + ") DO UPDATE SET n = " + table + ".n + 1"
        : " ON DUPLICATE KEY UPDATE n = n + 1";
  }
}
