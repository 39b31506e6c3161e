package dev.lockstep.it.traffic;

import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.Deadlocks;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/**
 * Numbered transactions, run from several threads. Any failure but a deadlock, a serialization
 * failure, or a conflict under MariaDB's snapshot isolation, fails the test.
 */
public final class Load {
  public static final int THREADS = 8;
  private static final Duration LIMIT = Duration.ofMinutes(30);

  public final Set<Integer> committed = ConcurrentHashMap.newKeySet();
  public final Set<Integer> lost = ConcurrentHashMap.newKeySet();
  public final Set<Integer> conflicts = ConcurrentHashMap.newKeySet();

  private Load() {}

  /** Runs the transactions from {@code first} up to, but not including, {@code end}. */
  public static Load run(Transactions app, int threads, int first, int end) throws Exception {
    return run(app, threads, first, end, load -> false);
  }

  /**
   * Stops at the first deadlock, which snapshot isolation would mostly forestall with a conflict.
   * Some traffic meets one in thousands. Numbers are negative, to keep clear of a later run's.
   */
  public static Load untilOneIsLost(Transactions app, int threads) throws Exception {
    return untilOneIsLost(app, threads, 1);
  }

  /** The same, but not before so many have been committed or lost. */
  public static Load untilOneIsLost(Transactions app, int threads, int atLeast) throws Exception {
    return run(
        app,
        threads,
        -40_000,
        0,
        load -> !load.lost.isEmpty() && load.committed.size() + load.lost.size() >= atLeast);
  }

  public static Load run(Transactions app, int threads, int first, int end, Predicate<Load> enough)
      throws Exception {
    Load load = new Load();
    AtomicInteger next = new AtomicInteger(first);
    Background.inParallel(
        threads,
        LIMIT,
        thread -> {
          for (int n = next.getAndIncrement();
              n < end && !enough.test(load) && !Thread.currentThread().isInterrupted();
              n = next.getAndIncrement()) {
            load.transact(app, n);
          }
        });
    return load;
  }

  /**
   * The fewest of these transactions that commit behind a named gate. Those that start before their
   * code has come to the gate read before they wait, which snapshot isolation may fail.
   */
  public static int fewestBehindAGate(Database db, int transactions, int connections)
      throws SQLException {
    return transactions - (db.defaultsToSnapshotIsolation() ? connections : 0);
  }

  private void transact(Transactions app, int number) throws Exception {
    try {
      app.run(number);
      committed.add(number);
    } catch (Exception e) {
      if (Deadlocks.isSnapshotConflict(e) && !Deadlocks.isDeadlock(e)) {
        conflicts.add(number);
      } else if (Deadlocks.isDeadlock(e) || Deadlocks.isSerializationFailure(e)) {
        lost.add(number);
      } else {
        throw e;
      }
    }
  }
}
