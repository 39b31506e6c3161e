package dev.lockstep.it.report;

import static dev.lockstep.it.support.Target.H2;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.LockstepDriver;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.LogCapture;
import dev.lockstep.it.support.Sql;
import io.micrometer.core.instrument.MeterRegistry;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import javax.management.JMException;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.actuate.autoconfigure.metrics.CompositeMeterRegistryAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.metrics.MetricsAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.metrics.export.simple.SimpleMetricsExportAutoConfiguration;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** The MBeans and the meters. Metrics are per JVM, so each test has tables of its own. */
class MetricsTest {
  private static final MBeanServer SERVER = ManagementFactory.getPlatformMBeanServer();

  @ImportAutoConfiguration({
    MetricsAutoConfiguration.class,
    CompositeMeterRegistryAutoConfiguration.class,
    SimpleMetricsExportAutoConfiguration.class
  })
  static class Application {}

  static MetricsMXBean bean(String properties) throws JMException {
    return JMX.newMXBeanProxy(
        SERVER, new ObjectName("dev.lockstep:" + properties), MetricsMXBean.class);
  }

  @DatabaseTest(H2)
  void theMBeansCountPerTableAndInTotal(Database db, LogCapture log) throws Exception {
    create(db, "counted");
    Connection app = db.withSettings("gate=off").lockstepTransaction();
    long sortedBefore = bean("type=Total").getBatchesSorted();
    deadlock(db, app, "counted");
    app.commit();
    Connection unhealed = db.withSettings("gate=off", "retry=false").lockstepTransaction();
    deadlock(db, unhealed, "counted");

    Sql.batch(
        app, "UPDATE counted SET n = 5 WHERE id = ?", List.of(List.of(2), List.of(1), List.of(2)));
    Sql.batch(app, "UPDATE counted SET u = ? WHERE id = ?", List.of(List.of(8, 2), List.of(9, 1)));
    Sql.batch(app, "UPDATE counted SET n = 6 WHERE id = ?", List.of(List.of(1)));
    app.commit();

    MetricsMXBean table = bean("type=Table,name=counted");
    assertThat(table.getBatchesSorted()).isEqualTo(1);
    assertThat(table.getEntriesCollapsed()).isEqualTo(1);
    assertThat(table.getBatchesLockedAhead()).isEqualTo(1);
    assertThat(table.getBatchesPassed()).isEqualTo(1);
    assertThat(table.getPassedByReason()).isEqualTo(Map.of("it has a lone entry", 1L));
    assertThat(table.getDeadlocks()).isEqualTo(2);
    assertThat(table.getDeadlocksHealed()).isEqualTo(1);
    assertThat(table.getSurfacedByReason()).isEqualTo(Map.of("switched_off", 1L));
    assertThat(table.getTransactions()).isEqualTo(3);
    assertThat(table.getTransactionMillis()).isPositive();
    assertThat(table.getLatestReports())
        .hasSize(2)
        .first()
        .asString()
        .endsWith(Shop.onlyReport(log.warnings()).split("\n  This has", -1)[0]);
    assertThat(bean("type=Total").getBatchesSorted()).isEqualTo(sortedBefore + 1);
  }

  @DatabaseTest(H2)
  void gateWaitsAreTimed(Database db) throws Exception {
    create(db, "queued");
    Database gated = db.withSettings("table.queued.gate=queue", "gate-wait=50ms");
    Connection holder = gated.lockstepTransaction();
    Connection late = gated.lockstepTransaction();
    Sql.run(holder, "UPDATE queued SET n = 1 WHERE id = 1");

    Background.call(() -> Shop.finish(late, "UPDATE queued SET n = 1 WHERE id = 2")).join();

    MetricsMXBean table = bean("type=Table,name=queued");
    assertThat(table.getGateWaits()).isEqualTo(2);
    assertThat(table.getGateMisses()).isEqualTo(1);
    assertThat(table.getGateWaitMillis()).isGreaterThan(40);
  }

  @DatabaseTest(H2)
  void aLearnedGateIsCountedAndShowsAsClosed(Database db) throws Exception {
    create(db, "stormy");
    Connection victim = db.withSettings("retry=false").lockstepTransaction();
    deadlock(db, victim, "stormy");
    Shop.finish(
        victim,
        "UPDATE stormy SET n = n + 1 WHERE id = 1",
        "UPDATE stormy SET n = n + 1 WHERE id = 2");

    MetricsMXBean table = bean("type=Table,name=stormy");
    assertThat(table.getCuresLearned()).isEqualTo(Map.of("gate", 1L));
    assertThat(table.getCuresApplied()).isEqualTo(Map.of("gate", 1L));
    assertThat(table.getGatesClosed()).isEqualTo(1);
  }

