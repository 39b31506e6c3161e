package dev.lockstep;

import dev.lockstep.internal.dialect.Database.KnownDriver;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One search for the driver that accepts a vendor's URL. In a fat jar or a container {@link
 * DriverManager} may not know it. Nothing found is remembered, so no class loader is kept alive.
 */
final class VendorDrivers {
  /** {@link ServiceLoader} does not promise to get past a failure. */
  private static final int MAX_FAILURES = 32;

  private final LockstepUrl url;
  private final @Nullable KnownDriver known;
  private final List<Throwable> failures = new ArrayList<>();
  private boolean knownDriverRefused;

  VendorDrivers(LockstepUrl url) {
    this.url = url;
    known = url.knownDriver;
  }

  /** Finds the driver, or throws an exception that says which jar to add. */
  Driver require() throws SQLException {
    Driver driver = find();
    if (driver != null) {
      return driver;
    }
    SQLException missing = ConnectFailure.because(whyMissing());
    failures.forEach(missing::addSuppressed);
    throw missing;
  }

  @Nullable Driver find() {
    for (Driver registered : Collections.list(DriverManager.getDrivers())) {
      if (accepts(registered)) {
        return registered;
      }
    }
    for (ClassLoader loader : loaders()) {
      // The name comes first because it initialises no other driver.
      Driver driver = byName(loader);
      if (driver == null) {
        driver = byService(loader);
      }
      if (driver != null) {
        return driver;
      }
    }
    return null;
  }

  private static Set<ClassLoader> loaders() {
    Set<ClassLoader> loaders = new LinkedHashSet<>();
    loaders.add(Thread.currentThread().getContextClassLoader());
    loaders.add(VendorDrivers.class.getClassLoader());
    loaders.remove(null);
    return loaders;
  }

  private @Nullable Driver byName(ClassLoader loader) {
    if (known == null) {
      return null;
    }
    try {
      Class<? extends Driver> type =
          Class.forName(known.className, true, loader).asSubclass(Driver.class);
      Driver driver = type.getConstructor().newInstance();
      knownDriverRefused = !accepts(driver);
      return knownDriverRefused ? null : driver;
    } catch (ClassNotFoundException absent) {
      return null;
    } catch (ReflectiveOperationException | LinkageError broken) {
      failures.add(broken);
      return null;
    }
  }

  private @Nullable Driver byService(ClassLoader loader) {
    Iterator<Driver> providers = ServiceLoader.load(Driver.class, loader).iterator();
    while (failures.size() < MAX_FAILURES) {
      try {
        if (!providers.hasNext()) {
          return null;
        }
        Driver driver = providers.next();
        if (accepts(driver)) {
          return driver;
        }
      } catch (ServiceConfigurationError | LinkageError broken) {
        failures.add(broken);
      }
    }
    return null;
  }

  private boolean accepts(Driver driver) {
    try {
      return driver.acceptsURL(url.vendorUrl);
    } catch (SQLException | RuntimeException mayQuoteTheUrl) {
      return false;
    }
  }

  private String whyMissing() {
    if (known != null && knownDriverRefused) {
      return known.className + " does not accept the rest of the URL. Check its syntax.";
    }
    return String.format(
        "No driver for jdbc:%s: URLs was found. Lockstep wraps the vendor's driver, so add %s to"
            + " the class path.%s",
        url.scheme,
        known == null ? "that driver's jar" : known.artifact,
        failures.isEmpty() ? "" : " Drivers that failed to load are attached as suppressed.");
  }
}
