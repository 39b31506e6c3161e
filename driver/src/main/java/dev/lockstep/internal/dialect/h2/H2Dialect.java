package dev.lockstep.internal.dialect.h2;

import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.ExceptionChain;
import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.LockQueries;
import dev.lockstep.internal.dialect.ServerAddress;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.schema.CatalogSource;
import dev.lockstep.internal.sql.Syntax;
import java.sql.BatchUpdateException;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Objects;
import java.util.UUID;

/** H2 2, embedded or over TCP. */
public final class H2Dialect extends Dialect {
  /** How the store's exception prints when it has no message: only a write conflict's does. */
  private static final String NAMELESS_CONFLICT = "MVStoreException:  [";

  private final H2Catalog catalog;
  private final boolean commitsBatchOnce;

  public H2Dialect(QueryRunner sql, DatabaseMetaData metaData) throws SQLException {
    super(
        sql,
        server(metaData),
        Trait.COPIES_WHEN_SET,
        Trait.OVERRIDES_DEFAULTS,
        Trait.STATEMENTS_KEEP_SCHEMA);
    catalog = new H2Catalog(sql);
    commitsBatchOnce =
        metaData.getDriverMajorVersion() * 100 + metaData.getDriverMinorVersion() >= 2_03;
  }

  private static String server(DatabaseMetaData metaData) throws SQLException {
    String address = ServerAddress.of(metaData.getURL(), 9092);
    // Each connection to an unnamed database has one of its own.
    return "h2:" + address + (address.equals("mem:") ? UUID.randomUUID() : "");
  }

  @Override
  public boolean has(Trait trait) {
    boolean ofAutocommit =
        trait == Trait.AUTOCOMMIT_HOLDS_UPDATES || trait == Trait.AUTOCOMMIT_HOLDS_UPSERTS;
    return ofAutocommit ? commitsBatchOnce : super.has(trait);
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
  public CatalogSource catalog() {
    return catalog;
  }

  @Override
  public LockQueries lockQueries() {
    return new H2LockQueries();
  }
}
