package dev.lockstep.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.config.SettingsException;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.LogCapture;
import dev.lockstep.it.support.Sql;
import dev.lockstep.it.support.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.ConfigurableApplicationContext;

class BootSettingsTest {
  private static final String YAML =
      """
      gate-name: shop
      lockstep:
        retryAttempts: 4
        retry_backoff: 1ms
        gate: off
        table:
          product:
            gate: ${gate-name}
          commented_out:
      ---
      spring.config.activate.on-profile: busy
      lockstep:
        retry-attempts: 7
        rerun:
          - com.shop.billing
          - com.shop.Checkout
        table:
          "[shop.order_line]":
            parent: orders(order_id, region)
          other.order_line.chunk-size: 50
          订单:
            retry: false
      """;

  @TempDir Path folder;

  @DatabaseTest(Target.MARIADB)
  void applicationYmlSetsTheDriver(Database db, LogCapture log) throws Exception {
    Product.createTable(db, 3);
    try (ConfigurableApplicationContext shop = start(db, YAML)) {
      Mechanisms.assertEveryMechanismWorks(db, shop.getBean(DataSource.class));
    }
    assertThat(log.warnings()).isEmpty();
    assertThat(log.startUp().get(0))
        .contains(
            "with lockstep.gate=false, lockstep.retry-attempts=4, lockstep.retry-backoff=1ms,"
                + " lockstep.table.product.gate=shop.");
    assertThat(inForce()).as("once the application has stopped").isEmpty();
  }

  @DatabaseTest(Target.H2)
  void aProfileAddsToThemAndBeatsThem(Database db) throws Exception {
    ConfigurableApplicationContext shop = start(db, YAML, "--spring.profiles.active=busy");
    try (shop) {
      assertThat(inForce())
          .contains(
              "lockstep.retry-attempts=7",
              "lockstep.rerun=com.shop.billing,com.shop.Checkout",
              "lockstep.table.product.gate=shop",
              "lockstep.table.shop.order_line.parent=orders(order_id, region)",
              "lockstep.table.other.order_line.chunk-size=50",
              "lockstep.table.订单.retry=false");
    }
  }

  @DatabaseTest(Target.H2)
  void theyRankAsInBootWithTheConfigFileAboveApplicationYml(Database db) throws Exception {
    Path file = Files.writeString(folder.resolve("live.properties"), "lockstep.retry-backoff=2ms");
    System.setProperty("lockstep.retry-attempts", "5");
    System.setProperty("lockstep.gate-wait", "5s");
    ConfigurableApplicationContext shop =
        start(db, YAML, "--lockstep.config=" + file, "--lockstep.gate-wait=6s");
    try (shop) {
      assertThat(inForce())
          .contains(
              "lockstep.retry-backoff=2ms", "lockstep.retry-attempts=5", "lockstep.gate-wait=6s");
    } finally {
      System.clearProperty("lockstep.retry-attempts");
      System.clearProperty("lockstep.gate-wait");
    }
  }

  @DatabaseTest(Target.H2)
  void aMistakeStopsTheStart(Database db) throws SettingsException {
    assertThatThrownBy(() -> start(db, "lockstep.retry-atempts: 3"))
        .hasMessage(
            "Lockstep: Unknown setting lockstep.retry-atempts in the application's properties."
                + " Did you mean lockstep.retry-attempts?");
    assertThat(inForce()).isEmpty();
  }

  @DatabaseTest(Target.H2)
  void soDoesAConfigFileThatIsMissingOrWrong(Database db) throws Exception {
    Path file = folder.resolve("live.properties");
    String yaml = "lockstep.config: " + file;
    assertThatThrownBy(() -> start(db, yaml))
        .hasMessageContainingAll("Lockstep: ", "names a file that does not exist");

    Files.writeString(file, "lockstep.retyr=false");
    assertThatThrownBy(() -> start(db, yaml))
        .hasMessageStartingWith("Lockstep: Unknown setting lockstep.retyr");
    assertThatThrownBy(() -> start(db.withSettings("config=" + file), ""))
        .hasMessageStartingWith("Lockstep: Unknown setting lockstep.retyr");
    assertThat(inForce()).isEmpty();
  }

  @DatabaseTest(Target.H2)
  void butNotIfLockstepIsSwitchedOff(Database db, LogCapture log) throws Exception {
    Path file = Files.writeString(folder.resolve("live.properties"), "lockstep.retyr=false");
    try (ConfigurableApplicationContext shop =
            start(db, "lockstep.config: " + file, "--lockstep.enabled=false");
        Connection connection = shop.getBean(DataSource.class).getConnection()) {
      assertThat(Sql.number(connection, "SELECT 1")).isOne();
    }
    assertThat(log.errors()).singleElement().asString().startsWith("Lockstep is off.");
  }

  @DatabaseTest(Target.H2)
  void aSecondApplicationWithOtherSettingsGetsAWarning(Database db, LogCapture log)
      throws Exception {
    ConfigurableApplicationContext first = start(db, "lockstep.retry: false");
    try (first) {
      start(db, "lockstep.retry: false").close();
      assertThat(log.warnings()).isEmpty();
      start(db, "lockstep.order: false").close();
      assertThat(log.warnings()).singleElement().asString().startsWith("Another running Spring");
      assertThat(inForce()).containsExactly("lockstep.retry=false");
    }
  }

  @DatabaseTest(Target.POSTGRESQL)
  void thePoolsPropertiesCarrySettings(Database db, LogCapture log) throws Exception {
    Product.createTable(db, 3);
    try (ConfigurableApplicationContext shop =
        BootShop.builder(db, db.lockstepUrl())
            .properties(
                "spring.datasource.hikari.data-source-properties.lockstep." + Mechanisms.GATE)
            .run()) {
      assertThat(log.warnings()).isEmpty();
      Mechanisms.assertEveryMechanismWorks(db, shop.getBean(DataSource.class));
    }
  }

  private ConfigurableApplicationContext start(Database db, String yaml, String... arguments)
      throws IOException {
    Path file = Files.writeString(folder.resolve("application.yml"), yaml);
    return BootShop.builder(db, db.lockstepUrl())
        .properties(Map.of("spring.config.location", file.toUri().toString()))
        .run(arguments);
  }

  /** What a new connection would get. */
  private static List<String> inForce() throws SettingsException {
    return Settings.load(Map.of(), Map.of()).differences();
  }
}
