package dev.lockstep.internal.dialect;

import dev.lockstep.internal.dialect.dameng.DamengDialect;
import dev.lockstep.internal.dialect.h2.H2Dialect;
import dev.lockstep.internal.dialect.mysql.MySqlDialect;
import dev.lockstep.internal.dialect.postgresql.PostgresDialect;
import dev.lockstep.internal.log.Log;
import dev.lockstep.internal.query.QueryRunner;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Recognises the database behind a connection. */
public final class Dialects {
  private static final Log log = Log.of("driver");

  private Dialects() {}

  /**
   * Returns the connection's dialect. Returns null, and warns once, if none is known to fit. Only a
   * MySQL server's first connection is sent a query.
   */
  public static @Nullable Dialect of(QueryRunner sql) throws SQLException {
    DatabaseMetaData metaData = sql.connection().getMetaData();
    // DM8's driver can be set to give any product's name.
    String product =
        isDamengDriver(metaData) ? "DM DBMS" : String.valueOf(metaData.getDatabaseProductName());
    String version = String.valueOf(metaData.getDatabaseProductVersion());
    String misfit;
    switch (product) {
      case "MySQL":
      case "MariaDB":
        misfit = Misfits.ofMySql(sql, product, version);
        if (misfit == null) {
          return new MySqlDialect(sql, metaData);
        }
        break;
      case "PostgreSQL":
        misfit = Misfits.ofPostgres(sql, version);
        if (misfit == null) {
          return new PostgresDialect(sql, metaData);
        }
        break;
      case "H2":
        misfit = Misfits.ofH2(version);
        if (misfit == null) {
          return new H2Dialect(sql, metaData);
        }
        break;
      case "DM DBMS":
        misfit = Misfits.ofDameng(sql, version);
        if (misfit == null) {
          return new DamengDialect(sql, metaData);
        }
        break;
      default:
        misfit = "Lockstep knows only MySQL, MariaDB, PostgreSQL, DM8 and H2";
    }
    String warning =
        "Connections to " + product + " " + version + " pass through untouched: " + misfit + ".";
    if (log.once(warning)) {
      log.warn(warning);
    }
    return null;
  }

  private static boolean isDamengDriver(DatabaseMetaData metaData) throws SQLException {
    return String.valueOf(metaData.getDriverName()).startsWith("dm.jdbc.")
        || String.valueOf(metaData.getURL()).startsWith("jdbc:dm:");
  }
}
