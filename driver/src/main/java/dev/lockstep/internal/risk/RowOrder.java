package dev.lockstep.internal.risk;

import dev.lockstep.internal.diagnosis.Cause;
import dev.lockstep.internal.sql.Shape;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Finds a transaction that locks a row while it holds one of the same table with a higher key. */
final class RowOrder {
  private RowOrder() {}

  static void find(Locks locks, Consumer<Risk> found) {
    Map<String, List<Lock>> byTable = new LinkedHashMap<>();
    for (Lock lock : locks.all) {
      if (lock.exclusive) {
        byTable.computeIfAbsent(lock.table.name, unused -> new ArrayList<>()).add(lock);
      }
    }
    byTable.values().forEach(ofTable -> find(locks, comparable(ofTable), found));
  }

  private static void find(Locks locks, List<Lock> sequence, Consumer<Risk> found) {
    List<Lock> asSent = descent(sequence, true);
    List<Lock> pair = asSent.isEmpty() ? descent(sequence, false) : asSent;
    if (pair.isEmpty()) {
      return;
    }
    Lock high = pair.get(0);
    Lock low = pair.get(1);
    Table table = high.table;
    if (!locks.guards.inCode(table, high.position).isEmpty()) {
      return;
    }
    boolean ordered =
        asSent.isEmpty()
            || locks.areLoadedBefore(sequence.get(0))
            || !locks.guards.inSettings(table, high.position).isEmpty();
    found.accept(
        new Risk(
            Risk.Kind.ROW_ORDER,
            List.of(table.name),
            table.key.isEmpty() || table.isKey(low.columns)
                ? Cause.ROW_ORDER
                : Cause.SECONDARY_INDEX,
            ordered ? Forecast.ORDERED : Forecast.of(locks, low.position, List.of(table.name)),
            new Risk.Pair(high.step, low.step)));
  }

  /**
   * The locks that name their rows as the first does. Those that name them otherwise may well be on
   * rows that are held already, and so may all that follow a query which locked unknown rows.
   */
  private static List<Lock> comparable(List<Lock> ofTable) {
    Lock first = ofTable.get(0);
    // An UPDATE and a DELETE that each pick rows by a state, say, are no loop over keys.
    boolean unique = first.columns.stream().allMatch(first.table::isUnique);
    List<Lock> sequence = new ArrayList<>();
    for (Lock lock : ofTable) {
      if (lock.isBy(first.columns) && (unique || lock.step.is(first.step.shape.kind()))) {
        sequence.add(lock);
      } else if (lock.step.is(Shape.Kind.SELECT)) {
        break;
      }
    }
    return sequence;
  }

  /** A lock and a later one on a lower key; nothing if some way of sorting explains them all. */
  private static List<Lock> descent(List<Lock> sequence, boolean asOrdered) {
    List<Lock> first = List.of();
    for (Comparator<Row> order : Row.orders(sequence.get(0).columns)) {
      List<Lock> pair = descent(sequence, asOrdered, order);
      if (pair.isEmpty()) {
        return pair;
      }
      first = first.isEmpty() ? pair : first;
    }
    return first;
  }

  private static List<Lock> descent(List<Lock> sequence, boolean asOrdered, Comparator<Row> order) {
    Set<Row> held = new HashSet<>();
    // The highest row so far, and the highest before the rows that are now being locked together.
    Map.Entry<Row, Lock> highest = null;
    Map.Entry<Row, Lock> before = null;
    int call = -1;
    for (Lock lock : sequence) {
      boolean sorted = asOrdered && lock.step.ordered;
      before = sorted && lock.step.call == call ? before : highest;
      call = lock.step.call;
      for (Row row : lock.rows) {
        // The server searches for a list of keys in its own order, but inserts rows in the given
        // one.
        before = lock.step.shape.inserts() && !sorted ? highest : before;
        if (held.add(row)
            && lock.mayWait()
            && before != null
            && order.compare(row, before.getKey()) < 0) {
          return List.of(before.getValue(), lock);
        } else if (highest == null || order.compare(row, highest.getKey()) > 0) {
          highest = Map.entry(row, lock);
        }
      }
    }
    return List.of();
  }
}
