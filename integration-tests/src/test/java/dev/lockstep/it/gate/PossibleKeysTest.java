package dev.lockstep.it.gate;

import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.LogCapture;
import dev.lockstep.it.support.Sql;
import dev.lockstep.it.traffic.TrafficTables;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.BiFunction;
import org.junit.jupiter.api.BeforeEach;

/** Turns for the keys that a transaction has loaded, where its rows cannot be locked ahead. */
class PossibleKeysTest {
  private static final String WRITE = "UPDATE item SET n = n + 1 WHERE id = ?";

  private Database db;
  private Connection first;
  private Connection second;

  @BeforeEach
  void createTables(Database database) throws SQLException {
    db = database.withoutSnapshotIsolation();
    TrafficTables.create(db, 60);
    first = db.withSettings("retry=false").lockstepTransaction();
    second = db.withSettings("retry=false").lockstepTransaction();
  }

  /** Loads four items with one query, and writes two of them. */
  private static BiFunction<Long, Long, Pairs.Side> someOfFour(String... writes) {
    return (one, other) ->
        (connection, midway) -> {
          Sql.rows(
              connection,
              "SELECT id, n FROM item WHERE id IN (?, ?, ?, ?)",
              one,
              other,
              one + 20,
              one + 40);
          for (long id : List.of(one, other)) {
            for (String write : writes) {
              Sql.update(connection, write, id);
            }
            if (id == one) {
              midway.run();
            }
          }
        };
  }

  /** Returns how many of five pairs lose one, after a pair on the vendor's driver has. */
  private int teach(BiFunction<Long, Long, Pairs.Side> side) throws Exception {
    assertThat(Pairs.cross(db, db.vendorTransaction(), db.vendorTransaction(), side)).isOne();
    int lost = 0;
    for (int round = 0; round < 5; round++) {
      lost += Pairs.cross(db, first, second, side);
    }
    return lost;
  }

  /** Runs one on other rows, start to end, while another of its kind is midway. */
  private void assertOtherRowsDoNotWait(BiFunction<Long, Long, Pairs.Side> side) throws Exception {
    long misses = Gates.misses();
    Pairs.lost(
        first,
        side.apply(5L, 6L),
        () -> Background.call(() -> Pairs.lost(second, side.apply(7L, 8L), () -> {})).join());
    assertThat(Gates.misses()).isEqualTo(misses);
  }

  @DatabaseTest(except = DM8)
  void optionalWritesWaitOnlyForTheSameKeysAndLockNoOtherRow(LogCapture log) throws Exception {
    BiFunction<Long, Long, Pairs.Side> side = someOfFour(WRITE);

    int lost = teach(side);

    assertThat(lost).isBetween(1, 2);
    assertThat(db.numbers("SELECT n FROM item WHERE id <= 2")).containsOnly(11L - lost);
    assertThat(String.join("", log.all()))
        .contains("take turns when they have loaded the same key of item");
    assertOtherRowsDoNotWait(side);
    Pairs.lost(
        first, side.apply(3L, 4L), () -> assertThat(db.isLocked("item", "id = 23")).isFalse());
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void soDoWritesToARangeOfEachKeysRows() throws Exception {
    BiFunction<Long, Long, Pairs.Side> side =
        someOfFour(
            "UPDATE attribute SET writer = COALESCE(writer, 0) + 1 WHERE item_id = ? AND name > 'd'");

    int lost = teach(side);

    assertThat(lost).isBetween(1, 2);
    assertThat(db.numbers("SELECT writer FROM attribute WHERE writer > 0"))
        .containsExactly(11L - lost, 11L - lost);
    assertOtherRowsDoNotWait((one, other) -> side.apply(2 * one, 2 * one + 1));
  }

  @DatabaseTest({MARIADB, MYSQL})
  void theTurnComesBeforeAChildTakesItsSharedLock() throws Exception {
    String child = "INSERT INTO purchase_line (item_id) VALUES (?)";

    int lost = teach(someOfFour(child, WRITE));

    assertThat(lost).isBetween(1, 2);
    assertThat(db.number("SELECT COUNT(*) FROM purchase_line")).isEqualTo(2L * (11 - lost));
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void twoHostsShareTheTurnsOnceEachHasLostToTheOther() throws Exception {
    BiFunction<Long, Long, Pairs.Side> side = someOfFour(WRITE);
    assertThat(Pairs.cross(db, db.vendorTransaction(), db.vendorTransaction(), side)).isOne();
    second = Gates.otherHost(db).lockstepTransaction();
    Pairs.lost(first, side.apply(11L, 12L), () -> {});
    Pairs.lost(second, side.apply(11L, 12L), () -> {});

    int lost = Pairs.crossHosts(db, first, second, side);

    assertThat(lost).isLessThanOrEqualTo(1);
    assertThat(db.numbers("SELECT n FROM item WHERE id <= 2")).containsOnly(23L - lost);
    assertOtherRowsDoNotWait(side);
    assertThat(db.advisoryLocks()).isEmpty();
  }
}
