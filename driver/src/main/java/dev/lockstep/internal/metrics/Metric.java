package dev.lockstep.internal.metrics;

import org.jspecify.annotations.Nullable;

/** A thing that Lockstep counts, in total and for each table. */
public enum Metric {
  BATCHES("batches", Kind.COUNT, "tactic", "Batches and runs of writes, by tactic"),
  PASSED("batches.passed", Kind.COUNT, "reason", "Batches sent as they came, by reason"),
  FUSED("batches.fused", Kind.COUNT, "", "Batches sent as a few large statements"),
  COLLAPSED("entries.collapsed", Kind.COUNT, "", "Batch entries that did not need to be sent"),
  RECIPES_SKIPPED("recipes.skipped", Kind.COUNT, "recipe", "Calls that ran without their recipe"),
  DEADLOCKS("deadlocks", Kind.COUNT, "", "Calls that lost a deadlock"),
  HEALED("deadlocks.healed", Kind.COUNT, "", "Deadlocks that a replay healed"),
  RERUN("deadlocks.rerun", Kind.COUNT, "", "Deadlocks after which a method was called again"),
  SURFACED("deadlocks.surfaced", Kind.COUNT, "reason", "Deadlocks that reached the application"),
  OBSERVED(
      "deadlocks.observed",
      Kind.COUNT,
      "outcome",
      "Observed deadlocks, by what would have been done"),
  SERIALIZATION_FAILURES(
      "serialization.failures", Kind.COUNT, "", "Calls that met a serialization failure"),
  SERIALIZATION_HEALED(
      "serialization.failures.healed",
      Kind.COUNT,
      "",
      "Serialization failures that a replay healed"),
  SERIALIZATION_RERUN(
      "serialization.failures.rerun",
      Kind.COUNT,
      "",
      "Serialization failures after which a method was called again"),
  SERIALIZATION_SURFACED(
      "serialization.failures.surfaced",
      Kind.COUNT,
      "reason",
      "Serialization failures that reached the application"),
  LOCK_TIMEOUTS("lock.timeouts", Kind.COUNT, "", "Calls that gave up waiting for a lock"),
  LEARNED("cures.learned", Kind.COUNT, "cure", "Rules that deadlocks have taught"),
  CURES("cures", Kind.COUNT, "cure", "Uses of a learned rule or of lock-loaded"),
  GATES_CLOSED("gates.closed", Kind.LEVEL, "", "Learned gates that are on"),
  GATE_WAITS("gate.waits", Kind.TIME, "", "Turns that were asked for, and their waits"),
  GATE_MISSES("gate.misses", Kind.COUNT, "", "Transactions that went on without their turn"),
  TRANSACTIONS("transactions", Kind.TIME, "", "Transactions that took locks, and their time");

  /** How its values are to be read. */
  public enum Kind {
    /** Only ever rises. */
    COUNT,
    /** Rises and falls. */
    LEVEL,
    /** A count of events with their total time. */
    TIME
  }

  /** The end of its meter's name. */
  public final String key;

  public final Kind kind;

  /** What it is broken down by; empty if by nothing. */
  public final String tag;

  public final String description;

  Metric(String key, Kind kind, String tag, String description) {
    this.key = key;
    this.kind = kind;
    this.tag = tag;
    this.description = description;
  }

  /** Counts one event in this copy of Lockstep. The label is empty if it has no tag. */
  public void count(@Nullable String table, String label) {
    add(table, label, 1);
  }

  /** For a timed metric the amount is one event's nanoseconds. */
  public void add(@Nullable String table, String label, long amount) {
    Metrics.SHARED.add(this, table, label, amount);
  }

  /** Whether it also counts for tables that give no trouble. */
  boolean isRoutine() {
    return this == BATCHES
        || this == PASSED
        || this == FUSED
        || this == COLLAPSED
        || this == TRANSACTIONS;
  }
}
