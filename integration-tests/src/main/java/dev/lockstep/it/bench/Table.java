package dev.lockstep.it.bench;

import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.Target;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The table that every benchmark uses: ids from 0, a counter, and a code equal to the id. */
final class Table {
  private Table() {}

  /** Creates the table, or only zeroes its counters if it is there. */
  static void reset(Database db, int rows) throws SQLException {
    if (!zero(db)) {
      create(db, rows, false);
    }
  }

  /**
   * Returns false if there is no table yet. With a new table for each round, every connection would
   * spend much of the round on reading its definition.
   */
  static boolean zero(Database db) throws SQLException {
    try (Connection connection = db.vendor();
        ResultSet found =
            connection
                .getMetaData()
                .getTables(connection.getCatalog(), connection.getSchema(), "item", null)) {
      if (!found.next()) {
        return false;
      }
    }
    db.run("UPDATE item SET n = 0", analyze(db));
    return true;
  }

  static void create(Database db, int rows, boolean uniqueCode) throws SQLException {
    db.run(
        "DROP TABLE IF EXISTS item",
        "CREATE TABLE item (id INT PRIMARY KEY, n BIGINT NOT NULL, code INT NOT NULL%s, name VARCHAR(40), price DECIMAL(10, 2))"
            .formatted(uniqueCode ? " UNIQUE" : ""),
        "INSERT INTO item SELECT seq, 0, seq, CONCAT('item number ', seq), seq / 100.0 FROM "
            + series(db.target(), rows - 1),
        analyze(db));
  }

  private static String analyze(Database db) {
    return db.target() == Target.POSTGRESQL ? "VACUUM ANALYZE item" : "ANALYZE TABLE item";
  }

  private static String series(Target target, int last) {
    return switch (target) {
      case POSTGRESQL -> "generate_series(0, %d) seq".formatted(last);
      case MYSQL ->
          "JSON_TABLE('%s', '$[*]' COLUMNS (seq INT PATH '$')) s"
              .formatted(Arrays.toString(IntStream.rangeClosed(0, last).toArray()));
      default -> "seq_0_to_" + last;
    };
  }

  static long[] counters(Database db) throws SQLException {
    return db.numbers("SELECT n FROM item ORDER BY id").stream()
        .mapToLong(Long::longValue)
        .toArray();
  }

  /** Checks that each committed transaction added one to each of its rows, and no other did. */
  static void checkIncrements(Database db, BitSet committed, IntFunction<int[]> rowsOf)
      throws SQLException {
    long[] actual = counters(db);
    long[] expected = new long[actual.length];
    committed.stream()
        .flatMap(number -> Arrays.stream(rowsOf.apply(number)))
        .forEach(id -> expected[id]++);
    require(Arrays.equals(actual, expected));
  }

  /**
   * Checks that each row has the stamp of the last entry for it in some committed transaction, or
   * zero if there is none. A stamp counts the entries of all transactions, from one.
   */
  static void checkStamps(Database db, BitSet committed, int entries, IntFunction<int[]> rowsOf)
      throws SQLException {
    BitSet written = new BitSet();
    committed.stream().flatMap(number -> Arrays.stream(rowsOf.apply(number))).forEach(written::set);
    long[] stamps = counters(db);
    for (int id = 0; id < stamps.length; id++) {
      require(written.get(id) == (stamps[id] > 0));
      if (written.get(id)) {
        int number = (int) ((stamps[id] - 1) / entries);
        int last = Arrays.stream(rowsOf.apply(number)).boxed().toList().lastIndexOf(id);
        require(committed.get(number) && last == (stamps[id] - 1) % entries);
      }
    }
  }

  static void require(boolean rowsAreRight) {
    if (!rowsAreRight) {
      throw new AssertionError("The final rows are wrong");
    }
  }
}
