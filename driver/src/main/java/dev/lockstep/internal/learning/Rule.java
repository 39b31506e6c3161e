package dev.lockstep.internal.learning;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.config.TableSettings;
import java.util.Collection;
import java.util.Collections;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Which tables' transactions take turns, for what, and with whom. Immutable. */
public final class Rule {
  /** Stands for the name of the tables that a routine locks. */
  public static final String UNKNOWN_TABLES = "?";

  /** In lower case, each as {@code schema.table}. */
  public final SortedSet<String> tables;

  /** The same without their schemas. */
  final Set<String> simpleNames;

  /** Whether keys are not enough, so that all wait for each other. */
  public final boolean gate;

  /** Whether the turn is also taken on the server, where other hosts see it. */
  public final boolean acrossHosts;

  /** Whether only the setting {@code prevent} made it, and no deadlock has borne it out. */
  public final boolean presumed;

  /** How many transactions have lost although they had their turn on every host. */
  final int lostWithTurn;

  Rule(
      Collection<String> tables,
      boolean gate,
      boolean acrossHosts,
      boolean presumed,
      int lostWithTurn) {
    this.tables = Collections.unmodifiableSortedSet(new TreeSet<>(tables));
    simpleNames = tables.stream().map(Rule::simpleName).collect(Collectors.toSet());
    this.gate = gate;
    this.acrossHosts = acrossHosts;
    this.presumed = presumed;
    this.lostWithTurn = lostWithTurn;
  }

  /** The name of one of its tables, without the schema. */
  public static String simpleName(String table) {
    return table.substring(table.lastIndexOf('.') + 1);
  }

  /** The settings of a table that is named as in {@link #tables}. */
  public static TableSettings settings(String table, Settings settings) {
    int dot = table.lastIndexOf('.');
    return settings.table(dot <= 0 ? null : table.substring(0, dot), simpleName(table));
  }

  /** The table that its metrics count under, without the schema. */
  public String firstTable() {
    return simpleName(tables.first());
  }

  /** Whether transactions would wait just as they do under the other. */
  public boolean actsLike(Rule other) {
    return tables.equals(other.tables) && gate == other.gate && acrossHosts == other.acrossHosts;
  }
}
