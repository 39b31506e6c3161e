package dev.lockstep.internal.report;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.diagnosis.Cause;
import dev.lockstep.internal.diagnosis.Cycle;
import dev.lockstep.internal.diagnosis.Diagnosis;
import dev.lockstep.internal.diagnosis.FailedCall;
import dev.lockstep.internal.diagnosis.Participant;
import dev.lockstep.internal.diagnosis.ServerAccount;
import dev.lockstep.internal.diagnosis.StatementSummary;
import dev.lockstep.internal.log.LogText;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Entry;
import dev.lockstep.internal.statement.Value;
import dev.lockstep.internal.transaction.Tactic;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The wording and layout of one report. */
final class ReportText {
  /** A transaction that is open for this many seconds is long. */
  private static final long LONG = 5;

  private static final int MAX_VALUES = 20;

  private final StringBuilder text = new StringBuilder();

  private ReportText() {}

  static String on(@Nullable String table) {
    return table == null ? "" : " on " + table;
  }

  static String replayed(Loss loss, @Nullable String table, int attempts) {
    String times = attempts == 1 ? "once" : attempts + " times";
    String outcome = "replayed the transaction " + times + ", and the application did not see it.";
    return loss.title + on(table) + " was healed.\n  Lockstep " + outcome;
  }

  static String surfaced(Loss loss, @Nullable String table, String reason) {
    String outcome = "did not replay the transaction: " + reason + ".";
    return loss.title + on(table) + " reached the application.\n  Lockstep " + outcome;
  }

  static String observed(Loss loss, @Nullable String table, Observation observation) {
    return loss.title
        + on(table)
        + " reached the application.\n  Without lockstep.observe, Lockstep would have "
        + observation.text;
  }

  static String rerun(Loss loss, @Nullable String table, String reason, String method) {
    String outcome =
        "called " + method + " again, and its caller did not see this " + loss.noun() + ".";
    String why = "\n  It did not replay the transaction: " + reason + ".";
    return loss.title + on(table) + " led to a rerun.\n  Lockstep " + outcome + why;
  }

  static String notRerun(String method, String reason) {
    return "\n  It did not call " + method + " again: " + reason + ".";
  }

  static String timedOut(@Nullable String table) {
    return "Lock wait timeout"
        + on(table)
        + " reached the application.\n  This is not a deadlock, and"
        + " is never replayed: another transaction held a lock for too long.";
  }

  /** What was done with a batch, to follow the word "Lockstep". */
  static String handling(Tactic tactic, String reason) {
    if (tactic == Tactic.PASS) {
      return "sent it as it came, because " + reason;
    }
    return tactic == Tactic.SORT
        ? "sorted the batch"
        : tactic == Tactic.FUSE
            ? "fused the batch, to lock its rows in key order"
            : "locked its rows ahead, in key order";
  }

  static String timeout(FailedCall failed, String handling, boolean showValues) {
    ReportText report = new ReportText();
    report.victim("This transaction locked, in this order:", failed, handling, showValues);
    return report.text.toString();
  }

  static String serialization(
      FailedCall failed, String handling, boolean showValues, String method) {
    ReportText report = new ReportText();
    report.line(
        1,
        "This is not a deadlock: another transaction changed rows after this one's snapshot began.");
    report.victim("This transaction locked, in this order:", failed, handling, showValues);
    report.advice(List.of(), method);
    report.line(1, "In the code: Run the whole transaction again after this error.");
    return report.text.toString();
  }

  static String deadlock(
      FailedCall failed,
      String handling,
      Settings settings,
      Diagnosis diagnosis,
      List<String> lines,
      String method) {
    ReportText report = new ReportText();
    Cause cause = diagnosis.cause;
    // Length alone makes no cycle, but it is what gives one the time to form.
    boolean isLong = diagnosis.seconds >= LONG;
    String title = cause.title + (isLong ? ", and a long transaction. " : ". ");
    String length = isLong ? " One side had been open for " + diagnosis.seconds + " s." : "";
    report.line(1, "Likely cause: " + title + cause.explanation + length);
    report.victim("The victim locked, in this order:", failed, handling, settings.logValues());
    report.others(diagnosis.cycle);
    report.advice(lines, method);
    report.line(1, "In the code: " + cause.advice);
    return report.text
        + (isLong ? " Commit sooner, and do slow work outside the transaction." : "");
  }

