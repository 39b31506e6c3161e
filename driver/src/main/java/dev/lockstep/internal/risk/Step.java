package dev.lockstep.internal.risk;

import dev.lockstep.internal.sql.NamedRows;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.trace.KeyValues;
import dev.lockstep.internal.transaction.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One statement that a transaction ran. Each entry of a batch is one. */
final class Step {
  final Shape shape;
  final Caller caller;

  /** The number of its call within the transaction. */
  final int call;

  /** The table whose rows it names; null if that is not known. */
  final @Nullable Table table;

  /** The columns by which it names them, or that it inserts. */
  final List<String> columns;

  /** Their values for each row, but for those that are no likely key. */
  final List<Map<String, Object>> rows = new ArrayList<>(1);

  // Set before it joins a recording, and never after.

  boolean foundNothing;

  /** Whether Lockstep locks all the rows of its call in key order. */
  boolean ordered;

  /** Whether it took a lock that a replay must not let go of. */
  boolean lockedExplicitly;

  /** Whether a replay compares only that it found a row. */
  boolean checksExistence;

  /** What else about it rules out a replay. */
  @Nullable Refusal refusal;

  /** {@code bound} is null if the values are not known. */
  Step(
      Shape shape, @Nullable BoundStatement bound, @Nullable Table table, Caller caller, int call) {
    this.shape = shape;
    this.table = table;
    this.caller = caller;
    this.call = call;
    NamedRows named = shape.namedRows();
    columns = table != null && shape.inserts() ? table.names(named.columns) : named.columns;
    for (int row = 0; bound != null && row < named.count(); row++) {
      Map<String, Object> values = new HashMap<>();
      for (int column = 0; column < columns.size(); column++) {
        Object value = KeyValues.keep(bound.object(named.slot(row, column)));
        if (value != null) {
          values.put(columns.get(column), value);
        }
      }
      rows.add(values);
    }
  }

  boolean is(Shape.Kind kind) {
    return shape.kind() == kind;
  }

  boolean isPlainReadOf(String name) {
    return is(Shape.Kind.SELECT)
        && !shape.mayLock()
        && shape.tables().stream().anyMatch(read -> read.simpleName().equals(name));
  }

  boolean writes(String name) {
    return shape.written().stream().anyMatch(written -> written.simpleName().equals(name));
  }
}
