package dev.lockstep.internal.config;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Every setting in force for a connection. Immutable; equal when the same values were given. */
public final class Settings {
  private static final long MAX_PAUSE = Duration.ofSeconds(1).toNanos();

  /** What these were made from, the weakest first. */
  final List<SettingLine> lines;

  private final Map<Setting<?>, String> global = new HashMap<>();
  private final Map<String, Map<Setting<?>, String>> perTable = new HashMap<>();
  private final Map<String, TableSettings> overrides = new HashMap<>();

  /** By table and then by schema, so that a look-up need not join the two names. */
  private final Map<String, Map<String, TableSettings>> schemaOverrides = new HashMap<>();

  private final TableSettings defaults;
  private final boolean enabled;
  private final boolean hasRecipes;
  private final boolean hasNamedGates;
  private final boolean hasLockLoaded;
  private final boolean hasPrevent;
  private final List<MethodPattern> rerun;
  private final int retryAttempts;
  private final Duration retryBackoff;
  private final long retryMemory;
  private final Duration gateWait;
  private final boolean logValues;
  private final boolean logRisks;
  private final boolean observe;

  Settings(List<SettingLine> weakestFirst) {
    lines = List.copyOf(weakestFirst);
    for (SettingLine entry : weakestFirst) {
      String table = entry.table;
      Map<Setting<?>, String> values =
          table == null ? global : perTable.computeIfAbsent(table, name -> new HashMap<>());
      values.put(entry.setting, entry.text);
    }
    defaults = new TableSettings(global, null);
    for (String table : perTable.keySet()) {
      addOverride(table);
    }
    enabled = anyTable(TableSettings::enabled);
    hasRecipes = anyTable(TableSettings::hasRecipe);
    hasNamedGates = anyTable(table -> table.gate().name() != null);
    hasLockLoaded = anyTable(TableSettings::lockLoaded);
    hasPrevent = anyTable(TableSettings::prevent);
    rerun = Setting.RERUN.valueIn(global);
    retryAttempts = Setting.RETRY_ATTEMPTS.valueIn(global);
    retryBackoff = Setting.RETRY_BACKOFF.valueIn(global);
    retryMemory = Setting.RETRY_MEMORY.valueIn(global);
    gateWait = Setting.GATE_WAIT.valueIn(global);
    observe = Setting.OBSERVE.valueIn(global);
    logValues = Setting.LOG_VALUES.valueIn(global);
    logRisks = Setting.LOG_RISKS.valueIn(global);
  }

  /** Reads every source once. In the two maps, keys that are not Lockstep's are ignored. */
  public static Settings load(
      Map<String, String> connectionProperties, Map<String, String> urlParameters)
      throws SettingsException {
    return Sources.read(connectionProperties, urlParameters).load(warning -> {});
  }

  /** Settings under which Lockstep does nothing. */
  public static Settings switchedOff() {
    return new Settings(List.of(new SettingLine(Setting.ENABLED, null, "false", "the switch")));
  }

  static Settings of(List<SettingLine> weakestFirst) throws SettingsException {
    Settings settings = new Settings(weakestFirst);
    for (String table : settings.overrides.keySet()) {
      settings.checkAncestors(table);
    }
    return settings;
  }

  /** Whether a key is meant for Lockstep, be it a known one or not. */
  public static boolean isLockstepKey(String key) {
    return key.strip().regionMatches(true, 0, Setting.PREFIX, 0, Setting.PREFIX.length());
  }

  /** False only if {@code lockstep.enabled=false} and no table turns itself on. */
  public boolean enabled() {
    return enabled;
  }

  /** The settings of a table that has none of its own. */
  public TableSettings defaults() {
    return defaults;
  }

  /**
   * The settings of a table, named in lower case. Key by key, {@code schema.table} beats {@code
   * table}, which beats the global value.
   */
  public TableSettings table(@Nullable String schema, String table) {
    Map<String, TableSettings> bySchema = schemaOverrides.get(table);
    TableSettings qualified = bySchema == null || schema == null ? null : bySchema.get(schema);
    return qualified != null ? qualified : overrides.getOrDefault(table, defaults);
  }

  /** Whether the schema can make a difference to {@link #table} for this table. */
  public boolean hasSchemaOverrides(String table) {
    return schemaOverrides.containsKey(table);
  }

  /** The tables that have settings of their own, by their names as configured, in lower case. */
  public Map<String, TableSettings> overrides() {
    return Collections.unmodifiableMap(overrides);
  }

