package dev.lockstep.it.gate;

import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.lockstep.it.support.Await;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.GeneratedKeys;
import dev.lockstep.it.support.LogCapture;
import dev.lockstep.it.support.Sql;
import dev.lockstep.it.traffic.Traffic;
import dev.lockstep.it.traffic.TrafficTables;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CyclicBarrier;
import java.util.function.BiFunction;
import org.junit.jupiter.api.BeforeEach;

/** Which rows the first cure locks, and when. */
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

  @DatabaseTest(except = DM8)
  void itLocksWhatTheKindWritesAtItsFirstLockAndNoSooner() throws Exception {
    assertThat(
            Pairs.cross(
                db, db.vendorTransaction(), db.vendorTransaction(), LockLoadedTest::checkout))
        .isOne();
    Connection first = db.withSettings("retry=false").lockstepTransaction();
    Connection second = db.withSettings("retry=false").lockstepTransaction();
    assertThat(Pairs.cross(db, first, second, LockLoadedTest::checkout)).isOne();
    assertThat(Pairs.cross(db, first, second, LockLoadedTest::checkout)).isZero();
    List<List<Long>> seen = new ArrayList<>();

    Pairs.lost(
        first,
        checkout(6, 3, () -> seen.add(Gates.lockedItems(db))),
        () -> seen.add(Gates.lockedItems(db)));

    assertThat(seen).containsExactly(List.of(), List.of(3L, 6L));
    assertThat(db.numbers("SELECT n FROM item WHERE id <= 3 ORDER BY id"))
        .containsExactly(4L, 4L, 1L);
  }

  @DatabaseTest(except = DM8)
  void theSettingNeedsNoDeadlockAndTheReportSuggestsIt(LogCapture log) throws Exception {
    BiFunction<Long, Long, Pairs.Side> side =
        (first, second) ->
            (connection, midway) -> {
              Sql.rows(connection, "SELECT n, id FROM item WHERE category = 1000 AND id < 3");
              Sql.update(connection, WRITE, first);
              midway.run();
              Sql.update(connection, WRITE, second);
            };
    Database plain = db.withSettings("retry=false");
    assertThat(Pairs.cross(db, plain.lockstepTransaction(), plain.lockstepTransaction(), side))
        .isOne();
    String line = "lockstep.table.item.lock-loaded=true";
    assertThat(log.warnings())
        .singleElement()
        .asString()
        .contains("Lockstep has learned from it", "\n    " + line + "\n", "It costs one more query")
        .doesNotContain(".gate=");

    Database restarted =
        (db.target() == H2 ? plain : Gates.otherHost(plain)).withSettings(line, "order=false");
    assertThat(
            Pairs.cross(db, restarted.lockstepTransaction(), restarted.lockstepTransaction(), side))
        .isZero();
    assertThat(db.numbers("SELECT n FROM item WHERE id <= 2")).containsOnly(3L);
  }

  @DatabaseTest({MARIADB, POSTGRESQL})
  void orderFalseSwitchesItOff() throws Exception {
    Database off = db.withSettings("order=false", "gate=off", "retry=false");
    for (int round = 0; round < 3; round++) {
      assertThat(
              Pairs.cross(
                  db,
                  off.lockstepTransaction(),
                  off.lockstepTransaction(),
                  LockLoadedTest::checkout))
          .isOne();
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
    Connection first = db.withSettings("gate=off").lockstepTransaction();
    Connection second = db.withSettings("gate=off").lockstepTransaction();
    assertThat(Pairs.cross(db, first, second, side)).isOne();
    assertThat(Pairs.cross(db, first, second, side)).isZero();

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

  @DatabaseTest({MARIADB, MARIADB_CJ})
  void aKindThatHasNeverDeadlockedSendsNothingExtra() throws Exception {
    Connection first = db.withSettings("retry=false").lockstepTransaction();
    assertThat(
            Pairs.cross(
                db,
                first,
                db.withSettings("retry=false").lockstepTransaction(),
                LockLoadedTest::checkout))
        .isOne();
    List<Long> sent = new ArrayList<>();
    for (Connection connection : List.of(db.vendorTransaction(), first)) {
      long before = Gates.questions(connection);
      Traffic.TRANSFER.run(connection, 1);
      connection.commit();
      sent.add(Gates.questions(connection) - before);
    }

    assertThat(sent.get(1)).isEqualTo(sent.get(0));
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

  /** Returns a connection of the kind, once that has lost a deadlock and may lose no second. */
  private Connection taught(BiFunction<Long, Long, Pairs.Side> side) throws Exception {
    assertThat(Pairs.cross(db, db.vendorTransaction(), db.vendorTransaction(), side)).isOne();
    Database way = db.withSettings("retry=false", "gate=off");
    Connection app = way.lockstepTransaction();
    assertThat(Pairs.cross(db, app, way.lockstepTransaction(), side)).isOne();
    return app;
  }

  private List<String> lockedStockMidway(String write) throws Exception {
    db.run(
        "CREATE TABLE stock (item_id BIGINT, depot INT, n INT, PRIMARY KEY (item_id, depot))",
        "INSERT INTO stock SELECT id, 70, 0 FROM item",
        "INSERT INTO stock SELECT id, 60, 0 FROM item");
    List<String> locked = new ArrayList<>();
    Pairs.lost(
        taught(readingFirst(write)),
        readingFirst(write).apply(6L, 3L),
        () -> {
          for (int depot : List.of(60, 70)) {
            if (db.isLocked("stock", "item_id = 3 AND depot = " + depot)) {
              locked.add("3/" + depot);
            }
          }
        });
    return locked;
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void aPartOfTheKeyThatNoReadGaveIsTakenFromTheFirstWrite() throws Exception {
    assertThat(lockedStockMidway("UPDATE stock SET n = n + 1 WHERE item_id = ? AND depot = 70"))
        .containsExactly("3/70");
  }

  @DatabaseTest({MARIADB, POSTGRESQL})
  void rowsThatTheRestOfTheWhereRejectsAreNotLocked() throws Exception {
    assertThat(lockedStockMidway("UPDATE stock SET n = n + 1 WHERE item_id = ? AND depot > 65"))
        .doesNotContain("3/60");
  }

  @DatabaseTest({MARIADB, POSTGRESQL})
  void allTheRowsOfAColumnThatIsNotUniqueAreLockedIfAllAreWritten() throws Exception {
    assertThat(lockedStockMidway("UPDATE stock SET n = n + 1 WHERE item_id = ?"))
        .containsExactly("3/60", "3/70");
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void aSingleWriteByAUniqueColumnOnlyWaitsForRowsThatWereLockedAhead() throws Exception {
    db.run("UPDATE item SET code = CONCAT('c', id)");
    String write = "UPDATE item SET n = n + 1 WHERE code = ?";
    BiFunction<Long, Long, Pairs.Side> side =
        (first, second) ->
            (connection, midway) -> {
              for (long id : List.of(first, second)) {
                Sql.rows(connection, "SELECT n FROM item WHERE code = ?", "c" + id);
              }
              Sql.update(connection, write, "c" + first);
              midway.run();
              Sql.update(connection, write, "c" + second);
            };
    Connection app = taught(side);
    Pairs.Side single = (connection, midway) -> Sql.update(connection, write, "c3");

    assertThat(Pairs.meet(db, app, side.apply(6L, 3L), db.vendorTransaction(), single)).isZero();
    assertThat(Pairs.cross(db, app, db.withSettings("gate=off").lockstepTransaction(), side))
        .isZero();
    assertThat(db.numbers("SELECT n FROM item WHERE id IN (3, 6) ORDER BY id"))
        .containsExactly(2L, 1L);
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void aTransactionInsideAnotherFindsFreeWhatTheOuterHasYetToWrite(LogCapture log)
      throws Exception {
    // PostgreSQL's check of a foreign key waits for no update.
    String inner =
        db.target().isInnoDb()
            ? "INSERT INTO purchase_line (item_id) VALUES (?)"
            : "UPDATE item SET writer = 1 WHERE id = ?";
    BiFunction<Long, Long, Pairs.Side> side =
        (first, second) ->
            (connection, midway) -> {
              Sql.rows(connection, READ, first);
              Sql.rows(connection, READ, second);
              Sql.update(connection, WRITE, first);
              Sql.update(db.lockstep(), inner, 20 + first);
              midway.run();
              Sql.update(connection, WRITE, second);
            };
    List<List<Long>> seen = new ArrayList<>();

    Pairs.lost(taught(side), side.apply(6L, 3L), () -> seen.add(Gates.lockedItems(db)));

    assertThat(seen).containsExactly(List.of(6L));
    assertThat(log.warnings()).noneMatch(warning -> warning.contains("lock-loaded=true"));
  }

  /** Learns of each row only after it has inserted a child of the one before. */
  private static Pairs.Side cart(long first, long second, boolean midwayInWrites) {
    return (connection, midway) -> {
      for (long id : List.of(first, second)) {
        Sql.rows(connection, READ, id);
        Sql.update(connection, "INSERT INTO purchase_line (item_id) VALUES (?)", id);
        if (id == first && !midwayInWrites) {
          midway.run();
        }
      }
      Sql.update(connection, WRITE, first);
      if (midwayInWrites) {
        midway.run();
      }
      Sql.update(connection, WRITE, second);
    };
  }

  @DatabaseTest(POSTGRESQL)
  void aChildLocksNothingAheadWhereItIsInNoUpdatesWay() throws Exception {
    Connection app = taught((first, second) -> cart(first, second, true));
    Connection other = db.withSettings("retry=false", "gate=off").lockstepTransaction();

    assertThat(Pairs.cross(db, app, other, (first, second) -> cart(first, second, false))).isZero();
    assertThat(db.numbers("SELECT n FROM item WHERE id <= 2")).containsOnly(4L);
  }

  @DatabaseTest(MARIADB)
  void rowsThatAreLockedOneChildAtATimeKeepTheGateClosed() throws Exception {
    BiFunction<Long, Long, Pairs.Side> side = (first, second) -> cart(first, second, false);
    assertThat(Pairs.cross(db, db.vendorTransaction(), db.vendorTransaction(), side)).isOne();
    Connection first = db.withSettings("retry=false").lockstepTransaction();
    Connection second = db.withSettings("retry=false").lockstepTransaction();
    List<Integer> lostRounds = new ArrayList<>();

    for (int round = 0; round < 45; round++) {
      if (Pairs.cross(db, first, second, side) > 0) {
        lostRounds.add(round);
      }
    }

    assertThat(lostRounds).isNotEmpty().allMatch(round -> round < 5);
    assertThat(db.numbers("SELECT n FROM item WHERE id <= 2"))
        .containsOnly(91L - lostRounds.size());
  }

  @DatabaseTest(POSTGRESQL)
  void theCureComesWhileTheServerHasYetToNoticeTheDeadlock() throws Exception {
    db.run("ALTER DATABASE " + db.name() + " SET deadlock_timeout = '10min'");
    Connection third = db.lockstepTransaction();
    Pairs.lost(third, checkout(5, 6), () -> {});
    List<Connection> pair = List.of(db.lockstepTransaction(), db.lockstepTransaction());
    CyclicBarrier midway = new CyclicBarrier(2);
    Background<Integer> first =
        Background.call(() -> Pairs.lost(pair.get(0), checkout(1, 2), midway::await));
    Background<Integer> second =
        Background.call(() -> Pairs.lost(pair.get(1), checkout(2, 1), midway::await));
    db.awaitBlocked(2);

    Await.until(
        "a later checkout to lock both its rows at once",
        () -> {
          boolean[] both = {false};
          assertThatNoException()
              .isThrownBy(
                  () ->
                      Pairs.lost(
                          third, checkout(5, 6), () -> both[0] = db.isLocked("item", "id = 6")));
          return both[0];
        });

    assertThat(first.isDone() || second.isDone()).isFalse();
    db.kill(pair.get(0));
    assertThat(second.join()).isZero();
  }
}
