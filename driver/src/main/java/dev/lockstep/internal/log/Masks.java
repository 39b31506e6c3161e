package dev.lockstep.internal.log;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Makes text fit for the log. */
public final class Masks {
  private static final int MAX_CHARS = 300;

  /** No more than this of a statement is read; InnoDB itself prints at most 3,000 characters. */
  private static final int MAX_READ = 4_000;

  private static final Pattern TOKEN =
      Pattern.compile(
          "(?<name>`[^`]*+`|[\\p{L}_$][\\p{L}\\p{N}_$]*+)"
              + "|(?<comment>/\\*.*?\\*/|(?:#|--\\s)[^\\n]*+)"
              + "|(?<value>(?:'[^'\\\\]*+')++|(?:\"[^\"\\\\]*+\")++|\\.?\\d[\\w.]*+(?:(?<=[eE])[-+]\\d++)?)"
              + "|(?<doubt>['\"`]|/\\*)",
          Pattern.DOTALL);

  private static final Pattern BREAKS = Pattern.compile("[\\s\\p{Cntrl}]+");

  private Masks() {}

  /**
   * Puts {@code ?} for each value in a statement that the server quotes. It may be cut off, and the
   * SQL mode of its session is not known, so it ends at the first string whose end is in doubt.
   */
  public static String mySql(String statement) {
    Matcher token = TOKEN.matcher(statement.substring(0, Math.min(statement.length(), MAX_READ)));
    StringBuilder masked = new StringBuilder();
    while (token.find()) {
      if (token.group("doubt") != null) {
        token.appendReplacement(masked, "...");
        return oneLine(masked.toString());
      }
      token.appendReplacement(
          masked, token.group("name") != null ? "$0" : token.group("value") != null ? "?" : " ");
    }
    return oneLine(token.appendTail(masked).toString());
  }

  /** One line of bounded length. */
  public static String shorten(String text) {
    String line = oneLine(text.substring(0, Math.min(text.length(), MAX_READ)));
    // A long statement says most at its ends: its table, and its WHERE.
    return line.length() <= MAX_CHARS
        ? line
        : line.substring(0, MAX_CHARS * 2 / 3)
            + " ... "
            + line.substring(line.length() - MAX_CHARS / 3);
  }

  private static String oneLine(String text) {
    return BREAKS.matcher(text).replaceAll(" ").strip();
  }
}
