package dev.lockstep.it.frameworks;

import static dev.lockstep.it.frameworks.Mechanisms.GATE;
import static dev.lockstep.it.frameworks.Mechanisms.assertEveryMechanismWorks;
import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.druid.pool.DruidDataSource;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.util.DriverDataSource;
import dev.lockstep.LockstepDataSource;
import dev.lockstep.LockstepDriver;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Target;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import java.util.logging.Level;
import java.util.logging.Logger;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeAll;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.flyway.FlywayAutoConfiguration;
import org.springframework.boot.autoconfigure.liquibase.LiquibaseAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * A pool lends the same connection for hours. Whatever the pool or a migration has done with it,
 * each mechanism must still work there, so these pools have as few connections as they can.
 */
class PoolsTest {
  /** Held, since the JDK would forget the level of a logger that nobody refers to. */
  private static final Logger LIQUIBASE = Logger.getLogger("liquibase");

  @BeforeAll
  static void quietenLiquibase() {
    LIQUIBASE.setLevel(Level.SEVERE);
  }

  @DatabaseTest(except = {Target.H2, Target.DM8})
  void hikariWithItsOwnSqlAndStatementCaching(Database db) throws Exception {
    Product.createTable(db, 3);
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(db.withSettings(GATE).lockstepUrl());
      pool.setUsername(db.user());
      pool.setPassword(db.password());
      pool.setMaximumPoolSize(1);
      pool.setAutoCommit(false);
      pool.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
      pool.setIsolateInternalQueries(true);
      pool.setConnectionTestQuery("SELECT 1");
      if (db.target().isInnoDb()) {
        pool.setConnectionInitSql("SET NAMES utf8mb4");
        pool.addDataSourceProperty("cachePrepStmts", "true");
        pool.addDataSourceProperty("useServerPrepStmts", "true");
      } else {
        pool.setConnectionInitSql("SET TIME ZONE 'UTC'");
        pool.addDataSourceProperty("prepareThreshold", "1");
      }
      assertEveryMechanismWorks(db, pool);
    }
  }

  @DatabaseTest(except = {Target.H2, Target.DM8})
  void druidWithValidationFiltersAndStatementCaching(Database db) throws Exception {
    Product.createTable(db, 3);
    try (DruidDataSource pool = druid(db, db.withSettings(GATE).lockstepUrl())) {
      pool.setDriverClassName(LockstepDriver.class.getName());
      pool.setDbType(db.target().isInnoDb() ? "mysql" : "postgresql");
      assertEveryMechanismWorks(db, pool);
      assertThat(pool.getCachedPreparedStatementHitCount()).isPositive();
    }
  }

  @DatabaseTest(except = {Target.H2, Target.DM8})
  void druidWrapped(Database db) throws Exception {
    Product.createTable(db, 3);
    try (LockstepDataSource pool = Mechanisms.wrap(druid(db, db.vendorUrl()))) {
      assertEveryMechanismWorks(db, pool);
    }
  }

  /** For ShardingSphere, which reads the URL from the pool's own properties. */
  @DatabaseTest(except = {Target.H2, Target.DM8})
  void wrappedBeneathHikari(Database db) throws Exception {
    Product.createTable(db, 3);
    DataSource vendor =
        new DriverDataSource(db.vendorUrl(), null, new Properties(), db.user(), db.password());
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(db.vendorUrl());
      pool.setUsername(db.user());
      pool.setPassword(db.password());
      pool.setMaximumPoolSize(1);
      pool.setDataSource(Mechanisms.wrap(vendor));
      assertEveryMechanismWorks(db, pool);
    }
  }

  @DatabaseTest(except = {Target.H2, Target.DM8})
  void afterFlyway(Database db) throws Exception {
    try (ConfigurableApplicationContext shop =
        migrate(
            db,
            WithFlyway.class,
            "spring.flyway.locations=classpath:frameworks/flyway/all,classpath:frameworks/flyway/{vendor}")) {
      String vendor =
          db.target().usesConnectorJ()
              ? "mysql"
              : db.target() == Target.MARIADB ? "mariadb" : "postgresql";
      assertThat(db.strings("SELECT DISTINCT name FROM product")).containsExactly(vendor);
      onEachConnection(db, shop.getBean(HikariDataSource.class));
    }
  }

  @DatabaseTest(Target.MARIADB)
  void migrationsMayRepeatTheApplicationsUrl(Database db) throws Exception {
    migrate(
            db,
            WithFlyway.class,
            "spring.flyway.locations=classpath:frameworks/flyway/all",
            "spring.flyway.url=${spring.datasource.url}",
            "spring.flyway.user=${spring.datasource.username}",
            "spring.flyway.password=${spring.datasource.password}")
        .close();
    assertThat(db.number("SELECT COUNT(*) FROM product")).isEqualTo(3);

    db.run("DROP TABLE product");
    migrate(
            db,
            WithLiquibase.class,
            "spring.liquibase.url=${spring.datasource.url}",
            "spring.liquibase.user=${spring.datasource.username}",
            "spring.liquibase.password=${spring.datasource.password}")
        .close();
    assertThat(db.number("SELECT COUNT(*) FROM product")).isEqualTo(3);
  }

  /** For COPY, Flyway unwraps the vendor's connection. */
  @DatabaseTest(Target.POSTGRESQL)
  void flywayCanCopy(Database db) throws Exception {
    migrate(
            db,
            WithFlyway.class,
            "spring.flyway.locations=classpath:frameworks/flyway/all,classpath:frameworks/flyway/copy")
        .close();
    assertThat(db.strings("SELECT name FROM product WHERE id = 4")).containsExactly("copied");
  }

  @DatabaseTest(except = {Target.H2, Target.DM8})
  void afterLiquibase(Database db) throws Exception {
    try (ConfigurableApplicationContext shop = migrate(db, WithLiquibase.class)) {
      onEachConnection(db, shop.getBean(HikariDataSource.class));
    }
  }

  private static ConfigurableApplicationContext migrate(
      Database db, Class<?> tool, String... properties) {
    return BootShop.builder(db, db.withSettings(GATE).lockstepUrl())
        .sources(tool)
        .properties(
            "spring.datasource.hikari.maximum-pool-size=2",
            "spring.liquibase.change-log=classpath:frameworks/liquibase.yaml",
            "spring.liquibase.analytics-enabled=false",
            "spring.liquibase.ui-service=logger",
            "spring.liquibase.show-summary=off")
        .properties(properties)
        .run();
  }

  /** Holding one of the two connections leaves the pool only the other to lend. */
  private static void onEachConnection(Database db, HikariDataSource pool) throws Exception {
    Connection first = pool.getConnection();
    assertEveryMechanismWorks(db, pool);
    Connection second = pool.getConnection();
    first.close();
    assertEveryMechanismWorks(db, pool);
    second.close();
  }

  private static DruidDataSource druid(Database db, String url) throws SQLException {
    DruidDataSource pool = new DruidDataSource();
    pool.setUrl(url);
    pool.setUsername(db.user());
    pool.setPassword(db.password());
    pool.setMaxActive(1);
    pool.setValidationQuery("SELECT 'x'");
    pool.setTestOnBorrow(true);
    pool.setTestOnReturn(true);
    pool.setMaxPoolPreparedStatementPerConnectionSize(20);
    pool.setFilters("stat,wall");
    return pool;
  }

  @ImportAutoConfiguration(FlywayAutoConfiguration.class)
  static class WithFlyway {}

  @ImportAutoConfiguration(LiquibaseAutoConfiguration.class)
  static class WithLiquibase {}
}
