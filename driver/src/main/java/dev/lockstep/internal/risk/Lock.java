package dev.lockstep.internal.risk;

import java.util.List;

/** What one statement locked of one table, among rows that others can see. Immutable. */
final class Lock {
  final Table table;
  final Step step;

  /** The place of its statement in the transaction. */
  final int position;

  final boolean exclusive;

  /** The columns that name its rows. Empty, like the rows, if those are not known. */
  final List<String> columns;

  final List<Row> rows;

  Lock(
      Table table,
      Step step,
      int position,
      boolean exclusive,
      List<String> columns,
      List<Row> rows) {
    this.table = table;
    this.step = step;
    this.position = position;
    this.exclusive = exclusive;
    this.columns = columns;
    this.rows = rows;
  }

  boolean isBy(List<String> others) {
    return columns.size() == others.size() && columns.containsAll(others);
  }

  boolean mayWait() {
    return !step.shape.neverWaits();
  }
}
