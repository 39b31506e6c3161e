package dev.lockstep.gate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.config.Settings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AdviceTest {
  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "item",
        "off",
        "订单",
        "order line",
        "a=b:c\\d#$",
        "a_name_of_sixty_four_characters_which_is_the_most_that_mysql_has"
      })
  void theSuggestedLinesLoadAsOneGate(String table) throws Exception {
    Settings settings = load(new Traffic(table, null), new Traffic("other", null));

    assertThat(settings.table(null, table).gate().name())
        .isNotNull()
        .isEqualTo(settings.table(null, "other").gate().name());
  }

  @Test
  void aGateThatIsAlreadyNamedKeepsItsName() throws Exception {
    Settings settings = load(new Traffic("audit", null), new Traffic("orders", "shop"));

    assertThat(settings.table(null, "audit").gate().name()).isEqualTo("shop");
    assertThat(settings.table(null, "orders").gate().name()).isEqualTo("shop");
  }

  private Settings load(Traffic... tables) throws Exception {
    Path file = Files.writeString(directory.resolve("gates"), Advice.lines(List.of(tables)));
    return Settings.load(Map.of("lockstep.config", file.toString()), Map.of());
  }
}
