package dev.lockstep.internal.gate;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.locking.Turns;
import dev.lockstep.internal.log.Faults;
import dev.lockstep.internal.metrics.Metric;
import dev.lockstep.internal.replay.Admission;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.trace.Trace;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.List;

/**
 * One connection's waits before it locks: at the named gates, or else for a learned turn.
 *
 * <p>The server cannot see these waits, so none may be part of a cycle. Hence only a transaction
 * that holds no lock waits, and every wait has an end after which it goes on regardless.
 */
public final class Gate implements Admission {
  private final Transaction transaction;
  private final Turns turns;
  private final NamedGates named;
  private final LearnedTurns learned;

  public Gate(Transaction transaction, Settings settings, Turns turns) {
    this.transaction = transaction;
    this.turns = turns;
    named = new NamedGates(transaction, settings, turns);
    learned = new LearnedTurns(transaction, settings, turns);
  }

  /** Returns once the application's call may run. NOWAIT asks not to wait here either. */
  public void enter(Call call) throws SQLException {
    // Even a call that names no table may lock rows, as a procedure does.
    turns.running();
    Trace trace = transaction.recorder().trace();
    if (trace != null && call.count() > 0) {
      if (transaction.autoCommit()) {
        learned.idle();
      }
      named.enter(call.locked(), trace, !call.shapes().get(0).neverWaits());
      if (!named.hasTurn()) {
        learned.enter(call, trace);
      }
    }
  }

  @Override
  public void enter(List<TableName> tables) throws SQLException {
    turns.running();
    Trace trace = transaction.recorder().trace();
    if (trace != null) {
      named.enter(tables, trace, true);
      if (!named.hasTurn()) {
        learned.enterAgain(trace);
      }
    }
  }

  @Override
  public void deadlocked() {
    Trace trace = transaction.recorder().trace();
    Faults.guard(
        () -> {
          transaction.recorder().deadlocked();
          if (trace != null) {
            learned.deadlocked(trace);
          }
        });
  }

  @Override
  public void readWentStale() {
    Trace trace = transaction.recorder().trace();
    if (trace != null) {
      trace.path.readGoesStale = true;
    }
  }

  @Override
  public void leave() {
    release();
    learned.idle();
  }

  /** Leaves for good; {@code seen} is false if another transaction may already be under way. */
  public void end(boolean seen) {
    Trace trace = transaction.recorder().trace();
    named.end(trace);
    Faults.guard(() -> learned.end(trace));
    release();
    // A query behind an autocommit statement would clear its ROW_COUNT(), so the next one learns.
    if (seen && !(transaction.autoCommit() && (trace == null || trace.isCommitted()))) {
      learned.idle();
    }
  }

  static void countWait(String table, long nanos, boolean admitted) {
    Metric.GATE_WAITS.add(table, "", nanos);
    if (!admitted) {
      Metric.GATE_MISSES.count(table, "");
    }
  }

  private void release() {
    named.leave();
    turns.release();
  }
}
