package dev.lockstep.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.LockstepDriver;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.net.URL;
import java.net.URLClassLoader;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The shaded jar as it is deployed, with real drivers and with none. */
class DeploymentTest {
  @DatabaseTest
  void connectsWithSettingsInTheUrl(Database db) throws SQLException {
    Connection connection = db.withSettings("retry=false", "table.订单.parent=p(a,b)").lockstep();
    assertThat(Sql.number(connection, "SELECT 7")).isEqualTo(7);
    assertThat(connection.getMetaData().getURL()).doesNotContain("lockstep");
  }

  @ParameterizedTest
  @CsvSource({
    "mysql, com.mysql:mysql-connector-j",
    "mariadb, org.mariadb.jdbc:mariadb-java-client",
    "postgresql, org.postgresql:postgresql",
    "h2, com.h2database:h2",
    "dm, com.dameng:DmJdbcDriver18"
  })
  void aMissingDriverNamesItsJar(String scheme, String artifact) throws Exception {
    try (URLClassLoader alone = jarAlone()) {
      Driver driver = driverIn(alone);
      Exception failure =
          Background.call(
                  () -> {
                    Thread.currentThread().setContextClassLoader(alone);
                    return driver.connect("jdbc:lockstep:" + scheme + ":hunter2", null);
                  })
              .failure();
      driver.getClass().getMethod("deregister").invoke(null);
      assertThat(failure).hasMessageContaining(artifact).hasMessageNotContaining("hunter2");
    }
  }

  @Test
  void aUrlThatTheVendorRefusesIsNotBlamedOnAMissingJar() {
    assertThatThrownBy(() -> new LockstepDriver().connect("jdbc:lockstep:dm:nonsense", null))
        .hasMessageContaining("dm.jdbc.driver.DmDriver does not accept the rest of the URL");
  }

  private static URLClassLoader jarAlone() {
    URL jar = LockstepDriver.class.getProtectionDomain().getCodeSource().getLocation();
    return new URLClassLoader(new URL[] {jar}, ClassLoader.getPlatformClassLoader());
  }

  private static Driver driverIn(ClassLoader loader) throws ReflectiveOperationException {
    return loader
        .loadClass(LockstepDriver.class.getName())
        .asSubclass(Driver.class)
        .getConstructor()
        .newInstance();
  }
}
