package dev.lockstep.internal.report;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.log.Faults;
import dev.lockstep.internal.metrics.Metric;
import dev.lockstep.internal.metrics.Metrics;
import dev.lockstep.internal.transaction.Refusal;
import java.sql.SQLException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A deadlock or serialization failure that was not replayed. Whoever holds it last says, once, what
 * became of it.
 */
public final class UnhealedDeadlock {
  /** The vendor's exception, which the failed call throws. */
  public final SQLException exception;

  public final Refusal refusal;

  /** Those of the connection that lost it. */
  public final Settings settings;

  /** Whether the commit itself failed, and the server has undone the whole transaction. */
  public final boolean undidCommit;

  private final Loss loss;
  private final String reason;
  private final @Nullable String table;
  private final Metrics metrics;
  private final @Nullable Incident incident;
  private volatile boolean transactionEnded;

  UnhealedDeadlock(
      Loss loss,
      SQLException exception,
      Refusal refusal,
      String reason,
      Settings settings,
      boolean undidCommit,
      @Nullable String table,
      Metrics metrics,
      @Nullable Incident incident) {
    this.loss = loss;
    this.exception = exception;
    this.refusal = refusal;
    this.reason = reason;
    this.settings = settings;
    this.undidCommit = undidCommit;
    this.table = table;
    this.metrics = metrics;
    this.incident = incident;
  }

  /** Whether its connection has since been told to commit, roll back or close. */
  public boolean hasTransactionEnded() {
    return transactionEnded;
  }

  void transactionEnded() {
    transactionEnded = true;
  }

  /** The method is about to be called again. */
  public void rerun(String method) {
    String headline = ReportText.rerun(loss, table, reason, method);
    Faults.guard(() -> conclude(loss.rerun, "", "rerun", headline));
  }

  /** The method is named in {@code lockstep.rerun}, but is not called again. */
  public void notRerun(String method, String obstacle) {
    Faults.guard(() -> surfaced(ReportText.notRerun(method, obstacle)));
  }

  void surfaced(String note) {
    String label = refusal.name().toLowerCase(Locale.ROOT);
    conclude(loss.surfaced, label, label + note, ReportText.surfaced(loss, table, reason) + note);
  }

  private void conclude(Metric metric, String label, String outcome, String headline) {
    metrics.add(metric, table, label, 1);
    if (incident != null) {
      incident.ended(outcome, metric == loss.surfaced, headline, metrics);
    }
  }
}
