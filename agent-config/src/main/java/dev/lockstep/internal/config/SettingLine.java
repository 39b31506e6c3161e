package dev.lockstep.internal.config;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One key and its value from one source, checked against the registry. */
final class SettingLine {
  final Setting<?> setting;

  /** In lower case; null for a global setting. */
  final @Nullable String table;

  final String text;
  private final String origin;

  SettingLine(Setting<?> setting, @Nullable String table, String text, String origin) {
    this.setting = setting;
    this.table = table;
    this.text = text;
    this.origin = origin;
  }

  static List<SettingLine> parseAll(Map<String, String> values, String source)
      throws SettingsException {
    List<SettingLine> entries = new ArrayList<>();
    Map<String, SettingLine> byKey = new HashMap<>();
    for (Map.Entry<String, String> value : values.entrySet()) {
      String written = tidy(value.getKey());
      String key = written.toLowerCase(Locale.ROOT);
      SettingLine entry = parse(key, tidy(value.getValue()), written + " in " + source);
      SettingLine twin = byKey.put(key, entry);
      if (twin != null && !twin.text.equalsIgnoreCase(entry.text)) {
        throw entry.mistake(
            "", " is given twice, in different letter case and with different values.");
      }
      entries.add(entry);
    }
    return entries;
  }

  /** Text pasted from a web page brings no-break spaces, which would end up inside names. */
  static String tidy(String text) {
    return text.replaceAll("\\p{Zs}", " ").strip();
  }

  /** The key is in lower case. */
  static SettingLine parse(String key, String text, String origin) throws SettingsException {
    String table = tableIn(key);
    Setting<?> setting = find(key, table, origin);
    SettingLine line = new SettingLine(setting, table, text, origin);
    if (table == null && !setting.isGlobal()) {
      throw line.mistake("", " needs a table. Write " + setting.key("<name>") + ".");
    }
    if (table != null && !setting.isPerTable()) {
      throw line.mistake("", " cannot be set for one table. Write " + setting.key() + ".");
    }
    if (table != null && !TableKey.isValid(table)) {
      throw line.mistake(
          "Bad table name for ",
          ": expected one table or schema.table, without quotes or wildcards.");
    }
    if (setting.format().parse(text).isEmpty()) {
      // The value is left out: after a mistyped separator in a URL it may hold the password.
      throw line.mistake("Bad value for ", ": expected " + setting.format().expected + ".");
    }
    return line;
  }

  private static @Nullable String tableIn(String key) {
    int start = Setting.TABLE_PREFIX.length();
    int end = key.lastIndexOf('.');
    return key.startsWith(Setting.TABLE_PREFIX) && end >= start ? key.substring(start, end) : null;
  }

  private static Setting<?> find(String key, @Nullable String table, String origin)
      throws SettingsException {
    for (Setting<?> setting : Setting.all()) {
      if (key.equals(table == null ? setting.key() : setting.key(table))) {
        return setting;
      }
    }
    throw new SettingsException(
        "Unknown setting " + origin + ". " + Spelling.advice(key, /* quoteTable= */ true),
        "Unknown setting. " + Spelling.advice(key, /* quoteTable= */ false));
  }

  /** An error whose message names this line between the two texts. */
  SettingsException mistake(String before, String after) {
    String key =
        table == null ? setting.key() : setting.key(TableKey.isValid(table) ? table : "<name>");
    return new SettingsException(before + origin + after, before + key + after);
  }

  /** Whether this line sets {@code enabled} to that value, for all tables or for one. */
  boolean setsEnabled(boolean value) {
    return setting.equals(Setting.ENABLED) && Boolean.parseBoolean(text) == value;
  }

  boolean hasKeyOf(SettingLine other) {
    return setting.equals(other.setting) && Objects.equals(table, other.table);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SettingLine
        && hasKeyOf((SettingLine) other)
        && text.equals(((SettingLine) other).text);
  }

  @Override
  public int hashCode() {
    return Objects.hash(setting, table, text);
  }

  /** The key as written, and its source. */
  @Override
  public String toString() {
    return origin;
  }
}
