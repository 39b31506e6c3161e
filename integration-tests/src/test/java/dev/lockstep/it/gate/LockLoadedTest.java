package dev.lockstep.it.gate;

import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.GeneratedKeys;
import dev.lockstep.it.support.Sql;
import dev.lockstep.it.traffic.TrafficTables;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.BiFunction;
import org.junit.jupiter.api.BeforeEach;

/** Which rows the setting locks, and when. */
class LockLoadedTest {
  private static final String READ = "SELECT id, n FROM item WHERE id = ?";
  private static final String WRITE = "UPDATE item SET n = n + 1 WHERE id = ?";

  private Database db;

  @BeforeEach
  void createTables(Database database) throws SQLException {
    db = database.withoutSnapshotIsolation();
    TrafficTables.create(db, 30);
  }

  /** Lists the catalogue and reads a row that it never writes, and then its own two. */
  private static Pairs.Side checkout(long first, long second, Background.Work beforeWrites) {
    return (connection, midway) -> {
      Sql.rows(connection, "SELECT id FROM item WHERE id < 10");
      for (long id : List.of(9L, first, second)) {
        Sql.rows(connection, READ, id);
      }
      GeneratedKeys.insert(connection, "INSERT INTO purchase (buyer) VALUES (?)", first);
      beforeWrites.run();
      Sql.update(connection, "INSERT INTO purchase_line (item_id) VALUES (?)", first);
      Sql.update(connection, WRITE, first);
      midway.run();
      Sql.update(connection, "INSERT INTO purchase_line (item_id) VALUES (?)", second);
      Sql.update(connection, WRITE, second);
    };
  }

  private static Pairs.Side checkout(long first, long second) {
    return checkout(first, second, () -> {});
  }

  private Connection connect(String table) throws SQLException {
    return db.withSettings("retry=false", "gate=off", "table." + table + ".lock-loaded=true")
        .lockstepTransaction();
  }

  @DatabaseTest(except = DM8)
  void itLocksWhatThePathWritesAtItsFirstLockAndNoSooner() throws Exception {
    assertThat(
            Pairs.cross(
                db, db.vendorTransaction(), db.vendorTransaction(), LockLoadedTest::checkout))
        .isOne();
    Connection first = connect("item");
    assertThat(Pairs.cross(db, first, connect("item"), LockLoadedTest::checkout)).isZero();

    for (long id = 10; id < 16; id += 2) {
      Pairs.lost(first, checkout(id, id + 1), () -> {});
    }
    List<List<Long>> seen = new ArrayList<>();
    Pairs.lost(
        first,
        checkout(6, 3, () -> seen.add(Gates.lockedItems(db))),
        () -> seen.add(Gates.lockedItems(db)));
    assertThat(seen).containsExactly(List.of(), List.of(3L, 6L));
    assertThat(db.numbers("SELECT n FROM item WHERE id <= 3 ORDER BY id"))
        .containsExactly(3L, 3L, 1L);
  }

