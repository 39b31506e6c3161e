package dev.lockstep.internal.report;

import dev.lockstep.internal.contention.StatementSummary;
import dev.lockstep.internal.log.Masks;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Entry;
import dev.lockstep.internal.statement.Value;
import dev.lockstep.internal.transaction.Refusal;
import dev.lockstep.internal.transaction.Tactic;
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
  private final boolean showValues;

  ReportText(boolean showValues) {
    this.showValues = showValues;
  }

  static String on(@Nullable String table) {
    return table == null ? "" : " on " + table;
  }

  static String healed(@Nullable String table, int attempts) {
    return "Deadlock"
        + on(table)
        + " was healed.\n  Lockstep replayed the transaction "
        + (attempts == 1 ? "once" : attempts + " times")
        + ", and the application did not see it.";
  }

  static String surfaced(@Nullable String table, Refusal refusal) {
    return "Deadlock"
        + on(table)
        + " reached the application.\n  Lockstep did not replay the transaction: "
        + refusal.reason()
        + ".";
  }

  static String timedOut(@Nullable String table) {
    return "Lock wait timeout"
        + on(table)
        + " reached the application.\n  This is not a deadlock, and"
        + " is never replayed: another transaction held a lock for too long.";
  }

  static String earlyWarning(
      String first, String second, String site, String reverseSite, Remedy remedy) {
    ReportText report = new ReportText(false);
    report.line(1, first + ", then " + second + " at " + site);
    report.line(1, second + ", then " + first + " at " + reverseSite);
    report.remedy(remedy, Cause.TABLE_ORDER);
    return "Transactions lock "
        + first
        + " and "
        + second
        + " in opposite orders, and will deadlock if they meet on the same rows."
        + report.text;
  }

  String timeout(Loss loss) {
    victim("This transaction locked, in this order:", loss);
    return text.toString();
  }

  /** {@code noAccount} says why there is no account, where the server keeps one. */
  String deadlock(
      Evidence evidence, @Nullable Account account, String noAccount, Cause cause, Remedy remedy) {
    long seconds = account == null ? 0 : account.seconds();
    for (Side side : evidence.sides()) {
      seconds = Math.max(seconds, side.seconds);
    }
    cause(cause, seconds);
    victim("The victim locked, in this order:", evidence.loss);
    for (Side other : evidence.others.values()) {
      line(
          1,
          evidence.proven
              ? "The other side, in this process, locked:"
              : "Probably the other side, as no other transaction of this process fits:");
      steps(other, List.of());
    }
    if (evidence.others.isEmpty()) {
      line(1, "The other side was not identified in this process.");
    }
    if (account != null) {
      line(1, "The server's account:");
      account.describe(showValues).forEach(line -> line(2, line));
    } else if (!noAccount.isEmpty()) {
      line(1, "There is no account from the server: " + noAccount + ".");
    }
    remedy(remedy, cause);
    if (seconds >= LONG) {
      text.append(" Commit sooner, and do slow work outside the transaction.");
    }
    return text.toString();
  }

  /** Length alone makes no cycle, but it is what gives one the time to form. */
  private void cause(Cause cause, long seconds) {
    String length = "One side had been open for " + seconds + " s.";
    if (seconds < LONG) {
      line(1, "Likely cause: " + cause.title + ". " + cause.explanation);
    } else {
      line(
          1,
          "Likely cause: "
              + cause.title
              + ", and a long transaction. "
              + cause.explanation
              + " "
              + length);
    }
  }

  private void victim(String heading, Loss loss) {
    if (!loss.victim.steps.isEmpty()) {
      line(1, heading);
      steps(loss.victim, loss.statements);
    }
    Call call = loss.call;
    line(
        1,
        "It failed (SQLState "
            + loss.exception.getSQLState()
            + ", code "
            + loss.exception.getErrorCode()
            + ") in "
            + (call == null ? "commit()" : failedCall(loss, call)));
    line(2, "at " + loss.site);
    if (showValues) {
      if (call != null && call.isSingleStatement()) {
        line(2, "sent as " + withValues(call.entries().get(0)));
      }
      line(2, "with the message " + Masks.shorten(String.valueOf(loss.exception.getMessage())));
    }
    if (loss.tactic != null) {
      line(2, "Lockstep " + deed(loss.tactic, loss.tacticReason) + ".");
    }
  }

  private static String failedCall(Loss loss, Call call) {
    int step =
        loss.statements.isEmpty()
            ? -1
            : List.copyOf(loss.victim.steps.keySet()).indexOf(loss.statements.get(0));
    String statement =
        step >= 0
            ? "step " + (step + 1)
            : call.shapes().stream()
                .findFirst()
                .map(shape -> Masks.shorten(shape.text()))
                .orElse("a call");
    return call.isBatch()
        ? "a batch of " + call.count() + " that starts with " + statement
        : statement;
  }

  private static String deed(Tactic tactic, String reason) {
    if (tactic == Tactic.SORT) {
      return "sorted the batch";
    }
    return tactic == Tactic.LOCK_AHEAD
        ? "locked its rows ahead, in key order"
        : "sent it as it came, because " + reason;
  }

  private static String withValues(Entry entry) {
    List<String> values = new ArrayList<>();
    Value value;
    while (values.size() < MAX_VALUES && (value = entry.value(values.size() + 1)) != null) {
      values.add(Masks.shorten(String.valueOf(value.object())));
    }
    return Masks.shorten(entry.sql()) + (values.isEmpty() ? "" : " " + values);
  }

  /** The site of a failed statement is given exactly, so its first sighting is left out. */
  private void steps(Side side, List<StatementSummary> failed) {
    int number = 1;
    for (Map.Entry<StatementSummary, Long> step : side.steps.entrySet()) {
      StatementSummary statement = step.getKey();
      String tables =
          statement.tables.isEmpty() ? "tables unknown" : String.join(", ", statement.tables);
      line(
          2,
          number++
              + ". "
              + tables
              + (step.getValue() > 1 ? ", repeatedly" : "")
              + ": "
              + statement.text);
      if (!failed.contains(statement)) {
        line(2, "   first seen at " + statement.site);
      }
    }
    if (side.overflowed) {
      line(2, "and more, which were not kept");
    }
  }

  private void remedy(Remedy remedy, Cause cause) {
    if (remedy.lines.isEmpty()) {
      line(1, "No setting would prevent it: " + remedy.summary + ".");
    } else {
      line(1, "To prevent it, " + remedy.summary + ":");
      remedy.lines.forEach(line -> line(2, line));
    }
    if (!remedy.caveat.isEmpty()) {
      line(1, remedy.caveat);
    }
    line(1, "In the code: " + cause.change);
  }

  private void line(int depth, String line) {
    text.append('\n').append("  ".repeat(depth)).append(line);
  }
}
