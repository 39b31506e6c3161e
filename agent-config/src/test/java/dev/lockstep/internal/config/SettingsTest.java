package dev.lockstep.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  private static Settings load(String... lines) throws SettingsException {
    return Settings.load(
        Map.of(),
        Arrays.stream(lines)
            .map(line -> line.split("=", 2))
            .collect(Collectors.toMap(pair -> "lockstep." + pair[0], pair -> pair[1])));
  }

  @Test
  void collapseHasThreeValues() {
    assertThat(Format.COLLAPSE.parse("Repeats")).contains(CollapseSetting.REPEATS);
    assertThat(Format.COLLAPSE.parse("TRUE")).contains(CollapseSetting.OVERWRITTEN);
    assertThat(Format.COLLAPSE.parse("false")).contains(CollapseSetting.NONE);
    assertThat(Format.COLLAPSE.parse("overwritten")).isEmpty();
  }

  @Test
  void defaultsNeedNoSettings() throws SettingsException {
    Settings settings = load();
    TableSettings table = settings.table("shop", "item");
    assertThat(table).isSameAs(settings.defaults());
    assertThat(table.enabled() && table.order() && table.retry()).isTrue();
    assertThat(table.collapse()).isEqualTo(CollapseSetting.REPEATS);
    assertThat(table.gate().isAuto()).isTrue();
    assertThat(settings.hasRecipes() || settings.logValues()).isFalse();
    assertThat(settings.retryAttempts()).isEqualTo(10);
    assertThat(settings.retryBackoff()).isEqualTo(Duration.ofMillis(20));
    assertThat(settings.retryMemory()).isEqualTo(16 * 1024 * 1024);
    assertThat(settings.gateWait()).isEqualTo(Duration.ofSeconds(30));
  }

  @ParameterizedTest
  @CsvSource({
    "com.shop, com.shop.billing.Till.pay, true",
    "com.shop, com.shopping.Till.pay, false",
    "com.shop.Till, com.shop.Till.pay, true",
    "com.shop.Till, com.shop.Tills.pay, false",
    "com.shop.Till.pay, com.shop.Till.pay, true",
    "com.shop.Till.pay, com.shop.Till.payAll, false",
    "com.shop.till, com.shop.Till.pay, false",
    "com.shop.Till.pay*, com.shop.Till.payAll, true",
    "com.shop.*Service, com.shop.OrderService.pay, true",
    "com.shop.*Service, com.shop.mail.MailService.send, false",
    "com.shop.Till.Drawer, com.shop.Till$Drawer.open, true",
    "com.shop.Till$Drawer, com.shop.Till$Drawer.open, true",
    "'org.other , com.商店', com.商店.Till.pay, true"
  })
  void rerunNamesPackagesClassesAndMethods(String patterns, String method, boolean named)
      throws SettingsException {
    assertThat(load("rerun=" + patterns).rerun().stream().anyMatch(each -> each.matches(method)))
        .isEqualTo(named);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "*",
        "*.Till",
        "com..Till",
        "com.",
        "com.**",
        "a.B#pay",
        "a.B.pay()",
        "a.B a.C",
        "a.B,",
        "a/B",
        "true",
        "FALSE"
      })
  void rerunRefusesWhatIsNotAName(String patterns) {
    assertThatThrownBy(() -> load("rerun=" + patterns))
        .hasMessageContainingAll(
            "Bad value for lockstep.rerun in the URL", "com.shop.Checkout.pay");
  }

  @Test
  void rerunIsOffByDefaultAndCanBeEmptied() throws SettingsException {
    assertThat(load().rerun()).isEmpty();
    assertThat(
            Settings.load(Map.of("lockstep.rerun", "com.shop"), Map.of("lockstep.rerun", ""))
                .rerun())
        .isEmpty();
  }

  @Test
  void thePauseDoublesUpToASecond() throws SettingsException {
    assertThat(load().retryPauseNanos(1)).isBetween(10_000_000L, 20_000_000L);
    assertThat(load().retryPauseNanos(3)).isBetween(40_000_000L, 80_000_000L);
    assertThat(load().retryPauseNanos(5000)).isBetween(500_000_000L, 1_000_000_000L);
  }

  @Test
  void readsUnitsInAnyLetterCase() throws SettingsException {
    Settings settings =
        load("Retry-Memory= 3 gb ", "gate-wait=2M", "retry-backoff=0", "log-values=TRUE");
    assertThat(settings.retryMemory()).isEqualTo(3L << 30);
    assertThat(settings.gateWait()).isEqualTo(Duration.ofMinutes(2));
    assertThat(settings.retryBackoff()).isZero();
    assertThat(settings.logValues()).isTrue();
  }

  @Test
  void schemaAndTableBeatsTableBeatsGlobalKeyByKey() throws SettingsException {
    Settings settings =
        load(
            "retry=false",
            "gate=false",
            "table.Item.gate=Stock",
            "table.item.chunk-size=50",
            "table.SHOP.item.chunk-size=7");
    TableSettings qualified = settings.table("shop", "item");
    assertThat(qualified.chunkSize()).isEqualTo(7);
    assertThat(qualified.gate().name()).isEqualTo("stock");
    assertThat(qualified.retry()).isFalse();
    assertThat(settings.table("other", "item").chunkSize()).isEqualTo(50);
    assertThat(settings.table(null, "item").chunkSize()).isEqualTo(50);
    assertThat(settings.table("shop", "other").gate().isOff()).isTrue();
    assertThat(settings.hasSchemaOverrides("item")).isTrue();
    assertThat(settings.hasSchemaOverrides("other")).isFalse();
    assertThat(settings.overrides()).containsOnlyKeys("item", "shop.item");
  }

  @Test
  void oneTableCanTurnItselfOn() throws SettingsException {
    assertThat(load("enabled=false", "table.item.order=true").enabled()).isFalse();
    assertThat(load("enabled=false", "table.item.enabled=true").enabled()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "resolve-keys=true",
    "table.t.chunk-size=1",
    "table.s.t.isolate-failures=true",
    "table.t.parent=p(id)"
  })
  void noticesARecipeAnywhere(String line) throws SettingsException {
    assertThat(load(line).hasRecipes()).isTrue();
  }

  @Test
  void aParentIsInheritedWithItsKeyUnlessRemoved() throws SettingsException {
    Settings settings =
        load(
            "table.item.parent=Shop.Orders ( Tenant , ORDER_ID )",
            "table.a.item.retry=false",
            "table.b.item.parent=none");
    Parent parent = settings.table("a", "item").parent();
    assertThat(parent.table()).isEqualTo("Shop.Orders");
    assertThat(parent.columns()).containsExactly("tenant", "order_id");
    assertThat(parent.key()).isEqualTo("lockstep.table.item.parent");
    assertThat(settings.table("b", "item").parent()).isNull();
  }

  @Test
  void aNoBreakSpaceIsASpace() throws SettingsException {
    Settings settings = load("table.item.parent\u00a0=orders(tenant,\u00a0order_id)\u00a0");
    assertThat(settings.table(null, "item").parent().columns())
        .containsExactly("tenant", "order_id");
  }

  @Test
  void aCycleOfParentsNamesTheSetting() throws SettingsException {
    assertThatThrownBy(() -> load("table.a.parent=A(id)"))
        .hasMessageStartingWith("lockstep.table.a.parent makes a cycle of parents: a -> a.");
    assertThatThrownBy(() -> load("table.s.a.parent=b(id)", "table.b.parent=a(id)"))
        .hasMessageContaining(
            "lockstep.table.b.parent makes a cycle of parents: s.a -> s.b -> s.a");
    assertThat(load("table.s.a.parent=t.a(id)").hasRecipes()).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          retry-atempts=1            | Did you mean lockstep.retry-attempts?
          retryAttempts=1            | Did you mean lockstep.retry-attempts?
          retry.attempts=1           | Did you mean lockstep.retry-attempts?
          table.item.gaet=x          | Did you mean lockstep.table.item.gate?
          tables.shop.item.gate=x    | Did you mean lockstep.table.shop.item.gate?
          item.gate=x                | Did you mean lockstep.table.item.gate?
          table.gate=x               | Did you mean lockstep.table.<name>.gate?
          banana=1                   | with one of [enabled, observe,
          parent=p(id)               | Write lockstep.table.<name>.parent.
          table.t.gate-wait=1s       | Write lockstep.gate-wait.
          table.`t`.retry=false      | without quotes or wildcards
          table.t_*.retry=false      | without quotes or wildcards
          table.a.b.c.retry=false    | one table or schema.table
          table..retry=false         | one table or schema.table
          retry=yes                  | expected true or false
          retry=                     | expected true or false
          gate=true                  | expected auto, off, or a name
          gate=none                  | expected auto, off, or a name
          gate-wait=30               | with ms, s or m
          gate-wait=999999999m       | at most a day
          retry-memory=16            | with B, KB, MB or GB
          chunk-size=-1              | 0 or more
          chunk-size=99999999999     | a whole number
          table.t.parent=p           | order_state(order_id)
          table.t.parent=p(a,)       | order_state(order_id)
          table.t.parent=p(a,A)      | order_state(order_id)
          """)
  void aMistakeNamesItsKeyItsSourceAndTheFix(String line, String fix) {
    String key = "lockstep." + line.substring(0, line.indexOf('='));
    assertThatThrownBy(() -> load(line))
        .isInstanceOf(SettingsException.class)
        .hasMessageContaining(key + " in the URL")
        .hasMessageContaining(fix);
  }

  @Test
  void aBadValueIsNotRepeated() {
    assertThatThrownBy(() -> load("retry=false;password=hunter2"))
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void aMistypedKeywordIsNotTakenForAGatesName() throws SettingsException {
    for (String word : List.of("off.", "Auto.", "false.", "no.", "ｏｆｆ")) {
      assertThatThrownBy(() -> load("gate=" + word)).as(word).hasMessageContaining("auto, off");
    }
    assertThat(load("gate=off.site").defaults().gate().name()).isEqualTo("off.site");
  }

  @Test
  void twoSpellingsOfAKeyMustAgree() {
    assertThatThrownBy(() -> load("table.T.retry=true", "table.t.retry=false"))
        .hasMessageContaining("given twice");
  }

  @Test
  void equalValuesMakeEqualSettings() throws SettingsException {
    Settings settings = load("table.t.retry=false");
    assertThat(settings)
        .isEqualTo(load("table.T.retry=false"))
        .hasSameHashCodeAs(load("table.T.retry=false"))
        .isNotEqualTo(load());
  }
}