  @DatabaseTest(except = DM8)
  void itFindsTheKeysInTheResultsOfAPathsFirstTransaction() throws Exception {
    BiFunction<Long, Long, Pairs.Side> side =
        (first, second) ->
            (connection, midway) -> {
              Sql.rows(connection, "SELECT n, id FROM item WHERE category = 1000 AND id < 3");
              Sql.update(connection, WRITE, first);
              midway.run();
              Sql.update(connection, WRITE, second);
            };
    assertThat(Pairs.cross(db, db.vendorTransaction(), db.vendorTransaction(), side)).isOne();
    assertThat(Pairs.cross(db, connect("item"), connect("item"), side)).isZero();
    assertThat(db.numbers("SELECT n FROM item WHERE id <= 2")).containsOnly(3L);
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void itLocksInTheSchemaThatWasReadAndOnlyWhereItIsSet() throws Exception {
    try (Tenant tenant = new Tenant(db)) {
      Connection app = connect(tenant.schema + ".item");
      List<List<Long>> seen = new ArrayList<>();
      Pairs.Side side = readingFirst(WRITE).apply(6L, 3L);
      Pairs.lost(app, side, () -> seen.add(Gates.lockedItems(db)));
      tenant.enter(app);
      Pairs.lost(
          app,
          side,
          () -> {
            seen.add(Gates.lockedItems(db));
            assertThat(db.isLocked(tenant.schema + ".item", "id = 3")).isTrue();
          });
      assertThat(seen).containsExactly(List.of(6L), List.of());
      app.close();
    }
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void compositeKeysAndRowsThatDoNotExistYet() throws Exception {
    BiFunction<Long, Long, Pairs.Side> side =
        (first, second) ->
            (connection, midway) -> {
              String fresh = UUID.randomUUID().toString().substring(0, 8);
              List<List<Object>> keys =
                  List.of(
                      List.of(first, "age"), List.of(second, "age"), List.of(20 + first, fresh));
              List<Boolean> found = new ArrayList<>();
              for (List<Object> key : keys) {
                found.add(
                    !Sql.rows(
                            connection,
                            "SELECT writer FROM attribute WHERE item_id = ? AND name = ?",
                            key.toArray())
                        .isEmpty());
              }
              for (int i = 0; i < keys.size(); i++) {
                String write =
                    found.get(i)
                        ? "UPDATE attribute SET writer = COALESCE(writer, 0) + 1 WHERE item_id = ? AND name = ?"
                        : "INSERT INTO attribute (item_id, name) VALUES (?, ?)";
                Sql.update(connection, write, keys.get(i).toArray());
                if (i == 0) {
                  midway.run();
                }
              }
            };
    assertThat(Pairs.cross(db, db.vendorTransaction(), db.vendorTransaction(), side)).isOne();
    Connection first = connect("attribute");
    assertThat(Pairs.cross(db, first, connect("attribute"), side)).isZero();

    // No gap is locked where the missing row would be.
    Pairs.lost(
        first,
        side.apply(1L, 2L),
        () ->
            db.run(
                "INSERT INTO attribute VALUES (21, '0', 0), (21, 'z', 0), (21, 'b', 0), (21, 'd', 0)"));
    assertThat(db.numbers("SELECT writer FROM attribute WHERE item_id <= 2 AND name = 'age'"))
        .containsOnly(4L);
  }

  @DatabaseTest({MARIADB, POSTGRESQL})
  void aTransactionThatItHelpsIsStillReplayed() throws Exception {
    Connection app = db.withSettings("table.item.lock-loaded=true").lockstepTransaction();
    Connection winner = db.vendorTransaction();
    db.favour(winner);
    Sql.update(winner, "UPDATE part SET n = 1 WHERE item_id = 1");
    Sql.rows(app, "SELECT id FROM item WHERE id IN (1, 2)");
    Sql.update(app, WRITE, 2);
    Background<Integer> winning =
        Background.call(
            () ->
                Pairs.lost(
                    winner, (connection, none) -> Sql.update(connection, WRITE, 1), () -> {}));
    db.awaitBlocked(winner);

    Sql.update(app, "UPDATE part SET n = n + 1 WHERE item_id = 1");

    assertThat(winning.join()).isZero();
    assertThat(Gates.lockedItems(db)).containsExactly(1L, 2L);
    Sql.update(app, WRITE, 1);
    app.commit();
    assertThat(db.numbers("SELECT n FROM item WHERE id <= 2 ORDER BY id")).containsExactly(2L, 1L);
  }

  /** Reads two items, and writes what belongs to each. */
  private static BiFunction<Long, Long, Pairs.Side> readingFirst(String write) {
    return (first, second) ->
        (connection, midway) -> {
          Sql.rows(connection, READ, first);
          Sql.rows(connection, READ, second);
          Sql.update(connection, write, first);
          midway.run();
          Sql.update(connection, write, second);
        };
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void rowsThatAreWrittenByAnotherColumnAreLockedByTheirPrimaryKey() throws Exception {
    db.run("UPDATE item SET code = CONCAT('c', id)");
    BiFunction<Long, Long, Pairs.Side> side =
        (first, second) ->
            (connection, midway) -> {
              for (long id : List.of(first, second)) {
                Sql.rows(connection, "SELECT id, n FROM item WHERE code = ?", "c" + id);
              }
              Sql.update(connection, "UPDATE item SET n = n + 1 WHERE code = ?", "c" + first);
              midway.run();
              Sql.update(connection, "UPDATE item SET n = n + 1 WHERE code = ?", "c" + second);
            };
    assertThat(Pairs.cross(db, db.vendorTransaction(), db.vendorTransaction(), side)).isOne();
    Connection app = connect("item");
    List<List<Long>> seen = new ArrayList<>();
    for (int run = 0; run < 2; run++) {
      Pairs.lost(app, side.apply(6L, 3L), () -> seen.add(Gates.lockedItems(db)));
    }
    assertThat(seen).containsOnly(List.of(3L, 6L));
  }

  /** Learns of each row only after it has inserted a child of the one before. */
  private static Pairs.Side cart(long first, long second) {
    return (connection, midway) -> {
      for (long id : List.of(first, second)) {
        Sql.rows(connection, READ, id);
        Sql.update(connection, "INSERT INTO purchase_line (item_id) VALUES (?)", id);
        if (id == first) {
          midway.run();
        }
      }
      Sql.update(connection, WRITE, first);

      Sql.update(connection, WRITE, second);
    };
  }

  @DatabaseTest(POSTGRESQL)
  void aChildLocksNothingAheadWhereItIsInNoUpdatesWay() throws Exception {
    assertThat(Pairs.cross(db, connect("item"), connect("item"), LockLoadedTest::cart)).isZero();
    assertThat(db.numbers("SELECT n FROM item WHERE id <= 2")).containsOnly(2L);
  }
}
