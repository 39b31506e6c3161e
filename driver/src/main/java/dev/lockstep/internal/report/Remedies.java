package dev.lockstep.internal.report;

import dev.lockstep.internal.config.Parent;
import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.config.Suggestions;
import dev.lockstep.internal.config.TableSettings;
import dev.lockstep.internal.contention.Cure;
import dev.lockstep.internal.contention.Diagnosis;
import dev.lockstep.internal.contention.Lesson;
import dev.lockstep.internal.contention.LockOrders;
import dev.lockstep.internal.contention.Meeting;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds the cheapest lines that are missing from the settings in force, as a settings file takes
 * them: {@code lock-loaded}, a recipe, {@code rerun}, and last a gate.
 */
final class Remedies {
  /** What a setting accepts as the name of a table or a column. */
  private static final Pattern NAME =
      Pattern.compile("(?!\\s)[^.,()\\[\\]`'\"*<>\\p{Cntrl}]+(?<!\\s)");

  private static final String GATE_COST =
      "It costs the most: whatever their rows, these tables have one writer at a time.";

  private final Settings settings;
  private final Suggested suggested;

  Remedies(Settings settings) {
    this(settings, Suggested.SHARED);
  }

  Remedies(Settings settings, Suggested suggested) {
    this.settings = settings;
    this.suggested = suggested;
  }

  Remedy of(Diagnosis diagnosis, @Nullable Lesson lesson) {
    Remedy cheap = lesson != null && lesson.readsFirst ? lockLoaded(lesson) : null;
    cheap = cheap == null && diagnosis.recipe != null ? recipes(List.of(diagnosis.recipe)) : cheap;
    cheap = cheap == null && lesson != null ? lockLoaded(lesson) : cheap;
    cheap = cheap == null && lesson != null ? belowGate(lesson) : cheap;
    if (cheap != null) {
      return cheap;
    } else if (!diagnosis.onlyRows) {
      return Remedy.none("one side waited for something other than a row");
    }
    List<@Nullable String> firstTables = new ArrayList<>();
    diagnosis.cycle.participants().forEach(each -> firstTables.add(each.gateTable()));
    return gate(firstTables, diagnosis.tables, diagnosis.cycle.complete);
  }

  Remedy ofSerializationFailure(String method) {
    return Objects.requireNonNullElse(
        rerun(method),
        new Remedy("In the code: run the whole transaction again after this error", List.of(), ""));
  }

  /** For a lesson that comes with no diagnosis. */
  Remedy of(Lesson lesson) {
    Remedy cheap = lockLoaded(lesson);
    cheap = cheap == null ? belowGate(lesson) : cheap;
    return cheap == null ? gate(List.of(), Set.copyOf(lesson.meeting.tables), true) : cheap;
  }

  Remedy ofTurn(Meeting meeting, List<Diagnosis.Recipe> parents) {
    Remedy cheap = parents.isEmpty() ? null : recipes(parents);
    cheap = cheap == null ? rerun(meeting.one.runningMethod()) : cheap;
    return cheap == null ? gate(List.of(), Set.copyOf(meeting.tables), true) : cheap;
  }

  /** Whether the settings already keep these two orders from deadlocking. */
  boolean prevent(LockOrders.Pair one, LockOrders.Pair other) {
    String gate = gateOf(one.gateTable);
    return (gate != null && gate.equals(gateOf(other.gateTable)))
        || isParent(one.earlier, one.later)
        || isParent(one.later, one.earlier);
  }

  private @Nullable Remedy lockLoaded(Lesson lesson) {
    if (lesson.nests) {
      return null;
    }
    List<String> lines = new ArrayList<>();
    for (String table : lesson.cure == Cure.LOCK_LOADED ? lesson.loadedTables : Set.<String>of()) {
      if (NAME.matcher(table).matches() && !settingsOf(table).lockLoaded()) {
        lines.addAll(lines(table, "lock-loaded", "true"));
      }
    }
    return lines.isEmpty()
        ? null
        : new Remedy(
            "lock loaded rows from the start",
            lines,
            "It costs one more query in such a transaction. Others wait only for the same rows."
                + (lesson.readsFirst
                    ? ""
                    : " It takes effect once one such transaction has committed."));
  }

