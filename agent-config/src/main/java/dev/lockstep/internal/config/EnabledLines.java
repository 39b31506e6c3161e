package dev.lockstep.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the {@code enabled} lines of a file that has a mistake, whatever else is wrong with it. */
final class EnabledLines {
  private static final Pattern COMMENT = Pattern.compile("(#|!|;|//).*");

  /** It need not start its line: text appended to a file may join the last one. */
  private static final Pattern ENABLED =
      Pattern.compile(
          "lockstep\\.(?:table\\.([^\\s=:]{1,300})\\.)?enabled[\\h=:]++[\"']?(true|false)\\b");

  private EnabledLines() {}

  /** Of several lines with one key, it gives the last. */
  static List<SettingLine> in(byte[] file, String source) {
    // Windows PowerShell appends UTF-16, which puts a zero after each letter.
    String text = new String(file, UTF_8).replace("\0", "").toLowerCase(Locale.ROOT);
    List<SettingLine> lines = new ArrayList<>();
    for (Matcher found = ENABLED.matcher(COMMENT.matcher(text).replaceAll("")); found.find(); ) {
      String table = found.group(1);
      if (table == null || TableKey.isValid(table)) {
        SettingLine line = new SettingLine(Setting.ENABLED, table, found.group(2), source);
        lines.removeIf(line::hasKeyOf);
        lines.add(line);
      }
    }
    return lines;
  }
}
