package dev.lockstep.internal.dialect.postgresql;

import dev.lockstep.internal.dialect.LockQueries;
import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.query.QueryRunner;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;

/** The queries that lock rows on PostgreSQL. */
final class PostgresLockQueries implements LockQueries {
  /** The setting is shown with a unit, and reading pg_settings would list them all. */
  private static final String STATEMENT_TIMEOUT =
      "SELECT CAST(1000 * pg_catalog.date_part('epoch',"
          + " CAST(pg_catalog.current_setting('statement_timeout') AS interval)) AS bigint)";

  /** The server's own setting may be reloaded, which nothing announces. */
  private static final long MAX_AGE = TimeUnit.SECONDS.toNanos(30);

  private long timeLimit;
  private long expiry = System.nanoTime();

  /** Has the time limit read again. */
  void sessionChanged() {
    expiry = System.nanoTime();
  }

  @Override
  public String lockClause(boolean keyChanges, boolean noWait) {
    return (keyChanges ? "FOR UPDATE" : "FOR NO KEY UPDATE") + (noWait ? " NOWAIT" : "");
  }

  /** The record is a MultiXact, which is slow to read and has to be vacuumed away. */
  @Override
  public boolean locksBelongToSavepoints() {
    return true;
  }

  @Override
  public boolean answersBatchAtOnce() {
    return true;
  }

  @Override
  public long timeLimit(QueryRunner sql) throws SQLException {
    if (System.nanoTime() - expiry >= 0) {
      timeLimit = sql.query(new Query(STATEMENT_TIMEOUT), row -> row.getLong(1)).get(0);
      expiry = System.nanoTime() + MAX_AGE;
    }
    return timeLimit;
  }

  @Override
  public long waitLimit(QueryRunner sql) throws SQLException {
    Query limits =
        new Query(
            "SELECT min(NULLIF(CAST(1000 * pg_catalog.date_part('epoch', CAST(pg_catalog.current_setting(name) AS interval)) AS bigint), 0))"
                + " FROM (VALUES ('lock_timeout'), ('statement_timeout'), ('idle_in_transaction_session_timeout')) AS limits (name)");
    return sql.query(limits, row -> row.getLong(1)).get(0);
  }
}
