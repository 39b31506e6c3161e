package dev.lockstep.internal.gate;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * An automatic gate that is closed, over the tables of one storm. A transaction that comes to any
 * of them takes the named locks of all, so it does not matter with which table it starts.
 *
 * <p>When its time is up it lets two through at a time for a while. If the storm is still there,
 * that costs one deadlock; opening at once would cost one for nearly every thread.
 */
final class ClosedGate {
  /** How long after a storm's last deadlock the holder lets transactions from before it finish. */
  static final long DRAIN = TimeUnit.SECONDS.toNanos(2);

  private static final int TRIAL_TRANSACTIONS = 64;
  private static final long TRIAL_TIME = TimeUnit.SECONDS.toNanos(5);

  final List<TableActivity> tables;
  final long duration;
  final long until;
  private final long lastDeadlock;
  private final AtomicInteger tried = new AtomicInteger();
  private volatile long lastUsed;

  ClosedGate(List<TableActivity> tables, long duration, long until, long now) {
    this.tables = tables;
    this.duration = duration;
    this.until = until;
    lastDeadlock = now;
    lastUsed = until;
  }

  boolean onTrial(long now) {
    return now - until >= 0;
  }

  /** Counts a transaction that has come through the trial. */
  void passed(long now) {
    lastUsed = now;
    tried.incrementAndGet();
  }

  /** Time alone opens only a gate with nobody at it: long transactions have yet to be tried. */
  boolean isOver(long now) {
    return onTrial(now)
        && (tried.get() >= TRIAL_TRANSACTIONS
            || (now - until >= TRIAL_TIME
                && tables.stream().allMatch(table -> table.gated.get() == 0)));
  }

  /** Whether a storm now counts as this one come straight back. */
  boolean isRecent(long now) {
    return now - lastUsed < duration + 2 * TRIAL_TIME;
  }

  /** Whether transactions from before it closed may still hold locks on the tables. */
  boolean hasStragglers() {
    return tables.stream().anyMatch(table -> table.ungated.get() > 0);
  }

  /** Whether those are worth waiting for. */
  boolean isDraining(long now) {
    return now - lastDeadlock < DRAIN && hasStragglers();
  }
}
