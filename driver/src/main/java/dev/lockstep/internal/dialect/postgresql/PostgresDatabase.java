package dev.lockstep.internal.dialect.postgresql;

import dev.lockstep.internal.dialect.Database;
import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.Lookalikes;
import dev.lockstep.internal.dialect.VendorObject;
import dev.lockstep.internal.query.QueryRunner;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** PostgreSQL, through pgjdbc. */
public final class PostgresDatabase implements Database {
  private static final Pattern MAJOR = Pattern.compile("\\d{1,4}");

  /** PostgreSQL's own versions have had two numbers since 10. */
  private static final Pattern COCKROACH_VERSION = Pattern.compile("\\d+\\.0\\.0");

  @Override
  public List<String> names() {
    return List.of("PostgreSQL");
  }

  @Override
  public List<KnownDriver> drivers() {
    return List.of(
        new KnownDriver("postgresql", '?', "org.postgresql.Driver", "org.postgresql:postgresql"));
  }

  @Override
  public Set<String> plainDataSources() {
    return Set.of("org.postgresql.ds.PGSimpleDataSource");
  }

  @Override
  public boolean isTextObject(Class<?> type) {
    for (Class<?> parent = type; parent != null; parent = parent.getSuperclass()) {
      if (parent.getName().equals("org.postgresql.util.PGobject")) {
        // A subclass from elsewhere may have state that its clone shares.
        return type.getName().startsWith("org.postgresql.");
      }
    }
    return false;
  }

  @Override
  public Set<String> addressParameters() {
    return Set.of("pgHost", "pgPort", "pgDbName", "socketFactoryArg");
  }

  @Override
  public Map<String, String> druidExceptionSorters() {
    return Map.of("postgresql", "com.alibaba.druid.pool.vendor.PGExceptionSorter");
  }

  @Override
  public @Nullable String misfit(QueryRunner sql, String product, String version) {
    VendorObject driver =
        VendorObject.unwrap(sql.connection(), "org.postgresql.core.BaseConnection");
    Matcher major = MAJOR.matcher(version);
    if (!major.lookingAt() || Integer.parseInt(major.group()) < 10) {
      return "Lockstep needs PostgreSQL 10 or later, which Redshift and openGauss are not";
    } else if (driver.call("getParameterStatus", "crdb_version").isPresent()
        || COCKROACH_VERSION.matcher(version).matches()) {
      return Lookalikes.misfit("CockroachDB");
    }
    return version.contains("-YB-")
        ? Lookalikes.misfit("YugabyteDB")
        : Lookalikes.misfitIn(version);
  }

  @Override
  public Dialect open(QueryRunner sql, DatabaseMetaData metaData) throws SQLException {
    return new PostgresDialect(sql, metaData);
  }
}
