package dev.lockstep.dialect;

import dev.lockstep.catalog.Column;

/** How one database spells the queries that lock rows in key order. */
public interface LockQueries {
  /** What follows the table in a locking query by primary key, such as an index hint. */
  String primaryKeyHint();

  /** The ORDER BY term that puts rows in the order that Java gives this column's family. */
  String keyOrder(String qualifiedColumn, Column column);

  /**
   * The clause that makes a SELECT lock its rows.
   *
   * @param keyChanges whether the write deletes the row or changes a unique column
   */
  String lockClause(boolean keyChanges, boolean noWait);
}
