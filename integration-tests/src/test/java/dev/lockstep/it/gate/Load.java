package dev.lockstep.it.gate;

import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.Deadlocks;
import dev.lockstep.it.traffic.Transactions;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/**
 * Numbered transactions, run from several threads. Any failure but a deadlock, or a conflict under
 * MariaDB's snapshot isolation, fails the test.
 */
final class Load {
  static final int THREADS = 8;
  private static final Duration LIMIT = Duration.ofMinutes(30);

  final Set<Integer> committed = ConcurrentHashMap.newKeySet();
  final Set<Integer> lost = ConcurrentHashMap.newKeySet();
  final Set<Integer> conflicts = ConcurrentHashMap.newKeySet();

  private Load() {}

  /** Runs the transactions from {@code first} up to, but not including, {@code end}. */
  static Load run(Transactions app, int threads, int first, int end) throws Exception {
    return run(app, threads, first, end, load -> false);
  }

  /**
   * Stops at the first deadlock, which snapshot isolation would mostly forestall with a conflict.
   * Numbers are negative, to keep clear of a later run's.
   */
  static Load untilOneIsLost(Transactions app, int threads) throws Exception {
    return run(app, threads, -5_000, 0, load -> !load.lost.isEmpty());
  }

  static Load run(Transactions app, int threads, int first, int end, Predicate<Load> enough)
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
  static int fewestBehindAGate(Database db, int transactions, int connections) throws SQLException {
    return transactions - (db.defaultsToSnapshotIsolation() ? connections : 0);
  }

  long lostBefore(int number) {
    return lost.stream().filter(n -> n < number).count();
  }

  private void transact(Transactions app, int number) throws Exception {
    try {
      app.run(number);
      committed.add(number);
    } catch (Exception e) {
      if (Deadlocks.isDeadlock(e)) {
        lost.add(number);
      } else if (Deadlocks.isSnapshotConflict(e)) {
        conflicts.add(number);
      } else {
        throw e;
      }
    }
  }
}
