package dev.lockstep.internal.risk;

import dev.lockstep.internal.config.TableSettings;
import dev.lockstep.internal.schema.ForeignKey;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The locks that one transaction took, in order, as far as its statements show them. */
final class Locks {
  final Recording recording;
  final List<Step> steps;
  final List<Lock> all = new ArrayList<>();
  final Guards guards;

  private final NewRows newRows = new NewRows();

  Locks(Recording recording, List<Step> steps, Set<String> noMutexes) {
    this.recording = recording;
    this.steps = steps;
    for (int position = 0; position < steps.size(); position++) {
      add(steps.get(position), position);
    }
    all.removeIf(lock -> !lock.table.hasRowLocks());
    guards = new Guards(recording, steps, all, noMutexes);
  }

  /** Whether {@code lock-loaded} takes the table's rows in key order, ahead of this lock. */
  boolean areLoadedBefore(Lock lock) {
    TableSettings settings = lock.table.settings;
    return settings.enabled()
        && settings.lockLoaded()
        && steps.subList(0, lock.position).stream()
            .anyMatch(step -> step.isPlainReadOf(lock.table.name));
  }

  private void add(Step step, int position) {
    Table named = step.table;
    // A row that gives its key may be its own parent. One that draws its key cannot be.
    boolean givesKeys =
        named != null && step.rows.stream().allMatch(row -> row.keySet().containsAll(named.key));
    if (named != null && givesKeys && step.is(Shape.Kind.INSERT)) {
      newRows.insert(named, step);
    }
    if (named != null && step.shape.inserts() && recording.sharesParents) {
      named.foreignKeys.forEach(key -> addParents(key, step, position));
    }
    if (step.is(Shape.Kind.INSERT)) {
      if (named != null && !givesKeys) {
        newRows.insert(named, step);
      }
      return;
    }
    for (TableName locked : step.shape.locked()) {
      Table table = recording.table(locked.simpleName());
      if (named != null && named.name.equals(table.name) && !step.rows.isEmpty()) {
        addNamed(table, step, position);
      } else {
        all.add(new Lock(table, step, position, !step.shape.locksShared(), List.of(), List.of()));
      }
    }
  }

  private void addParents(ForeignKey key, Step step, int position) {
    List<Row> parents = new ArrayList<>();
    for (Map<String, Object> values : step.rows) {
      Row parent = Row.parent(key, values);
      if (parent != null && !isNew(key, parent)) {
        parents.add(parent);
      }
    }
    if (!parents.isEmpty()) {
      all.add(
          new Lock(
              recording.table(parents.get(0).table),
              step,
              position,
              false,
              key.parentColumns,
              parents));
    }
  }

  private void addNamed(Table table, Step step, int position) {
    List<String> columns = table.identifying(step.columns, step.shape.inserts());
    List<Row> rows = new ArrayList<>();
    boolean known = true;
    for (Map<String, Object> values : step.rows) {
      Row row = Row.of(table.name, columns, values);
      known &= row != null;
      if (row != null && !newRows.contains(table, columns, row) && !hasNewParent(table, values)) {
        rows.add(row);
      }
    }
    if (!known || !rows.isEmpty()) {
      all.add(
          new Lock(
              table,
              step,
              position,
              !step.shape.locksShared(),
              known ? columns : List.of(),
              known ? rows : List.of()));
    }
  }

  private boolean hasNewParent(Table table, Map<String, Object> values) {
    for (ForeignKey key : table.foreignKeys) {
      Row parent = Row.parent(key, values);
      if (parent != null && isNew(key, parent)) {
        return true;
      }
    }
    return false;
  }

  private boolean isNew(ForeignKey key, Row parent) {
    return newRows.contains(recording.table(parent.table), key.parentColumns, parent);
  }
}
