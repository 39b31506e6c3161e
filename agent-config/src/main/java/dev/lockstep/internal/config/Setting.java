package dev.lockstep.internal.config;

import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The registry: every setting, with its format, its default and where it may be given. */
public final class Setting<T> {
  static final String PREFIX = "lockstep.";
  static final String TABLE_PREFIX = "lockstep.table.";

  static final Setting<Boolean> ENABLED =
      new Setting<>(
          "enabled",
          Format.BOOLEAN,
          "true",
          Scope.BOTH,
          "When false, statements go to the vendor's driver untouched.");
  static final Setting<Boolean> OBSERVE =
      new Setting<>(
          "observe",
          Format.BOOLEAN,
          "false",
          Scope.GLOBAL,
          "Change, delay and lock nothing; report each deadlock with what Lockstep would have done.");
  static final Setting<Boolean> ORDER =
      new Setting<>(
          "order", Format.BOOLEAN, "true", Scope.BOTH, "Take a batch's row locks in key order.");
  static final Setting<Boolean> RETRY =
      new Setting<>(
          "retry",
          Format.BOOLEAN,
          "true",
          Scope.BOTH,
          "Replay a deadlocked transaction when that gives the same results.");
  static final Setting<GateSetting> GATE =
      new Setting<>(
          "gate",
          Format.GATE,
          "auto",
          Scope.BOTH,
          "When transactions take turns: auto (those that have deadlocked, while it pays), off, or always, at the gate of this name.");
  static final Setting<Boolean> PREVENT =
      new Setting<>(
          "prevent",
          Format.BOOLEAN,
          "false",
          Scope.BOTH,
          "Take learned turns from the start, on all hosts, without waiting for a deadlock.");
  static final Setting<Boolean> LOCK_LOADED =
      new Setting<>(
          "lock-loaded",
          Format.BOOLEAN,
          "false",
          Scope.TABLE,
          "Lock the rows that a transaction has loaded, in key order, before its first lock on the table.");
  static final Setting<CollapseSetting> COLLAPSE =
      new Setting<>(
          "collapse",
          Format.COLLAPSE,
          "repeats",
          Scope.BOTH,
          "Which batch entries to skip: repeats (exact ones), true (also those that a later entry"
              + " overwrites, unchecked), or false.");
  static final Setting<Boolean> FUSE =
      new Setting<>(
          "fuse",
          Format.BOOLEAN,
          "true",
          Scope.BOTH,
          "Send a batch as one statement, or a few, where that does the same.");
  static final Setting<String> PARENT =
      new Setting<>(
          "parent",
          Format.PARENT,
          Parent.NONE,
          Scope.TABLE,
          "Lock the parent's row before this table's rows, as in order_state(order_id).");
  static final Setting<Boolean> RESOLVE_KEYS =
      new Setting<>(
          "resolve-keys",
          Format.BOOLEAN,
          "false",
          Scope.BOTH,
          "Before a write that is not by primary key, find its rows and lock them in key order.");
  static final Setting<Integer> CHUNK_SIZE =
      new Setting<>(
          "chunk-size",
          Format.COUNT,
          "0",
          Scope.BOTH,
          "Send a batch in chunks of this many entries; 0 sends it whole.");
  static final Setting<Boolean> ISOLATE_FAILURES =
      new Setting<>(
          "isolate-failures",
          Format.BOOLEAN,
          "false",
          Scope.BOTH,
          "When a chunk fails, run its entries one by one and keep the good ones.");
  static final Setting<List<MethodPattern>> RERUN =
      new Setting<>(
          "rerun",
          Format.METHODS,
          "",
          Scope.GLOBAL,
          "Spring @Transactional methods, classes or packages that are safe to call again after a deadlock.");
  static final Setting<Integer> RETRY_ATTEMPTS =
      new Setting<>(
          "retry-attempts",
          Format.COUNT,
          "10",
          Scope.GLOBAL,
          "How many times to replay, or to rerun, before the deadlock reaches the application.");
  static final Setting<Duration> RETRY_BACKOFF =
      new Setting<>(
          "retry-backoff",
          Format.DURATION,
          "20ms",
          Scope.GLOBAL,
          "The pause before the first replay or rerun. It doubles, with jitter, to at most 1 s.");
  static final Setting<Long> RETRY_MEMORY =
      new Setting<>(
          "retry-memory",
          Format.SIZE,
          "16MB",
          Scope.GLOBAL,
          "The most that is recorded of one transaction; all together get a tenth of the heap. A larger one runs but is not replayed.");
  static final Setting<Duration> GATE_WAIT =
      new Setting<>(
          "gate-wait",
          Format.DURATION,
          "30s",
          Scope.GLOBAL,
          "How long a transaction waits at gates before it goes on without them.");
  static final Setting<Boolean> LOG_VALUES =
      new Setting<>(
          "log-values",
          Format.BOOLEAN,
          "false",
          Scope.GLOBAL,
          "Show keys, values and literals in deadlock reports.");
  static final Setting<Boolean> LOG_RISKS =
      new Setting<>(
          "log-risks",
          Format.BOOLEAN,
          "false",
          Scope.GLOBAL,
          "Log each risk of deadlock once, at INFO. It slows every statement, so it is for test systems.");
  static final Setting<String> CONFIG =
      new Setting<>("config", Format.PATH, "", Scope.GLOBAL, "The path of a file of settings.");

  private static final List<Setting<?>> ALL =
      List.of(
          ENABLED,
          OBSERVE,
          ORDER,
          RETRY,
          GATE,
          PREVENT,
          COLLAPSE,
          FUSE,
          LOCK_LOADED,
          PARENT,
          RESOLVE_KEYS,
          CHUNK_SIZE,
          ISOLATE_FAILURES,
          RERUN,
          RETRY_ATTEMPTS,
          RETRY_BACKOFF,
          RETRY_MEMORY,
          GATE_WAIT,
          LOG_VALUES,
          LOG_RISKS,
          CONFIG);

  private enum Scope {
    GLOBAL,
    TABLE,
    BOTH
  }

  private final String name;
  private final Format<T> format;
  private final String defaultValue;
  private final Scope scope;
  private final String description;

  private Setting(
      String name, Format<T> format, String defaultValue, Scope scope, String description) {
    this.name = name;
    this.format = format;
    this.defaultValue = defaultValue;
    this.scope = scope;
    this.description = description;
  }

  /** Every setting, the most often needed first. */
  public static List<Setting<?>> all() {
    return ALL;
  }

  /** The key that sets this for every table, such as {@code lockstep.retry}. */
  public String key() {
    return PREFIX + name;
  }

  /** The key that sets this for one table. */
  public String key(String table) {
    return TABLE_PREFIX + table + "." + name;
  }

  public boolean isGlobal() {
    return scope != Scope.TABLE;
  }

  public boolean isPerTable() {
    return scope != Scope.GLOBAL;
  }

  public String description() {
    return description;
  }

  /** Every valid value, or nothing if they cannot be listed. */
  public List<String> choices() {
    return format.choices;
  }

  /** The last part of its keys, such as {@code retry}. */
  public String name() {
    return name;
  }

  Format<T> format() {
    return format;
  }

  String textIn(Map<Setting<?>, String> values) {
    return values.getOrDefault(this, defaultValue);
  }

  /** The values must have been checked against their formats. */
  T valueIn(Map<Setting<?>, String> values) {
    return format.parse(textIn(values)).orElseThrow();
  }

  @Override
  public String toString() {
    return name;
  }
}
