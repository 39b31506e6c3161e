package dev.lockstep.dialect;

import dev.lockstep.catalog.Column;
import dev.lockstep.catalog.ColumnType.Family;

/** The queries that lock rows on H2. */
final class H2LockQueries implements LockQueries {
  @Override
  public String primaryKeyHint() {
    return "";
  }

  @Override
  public String keyOrder(String qualifiedColumn, Column column) {
    // H2 compares text by UTF-16 units, which is not code point order.
    return column.type().family() == Family.TEXT
        ? "STRINGTOUTF8(" + qualifiedColumn + ")"
        : qualifiedColumn;
  }

  @Override
  public String lockClause(boolean keyChanges, boolean noWait) {
    return noWait ? "FOR UPDATE NOWAIT" : "FOR UPDATE";
  }
}
