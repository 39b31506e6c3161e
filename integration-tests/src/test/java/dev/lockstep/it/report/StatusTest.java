package dev.lockstep.it.report;

import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;
import static org.assertj.core.api.InstanceOfAssertFactories.MAP;

import dev.lockstep.it.support.Await;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Deadlocks;
import dev.lockstep.it.support.LogCapture;
import dev.lockstep.it.support.Sql;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import org.assertj.core.api.MapAssert;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.StringUtils;

/** What the endpoint and its MBean show. */
class StatusTest {
  private static final String PASTE = "lockstep.table.item.prevent=true";
  private static final String METHOD = StatusTest.class.getName() + ".pay";

  @TempDir Path folder;
  private FreshCopy lockstep;
  private Database db;

  @BeforeEach
  void start(Database database) throws Exception {
    // With JMX running, the first connection registers the MBeans.
    var unused = ManagementFactory.getPlatformMBeanServer();
    lockstep = new FreshCopy();
    db = database.withSettings("config=" + file());
    if (db.target() == H2) {
      db = db.withOptions("IGNORE_UNKNOWN_SETTINGS=true");
    }
    write("");
    Shop.create(db);
  }

  @AfterEach
  void stop() throws Exception {
    lockstep.close();
  }

  @DatabaseTest(H2)
  void theModeFollowsTheFileAndTheSwitch() throws Exception {
    assertThat(lockstep.status().get("mode")).isEqualTo("unused");
    lockstep.connect(db);
    assertMode("on", 1, 0, 0);

    change("lockstep.observe=true");
    assertMode("observe", 0, 1, 0);
    lockstep.connect(db.withSettings("enabled=false"));
    assertMode("mixed", 0, 1, 1);
    assertThat(lockstep.jmx()).containsEntry("SwitchedOffByJmx", false);

    lockstep.switchOff();
    assertMode("off", 0, 0, 1);
    assertThat(lockstep.jmx()).containsEntry("SwitchedOffByJmx", true);
    MBeanInfo bean = ManagementFactory.getPlatformMBeanServer().getMBeanInfo(lockstep.bean());
    assertThat(bean.getOperations()).isEmpty();
    assertThat(bean.getAttributes()).noneMatch(MBeanAttributeInfo::isWritable);
  }

  @DatabaseTest(H2)
  void aBadFileShowsBesideTheLastGoodSettingsUntilItIsMended(LogCapture log) throws Exception {
    write("lockstep.table.item.retry=false");
    lockstep.connect(db);

    write("lockstep.retyr=false");
    awaitConfigBad(1);
    only("Settings")
        .containsEntry("error", "Unknown setting. Did you mean lockstep.retry?")
        .extractingByKey("values", LIST)
        .contains(
            "lockstep.retry=true", "lockstep.config=" + file(), "lockstep.table.item.retry=false");
    assertThat(log.errors()).singleElement().asString().contains("lockstep.retyr");
    assertJmxHasTheSame();

    write("");
    awaitConfigBad(0);
    only("Settings").doesNotContainKey("error");
  }

  @DatabaseTest(H2)
  void aPathThatNamesNoFileIsNotShown(LogCapture log) throws Exception {
    lockstep.connect(db);
    lockstep.connect(db.withSettings("enabled=false", "config=live&password=secret-path"));

    assertThat(lockstep.jmx()).containsEntry("ConfigBad", 1);
    assertThat(lockstep.jmx().toString())
        .contains("The file does not exist.", "lockstep.config=(no such file)")
        .doesNotContain("secret");
    assertThat(log.errors()).hasSize(1);
  }

  @DatabaseTest(H2)
  void aRuleAndItsLinesShowUntilTheSettingsSayOtherwise(LogCapture log) throws Exception {
    Connection app = lockstep.connect(db.withSettings("retry=false"));
    pay(() -> lose(app));

    only("Rules")
        .isEqualTo(
            Map.of(
                "tables", List.of("public.item"),
                "waitsFor", "gate",
                "acrossHosts", false,
                "source", "deadlock",
                "state", "on"));
    assertThat(lockstep.jmx())
        .containsEntry("LinesToPaste", List.of(PASTE))
        .containsEntry("RerunCandidates", List.of(METHOD))
        .extractingByKey("LatestReports", LIST)
        .singleElement()
        .asString()
        .endsWith(Shop.onlyReport(log.warnings()));

    pay(() -> Shop.finish(app, Shop.item(10), Shop.item(20)));
    only("Rules").extractingByKey("cost").isInstanceOf(Double.class);
    assertJmxHasTheSame();

    change(PASTE + "\nlockstep.rerun=" + METHOD);
    assertThat(lockstep.jmx())
        .containsEntry("LinesToPaste", List.of())
        .containsEntry("RerunCandidates", List.of());
    change("lockstep.table.item.gate=off");
    only("Rules").containsEntry("state", "switched off");
  }