  private void victim(String heading, FailedCall failed, String handling, boolean showValues) {
    if (!failed.victim.steps.isEmpty()) {
      line(1, heading);
      steps(failed.victim, failed.statements);
    }
    Call call = failed.call;
    SQLException error = failed.exception;
    String codes = "SQLState " + error.getSQLState() + ", code " + error.getErrorCode();
    line(1, "It failed (" + codes + ") in " + (call == null ? "commit()" : describe(failed, call)));
    line(2, "at " + failed.site);
    if (showValues) {
      if (call != null && call.isSingleStatement()) {
        line(2, "sent as " + withValues(call.entries().get(0)));
      }
      line(2, "with the message " + LogText.shorten(String.valueOf(error.getMessage())));
    }
    if (call != null && !handling.isEmpty()) {
      line(2, "Lockstep " + handling + ".");
    }
  }

  private void others(Cycle cycle) {
    ServerAccount account = cycle.account;
    for (Participant other : cycle.others.values()) {
      line(1, "The other side, in this process, locked:");
      steps(other, List.of());
    }
    if (cycle.others.isEmpty() && account.isPresent()) {
      line(1, "The other side was not in this process.");
    }
    if (account.isPresent()) {
      line(1, "The server's account:");
      account.lines.forEach(line -> line(2, line));
    } else {
      account.lines.forEach(why -> line(1, "There is no account from the server: " + why + "."));
    }
  }

  private static String describe(FailedCall failed, Call call) {
    List<StatementSummary> steps = List.copyOf(failed.victim.steps.keySet());
    int step = failed.statements.isEmpty() ? -1 : steps.indexOf(failed.statements.get(0));
    String statement =
        step >= 0
            ? "step " + (step + 1)
            : call.shapes().stream()
                .findFirst()
                .map(shape -> LogText.shorten(shape.text()))
                .orElse("a call");
    return call.isBatch()
        ? "a batch of " + call.count() + " that starts with " + statement
        : statement;
  }

  private static String withValues(Entry entry) {
    List<String> values = new ArrayList<>();
    Value value;
    while (values.size() < MAX_VALUES && (value = entry.value(values.size() + 1)) != null) {
      values.add(LogText.shorten(String.valueOf(value.object())));
    }
    return LogText.shorten(entry.sql()) + (values.isEmpty() ? "" : " " + values);
  }

  /** The site of a failed statement is given exactly, so where it was first seen is left out. */
  private void steps(Participant side, List<StatementSummary> failed) {
    int number = 1;
    for (Map.Entry<StatementSummary, Long> step : side.steps.entrySet()) {
      StatementSummary statement = step.getKey();
      String tables =
          statement.tables.isEmpty() ? "tables unknown" : String.join(", ", statement.tables);
      String repeats = step.getValue() > 1 ? ", repeatedly" : "";
      line(2, number++ + ". " + tables + repeats + ": " + statement.text);
      if (!failed.contains(statement)) {
        line(2, "   first seen at " + statement.site);
      }
    }
    if (side.overflowed) {
      line(2, "and more, which were not kept");
    }
  }

  private void advice(List<String> lines, String method) {
    if (!lines.isEmpty()) {
      line(1, "To have transactions take turns from the start, for as long as that costs little:");
      lines.forEach(line -> line(2, line));
    }
    if (!method.isEmpty()) {
      line(1, "If this method has no effect outside its transaction, add it to lockstep.rerun:");
      line(2, method);
    }
  }

  private void line(int depth, String line) {
    text.append('\n').append("  ".repeat(depth)).append(line);
  }
}
