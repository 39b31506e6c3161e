package dev.lockstep.it.order;

import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.LogCapture;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;

/** Runs of writes that are known at once, and what is left alone. */
class RunsTest {
  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL, POSTGRESQL})
  void pendingBatchesAreLockedOnceForTheWholeRun(Database db) throws SQLException {
    Items.create(db, 61);
    Wire wire = new Wire(db, false);
    List<PreparedStatement> statements = new ArrayList<>();
    for (int id = 60; id > 0; id -= 2) {
      statements.add(filled(wire, id % 4 == 0 ? Items.ADD : Items.SET, id, id - 1));
    }

    BatchExecution.flush(statements.subList(0, 1));
    assertThat(db.numbers("SELECT id FROM item WHERE n >= 0 FOR UPDATE SKIP LOCKED"))
        .containsExactly(61L);
    assertThat(BatchExecution.flush(statements.subList(1, 30))).containsOnly(new int[] {1, 1});

    assertThat(wire.locks()).hasSize(1);
    assertThat(Sql.number(wire.connection, "SELECT SUM(n) FROM item")).isEqualTo(60);
  }

  @DatabaseTest(except = DM8)
  void workersCanWriteTheRowsOfABatchThatIsNotYetSent(Database db) throws Exception {
    Items.create(db, 4);
    for (Connection app : List.of(db.vendorTransaction(), db.lockstepTransaction())) {
      PreparedStatement first = app.prepareStatement(Items.ADD);
      PreparedStatement second = app.prepareStatement(Items.ADD);
      for (int id : List.of(2, 1)) {
        Items.add(first, 1, id);
        Items.add(second, 1, id + 2);
      }

      first.executeBatch();
      assertThat(db.isLocked("item", "id IN (3, 4)")).isFalse();
      Background.run(() -> db.run("UPDATE item SET n = n + 10 WHERE id IN (3, 4)")).join();
      second.executeBatch();
      app.commit();
    }

    assertThat(db.numbers("SELECT n FROM item ORDER BY id")).containsExactly(2L, 2L, 22L, 22L);
  }

  @DatabaseTest(except = DM8)
  void aFlushLocksNoBatchThatItWillNotSend(Database db) throws SQLException {
    Items.create(db, 6);
    Wire wire = new Wire(db, false);
    filled(wire, Items.ADD, 1);
    filled(wire, Items.ADD, 2);
    PreparedStatement first = filled(wire, Items.ADD, 3);
    Items.add(wire.connection.prepareStatement(Items.ADD), 1, 4);
    filled(wire, Items.SET, 5);

    BatchExecution.flush(List.of(first));

    assertThat(db.isLocked("item", "id = 5")).as("the flush's next").isTrue();
    assertThat(db.isLocked("item", "id IN (1, 2)")).as("an earlier session's").isFalse();
    assertThat(db.isLocked("item", "id = 4")).as("the application's own").isFalse();
  }

  @DatabaseTest(POSTGRESQL)
  void aReplayLocksARunWholeAndNotWithAnEarlierBatch(Database db) throws SQLException {
    Items.create(db, 6);
    Items.createPlain(db, "earlier", 2);
    db.run(
        "CREATE FUNCTION lose(BIGINT[]) RETURNS INT LANGUAGE plpgsql AS $$ BEGIN RAISE deadlock_detected; END $$");
    Wire wire = new Wire(db, false, "retry=true");
    String earlier = "UPDATE earlier SET n = n + ? WHERE id = ?";
    Sql.batch(wire.connection, earlier, Items.ones(1, 2));
    List<PreparedStatement> run =
        List.of(
            filled(wire, Items.ADD, 5, 1),
            filled(wire, Items.SET, 4, 2),
            filled(wire, Items.ADD, 6, 3));
    AtomicBoolean lost = new AtomicBoolean();
    wire.rewrite(
        sql ->
            Wire.isLock(sql) && !lost.getAndSet(true)
                ? sql.replaceFirst("[^;]*$", "SELECT lose(?)")
                : sql);

    assertThat(BatchExecution.flush(run)).containsOnly(new int[] {1, 1});
    wire.connection.commit();

    List<String> texts = wire.texts();
    assertThat(texts.lastIndexOf(earlier))
        .as("it was replayed")
        .isGreaterThan(texts.indexOf(earlier));
    assertThat(wire.locks()).noneMatch(sql -> sql.contains("earlier"));
    assertThat(wire.lockedValues())
        .as("all six rows, to wait for the winner and to replay")
        .isEqualTo(2 * 6);
    assertThat(db.numbers("SELECT n FROM item UNION ALL SELECT n FROM earlier")).containsOnly(1L);
  }

  @DatabaseTest(except = DM8)
  void aRunEndsAtAPendingInsert(Database db) throws SQLException {
    Items.create(db, 5);
    Wire wire = new Wire(db, false);
    PreparedStatement first = filled(wire, Items.ADD, 2);
    filled(wire, Items.SET, 1);
    filled(wire, "INSERT INTO item (n, id) VALUES (?, ?)", 9);
    filled(wire, Items.ADD, 9, 4);
    BatchExecution.flush(List.of(first));

    assertThat(db.isLocked("item", "id = 1")).isTrue();
    assertThat(db.isLocked("item", "id = 4")).isFalse();
  }

  @DatabaseTest(except = DM8)
  void aBatchThatWasClearedClosedOrLeftOverIsNotLocked(Database db) throws SQLException {
    Items.create(db, 5);
    Wire wire = new Wire(db, false);
    filled(wire, Items.ADD, 3);
    wire.connection.rollback();
    PreparedStatement first = filled(wire, Items.ADD, 2, 1);
    filled(wire, Items.ADD, 4).clearBatch();
    filled(wire, Items.ADD, 5).close();
    BatchExecution.flush(List.of(first));

    assertThat(wire.sorted()).isTrue();
    assertThat(wire.locks()).isEmpty();
  }

  @DatabaseTest(except = DM8)
  void tablesAreLockedInTheOrderThatTheTextNamesThem(Database db) throws SQLException {
    Items.createPlain(db, "zebra", 2);
    Items.createPlain(db, "apple", 2);
    Wire wire = new Wire(Items.joining(db), false);

    Sql.run(
        wire.connection,
        "DELETE FROM zebra WHERE id = 2; DELETE FROM apple WHERE id = 1; DELETE FROM zebra WHERE id = 1");

    assertThat(
            wire.locks().stream()
                .map(sql -> sql.split(" FROM ", -1)[1].split(" ", -1)[0])
                .distinct())
        .containsExactly("zebra", "apple");
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL, POSTGRESQL})
  void threeThousandJoinedStatementsAreLockedInAFewQueries(Database db) throws Exception {
    Items.create(db, 3000);
    Wire wire = new Wire(Items.joining(db), false);
    String sql =
        Items.join(
            3000,
            ";\n\n\n",
            i -> "UPDATE item SET n = n + 1 WHERE id = ?" + (i % 2 == 0 ? "" : " AND n = 0"));
    Object[] ids = IntStream.range(0, 3000).mapToObj(i -> 3000 - i).toArray();

    new LockOrder(db)
        .add(
            wire,
            "joined",
            "item",
            List.of("id = 1499", "id = 1500", "id = 1501"),
            true,
            app -> Sql.update(app, sql, ids))
        .check();

    assertThat(wire.locks()).hasSizeLessThanOrEqualTo(30);
    assertThat(db.number("SELECT COUNT(*) FROM item WHERE n = 1")).isEqualTo(3000);
  }

  @DatabaseTest(except = DM8)
  void anInListALoneEntryAndPlainInsertsAreLeftAlone(Database db) throws SQLException {
    Items.create(db, 3);
    Wire wire = new Wire(db, false);
    String in = "UPDATE item SET n = 1 WHERE id IN (?, ?, ?)";

    Sql.update(wire.connection, in, 3, 1, 2);
    assertThat(wire.texts()).containsExactly(in);
    Sql.batch(wire.connection, Items.ADD, Items.ones(2));
    assertThat(wire.texts()).containsExactly(in, Items.ADD);
    Sql.batch(wire.connection, "INSERT INTO item (n, id) VALUES (?, ?)", Items.ones(9, 8));
    Sql.batch(wire.connection, "UPDATE item SET n = ? WHERE code = ?", Items.ones(3, 1));
    Sql.batch(wire.connection, Items.SET + " OR code = 2", Items.ones(3, 1));

    assertThat(wire.sorted()).isFalse();
    assertThat(wire.locks()).isEmpty();
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void whereTheVendorCommitsEntryByEntryNothingIsOrdered(Database db) throws SQLException {
    Items.create(db, 3);
    Wire wire = new Wire(db, true);

    Sql.batch(wire.connection, Items.ADD, Items.ones(3, 1));

    assertThat(wire.locks()).isEmpty();
    assertThat(wire.sorted()).isFalse();
  }

  @DatabaseTest(MARIADB)
  void insertsThatGoInBulkAreSortedInAutocommit(Database db) throws SQLException {
    Items.createPlain(db, "item", 3);
    Wire wire = new Wire(db, true);

    Sql.batch(wire.connection, Items.upsert(db, "item"), Items.ones(3, 1));
    assertThat(wire.sorted()).as("the vendor commits these one by one").isFalse();

    Sql.batch(wire.connection, "INSERT IGNORE INTO item (n, id) VALUES (?, ?)", Items.ones(9, 8));
    assertThat(wire.sorted()).isTrue();
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL, POSTGRESQL})
  void afterTransactionControlAsTextEverythingPassesUntilItEnds(Database db) throws SQLException {
    Items.createPlain(db, "item", 3);
    Wire wire =
        new Wire(
            db.target().isInnoDb() ? db.withOptions("rewriteBatchedStatements=true") : db, true);
    String upsert = Items.upsert(db, "item");

    Sql.run(wire.connection, "BEGIN");
    Sql.batch(wire.connection, upsert, Items.ones(3, 1));
    assertThat(wire.sorted()).isFalse();
    Sql.run(wire.connection, "ROLLBACK");
    assertThat(db.numbers("SELECT n FROM item")).containsOnly(0L);

    Sql.batch(wire.connection, upsert, Items.ones(3, 1));
    assertThat(wire.sorted()).isTrue();
    assertThat(db.numbers("SELECT n FROM item ORDER BY id")).containsExactly(1L, 0L, 1L);
  }

  @DatabaseTest(H2)
  void orderAndCollapseCanBeSwitchedOffForATable(Database db) throws SQLException {
    Items.create(db, 3);
    Wire unordered = new Wire(db, false, "table.item.order=false");
    Sql.batch(unordered.connection, Items.SET, Items.ones(3, 3, 1));
    unordered.connection.commit();
    Wire uncollapsed = new Wire(db, false, "table.item.collapse=false");
    Sql.batch(uncollapsed.connection, Items.SET, Items.ones(3, 3, 1));

    assertThat(unordered.sorted()).isFalse();
    assertThat(uncollapsed.sorted()).isTrue();
    assertThat(uncollapsed.shortened()).isFalse();
  }

  @DatabaseTest(H2)
  void eachStatementIsExplainedOnceWithNoValues(Database db, LogCapture log) throws SQLException {
    db.run("CREATE TABLE explained (id INT PRIMARY KEY, note VARCHAR(20), code INT UNIQUE)");
    Connection app = new Wire(db, false).connection;
    for (String secret : List.of("first secret", "second secret")) {
      for (String sql :
          List.of(
              "UPDATE explained SET note = '" + secret + "' /* secret */ WHERE id = ?",
              "UPDATE explained SET code = 987654 WHERE id = ?",
              "DELETE FROM explained WHERE code = ?")) {
        Sql.batch(app, sql, List.of(List.of(987653), List.of(987652)));
      }
    }

    assertThat(log.debug().stream().filter(line -> line.contains("explained")))
        .containsExactly(
            "sort, because its entries commute: UPDATE explained SET note = ? WHERE id = ?",
            "lock ahead, because it assigns code, which is unique: UPDATE explained SET code = ? WHERE id = ?",
            "pass, because its WHERE does not fix the whole primary key: DELETE FROM explained WHERE code = ?");
    assertThat(String.join("\n", log.all())).doesNotContain("secret", "98765");
  }

  private static PreparedStatement filled(Wire wire, String sql, int... ids) throws SQLException {
    PreparedStatement statement = wire.connection.prepareStatement(sql);
    for (int id : ids) {
      BatchExecution.add(statement, 1, id);
    }
    return statement;
  }
}
