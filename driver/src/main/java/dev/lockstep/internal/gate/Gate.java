package dev.lockstep.internal.gate;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.contention.TransactionRecord;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.locking.NamedLocks;
import dev.lockstep.internal.log.Faults;
import dev.lockstep.internal.replay.Admission;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.transaction.Listener;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.List;

/**
 * One connection's way through the gates: the named ones, and then those that were learned.
 *
 * <p>The server cannot see a wait at a gate, so no wait may be part of a cycle. Hence only a
 * transaction that holds no lock waits, and every wait has an end after which it goes on
 * regardless.
 */
public final class Gate implements Admission {
  private final Transaction transaction;
  private final NamedLocks namedLocks;
  private final NamedGates named;
  private final LearnedGates learned;

  public Gate(
      Transaction transaction, Settings settings, Listener listener, NamedLocks namedLocks) {
    this.transaction = transaction;
    this.namedLocks = namedLocks;
    named = new NamedGates(transaction, settings, listener, namedLocks);
    learned = new LearnedGates(transaction, settings, listener, namedLocks);
  }

  /** Returns once the application's call may run. NOWAIT asks not to wait here either. */
  public void enter(Call call) throws SQLException {
    // Even a call that names no table may lock rows, as a procedure does.
    namedLocks.running();
    TransactionRecord record = transaction.recorder().record();
    if (record != null && call.count() > 0) {
      boolean willing = !call.shapes().get(0).neverWaits();
      named.enter(call.locked(), record, willing);
      if (!record.kind.meetings().isEmpty()) {
        learned.enter(call, record, willing && !named.hasTurn());
      }
    }
  }

  @Override
  public void enter(List<TableName> tables) throws SQLException {
    namedLocks.running();
    TransactionRecord record = transaction.recorder().record();
    if (record != null) {
      named.enter(tables, record, true);
      learned.retakeOnServer();
    }
  }

  @Override
  public void deadlocked() {
    Faults.guard(() -> transaction.recorder().deadlocked(locksHelp()));
  }

  /** An aborted transaction cannot be asked. The next one is, before it locks anything ahead. */
  private boolean locksHelp() {
    try {
      return !transaction.autoCommit()
          && (transaction.dialect().has(Trait.FAILURE_ABORTS)
              || transaction.isolation().lockingAheadHelps());
    } catch (SQLException unknown) {
      return false;
    }
  }

  @Override
  public void leave() {
    named.leave();
    namedLocks.release();
  }

  /** Leaves for good, at the transaction's end. */
  public void end() {
    named.end(transaction.recorder().record());
    learned.end();
    leave();
  }
}
