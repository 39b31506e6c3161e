package dev.lockstep.internal.report;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.diagnosis.FailedCall;
import dev.lockstep.internal.metrics.Metric;
import dev.lockstep.internal.transaction.Refusal;
import java.sql.SQLException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One deadlock or serialization failure. Whoever holds it last says, once, what became of it. */
public final class LostTransaction {
  private static final String REACHED = " reached the application.\n  ";

  /** The vendor's exception, which the failed call throws. */
  public final SQLException exception;

  /** Those of the connection that lost it. */
  public final Settings settings;

  /** Whether the commit itself failed, and the server has undone the whole transaction. */
  public final boolean undidCommit;

  private final Loss loss;
  private final @Nullable String table;
  private final @Nullable Incident incident;
  private Refusal refusal = Refusal.EARLIER_FAILURE;
  private String notReplayed = "";
  volatile boolean ended;

  LostTransaction(
      Loss loss,
      FailedCall failed,
      @Nullable Incident incident,
      Settings settings,
      boolean undidCommit) {
    this.loss = loss;
    exception = failed.exception;
    table = failed.table;
    this.incident = incident;
    this.settings = settings;
    this.undidCommit = undidCommit;
  }

  /** Why it was not replayed. */
  public Refusal refusal() {
    return refusal;
  }

  /** Whether its connection has since been told to commit, roll back or close. */
  public boolean hasEnded() {
    return ended;
  }

  void refused(Refusal kind, String reason) {
    refusal = kind;
    notReplayed = "did not replay the transaction: " + reason + ".";
  }

  void healed(int attempts) {
    String times = attempts == 1 ? "once" : attempts + " times";
    String outcome = "replayed the transaction " + times + ", and the application did not see it.";
    conclude(loss.healed, "", "replayed", " was healed.\n  Lockstep " + outcome);
  }

  /** The method is about to be called again. */
  public void rerun(String method) {
    String noun = loss.title.toLowerCase(Locale.ROOT);
    String called = "called " + method + " again, and its caller did not see this " + noun;
    String text = " led to a rerun.\n  Lockstep " + called + ".\n  It " + notReplayed;
    conclude(loss.rerun, "", "rerun", text);
  }

  /** The method is named in {@code lockstep.rerun}, but is not called again. */
  public void notRerun(String method, String obstacle) {
    surfaced("\n  It did not call " + method + " again: " + obstacle + ".");
  }

  void surfaced(String note) {
    String label = refusal.name().toLowerCase(Locale.ROOT);
    conclude(loss.surfaced, label, label + note, REACHED + "Lockstep " + notReplayed + note);
  }

  void observed(Observation observation) {
    if (loss == Loss.DEADLOCK) {
      Metric.OBSERVED.count(table, observation.outcome);
    }
    String text = REACHED + "Without lockstep.observe, Lockstep would have " + observation.text;
    conclude(loss.surfaced, "observed", "observed " + observation.outcome, text);
  }

  private void conclude(Metric metric, String label, String outcome, String text) {
    metric.count(table, label);
    if (incident != null) {
      incident.ended(outcome, metric == loss.surfaced, loss.title + ReportText.on(table) + text);
    }
  }
}
