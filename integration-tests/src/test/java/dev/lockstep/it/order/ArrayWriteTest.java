package dev.lockstep.it.order;

import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Await;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.sql.Types;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;

/** On PostgreSQL, a sorted batch goes as arrays, in one round trip with its check for DDL. */
class ArrayWriteTest {
  private static final String ROWS = "SELECT * FROM item ORDER BY id";

  @DatabaseTest(POSTGRESQL)
  void aWarmBatchIsOneTextAndAfterOtherWorkOneMore(Database db) throws SQLException {
    Items.createPlain(db, "item", 5);
    Wire wire = new Wire(db, false);
    for (int round = 0; round < 2; round++) {
      wire.clear();
      assertThat(Sql.batch(wire.connection, Items.ADD, Items.ones(5, 1, 3)))
          .containsExactly(1, 1, 1);
      List<String> first = List.copyOf(wire.texts());
      wire.clear();
      Sql.batch(wire.connection, Items.ADD, Items.ones(4, 2));
      wire.connection.commit();
      assertThat(wire.fused()).isTrue();
      if (round > 0) {
        assertThat(first).hasSize(2).startsWith(Items.ADD);
        assertThat(wire.texts())
            .containsExactly(
                Items.ADD, wire.fusedTexts().get(0), "RELEASE SAVEPOINT lockstep_batch");
      }
    }
    assertThat(db.numbers("SELECT n FROM item")).hasSize(5).containsOnly(2L);
  }

  @DatabaseTest(POSTGRESQL)
  void everyValueMeansWhatItDoesToTheVendorInEveryColumn(Database db) throws SQLException {
    List<String> types =
        List.of(
            "int2",
            "int4",
            "int8",
            "numeric",
            "numeric(6, 1)",
            "float4",
            "float8",
            "bool",
            "text",
            "varchar(3)",
            "char(5)",
            "uuid",
            "jsonb",
            "timestamp");
    db.run(
        "CREATE TABLE item (id INT PRIMARY KEY, n INT DEFAULT 7, "
            + Items.join(types.size(), ", ", i -> "c" + i + " " + types.get(i - 1))
            + ")",
        "INSERT INTO item (id) VALUES (1), (2), (3)");
    Timestamp noon = Timestamp.valueOf("2024-01-01 12:00:00");
    List<List<?>> values =
        List.of(
            List.of((short) 1, (short) -2, Short.MAX_VALUE),
            List.of(2, 3, Integer.MAX_VALUE),
            List.of(2L, -3L, 9007199254740993L),
            List.of(2, 3L, 4),
            List.of(new BigDecimal("1.50"), new BigDecimal("1E+1"), new BigDecimal("0E-8")),
            List.of(true, false, true),
            List.of(0.1, 2.5, 1e-7),
            List.of("a\"\\,{", "NULL", " é😀 "),
            List.of("", "1", "ab "),
            List.of("a", "b\0", "c"),
            Arrays.asList("a", null, "b"),
            Arrays.asList(1, null, 2),
            Arrays.asList(null, null, null),
            List.of(new UUID(1, 2), new UUID(-1, 2), new UUID(3, 4)),
            List.of(noon, noon, noon),
            List.of(noon, new Timestamp(0), noon));
    int cases = 0;
    for (String mode : List.of("prepareThreshold=5", "stringtype=unspecified")) {
      Comparison both = new Comparison(db.withOptions(mode));
      int fused = 0;
      for (List<?> three : values) {
        for (int column = 0; column <= types.size(); column++) {
          // The alias gives each case a history of its own.
          String sql =
              "UPDATE item a"
                  + cases++
                  + " SET "
                  + (column == 0 ? "c4 = n * ? - 1" : "c" + column + " = ?")
                  + " WHERE id = ?";
          both.of(connection -> send(connection, sql, three), ROWS);
          // The one batch that runs then is the empty one.
          fused += both.wire.batches() == 1 && !both.wire.fusedTexts().isEmpty() ? 1 : 0;
        }
      }
      assertThat(fused).as(mode).isGreaterThan(2 * types.size());
    }
  }

