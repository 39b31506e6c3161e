package dev.lockstep.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.util.DriverDataSource;
import dev.lockstep.LockstepDataSource;
import dev.lockstep.it.support.Jvm;
import dev.lockstep.it.support.LogCapture;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.util.function.ThrowingSupplier;

/** The warning of settings with no data source. Any earlier use would hide it, hence a new JVM. */
class UnusedSettingsTest {
  @Test
  void warnsOnlyWhereNoDataSourceGoesThroughLockstep(@TempDir Path folder) throws Exception {
    List<String> options =
        List.of("-XX:TieredStopAtLevel=1", "-D" + LoggingSystem.SYSTEM_PROPERTY + "=none");
    String output = Jvm.run(Jvm.of(options, Program.class), folder.resolve("output"));

    assertThat(output.lines().filter(line -> line.matches("(warns|silent): .*")))
        .containsExactly(
            "warns: a plain URL",
            "warns: a setting in a plain URL",
            "warns: a setting among the pool's properties",
            "warns: a system property",
            "warns: a lazy data source",
            "warns: a pool's own URL that replaces Lockstep's",
            "warns: a plain pool behind a wrapper",
            "warns: a router of plain pools",
            "silent: no settings",
            "silent: no data source",
            "silent: the prefix",
            "silent: the prefix on a lazy data source",
            "silent: the prefix in code",
            "silent: the prefix on one pool of a router",
            "silent: the prefix on a router's default",
            "silent: the prefix on Quartz's own pool",
            "silent: a data source that hides its URL",
            "silent: a connection from a pool that is no bean",
            "warns: a restart without that pool",
            "silent: a wrapper that is no bean");
    assertThat(output).doesNotContain("hunter2");
  }

  /** Starts an application for each case. No pool is asked for a connection. */
  @ImportAutoConfiguration(DataSourceAutoConfiguration.class)
  static class Program {
    private static final String PLAIN = "jdbc:h2:mem:hunter2";
    private static final String PREFIXED = "jdbc:lockstep:h2:mem:hunter2";
    private static final String URL = "spring.datasource.url=";
    private static final String SETTING = "lockstep.retry=false";
    private static final String LAZY = "spring.main.lazy-initialization=true";

    public static void main(String[] arguments) {
      run("a plain URL", boot(URL + PLAIN, SETTING));
      run("a setting in a plain URL", boot(URL + PLAIN + ";" + SETTING));
      run(
          "a setting among the pool's properties",
          boot(URL + PLAIN, "spring.datasource.hikari.data-source-properties." + SETTING));
      System.setProperty("lockstep.retry", "false");
      run("a system property", boot(URL + PLAIN));
      System.clearProperty("lockstep.retry");
      run("a lazy data source", boot(URL + PLAIN, SETTING, LAZY));
      run(
          "a pool's own URL that replaces Lockstep's",
          boot(URL + PREFIXED, "spring.datasource.hikari.jdbc-url=" + PLAIN, SETTING));
      run("a plain pool behind a wrapper", inCode(() -> new DelegatingDataSource(pool(PLAIN))));
      run("a router of plain pools", inCode(() -> router(PLAIN, PLAIN)));

      run("no settings", boot(URL + PLAIN, "logging.level.dev.lockstep.order=debug"));
      run("no data source", boot(Object.class, SETTING));
      run("the prefix", boot(URL + PREFIXED, SETTING));
      run("the prefix on a lazy data source", boot(URL + PREFIXED, SETTING, LAZY));
      run("the prefix in code", inCode(() -> pool(PREFIXED)));
      run("the prefix on one pool of a router", inCode(() -> router(PREFIXED, PLAIN)));
      run("the prefix on a router's default", inCode(() -> router(PLAIN, PREFIXED)));
      run(
          "the prefix on Quartz's own pool",
          boot(
              URL + PLAIN,
              SETTING,
              "spring.quartz.properties.org.quartz.dataSource.q.URL=" + PREFIXED));
      run("a data source that hides its URL", inCode(Program::opaque));
      run(
          "a connection from a pool that is no bean",
          inCode(
              () -> {
                DriverManager.getConnection("jdbc:lockstep:h2:mem:").close();
                return pool(PLAIN);
              }));
      run("a restart without that pool", boot(URL + PLAIN, SETTING));
      run(
          "a wrapper that is no bean",
          inCode(() -> LockstepDataSource.wrap(pool(PLAIN)).unwrap(HikariDataSource.class)));
    }

    private static void run(String name, SpringApplicationBuilder application) {
      try (LogCapture log = LogCapture.start();
          ConfigurableApplicationContext context = application.run()) {
        context.getBeansOfType(DataSource.class);
        log.warnings().forEach(System.out::println);
        assertThat(log.warnings())
            .hasSizeLessThan(2)
            .allMatch(line -> line.matches("Lockstep has settings, but no .* are: dataSource\\."));
        System.out.println((log.warnings().isEmpty() ? "silent: " : "warns: ") + name);
      }
    }

    private static SpringApplicationBuilder boot(String... properties) {
      return boot(Program.class, properties);
    }

    private static SpringApplicationBuilder boot(Class<?> source, String... properties) {
      return new SpringApplicationBuilder(source)
          .bannerMode(Banner.Mode.OFF)
          .registerShutdownHook(false)
          .properties(properties);
    }

    private static SpringApplicationBuilder inCode(ThrowingSupplier<DataSource> dataSource) {
      return boot(SETTING)
          .initializers(
              (GenericApplicationContext context) ->
                  context.registerBean("dataSource", DataSource.class, dataSource));
    }

    private static DataSource pool(String url) {
      HikariDataSource pool = new HikariDataSource();
      pool.setJdbcUrl(url);
      return pool;
    }

    private static DataSource opaque() {
      return new DriverDataSource(PLAIN, null, new Properties(), "", "");
    }

    private static DataSource router(String target, String fallback) {
      AbstractRoutingDataSource router =
          new AbstractRoutingDataSource() {
            @Override
            protected Object determineCurrentLookupKey() {
              return "first";
            }
          };
      router.setTargetDataSources(Map.of("first", pool(PLAIN), "second", pool(target)));
      router.setDefaultTargetDataSource(pool(fallback));
      return router;
    }
  }
}