  /** The keys that a parent needs cannot be read in a transaction that has just failed. */
  private @Nullable Remedy belowGate(Lesson lesson) {
    return lesson.cure == Cure.TURN
        ? new Remedy(
            "The lines that make this permanent are logged when the first turn is taken",
            List.of(),
            "")
        : rerun(lesson.method);
  }

  private @Nullable Remedy rerun(String method) {
    if (method.isEmpty()
        || settings.rerun().stream().anyMatch(pattern -> pattern.matches(method))) {
      return null;
    }
    return new Remedy(
        "have the method called again",
        List.of("lockstep.rerun=" + suggested.rerun(method, settings)),
        "It costs nothing until a deadlock. Set it only if the method has no effect outside its transaction, such as a message sent; otherwise give its tables one gate.");
  }

  /**
   * Only a transaction that holds no lock waits at a gate, so each side's first table is in it.
   *
   * @param firstTables each known side's first table, or null if it has none
   * @param allSides whether every side is known
   */
  Remedy gate(List<@Nullable String> firstTables, Set<String> contested, boolean allSides) {
    SortedSet<String> tables = new TreeSet<>(contested);
    for (String first : firstTables) {
      if (first == null) {
        return Remedy.none("a transaction began with a statement that cannot wait at a gate");
      }
      tables.add(first);
    }
    if (!tables.stream().allMatch(NAME.asMatchPredicate())) {
      return Remedy.none("a table's name cannot be written in a setting");
    }
    // A gate that one of the tables has already is kept, with whatever else is behind it.
    String configured =
        tables.stream()
            .map(table -> settingsOf(table).gate().name())
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
    if (configured != null && tables.stream().map(this::gateOf).allMatch(configured::equals)) {
      return Remedy.none(
          "these tables already share the gate "
              + configured
              + ", so one side ran without that setting,"
              + " locked another table first, or outwaited lockstep.gate-wait");
    }
    List<String> lines = new ArrayList<>();
    suggested
        .gate(tables, configured)
        .forEach(
            (table, gate) ->
                lines.addAll(gate.equals(gateOf(table)) ? List.of() : lines(table, "gate", gate)));
    return new Remedy(
        "let these transactions take turns",
        lines,
        GATE_COST
            + (allSides
                ? ""
                : " The other side needs these settings too. If it locks another table first, give that"
                    + " table the same gate."));
  }

  /**
   * Null if a table has such a setting already, or one that conflicts, or a name cannot be written.
   */
  @Nullable Remedy recipes(List<Diagnosis.Recipe> recipes) {
    List<String> lines = new ArrayList<>();
    for (Diagnosis.Recipe recipe : recipes) {
      TableSettings current = settingsOf(recipe.table);
      if (!NAME.matcher(recipe.table).matches()) {
        return null;
      } else if (recipe.parent == null) {
        return current.enabled() && current.resolveKeys()
            ? null
            : new Remedy(
                "lock the rows by primary key first",
                lines(recipe.table, "resolve-keys", "true"),
                "It costs two more queries for each such write. A transaction that locks several of its rows out of key order will still need a gate.");
      } else if (current.parent() != null
          || !NAME.matcher(recipe.parent).matches()
          || !recipe.columns.stream().allMatch(NAME.asMatchPredicate())
          || !suggested.allows(recipe, settings)) {
        return null;
      }
      lines.addAll(
          lines(
              recipe.table,
              "parent",
              recipe.parent + "(" + String.join(",", recipe.columns) + ")"));
    }
    recipes.forEach(suggested::parent);
    return new Remedy(
        "lock the parent's row first",
        lines,
        "It costs a few more queries for each parent. Others wait only for the same parent.");
  }

  private boolean isParent(String table, String child) {
    Parent parent = settingsOf(child).parent();
    return parent != null && parent.simpleName().equalsIgnoreCase(table);
  }

  private @Nullable String gateOf(@Nullable String table) {
    return table != null && settingsOf(table).enabled() ? settingsOf(table).gate().name() : null;
  }

  private List<String> lines(String table, String setting, String value) {
    String line = Suggestions.line(table, setting, value);
    return settingsOf(table).enabled()
        ? List.of(line)
        : List.of(Suggestions.line(table, "enabled", "true"), line);
  }

  private TableSettings settingsOf(String table) {
    return settings.table(null, table);
  }
}
