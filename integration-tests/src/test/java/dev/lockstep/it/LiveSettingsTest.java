package dev.lockstep.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.LockstepDataSource;
import dev.lockstep.it.support.Await;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Deadlocks;
import dev.lockstep.it.support.LogCapture;
import dev.lockstep.it.support.Sql;
import dev.lockstep.it.support.Target;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import javax.management.Attribute;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.io.TempDir;

/** Settings that change while connections are open. */
class LiveSettingsTest {
  private static final String ADD = "UPDATE item SET n = n + 1 WHERE id = ?";

  @TempDir Path folder;

  @DatabaseTest(except = {Target.H2, Target.DM8})
  void aChangeWaitsForTheNextTransaction(Database db, LogCapture log) throws Exception {
    Database live = configured(db, "");
    Connection connection = live.lockstepTransaction();
    PreparedStatement add = connection.prepareStatement(ADD);
    add.setInt(1, 1);
    add.executeUpdate();

    change(live, log, "lockstep.table.item.gate=items");
    add.executeUpdate();
    assertThat(db.advisoryLocks()).isEmpty();
    connection.commit();
    add.executeUpdate();
    assertThat(db.advisoryLocks()).hasSize(1);

    change(live, log, "lockstep.table.item.gate=items\nlockstep.enabled=false");
    add.addBatch();
    connection.commit();
    assertThat(db.advisoryLocks()).isEmpty();
    assertThat(add.executeBatch()).containsExactly(1);
    assertThat(db.advisoryLocks()).isEmpty();
    connection.commit();
    assertThat(rows(db)).containsExactly(4L, 0L);
  }

  @DatabaseTest(except = Target.DM8)
  void aConnectionOpenedWhileOffHealsOnceSwitchedOn(Database db, LogCapture log) throws Exception {
    Database live = configured(db, "lockstep.enabled=false");
    Connection connection = live.lockstepTransaction();
    assertFailsAsTheVendors(db, connection, log);

    // This transaction began while Lockstep was off, so no replay could restore its first write.
    assertThatThrownBy(() -> loseDeadlock(db, connection, () -> change(live, log, "")))
        .matches(Deadlocks::isDeadlock);
    connection.rollback();
    assertThat(rows(db)).containsExactly(20L, 20L);

    loseDeadlock(db, connection, () -> {});
    assertThat(rows(db)).containsExactly(31L, 31L);
  }

  @DatabaseTest({Target.MARIADB, Target.POSTGRESQL})
  void jmxSwitchesItOffAndOn(Database db, LogCapture log) throws Exception {
    createTable(db);
    Database tuned = db.withSettings("table.item.enabled=true");
    Connection before = tuned.lockstepTransaction();
    Connection during;
    switchTo(false);
    try {
      during = tuned.lockstepTransaction();
      assertThat(log.warnings()).singleElement().asString().contains("switched off through JMX");
      assertFailsAsTheVendors(db, before, log);
    } finally {
      switchTo(true);
    }
    loseDeadlock(db, during, () -> {});
    assertThat(rows(db)).containsExactly(21L, 21L);
  }

  @DatabaseTest(Target.MARIADB)
  void whatTheSessionWasToldWhileOffStillRulesOutAReplay(Database db) throws Exception {
    createTable(db);
    db.run("CREATE TABLE note (id INT AUTO_INCREMENT PRIMARY KEY, n INT)");
    Connection connection = db.lockstepTransaction();
    switchTo(false);
    try {
      Sql.run(connection, "SET insert_id = 500");
      connection.commit();
    } finally {
      switchTo(true);
    }
    assertThatThrownBy(
            () ->
                loseDeadlock(
                    db, connection, () -> Sql.run(connection, "INSERT INTO note (n) VALUES (1)")))
        .matches(Deadlocks::isDeadlock);
    connection.rollback();
    assertThat(db.numbers("SELECT id FROM note")).isEmpty();
  }

  @DatabaseTest(Target.POSTGRESQL)
  void aMistakeIsLoggedOnceAndTheLastGoodSettingsStay(Database db, LogCapture log)
      throws Exception {
    Database live = configured(db, "lockstep.table.item.gate=items");
    Connection open = live.lockstepTransaction();
    write("lockstep.enbled=false");
    Await.until("the error", () -> runs(open) && !log.errors().isEmpty());
    long logged = System.nanoTime();
    Await.until("another reading", () -> runs(open) && System.nanoTime() - logged > 1_500_000_000L);
    assertThat(log.errors()).singleElement().asString().endsWith("Did you mean lockstep.enabled?");

    Files.delete(file());
    Await.until("the second error", () -> runs(open) && log.errors().size() == 2);
    Connection recycled = live.lockstepTransaction();
    Sql.update(recycled, ADD, 1);
    assertThat(db.advisoryLocks()).hasSize(1);
    recycled.commit();

    change(live, log, "");
    Sql.update(recycled, ADD, 1);
    assertThat(db.advisoryLocks()).isEmpty();
  }

