package dev.lockstep.internal.dialect.mysql;

import dev.lockstep.internal.dialect.LockQueries;
import java.sql.SQLException;

/** The queries that lock rows on InnoDB. */
final class MySqlLockQueries implements LockQueries {
  private static final int MAX_STATEMENT_TIME = 1969;
  private static final int MAX_EXECUTION_TIME = 3024;

  /** MySQL's max_execution_time limits no write. Zero would stand for the session's value. */
  @Override
  public String select() {
    return "SELECT /*+ MAX_EXECUTION_TIME(" + Integer.MAX_VALUE + ") */";
  }

  @Override
  public String primaryKeyHint() {
    return "FORCE INDEX (PRIMARY)";
  }

  @Override
  public boolean locksAsItReads() {
    return true;
  }

  /** MariaDB's driver turns the query timeout into max_statement_time, for each entry. */
  @Override
  public boolean isTimeLimit(SQLException failure) {
    int code = failure.getErrorCode();
    return code == MAX_STATEMENT_TIME || code == MAX_EXECUTION_TIME;
  }
}
