package dev.lockstep.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;

class DataSourceSettingsTest {
  private static List<String> find(Map<String, Object> properties) {
    StandardEnvironment environment = new StandardEnvironment();
    environment.getPropertySources().addFirst(new MapPropertySource("app", properties));
    return DataSourceSettings.read(environment).rerun().stream().map(Object::toString).toList();
  }

  @Test
  void looksInUrlsAndInThePoolsProperties(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("own.properties"), "lockstep.rerun=in.file");
    assertThat(
            find(
                Map.of(
                    "names", "in.url,in.same",
                    "spring.datasource.url", "jdbc:lockstep:h2:mem:a;lockstep.rerun=${names}",
                    "APP_ORDERS_JDBCURL", "jdbc:lockstep:mysql://db/a?x=1&lockstep.rerun=in.second",
                    "spring.datasource.hikari.data-source-properties.lockstep.rerun", "in.map",
                    "app.pool.data-source-properties[lockstep.config]", file.toString(),
                    "spring.datasource.druid.connection-properties",
                        "a=1;lockstep.rerun=in.list;b=2")))
        .containsExactlyInAnyOrder(
            "in.url", "in.same", "in.second", "in.map", "in.file", "in.list");
  }

  @Test
  void looksInTheSystemProperties() {
    System.setProperty("lockstep.rerun", "in.system");
    try {
      assertThat(find(Map.of())).containsExactly("in.system");
    } finally {
      System.clearProperty("lockstep.rerun");
    }
  }

  @Test
  void aMistakeInADataSourcesOwnSettingsStopsTheStart() {
    Map.of(
            "app.datasource.orders.jdbc-url", "jdbc:lockstep:h2:mem:a;lockstep.retyr=false",
            "SPRING_DATASOURCE_URL", "jdbc:lockstep:mysql://db/a?lockstep.retyr=false",
            "spring.datasource.hikari.data-source-properties.lockstep.retyr", "false",
            "spring.datasource.druid.connection-properties", "a=1;lockstep.retyr=false")
        .forEach(
            (key, value) ->
                assertThatThrownBy(() -> find(Map.of(key, value)))
                    .as(key)
                    .hasMessageStartingWith("Lockstep: Unknown setting lockstep.retyr"));
  }

  @Test
  void soDoesAMissingFileUnlessADataSourceNamesAnother(@TempDir Path folder) throws IOException {
    Path own = Files.writeString(folder.resolve("own.properties"), "lockstep.rerun=in.file");
    System.setProperty("lockstep.config", folder.resolve("missing").toString());
    try {
      assertThatThrownBy(() -> find(Map.of())).hasMessageContaining("does not exist");
      assertThat(
              find(
                  Map.of("spring.datasource.url", "jdbc:lockstep:h2:mem:a;lockstep.config=" + own)))
          .containsExactly("in.file");
    } finally {
      System.clearProperty("lockstep.config");
    }
  }

  @Test
  void passesOverWhatNoConnectionWouldUse() {
    assertThat(
            find(
                Map.of(
                    "lockstep.rerun", "among.boots",
                    "logging.level.dev.lockstep.order", "debug",
                    "spring.datasource.lockstep.url", "jdbc:lockstep:h2:mem:named",
                    "old.url", "${unset}",
                    "loop.url", "${loop.url}",
                    "vendor.url", "jdbc:h2:mem:a;lockstep.rerun=not.ours",
                    "bad.url", "jdbc:lockstep:h2:mem:a;lockstep.rerun=a..b")))
        .isEmpty();
  }
}
