package dev.lockstep.internal.order;

import dev.lockstep.internal.config.TableSettings;
import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.log.Log;
import dev.lockstep.internal.sql.ParsedStatement;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Entry;
import dev.lockstep.internal.statement.Result;
import dev.lockstep.internal.statement.Stage;
import dev.lockstep.internal.statement.VendorStatement;
import dev.lockstep.internal.transaction.Listener;
import dev.lockstep.internal.transaction.Tactic;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** The last stage before the vendor's driver: plans a call and carries the plan out. */
public final class Orderer implements Stage {
  private static final Log log = Log.of("order");
  private static final int MAX_LOGGED_SQL = 500;

  private final Transaction transaction;
  private final Listener listener;
  private final PendingBatches pending;

  public Orderer(Transaction transaction, Listener listener, PendingBatches pending) {
    this.transaction = transaction;
    this.listener = listener;
    this.pending = pending;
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
  public Result run(Call call, VendorStatement statement) throws SQLException {
    try {
      boolean lone = (!call.isBatch() && call.isSingleStatement()) || call.count() == 0;
      return lone ? statement.send(call) : order(call, statement);
    } catch (SQLException e) {
      Dialect dialect = transaction.dialect();
      if (dialect.classify(e) == Failure.DEADLOCK) {
        call.locked().forEach(table -> GivenOrder.deadlocked(dialect.server(), table));
      }
      throw e;
    }
  }

  private Result order(Call call, VendorStatement statement) throws SQLException {
    Shape first = call.shapes().get(0);
    if (first.written().isEmpty()) {
      explain(
          first,
          Plan.pass(Objects.requireNonNullElse(Rules.neverKeyed(first), "it names no table")));
      return new BatchSender(transaction, call, statement).asGiven();
    }
    TableName table = first.written().get(0);
    ShortTransaction wrapper = new ShortTransaction(transaction, call, statement);
    Plan plan;
    Chunks chunks;
    try {
      Plan best = plan(call, transaction.catalog().settings(table), statement.isLoaded());
      plan =
          transaction.autoCommit() && best.tactic != Tactic.PASS && !wrapper.invisible()
              ? Plan.pass("in autocommit, a failure could not be undone and run again as given")
              : best;
      chunks = Chunks.of(transaction, listener, call, plan, wrapper);
    } catch (SQLException e) {
      throw call.nothingApplied(e);
    }
    explain(first, plan);
    listener.ordered(
        table,
        plan.tactic,
        plan.reason,
        plan.arrangement == null ? 0 : plan.arrangement.collapsed());
    if (!transaction.autoCommit()) {
      return carryOut(call, statement, plan, chunks).withFollowers(plan.followers);
    }
    return plan.tactic == Tactic.PASS && !chunks.isolate
        ? statement.send(call)
        : wrapper.run(() -> carryOut(call, statement, plan, chunks));
  }

  private Result carryOut(Call call, VendorStatement statement, Plan plan, Chunks chunks)
      throws SQLException {
    LockAhead locks = plan.locks;
    if (locks == null) {
      return send(call, statement, plan, chunks);
    }
    try {
      if (locks.lock(
          transaction, !plan.followers.isEmpty(), statement.jdbc.getQueryTimeout() > 0)) {
        plan.followers.forEach(transaction.held()::lockedAhead);
      } else {
        pending.clear();
      }
      if (locks.ended() != null) {
        // What follows the keyed writes may be anything, even the end of the transaction.
        locks.release();
      }
    } catch (SQLException e) {
      throw call.nothingApplied(e);
    }
    Result result = send(call, statement, plan, chunks);
    try {
      locks.release();
    } catch (SQLException e) {
      // A release is sent only where a failure aborts the transaction, so nothing stands.
      throw call.nothingApplied(e);
    }
    return result;
  }

  private Result send(Call call, VendorStatement statement, Plan plan, Chunks chunks)
      throws SQLException {
    BatchSender sender = new BatchSender(transaction, call, statement);
    if (chunks.failsWhole && transaction.dialect().has(Trait.FAILURE_ABORTS)) {
      return sender.sparingTheTransaction();
    } else if (plan.arrangement == null && chunks.size == 0 && !chunks.isolate) {
      return sender.asGiven();
    }
    Arrangement arrangement =
        (plan.arrangement == null ? Arrangement.asGiven(call.count()) : plan.arrangement)
            .inPiecesOf(chunks.size);
    return arrangement.isAsGiven() && !chunks.isolate
        ? sender.asGiven()
        : sender.arranged(arrangement, chunks.isolate);
  }

  private Plan plan(Call call, TableSettings settings, boolean firstRun) throws SQLException {
    try {
      return new Planner(transaction, call, settings, firstRun).plan(pending);
    } catch (RuntimeException fault) {
      if (log.once(fault.getClass())) {
        StackTraceElement[] stack = fault.getStackTrace();
        String where = fault.getClass().getName() + " at " + (stack.length == 0 ? "?" : stack[0]);
        log.warn(
            "Lockstep could not plan a batch ("
                + where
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
