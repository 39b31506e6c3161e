package dev.lockstep.it.gate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Await;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.Deadlocks;
import dev.lockstep.it.support.LogCapture;
import dev.lockstep.it.traffic.Traffic;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;

/** Stages two transactions that arrive together. */
final class Pairs {
  /** One side. It calls {@code midway} when it holds the lock that the other will want. */
  interface Side {
    void run(Connection connection, Background.Work midway) throws Exception;
  }

  private Pairs() {}

  /**
   * Runs both, and returns how many were lost to a deadlock. The second starts when the first is
   * midway, and the first goes on when the second is midway too or has been held up.
   */
  static int meet(Database db, Connection first, Side one, Connection second, Side other)
      throws Exception {
    CountDownLatch started = new CountDownLatch(1);
    AtomicBoolean secondIsMidway = new AtomicBoolean();
    CompletableFuture<Thread> secondThread = new CompletableFuture<>();
    Background<Integer> later =
        Background.call(
            () -> {
              secondThread.complete(Thread.currentThread());
              started.await();
              return lost(second, other, () -> secondIsMidway.set(true));
            });
    Thread thread = secondThread.get();
    // On InnoDB a look at the waits takes a tenth of a second, after which a waiter would give up.
    Background<Boolean> blocked =
        Background.run(
            () -> {
              started.await();
              Await.until(
                  "the second to block or end", () -> later.isDone() || db.isBlocked(second));
            });
    Background.Work midway =
        () -> {
          started.countDown();
          Await.until(
              "the second to be midway or held up",
              () -> secondIsMidway.get() || Gates.isAtLearnedGate(thread) || blocked.isDone());
        };
    int lost = Background.call(() -> lost(first, one, midway)).join() + later.join();
    blocked.join();
    return lost;
  }

  /** The same for two that want rows 1 and 2 in opposite orders. */
  static int cross(
      Database db, Connection first, Connection second, BiFunction<Long, Long, Side> side)
      throws Exception {
    return meet(db, first, side.apply(1L, 2L), second, side.apply(2L, 1L));
  }

  /** The same with rows of each round's own, from 11 on: rows that all write would be no keys. */
  static int cross(
      Database db,
      Connection first,
      Connection second,
      BiFunction<Long, Long, Side> side,
      int round)
      throws Exception {
    long id = 11 + 2L * (round % 10);
    return meet(db, first, side.apply(id, id + 1), second, side.apply(id + 1, id));
  }

  /**
   * Has each host lose to one that has learned nothing, until it takes its turns on the server, and
   * then crosses them ten times. Returns how many of those were lost. Left to the server, one host
   * might win again and again.
   */
  static int crossHosts(
      Database db,
      Connection here,
      Connection there,
      BiFunction<Long, Long, Side> side,
      LogCapture log)
      throws Exception {
    int round = 0;
    for (Connection host : List.of(here, there)) {
      int before = Gates.containing("on all hosts", log.all()).size();
      while (Gates.containing("on all hosts", log.all()).size() == before) {
        try (Connection stranger = db.vendorTransaction()) {
          db.favour(stranger);
          assertThat(cross(db, host, stranger, side, round++)).isOne();
        }
        assertThat(round).isLessThan(20);
      }
    }
    db.run("UPDATE item SET n = 0");
    int lost = 0;
    for (int pair = 0; pair < 5; pair++) {
      lost += cross(db, here, there, side, round++) + cross(db, there, here, side, round++);
    }
    return lost;
  }

  /** A loop that locks one row and then another, which nothing has named before. */
  static Side lockingLoop(long first, long second) {
    return (connection, midway) -> {
      Traffic.lockEach(connection, List.of(first), 0);
      midway.run();
      Traffic.lockEach(connection, List.of(second), 0);
    };
  }

  static int lost(Connection connection, Side side, Background.Work midway) throws Exception {
    try {
      side.run(connection, midway);
      connection.commit();
      return 0;
    } catch (SQLException e) {
      if (!Deadlocks.isDeadlock(e)) {
        throw e;
      }
      connection.rollback();
      return 1;
    }
  }
}
