package dev.lockstep.order;

import dev.lockstep.call.Call;
import dev.lockstep.call.Entry;
import dev.lockstep.call.Stage;
import dev.lockstep.config.TableSettings;
import dev.lockstep.context.Context;
import dev.lockstep.event.Tactic;
import dev.lockstep.log.Log;
import dev.lockstep.sql.Piece;
import dev.lockstep.sql.Shape;
import dev.lockstep.sql.TableName;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** The last stage before the vendor's driver: plans a call and carries the plan out. */
public final class Orderer implements Stage {
  private static final Log log = Log.of("order");
  private static final int MAX_LOGGED_SQL = 500;

  private final Context context;
  private final PendingBatches pending;
  private final Subtransactions subtransactions;

  public Orderer(Context context, PendingBatches pending) {
    this.context = context;
    this.pending = pending;
    subtransactions = new Subtransactions(context);
  }

  /** Whether Order could use a batch that holds this entry, so that it is worth its memory. */
  public static boolean mayOrder(Entry entry) {
    for (Piece piece : entry.pieces()) {
      if (Rules.neverKeyed(piece.shape()) == null) {
        return true;
      }
    }
    return false;
  }

  @Override
  public Object run(Call call, Statement statement, boolean loaded) throws SQLException {
    if ((!call.isBatch() && call.isSingleStatement()) || call.count() == 0) {
      return call.send(statement, loaded);
    }
    Dispatch dispatch = new Dispatch(context, subtransactions, call, statement);
    Shape first = call.shapes().get(0);
    if (first.written().isEmpty()) {
      explain(
          first,
          Plan.pass(Objects.requireNonNullElse(Rules.neverKeyed(first), "it names no table")));
      return dispatch.asGiven(loaded);
    }
    TableName table = first.written().get(0);
    OwnTransaction own = new OwnTransaction(context, call, statement);
    boolean autoCommit = context.transaction().autoCommit();
    TableSettings settings;
    Plan plan;
    boolean inPieces;
    try {
      settings = context.settings(table);
      plan = plan(call, settings);
      if (autoCommit && plan.tactic != Tactic.PASS && !own.invisible()) {
        plan = Plan.pass("in autocommit, a failure could not be undone and run again as given");
      }
      inPieces = inPieces(call, table, settings) && (!autoCommit || own.invisible());
    } catch (SQLException e) {
      throw call.nothingApplied(e);
    }
    explain(first, plan);
    context
        .observer()
        .ordered(
            table,
            plan.tactic,
            plan.reason,
            plan.arrangement == null ? 0 : plan.arrangement.collapsed());
    boolean isolate = inPieces && settings.isolateFailures();
    if (autoCommit && plan.tactic == Tactic.PASS && !isolate) {
      return call.send(statement, loaded);
    }
    Plan chosen = plan;
    int pieceSize = inPieces ? settings.chunkSize() : 0;
    return autoCommit
        ? own.run(() -> carryOut(call, chosen, pieceSize, isolate, dispatch, loaded))
        : carryOut(call, plan, pieceSize, isolate, dispatch, loaded);
  }

  private Object carryOut(
      Call call, Plan plan, int pieceSize, boolean isolate, Dispatch dispatch, boolean loaded)
      throws SQLException {
    if (plan.locks != null) {
      try {
        plan.locks.lock(context, subtransactions);
      } catch (SQLException e) {
        throw call.nothingApplied(e);
      }
    }
    if (plan.arrangement == null && pieceSize == 0 && !isolate) {
      return dispatch.asGiven(loaded);
    }
    Arrangement arrangement =
        (plan.arrangement == null ? Arrangement.asGiven(call.count()) : plan.arrangement)
            .inPiecesOf(pieceSize);
    return arrangement.isAsGiven() && !isolate
        ? dispatch.asGiven(loaded)
        : dispatch.arranged(arrangement, isolate, loaded);
  }

  private Plan plan(Call call, TableSettings settings) throws SQLException {
    try {
      return new Planner(context, call, settings).plan(pending);
    } catch (RuntimeException fault) {
      if (log.once(fault.getClass())) {
        log.warn(
            "Lockstep could not plan a batch ("
                + fault.getClass().getName()
                + " at "
                + List.of(fault.getStackTrace()).stream()
                    .findFirst()
                    .map(Object::toString)
                    .orElse("?")
                + "), and sent it as it came. Please report this.");
      }
      return Plan.pass("planning it failed");
    }
  }

  /**
   * Whether {@code chunk-size} or {@code isolate-failures} is set for the batch, and safe for it.
   */
  private boolean inPieces(Call call, TableName table, TableSettings settings) throws SQLException {
    boolean isolate = settings.isolateFailures();
    if (!settings.enabled() || call.count() < 2 || (settings.chunkSize() == 0 && !isolate)) {
      return false;
    }
    String obstacle = null;
    if (call.shapes().stream()
            .anyMatch(shape -> shape.returnsRows() || !shape.written().equals(List.of(table)))
        || call.entries().stream().anyMatch(entry -> entry.pieces().size() > 1)) {
      obstacle = "its entries are not all single writes to this table";
    } else if (call.is(Call.Flag.KEYS) && !isolate) {
      obstacle = "generated keys were asked for";
    } else if (!Reruns.harmless(context, call)) {
      obstacle = "a piece that fails could not be undone and sent again";
    }
    if (obstacle != null) {
      context
          .observer()
          .recipeSkipped(table, isolate ? "isolate-failures" : "chunk-size", obstacle);
    }
    return obstacle == null;
  }

  private static void explain(Shape shape, Plan plan) {
    if (log.isDebugEnabled() && log.once(List.of(shape.text().hashCode(), plan.reason))) {
      String sql =
          shape.text().length() > MAX_LOGGED_SQL
              ? shape.text().substring(0, MAX_LOGGED_SQL) + "..."
              : shape.text();
      log.debug(
          plan.tactic.name().toLowerCase(Locale.ROOT).replace('_', ' ')
              + ", because "
              + plan.reason
              + ": "
              + sql);
    }
  }
}
