package dev.lockstep.it.gate;

import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.it.support.Await;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.LogCapture;
import dev.lockstep.it.support.Sql;
import dev.lockstep.it.traffic.TrafficTables;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.BeforeEach;

/** Rows are not locked ahead of work that their transaction hands to a thread and waits for. */
class InnerWorkTest {
  private static final String WRITE = "UPDATE item SET n = n + 1 WHERE id = ?";
  private static final String TOUCH = "UPDATE item SET writer = 1 WHERE id = ?";
  private static final Background.Work NOTHING = () -> {};

  private Database db;
  private Connection app;
  private Connection worker;

  @BeforeEach
  void createTables(Database database) throws SQLException {
    db = database.withoutSnapshotIsolation();
    TrafficTables.create(db, 30);
    app = db.withSettings("retry=false").lockstepTransaction();
    worker = db.lockstep();
  }

  private static Pairs.Side side(long first, long second, Background.Work beforeWrites) {
    return (connection, midway) -> {
      Sql.rows(connection, "SELECT id, n FROM item WHERE id IN (?, ?)", first, second);
      Sql.update(connection, "INSERT INTO purchase (buyer) VALUES (0)");
      beforeWrites.run();
      Sql.update(connection, WRITE, first);
      midway.run();
      Sql.update(connection, WRITE, second);
    };
  }

  private static Pairs.Side side(long first, long second) {
    return side(first, second, NOTHING);
  }

  /** Starts the statement on another thread once this one is parked, and waits for it. */
  private Background.Work handOff(String sql, Object id) {
    return () -> {
      Thread outer = Thread.currentThread();
      Background.run(
              () -> {
                Await.until("the wait", () -> LockSupport.getBlocker(outer) != null);
                Sql.update(worker, sql, id);
              })
          .join();
    };
  }

  private void deadlock() throws Exception {
    assertThat(Pairs.cross(db, db.vendorTransaction(), db.vendorTransaction(), InnerWorkTest::side))
        .isOne();
    assertThat(cross()).isOne();
  }

  private int cross() throws Exception {
    return Pairs.cross(
        db, app, db.withSettings("retry=false").lockstepTransaction(), InnerWorkTest::side);
  }

