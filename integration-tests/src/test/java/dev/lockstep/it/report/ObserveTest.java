package dev.lockstep.it.report;

import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Deadlocks;
import dev.lockstep.it.support.LogCapture;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import javax.management.JMException;
import org.junit.jupiter.api.BeforeEach;

/** With {@code observe=true} each deadlock reaches the application as it would, and is judged. */
class ObserveTest {
  private static final String WOULD = "Without lockstep.observe, Lockstep would have ";

  private Database db;
  private LogCapture log;

  @BeforeEach
  void createTables(Database database, LogCapture capture) throws SQLException {
    db = database.withSettings("observe=true");
    log = capture;
    Shop.create(db);
  }

  private static long observed(String outcome) throws JMException {
    return MetricsTest.bean("type=Total").getObservedByOutcome().getOrDefault(outcome, 0L);
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL, H2})
  void aDeadlockThatReplayWouldHealIsThrownAsItCame() throws Exception {
    Connection victim = db.lockstepTransaction();
    long before = observed("replayed");

    assertThat(Shop.lose(db, victim, Shop.item(10), Shop.order(1)).orElseThrow().getSuppressed())
        .isEmpty();

    victim.rollback();
    assertThat(Shop.onlyReport(log.warnings()))
        .contains(WOULD + "replayed the transaction")
        .doesNotContain("has learned");
    assertThat(observed("replayed")).isEqualTo(before + 1);
    assertThat(db.numbers("SELECT n FROM item ORDER BY id")).containsExactly(1L, 0L, 0L);
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void oneThatItWouldLearnFromComesBackAndIsCountedAsCured() throws Exception {
    Connection victim = db.lockstepTransaction();
    long before = observed("cured");

    for (int round = 0; round < 5; round++) {
      Sql.rows(victim, "SELECT id, n FROM item WHERE id IN (10, 20)");
      assertThat(Shop.lose(db, victim, Shop.item(10), Shop.item(20))).isPresent();
      victim.rollback();
    }

    assertThat(Shop.reports(log.warnings()))
        .hasSize(2)
        .allMatch(report -> report.contains("lockstep.table.item.prevent=true"));
    assertThat(log.warnings().get(0)).contains(WOULD + "tried a replay, and probably given it up");
    assertThat(log.warnings().get(1)).contains(WOULD + "had this code take turns");
    assertThat(observed("cured")).isEqualTo(before + 4);
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void aBatchIsSentAsItCameAndSaidToBeOrderable() throws Exception {
    Connection victim = db.lockstepTransaction();
    Connection winner = db.vendorTransaction();
    Connection holder = db.vendorTransaction();
    db.favour(winner);
    Sql.run(winner, Shop.item(10));
    Sql.run(holder, Shop.item(20));
    Background<int[]> batch =
        Background.call(
            () ->
                Sql.batch(
                    victim,
                    "UPDATE item SET n = n + 1 WHERE id = ?",
                    List.of(List.of(30), List.of(20), List.of(10))));
    db.awaitBlocked(victim);
    Background<Boolean> winning = Background.call(() -> Shop.finish(winner, Shop.item(30)));
    db.awaitBlocked(winner);
    holder.rollback();

    assertThat(batch.failure()).matches(Deadlocks::isDeadlock);
    victim.rollback();
    assertThat(winning.join()).isTrue();
    assertThat(Shop.onlyReport(log.warnings()))
        .contains(WOULD + "locked the rows of this batch in key order");
  }

  @DatabaseTest({MARIADB, POSTGRESQL})
  void aRefusalIsGivenWithItsReason() throws Exception {
    Connection victim = db.lockstepTransaction();
    Sql.rows(victim, "SELECT n FROM orders WHERE id = 2 FOR UPDATE");

    assertThat(Shop.lose(db, victim, Shop.item(10), Shop.item(20))).isPresent();

    assertThat(Shop.onlyReport(log.warnings()))
        .contains(WOULD + "not replayed the transaction: it had locked a row explicitly");
  }
}
