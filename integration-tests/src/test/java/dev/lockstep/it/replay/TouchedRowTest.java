package dev.lockstep.it.replay;

import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.lockstep.internal.transaction.Refusal;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Deadlocks;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;

/** A write that sets nothing but a time is a lock, and may guard work on another connection. */
class TouchedRowTest {
  private Duel duel;

  @BeforeEach
  void createTables(Database db) throws SQLException {
    duel = new Duel(db);
    db.run(
        "CREATE TABLE person (id INT PRIMARY KEY, updated_at TIMESTAMP NULL, seen BIGINT, name VARCHAR(30))",
        "INSERT INTO person (id) VALUES (1), (2)",
        "CREATE TABLE wallet (id INT PRIMARY KEY, balance INT)",
        "INSERT INTO wallet VALUES (1, 100), (2, 100)");
  }

  @DatabaseTest(except = DM8)
  void twoTransfersKeepTheirTotal(Database db) throws Exception {
    for (Connection app : List.of(db.vendorTransaction(), duel.app())) {
      Connection winner = duel.winner();
      db.favour(winner);
      long winnersBalance = lockAndRead(db, winner, 2);
      long balance = lockAndRead(db, app, 1);
      Background<Boolean> winning =
          Background.run(() -> finishTransfer(db, winner, 2, winnersBalance));
      db.awaitBlocked(winner);

      Throwable failure = catchThrowable(() -> finishTransfer(db, app, 1, balance));
      app.rollback();
      winning.join();

      assertThat(db.number("SELECT SUM(balance) FROM wallet")).isEqualTo(200);
      assertThat(failure).matches(Deadlocks::isDeadlock);
    }
  }

  private static long lockAndRead(Database db, Connection locker, int id) throws SQLException {
    Sql.update(locker, "UPDATE person SET updated_at = now() WHERE id = ?", id);
    return db.number("SELECT balance FROM wallet WHERE id = ?", id);
  }

  private static void finishTransfer(Database db, Connection locker, int from, long balance)
      throws SQLException {
    long received = lockAndRead(db, locker, 3 - from) + 10;
    db.run(
        "UPDATE wallet SET balance = %d WHERE id = %d".formatted(balance - 10, from),
        "UPDATE wallet SET balance = %d WHERE id = %d".formatted(received, 3 - from));
    locker.commit();
  }

  @DatabaseTest(except = DM8)
  void everyFormOfATimeCounts(Database db) throws Exception {
    Connection app = duel.app();
    String set = "UPDATE person SET updated_at = ? WHERE id = 1";
    List<Background.Work> touches =
        new ArrayList<>(
            List.of(
                () ->
                    Sql.run(
                        app,
                        "UPDATE person SET updated_at = CURRENT_TIMESTAMP, name = name WHERE id = 1"),
                () ->
                    Sql.run(
                        app, "UPDATE person SET updated_at = '2020-01-01 10:00:00' WHERE id = 1"),
                () -> Sql.update(app, set, Timestamp.valueOf("2021-01-01 10:00:00")),
                () -> Sql.batch(app, set, List.of(List.of(LocalDateTime.of(2022, 1, 1, 0, 0)))),
                () ->
                    Sql.update(
                        app,
                        "UPDATE person SET seen = ? WHERE id = 1",
                        System.currentTimeMillis())));
    touches.add(() -> Sql.run(app, "UPDATE person SET updated_at = DEFAULT WHERE id = 1"));
    if (db.target().isInnoDb() || db.target() == POSTGRESQL) {
      String convert = db.target().isInnoDb() ? "FROM_UNIXTIME" : "to_timestamp";
      touches.add(
          () ->
              Sql.update(
                  app,
                  "UPDATE person SET updated_at = " + convert + "(?) WHERE id = 1",
                  System.currentTimeMillis() / 1000));
    }
    String upsert = "INSERT INTO person (id, updated_at) VALUES (1, now()) ";
    if (db.target().isInnoDb()) {
      touches.add(
          () -> Sql.run(app, upsert + "ON DUPLICATE KEY UPDATE updated_at = VALUES(updated_at)"));
      touches.add(
          () ->
              Sql.run(
                  app,
                  "UPDATE person p JOIN wallet w ON w.id = p.id SET p.updated_at = now() WHERE w.id = 1"));
    } else if (db.target() == POSTGRESQL) {
      touches.add(
          () ->
              Sql.run(
                  app, upsert + "ON CONFLICT (id) DO UPDATE SET updated_at = excluded.updated_at"));
    }
    for (Background.Work touch : touches) {
      duel.begin();
      touch.run();
      Duel.bump(app, 1);

      Duel.assertRefused(duel.loseAndFail(app), Refusal.EXPLICIT_LOCK);
      app.rollback();
      duel.assertOnlyWinner();
    }
  }

  @DatabaseTest(except = DM8)
  void aTimeBesideAChangeOrOnNoRowIsNoLock() throws Exception {
    Connection app = duel.app();
    duel.begin();
    Sql.update(app, "UPDATE person SET updated_at = now(), name = ? WHERE id = 1", "Ada");
    Sql.update(app, "UPDATE person SET seen = ? WHERE id = 1", 7);
    Sql.run(app, "UPDATE person SET updated_at = now() WHERE id = 9");
    Duel.bump(app, 1);

    duel.loseAndHeal(app);
    app.commit();

    duel.assertRows(101, 0, 101, 0, 0);
  }

  @DatabaseTest(except = DM8)
  void aTouchThatLosesHasGuardedNothingYet(Database db) throws Exception {
    db.run("ALTER TABLE item ADD updated_at TIMESTAMP NULL");
    Connection app = duel.app();
    duel.begin();
    Duel.bump(app, 1);

    assertThat(duel.lose(() -> Sql.update(app, "UPDATE item SET updated_at = now() WHERE id = 3")))
        .isEqualTo(1);
    app.commit();

    duel.assertRows(101, 0, 100, 0, 0);
  }
}
