package dev.lockstep.internal.dialect.postgresql;

import static java.util.stream.Collectors.toList;

import dev.lockstep.internal.diagnosis.Cause;
import dev.lockstep.internal.diagnosis.Cycle;
import dev.lockstep.internal.diagnosis.DeadlockLog;
import dev.lockstep.internal.diagnosis.Diagnosis;
import dev.lockstep.internal.diagnosis.FailedCall;
import dev.lockstep.internal.diagnosis.LockSequence;
import dev.lockstep.internal.diagnosis.SequenceAnalysis;
import dev.lockstep.internal.diagnosis.ServerAccount;
import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.VendorObject;
import dev.lockstep.internal.log.LogText;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.sql.Shape;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the detail and context of a deadlock error, where the server writes them in English. */
final class PostgresDeadlockLog implements DeadlockLog {
  private static final int MAX_WAITS = 16;

  /** How far down a chain of exceptions the server's error is looked for. */
  private static final int MAX_LINKS = 16;

  private static final Pattern WAIT =
      Pattern.compile(
          "(?m)^Process (\\d{1,10}) waits for (\\w+) on (.+); blocked by process (\\d{1,10})\\.$");
  private static final Pattern ACTIVITY =
      Pattern.compile("(?m)^while ([a-z ]+) \\(\\d+,\\d+\\)[a-z ]* in relation \"(.+)\"$");

  /** The query by which the server checks a foreign key. */
  private static final Pattern KEY_CHECK =
      Pattern.compile("(?m)^SQL statement \"SELECT 1 FROM .* FOR KEY SHARE OF x\"$");

  private final QueryRunner sql;

  PostgresDeadlockLog(QueryRunner sql, Dialect unused) {
    this.sql = sql;
  }

  @Override
  public long sessionId() {
    VendorObject driver = VendorObject.unwrap(sql.connection(), "org.postgresql.PGConnection");
    VendorObject id = driver.call("getBackendPID");
    return id.isPresent() ? Long.parseLong(id.orElse("")) : NO_SESSION;
  }

  @Override
  public Diagnosis diagnose(
      FailedCall failed, LongFunction<List<LockSequence>> sessions, boolean showValues) {
    String text = detailAndContext(failed.exception);
    ServerAccount account = account(text, showValues);
    if (!account.isPresent()) {
      return NONE.diagnose(failed, sessions, showValues);
    }
    Cycle cycle = new Cycle(failed, sessions, account, false);
    return new Diagnosis(cycle, cause(text, failed, cycle));
  }

  private static String detailAndContext(SQLException exception) {
    Throwable link = exception;
    for (int i = 0; link != null && i < MAX_LINKS; i++) {
      VendorObject error = new VendorObject(link).call("getServerErrorMessage");
      if (error.call("getSQLState").orElse("").equals("40P01")) {
        return error.call("getDetail").orElse("") + "\n" + error.call("getWhere").orElse("");
      }
      link = link.getCause();
    }
    return "";
  }

  /** The first wait listed is the victim's. */
  private static ServerAccount account(String text, boolean showValues) {
    List<Long> others = new ArrayList<>();
    List<String> lines = new ArrayList<>();
    boolean onlyRows = true;
    Matcher wait = WAIT.matcher(text);
    while (lines.size() < MAX_WAITS && wait.find()) {
      // An advisory lock's key is one of the application's values.
      String line = wait.group().replaceAll("\\[.*]", "?");
      if (lines.isEmpty()) {
        line = line.replaceFirst(" waits", " (the victim) waits");
      } else {
        others.add(Long.parseLong(wait.group(1)));
      }
      lines.add(line);
      onlyRows &= wait.group(3).matches("(transaction|tuple|speculative token) .*");
    }
    Matcher activity = ACTIVITY.matcher(text);
    if (showValues) {
      lines = text.lines().limit(2 * MAX_WAITS).map(LogText::shorten).collect(toList());
    } else if (activity.find()) {
      lines.add("The victim was " + activity.group(1) + " in relation " + activity.group(2) + ".");
    }
    // No table is named: the relation may be an index or a partition, which can have no setting.
    return new ServerAccount(lines, onlyRows, List.of(), others, 0);
  }

  private static Cause cause(String text, FailedCall failed, Cycle cycle) {
    if (!cycle.account.onlyRows) {
      return Cause.UNKNOWN;
    } else if (KEY_CHECK.matcher(text).find()) {
      return Cause.FOREIGN_KEY;
    }
    String activity =
        ACTIVITY.matcher(text).results().findFirst().map(found -> found.group(1)).orElse("");
    boolean upsert = failed.statements.stream().anyMatch(each -> each.kind == Shape.Kind.UPSERT);
    if (activity.contains("uniqueness") || (activity.contains("inserting index") && !upsert)) {
      return Cause.UNIQUE_KEY;
    }
    // A statement within a trigger or a function waited, for a table that is in no lock sequence.
    return text.contains("\nSQL statement \"")
        ? Cause.UNKNOWN
        : SequenceAnalysis.cause(failed, cycle);
  }
}
