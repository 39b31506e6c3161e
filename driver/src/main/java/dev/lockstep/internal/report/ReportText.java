package dev.lockstep.internal.report;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.config.Suggestions;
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
  private final FailedCall failed;
  private final Settings settings;

  /** What was done with the batch, to follow the word "Lockstep"; or nothing. */
  private final String handling;

  ReportText(FailedCall failed, Settings settings, @Nullable Tactic tactic, String reason) {
    this.failed = failed;
    this.settings = settings;
    handling = tactic == null ? "" : handling(tactic, reason);
  }

  static String on(@Nullable String table) {
    return table == null ? "" : " on " + table;
  }

  static String timedOut(@Nullable String table) {
    return "Lock wait timeout"
        + on(table)
        + " reached the application.\n  This is not a deadlock, and"
        + " is never replayed: another transaction held a lock for too long.";
  }

  private static String handling(Tactic tactic, String reason) {
    if (tactic == Tactic.PASS) {
      return "sent it as it came, because " + reason;
    }
    return tactic == Tactic.SORT
        ? "sorted the batch"
        : tactic == Tactic.FUSE
            ? "fused the batch, to lock its rows in key order"
            : "locked its rows ahead, in key order";
  }

  String timeout() {
    victim("This transaction");
    return text.toString();
  }

  String serialization(String method) {
    line(
        1,
        "This is not a deadlock: another transaction changed rows after this one's snapshot began.");
    victim("This transaction");
    advice(List.of(), method);
    line(1, "In the code: Run the whole transaction again after this error.");
    return text.toString();
  }

  /**
   * The tables are those on which {@code prevent} could help, and the method is for {@code rerun}.
   */
  String deadlock(Diagnosis diagnosis, List<String> tables, String method) {
    Cause cause = diagnosis.cause;
    // Length alone makes no cycle, but it is what gives one the time to form.
    boolean isLong = diagnosis.seconds >= LONG;
    String title = cause.title + (isLong ? ", and a long transaction. " : ". ");
    String length = isLong ? " One side had been open for " + diagnosis.seconds + " s." : "";
    line(1, "Likely cause: " + title + cause.explanation + length);
    victim("The victim");
    others(diagnosis.cycle);
    advice(Suggestions.preventLines(tables, settings), method);
    line(1, "In the code: " + cause.advice);
    return text + (isLong ? " Commit sooner, and do slow work outside the transaction." : "");
  }

  private void victim(String name) {
    if (!failed.victim.steps.isEmpty()) {
      line(1, name + " locked, in this order:");
      steps(failed.victim, failed.statements);
    }
    Call call = failed.call;
    SQLException error = failed.exception;
    String codes = "SQLState " + error.getSQLState() + ", code " + error.getErrorCode();
    line(1, "It failed (" + codes + ") in " + (call == null ? "commit()" : describe(call)));
    line(2, "at " + failed.site);
    if (settings.logValues()) {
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

  private String describe(Call call) {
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
  private void steps(Participant side, List<StatementSummary> failing) {
    int number = 1;
    for (Map.Entry<StatementSummary, Long> step : side.steps.entrySet()) {
      StatementSummary statement = step.getKey();
      String tables =
          statement.tables.isEmpty() ? "tables unknown" : String.join(", ", statement.tables);
      String repeats = step.getValue() > 1 ? ", repeatedly" : "";
      line(2, number++ + ". " + tables + repeats + ": " + statement.text);
      if (!failing.contains(statement)) {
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
