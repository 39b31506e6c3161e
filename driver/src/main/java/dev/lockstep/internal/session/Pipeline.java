package dev.lockstep.internal.session;

import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.gate.Gate;
import dev.lockstep.internal.locking.NamedLocks;
import dev.lockstep.internal.order.Orderer;
import dev.lockstep.internal.order.PendingBatches;
import dev.lockstep.internal.recipe.Recipes;
import dev.lockstep.internal.replay.Replay;
import dev.lockstep.internal.replay.Replay.Outcome;
import dev.lockstep.internal.sql.Purity;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Stage;
import dev.lockstep.internal.transaction.Context;
import dev.lockstep.internal.transaction.Refusal;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.regex.Pattern;

/** One connection's mechanisms. A call flows one way: gate, replay, recipes, order, vendor. */
final class Pipeline {
  /** These report on the previous statement, which must not be one of Lockstep's. */
  private static final Pattern DIAGNOSTICS =
      Pattern.compile("(?i)row_count|found_rows|warning_count|error_count");

  final PendingBatches pending = new PendingBatches();
  final Replay replay;
  final Boundaries boundaries;
  private final Context context;
  private final Gate gate;
  private final Stage writer;

  Pipeline(Context context, Replay.Fetches fetches, boolean exclusive) throws SQLException {
    this.context = context;
    NamedLocks namedLocks = new NamedLocks(context);
    Stage orderer = new Orderer(context, pending);
    writer = context.settings().hasRecipes() ? new Recipes(context, namedLocks, orderer) : orderer;
    gate = new Gate(context, namedLocks);
    replay = new Replay(context, this::write, gate, fetches);
    boundaries = new Boundaries(context, replay, gate, pending, exclusive);
  }

  Outcome run(Call call, Statement statement) throws SQLException {
    replay.checkNotLost();
    boundaries.begin();
    boolean succeeded = false;
    try {
      boundaries.before(call);
      if (!passes(call)) {
        enterGate(call);
      }
      context.listener().running(call);
      Outcome outcome = replay.run(call, statement);
      succeeded = true;
      return outcome;
    } catch (SQLException e) {
      if (context.classify(e) == Failure.CONNECTION_LOST) {
        boundaries.end(false);
      }
      throw e;
    } finally {
      boundaries.after(call, succeeded);
    }
  }

  private void enterGate(Call call) throws SQLException {
    try {
      gate.enter(call.locked(), call.shapes().isEmpty() || !call.shapes().get(0).neverWaits());
    } catch (SQLException e) {
      replay.refuse(Refusal.EARLIER_FAILURE);
      throw call.nothingApplied(e);
    }
  }

  private Object write(Call call, Statement statement, boolean loaded) throws SQLException {
    try {
      return passes(call) ? call.send(statement, loaded) : writer.run(call, statement, loaded);
    } finally {
      context.transaction().ran(call);
    }
  }

  private boolean passes(Call call) {
    for (Shape shape : call.shapes()) {
      if (shape.purity().compareTo(Purity.SESSION) >= 0
          && !shape.locked().isEmpty()
          && DIAGNOSTICS.matcher(shape.text()).find()) {
        return true;
      }
    }
    return boundaries.textControlled();
  }
}
