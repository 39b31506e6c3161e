package dev.lockstep;

import dev.lockstep.internal.config.Setting;
import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.jdbc.Connections;
import dev.lockstep.internal.log.Version;
import dev.lockstep.internal.metrics.Metrics;
import dev.lockstep.internal.session.LiveSettings;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The driver for {@code jdbc:lockstep:} followed by the vendor's URL without its {@code jdbc:}, as
 * in {@code jdbc:lockstep:mysql://db/shop}. It registers itself with {@link DriverManager}.
 */
public final class LockstepDriver extends Connector implements Driver {
  /** What every URL of this driver starts with. */
  public static final String URL_PREFIX = "jdbc:lockstep:";

  private static final LockstepDriver REGISTERED = new LockstepDriver();

  static {
    try {
      // Containers deregister an application's drivers when they undeploy it.
      DriverManager.registerDriver(REGISTERED, () -> Metrics.SHARED.withdraw());
    } catch (SQLException e) {
      throw new IllegalStateException("Lockstep could not register its driver", e);
    }
  }

  /** For {@link java.util.ServiceLoader} and for pools that are given the driver's class name. */
  public LockstepDriver() {}

  /**
   * Drops the JVM's references to Lockstep, so that an application that holds the jar can be
   * unloaded. Call it on undeployment in a container that does not deregister drivers itself.
   */
  public static void deregister() throws SQLException {
    DriverManager.deregisterDriver(REGISTERED);
  }

  /** Does nothing itself: the first call initialises this class, which registers the driver. */
  static void ensureRegistered() {}

  @Override
  public boolean acceptsURL(@Nullable String url) throws SQLException {
    if (url == null) {
      throw ConnectFailure.because("The URL is null.");
    }
    return url.startsWith(URL_PREFIX);
  }

  @Override
  Connection connectTo(
      String vendorUrl, Properties properties, Driver driver, LiveSettings settings)
      throws SQLException {
    Connection vendor = driver.connect(vendorUrl, properties);
    if (vendor == null) {
      throw ConnectFailure.because(
          driver.getClass().getName() + " does not accept the rest of the URL. Check its syntax.");
    }
    return Connections.wrap(vendor, settings, /* exclusive= */ true);
  }

  /** Lockstep's settings for all tables, then the vendor's properties if its driver is there. */
  @Override
  public DriverPropertyInfo[] getPropertyInfo(String url, @Nullable Properties info)
      throws SQLException {
    if (!acceptsURL(url)) {
      return new DriverPropertyInfo[0];
    }
    LockstepUrl parts = new LockstepUrl(url);
    ConnectionProperties properties = new ConnectionProperties(info);
    Settings settings = properties.loadSettings(parts.settings).peek();
    List<DriverPropertyInfo> all = new ArrayList<>();
    for (Setting<?> setting : Setting.all()) {
      if (setting.isGlobal()) {
        all.add(describe(setting, settings));
      }
    }
    Driver driver = new VendorDrivers(parts).find();
    if (driver != null) {
      Collections.addAll(all, driver.getPropertyInfo(parts.vendorUrl, properties.vendor));
    }
    return all.toArray(new DriverPropertyInfo[0]);
  }

  @Override
  public int getMajorVersion() {
    return versionPart(0);
  }

  @Override
  public int getMinorVersion() {
    return versionPart(1);
  }

  /** Compliance depends on the vendor's driver, which is not known without a URL. */
  @Override
  public boolean jdbcCompliant() {
    return false;
  }

  @Override
  public Logger getParentLogger() {
    return Logger.getLogger("dev.lockstep");
  }

  private static DriverPropertyInfo describe(Setting<?> setting, Settings settings) {
    DriverPropertyInfo property = new DriverPropertyInfo(setting.key(), settings.text(setting));
    property.description = setting.description();
    if (!setting.choices().isEmpty()) {
      property.choices = setting.choices().toArray(new String[0]);
    }
    return property;
  }

  /** Zero for classes that are in no jar. */
  private static int versionPart(int index) {
    String version = Version.TEXT;
    return version.matches("\\d{1,9}\\.\\d{1,9}(\\D.*)?")
        ? Integer.parseInt(version.split("\\D", -1)[index])
        : 0;
  }
}
