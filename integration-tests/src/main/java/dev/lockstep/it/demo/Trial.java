package dev.lockstep.it.demo;

import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Deadlocks;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLongArray;
import javax.sql.DataSource;

/** One run of a workload from several threads. Like most applications, it retries nothing. */
public final class Trial {
  public static final int THREADS = 8;

  /** How long transactions may take to end once time is up. */
  private static final Duration GRACE = Duration.ofMinutes(1);

  private final DataSource pool;
  private final Counters table;
  private final Workload workload;
  private final AtomicLongArray increments;
  private final AtomicInteger started = new AtomicInteger();
  private final AtomicInteger committed = new AtomicInteger();
  private final AtomicInteger failed = new AtomicInteger();
  private final AtomicInteger deadlocked = new AtomicInteger();

  /** One permit for each thread that is between transactions. */
  private final Semaphore idle = new Semaphore(THREADS);

  private volatile boolean stopped;

  private Trial(DataSource pool, Counters table, Workload workload) {
    this.pool = pool;
    this.table = table;
    this.workload = workload;
    increments = new AtomicLongArray(table.rows());
  }

  /** Starts transactions until there have been so many, or until time is up. */
  public static Outcome run(
      DataSource pool, Counters table, Workload workload, int transactions, Duration time)
      throws Exception {
    Trial trial = new Trial(pool, table, workload);
    try {
      return trial.run(transactions, time);
    } finally {
      // H2 ignores a closing pool's abort, so a transaction left open would keep its locks.
      trial.stopped = true;
      boolean unused = trial.idle.tryAcquire(THREADS, GRACE.toSeconds(), TimeUnit.SECONDS);
    }
  }

  private Outcome run(int transactions, Duration time) throws Exception {
    long[] expected = table.values();
    long start = System.nanoTime();
    Background.inParallel(
        THREADS,
        time.plus(GRACE),
        thread -> {
          SplittableRandom random = new SplittableRandom(thread);
          while (System.nanoTime() - start < time.toNanos()
              && started.getAndIncrement() < transactions
              && !stopped
              && idle.tryAcquire()) {
            try {
              transact(
                  random
                      .ints(0, table.rows())
                      .distinct()
                      .limit(workload.rowsPerTransaction())
                      .toArray());
            } finally {
              idle.release();
            }
          }
        });
    Duration elapsed = Duration.ofNanos(System.nanoTime() - start);
    for (int id = 0; id < expected.length; id++) {
      expected[id] += increments.get(id);
    }
    boolean rowsCorrect = Arrays.equals(table.values(), expected);
    return new Outcome(committed.get(), failed.get(), deadlocked.get(), elapsed, rowsCorrect);
  }

  private void transact(int[] ids) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      connection.setAutoCommit(false);
      try {
        workload.write(connection, table.name(), ids);
        connection.commit();
      } catch (SQLException e) {
        failed.incrementAndGet();
        if (Deadlocks.isDeadlock(e)) {
          deadlocked.incrementAndGet();
        }
        connection.rollback();
        return;
      }
    }
    committed.incrementAndGet();
    for (int id : ids) {
      increments.incrementAndGet(id);
    }
  }
}
