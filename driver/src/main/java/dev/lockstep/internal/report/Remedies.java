package dev.lockstep.internal.report;

import dev.lockstep.internal.config.Parent;
import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.config.Suggestions;
import dev.lockstep.internal.config.TableSettings;
import dev.lockstep.internal.contention.Diagnosis;
import dev.lockstep.internal.contention.LockOrders;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes the lines that are missing from the settings in force, as a settings file takes them. */
final class Remedies {
  /** What a setting accepts as the name of a table or a column. */
  private static final Pattern NAME =
      Pattern.compile("(?!\\s)[^.,()\\[\\]`'\"*<>\\p{Cntrl}]+(?<!\\s)");

  private final Settings settings;

  Remedies(Settings settings) {
    this.settings = settings;
  }

  /** Prefers a recipe to a gate, since it leaves the table's other rows free. */
  Remedy of(Diagnosis diagnosis) {
    Remedy recipe = diagnosis.recipe == null ? null : recipe(diagnosis.recipe);
    if (recipe != null) {
      return recipe;
    } else if (diagnosis.cycle.readsLock) {
      return Remedy.none("at SERIALIZABLE plain reads take locks, and they wait at no gate");
    } else if (!diagnosis.onlyRows) {
      return Remedy.none("one side waited for something other than a row");
    }
    List<@Nullable String> firstTables = new ArrayList<>();
    diagnosis.cycle.participants().forEach(each -> firstTables.add(each.gateTable()));
    return gate(firstTables, diagnosis.tables, diagnosis.cycle.complete);
  }

  /** Null if the settings already keep these two orders from deadlocking. */
  @Nullable Remedy ofReversal(LockOrders.Pair one, LockOrders.Pair other) {
    String gate = gateOf(one.gateTable);
    if ((gate != null && gate.equals(gateOf(other.gateTable)))
        || isParent(one.earlier, one.later)
        || isParent(one.later, one.earlier)) {
      return null;
    }
    return gate(
        Arrays.asList(one.gateTable, other.gateTable), Set.of(one.earlier, one.later), true);
  }

  /**
   * Only a transaction that holds no lock waits at a gate, so each side's first table is in it.
   *
   * @param firstTables each known side's first table, or null if it has none
   * @param allSides whether every side is known
   */
  Remedy gate(List<@Nullable String> firstTables, Set<String> contested, boolean allSides) {
    Set<String> tables = new TreeSet<>(contested);
    for (String first : firstTables) {
      if (first == null) {
        return Remedy.none("a transaction began with a statement that cannot wait at a gate");
      }
      tables.add(first);
    }
    if (!tables.stream().allMatch(NAME.asMatchPredicate())) {
      return Remedy.none("a table's name cannot be written in a setting");
    }
    String gate = gateFor(tables);
    List<String> lines = new ArrayList<>();
    for (String table : tables) {
      if (!gate.equals(gateOf(table))) {
        lines.addAll(lines(table, "gate", gate));
      }
    }
    if (lines.isEmpty()) {
      return Remedy.none(
          "these tables already share the gate "
              + gate
              + ", so one side ran without that setting,"
              + " locked another table first, or outwaited lockstep.gate-wait");
    }
    return new Remedy(
        "let these transactions take turns",
        lines,
        allSides
            ? ""
            : "The other side needs these settings too. If it locks another table first, give that"
                + " table the same gate.");
  }

  /** Null if the table has such a setting already, or a name cannot be written. */
  @Nullable Remedy recipe(Diagnosis.Recipe recipe) {
    TableSettings current = settingsOf(recipe.table);
    if (!NAME.matcher(recipe.table).matches()) {
      return null;
    } else if (recipe.parent == null) {
      return current.enabled() && current.resolveKeys()
          ? null
          : new Remedy(
              "lock the rows by primary key first",
              lines(recipe.table, "resolve-keys", "true"),
              "A transaction that locks several of its rows out of key order will still need a gate.");
    } else if (current.parent() != null
        || !NAME.matcher(recipe.parent).matches()
        || !recipe.columns.stream().allMatch(NAME.asMatchPredicate())) {
      return null;
    }
    String value = recipe.parent + "(" + String.join(",", recipe.columns) + ")";
    return new Remedy("lock the parent's row first", lines(recipe.table, "parent", value), "");
  }

  private boolean isParent(String table, String child) {
    Parent parent = settingsOf(child).parent();
    return parent != null && parent.simpleName().equalsIgnoreCase(table);
  }

  /** A gate that one of the tables has already is kept, with whatever else is behind it. */
  private String gateFor(Set<String> tables) {
    for (String table : tables) {
      String gate = settingsOf(table).gate().name();
      if (gate != null) {
        return gate;
      }
    }
    return Suggestions.gateName(tables.iterator().next());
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
