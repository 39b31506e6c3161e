package dev.lockstep;

import dev.lockstep.internal.dialect.Database;
import dev.lockstep.internal.dialect.Dialects;
import java.util.Set;
import javax.sql.DataSource;

/**
 * The data sources known to lend a connection to one borrower at a time, outside any transaction.
 * Any other, a subclass included, may share it or enlist it, and then Lockstep cannot see the whole
 * of a transaction.
 */
final class PlainDataSources {
  private static final Set<String> POOLS =
      Set.of(
          "com.zaxxer.hikari.HikariDataSource",
          "com.zaxxer.hikari.util.DriverDataSource",
          "com.alibaba.druid.pool.DruidDataSource",
          "com.alibaba.druid.spring.boot.autoconfigure.DruidDataSourceWrapper",
          "com.alibaba.druid.spring.boot3.autoconfigure.DruidDataSourceWrapper",
          "com.alibaba.druid.spring.boot4.autoconfigure.DruidDataSourceWrapper",
          "org.apache.commons.dbcp2.BasicDataSource",
          "org.apache.tomcat.dbcp.dbcp2.BasicDataSource",
          "org.springframework.jdbc.datasource.DriverManagerDataSource",
          "org.springframework.jdbc.datasource.SimpleDriverDataSource");

  private PlainDataSources() {}

  static boolean includes(DataSource dataSource) {
    String name = dataSource.getClass().getName();
    return POOLS.contains(name) || Dialects.all(Database::plainDataSources).contains(name);
  }
}
