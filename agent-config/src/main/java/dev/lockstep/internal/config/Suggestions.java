package dev.lockstep.internal.config;

/** Writes settings for a user to copy, as a settings file takes them. */
public final class Suggestions {
  private static final String SUFFIX = "_writers";

  /** What the suffix leaves of the 64 characters that a gate's name may have. */
  private static final int MAX_STEM = 64 - SUFFIX.length();

  private Suggestions() {}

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
