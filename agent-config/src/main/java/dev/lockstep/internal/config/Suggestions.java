package dev.lockstep.internal.config;

import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes settings for a user to copy, as a settings file takes them. */
public final class Suggestions {
  private static final String SUFFIX = "_writers";

  /** What the suffix leaves of the 64 characters that a gate's name may have. */
  private static final int MAX_STEM = 64 - SUFFIX.length();

  /** What a setting accepts as the name of a table. */
  private static final Pattern NAME =
      Pattern.compile("(?!\\s)[^.,()\\[\\]`'\"*<>\\p{Cntrl}]+(?<!\\s)");

  private Suggestions() {}

  /** A line for each of the tables that lacks {@code prevent}, and would obey it. */
  public static List<String> preventLines(Collection<String> tables, Settings settings) {
    return tables.stream()
        .filter(table -> NAME.matcher(table).matches() && wouldObey(settings.table(null, table)))
        .map(table -> line(table, "prevent", "true"))
        .collect(Collectors.toList());
  }

  private static boolean wouldObey(TableSettings table) {
    return table.allowsTurns() && !table.prevent() && table.gate().name() == null;
  }

  public static String line(String table, String setting, String value) {
    return "lockstep.table."
        + table.replaceAll("[\\\\ =:]", "\\\\$0")
        + "."
        + setting
        + "="
        + value.replace("\\", "\\\\");
  }

  /** A valid name for a new gate, made from a table's. */
  public static String gateName(String table) {
    String stem = table.replaceAll("[^\\p{L}\\p{N}_]", "_");
    int length = Math.min(MAX_STEM, stem.codePointCount(0, stem.length()));
    return stem.substring(0, stem.offsetByCodePoints(0, length)) + SUFFIX;
  }
}
