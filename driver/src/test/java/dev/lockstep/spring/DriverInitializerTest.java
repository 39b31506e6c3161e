package dev.lockstep.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.io.support.SpringFactoriesLoader;

class DriverInitializerTest {
  private static final String LOCKSTEP = "dev.lockstep.LockstepDriver";
  private static final String VENDOR = "com.mysql.cj.jdbc.Driver";

  /** The properties arrive after the initializer has run, as those of a config server may. */
  private static ConfigurableEnvironment start(Map<String, Object> properties) {
    try (GenericApplicationContext context = new GenericApplicationContext()) {
      new DriverInitializer().initialize(context);
      context
          .getEnvironment()
          .getPropertySources()
          .addFirst(new MapPropertySource("app", properties));
      context.refresh();
      return context.getEnvironment();
    }
  }

  @Test
  void isListedForBoot() {
    assertThat(SpringFactoriesLoader.loadFactoryNames(ApplicationContextInitializer.class, null))
        .contains(DriverInitializer.class.getName());
  }

  @Test
  void replacesALeftoverDriverClass() {
    ConfigurableEnvironment started =
        start(
            Map.of(
                "db",
                "jdbc:lockstep:mysql://db/shop",
                "spring.datasource.url",
                "${db}",
                "spring.datasource.driver-class-name",
                VENDOR,
                "spring.datasource.hikari.driver-class-name",
                VENDOR));
    assertThat(started.getProperty("spring.datasource.driver-class-name")).isEqualTo(LOCKSTEP);
    assertThat(started.getProperty("spring.datasource.hikari.driver-class-name"))
        .isEqualTo(LOCKSTEP);
    assertThat(started.getProperty("spring.datasource.druid.driver-class-name"))
        .isEqualTo(LOCKSTEP);
    assertThat(started.getProperty("spring.datasource.druid.db-type")).isEqualTo("mysql");
    assertThat(started.getProperty("spring.datasource.username")).isNull();
  }

  @Test
  void keepsWhatTheUserToldDruid() {
    ConfigurableEnvironment started =
        start(
            Map.of(
                "spring.datasource.druid.url", "jdbc:lockstep:dm://db",
                "spring.datasource.druid.db-type", "oracle"));
    assertThat(started.getProperty("spring.datasource.druid.driver-class-name"))
        .isEqualTo(LOCKSTEP);
    assertThat(started.getProperty("spring.datasource.druid.db-type")).isEqualTo("oracle");
    assertThat(started.getProperty("spring.datasource.driver-class-name")).isNull();
  }

  @Test
  void namesTheDriverOfEachFurtherDataSourceThatUsesLockstep() {
    ConfigurableEnvironment started =
        start(
            Map.of(
                "app.datasource.orders.jdbc-url", "jdbc:lockstep:mysql://db/orders",
                "app.datasource.reports.url", "jdbc:mysql://db/reports",
                "spring.quartz.properties.org.quartz.dataSource.q.URL", "jdbc:lockstep:h2:mem:"));
    assertThat(started.getPropertySources().get("lockstep").getSource())
        .isEqualTo(Map.of("app.datasource.orders.driver-class-name", LOCKSTEP));
  }

  @Test
  void givesAnEmbeddedDatabaseBootsUsualUser() {
    assertThat(
            start(Map.of("spring.datasource.url", "jdbc:lockstep:h2:mem:shop"))
                .getProperty("spring.datasource.username"))
        .isEqualTo("sa");
  }

  @Test
  void changesNothingWithoutALockstepUrl() {
    ConfigurableEnvironment started =
        start(Map.of("spring.datasource.url", "jdbc:mysql://db", "old.datasource.url", "${unset}"));
    assertThat(started.getPropertySources().contains("lockstep")).isFalse();
  }
}
