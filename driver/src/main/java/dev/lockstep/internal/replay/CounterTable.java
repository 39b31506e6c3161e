package dev.lockstep.internal.replay;

import dev.lockstep.internal.schema.Catalog;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.sql.TableName;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;

/** A table whose guarded counters may have moved between a transaction's read and its replay. */
final class CounterTable {
  final TableFacts facts;

  /** The columns that a replay has found changed. */
  final Set<String> moved = new HashSet<>();

  private final PathMemory path;
  private final TableName name;

  /** The path's names for this very table. */
  private final Set<TableName> spellings = new HashSet<>();

  CounterTable(PathMemory path, TableName name, TableFacts facts, Catalog catalog)
      throws SQLException {
    this.path = path;
    this.name = name;
    this.facts = facts;
    for (WriteUse use : path.writesTo(name)) {
      TableName written = use.writes.tables.get(0);
      if (use.mayBeGuarded && Objects.equals(catalog.id(written), catalog.id(name))) {
        spellings.add(written);
      }
    }
  }

  /** By all that the code path has done so far. */
  Set<String> mayMove() {
    return !path.hasCounters()
        ? Set.of()
        : GuardedCounters.mayMove(
            path.writesTo(name), use -> spellings.containsAll(use.writes.tables), facts);
  }
}
