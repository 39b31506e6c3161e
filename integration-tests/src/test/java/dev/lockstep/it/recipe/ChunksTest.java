package dev.lockstep.it.recipe;

import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static java.sql.Statement.EXECUTE_FAILED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Deadlocks;
import dev.lockstep.it.support.Sql;
import dev.lockstep.it.support.Target;
import java.io.StringReader;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** The {@code chunk-size} and {@code isolate-failures} recipes. */
class ChunksTest {
  /** MySQL gives it no SQLState of its own. */
  private static final int MYSQL_CHECK_FAILED = 3819;

  private static final String INSERT = "INSERT INTO item (id, n) VALUES (?, ?)";
  private static final String UPDATE = "UPDATE item SET n = ? WHERE id = ?";
  private static final String CHUNKS = "table.item.chunk-size=50";
  private static final String ISOLATE = "table.item.isolate-failures=true";

  private static Database items(Database db, int rows) throws SQLException {
    db.run("CREATE TABLE item (id INT PRIMARY KEY, n INT NOT NULL CHECK (n >= 0))");
    Connection loader = db.vendorTransaction();
    Sql.batch(
        loader, INSERT, IntStream.rangeClosed(1, rows).mapToObj(id -> List.of(id, 0)).toList());
    loader.commit();
    return db.withSettings("retry=false", "gate=off");
  }

  private static List<List<Integer>> imported(int rows, Set<Integer> bad) {
    return IntStream.range(0, rows).mapToObj(i -> List.of(i, bad.contains(i) ? -1 : 1)).toList();
  }

  private static BatchUpdateException failure(
      Connection connection, String sql, List<List<Integer>> entries) {
    BatchUpdateException failure =
        catchThrowableOfType(BatchUpdateException.class, () -> Sql.batch(connection, sql, entries));
    assertThat((Throwable) failure).isNotNull();
    return failure;
  }

  private static List<Integer> failedEntries(BatchUpdateException failure) {
    int[] counts = failure.getUpdateCounts();
    return IntStream.range(0, counts.length)
        .filter(i -> counts[i] == EXECUTE_FAILED)
        .boxed()
        .toList();
  }

  private static List<SQLException> chained(SQLException failure) {
    List<SQLException> chain = new ArrayList<>();
    for (SQLException next = failure.getNextException();
        next != null;
        next = next.getNextException()) {
      chain.add(next);
    }
    return chain;
  }

  /** The driver's own default, then each mode in which one bad row takes others with it. */
  private static List<Database> modes(Database db) {
    List<String> options =
        switch (db.target()) {
          case MARIADB -> List.of("useBulkStmts=true", "useServerPrepStmts=true");
          case MARIADB_CJ, MYSQL ->
              List.of("rewriteBatchedStatements=true", "continueBatchOnError=false");
          case POSTGRESQL -> List.of("reWriteBatchedInserts=true", "autosave=always");
          default -> List.of();
        };
    List<Database> modes = new ArrayList<>(List.of(db));
    options.forEach(option -> modes.add(db.withOptions(option)));
    return modes;
  }

  @DatabaseTest(except = {DM8, H2})
  void oneBadRowDoesNotCostAnImportTheOthers(Database plain) throws Exception {
    Database db = modes(items(plain, 0)).get(1);
    Connection vendor = db.vendorTransaction();
    failure(vendor, INSERT, imported(3000, Set.of(1234)));
    vendor.commit();
    assertThat(db.number("SELECT COUNT(*) FROM item")).isLessThan(2999);
    db.run("DELETE FROM item");

    Connection app = db.withSettings(CHUNKS, ISOLATE).lockstepTransaction();
    BatchUpdateException failure = failure(app, INSERT, imported(3000, Set.of(1234)));
    app.commit();

    assertThat(failure.getUpdateCounts()).hasSize(3000);
    assertThat(failedEntries(failure)).containsExactly(1234);
    assertThat(db.number("SELECT COUNT(*) FROM item")).isEqualTo(2999);
  }