  @DatabaseTest(H2)
  void observingGivesLinesAndNoRule(LogCapture log) throws Exception {
    lose(lockstep.connect(db.withSettings("observe=true")));

    assertThat(Shop.onlyReport(log.warnings())).contains(PASTE);
    assertThat(lockstep.jmx())
        .containsEntry("Rules", List.of())
        .containsEntry("LinesToPaste", List.of(PASTE));
  }

  @DatabaseTest({H2, MARIADB, MYSQL, POSTGRESQL})
  void noSecretIsShownEvenWhereTheLogHasValues(LogCapture log) throws Exception {
    Database secret =
        db.withOptions("passphrase=secret-url").withSettings("retry=false", "gate=off");
    loseWithSecrets(lockstep.connect(secret));
    loseWithSecrets(lockstep.connect(secret.withSettings("log-values=true")));
    write("secret-line");
    awaitConfigBad(1);

    assertThat(Shop.reports(log.warnings()))
        .last()
        .asString()
        .contains("secret-bound", "secret-literal");
    assertThat(lockstep.jmx().get("LatestReports"))
        .asInstanceOf(LIST)
        .satisfiesExactly(
            newest -> assertThat(newest).asString().contains("Deadlock on item", "only in the log"),
            oldest -> assertThat(oldest).asString().contains("UPDATE item SET", "Likely cause"));
    assertThat(lockstep.status() + " " + lockstep.jmx())
        .doesNotContain("secret", "jdbc:", "127.0.0.1");
    // A short one, such as H2's "sa", is part of ordinary words.
    if (db.password().length() > 16) {
      assertThat(lockstep.status().toString()).doesNotContain(db.password());
    }
  }

  /** The method that Spring has named the transaction after. */
  private static void pay(Background.Work transaction) throws Exception {
    TransactionSynchronizationManager.setCurrentTransactionName(METHOD);
    try {
      transaction.run();
    } finally {
      TransactionSynchronizationManager.clear();
    }
  }

  private void lose(Connection app) throws Exception {
    assertThat(Shop.lose(db, app, Shop.item(10), Shop.item(20))).isPresent();
    app.rollback();
  }

  private void loseWithSecrets(Connection victim) throws Exception {
    String update = "UPDATE item SET n = n + 1 WHERE id = ? AND code NOT IN (?, 'secret-literal')";
    try (Connection winner = db.vendorTransaction()) {
      db.favour(winner);
      Sql.run(winner, Shop.item(20));
      Sql.update(victim, update, 10, "secret-bound");
      Background<Boolean> winning =
          Background.call(
              () -> Shop.finish(winner, Shop.item(10) + " AND code <> 'secret-winner'"));
      db.awaitBlocked(winner);
      assertThatThrownBy(() -> Sql.update(victim, update, 20, "secret-bound"))
          .matches(Deadlocks::isDeadlock);
      victim.rollback();
      assertThat(winning.join()).isTrue();
    }
  }

  private void assertMode(String mode, int on, int observe, int off) {
    assertThat(lockstep.jmx())
        .containsAllEntriesOf(
            Map.of("Mode", mode, "ModeOn", on, "ModeObserve", observe, "ModeOff", off));
  }

  private void assertJmxHasTheSame() throws ReflectiveOperationException {
    Map<String, Object> jmx = lockstep.jmx();
    assertThat(lockstep.status())
        .hasSize(8)
        .allSatisfy(
            (name, value) ->
                assertThat(jmx).containsEntry(StringUtils.capitalize((String) name), value));
  }

  private MapAssert<Object, Object> only(String attribute) {
    return assertThat(lockstep.jmx().get(attribute)).asInstanceOf(LIST).singleElement(MAP);
  }

  /** No transaction runs meanwhile, so it is the view that reads the file. */
  private void awaitConfigBad(int value) throws SQLException {
    Await.until("the gauge", () -> lockstep.jmx().get("ConfigBad").equals(value));
  }

  private void change(String text) throws IOException, SQLException {
    write(text);
    Await.until(
        "the change",
        () -> text.lines().allMatch(lockstep.jmx().get("Settings").toString()::contains));
  }

  private void write(String text) throws IOException {
    Files.move(
        Files.writeString(folder.resolve("next"), text), file(), StandardCopyOption.ATOMIC_MOVE);
  }

  private Path file() {
    return folder.resolve("live.properties");
  }
}
