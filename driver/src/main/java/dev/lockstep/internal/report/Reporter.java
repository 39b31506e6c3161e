package dev.lockstep.internal.report;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.contention.DatabaseHistory;
import dev.lockstep.internal.contention.DeadlockLog;
import dev.lockstep.internal.contention.Diagnosis;
import dev.lockstep.internal.contention.FailedCall;
import dev.lockstep.internal.contention.LockOrders;
import dev.lockstep.internal.contention.LockSequence;
import dev.lockstep.internal.contention.StatementSummary;
import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.Undone;
import dev.lockstep.internal.log.Log;
import dev.lockstep.internal.metrics.Metric;
import dev.lockstep.internal.metrics.Metrics;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.transaction.Listener;
import dev.lockstep.internal.transaction.Refusal;
import dev.lockstep.internal.transaction.Tactic;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Counts and reports one connection's events. Its session calls it from one thread at a time. */
final class Reporter implements Listener {
  private static final Log log = Log.of("report");

  private final QueryRunner sql;
  private final Dialect dialect;
  private final Settings settings;
  private final Metrics metrics;
  private final String server;
  private final DatabaseHistory history;
  private final Incidents incidents;
  private final DeadlockLog deadlockLog;
  private final BiConsumer<LockOrders.Pair, LockOrders.Pair> earlyWarning = this::warnEarly;

  /** The server's id for this connection; null until it first takes a lock. */
  private @Nullable Long session;

  private boolean open;
  private long began;
  private long callBegan;
  private @Nullable LockSequence sequence;

  /** What Order did with the running call. */
  private @Nullable Tactic tactic;

  private String tacticReason = "";

  /** The table and the incident of the deadlock whose outcome is awaited. */
  private @Nullable String deadlockTable;

  private @Nullable Incident incident;

  private @Nullable SQLException deadlock;
  private boolean deadlockInCommit;

  /** This transaction's last deadlock, if a method may be called again for it. */
  private @Nullable UnhealedDeadlock claimed;

  Reporter(QueryRunner sql, Dialect dialect, Settings settings, Metrics metrics) {
    this.sql = sql;
    this.dialect = dialect;
    this.settings = settings;
    this.metrics = metrics;
    server = dialect.server();
    history = DatabaseHistory.of(server);
    incidents = Incidents.of(server);
    deadlockLog = dialect.deadlockLog();
  }

  @Override
  public void running(Call call) {
    callBegan = System.nanoTime();
    tactic = null;
    if (!open) {
      open = true;
      began = callBegan;
    }
    List<Shape> shapes = call.shapes();
    int executions = call.isSingleStatement() ? 1 : Math.max(call.count(), 2);
    for (int i = 0; i < shapes.size() && call.count() > 0; i++) {
      if (shapes.get(i).mayLock()) {
        addToSequence(StatementSummary.of(shapes.get(i)), executions);
      }
    }
  }

  private void addToSequence(StatementSummary statement, int executions) {
    if (sequence == null) {
      if (session == null) {
        session = deadlockLog.sessionId();
      }
      sequence = new LockSequence(session, statement, callBegan);
      history.began(sequence);
    }
    if (sequence.add(statement, executions, callBegan)) {
      history.lockOrders.note(sequence, statement, earlyWarning);
    }
  }

  private void warnEarly(LockOrders.Pair known, LockOrders.Pair reverse) {
    Remedy remedy = new Remedies(settings).ofReversal(known, reverse);
    if (remedy != null && incidents.claimEarlyWarning(known.earlier, known.later)) {
      log.info(ReportText.earlyWarning(known, reverse, remedy));
    }
  }

  @Override
  public void ended() {
    if (claimed != null) {
      claimed.transactionEnded();
      claimed = null;
    }
    LockSequence finished = sequence;
    sequence = null;
    open = false;
    if (finished == null) {
      return;
    }
    long now = System.nanoTime();
    history.ended(finished, now);
    metrics.add(Metric.TRANSACTIONS, null, "", now - began);
    for (LockSequence.Item step = finished.first; step != null; step = step.next) {
      List<String> tables = step.statement.tables;
      for (int i = 0; i < tables.size(); i++) {
        if (!finished.lockedBefore(tables.get(i), step.statement)) {
          metrics.addToTable(Metric.TRANSACTIONS, tables.get(i), "", now - began);
        }
      }
    }
  }

