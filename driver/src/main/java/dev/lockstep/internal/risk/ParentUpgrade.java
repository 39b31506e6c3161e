package dev.lockstep.internal.risk;

import dev.lockstep.internal.diagnosis.Cause;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Finds a child's insert, followed by a write of its parent. Two transactions can both hold the
 * shared lock that the insert takes on the parent, and each write then waits for the other's.
 */
final class ParentUpgrade {
  private ParentUpgrade() {}

  static void find(Locks locks, Consumer<Risk> found) {
    Set<Row> exclusive = new HashSet<>();
    Map<String, Set<List<String>>> lockedBy = new HashMap<>();
    Map<Row, Lock> shared = new HashMap<>();
    Set<Object> reported = new HashSet<>();
    for (Lock lock : locks.all) {
      Set<List<String>> ways = lockedBy.computeIfAbsent(lock.table.name, unused -> new HashSet<>());
      if (lock.exclusive) {
        ways.add(lock.columns);
        for (Row row : lock.rows) {
          Lock insert = exclusive.add(row) && lock.mayWait() ? shared.get(row) : null;
          if (insert != null && reported.add(List.of(insert.step.shape, lock.step.shape))) {
            report(locks, insert, lock, found);
          }
        }
      } else if (lock.step.shape.inserts() && ways.stream().allMatch(lock::isBy)) {
        // A lock by other columns may have been on this very parent.
        lock.rows.forEach(row -> shared.putIfAbsent(row, lock));
      }
    }
  }

  private static void report(Locks locks, Lock insert, Lock write, Consumer<Risk> found) {
    Table parent = write.table;
    Table child = Objects.requireNonNull(insert.step.table);
    if (locks.guards.inCode(parent, insert.position).isEmpty()) {
      boolean ordered =
          parent.name.equals(child.configuredParent())
              || locks.areLoadedBefore(insert)
              || !locks.guards.gates(insert.position).isEmpty();
      found.accept(
          new Risk(
              Risk.Kind.FOREIGN_KEY,
              List.of(child.name, parent.name),
              Cause.FOREIGN_KEY,
              ordered ? Forecast.ORDERED : Forecast.of(locks, write.position, List.of(parent.name)),
              new Risk.Pair(insert.step, write.step)));
    }
  }
}
