package dev.lockstep.internal.dialect.dameng;

import dev.lockstep.internal.dialect.Database;
import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.VendorObject;
import dev.lockstep.internal.query.QueryRunner;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Dameng DM8. */
public final class DamengDatabase implements Database {
  private static final String PRODUCT = "DM DBMS";
  private static final Pattern BEFORE_DM8 = Pattern.compile("[5-7]\\.");

  /** Options of the driver, off by default, that its connection holds in fields of their names. */
  private static final List<Map.Entry<String, String>> UNFIT_OPTIONS =
      List.of(
          Map.entry("batchContinueOnError", "does not say why a batch failed"),
          Map.entry("quoteReplace", "turns quoted names into strings"),
          Map.entry("maxRows", "may cut the catalog's answers short"),
          Map.entry("enRsCache", "may answer a query from its cache"),
          Map.entry("rwSeparate", "may send a query to a standby"));

  @Override
  public List<String> names() {
    return List.of("DM8");
  }

  @Override
  public List<KnownDriver> drivers() {
    return List.of(
        new KnownDriver("dm", '?', "dm.jdbc.driver.DmDriver", "com.dameng:DmJdbcDriver18"));
  }

  @Override
  public Set<String> plainDataSources() {
    return Set.of("dm.jdbc.driver.DmdbDataSource");
  }

  /** The driver can be set to give any product's name. */
  @Override
  public String trueProduct(DatabaseMetaData metaData, String product) throws SQLException {
    return String.valueOf(metaData.getDriverName()).startsWith("dm.jdbc.")
            || String.valueOf(metaData.getURL()).startsWith("jdbc:dm:")
        ? PRODUCT
        : product;
  }

  @Override
  public boolean recognises(String product) {
    return product.equals(PRODUCT);
  }

  @Override
  public @Nullable String misfit(QueryRunner sql, String product, String version) {
    VendorObject driver = VendorObject.unwrap(sql.connection(), "dm.jdbc.driver.DmdbConnection");
    if (BEFORE_DM8.matcher(version).lookingAt()) {
      return "Lockstep needs DM8";
    }
    for (Map.Entry<String, String> option : UNFIT_OPTIONS) {
      VendorObject value = driver.field(option.getKey());
      if (value.orElse(false) || value.orElse(0) != 0) {
        return "with " + option.getKey() + " the driver " + option.getValue();
      }
    }
    return null;
  }

  @Override
  public Dialect open(QueryRunner sql, DatabaseMetaData metaData) throws SQLException {
    return new DamengDialect(sql, metaData);
  }
}
