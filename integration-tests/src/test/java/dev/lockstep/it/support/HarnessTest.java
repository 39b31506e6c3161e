package dev.lockstep.it.support;

import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.BeforeEach;
import org.slf4j.LoggerFactory;

/** The harness against the vendors' own drivers. */
class HarnessTest {
  private static final String BUMP = "UPDATE item SET n = n + 1 WHERE id = ?";

  @BeforeEach
  void createItems(Database db) throws SQLException {
    db.run(
        "CREATE TABLE item (id INT PRIMARY KEY, n INT, label VARCHAR(20))",
        "INSERT INTO item VALUES (1, 0, '订单😀'), (2, 0, NULL)");
  }

  @DatabaseTest
  void readsRowsAlikeThroughAPool(Database db) throws SQLException {
    try (Connection pooled = db.vendorPool(1).getConnection()) {
      assertThat(Sql.strings(pooled, "SELECT * FROM item ORDER BY id"))
          .containsExactly("1|0|订单😀", "2|0|null");
    }
  }

  @DatabaseTest
  void stagesADeadlockWithAChosenVictim(Database db) throws Exception {
    Connection winner = db.vendorTransaction();
    Connection victim = db.vendorTransaction();
    db.favour(winner);
    Sql.update(winner, BUMP, 1);
    assertThat(db.isLocked("item", "id = 1")).isTrue();
    assertThat(db.isLocked("item", "id = 2")).isFalse();
    Sql.update(victim, BUMP, 2);
    Background<Integer> waiting = Background.call(() -> Sql.update(winner, BUMP, 2));
    db.awaitBlocked(winner);
    assertThat(waiting.isDone()).isFalse();

    Throwable failure = catchThrowable(() -> Sql.update(victim, BUMP, 1));
    victim.rollback();

    assertThat(Deadlocks.isDeadlock(new RuntimeException(failure))).isTrue();
    assertThat(waiting.join()).isEqualTo(1);
    winner.commit();
    assertThat(db.numbers("SELECT n FROM item ORDER BY id")).containsExactly(1L, 1L);
  }

  @DatabaseTest
  void killingAConnectionFreesItsRows(Database db) throws Exception {
    Connection holder = db.vendorTransaction();
    Connection waiter = db.vendor();
    Sql.update(holder, BUMP, 1);
    Background<Integer> waiting = Background.call(() -> Sql.update(waiter, BUMP, 1));
    db.awaitBlocked(1);

    db.kill(holder);

    assertThat(waiting.join()).isEqualTo(1);
    assertThat(db.number("SELECT n FROM item WHERE id = 1")).isEqualTo(1);
    assertThatThrownBy(holder::commit).matches(failure -> !Deadlocks.isDeadlock(failure));
  }

  @DatabaseTest
  void closingEndsConnectionsThatAreStillBlocked(Database db) throws Exception {
    Connection waiter;
    Background<Integer> waiting;
    try (Database other = Database.create(db.target())) {
      other.run("CREATE TABLE item (id INT PRIMARY KEY, n INT)", "INSERT INTO item VALUES (1, 0)");
      Sql.update(other.vendorTransaction(), BUMP, 1);
      waiter = other.vendorTransaction();
      waiting = Background.call(() -> Sql.update(waiter, BUMP, 1));
      other.awaitBlocked(waiter);
    }
    Await.until("the blocked thread to end", waiting::isDone);
    assertThat(waiter.isClosed()).isTrue();
  }

  @DatabaseTest
  void aNewUserHasOnlyItsPrivileges(Database db) throws SQLException {
    Connection limited = db.withNewUser("SELECT, UPDATE", "item").vendor();
    assertThat(Sql.update(limited, BUMP, 1)).isEqualTo(1);
    assertThatThrownBy(() -> Sql.run(limited, "DELETE FROM item")).isInstanceOf(SQLException.class);
  }

  @DatabaseTest(except = {H2, DM8})
  void listsAdvisoryLocks(Database db) throws SQLException {
    assertThat(db.advisoryLocks()).isEmpty();
    boolean innoDb = db.target().isInnoDb();
    Sql.run(db.vendor(), innoDb ? "SELECT GET_LOCK('0:7', 0)" : "SELECT pg_advisory_lock(7)");
    assertThat(db.advisoryLocks()).containsExactly("0:7");
  }

  @DatabaseTest({MARIADB, POSTGRESQL})
  void aRestartKeepsExactlyWhatWasCommitted(Database db) throws Exception {
    assumeTrue(db.server().canRestart());
    Sql.update(db.vendor(), BUMP, 1);
    Sql.update(db.vendorTransaction(), BUMP, 2);
    db.server().restart();
    assertThat(db.numbers("SELECT n FROM item ORDER BY id")).containsExactly(1L, 0L);
  }

  @DatabaseTest(POSTGRESQL)
  void shortensTheDeadlockTimeoutUnlessToldOtherwise(Database db) throws SQLException {
    assertThat(db.strings("SHOW deadlock_timeout")).containsExactly("100ms");
    db.useServerDeadlockTimeout();
    assertThat(db.strings("SHOW deadlock_timeout")).containsExactly("1s");
  }

  @DatabaseTest(H2)
  void keepsSettingsOutOfTheVendorUrl(Database db) {
    Database tuned = db.withSettings("retry=false").withOptions("MODE=MySQL");
    assertThat(tuned.vendorUrl()).isEqualTo("jdbc:h2:mem:" + db.name() + ";MODE=MySQL");
    assertThat(tuned.lockstepUrl())
        .isEqualTo("jdbc:lockstep:h2:mem:" + db.name() + ";MODE=MySQL;lockstep.retry=false");
  }

  @DatabaseTest(H2)
  void capturesOnlyLockstepsLog(LogCapture log) {
    LoggerFactory.getLogger("dev.lockstep.order").debug("sorted");
    LoggerFactory.getLogger("dev.lockstep.report").warn("deadlock");
    LoggerFactory.getLogger("other").warn("unrelated");
    assertThat(log.all()).containsExactly("sorted", "deadlock");
    assertThat(log.warnings()).containsExactly("deadlock");
  }
}
