package dev.lockstep.gate;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * An automatic gate that is shut, over the tables of one storm. A transaction that comes to any of
 * them takes the turns of all, so it does not matter with which table it starts.
 *
 * <p>When its time is up it lets two through at a time for a while. If the storm is still there,
 * that costs one deadlock; opening at once would cost one for nearly every thread.
 */
final class Closure {
  private static final int TRIAL_TRANSACTIONS = 64;
  private static final long TRIAL_TIME = TimeUnit.SECONDS.toNanos(5);

  final List<Traffic> tables;
  final long duration;
  final long until;
  final long lastDeadlock;
  private final AtomicInteger tried = new AtomicInteger();

  Closure(List<Traffic> tables, long duration, long until, long now) {
    this.tables = tables;
    this.duration = duration;
    this.until = until;
    lastDeadlock = now;
  }

  boolean onTrial(long now) {
    return now - until >= 0;
  }

  /** Counts a transaction that has come through the trial. */
  void passed() {
    tried.incrementAndGet();
  }

  boolean isOver(long now) {
    return onTrial(now) && (tried.get() >= TRIAL_TRANSACTIONS || now - until >= TRIAL_TIME);
  }

  /** Whether a storm now counts as this one come straight back. */
  boolean isRecent(long now) {
    return now - until < duration + 2 * TRIAL_TIME;
  }

  /** Whether transactions that got in without a turn may still hold locks on the tables. */
  boolean hasStragglers() {
    return tables.stream().anyMatch(table -> table.ungated.get() > 0);
  }
}
