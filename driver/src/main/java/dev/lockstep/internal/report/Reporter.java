package dev.lockstep.internal.report;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.config.Suggestions;
import dev.lockstep.internal.diagnosis.DeadlockLog;
import dev.lockstep.internal.diagnosis.Diagnosis;
import dev.lockstep.internal.diagnosis.FailedCall;
import dev.lockstep.internal.diagnosis.LockSequence;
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
import dev.lockstep.internal.trace.Recorder;
import dev.lockstep.internal.transaction.Cure;
import dev.lockstep.internal.transaction.Listener;
import dev.lockstep.internal.transaction.Refusal;
import dev.lockstep.internal.transaction.Tactic;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Counts and reports one connection's events. Its session calls it from one thread at a time. */
final class Reporter implements Listener {
  private static final Log log = Log.of("report");

  private final QueryRunner sql;
  private final Dialect dialect;
  private final Settings settings;
  private final Metrics metrics;
  private final String server;
  private final Recorder recorder;
  private final Incidents incidents;
  private final DeadlockLog deadlockLog;

  private boolean open;
  private long began;

  /** What Order did with the running call. */
  private @Nullable Tactic tactic;

  private String tacticReason = "";

  /** The table and the incident of the deadlock whose outcome is awaited. */
  private @Nullable String deadlockTable;

  private @Nullable Incident incident;

  private @Nullable SQLException deadlock;
  private boolean deadlockInCommit;
  private Loss loss = Loss.DEADLOCK;

  /** This transaction's last deadlock, if a method may be called again for it. */
  private @Nullable UnhealedDeadlock claimed;

  Reporter(Transaction transaction, Settings settings, Metrics metrics) {
    sql = transaction.sql();
    dialect = transaction.dialect();
    this.settings = settings;
    this.metrics = metrics;
    server = dialect.server();
    recorder = transaction.recorder();
    incidents = Incidents.of(server);
    deadlockLog = dialect.deadlockLog();
  }

  @Override
  public void running(Call call) {
    tactic = null;
    if (!open) {
      open = true;
      began = recorder.callBegan();
      metrics.inUse(began);
    }
  }

  @Override
  public boolean wasOrdered() {
    return tactic != null && tactic != Tactic.PASS;
  }

  @Override
  public void ended() {
    if (claimed != null) {
      claimed.transactionEnded();
      claimed = null;
    }
    LockSequence finished = recorder.sequence();
    open = false;
    if (finished == null) {
      return;
    }
    long now = System.nanoTime();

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
  public void fused(TableName table) {
    metrics.add(Metric.FUSED, table.simpleName(), "", 1);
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
    FailedCall failed = lost(Loss.DEADLOCK, call, exception);
    metrics.add(Metric.DEADLOCKS, failed.table, "", 1);
    incident = incidents.count(failed, "deadlock", settings.logValues());
    if (incident != null && incident.claim()) {
      explain(incident, failed);
    }
    deadlockLog.deadlockOver();
  }

  @Override
  public void failedToSerialize(@Nullable Call call, SQLException exception) {
    FailedCall failed = lost(Loss.SERIALIZATION, call, exception);
    metrics.add(Metric.SERIALIZATION_FAILURES, failed.table, "", 1);
    incident = incidents.count(failed, loss.noun(), settings.logValues());
    if (incident != null && incident.claim()) {
      String method = new Advice(settings).methodToRerun(recorder.pathId());
      metrics.suspects.add(List.of(), method);
      incident.details.complete(
          ReportText.serialization(failed, handling(), settings.logValues(), method));
    }
  }

  private FailedCall lost(Loss kind, @Nullable Call call, SQLException exception) {
    loss = kind;
    incident = null;
    deadlock = exception;
    deadlockInCommit = call == null;
    FailedCall failed = new FailedCall(call, exception, recorder.sequence(), recorder.callBegan());
    deadlockTable = failed.table;
    return failed;
  }

  private void explain(Incident fresh, FailedCall failed) {
    String details = "";
    try {
      Diagnosis diagnosis =
          deadlockLog.diagnose(failed, recorder.history::sequencesOf, settings.logValues());
      List<String> tables = Advice.tablesToPrevent(failed.victim);
      String method = new Advice(settings).methodToRerun(recorder.pathId());
      metrics.suspects.add(tables, method);
      List<String> lines = Suggestions.preventLines(tables, settings);
      details = ReportText.deadlock(failed, handling(), settings, diagnosis, lines, method);
    } finally {
      fresh.details.complete(details);
    }
  }

  @Override
  public void healed(int attempts) {
    metrics.add(loss.healed, deadlockTable, "", 1);
    if (incident != null) {
      incident.ended(
          "replayed", false, ReportText.replayed(loss, deadlockTable, attempts), metrics);
    }
    forgetDeadlock();
  }

  @Override
  public void surfaced(Refusal refusal, String reason) {
    boolean undidCommit =
        deadlockInCommit && dialect.undoneBy(Failure.DEADLOCK) != Undone.STATEMENT;
    UnhealedDeadlock unhealed =
        new UnhealedDeadlock(
            loss,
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

  @Override
  public void observed(@Nullable Call call, @Nullable Refusal refusal) {
    Observation observation = Observation.of(call, refusal, recorder.hadLostBefore(), settings);
    String outcome = label(observation.outcome);
    metrics.add(loss.surfaced, deadlockTable, "observed", 1);
    if (loss == Loss.DEADLOCK) {
      metrics.add(Metric.OBSERVED, deadlockTable, outcome, 1);
    }
    if (incident != null) {
      incident.ended(
          "observed " + outcome,
          true,
          ReportText.observed(loss, deadlockTable, observation),
          metrics);
    }
    forgetDeadlock();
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
    FailedCall failed = new FailedCall(call, exception, recorder.sequence(), recorder.callBegan());
    metrics.add(Metric.LOCK_TIMEOUTS, failed.table, "", 1);
    Incident timeout = incidents.count(failed, "lock wait timeout", settings.logValues());
    if (timeout != null && timeout.claim()) {
      timeout.details.complete(ReportText.timeout(failed, handling(), settings.logValues()));
      timeout.ended("timed out", true, ReportText.timedOut(failed.table), metrics);
    }
  }

  @Override
  public void waited(String table, long nanos, boolean admitted) {
    metrics.add(Metric.GATE_WAITS, table, "", nanos);
    if (!admitted) {
      metrics.add(Metric.GATE_MISSES, table, "", 1);
    }
  }

  @Override
  public void gatesClosed(String table, int change) {
    metrics.add(Metric.GATES_CLOSED, table, "", change);
  }

  @Override
  public void cured(String table, Cure cure) {
    metrics.add(Metric.CURES, table, label(cure), 1);
  }

  @Override
  public void learned(String table, Cure cure) {
    metrics.add(Metric.LEARNED, table, label(cure), 1);
  }

  private String handling() {
    return tactic == null ? "" : ReportText.handling(tactic, tacticReason);
  }

  private static String label(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