  @DatabaseTest(except = DM8)
  void eachFailureIsMarkedAndChainedInEveryMode(Database plain) throws Exception {
    for (Database db : modes(items(plain, 0))) {
      for (boolean autoCommit : List.of(false, true)) {
        db.run("DELETE FROM item");
        Connection app = db.withSettings(CHUNKS, ISOLATE).lockstep();
        app.setAutoCommit(autoCommit);
        Sql.update(app, INSERT, 77, 5);

        BatchUpdateException failure = failure(app, INSERT, imported(151, Set.of(0, 49, 50, 150)));
        Sql.update(app, INSERT, 999, 5);
        app.setAutoCommit(true);

        assertThat(failedEntries(failure)).as(db.vendorUrl()).containsExactly(0, 49, 50, 77, 150);
        assertThat(chained(failure))
            .hasSize(5)
            .allMatch(
                e -> e.getSQLState().startsWith("23") || e.getErrorCode() == MYSQL_CHECK_FAILED);
        assertThat(chained(failure).get(3).getMessage())
            .as("the duplicate key")
            .isNotEqualTo(chained(failure).get(2).getMessage());
        assertThat(failure.getSQLState()).isEqualTo(chained(failure).get(0).getSQLState());
        assertThat(db.strings("SELECT n, COUNT(*) FROM item GROUP BY n ORDER BY n"))
            .containsExactly("1|146", "5|2");
      }
    }
  }

  @DatabaseTest(except = DM8)
  void aBatchThatCannotBeSplitDoesNotCostTheEarlierOnes(Database plain) throws Exception {
    Database db = items(plain, 0);
    Connection app = db.withSettings(CHUNKS, ISOLATE).lockstepTransaction();
    Sql.batch(app, INSERT, imported(100, Set.of()));

    assertThat(failedEntries(failure(app, INSERT, List.of(List.of(100, -1))))).containsExactly(0);
    // These streams are longer than Lockstep may keep, so their entries cannot be sent again.
    Connection small = db.withSettings(CHUNKS, ISOLATE, "retry-memory=1KB").lockstepTransaction();
    db.run("CREATE TABLE other (n INT)");
    Sql.update(small, "INSERT INTO other VALUES (1)");
    try (PreparedStatement insert =
        small.prepareStatement("INSERT INTO item (id, n) VALUES (?, -LENGTH(?))")) {
      for (int id : List.of(200, 201)) {
        insert.setInt(1, id);
        insert.setCharacterStream(2, new StringReader("x".repeat(5000)));
        insert.addBatch();
      }
      assertThat(
              failedEntries(catchThrowableOfType(BatchUpdateException.class, insert::executeBatch)))
          .containsExactly(0, 1);
    }
    app.commit();
    small.commit();

    assertThat(db.number("SELECT COUNT(*) FROM item")).isEqualTo(100);
    assertThat(db.number("SELECT COUNT(*) FROM other")).isOne();
  }

  @DatabaseTest({MARIADB, MARIADB_CJ})
  void aPlainStatementKeepsTheKeysThatItsDriverGivesUnasked(Database db) throws Exception {
    db.run("CREATE TABLE item (id INT AUTO_INCREMENT PRIMARY KEY, n INT)");
    List<Integer> keyCounts = new ArrayList<>();
    for (Connection app :
        List.of(
            db.vendorTransaction(),
            db.withSettings(CHUNKS).lockstepTransaction(),
            db.withSettings(CHUNKS, ISOLATE).lockstepTransaction())) {
      try (Statement statement = app.createStatement()) {
        for (int n = 0; n < 120; n++) {
          statement.addBatch("INSERT INTO item (n) VALUES (" + n + ")");
        }
        statement.executeBatch();
        int keys = 0;
        for (ResultSet rows = statement.getGeneratedKeys(); rows.next(); ) {
          keys++;
        }
        keyCounts.add(keys);
      }
      app.commit();
    }
    assertThat(keyCounts).containsExactly(120, 120, 120);
  }

  @DatabaseTest(except = DM8)
  void aBadEntryDoesNotTakeDownItsDuplicates(Database plain) throws Exception {
    Database db = items(plain, 3);
    Connection app = db.withSettings(CHUNKS, ISOLATE).lockstepTransaction();

    BatchUpdateException failure =
        failure(
            app,
            UPDATE,
            List.of(
                List.of(4, 3),
                List.of(-1, 1),
                List.of(5, 3),
                List.of(6, 1),
                List.of(-1, 3),
                List.of(7, 9)));
    app.commit();

    assertThat(failure.getUpdateCounts())
        .containsExactly(1, EXECUTE_FAILED, 1, 1, EXECUTE_FAILED, 0);
    assertThat(db.strings("SELECT id, n FROM item ORDER BY id"))
        .containsExactly("1|6", "2|0", "3|5");
  }

