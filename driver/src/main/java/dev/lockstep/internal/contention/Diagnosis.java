package dev.lockstep.internal.contention;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Why one deadlock happened. Immutable, and holds neither the call nor its exception. */
public final class Diagnosis {
  /** A recipe for a table: {@code parent} if it names one, and else {@code resolve-keys}. */
  public static final class Recipe {
    public final String table;
    public final @Nullable String parent;

    /** The table's columns that refer to the parent. */
    public final List<String> columns;

    public Recipe(String table, @Nullable String parent, List<String> columns) {
      this.table = table;
      this.parent = parent;
      this.columns = List.copyOf(columns);
    }
  }

  public final Cause cause;
  public final Cycle cycle;

  /** The tables on which the transactions may have waited for each other. */
  public final Set<String> tables;

  /** Whether nothing shows a wait for a table or a named lock. */
  public final boolean onlyRows;

  /** The longest that one of the transactions had been open. */
  public final long seconds;

  /** Null unless one is sure to prevent it. */
  public final @Nullable Recipe recipe;

  public Diagnosis(FailedCall failed, Cycle cycle, Cause cause, @Nullable Recipe recipe) {
    this.cause = cause;
    this.cycle = cycle;
    this.recipe = recipe;
    Set<String> contested = new HashSet<>(failed.wanted);
    contested.addAll(cycle.account.tables);
    if (!cycle.complete) {
      // The unknown transaction may start with any of them.
      contested.addAll(cycle.victim.tables);
    }
    tables = Set.copyOf(contested);
    onlyRows = cycle.account.isPresent() ? cycle.account.onlyRows : !failed.locksNoRows();
    seconds =
        cycle
            .participants()
            .mapToLong(each -> each.seconds)
            .reduce(cycle.account.seconds, Math::max);
  }
}
