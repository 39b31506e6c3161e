package dev.lockstep.internal.risk;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.log.Faults;
import dev.lockstep.internal.log.Log;
import dev.lockstep.internal.order.DriverRules;
import dev.lockstep.internal.replay.Eligibility;
import dev.lockstep.internal.replay.LockedRows;
import dev.lockstep.internal.replay.Replay;
import dev.lockstep.internal.schema.Catalog;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Result;
import dev.lockstep.internal.statement.VendorStatement;
import dev.lockstep.internal.trace.PathId;
import dev.lockstep.internal.trace.Trace;
import dev.lockstep.internal.transaction.ForeignKeys;
import dev.lockstep.internal.transaction.Listener;
import dev.lockstep.internal.transaction.Refusal;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Records one connection's transactions, while a watch is open or {@code log-risks} is set. */
public final class RiskRecorder {
  private static final Log log = Log.of("report");

  /** Sees the connections that have {@code log-risks}. */
  private static final Watch LOGGED = new Watch();

  private final Transaction transaction;
  private final Dialect dialect;
  private final Settings settings;
  private final Listener listener;

  private @Nullable Recording recording;

  /** Whether the running call is to be recorded. */
  private boolean expected;

  private int calls;

  public RiskRecorder(Transaction transaction, Settings settings, Listener listener) {
    this.transaction = transaction;
    this.settings = settings;
    this.listener = listener;
    dialect = transaction.dialect();
  }

  public static boolean isOn(Settings settings) {
    return settings.logRisks() || !Watch.OPEN.isEmpty();
  }

  /**
   * Reads the catalog just ahead of a call, since afterwards its results may still be streaming.
   */
  public void before(Call call) throws SQLException {
    expected = false;
    Watch.OPEN.forEach(watch -> watch.sawStatement = true);
    if (call.count() == 0 || (transaction.autoCommit() && !holdsSeveralLocks(call))) {
      return;
    }
    Recording current = recording;
    if (current == null) {
      current = new Recording(dialect.server(), settings, dialect.has(Trait.GAP_LOCKS));
      recording = current;
    }
    if (current.isFull()) {
      return;
    }
    for (TableName name : call.locked()) {
      if (current.tables.isEmpty() && dialect.has(Trait.GAP_LOCKS)) {
        // Plain reads are free of a snapshot at just the isolation levels that lock no gaps.
        current.locksGaps =
            Boolean.FALSE.equals(transaction.quietly(() -> dialect.readsFreely(false)));
      }
      if (!current.tables.containsKey(name.simpleName())) {
        Catalog catalog = transaction.catalog();
        current.tables.put(
            name.simpleName(),
            new Table(
                name.simpleName(),
                catalog.facts(name),
                ForeignKeys.of(name, transaction),
                catalog.settings(name)));
      }
    }
    expected = true;
  }

  /** Notes a call that has succeeded. */
  public void ran(Call call, VendorStatement statement, Replay.Outcome outcome) {
    Recording current = recording;
    if (!expected || current == null) {
      return;
    }
    expected = false;
    try {
      record(current, call, statement.jdbc(), outcome);
      Watch.OPEN.forEach(watch -> watch.follow(current));
      if (settings.logRisks()) {
        LOGGED.follow(current);
      }
    } catch (Throwable fault) {
      Faults.note(fault);
    }
  }

  /** Notes the end of the transaction, before its trace is dropped. */
  public void ended() {
    Recording finished = recording;
    if (finished == null) {
      return;
    }
    recording = null;
    expected = false;
    calls = 0;
    Trace trace = transaction.recorder().trace();
    boolean committed = trace != null && trace.isCommitted();
    Faults.guard(
        () -> {
          Watch.OPEN.forEach(watch -> watch.ended(finished, committed));
          LOGGED.ended(finished, committed).forEach(risk -> log.info("Risk of deadlock " + risk));
        });
  }

  private boolean holdsSeveralLocks(Call call) {
    return call.isSingleStatement()
        ? call.shapes().get(0).kind() == Shape.Kind.UPSERT
        : !call.entries().isEmpty() && DriverRules.holdsManyLocks(call, dialect);
  }

  private void record(Recording current, Call call, Statement statement, Replay.Outcome outcome)
      throws SQLException {
    Result result = outcome.result;
    Shape first = call.shapes().get(0);
    if (call.isSingleStatement()
        && first.kind() == Shape.Kind.SELECT
        && first.tables().isEmpty()
        && !Guards.isAdvisoryLock(first)) {
      return; // Such as a draw from a sequence.
    }
    PathId path = transaction.recorder().pathId();
    Caller caller = Caller.here(path == null ? "" : path.method);
    List<BoundStatement> sent = BoundStatement.of(call.entries());
    List<Step> steps = new ArrayList<>();
    for (Shape shape : sent.isEmpty() ? call.shapes() : List.<Shape>of()) {
      steps.add(step(current, shape, null, caller));
    }
    for (int i = 0; i < Math.min(sent.size(), Recording.MAX_ROWS); i++) {
      Step step = step(current, sent.get(i).shape(), sent.get(i), caller);
      step.foundNothing =
          result.counts.length == sent.size()
              ? result.counts[i] == 0
              : sent.size() == 1
                  && step.shape.mayLock()
                  && LockedRows.ofResult(statement, result, dialect) == LockedRows.NONE;
      steps.add(step);
    }
    // Their rows were locked with this call's.
    result.followers.stream()
        .flatMap(follower -> BoundStatement.of(follower).stream())
        .limit(Recording.MAX_ROWS)
        .forEach(bound -> steps.add(step(current, bound.shape(), bound, caller)));
    Refusal refusal = Eligibility.of(call, settings);
    boolean lockedExplicitly = LockedRows.of(call, statement, result, dialect) != LockedRows.NONE;
    for (Step step : steps) {
      step.refusal = refusal;
      step.checksExistence = outcome.execution != null && outcome.execution.existenceCheck;
      step.lockedExplicitly = lockedExplicitly;
      step.ordered = listener.wasOrdered() || isOrderedOtherwise(step);
      current.add(step);
    }
    calls++;
  }

  private Step step(Recording current, Shape shape, @Nullable BoundStatement bound, Caller caller) {
    TableName named = shape.mayLock() ? shape.namedRows().table : null;
    return new Step(
        shape,
        named == null ? null : bound,
        named == null ? null : current.table(named.simpleName()),
        caller,
        calls);
  }

  /** By {@code resolve-keys}, or by Order if Lockstep were not only observing. */
  private boolean isOrderedOtherwise(Step step) {
    Table table = step.table;
    if (table == null || !table.settings.enabled()) {
      return false;
    }
    return table.isKey(step.columns)
        ? settings.observe() && table.settings.order() && step.rows.size() == 1
        : table.settings.resolveKeys()
            && (step.is(Shape.Kind.UPDATE) || step.is(Shape.Kind.DELETE));
  }
}
