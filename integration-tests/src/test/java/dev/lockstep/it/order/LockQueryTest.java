package dev.lockstep.it.order;

import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The queries that lock ahead take no row and no gap that the writes would not. */
class LockQueryTest {
  /** A random number makes the order matter, so that the rows are locked ahead. */
  private static final String UPDATE = "UPDATE item SET n = n + 0 * FLOOR(%s()) WHERE ";

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL, POSTGRESQL})
  void locksNoOtherRowOfASmallOrALargeTable(Database db) throws SQLException {
    String update = UPDATE.formatted(db.target() == POSTGRESQL ? "RANDOM" : "RAND");
    for (int rows : db.target().isEmulated() ? List.of(5, 120) : List.of(5, 501, 3000)) {
      fill(db, rows, "shop INT, id INT, n INT, PRIMARY KEY (id)");
      assertLocksOnly(db, rows, update + "id = ?", id -> id);
      assertLocksOnly(db, rows, update + "id = ? AND n = 0", id -> id);
      fill(db, rows, "shop INT, id INT, n INT, PRIMARY KEY (shop, id)");
      assertLocksOnly(db, rows, update + "shop = 1 AND id = ?", id -> id);
      assertLocksOnly(db, rows, update + "shop = 1 AND id = ? AND n = 0", id -> id);
      fill(db, rows, "shop INT, id VARCHAR(9), n INT, PRIMARY KEY (id)");
      assertLocksOnly(db, rows, update + "id = ?", String::valueOf);
      assertLocksOnly(db, rows, update + "id = ? AND n = 0", String::valueOf);
    }
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void locksNoOtherRowOrGapOfATableThatIsAllKey(Database db) throws SQLException {
    db.run(
        "CREATE TABLE item (id INT PRIMARY KEY)",
        "INSERT INTO item VALUES (10), (20), (30), (40), (50)");
    Wire wire = new Wire(Items.joining(db), false);

    Sql.update(wire.connection, "DELETE FROM item WHERE id = ?;".repeat(4), 50, 40, 20, 10);

    assertThat(wire.locks()).hasSize(1);
    assertThat(db.numbers("SELECT id FROM item FOR UPDATE SKIP LOCKED")).containsExactly(30L);
    db.run("SET innodb_lock_wait_timeout = 1", "INSERT INTO item VALUES (5), (15), (45), (55)");
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void locksNoGapAroundCompositeTextKeys(Database db) throws SQLException {
    db.run(
        "CREATE TABLE item (shop INT, id VARCHAR(9), n INT, PRIMARY KEY (shop, id))",
        "INSERT INTO item VALUES (1, 'b', 0), (1, 'D', 0), (1, 'f', 0)");
    for (String rest : List.of("", " AND n = 0")) {
      Wire wire = new Wire(db, false);
      Sql.batch(
          wire.connection,
          UPDATE.formatted("RAND") + "shop = 1 AND id = ?" + rest,
          List.of(List.of("f"), List.of("D"), List.of("B")));

      assertThat(wire.locks()).hasSize(1);
      db.run(
          "SET innodb_lock_wait_timeout = 1",
          "BEGIN",
          "INSERT INTO item VALUES (1, 'a', 0), (1, 'c', 0), (1, 'e', 0), (1, 'g', 0)",
          "ROLLBACK");
      wire.connection.rollback();
    }
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void locksTextKeysWithFurtherTermsInJavasOrder(Database db) throws Exception {
    db.run(
        "CREATE TABLE item (id VARCHAR(9) PRIMARY KEY, n INT)",
        "INSERT INTO item VALUES ('a', 0), ('b', 0), ('Z', 0)");
    String update = UPDATE.formatted("RAND");

    new LockOrder(Items.joining(db))
        .add(
            "some filtered",
            "item",
            List.of("id = 'Z'", "id = 'a'", "id = 'b'"),
            true,
            app ->
                Sql.run(
                    app,
                    update
                        + "id = 'b';"
                        + update
                        + "id = 'a' AND n = 0;"
                        + update
                        + "id = 'Z' AND n = 0"))
        .check();
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void underReadCommittedSparesARowThatTheWriteWouldLetGo(Database db) throws SQLException {
    for (String type : List.of("INT", "VARCHAR(9)")) {
      fill(db, 3, "shop INT, id " + type + ", n INT, PRIMARY KEY (id)");
      db.run("UPDATE item SET n = 5 WHERE id = '2'");
      Wire wire = new Wire(db, false);
      List<List<Long>> free = new ArrayList<>();
      for (Connection app : List.of(db.vendorTransaction(), wire.connection)) {
        app.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        Sql.batch(
            app,
            UPDATE.formatted("RAND") + "id = ? AND n = 0",
            List.of(List.of("3"), List.of("2"), List.of("1")));
        free.add(db.numbers("SELECT id + 0 * shop FROM item FOR UPDATE SKIP LOCKED"));
        app.rollback();
      }

      assertThat(wire.locks()).hasSize(1);
      assertThat(free.get(1)).as(type).isEqualTo(free.get(0));
    }
  }

  private static void fill(Database db, int rows, String definition) throws SQLException {
    db.run(
        "DROP TABLE IF EXISTS item",
        "CREATE TABLE item (" + definition + ")",
        "CREATE INDEX by_n ON item (n)",
        "INSERT INTO item VALUES " + Items.join(rows, ",", "(1, %d, 0)"::formatted));
    // The table is another one now, which only DDL through Lockstep tells it at once.
    Sql.run(db.lockstep(), "ALTER TABLE item ADD COLUMN note INT");
  }

  private static void assertLocksOnly(Database db, int rows, String sql, IntFunction<Object> key)
      throws SQLException {
    List<Integer> ids =
        IntStream.rangeClosed(1, Math.min(rows, 501)).filter(id -> id != 3).boxed().toList();
    Wire wire = new Wire(db, false);

    Sql.batch(wire.connection, sql, ids.stream().map(id -> List.of(key.apply(id))).toList());

    List<Long> locked = new ArrayList<>(db.numbers("SELECT id FROM item"));
    locked.removeAll(
        new HashSet<>(db.numbers("SELECT id, shop, n FROM item FOR UPDATE SKIP LOCKED")));
    assertThat(wire.locks()).isNotEmpty();
    assertThat(locked.stream().map(Long::intValue).sorted().toList()).as(sql).isEqualTo(ids);
    wire.connection.rollback();
  }
}
