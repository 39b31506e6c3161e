package dev.lockstep.dialect;

import dev.lockstep.own.OwnSql;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Recognises the database behind a connection. */
public final class Dialects {
  private Dialects() {}

  /**
   * Returns the connection's dialect, or null for an unknown database. Sends no query.
   *
   * @param snapshotHarmless whether the open transaction surely has its snapshot already, or will
   *     be rolled back before the application's next statement. Only then can MySQL 8 be asked
   *     about triggers in the midst of REPEATABLE READ; otherwise the catalog assumes the worst.
   */
  public static @Nullable Dialect of(OwnSql sql, BooleanSupplier snapshotHarmless)
      throws SQLException {
    DatabaseMetaData metaData = sql.connection().getMetaData();
    String product = String.valueOf(metaData.getDatabaseProductName());
    switch (product) {
      case "MySQL":
      case "MariaDB":
        return new MySqlDialect(sql, metaData, snapshotHarmless);
      case "PostgreSQL":
        return new PostgresDialect(sql, metaData);
      case "H2":
        return new H2Dialect(sql, metaData);
      default:
        return isDameng(product, metaData) ? new DamengDialect(sql, metaData) : null;
    }
  }

  /** In its compatible mode, DM8 calls itself Oracle. */
  private static boolean isDameng(String product, DatabaseMetaData metaData) throws SQLException {
    return product.equals("DM DBMS")
        || String.valueOf(metaData.getDriverName()).startsWith("dm.jdbc.")
        || String.valueOf(metaData.getURL()).startsWith("jdbc:dm:");
  }
}
