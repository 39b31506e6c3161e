package dev.lockstep.internal.order;

import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.log.Log;
import dev.lockstep.internal.log.LogText;
import dev.lockstep.internal.metrics.Metric;
import dev.lockstep.internal.query.Work;
import dev.lockstep.internal.sql.ParsedStatement;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.BoundStatement;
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
    for (ParsedStatement statement : entry.statements()) {
      if (Rules.neverKeyed(statement.shape()) == null) {
        return true;
      }
    }
    return false;
  }

  @Override
  public Result run(Call call, VendorStatement statement) throws SQLException {
    boolean firstRun = statement.isLoaded();
    if (firstRun) {
      pending.failed = null;
    }
    try {
      boolean lone = (!call.isBatch() && call.isSingleStatement()) || call.count() == 0;
      return lone ? sendLone(call, statement) : order(call, statement);
    } catch (SQLException e) {
      if (firstRun) {
        pending.failed = call;
      }
      throw e;
    }
  }

  private Result sendLone(Call call, VendorStatement statement) throws SQLException {
    long start = transaction.holdsLocks() ? System.nanoTime() : 0;
    try {
      return statement.send(call);
    } catch (SQLException e) {
      if (start != 0
          && call.count() > 0
          && isDeadlock(e)
          && call.shapes().get(0).target() != null) {
        BoundStatement write = call.entries().get(0).statement(0);
        GivenOrder.lostBy(
            write,
            transaction.dialect().server(),
            start,
            transaction.held().areAllOf(write.target().table()));
      }
      throw e;
    }
  }

  private boolean isDeadlock(SQLException failure) {
    return transaction.dialect().classify(failure) == Failure.DEADLOCK;
  }

  private Result order(Call call, VendorStatement statement) throws SQLException {
    Shape first = call.shapes().get(0);
    BatchSender sender = new BatchSender(transaction, call, statement);
    if (first.written().isEmpty()) {
      explain(
          first,
          Plan.pass(Objects.requireNonNullElse(Rules.neverKeyed(first), "it names no table")));
      return sender.asGiven();
    }
    TableName table = first.written().get(0);
    ShortTransaction wrapper = new ShortTransaction(transaction, call, statement);
    Planner planner;
    Plan plan;
    Chunks chunks;
    try {
      planner =
          new Planner(
              transaction,
              call,
              transaction.catalog().settings(table),
              pending,
              statement.isLoaded());
      Plan best = guarded(planner::plan);
      plan =
          transaction.autoCommit() && best.tactic != Tactic.PASS && !wrapper.invisible()
              ? Plan.pass("in autocommit, a failure could not be undone and run again as given")
              : best;
      chunks = Chunks.of(transaction, call, plan, wrapper);
    } catch (SQLException e) {
      throw call.nothingApplied(e);
    }
    explain(first, plan);
    count(table.simpleName(), plan);
    listener.ordered(plan.tactic, plan.reason);
    boolean onlyTable = transaction.held().areAllOf(table) && call.locked().size() == 1;
    Work<Plan> unfused = () -> guarded(planner::planUnfused);
    plan.samples.forEach(GivenOrder.Sample::starts);
    try {
      if (transaction.autoCommit()) {
        return plan.tactic == Tactic.PASS && !chunks.isolate
            ? statement.send(call)
            : wrapper.run(() -> sender.carryOut(plan, unfused, chunks, pending));
      }
      Result result = sender.carryOut(plan, unfused, chunks, pending).withFollowers(plan.followers);
      if (sender.fused) {
        Metric.FUSED.count(table.simpleName(), "");
      }
      return result;
    } catch (SQLException e) {
      if (isDeadlock(e)) {
        plan.samples.forEach(sample -> sample.lostDeadlock(onlyTable));
      }
      throw e;
    } finally {
      plan.samples.forEach(GivenOrder.Sample::ends);
    }
  }

  private static void count(String table, Plan plan) {
    Metric.BATCHES.count(table, plan.tactic.name().toLowerCase(Locale.ROOT));
    if (plan.tactic == Tactic.PASS) {
      Metric.PASSED.count(table, plan.reason);
    }
    if (plan.arrangement != null && plan.arrangement.collapsed() > 0) {
      Metric.COLLAPSED.add(table, "", plan.arrangement.collapsed());
    }
  }

  private static Plan guarded(Work<Plan> planning) throws SQLException {
    try {
      return planning.run();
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
    if (log.isDebugEnabled()
        && log.once(List.of(shape.text().hashCode(), plan.reason, plan.fusion == null))) {
      String tactic = plan.tactic.name().toLowerCase(Locale.ROOT).replace('_', ' ');
      log.debug(
          tactic
              + ", because "
              + plan.reason
              + (plan.fusion == null || plan.tactic == Tactic.FUSE ? ": " : "; then fuse: ")
              + LogText.shorten(shape.text()));
    }
  }
}
