package dev.lockstep.internal.dialect.postgresql;

import dev.lockstep.internal.diagnosis.DeadlockLog;
import dev.lockstep.internal.dialect.AdvisoryLocks;
import dev.lockstep.internal.dialect.ArrayWrites;
import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.ExceptionChain;
import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.LockQueries;
import dev.lockstep.internal.dialect.ServerAddress;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.dialect.VendorObject;
import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.schema.CatalogSource;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.sql.Syntax;
import dev.lockstep.internal.sql.TableName;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import org.jspecify.annotations.Nullable;

/** PostgreSQL through pgjdbc. */
public final class PostgresDialect extends Dialect {
  private static final int MAX_MERGED_ROWS = 32_768;
  private static final int MAX_PARAMETERS = 65_535;

  private final PostgresCatalog catalog;
  private final PostgresLocks locks;
  private final PostgresLockQueries lockQueries = new PostgresLockQueries();
  private final VendorObject driver;

  public PostgresDialect(QueryRunner sql, DatabaseMetaData metaData) throws SQLException {
    super(
        sql,
        "postgresql:" + ServerAddress.of(metaData.getURL(), 5432),
        Trait.FAILURE_ABORTS,
        Trait.FINDS_DEADLOCKS_LATE,
        Trait.UPDATES_MOVE_ROWS,
        Trait.TRANSACTIONAL_SETTINGS,
        Trait.LOCKS_IN_QUERY_ORDER,
        Trait.ARRAYS_FOR_LISTS,
        Trait.COPIES_WHEN_SET,
        Trait.OVERRIDES_DEFAULTS,
        Trait.LARGE_OBJECTS,
        Trait.AUTOCOMMIT_HOLDS_UPDATES,
        Trait.AUTOCOMMIT_HOLDS_UPSERTS,
        Trait.AUTOCOMMIT_HOLDS_TEXTS);

    driver = VendorObject.unwrap(sql.connection(), "org.postgresql.core.BaseConnection");
    catalog =
        new PostgresCatalog(
            sql,
            this,
            metaData.getDatabaseMajorVersion(),
            () -> driver.call("getAutosave").orElse("unknown").equals("ALWAYS"));
    locks = new PostgresLocks(sql, driver);
  }

  @Override
  public boolean has(Trait trait) {
    switch (trait) {
      case AUTOSAVE: // The application can change it at any time.
        return !driver.call("getAutosave").orElse("unknown").equals("NEVER");
      case MERGES_UPSERTS:
        return driver.call("getQueryExecutor").call("isReWriteBatchedInsertsEnabled").orElse(true);
      default:
        return super.has(trait);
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
    return meansAborted(exception)
        ? Failure.ORDINARY
        : ExceptionChain.classify(exception, PostgresDialect::meaning);
  }

  @Override
  public boolean meansAborted(SQLException exception) {
    return ExceptionChain.state(exception).equals("25P02");
  }

  @Override
  protected boolean isSerializationFailure(SQLException link) {
    return ExceptionChain.state(link).equals("40001");
  }

  @Override
  public void abort() {
    try {
      sql.execute("SELECT CAST('Lockstep: this transaction has failed' AS integer)");
    } catch (SQLException expected) {
      // Failing is what the statement is for.
    }
  }

  /** What a commit waits for is its deferred constraints and triggers. */
  @Override
  public void lockAsCommitWould() throws SQLException {
    sql.execute("SET CONSTRAINTS ALL IMMEDIATE");
  }

  /**
   * Past 64 in one transaction, every session's reads slow down. Most are left to the application.
   */
  @Override
  public int savepointBudget() {
    return 16;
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
  public boolean modesMatter(String text) {
    return text.indexOf('\\') >= 0;
  }

  @Override
  public Syntax syntax(String text) throws SQLException {
    return PostgresSyntax.of(modesMatter(text) && !standardStrings());
  }

  private boolean standardStrings() throws SQLException {
    VendorObject reported = driver.call("getStandardConformingStrings");
    return reported.isPresent()
        ? reported.orElse(true)
        : "on"
            .equals(sql.first(new Query("SHOW standard_conforming_strings"), r -> r.getString(1)));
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
  public DeadlockLog deadlockLog() {
    return new PostgresDeadlockLog(sql, this);
  }

  @Override
  public @Nullable String sequenceOf(TableName table, Column column) throws SQLException {
    return PostgresSequences.of(sql, table, column);
  }

  @Override
  public @Nullable String lastDrawn(String sequence) throws SQLException {
    return PostgresSequences.lastDrawn(sql, sequence, driver.call("getBackendPID").orElse(0));
  }

  @Override
  public void bindPrinted(PreparedStatement statement, int index, @Nullable String value)
      throws SQLException {
    statement.setObject(index, value, Types.OTHER);
  }

  @Override
  public CatalogSource catalog() {
    return catalog;
  }

  /** In simple mode the driver writes values into the text, where they have other types. */
  @Override
  public @Nullable ArrayWrites arrayWrites() {
    boolean binds = !driver.call("getPreferQueryMode").orElse("SIMPLE").equals("SIMPLE");
    return binds && !has(Trait.AUTOSAVE)
        ? new PostgresArrayWrites(driver.call("getStringVarcharFlag").orElse(false))
        : null;
  }

  @Override
  public AdvisoryLocks advisoryLocks() {
    return locks;
  }

  @Override
  public LockQueries lockQueries() {
    return lockQueries;
  }

  @Override
  public void sessionChanged() {
    lockQueries.sessionChanged();
  }
}
