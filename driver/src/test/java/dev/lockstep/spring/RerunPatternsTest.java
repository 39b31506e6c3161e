package dev.lockstep.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;

class RerunPatternsTest {
  private static List<String> find(Map<String, Object> properties) {
    StandardEnvironment environment = new StandardEnvironment();
    environment.getPropertySources().addFirst(new MapPropertySource("app", properties));
    return RerunPatterns.find(environment).stream().map(Object::toString).toList();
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
  void passesOverWhatNoConnectionWouldUse() {
    assertThat(
            find(
                Map.of(
                    "lockstep.rerun", "among.boots",
                    "old.url", "${unset}",
                    "loop.url", "${loop.url}",
                    "vendor.url", "jdbc:h2:mem:a;lockstep.rerun=not.ours",
                    "bad.url", "jdbc:lockstep:h2:mem:a;lockstep.rerun=a..b")))
        .isEmpty();
  }
}
