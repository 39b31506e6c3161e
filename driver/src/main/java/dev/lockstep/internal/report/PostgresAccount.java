package dev.lockstep.internal.report;

import dev.lockstep.internal.log.Masks;
import dev.lockstep.internal.sql.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The detail and context of PostgreSQL's deadlock error, where the server writes them in English.
 */
final class PostgresAccount implements Account {
  private static final int MAX_WAITS = 16;

  private static final Pattern WAIT =
      Pattern.compile(
          "(?m)^Process (\\d{1,10}) waits for (\\w+) on (.+); blocked by process (\\d{1,10})\\.$");
  private static final Pattern ACTIVITY =
      Pattern.compile("(?m)^while ([a-z ]+) \\(\\d+,\\d+\\)[a-z ]* in relation \"(.+)\"$");

  /** The query by which the server checks a foreign key. */
  private static final Pattern KEY_CHECK =
      Pattern.compile("(?m)^SQL statement \"SELECT 1 FROM .* FOR KEY SHARE OF x\"$");

  private final String text;
  private final List<Long> others = new ArrayList<>();
  private final List<String> lines = new ArrayList<>();
  private boolean onlyRows = true;
  private String activity = "";
  private String relation = "";

  private PostgresAccount(String text) {
    this.text = text;
  }

  /** Returns null if the text shows no cycle. The first wait listed is the victim's. */
  static @Nullable PostgresAccount parse(String text) {
    PostgresAccount account = new PostgresAccount(text);
    Matcher wait = WAIT.matcher(text);
    while (account.lines.size() < MAX_WAITS && wait.find()) {
      account.addWait(Long.parseLong(wait.group(1)), wait.group(2), wait.group(3), wait.group(4));
    }
    Matcher activity = ACTIVITY.matcher(text);
    if (activity.find()) {
      account.activity = activity.group(1);
      account.relation = activity.group(2);
    }
    return account.others.isEmpty() ? null : account;
  }

  private void addWait(long process, String mode, String object, String blocker) {
    boolean victim = lines.isEmpty();
    if (!victim) {
      others.add(process);
    }
    onlyRows &= object.matches("(transaction|tuple|speculative token) .*");
    // An advisory lock's key is the application's own value.
    lines.add(
        "Process "
            + process
            + (victim ? " (the victim)" : "")
            + " waits for "
            + mode
            + " on "
            + object.replaceAll("\\[.*]", "?")
            + "; blocked by process "
            + blocker
            + ".");
  }

  @Override
  public List<Long> others() {
    return others;
  }

  @Override
  public List<String> tables() {
    // The relation may be an index or a partition, for which no setting can be given.
    return List.of();
  }

  @Override
  public long seconds() {
    return 0;
  }

  @Override
  public boolean onlyRows() {
    return onlyRows;
  }

  @Override
  public Cause cause(Evidence evidence) {
    if (!onlyRows) {
      return Cause.UNKNOWN;
    } else if (KEY_CHECK.matcher(text).find()) {
      return Cause.FOREIGN_KEY;
    }
    boolean upsert =
        evidence.loss.statements.stream()
            .anyMatch(statement -> statement.kind == Shape.Kind.UPSERT);
    if (activity.contains("uniqueness") || (activity.contains("inserting index") && !upsert)) {
      return Cause.UNIQUE_KEY;
    }
    // A statement within a trigger or a function waited, for a table that is in no trail.
    return text.contains("\nSQL statement \"") ? Cause.UNKNOWN : TrailDiagnosis.of(evidence, false);
  }

  @Override
  public List<String> describe(boolean showValues) {
    if (showValues) {
      return text.lines().limit(2 * MAX_WAITS).map(Masks::shorten).collect(Collectors.toList());
    }
    List<String> described = new ArrayList<>(lines);
    if (!activity.isEmpty()) {
      described.add("The victim was " + activity + " in relation " + relation + ".");
    }
    return described;
  }
}
