package dev.lockstep.internal.report;

import dev.lockstep.internal.config.Parent;
import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.config.Suggestions;
import dev.lockstep.internal.config.TableSettings;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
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

  /**
   * Only a transaction that holds no lock waits at a gate, so each side's first table is in it.
   *
   * @param gateways each known side's first table, or null if it has none
   * @param allSides whether every side is known
   */
  Remedy gate(List<@Nullable String> gateways, List<String> contested, boolean allSides) {
    Set<String> tables = new TreeSet<>(contested);
    for (String gateway : gateways) {
      if (gateway == null) {
        return Remedy.none("a transaction began with a statement that cannot wait at a gate");
      }
      tables.add(gateway);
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

  /** Null if it is set already. */
  @Nullable Remedy resolveKeys(String table) {
    if (!NAME.matcher(table).matches() || (of(table).enabled() && of(table).resolveKeys())) {
      return null;
    }
    return new Remedy(
        "lock the rows by primary key first",
        lines(table, "resolve-keys", "true"),
        "A transaction that locks several of its rows out of key order will still need a gate.");
  }

  /** Null if the child has a parent already. */
  @Nullable Remedy parent(String child, String parent, List<String> columns) {
    if (of(child).parent() != null
        || !Stream.concat(Stream.of(child, parent), columns.stream())
            .allMatch(NAME.asMatchPredicate())) {
      return null;
    }
    String value = parent + "(" + String.join(",", columns) + ")";
    return new Remedy("lock the parent's row first", lines(child, "parent", value), "");
  }

  boolean shareGate(List<@Nullable String> gateways) {
    Set<@Nullable String> gates = new HashSet<>();
    gateways.forEach(table -> gates.add(table == null ? null : gateOf(table)));
    return gates.size() == 1 && !gates.contains(null);
  }

  boolean areParentAndChild(String one, String other) {
    return isParent(one, other) || isParent(other, one);
  }

  private boolean isParent(String table, String child) {
    Parent parent = of(child).parent();
    return parent != null && parent.simpleName().equalsIgnoreCase(table);
  }

  /** A gate that one of the tables has already is kept, with whatever else is behind it. */
  private String gateFor(Set<String> tables) {
    for (String table : tables) {
      String gate = of(table).gate().name();
      if (gate != null) {
        return gate;
      }
    }
    return Suggestions.gateName(tables.iterator().next());
  }

  private @Nullable String gateOf(String table) {
    return of(table).enabled() ? of(table).gate().name() : null;
  }

  private List<String> lines(String table, String setting, String value) {
    String line = Suggestions.line(table, setting, value);
    return of(table).enabled()
        ? List.of(line)
        : List.of(Suggestions.line(table, "enabled", "true"), line);
  }

  private TableSettings of(String table) {
    return settings.table(null, table);
  }
}