  @DatabaseTest(Target.H2)
  void theOffSwitchWorksWhileTheFileHasAMistake(Database db, LogCapture log) throws Exception {
    Database live = configured(db, "");
    Connection connection = live.lockstepTransaction();
    write("lockstep.retyr=false");
    Await.until("the error", () -> runs(connection) && log.errors().size() == 1);

    write("lockstep.retyr=false\nlockstep.enabled=false");
    Await.until("the second error", () -> runs(connection) && log.errors().size() == 2);

    assertThat(log.errors().get(1)).startsWith("Lockstep is off.").contains("lockstep.retyr");
    assertFailsAsTheVendors(db, connection, log);
    change(live, log, "");
    loseDeadlock(db, connection, () -> {});
    assertThat(rows(db)).containsExactly(21L, 21L);
  }

  @DatabaseTest(Target.H2)
  void soItDoesAfterARestart(Database db, LogCapture log) throws Exception {
    Database live = configured(db, "lockstep.retyr=false\nlockstep.enabled=false");
    Connection connection = live.lockstepTransaction();

    assertThat(log.errors()).singleElement().asString().startsWith("Lockstep is off.");
    assertFailsAsTheVendors(db, connection, log);
  }

  @DatabaseTest(Target.H2)
  void aMisspeltParentColumnFailsNoWrite(Database db, LogCapture log) throws Exception {
    Database live = configured(db, "");
    db.run("CREATE TABLE orders (id INT PRIMARY KEY)");
    Connection connection = live.lockstep();

    change(live, log, "lockstep.table.item.parent=orders(orderid)");
    Sql.update(connection, ADD, 1);

    assertThat(rows(db)).containsExactly(1L, 0L);
    assertThat(log.errors()).singleElement().asString().contains("has no column orderid");
  }

  @DatabaseTest(Target.H2)
  void aMistakeAtStartUpFailsAtOnce(Database db) throws Exception {
    Database live = configured(db, "lockstep.enbled=false");
    assertThatThrownBy(live::lockstep).hasMessageContaining("Did you mean lockstep.enabled?");
  }

  @DatabaseTest(Target.H2)
  void aWrappedPoolFollowsTheFileToo(Database db, LogCapture log) throws Exception {
    configured(db, "");
    Properties settings = new Properties();
    settings.setProperty("lockstep.config", file().toString());
    try (Connection connection =
        LockstepDataSource.wrap(db.vendorPool(1), settings).getConnection()) {
      connection.setAutoCommit(false);
      write("lockstep.enabled=false");
      Await.until("the change", () -> runs(connection) && wasRead(log));
      assertFailsAsTheVendors(db, connection, log);
    }
  }

  /** Nothing is attached to the exception, and nothing is logged. */
  private static void assertFailsAsTheVendors(Database db, Connection connection, LogCapture log)
      throws SQLException {
    log.clear();
    assertThatThrownBy(() -> loseDeadlock(db, connection, () -> {}))
        .matches(Deadlocks::isDeadlock)
        .hasNoSuppressedExceptions();
    connection.rollback();
    assertThat(log.all()).isEmpty();
    assertThat(rows(db)).containsExactly(10L, 10L);
  }

  /** The rival adds 10 to both rows, and the victim 1. */
  private static void loseDeadlock(Database db, Connection victim, Background.Work midway)
      throws Exception {
    Connection rival = db.vendorTransaction();
    db.favour(rival);
    Sql.run(rival, "UPDATE item SET n = n + 10 WHERE id = 2");
    Sql.update(victim, ADD, 1);
    midway.run();
    Background<Boolean> rest =
        Background.run(
            () -> {
              Sql.run(rival, "UPDATE item SET n = n + 10 WHERE id = 1");
              rival.commit();
            });
    try {
      db.awaitBlocked(rival);
      Sql.update(victim, ADD, 2);
      victim.commit();
    } catch (SQLException e) {
      victim.rollback();
      throw e;
    } finally {
      rest.join();
    }
  }

  private Database configured(Database db, String text) throws Exception {
    createTable(db);
    write(text);
    return db.withSettings("config=" + file());
  }

  /** Returns once another connection's transaction has read the file. */
  private void change(Database live, LogCapture log, String text) throws Exception {
    try (Connection other = live.lockstepTransaction()) {
      log.clear();
      write(text);
      Await.until("the change", () -> runs(other) && wasRead(log));
    }
  }

  private static boolean wasRead(LogCapture log) {
    return log.info().stream().anyMatch(line -> line.contains("now runs with"));
  }

  private static boolean runs(Connection connection) throws SQLException {
    Sql.run(connection, "SELECT 1");
    connection.commit();
    return true;
  }

  private void write(String text) throws IOException {
    Files.move(
        Files.writeString(folder.resolve("next"), text), file(), StandardCopyOption.ATOMIC_MOVE);
  }

  private Path file() {
    return folder.resolve("live.properties");
  }

  private static void switchTo(boolean on) throws JMException {
    ManagementFactory.getPlatformMBeanServer()
        .setAttribute(new ObjectName("dev.lockstep:type=Switch"), new Attribute("Enabled", on));
  }

  private static void createTable(Database db) throws SQLException {
    db.run(
        "CREATE TABLE item (id INT PRIMARY KEY, n INT)", "INSERT INTO item VALUES (1, 0), (2, 0)");
  }

  private static List<Long> rows(Database db) throws SQLException {
    return db.numbers("SELECT n FROM item ORDER BY id");
  }
}
