package dev.lockstep.internal.report;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.diagnosis.DeadlockLog;
import dev.lockstep.internal.diagnosis.Diagnosis;
import dev.lockstep.internal.diagnosis.FailedCall;
import dev.lockstep.internal.diagnosis.LockSequence;
import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.Undone;
import dev.lockstep.internal.log.Faults;
import dev.lockstep.internal.metrics.Metric;
import dev.lockstep.internal.metrics.Metrics;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.trace.PathId;
import dev.lockstep.internal.trace.Recorder;
import dev.lockstep.internal.transaction.Listener;
import dev.lockstep.internal.transaction.Refusal;
import dev.lockstep.internal.transaction.Tactic;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Counts and reports one connection's events. Its session calls it from one thread at a time. */
public final class Reporter implements Listener {
  private final Transaction transaction;
  private final Settings settings;
  private final Recorder recorder;
  private final Incidents incidents;
  private final DeadlockLog deadlockLog;

  private boolean open;
  private long began;

  /** What Order did with the running call. */
  private @Nullable Tactic tactic;

  private String tacticReason = "";

  /** The loss whose outcome is awaited. */
  private @Nullable LostTransaction lost;

  /** This transaction's last loss, if a method may be called again for it. */
  private @Nullable LostTransaction claimed;

  /** Sends no query. */
  public Reporter(Transaction transaction, Settings settings) {
    this.transaction = transaction;
    this.settings = settings;
    recorder = transaction.recorder();
    incidents = Incidents.of(transaction.dialect().server());
    deadlockLog = transaction.dialect().deadlockLog();
    Metrics.SHARED.connected();
    Faults.guard(() -> Rerunners.warnOfUnwatched(settings));
  }

  @Override
  public void running(Call call) {
    tactic = null;
    if (!open) {
      open = true;
      began = recorder.callBegan();
      Metrics.SHARED.inUse(began);
    }
  }

  @Override
  public void ordered(Tactic chosen, String reason) {
    tactic = chosen;
    tacticReason = reason;
  }

  @Override
  public boolean wasOrdered() {
    return tactic != null && tactic != Tactic.PASS;
  }

  @Override
  public void ended() {
    open = false;
    if (claimed != null) {
      claimed.ended = true;
      claimed = null;
    }
    LockSequence finished = recorder.sequence();
    if (finished != null) {
      long took = System.nanoTime() - began;
      Metric.TRANSACTIONS.add(null, "", took);
      finished.tables.forEach(
          table -> Metrics.SHARED.addToTable(Metric.TRANSACTIONS, table, "", took));
    }
  }

  @Override
  public void deadlocked(@Nullable Call call, SQLException exception) {
    Faults.guard(() -> lose(Loss.DEADLOCK, call, exception));
    deadlockLog.deadlockOver();
  }

  @Override
  public void failedToSerialize(@Nullable Call call, SQLException exception) {
    Faults.guard(() -> lose(Loss.SERIALIZATION, call, exception));
  }

  private void lose(Loss loss, @Nullable Call call, SQLException exception) {
    lost = null;
    FailedCall failed = new FailedCall(call, exception, recorder.sequence(), recorder.callBegan());
    loss.met.count(failed.table, "");
    Incident incident = incidents.count(failed, loss.title, settings.logValues());
    boolean undidCommit =
        call == null && transaction.dialect().undoneBy(Failure.DEADLOCK) != Undone.STATEMENT;
    lost = new LostTransaction(loss, failed, incident, settings, undidCommit);
    if (incident != null) {
      incident.explainOnce(() -> explain(loss, failed));
    }
  }

  /** The advice is what Lockstep learns by itself, so that of different hosts never conflicts. */
  private String explain(Loss loss, FailedCall failed) {
    PathId path = recorder.pathId();
    String running = path == null ? "" : path.runningMethod();
    String method = settings.rerun().stream().anyMatch(set -> set.matches(running)) ? "" : running;
    List<String> tables = new ArrayList<>(failed.victim.tables);
    // Code that only inserts takes no turn until it has lost a deadlock itself.
    tables.removeIf(table -> loss != Loss.DEADLOCK || failed.victim.onlyInserts(table));
    Metrics.SHARED.suspects.add(tables, method);
    if (loss != Loss.DEADLOCK) {
      return text(failed).serialization(method);
    }
    Diagnosis diagnosis =
        deadlockLog.diagnose(failed, recorder.history::sequencesOf, settings.logValues());
    return text(failed).deadlock(diagnosis, tables, method);
  }

  @Override
  public void healed(int attempts) {
    conclude(last -> last.healed(attempts));
  }

  @Override
  public void surfaced(Refusal refusal, String reason) {
    conclude(
        last -> {
          last.refused(refusal, reason);
          if (!settings.rerun().isEmpty() && isInTransaction() && Rerunners.offer(last)) {
            claimed = last;
          } else {
            last.surfaced("");
          }
        });
  }

  @Override
  public void observed(@Nullable Call call, @Nullable Refusal refusal) {
    conclude(
        last -> last.observed(Observation.of(call, refusal, recorder.hadLostBefore(), settings)));
  }

  private void conclude(Consumer<LostTransaction> outcome) {
    LostTransaction last = lost;
    lost = null;
    deadlockLog.deadlockOver();
    if (last != null) {
      Faults.guard(() -> outcome.accept(last));
    }
  }

  private boolean isInTransaction() {
    try {
      return !transaction.sql().connection().getAutoCommit();
    } catch (SQLException closed) {
      return false;
    }
  }

  @Override
  public void lockTimedOut(@Nullable Call call, SQLException exception) {
    // With NOWAIT the application has asked for the error, and nothing has waited.
    if (call == null || call.shapes().stream().noneMatch(Shape::neverWaits)) {
      Faults.guard(
          () ->
              timedOut(new FailedCall(call, exception, recorder.sequence(), recorder.callBegan())));
    }
  }

  private void timedOut(FailedCall failed) {
    Metric.LOCK_TIMEOUTS.count(failed.table, "");
    Incident incident = incidents.count(failed, "Lock wait timeout", settings.logValues());
    if (incident != null) {
      incident.explainOnce(text(failed)::timeout);
      incident.ended("timed out", true, ReportText.timedOut(failed.table));
    }
  }

  private ReportText text(FailedCall failed) {
    return new ReportText(failed, settings, tactic, tacticReason);
  }
}
