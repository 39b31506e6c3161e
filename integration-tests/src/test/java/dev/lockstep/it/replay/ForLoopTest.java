package dev.lockstep.it.replay;

import static dev.lockstep.it.replay.Duel.bump;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Deadlocks;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Eight threads each update 20 of 200 rows, one statement at a time, in random order. {@code
 * -Dit.transactions} sets how often.
 */
class ForLoopTest {
  private static final int THREADS = 8;
  private static final int TRANSACTIONS = Integer.getInteger("it.transactions", 25);
  private static final int ROWS = 200;

  private interface Opener {
    Connection open() throws SQLException;
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void noTransactionIsLost(Database db) throws Exception {
    db.run(
        "CREATE TABLE item (id INT PRIMARY KEY, n INT)",
        IntStream.range(0, ROWS)
            .mapToObj(id -> "(" + id + ", 0)")
            .collect(Collectors.joining(", ", "INSERT INTO item VALUES ", "")));

    assertThat(failures(db, "vendor", db::vendorTransaction)).isPositive();
    // The backoff must outlast the storm's transactions, which an emulator makes many times longer.
    Database ungated =
        db.withSettings("gate=off", "retry-attempts=" + (db.target().isEmulated() ? 40 : 10));
    assertThat(failures(db, "gate=off", ungated::lockstepTransaction)).isZero();
    assertThat(failures(db, "defaults", db::lockstepTransaction)).isZero();
  }

  private static int failures(Database db, String way, Opener opener) throws Exception {
    db.run("UPDATE item SET n = 0");
    AtomicInteger failed = new AtomicInteger();
    Map<Integer, Long> expected = new ConcurrentHashMap<>();
    Background.inParallel(
        THREADS,
        Duration.ofMinutes(2),
        thread -> {
          Random random = new Random(thread);
          Connection connection = opener.open();
          for (int i = 0; i < TRANSACTIONS; i++) {
            int[] ids = random.ints(0, ROWS).distinct().limit(20).toArray();
            try {
              for (int id : ids) {
                bump(connection, id);
              }
              connection.commit();
              Arrays.stream(ids).forEach(id -> expected.merge(id, 1L, Long::sum));
            } catch (SQLException e) {
              assertThat(Deadlocks.isDeadlock(e)).as("%s", e.toString()).isTrue();
              connection.rollback();
              failed.incrementAndGet();
            }
          }
        });

    assertThat(db.numbers("SELECT n FROM item ORDER BY id"))
        .isEqualTo(IntStream.range(0, ROWS).mapToObj(id -> expected.getOrDefault(id, 0L)).toList());
    System.out.printf("%s, %s: %s of %d failed%n", db, way, failed, THREADS * TRANSACTIONS);
    return failed.get();
  }
}