  private boolean locksAhead() throws Exception {
    boolean[] locked = {false};
    Pairs.lost(app, side(9, 8), () -> locked[0] = db.isLocked("item", "id = 8"));
    return locked[0];
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void aWriteThatWasOnceWaitedForLeavesTheKindToTakeTurns(LogCapture log) throws Exception {
    Pairs.lost(app, side(7, 6), handOff(TOUCH, 6));
    for (int i = 0; i < 10; i++) {
      Pairs.lost(app, side(3, 4), NOTHING);
    }
    deadlock();

    assertThat(locksAhead()).isFalse();
    assertThat(Pairs.lost(app, side(7, 6), handOff(TOUCH, 6))).isZero();
    int lost = cross() + cross() + cross();
    assertThat(lost).isLessThanOrEqualTo(1);
    assertThat(db.numbers("SELECT n FROM item WHERE id <= 2")).containsOnly(8L - lost);
    assertThat(log.warnings()).noneMatch(warning -> warning.contains("lock-loaded=true"));
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void aChildsInsertCountsWhereItWouldWait() throws Exception {
    Pairs.lost(app, side(7, 6), handOff("INSERT INTO purchase_line (item_id) VALUES (?)", 6));
    deadlock();

    assertThat(locksAhead()).isNotEqualTo(db.target().isInnoDb());
  }

  @DatabaseTest({MARIADB, POSTGRESQL})
  void workThatIsPolledForCountsIfItIsAHabit() throws Exception {
    for (int i = 0; i < 3; i++) {
      Pairs.lost(app, side(7, 6), this::spinOnWorker);
    }
    deadlock();

    assertThat(locksAhead()).isFalse();
  }

  private void spinOnWorker() {
    Background<Integer> work = Background.call(() -> Sql.update(worker, TOUCH, 6));
    while (!work.isDone()) {
      Thread.onSpinWait();
    }
  }

  @DatabaseTest({MARIADB, POSTGRESQL})
  void otherRowsEarlierWorkAndChanceChangeNothing() throws Exception {
    Pairs.lost(app, side(7, 6), handOff(TOUCH, 5));
    Pairs.lost(app, side(7, 6, handOff(TOUCH, 6)), NOTHING);
    Pairs.lost(app, side(7, 6), this::spinOnWorker);
    deadlock();

    assertThat(locksAhead()).isTrue();
  }

  @DatabaseTest({MARIADB, POSTGRESQL})
  void norDoesAWriteOfARowThatTheCureLeftFree() throws Exception {
    deadlock();

    assertThat(Pairs.lost(app, side(5, 6), handOff(TOUCH, 6))).isZero();

    assertThat(locksAhead()).isTrue();
  }

  @DatabaseTest({MARIADB, POSTGRESQL})
  void workThatWasNeverSeenBeforeIsHeldUpOnlyOnce(LogCapture log) throws Exception {
    assertHeldUpOnlyOnce(handOff(TOUCH, 6), log);
  }

  @DatabaseTest({MARIADB, POSTGRESQL})
  void soIsWorkOnTheSameThread(LogCapture log) throws Exception {
    assertHeldUpOnlyOnce(() -> Sql.update(worker, TOUCH, 6), log);
  }

  @DatabaseTest({MARIADB, POSTGRESQL})
  void soIsWorkThatNamesTheRowInAnotherWay(LogCapture log) throws Exception {
    assertHeldUpOnlyOnce(handOff("UPDATE item SET writer = 1 WHERE code = ?", "code 222"), log);
  }

  @DatabaseTest({MARIADB, POSTGRESQL})
  void soIsWorkThatBeganBeforeItsTransactionsLastCall(LogCapture log) throws Exception {
    assertHeldUpOnlyOnce(
        () -> {
          Background<Integer> work = Background.call(() -> Sql.update(worker, TOUCH, 6));
          Await.until("the work", () -> work.isDone() || db.isBlocked(worker));
          Sql.rows(app, "SELECT name FROM account WHERE id = 1");
          work.join();
        },
        log);
  }

  private void assertHeldUpOnlyOnce(Background.Work inner, LogCapture log) throws Exception {
    deadlock();
    assertThat(locksAhead()).isTrue();
    Connection traffic = db.lockstep();
    Background<Boolean> impatient =
        Background.run(
            () -> {
              try {
                Await.until(
                    "the warning",
                    () -> {
                      Sql.update(traffic, TOUCH, 30);
                      return !Gates.containing("locked ahead", log.warnings()).isEmpty();
                    });
              } finally {
                db.kill(app);
              }
            });

    assertThatThrownBy(() -> Pairs.lost(app, side(7, 6), inner)).isInstanceOf(SQLException.class);
    impatient.join();

    app = db.lockstepTransaction();
    assertThat(Pairs.lost(app, side(7, 6), inner)).isZero();
    assertThat(db.numbers("SELECT n FROM item WHERE id IN (6, 7)")).containsOnly(1L);
  }

  @DatabaseTest({MARIADB, POSTGRESQL})
  void soIsWorkThatIsSoonGivenUpOnWhileNothingElseRuns() throws Exception {
    deadlock();
    FutureTask<Integer> work = new FutureTask<>(() -> Sql.update(worker, TOUCH, 6));
    Background.Work impatient =
        () -> {
          Background.run(work::run);
          db.awaitBlocked(worker);
          work.get(300, TimeUnit.MILLISECONDS);
        };

    assertThatThrownBy(() -> Pairs.lost(app, side(7, 6), impatient))
        .isInstanceOf(TimeoutException.class);
    app.rollback();

    assertThat(work.get()).isOne();
    assertThat(locksAhead()).isFalse();
  }
}
