package dev.lockstep.internal.order;

import dev.lockstep.internal.config.TableSettings;
import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.locking.GuardedLocks;
import dev.lockstep.internal.log.Log;
import dev.lockstep.internal.sql.ParsedStatement;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Entry;
import dev.lockstep.internal.statement.Stage;
import dev.lockstep.internal.transaction.Context;
import dev.lockstep.internal.transaction.Tactic;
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

  private final HeldRows held;

  public Orderer(Context context, PendingBatches pending) {
    this.context = context;
    this.pending = pending;
    subtransactions = new Subtransactions(context);

    held = new HeldRows(context);
  }

  /** Whether Order could use a batch that holds this entry, so that it is worth its memory. */
  public static boolean mayOrder(Entry entry) {
    for (ParsedStatement piece : entry.statements()) {
      if (Rules.neverKeyed(piece.shape()) == null) {
        return true;
      }
    }
    return false;
  }

  @Override
  public Object run(Call call, Statement statement, boolean loaded) throws SQLException {
    try {
      Object result = order(call, statement, loaded);
      held.ran(call);
      return result;
    } catch (SQLException e) {
      if (context.classify(e) == Failure.DEADLOCK) {
        call.locked().forEach(table -> GivenOrder.deadlocked(context.dialect().server(), table));
      }
      throw e;
    }
  }

  private Object order(Call call, Statement statement, boolean loaded) throws SQLException {
    if ((!call.isBatch() && call.isSingleStatement()) || call.count() == 0) {
      return call.send(statement, loaded);
    }

    Shape first = call.shapes().get(0);
    if (first.written().isEmpty()) {
      explain(
          first,
          Plan.pass(Objects.requireNonNullElse(Rules.neverKeyed(first), "it names no table")));
      return new BatchSender(context, subtransactions, call, statement).asGiven(loaded);
    }
    TableName table = first.written().get(0);
    ShortTransaction own = new ShortTransaction(context, call, statement);
    Plan plan;
    Chunks pieces;
    try {
      plan = planUnnoticed(call, table, own, loaded);
      pieces = Chunks.of(context, call, table, plan, own);
    } catch (SQLException e) {
      throw call.nothingApplied(e);
    }
    explain(first, plan);
    int collapsed = plan.arrangement == null ? 0 : plan.arrangement.collapsed();
    context.listener().ordered(table, plan.tactic, plan.reason, collapsed);
    if (!context.transaction().autoCommit()) {
      return carryOut(call, statement, plan, pieces, loaded);
    }
    return plan.tactic == Tactic.PASS && !pieces.isolate
        ? call.send(statement, loaded)
        : own.run(() -> carryOut(call, statement, plan, pieces, loaded));
  }

  private Object carryOut(Call call, Statement statement, Plan plan, Chunks pieces, boolean loaded)
      throws SQLException {
    if (plan.locks == null) {
      return send(call, statement, plan, pieces, loaded);
    }
    GuardedLocks guard = new GuardedLocks(context, subtransactions);
    try {
      boolean timed = statement.getQueryTimeout() > 0;
      if (!plan.locks.lock(guard, held, !call.followers().isEmpty(), timed)) {
        pending.clear();
      }
      if (plan.locks.ended() != null) {
        // What follows the keyed writes may be anything, even the end of the transaction.
        guard.release();
      }
    } catch (SQLException e) {
      pending.clear();
      throw call.nothingApplied(e);
    }
    Object result = send(call, statement, plan, pieces, loaded);
    try {
      guard.release();
    } catch (SQLException e) {
      // Only PostgreSQL is sent anything, and there this failure has aborted the transaction.
      throw call.nothingApplied(e);
    }
    return result;
  }

  private Object send(Call call, Statement statement, Plan plan, Chunks pieces, boolean loaded)
      throws SQLException {
    BatchSender dispatch = new BatchSender(context, subtransactions, call, statement);
    if (pieces.failsWhole && context.has(Trait.FAILURE_ABORTS)) {
      return dispatch.sparingTheTransaction(loaded);
    } else if (plan.arrangement == null && pieces.size == 0 && !pieces.isolate) {
      return dispatch.asGiven(loaded);
    }
    Arrangement arrangement =
        (plan.arrangement == null ? Arrangement.asGiven(call.count()) : plan.arrangement)
            .inPiecesOf(pieces.size);
    return arrangement.isAsGiven() && !pieces.isolate
        ? dispatch.asGiven(loaded)
        : dispatch.arranged(arrangement, pieces.isolate, loaded);
  }

  private Plan planUnnoticed(Call call, TableName table, ShortTransaction own, boolean firstRun)
      throws SQLException {
    Plan plan = plan(call, context.settings(table), firstRun);
    return context.transaction().autoCommit() && plan.tactic != Tactic.PASS && !own.invisible()
        ? Plan.pass("in autocommit, a failure could not be undone and run again as given")
        : plan;
  }

  private Plan plan(Call call, TableSettings settings, boolean firstRun) throws SQLException {
    try {
      return new Planner(context, call, settings, held, firstRun).plan(pending);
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
