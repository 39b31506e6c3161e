package dev.lockstep.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SourcesTest {
  private static final String ATTEMPTS = "lockstep.retry-attempts";

  private final ClassLoader context = Thread.currentThread().getContextClassLoader();
  @TempDir Path directory;

  @AfterEach
  void restore() {
    Thread.currentThread().setContextClassLoader(context);
    System.clearProperty(ATTEMPTS);
  }

  @Test
  void eachSourceBeatsTheOneBefore() throws Exception {
    Files.writeString(directory.resolve("lockstep.properties"), ATTEMPTS + "=1\nlockstep.gate=g");
    try (URLClassLoader loader = new URLClassLoader(new URL[] {directory.toUri().toURL()})) {
      Thread.currentThread().setContextClassLoader(loader);
      assertThat(Settings.load(Map.of(), Map.of()).retryAttempts()).isEqualTo(1);
      Map<String, String> config = config(ATTEMPTS + "=2");
      assertThat(Settings.load(Map.of(), config).retryAttempts()).isEqualTo(2);
      System.setProperty(ATTEMPTS, "3");
      assertThat(Settings.load(Map.of(), config).retryAttempts()).isEqualTo(3);
      Map<String, String> properties = Map.of(ATTEMPTS, "4", "user", "app");
      assertThat(Settings.load(properties, config).retryAttempts()).isEqualTo(4);
      Settings all = Settings.load(properties, Map.of(ATTEMPTS, "5"));
      assertThat(all.retryAttempts()).isEqualTo(5);
      assertThat(all.defaults().gate().name()).isEqualTo("g");
    }
  }

  @Test
  void worksWithoutAContextClassLoader() throws SettingsException {
    Thread.currentThread().setContextClassLoader(null);
    assertThat(Settings.load(Map.of(), Map.of()).retryAttempts()).isEqualTo(10);
  }

  @Test
  void aFileFromWindowsReadsLikeACleanOne() throws Exception {
    Settings settings =
        Settings.load(
            config(
                "\uFEFFlockstep.log-values = TRUE  \r\n\r\n# 注释\r\nlockstep.table.订单.gate=库存\t\r\n"),
            Map.of());
    assertThat(settings.logValues()).isTrue();
    assertThat(settings.table(null, "订单").gate().name()).isEqualTo("库存");
  }

  @ParameterizedTest
  @ValueSource(strings = {"GBK", "UTF-16"})
  void aFileInAnotherCharsetIsRefused(String charset) throws IOException {
    Map<String, String> config = config("");
    Path file = Path.of(config.get("lockstep.config"));
    Files.writeString(file, "lockstep.table.订单.retry=false", Charset.forName(charset));
    assertThatThrownBy(() -> Settings.load(config, Map.of()))
        .hasMessage("Cannot read the file %s: it is not UTF-8. Save it as UTF-8.", file);
  }

  @Test
  void aMissingFileIsAnError() {
    Path file = directory.resolve("absent");
    assertThatThrownBy(() -> Settings.load(Map.of("lockstep.config", file.toString()), Map.of()))
        .hasMessage(
            "lockstep.config in the connection properties names a file that does not exist: %s",
            file);
  }

  @Test
  void mistakesInAFileAreNotIgnored() {
    assertThatThrownBy(() -> Settings.load(config("retry=false"), Map.of()))
        .hasMessageContainingAll("custom.properties", "Did you mean lockstep.retry?");
    assertThatThrownBy(() -> Settings.load(config("lokstep.retry=false"), Map.of()))
        .hasMessageContaining("Did you mean lockstep.retry?");
    assertThatThrownBy(() -> Settings.load(config("lockstep.config=other"), Map.of()))
        .hasMessageContaining("cannot name another");
    assertThatThrownBy(() -> Settings.load(config("lockstep.gate=\\users"), Map.of()))
        .hasMessageContaining("escape");
    assertThatThrownBy(() -> Settings.load(config("#".repeat(2 << 20)), Map.of()))
        .hasMessageContaining("larger than 1 MB");
  }

  private Map<String, String> config(String text) throws IOException {
    Path file = Files.writeString(directory.resolve("custom.properties"), text);
    return Map.of("lockstep.config", file.toString());
  }
}
