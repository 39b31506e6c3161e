package dev.lockstep.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is said of a mistake in the file outside the log. */
class RedactionTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          hunter2                               | Unknown setting. Expected lockstep.<setting>
          jdbc:mysql://app:hunter2@db/shop      | Unknown setting.
          spring.datasource.password=hunter2    | Unknown setting.
          hunter2.retry=false                   | Unknown setting. Did you mean lockstep.table.<name>.retry?
          lockstep.retry=hunter2                | Bad value for lockstep.retry: expected true or false.
          lockstep.table.item.retry=hunter2     | Bad value for lockstep.table.item.retry: expected
          lockstep.table.*hunter2.retry=false   | Bad table name for lockstep.table.<name>.retry:
          lockstep.table.*hunter2.observe=true  | lockstep.table.<name>.observe cannot be set for one table.
          lockstep.parent=hunter2               | lockstep.parent needs a table.
          lockstep.config=hunter2               | lockstep.config is not allowed
          lockstep.table.a.parent=a(id)         | lockstep.table.a.parent makes a cycle
          hunter2=\\uhunter2                   | Cannot read the file: it has a bad
          """)
  void aBadLineIsExplainedAndNotQuoted(String line, String start) throws IOException {
    Path file = Files.writeString(folder.resolve("hunter2"), line);
    assertThat(redacted(file)).startsWith(start).doesNotContain("hunter2");
  }

  @Test
  void norIsAPath() throws IOException {
    Path path = folder.resolve("hunter2");
    assertThat(redacted(path)).isEqualTo("The file does not exist.");
    assertThat(redacted(Files.createDirectory(path))).isEqualTo("The file cannot be read.");
  }

  private static String redacted(Path file) {
    Map<String, String> properties = Map.of("lockstep.config", file.toString());
    return catchThrowableOfType(SettingsException.class, () -> Settings.load(properties, Map.of()))
        .redacted();
  }
}
