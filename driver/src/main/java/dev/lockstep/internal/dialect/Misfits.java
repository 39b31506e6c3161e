package dev.lockstep.internal.dialect;

import dev.lockstep.internal.dialect.mysql.MySqlDialect;
import dev.lockstep.internal.dialect.mysql.MySqlVersion;
import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.query.QueryRunner;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Says why a dialect may not fit a server that has its product's name; null means that it fits. */
final class Misfits {
  /** True builds append whatever their makers like to a version, so the others are listed. */
  private static final Pattern OTHER_PRODUCT =
      Pattern.compile(
          "(?i)TiDB|OceanBase|Vitess|PlanetScale|TDDL|SingleStore|MemSQL|Doris|StarRocks"
              + "|ShardingSphere|Mycat|ClickHouse|Xpand|Dolt");

  private static final Pattern MAJOR = Pattern.compile("\\d{1,4}");

  /** PostgreSQL's own versions have had two numbers since 10. */
  private static final Pattern COCKROACH_VERSION = Pattern.compile("\\d+\\.0\\.0");

  private static final Pattern BEFORE_DM8 = Pattern.compile("[5-7]\\.");

  /**
   * Options of DM8's driver, off by default, that its connection holds in fields of their names.
   */
  private static final List<Map.Entry<String, String>> DAMENG_OPTIONS =
      List.of(
          Map.entry("batchContinueOnError", "does not say why a batch failed"),
          Map.entry("quoteReplace", "turns quoted names into strings"),
          Map.entry("maxRows", "may cut the catalog's answers short"),
          Map.entry("enRsCache", "may answer a query from its cache"),
          Map.entry("rwSeparate", "may send a query to a standby"));

  private static final int MAX_SERVERS = 1_000;

  /** Each MySQL server's version comment, by address and version. Emptied when full. */
  private static final Map<String, String> comments = new ConcurrentHashMap<>();

  private Misfits() {}

  static @Nullable String ofMySql(QueryRunner sql, String product, String version)
      throws SQLException {
    MySqlVersion server = new MySqlVersion(product, version);
    String named = otherProduct(version);
    if (named != null) {
      return named;
    } else if (!server.isSupported()) {
      return "Lockstep needs MySQL 5.7.5 or MariaDB 10.1.2, or later";
    } else if (server.isMariaDb()) {
      return null;
    }
    try {
      return otherProduct(versionComment(sql, version));
    } catch (SQLException e) {
      if (ExceptionChain.classify(e, MySqlDialect::meaning) != Failure.ORDINARY) {
        throw e;
      }
      return "the server would not give its @@version_comment (code " + e.getErrorCode() + ")";
    }
  }

  static @Nullable String ofPostgres(QueryRunner sql, String version) {
    VendorObject driver =
        VendorObject.unwrap(sql.connection(), "org.postgresql.core.BaseConnection");
    Matcher major = MAJOR.matcher(version);
    if (!major.lookingAt() || Integer.parseInt(major.group()) < 10) {
      return "Lockstep needs PostgreSQL 10 or later, which Redshift and openGauss are not";
    } else if (driver.call("getParameterStatus", "crdb_version").isPresent()
        || COCKROACH_VERSION.matcher(version).matches()) {
      return isReally("CockroachDB");
    }
    return version.contains("-YB-") ? isReally("YugabyteDB") : otherProduct(version);
  }

  /** H2 changes its catalog and its locks from one major version to the next. */
  static @Nullable String ofH2(String version) {
    Matcher major = MAJOR.matcher(version);
    return major.lookingAt() && !major.group().equals("2") ? "Lockstep needs H2 2" : null;
  }

  static @Nullable String ofDameng(QueryRunner sql, String version) {
    VendorObject driver = VendorObject.unwrap(sql.connection(), "dm.jdbc.driver.DmdbConnection");
    if (BEFORE_DM8.matcher(version).lookingAt()) {
      return "Lockstep needs DM8";
    }
    for (Map.Entry<String, String> option : DAMENG_OPTIONS) {
      VendorObject value = driver.field(option.getKey());
      if (value.orElse(false) || value.orElse(0) != 0) {
        return "with " + option.getKey() + " the driver " + option.getValue();
      }
    }
    return null;
  }

  /** OceanBase greets a client with a plain MySQL version, and names itself only here. */
  private static String versionComment(QueryRunner sql, String version) throws SQLException {
    String server = ServerAddress.of(sql.connection().getMetaData().getURL(), 3306) + " " + version;
    String comment = comments.get(server);
    if (comment == null) {
      Query query = new Query("SELECT @@version_comment LIMIT 1");
      comment = String.valueOf(sql.<String>first(query, row -> String.valueOf(row.getString(1))));
      if (comments.size() >= MAX_SERVERS) {
        comments.clear();
      }
      comments.put(server, comment);
    }
    return comment;
  }

  private static @Nullable String otherProduct(String description) {
    Matcher name = OTHER_PRODUCT.matcher(description);
    return name.find() ? isReally(name.group()) : null;
  }

  private static String isReally(String product) {
    return "the server is " + product + ", whose locks and errors Lockstep does not know";
  }
}
