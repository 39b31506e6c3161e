package dev.lockstep.internal.replay;

import dev.lockstep.internal.replay.WriteUse.Seen;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.TableFacts;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Finds the columns of a table that a code path does not trust its reads of.
 *
 * <p>Code that sends {@code SET stock = stock - ? WHERE id = ? AND stock >= ?} leaves both the sum
 * and the check to the database. That holds only while the path never sets the column, tests it in
 * another way, takes from it with no guard, or adds to it with none where it has a ceiling.
 *
 * <p>The other columns that a guarded UPDATE adds to or sets to the present time may move too, on
 * the same terms, and so may {@code ON UPDATE} columns. A version may not, since a WHERE tests it.
 */
final class GuardedCounters {
  private final List<WriteUse> uses;
  private final TableFacts facts;

  private GuardedCounters(List<WriteUse> uses, TableFacts facts) {
    this.uses = uses;
    this.facts = facts;
  }

  /** Only a write that passes {@code sameTable} can show a guard, but any can rule one out. */
  static Set<String> mayMove(List<WriteUse> uses, Predicate<WriteUse> sameTable, TableFacts facts) {
    GuardedCounters counters = new GuardedCounters(uses, facts);
    Set<String> columns = new HashSet<>();
    for (WriteUse use : uses) {
      if (sameTable.test(use) && counters.guardsOne(use)) {
        use.writes.changes.forEach(change -> columns.add(change.column));
        for (Column column : facts.columns()) {
          if (column.is(Column.Mark.ON_UPDATE)) {
            columns.add(column.name());
          }
        }
      }
    }
    columns.removeIf(counters::isTrusted);
    return columns;
  }

  private boolean guardsOne(WriteUse use) {
    for (int i = 0; i < use.writes.changes.size(); i++) {
      String column = use.writes.changes.get(i).column;
      Set<Seen> seen = settled(use.seen(i), column);
      if ((seen.contains(Seen.TOOK_GUARDED) || seen.contains(Seen.ADDED_GUARDED))
          && !isTrusted(column)) {
        return true;
      }
    }
    return false;
  }

  /** Whether the path may act on the value that it read. */
  private boolean isTrusted(String column) {
    Set<Seen> seen = EnumSet.noneOf(Seen.class);
    for (WriteUse use : uses) {
      if (use.writes.anyColumn
          || use.writes.tested.contains(column)
          || use.writes.tested.contains("*")) {
        return true;
      }
      for (int i = 0; i < use.writes.changes.size(); i++) {
        if (use.writes.changes.get(i).column.equals(column)) {
          seen.addAll(settled(use.seen(i), column));
        }
      }
    }
    return seen.contains(Seen.OVERWROTE)
        || seen.contains(Seen.TOOK_UNGUARDED)
        || seen.containsAll(Set.of(Seen.ADDED_GUARDED, Seen.ADDED_UNGUARDED));
  }

  /** Decides the guards that depend on the column's type. */
  private Set<Seen> settled(Set<Seen> seen, String name) {
    Column column = facts.column(name);
    boolean whole = column != null && column.type().holdsOnlyWholeNumbers();
    Set<Seen> settled = new HashSet<>(seen);
    if (settled.contains(Seen.TOOK_GUARDED_IF_WHOLE)) {
      settled.add(whole ? Seen.TOOK_GUARDED : Seen.TOOK_UNGUARDED);
    }
    if (settled.contains(Seen.ADDED_GUARDED_IF_WHOLE)) {
      settled.add(whole ? Seen.ADDED_GUARDED : Seen.ADDED_UNGUARDED);
    }
    return settled;
  }
}
