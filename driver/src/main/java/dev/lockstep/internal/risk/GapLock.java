package dev.lockstep.internal.risk;

import dev.lockstep.internal.diagnosis.Cause;
import dev.lockstep.internal.sql.Shape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Finds a locking search for a missing row, followed by its insert. Two transactions can both lock
 * the same gap, and each insert then waits for the other's lock.
 */
final class GapLock {
  private final Locks locks;

  /** The position of the first search for each row that was surely missing. */
  private final Map<Row, Integer> missing = new HashMap<>();

  /** The same for whole keys, which a plain INSERT would show to have been missing. */
  private final Map<Row, Integer> sought = new HashMap<>();

  private final Map<String, Set<List<String>>> searchedBy = new HashMap<>();

  private GapLock(Locks locks) {
    this.locks = locks;
  }

  static void find(Locks locks, Consumer<Risk> found) {
    GapLock gaps = new GapLock(locks);
    for (int position = 0; locks.recording.locksGaps && position < locks.steps.size(); position++) {
      Step step = locks.steps.get(position);
      Table table = step.table;
      if (table == null || !table.hasRowLocks() || !step.shape.mayLock()) {
        continue;
      }
      if (step.shape.inserts()) {
        gaps.insert(table, step, position, found);
      } else {
        gaps.search(table, step, position);
      }
    }
  }

  private void search(Table table, Step step, int position) {
    // With no index the search locks every row, and the second transaction waits there.
    List<String> columns = new ArrayList<>(table.identifying(step.columns, false));
    columns.removeIf(column -> !table.isIndexed(column));
    if (step.is(Shape.Kind.DELETE) && !step.foundNothing) {
      sought.keySet().removeIf(row -> row.table.equals(table.name));
    }
    // One value of a unique column may be only a part of its index, and so stand for many rows.
    boolean byKey =
        table.isKey(columns)
            || (step.rows.size() > 1 && columns.stream().allMatch(table::isUnique));
    for (Map<String, Object> values : step.rows) {
      Row row = Row.of(table.name, columns, values);
      if (row == null) {
        continue;
      }
      searchedBy.computeIfAbsent(table.name, unused -> new LinkedHashSet<>()).add(columns);
      if (step.foundNothing) {
        missing.putIfAbsent(row, position);
      } else if (byKey && !step.is(Shape.Kind.DELETE)) {
        sought.putIfAbsent(row, position);
      }
    }
  }

  private void insert(Table table, Step step, int position, Consumer<Risk> found) {
    for (List<String> columns : searchedBy.getOrDefault(table.name, Set.of())) {
      for (Map<String, Object> values : step.rows) {
        Row row = Row.of(table.name, columns, values);
        Integer search =
            missing.getOrDefault(row, step.is(Shape.Kind.INSERT) ? sought.get(row) : null);
        if (search != null && locks.guards.mutexes(search).isEmpty()) {
          // The winner's row is most often another one in the same gap, so no read goes stale.
          Forecast forecast =
              locks.guards.gates(search).isEmpty()
                  ? Forecast.of(locks, position, List.of())
                  : Forecast.ORDERED;
          found.accept(
              new Risk(
                  Risk.Kind.GAP_LOCK,
                  List.of(table.name),
                  Cause.GAP_LOCK,
                  forecast,
                  new Risk.Pair(locks.steps.get(search), step)));
          searchedBy.remove(table.name);
          return;
        }
      }
    }
  }
}
