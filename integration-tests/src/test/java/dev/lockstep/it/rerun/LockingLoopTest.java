package dev.lockstep.it.rerun;

import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.frameworks.Product;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Deadlocks;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import javax.sql.DataSource;

/** Eight threads that each lock three products in any order, and write back what they read. */
class LockingLoopTest {
  private static final int THREADS = 8;
  private static final int PRODUCTS = 40;

  private final AtomicIntegerArray committed = new AtomicIntegerArray(PRODUCTS);
  private final AtomicInteger runs = new AtomicInteger();
  private final AtomicInteger calls = new AtomicInteger();

  @DatabaseTest(except = {H2, DM8})
  void losesNothingWithTheGateOff(Database database) throws Exception {
    Database db = database.withSettings("gate=off", App.NAMED);
    Product.createTable(db, PRODUCTS);
    assertThat(lost(db, () -> db.vendorPool(THREADS)))
        .as("lost by the vendor's driver")
        .isPositive();

    assertThat(lost(db, () -> db.lockstepPool(THREADS))).isZero();
    assertThat(runs.get()).isGreaterThan(calls.get());
    assertThat(db.numbers("SELECT stock FROM product ORDER BY id"))
        .isEqualTo(IntStream.range(0, PRODUCTS).mapToObj(i -> (long) committed.get(i)).toList());
  }

  private int lost(Database db, Supplier<DataSource> pool) throws Exception {
    int rounds = db.target().isEmulated() ? 8 : 40;
    AtomicInteger lost = new AtomicInteger();
    CyclicBarrier crossing = new CyclicBarrier(2);
    try (App app = App.jdbc(db, pool)) {
      Background.inParallel(
          THREADS,
          Duration.ofMinutes(2),
          thread -> {
            Random random = new Random(thread);
            for (int round = 0; round < rounds; round++) {
              // Two threads begin by crossing, on rows of their own, so that a deadlock is certain.
              AtomicBoolean crosses = new AtomicBoolean(round == 0 && thread < 2);
              int[] ids =
                  crosses.get()
                      ? new int[] {1 + thread, 2 - thread}
                      : random.ints(3, PRODUCTS + 1).distinct().limit(3).toArray();
              try {
                calls.incrementAndGet();
                app.named.required(
                    () -> {
                      runs.incrementAndGet();
                      for (int id : ids) {
                        int stock =
                            app.jdbc.queryForObject(
                                "SELECT stock FROM product WHERE id = ? FOR UPDATE",
                                Integer.class,
                                id);
                        app.jdbc.update("UPDATE product SET stock = ? WHERE id = ?", stock + 1, id);
                        if (crosses.getAndSet(false)) {
                          crossing.await();
                        }
                      }
                    });
                IntStream.of(ids).forEach(id -> committed.incrementAndGet(id - 1));
              } catch (RuntimeException e) {
                assertThat(e).matches(Deadlocks::isDeadlock, "a deadlock");
                lost.incrementAndGet();
              }
            }
          });
    }
    return lost.get();
  }
}
