package dev.lockstep.internal.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SettingsManualTest {
  @Test
  void theTableOfKeysEqualsTheRegistry() throws IOException {
    List<String> table =
        Files.readAllLines(Path.of("../docs/settings.md")).stream()
            .dropWhile(line -> !line.startsWith("| Setting |"))
            .skip(2)
            .takeWhile(line -> line.startsWith("|"))
            .toList();
    assertThat(table).isEqualTo(Setting.all().stream().map(SettingsManualTest::row).toList());
  }

  private static String row(Setting<?> setting) {
    String value = setting.textIn(Map.of());
    String scope =
        !setting.isGlobal() ? "one table" : setting.isPerTable() ? "all or one" : "all tables";
    return "| `%s` | %s | %s | %s |"
        .formatted(
            setting.name(), value.isEmpty() ? "" : "`" + value + "`", scope, setting.description());
  }
}
