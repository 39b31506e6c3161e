package dev.lockstep.internal.diagnosis;

import org.jspecify.annotations.Nullable;

/**
 * The distinct statements by which one transaction has taken locks, in order. Its own thread writes
 * it; the victim of a deadlock with it reads it from another.
 */
public final class LockSequence {
  static final int MAX_STEPS = 32;

  /** One step: a statement, and how often it has run. */
  public static final class Item {
    public final StatementSummary statement;
    final long began;
    volatile long executions;
    public volatile @Nullable Item next;

    private Item(StatementSummary statement, long began) {
      this.statement = statement;
      this.began = began;
    }
  }

  public final Item first;

  volatile long lastCall;

  /** Whether it ran statements that are not among its steps. */
  volatile boolean overflowed;

  private volatile long ended;
  private volatile boolean over;

  public LockSequence(StatementSummary statement, long now) {

    first = new Item(statement, now);
    lastCall = now;
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // There is one writer.
  public void add(StatementSummary statement, int executions, long now) {
    lastCall = now;
    Item step = first;
    for (int steps = 1; !step.statement.equals(statement); steps++) {
      Item next = step.next;
      if (next == null) {
        // Many spellings of a write to one table must leave room for the tables that follow.
        if (steps == MAX_STEPS || (steps >= MAX_STEPS / 2 && addsNoTable(statement))) {
          overflowed = true;
          return;
        }
        next = new Item(statement, now);
        step.next = next;
      }
      step = next;
    }
    step.executions += executions;
  }

  private boolean addsNoTable(StatementSummary statement) {
    for (int i = 0; i < statement.tables.size(); i++) {
      if (!lockedBefore(statement.tables.get(i), statement)) {
        return false;
      }
    }
    return true;
  }

  /** Whether a step before this statement's locked the table. */
  public boolean lockedBefore(String table, StatementSummary statement) {
    for (Item step = first; step != null && !step.statement.equals(statement); step = step.next) {
      if (step.statement.tables.contains(table)) {
        return true;
      }
    }
    return false;
  }

  public void end(long now) {
    ended = now;
    over = true;
  }

  boolean overlaps(long from, long to) {
    return first.began - to <= 0 && (!over || ended - from >= 0);
  }
}
