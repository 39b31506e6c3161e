package dev.lockstep.internal.gate;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The recent transactions and deadlocks of one table. {@link StormDetector} guards all but the
 * counters.
 */
final class TableActivity {
  /**
   * A storm is so many deadlocks within so many transactions. A fierce one shows within a few, and
   * a mild one needs more; at one deadlock in a thousand transactions, about one deadlock in 3,000
   * meets a rule.
   */
  private static final int[][] STORM = {{3, 20}, {4, 60}, {5, 200}, {8, 800}};

  /** Two deadlocks in a table's first so many transactions are a storm, if enough are open. */
  private static final int EARLY = 40;

  private static final int EARLY_OPEN = 3;
  private static final int REMEMBERED = 8;
  private static final long RECENT = TimeUnit.MINUTES.toNanos(10);

  final String table;

  /** The transactions that have locked the table. */
  final AtomicLong transactions = new AtomicLong();

  /** Those of them that have not ended, and found the gate open. */
  final AtomicInteger ungated = new AtomicInteger();

  /** Those that have not ended, and found it closed. */
  final AtomicInteger gated = new AtomicInteger();

  /** The table's named gate; null if it has the automatic one. */
  final @Nullable String gate;

  /** The name of the gate's lock. */
  final String lockName;

  volatile @Nullable ClosedGate closed;

  /** The gate that last opened, for a storm that comes straight back. */
  @Nullable ClosedGate previous;

  private final long[] deadlockAt = new long[REMEMBERED];
  private final long[] deadlockTime = new long[REMEMBERED];
  private long deadlocks;
  private long since;

  TableActivity(String table, @Nullable String gate) {
    this.table = table;
    this.gate = gate;
    lockName = gate == null ? "table:" + table : "gate:" + gate;
  }

  boolean isAuto() {
    return gate == null;
  }

  void deadlocked(long now) {
    int slot = (int) (deadlocks++ % REMEMBERED);
    deadlockAt[slot] = transactions.get();
    deadlockTime[slot] = now;
  }

  /** Whether deadlocks hit a real share of the table's transactions, given this much leeway. */
  boolean isStormy(long now, int leeway) {
    for (int[] rule : STORM) {
      if (within(rule[0], (long) rule[1] * leeway, now)) {
        return true;
      }
    }
    boolean early = transactions.get() - since <= (long) EARLY * leeway;
    return early
        && (leeway > 1 || ungated.get() >= EARLY_OPEN)
        && within(2, (long) EARLY * leeway, now);
  }

  /** Forgets the deadlocks of a storm that has passed. */
  void forgetDeadlocks() {
    deadlocks = 0;
    since = transactions.get();
  }

  private boolean within(int count, long window, long now) {
    int oldest = (int) Math.floorMod(deadlocks - count, (long) REMEMBERED);
    return deadlocks >= count
        && transactions.get() - deadlockAt[oldest] <= window
        && now - deadlockTime[oldest] <= RECENT;
  }
}
