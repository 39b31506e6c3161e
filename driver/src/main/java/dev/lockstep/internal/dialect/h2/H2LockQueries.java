package dev.lockstep.internal.dialect.h2;

import dev.lockstep.internal.dialect.LockQueries;
import java.sql.SQLException;

/** The queries that lock rows on H2. */
final class H2LockQueries implements LockQueries {
  private static final int STATEMENT_WAS_CANCELED = 57014;

  /** The query timeout starts again for each entry of a batch. */
  @Override
  public boolean isTimeLimit(SQLException failure) {
    return failure.getErrorCode() == STATEMENT_WAS_CANCELED;
  }
}
