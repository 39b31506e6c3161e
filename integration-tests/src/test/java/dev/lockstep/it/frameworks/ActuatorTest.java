package dev.lockstep.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Builds {@code src/test/actuator-app} without Lockstep, and adds it with {@code loader.path}. */
@EnabledIfSystemProperty(named = "maven.home", matches = ".+", disabledReason = "It needs Maven")
class ActuatorTest {
  private static final String EXPOSE = "management.endpoints.web.exposure.include=lockstep,metrics";
  private static final String GET = "GET /actuator/lockstep";
  private static final String GAUGE = "GET /actuator/metrics/lockstep.";
  private static final String WARNING = "no data source goes through it";

  @TempDir Path directory;

  @ParameterizedTest(name = "Spring Boot {0}")
  @CsvSource({
    "2.7.18, web,    loader,        enabled=false",
    "3.5.16, web,    loader.launch, access=none",
    "4.2.0,  webmvc, loader.launch, access=none"
  })
  @Timeout(value = 15, unit = TimeUnit.MINUTES) // The first run downloads Spring Boot.
  void theEndpointFollowsBootsRules(String boot, String web, String loader, String denial)
      throws Exception {
    Builds builds = new Builds(directory);
    Path jar = builds.bootJar("actuator-app", boot, "-Dweb.starter=spring-boot-starter-" + web);
    Path live = Files.writeString(directory.resolve("live"), "hunter2\nlockstep.enabled=false");
    String gauges =
        GAUGE + "config.bad," + GAUGE + "mode?tag=mode:off," + GAUGE + "mode?tag=mode:on";
    Path broken = configure("broken", GET + "," + gauges, EXPOSE, "lockstep.config=" + live);
    String writes = "POST /actuator/lockstep,DELETE /actuator/lockstep";
    Path exposed = configure("exposed", GET + "," + gauges + "," + writes, EXPOSE);
    Path denied = configure("denied", GET, EXPOSE, "management.endpoint.lockstep." + denial);
    Path plain = configure("plain", GET, "spring.datasource.url=jdbc:h2:mem:plain");

    String log =
        builds.java(
            "-Dloader.path=" + Builds.lockstepJar(),
            "-cp",
            jar,
            "org.springframework.boot." + loader + ".PropertiesLauncher",
            broken,
            exposed,
            denied,
            plain);

    JsonNode off = json(answers(broken).get(0));
    assertThat(off.get("mode").asText()).isEqualTo("off");
    assertThat(off.at("/settings/0/error").asText()).startsWith("Unknown setting.");
    assertThat(gauges(broken)).containsExactly(1, 1, 0);

    JsonNode on = json(answers(exposed).get(0));
    assertThat(log).contains("Lockstep " + on.get("version").asText() + " is off for H2");
    assertThat(on.get("mode").asText()).isEqualTo("on");
    assertThat(on.get("settings")).hasSize(1);
    assertThat(on.at("/settings/0/values")).map(JsonNode::asText).contains("lockstep.gate-wait=7s");
    assertThat(gauges(exposed)).containsExactly(0, 0, 1);
    assertThat(answers(exposed)).endsWith("405", "405");
    assertThat(off + " " + on).doesNotContain("hunter", "jdbc:", "mem:");

    assertThat(answers(denied)).containsExactly("404");
    assertThat(answers(plain)).as("not exposed by default").containsExactly("404");
    assertThat(log).containsOnlyOnce(WARNING);
  }

  @Test
  @Timeout(value = 15, unit = TimeUnit.MINUTES)
  void anApplicationThatWasProcessedAheadOfTimeStarts() throws Exception {
    Builds builds = new Builds(directory);
    Path jar =
        builds.bootJar(
            "actuator-app",
            "3.5.16",
            "-Dweb.starter=spring-boot-starter-web",
            "compile",
            "spring-boot:process-aot");
    Path ahead = configure("ahead", "GET /actuator/health," + GET);

    String log =
        builds.java(
            "-Dspring.aot.enabled=true",
            "-Dloader.path=" + Builds.lockstepJar(),
            "-cp",
            jar,
            "org.springframework.boot.loader.launch.PropertiesLauncher",
            ahead);

    assertThat(log).containsPattern("Lockstep \\S+ is on for H2");
    assertThat(answers(ahead)).containsExactly("{\"status\":\"UP\"}", "404");
  }

  private Path configure(String name, String requests, String... more) throws IOException {
    Map<String, String> properties = new HashMap<>();
    properties.put("spring.datasource.url", "jdbc:lockstep:h2:mem:hunter3");
    properties.put("spring.datasource.password", "hunter4");
    properties.put("lockstep.gate-wait", "7s");
    properties.put("shop.requests", requests);
    for (String line : more) {
      String[] pair = line.split("=", 2);
      properties.put(pair[0], pair[1]);
    }
    return new Builds(directory).propertiesFile(name, properties);
  }

  private static List<String> answers(Path configuration) throws IOException {
    return Files.readAllLines(Path.of(configuration + ".out"));
  }

  private static int[] gauges(Path configuration) throws IOException {
    int[] values = new int[3];
    for (int i = 0; i < values.length; i++) {
      values[i] = json(answers(configuration).get(i + 1)).at("/measurements/0/value").asInt(-1);
    }
    return values;
  }

  private static JsonNode json(String text) throws IOException {
    return new ObjectMapper().readTree(text);
  }
}