  private static int[] send(Connection connection, String sql, List<?> three) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int id : new int[] {3, 1, 2}) {
        if (three.get(id - 1) == null) {
          statement.setNull(1, Types.VARCHAR);
        } else {
          statement.setObject(1, three.get(id - 1));
        }
        statement.setInt(2, id);
        statement.addBatch();
      }
      int[] counts = statement.executeBatch();
      return IntStream.concat(
              Arrays.stream(counts),
              IntStream.of(
                  statement.getUpdateCount(),
                  statement.getMoreResults() ? 1 : 0,
                  statement.executeBatch().length))
          .toArray();
    }
  }

  @DatabaseTest(POSTGRESQL)
  void aMissOrAnErrorAfterOtherWorkKeepsThatWorkAsTheVendorDoes(Database db) throws SQLException {
    Items.create(db, 5);
    Comparison both = new Comparison(db);
    for (List<Integer> middle : List.of(List.of(1, 9), List.of(-1, 2))) {
      both.of(
          connection -> {
            Sql.update(connection, Items.ADD, 7, 5);
            return Sql.batch(connection, Items.ADD, List.of(List.of(1, 3), middle, List.of(1, 1)));
          },
          ROWS);
      assertThat(both.wire.fusedTexts()).hasSize(1);
      assertThat(both.wire.fused()).isFalse();
    }
  }

  @DatabaseTest(POSTGRESQL)
  void aRowThatChangesWhileItWaitsIsTestedAndAddedToAsItThenIs(Database db) throws Exception {
    Items.createPlain(db, "item", 3);
    Connection holder = db.vendorTransaction();
    Wire wire = new Wire(db, false);
    for (int added : List.of(10, 100)) {
      Sql.update(holder, Items.ADD, added, 2);
      wire.clear();
      Background<int[]> batch =
          Background.call(
              () -> Sql.batch(wire.connection, Items.ADD + " AND n < 50", Items.ones(3, 2, 1)));
      db.awaitBlocked(wire.vendor());
      holder.commit();
      assertThat(batch.join()).containsExactly(1, added == 10 ? 1 : 0, 1);
      assertThat(wire.fused()).isEqualTo(added == 10);
      wire.connection.commit();
    }
    assertThat(db.numbers("SELECT n FROM item ORDER BY id")).containsExactly(2L, 111L, 2L);
  }

  /** A sequence shows even the writes that were rolled back. */
  @DatabaseTest(POSTGRESQL)
  void aTriggerThatAnotherProcessAddsNeverSeesIt(Database db) throws SQLException {
    for (String level : List.of("ROW", "STATEMENT")) {
      for (int isolation :
          List.of(Connection.TRANSACTION_READ_COMMITTED, Connection.TRANSACTION_REPEATABLE_READ)) {
        db.run(
            "DROP TABLE IF EXISTS item",
            "DROP SEQUENCE IF EXISTS fired",
            "CREATE SEQUENCE fired",
            "CREATE OR REPLACE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM nextval('fired'); RETURN NULL; END $$");
        Items.createPlain(db, "item", 3);
        String sql = Items.ADD.replace("item", "item " + level + isolation);
        Wire wire = new Wire(db, false);
        wire.connection.setTransactionIsolation(isolation);
        Sql.batch(wire.connection, sql, Items.ones(3, 1));
        wire.connection.commit();
        assertThat(wire.fused()).isTrue();
        Sql.number(wire.connection, "SELECT 1");
        db.run("CREATE TRIGGER t AFTER UPDATE ON item FOR EACH " + level + " EXECUTE FUNCTION f()");
        assertThat(Sql.batch(wire.connection, sql, Items.ones(3, 2, 1))).containsExactly(1, 1, 1);
        wire.connection.commit();
        assertThat(db.number("SELECT last_value FROM fired")).isEqualTo(3);
      }
    }
  }

  @DatabaseTest(POSTGRESQL)
  void oneChangeOfTheTableDoesNotStopAPoolFromFusing(Database db) throws SQLException {
    Items.createPlain(db, "item", 3);
    List<Wire> pool =
        List.of(new Wire(db, false), new Wire(db, false), new Wire(db, false), new Wire(db, false));
    for (int round = 0; round < 3; round++) {
      if (round == 1) {
        db.run("ALTER TABLE item ADD note TEXT");
      }
      for (Wire wire : pool) {
        wire.clear();
        Sql.batch(wire.connection, Items.ADD, Items.ones(3, 1));
        wire.connection.commit();
        assertThat(wire.fused()).isEqualTo(round != 1);
      }
    }
    assertThat(db.numbers("SELECT n FROM item ORDER BY id")).containsExactly(12L, 0L, 12L);
  }

  @DatabaseTest(POSTGRESQL)
  void aLimitOnEachStatementMakesItGiveWay(Database db) throws Exception {
    Items.createPlain(db, "item", 3);
    Connection holder = db.vendorTransaction();
    Sql.update(holder, Items.ADD, 1, 2);
    Wire wire = new Wire(db.withOptions("options=-c%20statement_timeout=1500"), false);
    Background<int[]> batch =
        Background.call(() -> Sql.batch(wire.connection, Items.ADD, Items.ones(3, 2, 1)));
    Await.until("the batch to be sent unfused", () -> wire.batches() > 0 || batch.isDone());
    holder.commit();
    assertThat(batch.join()).containsExactly(1, 1, 1);
    wire.connection.commit();
    assertThat(wire.fusedTexts()).hasSize(1);
    assertThat(db.numbers("SELECT n FROM item ORDER BY id")).containsExactly(1L, 2L, 1L);
  }

  @DatabaseTest(POSTGRESQL)
  void aTableThatThePlannerTakesForOneRowIsStillLockedInKeyOrder(Database db) throws Exception {
    db.run(
        "CREATE TABLE item (id INT PRIMARY KEY, n INT) WITH (autovacuum_enabled = off)",
        "INSERT INTO item VALUES (3, 0)",
        "ANALYZE item",
        "INSERT INTO item VALUES (2, 0), (1, 0)");
    new LockOrder(db)
        .add(
            new Wire(db, false),
            "one row",
            "item",
            List.of("id = 1", "id = 2", "id = 3"),
            app -> Sql.batch(app, Items.ADD, Items.ones(3, 2, 1)))
        .check();
    assertThat(db.numbers("SELECT n FROM item")).containsExactly(1L, 1L, 1L);
  }
}
