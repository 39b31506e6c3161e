package dev.lockstep.it.frameworks;

import dev.lockstep.LockstepDataSource;
import dev.lockstep.LockstepDriver;
import dev.lockstep.it.support.Await;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Target;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.sql.Driver;
import java.util.Properties;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.SimpleDriverDataSource;

/**
 * Lockstep in an application's own class loader, with no SLF4J, and with the vendor's driver in the
 * container's. The calling thread lives on, as a container's does. A thread, a thread-local value
 * or an MBean of Lockstep's would each keep the loader from being collected.
 */
class UndeployTest {
  private interface Application {
    DataSource open(ClassLoader loader) throws ReflectiveOperationException;
  }

  @DatabaseTest(except = {Target.H2, Target.DM8})
  void anApplicationThatUsedTheUrl(Database db) throws Exception {
    assertCollected(
        db,
        loader -> {
          Class<?> driver = loader.loadClass(LockstepDriver.class.getName());
          return new SimpleDriverDataSource(
              (Driver) driver.getConstructor().newInstance(),
              db.withSettings(Mechanisms.GATE).lockstepUrl(),
              db.user(),
              db.password());
        });
  }

  @DatabaseTest(Target.POSTGRESQL)
  void anApplicationThatWrappedTheContainersPool(Database db) throws Exception {
    DataSource pool = db.vendorPool(1);
    assertCollected(
        db,
        loader ->
            (DataSource)
                loader
                    .loadClass(LockstepDataSource.class.getName())
                    .getMethod("wrap", DataSource.class, Properties.class)
                    .invoke(null, pool, Mechanisms.gateProperties()));
  }

  private static void assertCollected(Database db, Application application) throws Exception {
    Product.createTable(db, 3);
    WeakReference<ClassLoader> loader = deployAndUndeploy(db, application);
    Await.until(
        "the class loader to be collected",
        () -> {
          System.gc();
          return loader.get() == null;
        });
  }

  private static WeakReference<ClassLoader> deployAndUndeploy(Database db, Application application)
      throws Exception {
    URL jar = LockstepDriver.class.getProtectionDomain().getCodeSource().getLocation();
    try (URLClassLoader loader =
        new URLClassLoader(new URL[] {jar}, ClassLoader.getPlatformClassLoader())) {
      Mechanisms.assertEveryMechanismWorks(db, application.open(loader));
      loader.loadClass(LockstepDriver.class.getName()).getMethod("deregister").invoke(null);
      return new WeakReference<>(loader);
    }
  }
}
