package dev.lockstep.it.gate;

import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import dev.lockstep.it.traffic.TrafficTables;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;

/** The first cure sends no query for two updates that come in key order. */
class TwoUpdatesTest {
  private static final String READ = "SELECT id, n FROM item WHERE id = ?";
  private static final String WRITE = "UPDATE item SET n = n + 1 WHERE id = ?";

  private Database db;
  private Connection app;

  @BeforeEach
  void createTables(Database database) throws SQLException {
    db = database.withoutSnapshotIsolation();
    TrafficTables.create(db, 9);
  }

  /** Reads the items and writes each. It is midway after every write but the last. */
  private static Pairs.Side writing(String write, long... ids) {
    return (connection, midway) -> {
      for (long id : ids) {
        Sql.rows(connection, READ, id);
      }
      for (int i = 0; i < ids.length; i++) {
        Sql.update(connection, write, ids[i]);
        if (i < ids.length - 1) {
          midway.run();
        }
      }
    };
  }

  private Connection connect() throws SQLException {
    return db.withSettings("retry=false", "gate=off").lockstepTransaction();
  }

  private int cross(Connection one, Connection other, String write) throws Exception {
    return Pairs.cross(db, one, other, (first, second) -> writing(write, first, second));
  }

  private void teach(String write) throws Exception {
    assertThat(cross(db.vendorTransaction(), db.vendorTransaction(), write)).isOne();
    app = connect();
    assertThat(cross(app, connect(), write)).isOne();
  }

  private List<List<Long>> lockedMidway(String write, long... ids) throws Exception {
    List<List<Long>> seen = new ArrayList<>();
    assertThat(Pairs.lost(app, writing(write, ids), () -> seen.add(Gates.lockedItems(db))))
        .isZero();
    return seen;
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL, H2})
  void onlyTwoRowsInKeyOrderAreLeftToTheirUpdates() throws Exception {
    teach(WRITE);

    assertThat(lockedMidway(WRITE, 3, 4)).containsExactly(List.of(3L));
    assertThat(lockedMidway(WRITE, 4, 3)).containsExactly(List.of(3L, 4L));
    assertThat(lockedMidway(WRITE, 3, 4, 5)).containsOnly(List.of(3L, 4L, 5L));
    assertThat(db.numbers("SELECT n FROM item WHERE id IN (3, 4)")).containsOnly(3L);
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL, H2})
  void twoThatCrossBothCommitWhicheverComesFirst() throws Exception {
    teach(WRITE);

    assertThat(Pairs.meet(db, app, writing(WRITE, 3, 4), connect(), writing(WRITE, 4, 3))).isZero();
    assertThat(Pairs.meet(db, app, writing(WRITE, 4, 3), connect(), writing(WRITE, 3, 4))).isZero();
    assertThat(db.numbers("SELECT n FROM item WHERE id IN (3, 4)")).containsOnly(4L);
  }

  @DatabaseTest({MARIADB, MARIADB_CJ})
  void writesInKeyOrderSendNothingExtra() throws Exception {
    teach(WRITE);
    Pairs.lost(app, writing(WRITE, 4, 3), () -> {});

    long plain = sent(db.vendorTransaction(), 3, 4);
    assertThat(sent(app, 3, 4)).isEqualTo(plain);
    assertThat(sent(app, 4, 3)).isEqualTo(plain + 1);
  }

  private static long sent(Connection connection, long... ids) throws Exception {
    long before = Gates.questions(connection);
    Pairs.lost(connection, writing(WRITE, ids), () -> {});
    return Gates.questions(connection) - before;
  }

  /** Writes an account between the two items. */
  private static Pairs.Side withAccountBetween(long first, long second) {
    return (connection, midway) ->
        writing(WRITE, first, second)
            .run(
                connection,
                () -> {
                  midway.run();
                  Sql.update(connection, "UPDATE account SET name = 'x' WHERE id = 9");
                });
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void codeThatTakesAnotherLockInBetweenHasBothLockedAtOnce() throws Exception {
    assertThat(Pairs.cross(db, connect(), connect(), TwoUpdatesTest::withAccountBetween)).isOne();
    List<List<Long>> seen = new ArrayList<>();

    Pairs.lost(connect(), withAccountBetween(3, 4), () -> seen.add(Gates.lockedItems(db)));

    assertThat(seen).containsExactly(List.of(3L, 4L));
  }

  @DatabaseTest({MARIADB, POSTGRESQL})
  void soHasAnUpdateOfAUniqueColumn() throws Exception {
    String write = "UPDATE item SET n = n + 1, code = NULL WHERE id = ?";
    teach(write);

    assertThat(lockedMidway(write, 3, 4)).containsExactly(List.of(3L, 4L));
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL, H2})
  void soHasAnUpdateOfAForeignKey() throws Exception {
    db.run(
        "ALTER TABLE item ADD Holder BIGINT",
        "ALTER TABLE item ADD FOREIGN KEY (Holder) REFERENCES account (id)",
        "UPDATE item SET Holder = 7");
    String write = "UPDATE item SET n = n + 1, HOLDER = 7 WHERE id = ?";
    teach(write);

    assertThat(lockedMidway(write, 3, 4)).containsExactly(List.of(3L, 4L));
  }

  @DatabaseTest(POSTGRESQL)
  void aFirstUpdateThatMissesAndIsRepeatedKeepsItsOrder() throws Exception {
    teach(WRITE);
    Pairs.Side repeating =
        (connection, midway) -> {
          Sql.rows(connection, READ, 3);
          Sql.rows(connection, READ, 4);
          assertThat(Sql.update(connection, WRITE + " AND n > 1000", 3)).isZero();
          Sql.update(connection, WRITE, 3);
          Sql.update(connection, WRITE, 4);
        };

    assertThat(Pairs.meet(db, app, writing(WRITE, 3, 4), connect(), repeating)).isZero();
    assertThat(db.numbers("SELECT n FROM item WHERE id IN (3, 4)")).containsOnly(2L);
  }

  @DatabaseTest({MARIADB, POSTGRESQL})
  void theSettingLocksBothAtOnce() throws Exception {
    app = db.withSettings("table.item.lock-loaded=true").lockstepTransaction();

    assertThat(lockedMidway(WRITE, 3, 4)).containsExactly(List.of(3L, 4L));
  }

  @DatabaseTest({MARIADB, POSTGRESQL})
  void soDoesTheCureAfterALossToCodeThatKeepsNoOrder() throws Exception {
    teach(WRITE);
    Connection stranger = db.vendorTransaction();
    db.favour(stranger);

    assertThat(cross(app, stranger, WRITE)).isOne();

    assertThat(cross(app, stranger, WRITE)).isZero();
    assertThat(db.numbers("SELECT n FROM item WHERE id <= 2")).containsOnly(5L);
  }
}