  @DatabaseTest(except = DM8)
  void chunksAloneChangeNothingThatTheCallerSees(Database plain) throws Exception {
    for (Database db : modes(items(plain, 120))) {
      for (int bad : List.of(-1, 7)) {
        List<List<Integer>> entries =
            IntStream.range(0, 130).mapToObj(i -> List.of(i == bad ? -1 : i, 125 - i)).toList();
        List<Object> outcomes = new ArrayList<>();
        for (Connection connection :
            List.of(db.vendorTransaction(), db.withSettings(CHUNKS).lockstepTransaction())) {
          db.run("UPDATE item SET n = 0");
          Sql.update(connection, UPDATE, 1000, 120);
          int[] counts =
              bad < 0
                  ? Sql.batch(connection, UPDATE, entries)
                  : failure(connection, UPDATE, entries).getUpdateCounts();
          assertThat(db.number("SELECT SUM(n) FROM item"))
              .as("nothing commits between chunks")
              .isZero();
          connection.commit();
          outcomes.add(
              List.of(
                  IntStream.of(counts).boxed().toList(),
                  db.strings("SELECT id, n FROM item ORDER BY id")));
        }
        assertThat(outcomes.get(1)).as(db.vendorUrl()).isEqualTo(outcomes.get(0));
      }
    }
  }

  @DatabaseTest(MARIADB)
  void theBatchIsSentInChunksOfTheGivenSize(Database plain) throws Exception {
    Database db = items(plain, 0).withOptions("useBulkStmts=true");
    Connection app = db.withSettings(CHUNKS).lockstepTransaction();

    Sql.batch(app, INSERT, imported(120, Set.of()));

    assertThat(Sql.strings(app, "SHOW SESSION STATUS LIKE 'Com_insert'"))
        .containsExactly("Com_insert|3");
    assertThat(Sql.number(app, "SELECT COUNT(*) FROM item")).isEqualTo(120);
  }

  private static Background<int[]> loseADeadlock(Database db, Connection app) throws Exception {
    Connection winner = db.vendorTransaction();
    db.favour(winner);
    Sql.update(winner, UPDATE, 9, 70);
    Sql.update(app, UPDATE, 1, 120);
    Background<Integer> waiting = Background.call(() -> Sql.update(winner, UPDATE, 9, 120));
    db.awaitBlocked(winner);
    Background<int[]> batch =
        Background.call(
            () ->
                Sql.batch(
                    app,
                    UPDATE,
                    IntStream.rangeClosed(1, 100)
                        .mapToObj(id -> List.of(id == 3 ? -1 : 2, id))
                        .toList()));
    Background.run(
        () -> {
          waiting.join();
          winner.commit();
        });
    return batch;
  }

  @DatabaseTest(except = DM8)
  void aDeadlockIsNoEntrysFailureAndGoesToReplay(Database db) throws Exception {
    items(db, 120);
    Connection app = db.withSettings("gate=off", CHUNKS, ISOLATE).lockstepTransaction();

    BatchUpdateException failure = (BatchUpdateException) loseADeadlock(db, app).failure();
    app.commit();

    assertThat(Deadlocks.isDeadlock(failure)).isFalse();
    assertThat(failedEntries(failure)).containsExactly(2);
    assertThat(db.strings("SELECT n, COUNT(*) FROM item GROUP BY n ORDER BY n"))
        .containsExactly("0|20", "1|1", "2|99");
  }

