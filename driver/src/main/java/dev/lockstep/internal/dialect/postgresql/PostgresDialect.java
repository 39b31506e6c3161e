package dev.lockstep.internal.dialect.postgresql;

import dev.lockstep.internal.contention.DeadlockLog;
import dev.lockstep.internal.dialect.AdvisoryLocks;
import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.ExceptionChain;
import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.LockQueries;
import dev.lockstep.internal.dialect.RankQuery;
import dev.lockstep.internal.dialect.ServerAddress;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.dialect.VendorObject;
import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.schema.CatalogSource;
import dev.lockstep.internal.sql.Syntax;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** PostgreSQL through pgjdbc. */
public final class PostgresDialect implements Dialect {
  private static final int MAX_MERGED_ROWS = 32_768;
  private static final int MAX_PARAMETERS = 65_535;

  private final QueryRunner sql;
  private final @Nullable String url;
  private final PostgresCatalog catalog;
  private final PostgresLocks locks;
  private final VendorObject driver;

  public PostgresDialect(QueryRunner sql, DatabaseMetaData metaData) throws SQLException {
    this.sql = sql;
    url = metaData.getURL();
    driver = VendorObject.unwrap(sql.connection(), "org.postgresql.core.BaseConnection");
    catalog = new PostgresCatalog(sql, metaData.getDatabaseMajorVersion());
    locks = new PostgresLocks(sql, driver);
  }

  @Override
  public String server() {
    return "postgresql:" + ServerAddress.of(url, 5432);
  }

  @Override
  public boolean has(Trait trait) {
    switch (trait) {
      case FAILURE_ABORTS:
      case LOCKS_IN_QUERY_ORDER:
      case ARRAYS_FOR_LISTS:
      case COPIES_WHEN_SET:
      case LARGE_OBJECTS:
      case AUTOCOMMIT_HOLDS_UPDATES:
      case AUTOCOMMIT_HOLDS_UPSERTS:
      case AUTOCOMMIT_HOLDS_TEXTS:
        return true;
      case AUTOSAVE: // The application can change it at any time.
        return !driver.call("getAutosave").orElse("unknown").equals("NEVER");
      case MERGES_UPSERTS:
        return driver.call("getQueryExecutor").call("isReWriteBatchedInsertsEnabled").orElse(true);
      default:
        return false;
    }
  }

  @Override
  public int mergedRows(int parametersPerEntry) {
    // Versions of pgjdbc that have no setting for the size merge 128 rows at most.
    int setting = driver.call("getQueryExecutor").call("getReWriteBatchedInsertsSize").orElse(128);
    int rows = setting > 0 ? Math.min(setting, MAX_MERGED_ROWS) : MAX_MERGED_ROWS;
    boolean inlined = driver.call("getPreferQueryMode").orElse("").equals("SIMPLE");
    int fitting = inlined ? rows : MAX_PARAMETERS / Math.max(1, parametersPerEntry);
    return Integer.highestOneBit(Math.max(1, Math.min(rows, fitting)));
  }

  @Override
  public Failure classify(SQLException exception) {
    // pgjdbc gives "the transaction is aborted" the earlier failure as its cause.
    return ExceptionChain.state(exception).equals("25P02")
        ? Failure.ORDINARY
        : ExceptionChain.classify(exception, PostgresDialect::meaning);
  }

  private static Failure meaning(SQLException exception) {
    String state = ExceptionChain.state(exception);
    if (state.startsWith("57P") || state.equals("25P03") || state.equals("25P04")) {
      return Failure.CONNECTION_LOST; // Shutdown, pg_terminate_backend or a session's timeout.
    }
    if (state.startsWith("40")) {
      return state.equals("40P01") ? Failure.DEADLOCK : Failure.CONFLICT;
    }
    return state.equals("55P03") ? Failure.LOCK_TIMEOUT : Failure.ORDINARY;
  }

  @Override
  public Syntax syntax(String text) throws SQLException {
    return PostgresSyntax.of(text.indexOf('\\') >= 0 && !standardStrings());
  }

  private boolean standardStrings() throws SQLException {
    VendorObject reported = driver.call("getStandardConformingStrings");
    return reported.isPresent()
        ? reported.orElse(true)
        : "on"
            .equals(sql.first(new Query("SHOW standard_conforming_strings"), r -> r.getString(1)));
  }

  @Override
  public void sessionChanged() {
    // Nothing is kept: the server reports its settings to the driver as they change.
  }

  @Override
  public boolean isIdle(boolean autoCommit, boolean presumed) {
    // The server has no autocommit setting to disagree with.
    return driver.call("getTransactionState").orElse("unknown").equals("IDLE");
  }

  @Override
  public boolean streams(Statement statement) throws SQLException {
    return statement.getFetchSize() > 0
        && statement.getResultSetType() == ResultSet.TYPE_FORWARD_ONLY
        && statement.getResultSetHoldability() != ResultSet.HOLD_CURSORS_OVER_COMMIT
        && !sql.connection().getAutoCommit();
  }

  @Override
  public boolean readsFreely(boolean hasSnapshot) {
    return true;
  }

  @Override
  public boolean queriesTakeSnapshot() throws SQLException {
    // pgjdbc asks with SHOW, which neither opens a transaction nor takes its snapshot.
    return sql.connection().getTransactionIsolation() > Connection.TRANSACTION_READ_COMMITTED;
  }

  @Override
  public DeadlockLog deadlockLog() {
    return new PostgresDeadlockLog(sql, this);
  }

  @Override
  public CatalogSource catalog() {
    return catalog;
  }

  @Override
  public AdvisoryLocks advisoryLocks() {
    return locks;
  }

  @Override
  public LockQueries lockQueries() {
    return new PostgresLockQueries();
  }

  @Override
  public int[] rank(List<Consumer<Query>> values) throws SQLException {
    return RankQuery.STANDARD.run(sql, values);
  }
}
