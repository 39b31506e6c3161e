package dev.lockstep.dialect;

import dev.lockstep.catalog.Column;
import dev.lockstep.catalog.ColumnType.Family;

/** The queries that lock rows on PostgreSQL. */
final class PostgresLockQueries implements LockQueries {
  @Override
  public String primaryKeyHint() {
    return "";
  }

  @Override
  public String keyOrder(String qualifiedColumn, Column column) {
    // The bytes of UTF-8 are in code point order, whatever the collation and the server's encoding.
    return column.type().family() == Family.TEXT
        ? "pg_catalog.convert_to(CAST(" + qualifiedColumn + " AS pg_catalog.text), 'UTF8')"
        : qualifiedColumn;
  }

  @Override
  public String lockClause(boolean keyChanges, boolean noWait) {
    return (keyChanges ? "FOR UPDATE" : "FOR NO KEY UPDATE") + (noWait ? " NOWAIT" : "");
  }
}
