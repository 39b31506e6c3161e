package dev.lockstep.internal.session;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.locking.Turns;
import dev.lockstep.internal.log.Faults;
import dev.lockstep.internal.order.PendingBatches;
import dev.lockstep.internal.replay.Replay;
import dev.lockstep.internal.replay.Replay.Outcome;
import dev.lockstep.internal.risk.RiskRecorder;
import dev.lockstep.internal.sql.Purity;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Result;
import dev.lockstep.internal.statement.SurplusCounts;
import dev.lockstep.internal.statement.VendorStatement;
import dev.lockstep.internal.trace.Recorder;
import dev.lockstep.internal.transaction.Refusal;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.regex.Pattern;

/** One connection's mechanisms. A call flows one way: gate, replay, recipes, order, vendor. */
final class Pipeline {
  /** These report on the previous statement, which must not be one of Lockstep's. */
  private static final Pattern DIAGNOSTICS =
      Pattern.compile("(?i)row_count|found_rows|warning_count|error_count");

  final PendingBatches pending = new PendingBatches();
  final Replay replay;
  private final Transaction transaction;
  private final LiveSettings live;
  private final Turns turns;

  /** Replaced only between transactions. */
  private volatile Mechanisms mechanisms;

  Pipeline(Transaction transaction, LiveSettings live, Settings settings, Replay.Fetches fetches) {
    this.transaction = transaction;
    this.live = live;
    turns = new Turns(transaction, settings);
    mechanisms = new Mechanisms(transaction, settings, turns, pending);
    replay =
        new Replay(
            transaction, settings, mechanisms.listener, this::write, mechanisms.gate, fetches);
  }

  /** Those of the present transaction, or else those that the next would get. */
  Settings settings() {
    return transaction.isOpen() ? mechanisms.settings : live.current();
  }

  /** Makes sure that the present transaction is being followed. */
  void begin() throws SQLException {
    boolean autoCommit = transaction.sql().connection().getAutoCommit();
    if (autoCommit != transaction.autoCommit()) {
      end(false);
      transaction.setMode(autoCommit, false);
    }
    if (!transaction.isOpen()) {
      adopt(live.current());
      replay.begin(transaction.begin());
    }
  }

  /** What knows the session's past, or holds something of it, is kept and told of the change. */
  private void adopt(Settings settings) {
    if (!settings.equals(mechanisms.settings)) {
      mechanisms = new Mechanisms(transaction, settings, turns, pending);
      transaction.use(settings);
      turns.use(settings);
      replay.use(settings, mechanisms.listener, mechanisms.gate);
    }
  }

  /** Ends the transaction; {@code seen} is false if another may already be under way. */
  void end(boolean seen) {
    boolean open = transaction.isOpen();
    pending.clear();
    if (open) {
      replay.end();
    }
    // Even with none open: an earlier attempt may have been unable to release a named lock.
    mechanisms.gate.end(seen);
    if (open) {
      mechanisms.listener.ended();
      mechanisms.risks.ended();
    }
    transaction.end(seen);
  }

  Outcome run(Call call, VendorStatement statement) throws SQLException {
    transaction.checkNotLost();
    begin();
    Recorder recorder = transaction.recorder();
    boolean succeeded = false;
    try {
      transaction.before(call);
      // Switched off, it still follows transactions, so that it can take over at the next one.
      if (mechanisms.settings.enabled()) {
        Faults.guard(() -> recorder.arrived(call, transaction.autoCommit()));
        if (!passes(call)) {
          enterGate(call);
        }
        Faults.guard(() -> recorder.sending(call));
        mechanisms.listener.running(call);
        prepareRisks(call);
      }
      Outcome outcome = replay.run(call, statement);
      succeeded = true;
      mechanisms.risks.ran(call, statement, outcome);
      return outcome.watchedBy(recorder.fetchedRows(call));
    } catch (SQLException e) {
      if (transaction.dialect().classify(e) == Failure.CONNECTION_LOST) {
        end(false);
      }
      throw e;
    } finally {

      if (transaction.after(call, succeeded)) {
        if (succeeded && transaction.autoCommit()) {
          recorder.committed();
        }
        end(true);
      }
    }
  }

  private void enterGate(Call call) throws SQLException {
    try {
      mechanisms.gate.enter(call);
    } catch (SQLException e) {
      replay.refuse(Refusal.EARLIER_FAILURE);
      throw call.nothingApplied(e);
    }
  }

  private void prepareRisks(Call call) throws SQLException {
    try {
      if (RiskRecorder.isOn(mechanisms.settings) && !readsDiagnostics(call)) {
        mechanisms.risks.before(call);
      }
    } catch (SQLException e) {
      replay.refuse(Refusal.EARLIER_FAILURE);
      throw call.nothingApplied(e);
    }
  }

  private Result write(Call call, VendorStatement statement) throws SQLException {
    Result result = null;
    try {
      if (!mechanisms.settings.enabled() || passes(call)) {
        result = statement.send(call);
      } else {
        checkTables(call);
        result = mechanisms.writer.run(call, statement);
      }
      return result;
    } catch (SurplusCounts e) {
      if (!transaction.autoCommit()) {
        transaction.lostTo(e);
      }
      throw e;
    } finally {
      transaction.sent(call, result != null);
    }
  }

  private void checkTables(Call call) throws SQLException {
    try {
      mechanisms.tableCheck.before(call, transaction);
    } catch (SQLException e) {
      throw call.nothingApplied(e);
    }
  }

  private boolean passes(Call call) {
    return readsDiagnostics(call) || mechanisms.settings.observe() || transaction.textControlled();
  }

  private static boolean readsDiagnostics(Call call) {
    for (Shape shape : call.shapes()) {
      if (shape.unconfirmed().purity.compareTo(Purity.SESSION) >= 0
          && !shape.locked().isEmpty()
          && DIAGNOSTICS.matcher(shape.text()).find()) {
        return true;
      }
    }
    return false;
  }
}
