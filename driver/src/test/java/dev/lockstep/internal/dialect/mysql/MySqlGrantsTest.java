package dev.lockstep.internal.dialect.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.schema.TableId;
import java.util.List;
import org.junit.jupiter.api.Test;

class MySqlGrantsTest {
  @Test
  void aGlobalWriterSeesEverything() {
    MySqlGrants grants = of("GRANT SELECT, UPDATE, TRIGGER ON *.* TO `app`@`%` WITH GRANT OPTION");

    assertThat(grants.seesEveryForeignKey()).isTrue();
    assertThat(grants.onTable(new TableId("", "shop", "item", false), "TRIGGER")).isTrue();
    assertThat(of("GRANT SELECT, PROCESS ON *.* TO `app`@`%`").seesEveryForeignKey()).isFalse();
  }

  @Test
  void aPartialRevokeHidesItsSchema() {
    MySqlGrants grants =
        of("GRANT ALL PRIVILEGES ON *.* TO `app`@`%`", "REVOKE TRIGGER ON `shop`.* FROM `app`@`%`");

    assertThat(grants.seesEveryForeignKey()).isFalse();
    assertThat(grants.onSchema("shop", "TRIGGER")).isFalse();
    assertThat(grants.onSchema("other", "TRIGGER")).isTrue();
  }

  @Test
  void schemaNamesArePatternsOfWhichAnyOneMayApply() {
    MySqlGrants grants =
        of(
            "GRANT USAGE ON *.* TO `app`@`%`",
            "GRANT ALL PRIVILEGES ON `shop\\_%`.* TO `app`@`%`",
            "GRANT SELECT ON \"shop\\_old\".* TO \"app\"@\"%\"");

    assertThat(grants.onSchema("shop_1", "TRIGGER")).isTrue();
    assertThat(grants.onSchema("shopx1", "TRIGGER")).isFalse();
    assertThat(grants.onSchema("shop_old", "TRIGGER")).isFalse();
    assertThat(grants.onSchema("shop_old", "SELECT")).isTrue();
  }

  @Test
  void grantsOnColumnsRoutinesAndRolesCountForNothing() {
    MySqlGrants grants =
        of(
            "GRANT SELECT (`a`, `b`), UPDATE (`a`), DELETE ON `shop`.`it``em` TO `app`@`%`",
            "GRANT ALL PRIVILEGES ON PROCEDURE `shop`.`line` TO `app`@`%`",
            "GRANT `writer`@`%` TO `app`@`%`",
            "GRANT PROXY ON ``@`` TO `app`@`%`");

    assertThat(grants.onTable(new TableId("", "shop", "it`em", false), "DELETE")).isTrue();
    assertThat(grants.onTable(new TableId("", "shop", "it`em", false), "SELECT", "UPDATE"))
        .isFalse();
    assertThat(grants.onTable(new TableId("", "shop", "line", false), "TRIGGER")).isFalse();
    assertThat(grants.onSchema("shop", "DELETE")).isFalse();
  }

  private static MySqlGrants of(String... lines) {
    return new MySqlGrants(List.of(lines));
  }
}
