package dev.lockstep.dialect;

import dev.lockstep.catalog.Column;

/** The queries that lock rows on DM8. */
final class DamengLockQueries implements LockQueries {
  @Override
  public String primaryKeyHint() {
    return "";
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
