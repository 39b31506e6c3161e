package dev.lockstep.it.order;

import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.List;
import java.util.stream.IntStream;

/** Locking ahead takes the locks that the writes would take, and leaves no other trace. */
class LockAheadTest {
  @DatabaseTest(except = DM8)
  void locksNoOtherRowEvenPastAThousandKeys(Database db) throws SQLException {
    Items.create(db, 1600);
    List<Long> spared = List.of(1L, 2L, 500L, 777L, 1001L, 1600L);
    int[] ids =
        IntStream.range(0, 1600)
            .map(i -> 1600 - i)
            .filter(id -> !spared.contains((long) id))
            .toArray();
    Wire wire = Wire.unfused(db);
    for (String sql : List.of(Items.ADD_UNSORTABLE, Items.ADD_UNSORTABLE + " AND n >= 0")) {
      wire.clear();

      assertThat(Sql.batch(wire.connection, sql, Items.ones(ids))).containsOnly(1);

      assertThat(wire.locks()).isNotEmpty();
      assertThat(freeRows(db)).isEqualTo(spared);
      wire.connection.rollback();
    }
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void locksNoOtherRowOrGapForKeysOfMixedTypes(Database db) throws SQLException {
    db.run(
        "CREATE TABLE item (id INT PRIMARY KEY, n INT, code INT UNIQUE)",
        "INSERT INTO item VALUES " + Items.join(6, ",", i -> "(%d, 0, %d)".formatted(10 * i, i)));
    Wire wire = Wire.unfused(db);

    Sql.batch(
        wire.connection,
        Items.ADD_UNSORTABLE,
        List.of(
            List.of(1, "60"),
            List.of(1, 50.0),
            List.of(1, BigDecimal.valueOf(40)),
            List.of(1, 20L),
            List.of(1, 10)));

    assertThat(wire.locks()).hasSize(1);
    assertThat(freeRows(db)).containsExactly(30L);
    db.run(
        "SET innodb_lock_wait_timeout = 1",
        "INSERT INTO item (id) VALUES (5), (15), (25), (45), (65)");
  }

  @DatabaseTest({POSTGRESQL, H2})
  void sparesARowThatTheRestOfTheWhereRejects(Database db) throws SQLException {
    Items.create(db, 3);
    db.run("UPDATE item SET n = 5 WHERE id = 2");
    Wire wire = Wire.unfused(db);

    assertThat(Sql.batch(wire.connection, Items.ADD_UNSORTABLE + " AND n = 0", Items.ones(3, 2, 1)))
        .containsExactly(1, 0, 1);

    assertThat(wire.locks()).isNotEmpty();
    assertThat(freeRows(db)).containsExactly(2L);
  }

  @DatabaseTest(POSTGRESQL)
  void sparesARowThatAConditionalMergeRejects(Database db) throws SQLException {
    Items.create(db, 3);
    db.run("UPDATE item SET n = 5 WHERE id = 2");
    String sql = Items.merge("item").replace("WHEN MATCHED", "WHEN MATCHED AND t.n = 0");

    assertThat(Sql.batch(Wire.unfused(db).connection, sql, Items.ones(3, 2, 1)))
        .containsExactly(1, 0, 1);

    assertThat(freeRows(db)).containsExactly(2L);
  }

  /** Hibernate assigns every column, the unique ones too, and seldom changes those. */
  @DatabaseTest(POSTGRESQL)
  void doesNotWaitForATransactionThatInsertedAChild(Database db) throws SQLException {
    Items.create(db, 3);
    db.run("CREATE TABLE line (item INT REFERENCES item)");
    Sql.run(db.vendorTransaction(), "INSERT INTO line VALUES (2)");
    Wire wire = Wire.unfused(db);
    Sql.run(wire.connection, "SET lock_timeout = '1s'");

    assertThat(Sql.batch(wire.connection, Items.ADD_UNSORTABLE, Items.ones(3, 2, 1)))
        .containsOnly(1);
    Sql.run(wire.connection, "UPDATE item SET n = 9 WHERE id = 2; DELETE FROM item WHERE id = 1");

    assertThat(wire.locks()).hasSize(2);
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void startsNoSnapshot(Database db) throws SQLException {
    db.run(
        "CREATE TABLE item (id VARCHAR(9) PRIMARY KEY, n INT, code INT UNIQUE)",
        "INSERT INTO item VALUES ('a', 0, 1), ('b', 0, 2), ('c', 0, 3)");
    Wire wire = Wire.unfused(db);

    Sql.batch(
        wire.connection,
        Items.ADD_UNSORTABLE + " AND n = 0",
        List.of(List.of(1, "b"), List.of(1, "a")));
    db.run("UPDATE item SET n = 7 WHERE id = 'c'");

    assertThat(wire.locks()).hasSize(1);
    assertThat(Sql.number(wire.connection, "SELECT n FROM item WHERE id = 'c'")).isEqualTo(7);
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void neverLocksAheadOfAnUpsertOnInnoDb(Database db) throws SQLException {
    Items.create(db, 3);
    Wire wire = Wire.unfused(db);

    Sql.batch(wire.connection, Items.upsert(db, "item"), Items.ones(9, 2, 1));

    assertThat(wire.locks()).isEmpty();
    assertThat(wire.sorted()).isFalse();
  }

  @DatabaseTest(except = DM8)
  void aFailingQueryOfItsOwnCostsTheTransactionNothing(Database db) throws SQLException {
    Items.create(db, 3);
    Wire wire = Wire.unfused(db);
    wire.rewrite(sql -> Wire.isLock(sql) ? sql.replace("SELECT", "SELECT no_such_column,") : sql);

    // The first starts the transaction. On PostgreSQL the next are only checked, and those with a
    // time limit run under savepoints, of which the last are past their ration.
    for (int i = 0; i < 20; i++) {
      if (i == 2 && db.target() == POSTGRESQL) {
        Sql.run(wire.connection, "SET statement_timeout = '1min'");
      }
      wire.clear();
      assertThat(Sql.batch(wire.connection, Items.ADD_UNSORTABLE, Items.ones(3, 1)))
          .containsExactly(1, 1);
      assertThat(wire.locks()).hasSize(1);
    }
    wire.connection.commit();

    assertThat(db.numbers("SELECT n FROM item ORDER BY id")).containsExactly(20L, 0L, 20L);
  }

  @DatabaseTest(POSTGRESQL)
  void norDoesItWithAutosave(Database db) throws SQLException {
    Items.create(db, 3);
    for (String autosave : List.of("conservative", "always", "always&cleanupSavepoints=true")) {
      db.run("UPDATE item SET n = 0");
      Wire wire = Wire.unfused(db.withOptions("autosave=" + autosave));
      Sql.update(wire.connection, Items.ADD, 1, 2);
      Sql.batch(wire.connection, Items.ADD_UNSORTABLE, Items.ones(3, 1));
      wire.rewrite(sql -> Wire.isLock(sql) ? sql.replace("SELECT", "SELECT no_such_column,") : sql);
      Sql.batch(wire.connection, Items.ADD_UNSORTABLE, Items.ones(3, 1));
      wire.connection.commit();

      assertThat(wire.locks()).hasSize(2);
      assertThat(db.numbers("SELECT n FROM item ORDER BY id"))
          .as(autosave)
          .containsExactly(2L, 1L, 2L);
    }
  }

  /** Left aborted, the transaction would lose its last write to the driver's next rollback. */
  @DatabaseTest(POSTGRESQL)
  void withAutosaveALockTimeoutLeavesTheTransactionWhole(Database db) throws SQLException {
    Items.create(db, 3);
    db.run("CREATE TABLE note (n INT)");
    for (String lock :
        List.of("SELECT n FROM item WHERE id = 1 FOR UPDATE", "LOCK TABLE item IN SHARE MODE")) {
      for (String sql : List.of(Items.ADD, Items.ADD_UNSORTABLE)) {
        db.run("DELETE FROM note");
        Wire wire = new Wire(db.withOptions("autosave=always&options=-c%20lock_timeout=20"), false);
        Connection holder = db.vendorTransaction();
        Sql.run(holder, lock);
        Sql.run(wire.connection, "INSERT INTO note VALUES (1)");

        assertThatThrownBy(() -> Sql.batch(wire.connection, sql, Items.ones(3, 1)))
            .hasMessageContaining("lock timeout");
        Sql.run(wire.connection, "INSERT INTO note VALUES (2)");
        wire.connection.commit();
        holder.rollback();

        assertThat(db.numbers("SELECT n FROM note ORDER BY n")).containsExactly(1L, 2L);
      }
    }
  }

  @DatabaseTest(POSTGRESQL)
  void aTimeLimitThatARollbackRestoresIsHeededAgain(Database db) throws SQLException {
    Items.create(db, 3);
    Wire wire = Wire.unfused(db.withOptions("options=-c%20statement_timeout=60000"));
    Savepoint before = wire.connection.setSavepoint();
    Sql.run(wire.connection, "SET LOCAL statement_timeout = 0");
    Sql.batch(wire.connection, Items.ADD_UNSORTABLE, Items.ones(3, 1));
    assertThat(wire.texts()).doesNotContain("SAVEPOINT lockstep_locks");
    wire.connection.rollback(before);

    Sql.batch(wire.connection, Items.ADD_UNSORTABLE, Items.ones(3, 1));

    assertThat(wire.texts())
        .as("so that the query can give way")
        .contains("SAVEPOINT lockstep_locks");
  }

  @DatabaseTest(POSTGRESQL)
  void afterOtherWorkItTakesOneRoundTrip(Database db) throws SQLException {
    Items.create(db, 5);
    Wire wire = Wire.unfused(db);
    Sql.update(wire.connection, Items.ADD, 1, 5);
    Sql.batch(wire.connection, Items.ADD_UNSORTABLE, Items.ones(4, 3));
    wire.clear();

    Sql.batch(wire.connection, Items.ADD_UNSORTABLE, Items.ones(2, 1));

    assertThat(wire.locks()).hasSize(1);
    assertThat(wire.texts()).containsExactly(Items.ADD_UNSORTABLE, wire.locks().get(0));
  }

  @DatabaseTest(POSTGRESQL)
  void aFailingCatalogQueryCostsTheTransactionNothing(Database db) throws SQLException {
    Items.create(db, 3);
    Wire wire = Wire.unfused(db);
    wire.rewrite(sql -> sql.replace("pg_catalog.pg_index", "no_such_table"));
    Sql.update(wire.connection, Items.ADD, 1, 2);

    Sql.batch(wire.connection, Items.ADD, Items.ones(3, 1));
    wire.connection.commit();

    assertThat(wire.sorted()).isFalse();
    assertThat(db.numbers("SELECT n FROM item")).containsExactly(1L, 1L, 1L);
  }

  @DatabaseTest(POSTGRESQL)
  void aLongTransactionStaysWellUnderSixtyFourSubtransactionsAndStaysOrdered(Database db)
      throws Exception {
    Items.create(db, 400);
    Wire wire = Wire.unfused(db);
    Sql.run(wire.connection, "SET statement_timeout = '1min'");
    for (int id = 10; id < 400; id += 4) {
      Sql.batch(wire.connection, Items.ADD, Items.ones(id + 1, id));
      Sql.batch(wire.connection, Items.ADD_UNSORTABLE, Items.ones(id + 3, id + 2));
    }
    long kept =
        wire.texts().stream().filter(sql -> sql.matches("RELEASE .*_(batch|locks)")).count()
            - wire.texts().stream().filter(sql -> sql.startsWith("ROLLBACK TO")).count();

    assertThat(kept).isBetween(1L, 20L);
    new LockOrder(db)
        .add(
            wire,
            "late",
            "item",
            List.of("id = 1", "id = 2", "id = 3"),
            true,
            app -> Sql.batch(app, Items.ADD_UNSORTABLE, Items.ones(3, 2, 1)))
        .check();
    assertThat(db.number("SELECT SUM(n) FROM item")).isEqualTo(391 + 3);
  }

  private static List<Long> freeRows(Database db) throws SQLException {
    return db.numbers("SELECT id FROM item WHERE n >= 0 ORDER BY id FOR UPDATE SKIP LOCKED");
  }
}
