package dev.lockstep.internal.dialect.mysql;

import dev.lockstep.internal.dialect.LockQueries;
import dev.lockstep.internal.query.QueryRunner;
import java.sql.SQLException;

/** The queries that lock rows on InnoDB. */
final class MySqlLockQueries implements LockQueries {
  private static final int MAX_STATEMENT_TIME = 1969;
  private static final int MAX_EXECUTION_TIME = 3024;

  private final String select;

  /**
   * MySQL's max_execution_time limits no write, and zero would stand for the session's value.
   * MariaDB 12 would obey the hint in place of max_statement_time, which is the query timeout.
   */
  MySqlLockQueries(MySqlVersion version) {
    select =
        version.isMariaDb()
            ? "SELECT"
            : "SELECT" + version.hints("MAX_EXECUTION_TIME(" + Integer.MAX_VALUE + ")");
  }

  @Override
  public String select() {
    return select;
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

  /** Only MariaDB has the limits on idle transactions, so they are listed and not selected. */
  @Override
  public long waitLimit(QueryRunner sql) throws SQLException {
    String names =
        "'innodb_lock_wait_timeout', 'wait_timeout', 'idle_transaction_timeout', 'idle_readonly_transaction_timeout', 'idle_write_transaction_timeout'";
    return sql
        .show(
            "SHOW SESSION VARIABLES WHERE Variable_name IN (" + names + ")",
            row -> 1000 * row.getLong(2))
        .stream()
        .filter(millis -> millis > 0)
        .min(Long::compare)
        .orElse(0L);
  }
}
