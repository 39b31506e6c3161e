package dev.lockstep.internal.dialect.h2;

import dev.lockstep.internal.dialect.AdvisoryLocks;
import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.ExceptionChain;
import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.LockQueries;
import dev.lockstep.internal.dialect.RankQuery;
import dev.lockstep.internal.dialect.ServerAddress;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.schema.CatalogSource;
import dev.lockstep.internal.sql.Syntax;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** H2 2, embedded or over TCP. */
public final class H2Dialect implements Dialect {
  /** How the store's exception prints when it has no message: only a write conflict's does. */
  private static final String NAMELESS_CONFLICT = "MVStoreException:  [";

  private final QueryRunner sql;
  private final String server;
  private final H2Catalog catalog;
  private final boolean commitsBatchOnce;

  public H2Dialect(QueryRunner sql, DatabaseMetaData metaData) throws SQLException {
    this.sql = sql;
    String address = ServerAddress.of(metaData.getURL(), 9092);
    // Each connection to an unnamed database has one of its own.
    server = "h2:" + address + (address.equals("mem:") ? UUID.randomUUID() : "");
    catalog = new H2Catalog(sql);
    commitsBatchOnce =
        metaData.getDriverMajorVersion() * 100 + metaData.getDriverMinorVersion() >= 2_03;
  }

  @Override
  public String server() {
    return server;
  }

  @Override
  public boolean has(Trait trait) {
    switch (trait) {
      case COPIES_WHEN_SET:
      case STATEMENTS_KEEP_SCHEMA:
        return true;
      case AUTOCOMMIT_HOLDS_UPDATES:
      case AUTOCOMMIT_HOLDS_UPSERTS:
        return commitsBatchOnce;
      default:
        return false;
    }
  }

  @Override
  public Failure classify(SQLException exception) {
    return ExceptionChain.classify(exception, this::meaning);
  }

  private Failure meaning(SQLException exception) {
    if (exception instanceof BatchUpdateException && exception.getNextException() != null) {
      return Failure.ORDINARY; // It repeats the code of the next one, without its cause.
    }
    switch (exception.getErrorCode()) {
      case 90067: // The connection broke.
      case 90098: // The database is closed.
      case 90121: // It was closed at shutdown.
        return Failure.CONNECTION_LOST;
      case 90007: // Some object is closed.
        return isClosed() ? Failure.CONNECTION_LOST : Failure.ORDINARY;
      case 40001:
        // Over TCP there is no cause, and the exception prints the server's stack trace.
        String account = Objects.requireNonNullElse(exception.getCause(), exception).toString();
        return account.contains(NAMELESS_CONFLICT) ? Failure.CONFLICT : Failure.DEADLOCK;
      case 50200:
      case 90131: // The row stayed locked through every retry.
        return Failure.LOCK_TIMEOUT;
      default:
        return Failure.ORDINARY;
    }
  }

  private boolean isClosed() {
    try {
      return sql.connection().isClosed();
    } catch (SQLException broken) {
      return true;
    }
  }

  @Override
  public Syntax syntax(String text) {
    return H2Syntax.of();
  }

  @Override
  public void sessionChanged() {
    // Nothing is kept.
  }

  @Override
  public boolean isIdle(boolean autoCommit, boolean presumed) throws SQLException {
    if (sql.connection().getAutoCommit() != autoCommit) {
      return false;
    }
    if (autoCommit) {
      return true;
    }
    // H2 does not show a transaction that holds only a snapshot, and asking would take one.
    if (queriesTakeSnapshot()) {
      return presumed;
    }
    Query uncommitted =
        new Query(
            "SELECT CONTAINS_UNCOMMITTED FROM INFORMATION_SCHEMA.SESSIONS"
                + " WHERE SESSION_ID = SESSION_ID()");
    return !sql.query(uncommitted, row -> row.getBoolean(1)).get(0);
  }

  @Override
  public boolean streams(Statement statement) {
    return false;
  }

  @Override
  public boolean readsFreely(boolean hasSnapshot) {
    return true;
  }

  @Override
  public boolean queriesTakeSnapshot() throws SQLException {
    return sql.connection().getTransactionIsolation() > Connection.TRANSACTION_READ_COMMITTED;
  }

  @Override
  public CatalogSource catalog() {
    return catalog;
  }

  @Override
  public @Nullable AdvisoryLocks advisoryLocks() {
    return null;
  }

  @Override
  public LockQueries lockQueries() {
    return new H2LockQueries();
  }

  @Override
  public int[] rank(List<Consumer<Query>> values) throws SQLException {
    return RankQuery.STANDARD.run(sql, values);
  }
}