  /** Whether any table has a parent, resolve-keys, a chunk-size or isolate-failures. */
  public boolean hasRecipes() {
    return hasRecipes;
  }

  public boolean hasNamedGates() {
    return hasNamedGates;
  }

  public boolean hasLockLoaded() {
    return hasLockLoaded;
  }

  public boolean hasPrevent() {
    return hasPrevent;
  }

  /** The methods that may be called again. */
  public List<MethodPattern> rerun() {
    return rerun;
  }

  public int retryAttempts() {
    return retryAttempts;
  }

  public Duration retryBackoff() {
    return retryBackoff;
  }

  /** Draws the pause before a replay or a rerun, of which the first has the number 1. */
  public long retryPauseNanos(int attempt) {
    double doubled = Math.scalb((double) retryBackoff.toNanos(), attempt - 1);
    return (long)
        (Math.min(doubled, (double) MAX_PAUSE) * ThreadLocalRandom.current().nextDouble(0.5, 1));
  }

  /** In bytes. */
  public long retryMemory() {
    return retryMemory;
  }

  public Duration gateWait() {
    return gateWait;
  }

  /** Whether Lockstep must only watch. */
  public boolean observe() {
    return observe;
  }

  public boolean logValues() {
    return logValues;
  }

  public boolean logRisks() {
    return logRisks;
  }

  /** A setting's global value as it was written, or else its default. */
  public String text(Setting<?> setting) {
    return setting.textIn(global);
  }

  /** Each global value that is not the default, then each table's own, as {@code key=value}. */
  public List<String> differences() {
    List<String> differences = new ArrayList<>();
    for (Setting<?> setting : Setting.all()) {
      if (!setting.valueIn(global).toString().equals(setting.valueIn(Map.of()).toString())) {
        differences.add(setting.key() + "=" + text(setting));
      }
    }
    differences.addAll(tableLines());
    return differences;
  }

  /** Each table's own values, as {@code key=value}. */
  public List<String> tableLines() {
    List<String> found = new ArrayList<>();
    new TreeMap<>(perTable)
        .forEach(
            (table, own) ->
                Setting.all().stream()
                    .filter(own::containsKey)
                    .forEach(setting -> found.add(setting.key(table) + "=" + own.get(setting))));
    return found;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other == this
        || (other instanceof Settings
            && global.equals(((Settings) other).global)
            && perTable.equals(((Settings) other).perTable));
  }

  @Override
  public int hashCode() {
    return 31 * global.hashCode() + perTable.hashCode();
  }

  private boolean anyTable(Predicate<TableSettings> test) {
    return test.test(defaults) || overrides.values().stream().anyMatch(test);
  }

  private void addOverride(String name) {
    String schema = TableKey.schemaOf(name);
    String table = TableKey.tableOf(name);
    Map<Setting<?>, String> values = new HashMap<>(global);
    Parent parent = null;
    for (String layer : List.of(table, name)) {
      Map<Setting<?>, String> own = perTable.getOrDefault(layer, Map.of());
      values.putAll(own);
      if (own.containsKey(Setting.PARENT)) {
        parent = Parent.parse(Setting.PARENT.valueIn(own), Setting.PARENT.key(layer));
      }
    }
    TableSettings settings = new TableSettings(values, parent);
    overrides.put(name, settings);
    if (schema != null) {
      schemaOverrides.computeIfAbsent(table, key -> new HashMap<>()).put(schema, settings);
    }
  }

  /** A parent that is written without a schema is in its child's. */
  private void checkAncestors(String name) throws SettingsException {
    Set<String> path = new LinkedHashSet<>();
    String schema = TableKey.schemaOf(name);
    String table = TableKey.tableOf(name);
    path.add(name);
    Parent parent;
    while ((parent = table(schema, table).parent()) != null) {
      String written = parent.table().toLowerCase(Locale.ROOT);
      String parentSchema = TableKey.schemaOf(written);
      schema = parentSchema == null ? schema : parentSchema;
      table = TableKey.tableOf(written);
      String next = schema == null ? table : schema + "." + table;
      if (!path.add(next)) {
        String cycle =
            String.format(
                "%s makes a cycle of parents: %s -> %s. A table cannot be its own ancestor.",
                parent.key(), String.join(" -> ", path), next);
        throw new SettingsException(cycle, cycle);
      }
    }
  }
}
