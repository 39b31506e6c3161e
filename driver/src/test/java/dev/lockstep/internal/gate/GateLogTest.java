package dev.lockstep.internal.gate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.config.Settings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GateLogTest {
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
    Settings settings = load(new TableActivity(table, null), new TableActivity("other", null));

    assertThat(settings.table(null, table).gate().name())
        .isNotNull()
        .isEqualTo(settings.table(null, "other").gate().name());
  }

  @Test
  void aGateThatIsAlreadyNamedKeepsItsName() throws Exception {
    Settings settings = load(new TableActivity("audit", null), new TableActivity("orders", "shop"));

    assertThat(settings.table(null, "audit").gate().name()).isEqualTo("shop");
    assertThat(settings.table(null, "orders").gate().name()).isEqualTo("shop");
  }

  private Settings load(TableActivity... tables) throws Exception {
    Path file = Files.writeString(directory.resolve("gates"), GateLog.lines(List.of(tables)));
    return Settings.load(Map.of("lockstep.config", file.toString()), Map.of());
  }
}