  @Override
  public void ordered(TableName table, Tactic chosen, String reason, int collapsed) {
    tactic = chosen;
    tacticReason = reason;
    String name = table.simpleName();
    metrics.add(Metric.BATCHES, name, label(chosen), 1);
    if (chosen == Tactic.PASS) {
      metrics.add(Metric.PASSED, name, reason, 1);
    }
    if (collapsed > 0) {
      metrics.add(Metric.COLLAPSED, name, "", collapsed);
    }
  }

  @Override
  public void recipeSkipped(TableName table, String recipe, String reason) {
    metrics.add(Metric.RECIPES_SKIPPED, table.simpleName(), recipe, 1);
    if (log.once(List.of(server, table.simpleName(), recipe, reason))) {
      String skipped = "A statement on " + table + " ran without its " + recipe + " setting: ";
      log.info(skipped + reason + ". Repeats are counted, and not logged.");
    }
  }

  @Override
  public void deadlocked(@Nullable Call call, SQLException exception) {
    incident = null;
    deadlock = exception;
    deadlockInCommit = call == null;
    FailedCall failed = new FailedCall(call, exception, sequence, callBegan);
    deadlockTable = failed.table;
    metrics.add(Metric.DEADLOCKS, failed.table, "", 1);
    incident = incidents.count(failed, "deadlock", settings.logValues());
    if (incident != null && incident.claim()) {
      explain(incident, failed);
    }
    deadlockLog.deadlockOver();
  }

  private void explain(Incident fresh, FailedCall failed) {
    // The winner is already running on, so it is looked for before any query is sent.
    List<LockSequence> concurrent = history.during(failed.began, failed.ended, sequence);
    String details = "";
    try {
      Diagnosis diagnosis = deadlockLog.diagnose(failed, concurrent, settings.logValues());
      Remedy remedy = new Remedies(settings).of(diagnosis);
      details = ReportText.deadlock(failed, handling(), settings.logValues(), diagnosis, remedy);
    } finally {
      fresh.details.complete(details);
    }
  }

  @Override
  public void healed(int attempts) {
    metrics.add(Metric.HEALED, deadlockTable, "", 1);
    if (incident != null) {
      incident.ended("replayed", false, ReportText.replayed(deadlockTable, attempts), metrics);
    }
    forgetDeadlock();
  }

  @Override
  public void surfaced(Refusal refusal, String reason) {
    boolean undidCommit =
        deadlockInCommit && dialect.undoneBy(Failure.DEADLOCK) != Undone.STATEMENT;
    UnhealedDeadlock unhealed =
        new UnhealedDeadlock(
            Objects.requireNonNull(deadlock),
            refusal,
            reason,
            settings,
            undidCommit,
            deadlockTable,
            metrics,
            incident);
    forgetDeadlock();
    if (!settings.rerun().isEmpty() && isInTransaction() && Rerunners.offer(unhealed)) {
      claimed = unhealed;
    } else {
      unhealed.surfaced("");
    }
  }

  private boolean isInTransaction() {
    try {
      return !sql.connection().getAutoCommit();
    } catch (SQLException closed) {
      return false;
    }
  }

  private void forgetDeadlock() {
    deadlock = null;
    incident = null;
    deadlockLog.deadlockOver();
  }

  @Override
  public void lockTimedOut(@Nullable Call call, SQLException exception) {
    // With NOWAIT the application has asked for the error, and nothing has waited.
    if (call != null && call.shapes().stream().anyMatch(Shape::neverWaits)) {
      return;
    }
    FailedCall failed = new FailedCall(call, exception, sequence, callBegan);
    metrics.add(Metric.LOCK_TIMEOUTS, failed.table, "", 1);
    Incident timeout = incidents.count(failed, "lock wait timeout", settings.logValues());
    if (timeout != null && timeout.claim()) {
      timeout.details.complete(ReportText.timeout(failed, handling(), settings.logValues()));
      timeout.ended("timed out", true, ReportText.timedOut(failed.table), metrics);
    }
  }

  @Override
  public void waited(TableName table, long nanos, boolean admitted) {
    metrics.add(Metric.GATE_WAITS, table.simpleName(), "", nanos);
    if (!admitted) {
      metrics.add(Metric.GATE_MISSES, table.simpleName(), "", 1);
    }
  }

  @Override
  public void gateChanged(String table, boolean closed) {
    metrics.add(Metric.GATES_CLOSED, table, "", closed ? 1 : -1);
  }

  private String handling() {
    return tactic == null ? "" : ReportText.handling(tactic, tacticReason);
  }

  private static String label(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
