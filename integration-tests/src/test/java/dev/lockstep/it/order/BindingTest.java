package dev.lockstep.it.order;

import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.statement.Reservation;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.io.StringReader;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** No call on a statement can tell that its batch is sorted or fused. */
class BindingTest {
  private static final String UPDATE = "UPDATE item SET n = n + ?, note = ?, at = ? WHERE id = ?";
  private static final int ROWS = 12;

  /** In bulk there are counts only if the type changes from each entry to the next. */
  @DatabaseTest(MARIADB)
  void aBulkBatchGivesCountsJustWhereTheVendorsDoes(Database db) throws SQLException {
    createItems(db);
    Database bulk = db.withOptions("useBulkStmts=true");
    Connection vendor = bulk.vendorTransaction();
    Wire wire = new Wire(bulk, false, "fuse=false");
    List<String> counts = new ArrayList<>();
    for (List<Integer> values :
        List.of(Arrays.asList(null, 1), Arrays.asList(1, null), List.of(1, 2))) {
      List<List<Integer>> entries =
          List.of(Arrays.asList(values.get(0), 99), Arrays.asList(values.get(1), 1));
      int[] expected = Sql.batch(vendor, Items.SET, entries);
      vendor.rollback();
      wire.clear();

      assertThat(Sql.batch(wire.connection, Items.SET, entries)).isEqualTo(expected);
      counts.add(
          Arrays.toString(expected) + (wire.sorted() ? " sorted " : " ") + wire.locks().size());
      wire.connection.rollback();
    }
    assertThat(counts).containsExactly("[0, 1] 1", "[-2, -2] 1", "[-2, -2] sorted 0");
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL, POSTGRESQL})
  void anyCallsAmidABatchGiveTheVendorsAnswers(Database db) throws SQLException {
    createItems(db);
    int seeds = db.target().isEmulated() ? 30 : 300;

    assertSameAnswers(db, seeds);
    if (db.target().isInnoDb()) {
      assertSameAnswers(db.withOptions("useServerPrepStmts=true"), seeds);
    }
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, POSTGRESQL})
  void theyDoInOtherModesOfTheDriverAndOfLockstep(Database db) throws SQLException {
    createItems(db);
    List<String> options =
        switch (db.target()) {
          case MARIADB_CJ ->
              List.of(
                  "rewriteBatchedStatements=true",
                  "useServerPrepStmts=true&cachePrepStmts=true",
                  "useServerPrepStmts=true&rewriteBatchedStatements=true");
          case MARIADB -> List.of("useBulkStmts=true", "useBulkStmts=true&useServerPrepStmts=true");
          default ->
              List.of(
                  "preferQueryMode=simple",
                  "prepareThreshold=0",
                  "autosave=always",
                  "stringtype=unspecified");
        };

    for (String option : options) {
      assertSameAnswers(db.withOptions(option.split("&")), 40);
    }
    for (String setting : List.of("chunk-size=3", "observe=true", "order=false", "fuse=false")) {
      assertSameAnswers(db.withSettings(setting), 40);
    }
  }

  /** pgjdbc sends a NULL of no type with the type of the value that it replaces. */
  @DatabaseTest(POSTGRESQL)
  void aNullKeepsTheTypeOfTheValueBeforeIt(Database db) throws SQLException {
    Items.createPlain(db, "item", 3);
    String sql = "UPDATE item SET n = CASE WHEN ? IS NULL THEN -1 ELSE 1 END WHERE id = ?";

    for (Connection connection : List.of(db.vendorTransaction(), db.lockstepTransaction())) {
      try (PreparedStatement statement = connection.prepareStatement(sql)) {
        for (int id = 1; id <= 3; id++) {
          statement.setObject(1, id == 1 ? 7 : null);
          statement.setInt(2, id);
          statement.addBatch();
        }
        assertThat(statement.executeBatch()).containsExactly(1, 1, 1);
        assertThat(statement.executeUpdate()).isEqualTo(1);
      }
      assertThat(Sql.strings(connection, "SELECT n FROM item ORDER BY id"))
          .containsExactly("1", "-1", "-1");
      connection.rollback();
    }
  }

  @DatabaseTest(POSTGRESQL)
  void aNullKeepsThatTypeInAndAfterASortedBatch(Database db) throws SQLException {
    Items.createPlain(db, "item", 3);
    String sql = "UPDATE item SET n = n + CASE WHEN ? IS NULL THEN 10 ELSE 1 END WHERE id = ?";

    for (Connection connection : List.of(db.vendorTransaction(), db.lockstepTransaction())) {
      try (PreparedStatement statement = connection.prepareStatement(sql)) {
        for (int batch = 0; batch < 2; batch++) {
          Items.add(statement, batch == 0 ? 7 : null, 3);
          Items.add(statement, null, 1);
          assertThat(statement.executeBatch()).containsExactly(1, 1);
        }
        assertThat(statement.executeUpdate()).isEqualTo(1);
      }
      assertThat(Sql.strings(connection, "SELECT n FROM item ORDER BY id"))
          .containsExactly("30", "0", "11");
      connection.rollback();
    }
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, POSTGRESQL})
  void aBatchThatOutgrowsTheHeapShareMidwayRunsWholeAndAsGiven(Database db) throws SQLException {
    Items.createPlain(db, "item", 1000);
    Wire wire = new Wire(db, false);
    Reservation others = new Reservation();

    try (PreparedStatement statement = wire.connection.prepareStatement(Items.ADD)) {
      try {
        for (int id = 1000; id > 0; id--) {
          if (id == 950) {
            takeAll(others);
          }
          Items.add(statement, id, id);
        }
      } finally {
        others.release();
      }
      assertThat(statement.executeBatch()).hasSize(1000).containsOnly(1);
    }
    wire.connection.commit();

    assertThat(wire.sorted()).isFalse();
    assertThat(db.number("SELECT COUNT(*) FROM item WHERE n = id")).isEqualTo(1000);
  }

  /** Takes all that a large holder may have, which leaves a batch only what a small one may. */
  private static void takeAll(Reservation reservation) {
    long taken = 0;
    for (long step = 1L << 40; step > 0; step /= 2) {
      taken += reservation.resize(taken + step) ? step : 0;
    }
  }

  private static void assertSameAnswers(Database mode, int seeds) throws SQLException {
    try (Connection vendor = mode.vendorTransaction();
        Connection lockstep = mode.lockstepTransaction()) {
      for (int seed = 0; seed < seeds; seed++) {
        assertThat(answers(lockstep, seed))
            .as("seed %d on %s", seed, mode.lockstepUrl())
            .isEqualTo(answers(vendor, seed));
      }
    }
  }

  private static void createItems(Database db) throws SQLException {
    db.run(
        "CREATE TABLE item (id INT PRIMARY KEY, n DECIMAL(12, 2), note VARCHAR(40), at %s)"
            .formatted(db.target().isInnoDb() ? "DATETIME" : "TIMESTAMP"),
        "INSERT INTO item (id, n) VALUES " + Items.join(ROWS, ",", "(%d, 0)"::formatted));
  }

  /** What each of a random run of calls gave, and then the rows. */
  private static List<String> answers(Connection connection, int seed) throws SQLException {
    SplittableRandom random = new SplittableRandom(seed);
    List<String> answers = new ArrayList<>();
    try (PreparedStatement statement = connection.prepareStatement(UPDATE)) {
      for (int step = 0; step < 30; step++) {
        int odd = random.nextInt(step < 29 ? 90 : 1);
        try {
          setValues(statement, random);
          answers.add(step + ": " + call(statement, odd, random));
        } catch (SQLException e) {
          answers.add(step + ": " + e.getClass().getName() + " " + e.getSQLState());
        } catch (IndexOutOfBoundsException connectorJs) {
          answers.add(step + ": " + connectorJs.getClass().getName());
        }
      }
    }
    try {
      answers.addAll(Sql.strings(connection, "SELECT * FROM item ORDER BY id"));
    } catch (SQLException aborted) {
      answers.add(aborted.getSQLState());
    }
    connection.rollback();
    return answers;
  }

  /** Leaves a value as it was, now and then. */
  private static void setValues(PreparedStatement statement, SplittableRandom random)
      throws SQLException {
    int number = random.nextInt(100);
    switch (random.nextInt(12)) {
      case 0 -> statement.setBigDecimal(1, BigDecimal.valueOf(number, 1));
      case 1 -> {}
      default -> statement.setInt(1, number);
    }
    switch (random.nextInt(12)) {
      case 0 -> statement.setNull(2, Types.VARCHAR);
      case 1 -> statement.setString(2, null);
      case 2 -> {}
      default -> statement.setString(2, "note " + number);
    }
    LocalDateTime at = LocalDateTime.of(2020, 1, 1, 0, 0).plusHours(number);
    if (random.nextInt(20) == 0) {
      statement.setTimestamp(3, Timestamp.valueOf(at));
    } else {
      statement.setObject(3, at);
    }
    statement.setInt(4, 1 + random.nextInt(ROWS));
  }

  private static String call(PreparedStatement statement, int odd, SplittableRandom random)
      throws SQLException {
    switch (odd) {
      case 0, 1, 2 -> {
        return Arrays.toString(statement.executeBatch());
      }
      case 3 -> {
        statement.addBatch();
        return Arrays.toString(statement.executeBatch()) + statement.executeUpdate();
      }
      case 4 -> {
        statement.clearBatch();
        return "" + statement.executeUpdate();
      }
      case 5 -> {
        return statement.toString().replaceAll("@\\w+|\\[\\d+]", "");
      }
      case 6 -> {
        statement.clearParameters();
        statement.setInt(4, 1);
        statement.addBatch();
        statement.clearBatch();
      }
      case 7 -> statement.setInt(0, 1);
      case 8 -> statement.setObject(2, new Object(), Types.REF_CURSOR);
      case 9 -> {
        statement.setCharacterStream(2, new StringReader("read " + random.nextInt(9)));
        statement.addBatch();
        statement.setString(2, "after");
      }
      case 10 -> statement.clearBatch();
      case 11 -> {
        if (random.nextInt(5) == 0) {
          statement.close();
        }
      }
      default -> statement.addBatch();
    }
    return "";
  }
}
