package dev.lockstep.internal.session;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.gate.Gate;
import dev.lockstep.internal.locking.Turns;
import dev.lockstep.internal.order.Orderer;
import dev.lockstep.internal.order.PendingBatches;
import dev.lockstep.internal.recipe.LockLoaded;
import dev.lockstep.internal.recipe.Recipes;
import dev.lockstep.internal.report.Reporter;
import dev.lockstep.internal.risk.RiskRecorder;
import dev.lockstep.internal.statement.Stage;
import dev.lockstep.internal.transaction.Listener;
import dev.lockstep.internal.transaction.Transaction;

/** The parts of a pipeline that are made anew when the settings change. */
final class Mechanisms {
  final Settings settings;
  final Listener listener;
  final Gate gate;
  final Stage writer;
  final RiskRecorder risks;
  final TableCheck tableCheck;

  Mechanisms(Transaction transaction, Settings settings, Turns turns, PendingBatches pending) {
    this.settings = settings;
    listener = new Reporter(transaction, settings);
    risks = new RiskRecorder(transaction, settings, listener);
    Stage orderer = new Orderer(transaction, listener, pending);
    Stage loaded = settings.hasLockLoaded() ? new LockLoaded(transaction, orderer) : orderer;
    writer = settings.hasRecipes() ? new Recipes(transaction, settings, turns, loaded) : loaded;
    gate = new Gate(transaction, settings, turns);
    tableCheck = TableCheck.of(transaction.dialect(), settings);
  }
}
