package dev.lockstep.it.order;

import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;

/** Batches on rows that the transaction has locked already, or has let go again. */
class HeldRowsTest {
  @DatabaseTest(except = DM8)
  void rowsThatWereReadForUpdateNeedNoOrderingAndNoSavepoint(Database db) throws SQLException {
    Items.create(db, 4);
    Wire wire = new Wire(db, false);
    Sql.rows(wire.connection, "SELECT n FROM item WHERE id = ? FOR UPDATE", 3);
    Sql.rows(wire.connection, "SELECT n FROM item WHERE id IN (?, 1) FOR UPDATE", 2L);
    wire.clear();

    Sql.batch(wire.connection, Items.ADD, Items.ones(3, 2, 1));
    Sql.batch(wire.connection, Items.ADD_UNSORTABLE, Items.ones(3, 2, 1));

    assertThat(wire.sorted()).isFalse();
    assertThat(wire.locks()).isEmpty();
    wire.connection.commit();
    Sql.batch(wire.connection, Items.ADD, Items.ones(3, 2, 1));
    assertThat(wire.sorted()).as("in the next transaction").isTrue();
  }

  @DatabaseTest(except = DM8)
  void theRestOfItsRowsAreStillOrdered(Database db) throws Exception {
    Items.create(db, 5);
    Wire wire = Wire.sortingAfterWork(db);
    Sql.rows(wire.connection, "SELECT n FROM item WHERE id IN (4, 5) FOR UPDATE");

    new LockOrder(db)
        .add(
            wire,
            "rest",
            "item",
            List.of("id = 1", "id = 2", "id = 3"),
            db.target() == POSTGRESQL,
            app -> Sql.batch(app, Items.ADD, Items.ones(5, 4, 3, 2, 1)))
        .check();
  }

  @DatabaseTest(POSTGRESQL)
  void noEarlierStatementLeadsToAMultiXact(Database db) throws SQLException {
    Items.create(db, 4);
    db.run("CREATE TABLE line (item INT REFERENCES item)");
    Connection app = new Wire(db, false).connection;
    long before = nextMultiXact(db);

    for (String earlier :
        List.of(
            "SELECT n FROM item WHERE id IN (1, 2, 3) FOR UPDATE",
            "SELECT n FROM item WHERE id = 2 FOR UPDATE",
            "SELECT id FROM item WHERE n >= 0 LIMIT 9 FOR UPDATE SKIP LOCKED",
            "SELECT n FROM item FOR SHARE",
            "INSERT INTO line VALUES (1), (2)",
            "SELECT n FROM item")) {
      for (String sql : List.of(Items.ADD, Items.ADD_UNSORTABLE, Items.ADD + " AND n >= 0")) {
        Sql.run(app, earlier);
        Sql.batch(app, sql, Items.ones(3, 2, 1));
        Sql.batch(app, Items.ADD, Items.ones(4, 2));
        app.commit();
        before += 1;
        assertThat(nextMultiXact(db)).as("%s; %s", earlier, sql).isEqualTo(before);
      }
    }
    assertThat(db.numbers("SELECT n FROM item ORDER BY id")).containsExactly(18L, 36L, 18L, 18L);
  }

  @DatabaseTest(POSTGRESQL)
  void norDoKnownRowsUnderATimeLimitAComputedWhereOrAnUpsert(Database db) throws Exception {
    Items.createPlain(db, "item", 4);
    long before = nextMultiXact(db);
    for (String earlier :
        List.of(
            "SELECT n FROM item WHERE id IN (1, 2, 3) FOR UPDATE",
            "SELECT n FROM item WHERE id IN (1, 3) FOR UPDATE",
            "SELECT n FROM item WHERE id IN (1, 2, 3, 4) FOR NO KEY UPDATE")) {
      for (List<String> write :
          List.of(
              List.of("1min", Items.ADD),
              List.of("0", Items.ADD + " AND n + 1 > 0"),
              List.of("0", Items.upsert(db, "item")),
              List.of("0", Items.merge("item")))) {
        Wire wire = new Wire(db, false);
        Sql.run(wire.connection, "SET statement_timeout = '" + write.get(0) + "'", earlier);
        Sql.batch(wire.connection, write.get(1), Items.ones(3, 2, 1));
        wire.connection.commit();

        assertThat(wire.sorted()).as("%s; %s", earlier, write).isFalse();
        assertThat(wire.texts()).doesNotContain("SAVEPOINT lockstep_batch");
        assertThat(nextMultiXact(db)).as("%s; %s", earlier, write).isEqualTo(++before);
      }
    }
    assertThat(db.numbers("SELECT n FROM item ORDER BY id")).containsExactly(12L, 12L, 12L, 0L);
  }

