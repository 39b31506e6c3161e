package dev.lockstep.internal.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.config.SettingsException;
import dev.lockstep.internal.contention.Diagnosis;
import java.io.IOException;
import java.io.StringReader;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RemediesTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "orders",
        "订单",
        "order line",
        "a=b:c\\d",
        "off",
        "𠀀𠀁",
        "t$1",
        "a_name_as_long_as_mysql_allows_which_is_sixty_four_characters_xx"
      })
  void theLinesLoadAndLeaveNothingToSuggest(String table) throws Exception {
    Remedy remedy = gate(load(), table, "zebra");

    Settings applied = load(remedy.lines.toArray(String[]::new));

    assertThat(applied.table(null, table).gate().name())
        .isNotNull()
        .isEqualTo(applied.table(null, "zebra").gate().name());
    assertThat(gate(applied, table, "zebra").lines).isEmpty();
  }

  @Test
  void aGateInUseIsJoinedAndATableThatIsOffIsSwitchedOn() throws Exception {
    Settings settings = load("lockstep.table.b.gate=shop", "lockstep.table.a.enabled=false");

    assertThat(gate(settings, "a", "b").lines)
        .containsExactly("lockstep.table.a.enabled=true", "lockstep.table.a.gate=shop");
  }

  @Test
  void noLinesAreGivenThatCouldNotWork() throws Exception {
    assertThat(gate(load(), "a.b", "c").lines).isEmpty();
    assertThat(gate(load(), null, "c").lines).isEmpty();
    assertThat(
            new Remedies(load("lockstep.resolve-keys=true"))
                .recipe(new Diagnosis.Recipe("a", null, List.of())))
        .isNull();
  }

  private static Remedy gate(Settings settings, String first, String contested) {
    return new Remedies(settings).gate(Collections.singletonList(first), Set.of(contested), true);
  }

  private static Settings load(String... lines) throws IOException, SettingsException {
    Properties file = new Properties();
    file.load(new StringReader(String.join("\n", lines)));
    Map<String, String> values = new HashMap<>();
    file.stringPropertyNames().forEach(key -> values.put(key, file.getProperty(key)));
    return Settings.load(values, Map.of());
  }
}
