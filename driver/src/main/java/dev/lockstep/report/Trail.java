package dev.lockstep.report;

import org.jspecify.annotations.Nullable;

/**
 * The distinct statements by which one transaction has taken locks, in order. Its own thread writes
 * it; the victim of a deadlock with it reads it from another.
 */
final class Trail {
  static final int MAX_STEPS = 32;

  /** One statement, and how often it has run. */
  static final class Step {
    final Sighting statement;
    final long began;
    volatile long executions;
    volatile @Nullable Step next;

    private Step(Sighting statement, long began) {
      this.statement = statement;
      this.began = began;
    }
  }

  final long session;
  private final Step first;
  private volatile long lastCall;
  private volatile boolean overflowed;
  private volatile long ended;
  private volatile boolean over;

  Trail(long session, Sighting statement, long now) {
    this.session = session;
    first = new Step(statement, now);
    lastCall = now;
  }

  /** Returns whether the statement makes a new step. */
  @SuppressWarnings({"NonAtomicVolatileUpdate", "ReferenceEquality"}) // There is one writer.
  boolean add(Sighting statement, int executions, long now) {
    lastCall = now;
    Step step = first;
    for (int steps = 1; step.statement != statement; steps++) {
      Step next = step.next;
      if (next == null) {
        // Many spellings of a write to one table must leave room for the tables that follow.
        if (steps == MAX_STEPS || (steps >= MAX_STEPS / 2 && addsNoTable(statement))) {
          overflowed = true;
          return false;
        }
        next = new Step(statement, now);
        step.next = next;
      }
      step = next;
    }
    boolean fresh = step.executions == 0;
    step.executions += executions;
    return fresh;
  }

  private boolean addsNoTable(Sighting statement) {
    for (int i = 0; i < statement.tables.size(); i++) {
      if (!lockedBefore(statement.tables.get(i), statement)) {
        return false;
      }
    }
    return true;
  }

  /** Whether a step before this statement's locked the table. */
  @SuppressWarnings("ReferenceEquality")
  boolean lockedBefore(String table, Sighting statement) {
    for (Step step = first; step != null && step.statement != statement; step = step.next) {
      if (step.statement.tables.contains(table)) {
        return true;
      }
    }
    return false;
  }

  void end(long now) {
    ended = now;
    over = true;
  }

  Step first() {
    return first;
  }

  long lastCall() {
    return lastCall;
  }

  /** Whether it ran statements that are not among its steps. */
  boolean overflowed() {
    return overflowed;
  }

  boolean overlaps(long from, long to) {
    return first.began - to <= 0 && (!over || ended - from >= 0);
  }
}
