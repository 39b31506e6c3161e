package dev.lockstep.it.bench;

import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.traffic.Transactions;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;

/** Runs one contender on a workload for a while, and checks the rows. */
final class Load {
  private static final long[] RETRY_MILLIS = {50, 100, 200};

  /** How long transactions may take to end once time is up. */
  private static final Duration GRACE = Duration.ofMinutes(2);

  private final Contender contender;
  private final DataSource pool;
  private final Work work;
  private final AtomicInteger next;
  private final BitSet committed = new BitSet();
  private final List<Double> latencies = new ArrayList<>();
  private int failed;

  /** Transactions are numbered from {@code first}, and a number decides a transaction's rows. */
  Load(Contender contender, DataSource pool, Work work, int first) {
    this.contender = contender;
    this.pool = pool;
    this.work = work;
    next = new AtomicInteger(first);
  }

  Sample run(Database db, int threads, Duration time) throws Exception {
    work.reset(db);
    double seconds;
    try (Transactions transactions = work.open(pool, contender.sortsByHand())) {
      seconds = run(transactions, threads, time);
    }
    work.check(db, committed);
    double[] sorted = latencies.stream().mapToDouble(Double::doubleValue).sorted().toArray();
    return new Sample(
        committed.cardinality() / seconds,
        committed.cardinality(),
        failed,
        Spread.quantile(sorted, 0.99),
        Spread.quantile(sorted, 1));
  }

  /** Returns how many seconds it took. */
  private double run(Transactions transactions, int threads, Duration time) throws Exception {
    long start = System.nanoTime();
    Background.inParallel(
        threads,
        time.plus(GRACE),
        thread -> {
          while (System.nanoTime() - start < time.toNanos()) {
            int number = next.getAndIncrement();
            long begun = System.nanoTime();
            boolean done = transact(transactions, number);
            note(number, done, System.nanoTime() - begun);
          }
        });
    return (System.nanoTime() - start) / 1e9;
  }

  private boolean transact(Transactions transactions, int number)
      throws SQLException, InterruptedException {
    for (int attempt = 0; !attempt(transactions, number); attempt++) {
      if (contender != Contender.VENDOR_RETRY || attempt == RETRY_MILLIS.length) {
        return false;
      }
      Thread.sleep(RETRY_MILLIS[attempt]);
    }
    return true;
  }

  private boolean attempt(Transactions transactions, int number) throws SQLException {
    try {
      transactions.run(number);
      return true;
    } catch (SQLException | RuntimeException e) {
      if (!work.isExpected(e)) {
        throw e;
      }
      return false;
    }
  }

  private synchronized void note(int number, boolean done, long nanos) {
    committed.set(number, done);
    failed += done ? 0 : 1;
    latencies.add(nanos / 1e6);
  }
}
