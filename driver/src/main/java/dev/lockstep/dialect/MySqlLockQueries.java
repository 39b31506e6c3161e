package dev.lockstep.dialect;

import dev.lockstep.catalog.Column;

/** The queries that lock rows on InnoDB. */
final class MySqlLockQueries implements LockQueries {
  @Override
  public String primaryKeyHint() {
    return "FORCE INDEX (PRIMARY)";
  }

  @Override
  public String keyOrder(String qualifiedColumn, Column column) {
    return qualifiedColumn;
  }

  @Override
  public String lockClause(boolean keyChanges, boolean noWait) {
    return noWait ? "FOR UPDATE NOWAIT" : "FOR UPDATE";
  }
}
