package dev.lockstep.internal.dialect.h2;

import dev.lockstep.internal.dialect.Database;
import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.query.QueryRunner;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** H2, embedded or as a server. */
public final class H2Database implements Database {
  /** H2 changes its catalog and its locks from one major version to the next. */
  private static final Pattern OTHER_MAJOR = Pattern.compile("(?!2(?!\\d))\\d");

  @Override
  public List<String> names() {
    return List.of("H2");
  }

  @Override
  public List<KnownDriver> drivers() {
    return List.of(new KnownDriver("h2", ';', "org.h2.Driver", "com.h2database:h2"));
  }

  @Override
  public Set<String> plainDataSources() {
    return Set.of("org.h2.jdbcx.JdbcDataSource", "org.h2.jdbcx.JdbcConnectionPool");
  }

  @Override
  public Set<String> detachedLobs() {
    return Set.of("org.h2.jdbc.JdbcBlob", "org.h2.jdbc.JdbcClob");
  }

  @Override
  public Map<String, String> embeddedUsers() {
    return Map.of("h2:mem", "sa");
  }

  @Override
  public @Nullable String misfit(QueryRunner sql, String product, String version) {
    return OTHER_MAJOR.matcher(version).lookingAt() ? "Lockstep needs H2 2" : null;
  }

  @Override
  public Dialect open(QueryRunner sql, DatabaseMetaData metaData) throws SQLException {
    return new H2Dialect(sql, metaData);
  }
}
