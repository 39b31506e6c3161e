package dev.lockstep.internal.log;

import java.util.regex.Pattern;

/** Makes text fit for one line of the log. */
public final class LogText {
  /** No more than this of a text is read. */
  public static final int MAX_READ = 4_000;

  private static final int MAX_CHARS = 300;
  private static final Pattern BREAKS = Pattern.compile("[\\s\\p{Cntrl}]+");

  private LogText() {}

  /** One line of bounded length. It keeps both ends, where a statement has its table and WHERE. */
  public static String shorten(String text) {
    String line = oneLine(text.substring(0, Math.min(text.length(), MAX_READ)));
    return line.length() <= MAX_CHARS
        ? line
        : line.substring(0, MAX_CHARS * 2 / 3)
            + " ... "
            + line.substring(line.length() - MAX_CHARS / 3);
  }

  public static String oneLine(String text) {
    return BREAKS.matcher(text).replaceAll(" ").strip();
  }
}
