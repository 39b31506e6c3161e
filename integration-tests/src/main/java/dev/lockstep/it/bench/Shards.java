package dev.lockstep.it.bench;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A batch of three on each of many small tables in turn. */
final class Shards implements JdbcWork {
  private static final int TABLES = 1_024;
  private static final int ROWS = 20;
  private static final int ENTRIES = 3;

  /** The tables are made once, and their counters go on from round to round. */
  private long @Nullable [] sums;

  @Override
  public void reset(Database db) throws SQLException {
    if (sums == null) {
      String rows =
          IntStream.range(0, ROWS).mapToObj("(%d, 0)"::formatted).collect(Collectors.joining(","));
      db.run(
          IntStream.range(0, TABLES)
              .boxed()
              .flatMap(
                  table ->
                      Stream.of(
                          "CREATE TABLE item_" + table + " (id INT PRIMARY KEY, n BIGINT NOT NULL)",
                          "INSERT INTO item_" + table + " VALUES " + rows))
              .toArray(String[]::new));
      sums = new long[TABLES];
    }
  }

  @Override
  public void run(Connection connection, int number, boolean sortByHand) throws SQLException {
    int[] ids = ids(number);
    if (sortByHand) {
      Arrays.sort(ids);
    }
    try (PreparedStatement update =
        connection.prepareStatement(
            "UPDATE item_" + number % TABLES + " SET n = n + ? WHERE id = ?")) {
      for (int id : ids) {
        update.setLong(1, id);
        update.setInt(2, id);
        update.addBatch();
      }
      update.executeBatch();
    }
  }

  @Override
  public void check(Database db, BitSet committed) throws SQLException {
    long[] expected = Objects.requireNonNull(sums);
    committed.stream()
        .forEach(number -> expected[number % TABLES] += Arrays.stream(ids(number)).sum());
    try (Connection admin = db.vendor()) {
      for (int table = 0; table < TABLES; table++) {
        Table.require(Sql.number(admin, "SELECT SUM(n) FROM item_" + table) == expected[table]);
      }
    }
  }

  private static int[] ids(int number) {
    return new SplittableRandom(number).ints(0, ROWS).distinct().limit(ENTRIES).toArray();
  }
}
