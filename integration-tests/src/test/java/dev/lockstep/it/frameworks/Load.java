package dev.lockstep.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Deadlocks;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;

/** An application's first transactions, each on a few random {@link Product}s in random order. */
final class Load {
  static final int THREADS = 8;
  static final int TRANSACTIONS = 200;

  private static final int MAX_VENDOR_RUNS = 10;

  interface Transaction {
    void commit(int number, List<Long> ids) throws Exception;
  }

  private Load() {}

  /** Returns how many failed with a deadlock. Any other failure is thrown. */
  static int lost(int products, int each, Transaction transaction) throws Exception {
    AtomicInteger lost = new AtomicInteger();
    Background.inParallel(
        THREADS,
        Duration.ofMinutes(2),
        thread -> {
          Random random = new Random(thread);
          for (int number = thread; number < TRANSACTIONS; number += THREADS) {
            try {
              transaction.commit(
                  number, random.longs(1, products + 1).distinct().limit(each).boxed().toList());
            } catch (Exception e) {
              if (!Deadlocks.isDeadlock(e)) {
                throw e;
              }
              lost.incrementAndGet();
            }
          }
        });
    return lost.get();
  }

  /** On a busy machine the threads of one run may hardly overlap, so it may take several. */
  static void assertVendorLoses(Callable<Integer> run) throws Exception {
    int lost = 0;
    for (int runs = 0; runs < MAX_VENDOR_RUNS && lost == 0; runs++) {
      lost = run.call();
    }
    assertThat(lost).as("transactions that the vendor's driver lost").isPositive();
  }
}
