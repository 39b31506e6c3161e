package dev.lockstep.session;

import dev.lockstep.call.Call;
import dev.lockstep.call.Stage;
import dev.lockstep.context.Context;
import dev.lockstep.dialect.Failure;
import dev.lockstep.event.Refusal;
import dev.lockstep.gate.Gate;
import dev.lockstep.order.Orderer;
import dev.lockstep.order.PendingBatches;
import dev.lockstep.recipe.Recipes;
import dev.lockstep.replay.Replay;
import dev.lockstep.replay.Replay.Outcome;
import dev.lockstep.sql.Purity;
import dev.lockstep.sql.Shape;
import dev.lockstep.turn.Turns;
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
    Turns turns = new Turns(context);
    Stage orderer = new Orderer(context, pending);
    writer = context.settings().hasRecipes() ? new Recipes(context, turns, orderer) : orderer;
    gate = new Gate(context, turns);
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
      context.observer().running(call);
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
