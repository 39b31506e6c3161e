package dev.lockstep.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.Target;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Builds {@code src/test/boot-app}, which has JPA and no Actuator, and runs it with {@code java
 * -jar}.
 */
@EnabledIfSystemProperty(named = "maven.home", matches = ".+", disabledReason = "It needs Maven")
class FatJarTest {
  private Builds builds;

  @BeforeEach
  void useADirectory(@TempDir Path directory) {
    builds = new Builds(directory);
  }

  @ParameterizedTest(name = "Spring Boot {0}")
  @CsvSource({
    "2.7.18, druid-spring-boot-starter,   spring.boot,  MARIADB,    lock ahead",
    "3.5.16, druid-spring-boot-3-starter, spring.boot3, POSTGRESQL, sort|fuse",
    "4.2.0,  druid-spring-boot-4-starter, spring.boot4, MARIADB,    sort|fuse"
  })
  @Timeout(value = 15, unit = TimeUnit.MINUTES) // The first run downloads Spring Boot.
  void startsWithOnlyThePrefixChanged(
      String boot, String druidStarter, String druidPackage, Target server, String tactic)
      throws Exception {
    assumeTrue(server.isAvailable(), "No server for " + server);
    Path jar =
        builds.bootJar(
            "boot-app",
            boot,
            "-Ddruid.starter=" + druidStarter,
            "-Dlockstep.jar=" + Builds.lockstepJar());
    try (Database db = Database.create(server)) {
      Product.createTable(db, 2);
      Map.Entry<String, String> vendorDriver =
          Map.entry(
              "spring.datasource.driver-class-name",
              DriverManager.getDriver(db.vendorUrl()).getClass().getName());
      Map.Entry<String, String> noDruid =
          Map.entry(
              "spring.autoconfigure.exclude",
              "com.alibaba.druid." + druidPackage + ".autoconfigure.DruidDataSourceAutoConfigure");
      Map.Entry<String, String> druidFilters =
          Map.entry("spring.datasource.druid.filters", "stat,wall");
      Path plain = configure("plain", db, Map.ofEntries(noDruid));
      Path leftover = configure("leftover", db, Map.ofEntries(noDruid, vendorDriver));
      Path druid = configure("druid", db, Map.ofEntries(druidFilters, vendorDriver));

      String log = builds.java("-jar", jar, plain, leftover, druid);

      assertThat(Path.of(plain + ".out")).hasContent("HikariDataSource on Lockstep");
      assertThat(Path.of(leftover + ".out")).hasContent("HikariDataSource on Lockstep");
      assertThat(Path.of(druid + ".out")).hasContent("DruidDataSourceWrapper on Lockstep");
      assertThat(log)
          .containsPattern("dev.lockstep.order.*: (" + tactic + "), because")
          .doesNotContain("ERROR");
      assertThat(db.numbers("SELECT stock FROM product")).containsExactly(3L, 3L);

      assertRerun(jar, db, noDruid);
    }
  }

  /** The setting comes once in the URL and once among the pool's properties. */
  private void assertRerun(Path jar, Database db, Map.Entry<String, String> noDruid)
      throws Exception {
    String named = "shop.Crossing.add,shop.Products.save";
    Map.Entry<String, String> throughJdbc = Map.entry("shop.crossing", "jdbc");
    Map.Entry<String, String> vendorUrl = Map.entry("spring.datasource.url", db.vendorUrl());
    Map.Entry<String, String> inPool =
        Map.entry("spring.datasource.hikari.data-source-properties.lockstep.rerun", named);
    Path vendor = configure("vendor", db, Map.ofEntries(noDruid, throughJdbc, vendorUrl));
    Path jdbc = configure("jdbc", db.withSettings("rerun=" + named), Map.ofEntries(throughJdbc));
    Path jpa =
        configure("jpa", db, Map.ofEntries(noDruid, inPool, Map.entry("shop.crossing", "jpa")));

    String log = builds.java("-jar", jar, vendor, jdbc, jpa);

    assertThat(Path.of(vendor + ".out")).hasContent("JdbcTransactionManager lost 1");
    assertThat(Path.of(jdbc + ".out")).hasContent("JdbcTransactionManager lost 0");
    assertThat(Path.of(jpa + ".out")).hasContent("JpaTransactionManager lost 0");
    assertThat(log)
        .contains("Lockstep called shop.Crossing.add again")
        .doesNotContain("reached the application", "no effect");
    assertThat(db.numbers("SELECT stock FROM product")).containsExactlyInAnyOrder(5L, 6L);
  }

  private Path configure(String name, Database db, Map<String, String> more) throws IOException {
    Map<String, String> properties = new HashMap<>();
    properties.put("spring.datasource.url", db.lockstepUrl());
    properties.put("spring.datasource.username", db.user());
    properties.put("spring.datasource.password", db.password());
    properties.putAll(more);
    return builds.propertiesFile(name, properties);
  }
}
