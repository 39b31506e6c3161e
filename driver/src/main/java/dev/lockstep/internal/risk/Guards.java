package dev.lockstep.internal.risk;

import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * What makes transactions take turns before they reach a table, so that the order of their later
 * locks does not matter. In the code, that is a lock on the table's parent row, or a mutex: an
 * advisory lock, or an explicit lock on a row that the transaction has no other use for. In the
 * settings, it is a named gate or a {@code parent}.
 */
final class Guards {
  private static final Pattern ADVISORY_LOCK =
      Pattern.compile("(?i)(advisory_(xact_)?|\\bget_)lock ?\\(");

  // Each name has the position of the statement that first took it.
  private final Map<String, Integer> parents = new HashMap<>();
  private final Map<String, Integer> mutexes = new HashMap<>();
  private final Map<String, Integer> gates = new HashMap<>();

  /** Pairs of a child and a parent, where the child's locks name more parents than are locked. */
  private final Set<List<String>> outnumbered = new HashSet<>();

  /** The rows that are taken for mutexes, by table. */
  final Map<String, List<Row>> mutexRows = new HashMap<>();

  /** {@code noMutexes} are tables of which transactions have been seen to lock different rows. */
  Guards(Recording recording, List<Step> steps, List<Lock> locks, Set<String> noMutexes) {
    Set<String> written = new HashSet<>();
    Map<String, Table> locked = new HashMap<>();
    for (int position = 0; position < steps.size(); position++) {
      Shape shape = steps.get(position).shape;
      if (isAdvisoryLock(shape)) {
        mutexes.putIfAbsent("advisory lock", position);
      }
      for (TableName name : shape.locked()) {
        Table table = locked.computeIfAbsent(name.simpleName(), recording::table);
        String gate = table.settings.gate().name();
        if (gate != null && table.settings.enabled() && !shape.neverWaits()) {
          gates.putIfAbsent("gate " + gate, position);
        }
      }
      if (!steps.get(position).lockedExplicitly) {
        shape.written().forEach(name -> written.add(name.simpleName()));
      }
    }
    Set<String> several = new HashSet<>();
    Map<String, Row> first = new HashMap<>();
    for (Lock lock : locks) {
      lock.rows.stream()
          .filter(row -> !first.computeIfAbsent(row.table, any -> row).equals(row))
          .forEach(row -> several.add(row.table));
    }
    for (Lock lock : locks) {
      String name = lock.table.name;
      if (lock.exclusive
          && !lock.step.foundNothing
          && parents.putIfAbsent(name, lock.position) == null
          && lock.step.lockedExplicitly
          && lock.mayWait()
          && !written.contains(name)
          && !several.contains(name)
          && !noMutexes.contains(name)
          && locked.values().stream().noneMatch(table -> table.belongsTo(name))) {
        mutexes.put(name, lock.position);
        mutexRows.put(name, lock.rows);
      }
    }
    Map<String, List<Lock>> byTable =
        locks.stream().collect(Collectors.groupingBy(lock -> lock.table.name));
    byTable.forEach(
        (parent, ofParent) ->
            byTable.forEach(
                (child, ofChild) -> {
                  if (namesMoreParents(ofChild, ofParent)) {
                    outnumbered.add(List.of(child, parent));
                  }
                }));
  }

  private static boolean namesMoreParents(List<Lock> ofChild, List<Lock> ofParent) {
    Table child = ofChild.get(0).table;
    List<String> columns = child.columnsOf(ofParent.get(0).table.name);
    return !columns.isEmpty()
        && ofParent.stream().noneMatch(lock -> lock.rows.isEmpty())
        && ofChild.stream()
                .filter(lock -> lock.exclusive && !lock.rows.isEmpty())
                .flatMap(lock -> lock.step.rows.stream())
                .map(values -> Row.of(child.name, columns, values))
                .filter(Objects::nonNull)
                .distinct()
                .count()
            > ofParent.stream().flatMap(lock -> lock.rows.stream()).distinct().count();
  }

  static boolean isAdvisoryLock(Shape shape) {
    return shape.tables().isEmpty() && ADVISORY_LOCK.matcher(shape.text()).find();
  }

  /** The mutexes that are held before the statement at this position. */
  Set<String> mutexes(int position) {
    return before(mutexes, position);
  }

  /** Those, and the table's parents that are locked by then. */
  Set<String> inCode(Table table, int position) {
    Set<String> guards = before(parents, position);
    guards.removeIf(
        parent -> !table.belongsTo(parent) || outnumbered.contains(List.of(table.name, parent)));
    guards.addAll(mutexes(position));
    guards.remove(table.name);
    return guards;
  }

  /** The named gates that are held once that statement runs. */
  Set<String> gates(int position) {
    return before(gates, position + 1);
  }

  /** Those, and the parent that Lockstep locks ahead of the table. */
  Set<String> inSettings(Table table, int position) {
    Set<String> guards = gates(position);
    String parent = table.configuredParent();
    if (parent != null) {
      guards.add(parent);
    }
    return guards;
  }

  private static Set<String> before(Map<String, Integer> taken, int position) {
    Set<String> names = new HashSet<>(taken.keySet());
    names.removeIf(name -> taken.getOrDefault(name, position) >= position);
    return names;
  }
}
