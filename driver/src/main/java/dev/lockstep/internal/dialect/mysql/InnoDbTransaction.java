package dev.lockstep.internal.dialect.mysql;

import dev.lockstep.internal.log.LogText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One transaction of a deadlock in InnoDB's status. */
final class InnoDbTransaction {
  private static final int MAX_LOCKS_SHOWN = 4;

  private static final Pattern ACTIVE =
      Pattern.compile("TRANSACTION (\\w+), ACTIVE (?:\\(PREPARED\\) )?(\\d{1,18}) sec");
  private static final Pattern THREAD =
      Pattern.compile("(?:MySQL|MariaDB) thread id (\\d{1,18}), .*?query id (\\d+)");
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?<name>`[^`]*+`|[\\p{L}_$][\\p{L}\\p{N}_$]*+)"
              + "|(?<comment>/\\*.*?\\*/|(?:#|--\\s)[^\\n]*+)"
              + "|(?<value>(?:'[^'\\\\]*+')++|(?:\"[^\"\\\\]*+\")++|\\.?\\d[\\w.]*+(?:(?<=[eE])[-+]\\d++)?)"
              + "|(?<doubt>['\"`]|/\\*)",
          Pattern.DOTALL);

  String id = "";
  long session = -1;
  String query = "";
  long seconds;

  /** Only those that are in another's way; MySQL 5.7 lists none for the first transaction. */
  final List<InnoDbLock> holds = new ArrayList<>();

  @Nullable InnoDbLock wants;

  /** As the server has it, with its values. InnoDB prints at most 3,000 characters. */
  private final StringBuilder statement = new StringBuilder();

  /** Reads one of the lines that come before its locks. */
  void read(String line) {
    Matcher active = ACTIVE.matcher(line);
    Matcher thread = THREAD.matcher(line);
    if (session >= 0) {
      statement.append(line).append('\n');
    } else if (active.lookingAt()) {
      id = active.group(1);
      seconds = Long.parseLong(active.group(2));
    } else if (thread.lookingAt()) {
      session = Long.parseLong(thread.group(1));
      query = thread.group(2);
    }
  }

  /** Whether the statement has one of these words, outside its literals. */
  boolean mentions(String... words) {
    String any = Arrays.stream(words).map(Pattern::quote).collect(Collectors.joining("|"));
    return Pattern.compile("(?iU)(?<![\\w$])(" + any + ")(?![\\w$])").matcher(masked()).find();
  }

  boolean startsWith(String... verbs) {
    return Arrays.stream(verbs).anyMatch(masked().toUpperCase(Locale.ROOT)::startsWith);
  }

  void describe(List<String> lines, boolean victim, boolean showValues) {
    String text = LogText.shorten(showValues ? statement.toString() : masked());
    lines.add("Thread " + session + (victim ? " (the victim)" : "") + ": " + text);
    holds.stream()
        .map(lock -> (lock.waiting ? "  is queued for " : "  holds ") + lock.describe(showValues))
        .distinct()
        .limit(MAX_LOCKS_SHOWN)
        .forEach(lines::add);
    if (wants != null) {
      lines.add("  wants " + wants.describe(showValues));
    }
  }

  /**
   * The statement with {@code ?} for each value. It may be cut off, and the SQL mode of its session
   * is not known, so it ends at the first string whose end is in doubt.
   */
  String masked() {
    Matcher token =
        TOKEN.matcher(statement.substring(0, Math.min(statement.length(), LogText.MAX_READ)));
    StringBuilder masked = new StringBuilder();
    while (token.find()) {
      if (token.group("doubt") != null) {
        token.appendReplacement(masked, "...");
        return LogText.oneLine(masked.toString());
      }
      token.appendReplacement(
          masked, token.group("name") != null ? "$0" : token.group("value") != null ? "?" : " ");
    }
    return LogText.oneLine(token.appendTail(masked).toString());
  }
}
