package dev.lockstep.it.gate;

import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Await;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import dev.lockstep.it.traffic.TrafficTables;
import java.sql.Connection;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import org.junit.jupiter.api.BeforeEach;

/** A cured transaction that arrives while the server has yet to resolve the first deadlock. */
class NewcomerTest {
  private static final String WRITE = "UPDATE item SET n = n + 1 WHERE id = ?";

  private Database db;
  private Connection newcomer;
  private Connection loser;

  @BeforeEach
  void createTables(Database database) throws Exception {
    db = database;
    TrafficTables.create(db, 30);
    db.run("ALTER DATABASE " + db.name() + " SET deadlock_timeout = '10min'");
    newcomer = db.lockstepTransaction();
    loser = db.lockstepTransaction();
    Pairs.lost(newcomer, threeRows(6, 5, 4), () -> {});
  }

  private static Pairs.Side threeRows(long... ids) {
    return (connection, midway) -> {
      long first = Arrays.stream(ids).min().orElseThrow();
      Sql.rows(
          connection, "SELECT id FROM item WHERE id IN (?, ?, ?)", first, first + 1, first + 2);
      for (long id : ids) {
        Sql.update(connection, WRITE, id);
        if (id == ids[0]) {
          midway.run();
        }
      }
    };
  }

  /** Deadlocks on the first three rows, and returns the survivor once the cure is in force. */
  private Background<Integer> deadlock(int blockedAlready) throws Exception {
    Connection other = db.lockstepTransaction();
    CyclicBarrier midway = new CyclicBarrier(2);
    Background.call(() -> Pairs.lost(loser, threeRows(2, 3, 1), midway::await));
    Background<Integer> survivor =
        Background.call(() -> Pairs.lost(other, threeRows(3, 2, 1), midway::await));
    db.awaitBlocked(blockedAlready + 2);
    Await.until(
        "the cure",
        () -> {
          Sql.rows(newcomer, "SELECT id FROM item WHERE id IN (?, ?, ?)", 4, 5, 6);
          Sql.update(newcomer, WRITE, 6);
          boolean cured = db.isLocked("item", "id = 4");
          newcomer.rollback();
          return cured;
        });
    return survivor;
  }

  private Background<Integer> arriveAndWait(long... ids) throws Exception {
    CompletableFuture<Thread> thread = new CompletableFuture<>();
    Background<Integer> arrival =
        Background.call(
            () -> {
              thread.complete(Thread.currentThread());
              return Pairs.lost(newcomer, threeRows(ids), () -> {});
            });
    Thread waiter = thread.get();
    Await.until(
        "the newcomer's wait", () -> Gates.isAtLearnedGate(waiter) || db.isBlocked(newcomer));
    return arrival;
  }

  @DatabaseTest(POSTGRESQL)
  void itTakesNoRowThatTheSurvivorHasYetToLock() throws Exception {
    Background<Integer> survivor = deadlock(0);
    Background<Integer> arrival = arriveAndWait(3, 1, 2);

    db.kill(loser);

    assertThat(survivor.join() + arrival.join()).isZero();
    assertThat(db.numbers("SELECT n FROM item WHERE id <= 3")).containsOnly(2L);
  }

  @DatabaseTest(POSTGRESQL)
  void norOneOfATransactionThatBeganToLockBeforeTheCure() throws Exception {
    Connection holder = db.vendorTransaction();
    Sql.update(holder, WRITE, 8);
    Connection early = db.lockstepTransaction();
    Background<Integer> uncured =
        Background.call(() -> Pairs.lost(early, threeRows(9, 8, 7), () -> {}));
    db.awaitBlocked(early);
    Background<Integer> survivor = deadlock(1);
    Background<Integer> arrival = arriveAndWait(9, 7, 8);

    holder.rollback();
    db.kill(loser);

    assertThat(survivor.join() + uncured.join() + arrival.join()).isZero();
    assertThat(db.numbers("SELECT n FROM item WHERE id BETWEEN 7 AND 9")).containsOnly(2L);
  }
}
