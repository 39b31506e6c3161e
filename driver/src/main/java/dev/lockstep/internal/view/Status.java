package dev.lockstep.internal.view;

import static java.util.stream.Collectors.toList;

import dev.lockstep.internal.config.Setting;
import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.config.SettingsException;
import dev.lockstep.internal.config.Suggestions;
import dev.lockstep.internal.log.Version;
import dev.lockstep.internal.metrics.Metrics;
import dev.lockstep.internal.session.LiveSettings;
import java.io.File;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The fields and the gauges of the view. Each reading looks at the live file, as a transaction
 * does.
 */
public final class Status {
  /** One field. A record is a map of texts, numbers, booleans and lists of texts. */
  static final class Field {
    /** What its value is. */
    enum Type {
      TEXT,
      BOOLEAN,
      TEXTS,
      RECORDS
    }

    final String name;
    final Type type;
    final Supplier<Object> value;

    private Field(String name, Type type, Supplier<Object> value) {
      this.name = name;
      this.type = type;
      this.value = value;
    }
  }

  static final List<Field> FIELDS =
      List.of(
          new Field("version", Field.Type.TEXT, () -> Version.TEXT),
          new Field("mode", Field.Type.TEXT, Status::mode),
          new Field(
              "switchedOffByJmx", Field.Type.BOOLEAN, () -> !Metrics.SHARED.mainSwitch.isOn()),
          new Field("settings", Field.Type.RECORDS, Status::settings),
          new Field(
              "rules", Field.Type.RECORDS, () -> RuleRecords.under(inUse(LiveSettings::peek))),
          new Field("linesToPaste", Field.Type.TEXTS, Status::linesToPaste),
          new Field("rerunCandidates", Field.Type.TEXTS, Status::rerunCandidates),
          new Field("latestReports", Field.Type.TEXTS, () -> Metrics.SHARED.latestReports(null)));

  private Status() {}

  /** Every field, by name. */
  public static Map<String, Object> read() {
    Map<String, Object> fields = new LinkedHashMap<>();
    FIELDS.forEach(field -> fields.put(field.name, field.value.get()));
    return fields;
  }

  /** 1 if some data source runs in this mode, or else 0. */
  public static int modeGauge(Mode mode) {
    return modes().contains(mode) ? 1 : 0;
  }

  /** 1 if a live file has a mistake or is missing, or else 0. */
  public static int badConfigGauge() {
    return settings().stream().anyMatch(settings -> settings.containsKey("error")) ? 1 : 0;
  }

  /** What differs among the settings that connections use. */
  private static <T> List<T> inUse(Function<LiveSettings, T> part) {
    return LiveSettings.inUse().stream().map(part).distinct().collect(toList());
  }

  private static List<Mode> modes() {
    return inUse(live -> Mode.of(live.peek()));
  }

  private static String mode() {
    List<Mode> modes = modes();
    return modes.isEmpty() ? "unused" : modes.size() > 1 ? "mixed" : modes.get(0).label();
  }

  private static List<Map<String, Object>> settings() {
    return inUse(Status::describe);
  }

  private static Map<String, Object> describe(LiveSettings live) {
    Map<String, Object> record = new LinkedHashMap<>();
    record.put("mode", Mode.of(live.peek()).label());
    SettingsException mistake = live.mistake();
    if (mistake != null) {
      record.put("error", mistake.redacted());
    }
    Settings settings = live.configured();
    Stream<String> global =
        Setting.all().stream()
            .filter(Setting::isGlobal)
            .map(setting -> setting.key() + "=" + shown(setting, settings.text(setting)));
    record.put("values", Stream.concat(global, settings.tableLines().stream()).collect(toList()));
    return record;
  }

  /** A path is the one value that may be any text, such as the rest of a mistyped URL. */
  private static String shown(Setting<?> setting, String value) {
    boolean isPath = setting.name().equals("config") && !value.isEmpty();
    return isPath && !new File(value).exists() ? "(no such file)" : value;
  }

  /** It is not known whose a table is, so a line that any data source has counts as pasted. */
  private static List<String> linesToPaste() {
    List<Settings> all = inUse(LiveSettings::configured);
    List<String> tables = new ArrayList<>(Metrics.SHARED.suspects.tables());
    tables.removeIf(table -> all.stream().anyMatch(each -> each.table(null, table).prevent()));
    return all.stream()
        .flatMap(settings -> Suggestions.preventLines(tables, settings).stream())
        .distinct()
        .sorted()
        .collect(toList());
  }

  private static List<String> rerunCandidates() {
    List<String> methods = new ArrayList<>(Metrics.SHARED.suspects.methods());
    for (Settings settings : inUse(LiveSettings::configured)) {
      settings.rerun().forEach(pattern -> methods.removeIf(pattern::matches));
    }
    return methods;
  }
}
