package dev.lockstep.it.replay;

import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.lockstep.LockstepDriver;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Deadlocks;
import dev.lockstep.it.support.LogCapture;
import dev.lockstep.it.support.Sql;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.ServiceLoader;
import org.junit.jupiter.api.BeforeEach;
import org.springframework.jdbc.datasource.SimpleDriverDataSource;

/**
 * The AWS wrapper gives its own name for the driver's. Its plugins are off: it calls no service.
 */
class AwsWrapperTest {
  private static final String ADD = "UPDATE item SET n = n + 1000 WHERE id = ?";

  private Duel duel;

  @BeforeEach
  void createTables(Database db) throws SQLException {
    duel = new Duel(db);
  }

  @DatabaseTest(MARIADB)
  void aHealedBatchRunsOnceOnADriverThatIgnoresClearBatch(Database db) throws Exception {
    db.run(
        "CREATE TRIGGER noted AFTER UPDATE ON item FOR EACH ROW INSERT INTO note VALUES (NEW.id)");
    try (URLClassLoader loader =
            wrapperOver(Path.of(System.getProperty("it.old-mariadb")).toUri().toURL());
        Connection vendor = connect(db, loader, "jdbc:");
        Connection app = connect(db, loader, "jdbc:lockstep:")) {
      duel.begin();
      Duel.bump(vendor, 1);
      assertThat(catchThrowable(() -> duel.lose(() -> addTo(vendor, 3, 2))))
          .matches(Deadlocks::isDeadlock);
      vendor.rollback();
      duel.awaitWinner();

      duel.begin();
      Duel.bump(app, 1);
      assertThat(duel.lose(() -> addTo(app, 3, 2))).hasSize(2);
      app.commit();

      duel.assertRows(101, 1000, 1100, 0, 0);
    }
  }

  @DatabaseTest(MARIADB)
  void aBatchThatFailedUnsentNeverRuns(Database db) throws Exception {
    db.run(
        "CREATE TRIGGER noted AFTER UPDATE ON item FOR EACH ROW INSERT INTO note VALUES (NEW.id)");
    try (URLClassLoader loader =
            wrapperOver(Path.of(System.getProperty("it.old-mariadb")).toUri().toURL());
        Connection app = connect(db.withSettings("retry=false"), loader, "jdbc:lockstep:");
        PreparedStatement add = app.prepareStatement(ADD)) {
      duel.begin();
      Duel.bump(app, 1);
      assertThat(catchThrowable(() -> duel.lose(() -> run(add, 3, 2))))
          .matches(Deadlocks::isDeadlock);
      app.rollback();
      duel.awaitWinner();

      assertThat(run(add, 5)).containsExactly(1);
      app.commit();

      duel.assertRows(100, 0, 100, 0, 1000);
    }
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL, POSTGRESQL})
  void currentDriversGetEveryFeature(Database db, LogCapture log) throws Exception {
    Class<?> driver = DriverManager.getDriver(db.vendorUrl()).getClass();
    try (URLClassLoader loader =
            wrapperOver(driver.getProtectionDomain().getCodeSource().getLocation());
        Connection app = connect(db, loader, "jdbc:lockstep:")) {
      assertThat(app.getMetaData().getDriverName()).contains("AWS");
      // Each text is explained once, so each target has an alias of its own.
      String sql = "UPDATE item " + db.target() + " SET n = n + ? WHERE id = ?";
      assertThat(Sql.batch(app, sql, List.of(List.of(7, 5), List.of(8, 4), List.of(9, 2))))
          .containsExactly(1, 1, 1);
      app.commit();
      assertThat(log.debug()).anyMatch(line -> line.startsWith("fuse, "));
      assertThat(db.numbers("SELECT n FROM item ORDER BY id")).containsExactly(0L, 9L, 0L, 8L, 7L);

      duel.begin();
      Duel.bump(app, 1);
      duel.loseAndHeal(app);
      app.commit();
      duel.assertRows(101, 0, 101, 0, 0);
      assertThat(log.warnings()).isEmpty();
    }
  }

  private static int[] addTo(Connection app, int... ids) throws SQLException {
    try (PreparedStatement add = app.prepareStatement(ADD)) {
      return run(add, ids);
    }
  }

  private static int[] run(PreparedStatement statement, int... ids) throws SQLException {
    for (int id : ids) {
      statement.setInt(1, id);
      statement.addBatch();
    }
    return statement.executeBatch();
  }

  private static URLClassLoader wrapperOver(URL driver) throws IOException {
    URL[] jars = {Path.of(System.getProperty("it.aws-wrapper")).toUri().toURL(), driver};
    return new URLClassLoader(jars, ClassLoader.getPlatformClassLoader());
  }

  private static Connection connect(Database db, ClassLoader loader, String prefix)
      throws Exception {
    Database way = db.withOptions("wrapperPlugins=").withSettings("gate=off");
    Driver wrapper =
        (Driver) loader.loadClass("software.amazon.jdbc.Driver").getConstructor().newInstance();
    boolean lockstep = prefix.contains("lockstep");
    String url =
        (lockstep ? way.lockstepUrl() : way.vendorUrl()).replace(prefix, prefix + "aws-wrapper:");
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader(loader);
    try {
      // Loading the drivers registers them, for the wrapper to find.
      ServiceLoader.load(Driver.class, loader).forEach(Driver::jdbcCompliant);
      Connection connection =
          new SimpleDriverDataSource(
                  lockstep ? new LockstepDriver() : wrapper, url, db.user(), db.password())
              .getConnection();
      connection.setAutoCommit(false);
      return connection;
    } finally {
      thread.setContextClassLoader(before);
    }
  }
}
