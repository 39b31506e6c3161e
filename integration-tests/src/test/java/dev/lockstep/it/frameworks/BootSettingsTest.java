package dev.lockstep.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.LogCapture;
import dev.lockstep.it.support.Target;
import javax.sql.DataSource;
import org.springframework.context.ConfigurableApplicationContext;

class BootSettingsTest {
  @DatabaseTest(Target.H2)
  void aSettingAmongBootsOwnPropertiesGetsAWarning(Database db, LogCapture log) {
    BootShop.builder(db, db.lockstepUrl()).properties("lockstep.retry=false").run().close();
    assertThat(log.warnings())
        .singleElement()
        .asString()
        .contains("no effect there: lockstep.retry.");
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
}
