package dev.lockstep.internal.dialect.dameng;

import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.ExceptionChain;
import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.RankQuery;
import dev.lockstep.internal.dialect.ServerAddress;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.dialect.VendorObject;
import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.schema.CatalogSource;
import dev.lockstep.internal.sql.Syntax;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;

/** Dameng DM8. Written from its driver and its manual; it has not run against a server. */
public final class DamengDialect extends Dialect {

  private final DamengCatalog catalog;
  private final Syntax syntax;

  public DamengDialect(QueryRunner sql, DatabaseMetaData metaData) throws SQLException {
    super(
        sql,
        "dm:" + ServerAddress.of(metaData.getURL(), 5236),
        Trait.DEADLOCK_UNDOES_STATEMENT,
        Trait.FAILURE_MAY_ROLL_BACK,
        Trait.STATEMENTS_KEEP_SCHEMA,
        Trait.AUTOCOMMIT_HOLDS_UPDATES,
        Trait.AUTOCOMMIT_HOLDS_UPSERTS);

    // BACKSLASH_ESCAPE is a setting of the server, off by default, that the driver learns at login.
    VendorObject driver = VendorObject.unwrap(sql.connection(), "dm.jdbc.driver.DmdbConnection");
    syntax = DamengSyntax.of(driver.call("getBackslashEsc").orElse(false));
    catalog = new DamengCatalog(sql, syntax);
  }

  @Override
  public Failure classify(SQLException exception) {
    return ExceptionChain.classify(exception, DamengDialect::meaning);
  }

  public static Failure meaning(SQLException exception) {
    // The driver can be set to show other codes in place of the server's.
    switch (new VendorObject(exception).call("getRealErrCode").orElse(exception.getErrorCode())) {
      case 6001: // A communication error.
      case 6060: // The connection is closed.
      case 20000: // The driver switched to another server,
      case 20001: // or failed to.
      case -6010: // The server lost the connection.
        return Failure.CONNECTION_LOST;
      case -6403: // As a staged deadlock on Dameng's community site shows.
        return Failure.DEADLOCK;
      case -608: // The session's limit for one request.
      case -6515: // A cancel.
      case -7049: // The query timeout.
        return Failure.CANCELLED;
      case -6407:
      case -6409:
        return Failure.LOCK_TIMEOUT;
      default:
        return Failure.ORDINARY;
    }
  }

  @Override
  public Syntax syntax(String text) {
    return syntax;
  }

  @Override
  public CatalogSource catalog() {
    return catalog;
  }

  @Override
  public int[] rank(List<Consumer<Query>> values) throws SQLException {
    throw RankQuery.unsupported("keys on DM8");
  }

  @Override
  public List<String> tableNames(int most) throws SQLException {
    return sql.query(
        new Query(
            "SELECT OWNER, OBJECT_NAME FROM ALL_OBJECTS WHERE OBJECT_TYPE IN ('TABLE', 'VIEW') AND ROWNUM <= "
                + most),
        row -> row.getString(1) + "." + row.getString(2));
  }
}