  @DatabaseTest(POSTGRESQL)
  void norDoPendingUpsertsOrAKeyToTheSameTable(Database db) throws SQLException {
    Items.createPlain(db, "item", 4);
    db.run("ALTER TABLE item ADD parent INT REFERENCES item");
    Connection app = new Wire(db, false).connection;
    long before = nextMultiXact(db);
    Sql.run(app, "INSERT INTO item VALUES (5, 0, 2)");
    Sql.batch(app, Items.ADD, Items.ones(3, 2, 1));
    app.commit();
    assertThat(nextMultiXact(db)).isEqualTo(before + 1);

    Items.createPlain(db, "plain", 6);
    PreparedStatement first = app.prepareStatement(Items.upsert(db, "plain"));
    PreparedStatement second = app.prepareStatement(Items.upsert(db, "plain"));
    for (int id : List.of(6, 4, 2)) {
      BatchExecution.add(first, 1, id);
      BatchExecution.add(second, 1, id - 1);
    }
    BatchExecution.flush(List.of(first, second));
    app.commit();
    assertThat(nextMultiXact(db)).isEqualTo(before + 2);
    assertThat(db.numbers("SELECT n FROM plain")).hasSize(6).containsOnly(1L);
  }

  @DatabaseTest(POSTGRESQL)
  void upsertsOfRowsThatALockingReadDidNotFindAreSorted(Database db) throws SQLException {
    Items.createPlain(db, "item", 1);
    Wire wire = new Wire(db, false);
    Sql.run(wire.connection, "SELECT n FROM item WHERE id IN (1, 2, 3) FOR UPDATE");
    Sql.batch(wire.connection, Items.upsert(db, "item"), Items.ones(3, 2, 1));

    assertThat(wire.sorted()).isTrue();
  }

  @DatabaseTest(POSTGRESQL)
  void aBatchOnRowsThatMayBeLockedFailsAtTheVendorsEntry(Database db) throws SQLException {
    Items.createPlain(db, "item", 3);
    db.run("ALTER TABLE item ADD CHECK (n >= 0)");
    for (String sql : List.of(Items.upsert(db, "item"), Items.ADD + " AND n + 1 > 0")) {
      List<String> failures = new ArrayList<>();
      for (Connection app : List.of(db.vendorTransaction(), new Wire(db, false).connection)) {
        Sql.run(app, "SELECT n FROM item FOR UPDATE");
        List<List<Integer>> entries = List.of(List.of(-1, 3), List.of(1, 2), List.of(-2, 1));
        failures.add(
            Items.describe(
                catchThrowableOfType(
                    BatchUpdateException.class, () -> Sql.batch(app, sql, entries))));
        app.commit();
      }
      assertThat(failures.get(1)).contains("23514").isEqualTo(failures.get(0));
      assertThat(db.numbers("SELECT n FROM item")).containsExactly(0L, 0L, 0L);
    }
  }

  @DatabaseTest(POSTGRESQL)
  void norDoesLockingAheadUnderATimeLimit(Database db) throws SQLException {
    Items.create(db, 4);
    Wire wire = new Wire(db, false);
    long before = nextMultiXact(db);
    Sql.run(wire.connection, "SET statement_timeout = '1min'");

    Sql.batch(wire.connection, Items.ADD_UNSORTABLE, Items.ones(3, 2, 1));
    wire.connection.commit();

    assertThat(wire.locks()).hasSize(1);
    assertThat(nextMultiXact(db)).isEqualTo(before + 1);
    assertThat(db.numbers("SELECT n FROM item ORDER BY id")).containsExactly(1L, 1L, 1L, 0L);
  }

  @DatabaseTest(except = DM8)
  void aBatchIsOrderedAgainAfterARollbackToASavepoint(Database db) throws Exception {
    Items.create(db, 5);
    Wire wire = Wire.sortingAfterWork(db);
    PreparedStatement first = wire.connection.prepareStatement(Items.SET);
    Items.add(first, 1, 5);
    PreparedStatement second = wire.connection.prepareStatement(Items.ADD);
    for (int id = 3; id > 0; id--) {
      Items.add(second, 1, id);
    }
    Savepoint savepoint = wire.connection.setSavepoint();
    first.executeBatch();
    wire.connection.rollback(savepoint);
    wire.clear();

    assertThat(second.executeBatch()).containsExactly(1, 1, 1);
    wire.connection.commit();

    assertThat(wire.sorted()).isTrue();
    assertThat(db.numbers("SELECT n FROM item ORDER BY id")).containsExactly(1L, 1L, 1L, 0L, 0L);
  }

  /** Makes a MultiXact, by locking a row on both sides of a savepoint, and returns its number. */
  private static long nextMultiXact(Database db) throws SQLException {
    try (Connection probe = db.vendorTransaction()) {
      Sql.run(
          probe,
          "SELECT 1 FROM item WHERE id = 4 FOR SHARE",
          "SAVEPOINT s",
          "SELECT 1 FROM item WHERE id = 4 FOR UPDATE");
      long number = Sql.number(probe, "SELECT xmax::text::bigint FROM item WHERE id = 4");
      probe.rollback();
      return number;
    }
  }
}
