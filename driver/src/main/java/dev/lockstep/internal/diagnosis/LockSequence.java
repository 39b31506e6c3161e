package dev.lockstep.internal.diagnosis;

import java.util.ArrayList;
import java.util.List;

/**
 * The distinct statements by which one transaction has taken locks, in order. Its own thread writes
 * it; the victim of a deadlock with it reads it from another, through {@link Participant}.
 */
public final class LockSequence {
  static final int MAX_STEPS = 32;

  /** A statement, and how often it has run. */
  static final class Step {
    final StatementSummary statement;
    final long began;
    long executions;

    private Step(StatementSummary statement, long began) {
      this.statement = statement;
      this.began = began;
    }
  }

  /** The tables of its steps, each once. Only for its own thread. */
  public final List<String> tables = new ArrayList<>(2);

  final List<Step> steps = new ArrayList<>(4);
  final long began;
  long lastCall;

  /** Whether it ran statements that are not among its steps. */
  boolean overflowed;

  private boolean callsRoutine;
  private boolean over;
  private long ended;

  public LockSequence(long now) {
    began = now;
    lastCall = now;
  }

  public synchronized void add(StatementSummary statement, int executions, long now) {
    lastCall = now;
    callsRoutine |= statement.isRoutine;
    int at = 0;
    while (at < steps.size() && !steps.get(at).statement.equals(statement)) {
      at++;
    }
    if (at == steps.size()) {
      // Many spellings of a write to one table must leave room for the tables that follow.
      if (at == MAX_STEPS || (at >= MAX_STEPS / 2 && tables.containsAll(statement.tables))) {
        overflowed = true;
        return;
      }
      steps.add(new Step(statement, now));
      for (String table : statement.tables) {
        if (!tables.contains(table)) {
          tables.add(table);
        }
      }
    }
    steps.get(at).executions += executions;
  }

  public synchronized boolean callsRoutine() {
    return callsRoutine;
  }

  public synchronized void end(long now) {
    ended = now;
    over = true;
  }

  synchronized boolean overlaps(long from, long to) {
    return began - to <= 0 && (!over || ended - from >= 0);
  }
}