  @DatabaseTest(H2)
  void skippedRecipesAreCountedAndToldOnce(Database db, LogCapture log) throws Exception {
    db.run("CREATE TABLE keyless (owner INT, n INT)");
    Connection app = db.withSettings("table.keyless.resolve-keys=true").lockstepTransaction();

    Shop.finish(
        app,
        "UPDATE keyless SET n = 1 WHERE owner = 1",
        "UPDATE keyless SET n = 1 WHERE owner = 2");

    assertThat(bean("type=Table,name=keyless").getRecipesSkipped())
        .isEqualTo(Map.of("resolve-keys", 2L));
    assertThat(log.info())
        .singleElement()
        .asString()
        .contains("keyless", "resolve-keys", "no primary key");
  }

  @DatabaseTest(H2)
  void bootGetsMetersWithNoConfiguration(Database db) throws Exception {
    create(db, "metered");
    create(db, "afterwards");
    MeterRegistry registry;
    try (ConfigurableApplicationContext context =
        new SpringApplicationBuilder(Application.class)
            .web(WebApplicationType.NONE)
            .bannerMode(Banner.Mode.OFF)
            .registerShutdownHook(false)
            .run()) {
      registry = context.getBean(MeterRegistry.class);
      double before = registry.get("lockstep.deadlocks").functionCounter().count();

      deadlock(db, db.withSettings("gate=off", "retry=false").lockstepTransaction(), "metered");

      assertThat(registry.get("lockstep.deadlocks").functionCounter().count())
          .isEqualTo(before + 1);
      assertThat(
              registry
                  .get("lockstep.table.deadlocks.surfaced")
                  .tags("table", "metered", "reason", "switched_off")
                  .functionCounter()
                  .count())
          .isEqualTo(1);
      assertThat(
              registry
                  .get("lockstep.table.transactions")
                  .tag("table", "metered")
                  .functionTimer()
                  .totalTime(TimeUnit.MILLISECONDS))
          .isCloseTo(bean("type=Table,name=metered").getTransactionMillis(), within(1e-6));
      Connection learning = db.withSettings("retry=false").lockstepTransaction();
      deadlock(db, learning, "metered");
      assertThat(
              registry
                  .get("lockstep.table.cures.learned")
                  .tags("table", "metered", "cure", "gate")
                  .functionCounter()
                  .count())
          .isEqualTo(1);
      assertThat(registry.get("lockstep.gates.closed").gauge().value())
          .isEqualTo((double) bean("type=Total").getGatesClosed());
    }

    Sql.run(db.lockstep(), "DELETE FROM afterwards");
    assertThat(registry.find("lockstep.table.transactions").tag("table", "afterwards").meters())
        .isEmpty();
  }

  @Test
  void twoCopiesOfTheJarHaveTheirOwnMBeansAndLeaveNone() throws Exception {
    new LockstepDriver().connect("jdbc:lockstep:h2:mem:", null).close();
    Set<ObjectName> before = names();
    URL[] jar = {LockstepDriver.class.getProtectionDomain().getCodeSource().getLocation()};
    try (URLClassLoader one = new URLClassLoader(jar, ClassLoader.getPlatformClassLoader());
        URLClassLoader two = new URLClassLoader(jar, ClassLoader.getPlatformClassLoader())) {
      Driver first = deploy(one);
      Set<ObjectName> withFirst = names();
      Driver second = deploy(two);
      assertThat(withFirst).hasSize(before.size() + 4);
      assertThat(names()).hasSize(before.size() + 8);
      assertThat(names()).filteredOn(name -> name.toString().contains("a,b")).hasSize(2);

      second.getClass().getMethod("deregister").invoke(null);
      assertThat(names()).isEqualTo(withFirst);
      first.getClass().getMethod("deregister").invoke(null);
      assertThat(names()).isEqualTo(before);
    }
  }

  private static Driver deploy(ClassLoader loader) throws Exception {
    Driver driver =
        loader
            .loadClass(LockstepDriver.class.getName())
            .asSubclass(Driver.class)
            .getConstructor()
            .newInstance();
    try (Connection connection = driver.connect("jdbc:lockstep:h2:mem:", null)) {
      Sql.run(connection, "CREATE TABLE \"a,b=*\" (n INT)", "INSERT INTO \"a,b=*\" VALUES (1)");
    }
    return driver;
  }

  private static Set<ObjectName> names() throws JMException {
    return SERVER.queryNames(new ObjectName("dev.lockstep:*"), null);
  }

  private static void create(Database db, String table) throws SQLException {
    db.run(
        "CREATE TABLE " + table + " (id INT PRIMARY KEY, u INT UNIQUE, n INT)",
        "INSERT INTO " + table + " VALUES (1, 1, 0), (2, 2, 0)");
  }

  private static void deadlock(Database db, Connection victim, String table) throws Exception {
    String update = "UPDATE " + table + " SET n = n + 1 WHERE id = ";
    Shop.lose(db, victim, update + 1, update + 2);
  }
}