  @DatabaseTest(except = DM8)
  void aDeadlockThatIsNotReplayedFailsEveryEntry(Database plain) throws Exception {
    Database db = items(plain, 120);
    Connection app = db.withSettings(CHUNKS, ISOLATE).lockstepTransaction();

    BatchUpdateException failure = (BatchUpdateException) loseADeadlock(db, app).failure();
    app.commit();

    assertThat(Deadlocks.isDeadlock(failure)).isTrue();
    assertThat(failedEntries(failure)).hasSize(100);
    assertThat(db.number("SELECT COUNT(*) FROM item WHERE n IN (1, 2)")).isZero();
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, POSTGRESQL})
  void generatedKeysStayWholeWhenNothingFails(Database db) throws Exception {
    db.run(
        "CREATE TABLE item (id %s PRIMARY KEY, n INT CHECK (n >= 0))"
            .formatted(db.target().isInnoDb() ? "INT AUTO_INCREMENT" : "SERIAL"));
    Connection app = db.withSettings(CHUNKS, ISOLATE).lockstepTransaction();
    try (PreparedStatement insert =
        app.prepareStatement("INSERT INTO item (n) VALUES (?)", Statement.RETURN_GENERATED_KEYS)) {
      for (int n = 0; n < 120; n++) {
        insert.setInt(1, n);
        insert.addBatch();
      }
      insert.executeBatch();
      List<Long> keys = new ArrayList<>();
      try (ResultSet rows = insert.getGeneratedKeys()) {
        while (rows.next()) {
          keys.add(rows.getLong(1));
        }
      }
      assertThat(keys).hasSize(120).isEqualTo(Sql.numbers(app, "SELECT id FROM item ORDER BY n"));

      for (int n : List.of(200, -1, 201)) {
        insert.setInt(1, n);
        insert.addBatch();
      }
      assertThat(
              failedEntries(catchThrowableOfType(BatchUpdateException.class, insert::executeBatch)))
          .containsExactly(1);
    }
    app.commit();
    assertThat(db.numbers("SELECT n FROM item WHERE n >= 120 ORDER BY n"))
        .containsExactly(200L, 201L);
  }

  @DatabaseTest({MARIADB, MARIADB_CJ})
  void aChunkIsNeverSentTwiceWhereARollbackLeavesTraces(Database plain) throws Exception {
    Database db = items(plain, 0);
    db.run(
        "CREATE TABLE audit (id INT) ENGINE=MyISAM",
        "CREATE TRIGGER noted AFTER INSERT ON item FOR EACH ROW INSERT INTO audit VALUES (NEW.id)");
    Connection app = db.withSettings(CHUNKS, ISOLATE).lockstepTransaction();

    failure(app, INSERT, imported(10, Set.of(9)));
    app.commit();

    assertThat(db.number("SELECT COUNT(*) FROM audit"))
        .isEqualTo(9)
        .isEqualTo(db.number("SELECT COUNT(DISTINCT id) FROM audit"));
  }

  @DatabaseTest(Target.MYSQL)
  void aHiddenTriggerThatLeavesTracesTurnsNoFailureIntoADeadlock(Database plain) throws Exception {
    Database db = items(plain, 0);
    db.run(
        "CREATE TABLE audit (id INT) ENGINE=MyISAM",
        "CREATE TRIGGER noted AFTER INSERT ON item FOR EACH ROW INSERT INTO audit VALUES (NEW.id)");
    List<List<Integer>> entries = List.of(List.of(1, 1), List.of(2, 2), List.of(2, 2));
    Connection app = db.withDmlAccount().withSettings(ISOLATE).lockstepTransaction();

    assertThat(failure(app, INSERT, entries).getErrorCode()).isEqualTo(1062);

    assertThat(db.numbers("SELECT id FROM audit")).containsExactly(1L, 2L);
  }

  /** Connector/J sends more than three entries as text, where a double is an exact number. */
  @DatabaseTest({Target.MARIADB_CJ, Target.MYSQL})
  void aSmallChunksValuesAreSentInTheFormOfTheWholeBatch(Database db) throws SQLException {
    db.run("CREATE TABLE item (id INT PRIMARY KEY, n DECIMAL(40, 25))");
    Database mode = db.withOptions("useServerPrepStmts=true", "rewriteBatchedStatements=true");
    Connection vendor = mode.vendorTransaction();
    Sql.batch(vendor, INSERT, imported(16, Set.of()));
    vendor.commit();
    for (String sql :
        List.of(
            "UPDATE item SET n = ? * 3 WHERE id = ?",
            "INSERT INTO item (n, id) VALUES (? * 3, ? + 20)",
            "INSERT INTO item (n, id) VALUES (? * 3, ? + 20) ON DUPLICATE KEY UPDATE n = VALUES(n)",
            "INSERT INTO item (n, id) VALUES (? * 3, ? + 20 + LAST_INSERT_ID())",
            "INSERT INTO item SET n = ? * 3, id = ? + 20",
            "INSERT INTO item (n, id) SELECT ? * 3, ? + 20")) {
      for (String setting : List.of("chunk-size=2", "chunk-size=7", "isolate-failures=true")) {
        // The last entry fails where failures are isolated.
        List<List<Number>> entries =
            IntStream.range(0, 16)
                .mapToObj(i -> List.<Number>of(i == 15 && setting.startsWith("i") ? 1e30 : 0.1, i))
                .toList();
        List<Set<String>> stored = new ArrayList<>();
        Connection lockstep = mode.withSettings(setting, "fuse=false").lockstepTransaction();
        for (Connection connection : List.of(vendor, lockstep)) {
          boolean fails = connection.equals(lockstep) && setting.startsWith("i");
          if (fails) {
            // A statement that reads the session's state is never run twice.
            assertThatThrownBy(() -> Sql.batch(connection, sql, entries))
                .isInstanceOf(BatchUpdateException.class)
                .hasMessageStartingWith(
                    sql.contains("LAST_") ? "Data truncation" : "1 of 16 batch");
          } else {
            Sql.batch(connection, sql, entries.subList(0, 15));
          }
          stored.add(Set.copyOf(Sql.strings(connection, "SELECT n FROM item WHERE n < 1")));
          connection.rollback();
        }
        assertThat(stored.get(1)).as("%s with %s", sql, setting).isEqualTo(stored.get(0));
      }
    }
  }
}
