package dev.lockstep.it.dialect;

import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.query.CallDeadline;
import dev.lockstep.it.support.Await;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Named locks between connections that stand for hosts. */
class AdvisoryLocksTest {
  private static final long LONG = Await.PATIENCE.multipliedBy(2).toNanos();
  private static final long SHORT = Duration.ofMillis(30).toNanos();

  @DatabaseTest({H2, DM8})
  void someServersHaveNone(Database db) throws SQLException {
    assertThat(Session.on(db.vendor()).locks()).isNull();
  }

  @DatabaseTest(except = {H2, DM8})
  void aLockExcludesOthersUntilItIsReleased(Database db) throws SQLException {
    Session first = host(db);
    Session second = host(db);
    String name = "订单'".repeat(100);

    assertThat(first.locks().usable()).isTrue();
    assertThat(first.locks().take(name, LONG)).isTrue();
    assertThat(first.locks().take(name, LONG)).isTrue();
    assertThat(second.locks().take(name, 0)).isFalse();
    assertThat(second.locks().take(name, SHORT)).isFalse();
    assertThat(second.locks().take("another", 0)).isTrue();
    assertThat(db.advisoryLocks()).hasSize(2);

    end(first);
    assertThat(first.dialect().isIdle(false, true)).isTrue();
    assertThat(second.locks().take(name, 0)).isTrue();
    end(second);
    assertThat(db.advisoryLocks()).isEmpty();
  }

  @DatabaseTest(except = {H2, DM8})
  void namesStayClearOfOtherDatabasesAndOfTheApplication(Database db) throws SQLException {
    Session session = host(db);
    session.run(db.target().isInnoDb() ? "DO GET_LOCK('gate', 0)" : "SELECT pg_advisory_lock(1)");
    assertThat(session.locks().take("gate", 0)).isTrue();

    try (Database other = Database.create(db.target())) {
      assertThat(host(other).locks().take("gate", 0)).isTrue();
    }
    end(session);
    assertThat(db.advisoryLocks()).hasSize(1);
  }

  @DatabaseTest(except = {H2, DM8})
  void aWaiterGoesBeforeTheHostThatComesStraightBack(Database db) throws Exception {
    Session busy = host(db);
    Session waiter = host(db);
    busy.locks().take("gate", LONG);
    Background<Boolean> waiting = Background.call(() -> waiter.locks().take("gate", LONG));
    awaitWaiter(db);
    assertThat(busy.locks().take("gate", LONG)).as("the holder, asking again").isTrue();

    end(busy);

    assertThat(busy.locks().take("gate", SHORT)).isFalse();
    assertThat(waiting.join()).isTrue();
    assertThat(db.advisoryLocks()).hasSize(1);
    end(waiter);
    assertThat(db.advisoryLocks()).isEmpty();
  }

  @DatabaseTest(POSTGRESQL)
  void savepointsOfTheDriversOwnDoNotDisturbAWait(Database plain) throws Exception {
    Database db = plain.withOptions("autosave=always", "cleanupSavepoints=true");
    Session holder = host(db);
    Session waiter = host(db);
    assertThat(holder.locks().take("gate", LONG)).isTrue();
    assertThat(waiter.locks().take("gate", SHORT)).isFalse();

    Background<Boolean> waiting = Background.call(() -> waiter.locks().take("gate", LONG));
    Await.until("the wait", waiting::isParked);
    end(holder);

    assertThat(waiting.join()).isTrue();
    assertThat(db.advisoryLocks()).hasSize(1);
  }

  @DatabaseTest(except = {H2, DM8})
  void aWaitInVainLeavesTheTransactionAndNoLock(Database db) throws SQLException {
    db.run("CREATE TABLE item (id INT PRIMARY KEY)");
    host(db).locks().take("gate", 0);
    Session waiter = host(db);
    waiter.run("INSERT INTO item VALUES (1)");

    assertThat(waiter.locks().take("gate", Duration.ofMillis(200).toNanos())).isFalse();

    assertThat(db.advisoryLocks()).hasSize(1);
    waiter.connection().commit();
    assertThat(db.numbers("SELECT id FROM item")).containsExactly(1L);
  }

  @DatabaseTest(except = {H2, DM8})
  void aCancelAnInterruptAndTheTimeoutEndTheWait(Database db) throws Exception {
    host(db).locks().take("gate", 0);
    Session waiter = host(db);

    for (String ending : List.of("cancel", "interrupt", "timeout")) {
      Background<Boolean> waiting =
          Background.call(
              () -> {
                waiter.own().serve(new CallDeadline(ending.equals("timeout") ? 1 : 0));
                return waiter.locks().take("gate", LONG);
              });
      if (ending.equals("cancel")) {
        awaitWaiter(db);
        waiter.own().deadline().cancel();
      } else if (ending.equals("interrupt")) {
        awaitWaiter(db);
        waiting.interrupt();
      }

      assertThat(waiter.dialect().classify((SQLException) waiting.failure()))
          .as(ending)
          .isEqualTo(Failure.CANCELLED);
      end(waiter);
      assertThat(db.advisoryLocks()).hasSize(1);
    }
  }

  @DatabaseTest(except = {H2, DM8})
  void waitingUntilFreeHoldsNothingAfter(Database db) throws Exception {
    Session holder = host(db);
    Session waiter = Session.on(db.vendor());
    holder.locks().take("gate", 0);
    assertThat(waiter.locks().waitUntilFree("gate", SHORT)).isFalse();
    assertThat(db.advisoryLocks()).hasSize(1);

    Background<Boolean> waiting = Background.run(() -> waiter.locks().waitUntilFree("gate", LONG));
    Await.until("the wait", () -> waiting.isParked() || isWaitingInServer(db));
    assertThat(waiting.isDone()).isFalse();
    end(holder);
    waiting.join();

    assertThat(db.advisoryLocks()).isEmpty();
  }

  @DatabaseTest({MARIADB, MARIADB_CJ})
  void aCycleOfLocksMeansNotTakenAndKeepsTheTransaction(Database db) throws Exception {
    db.run("CREATE TABLE item (id INT PRIMARY KEY)");
    List<Session> hosts = List.of(host(db), host(db));
    for (int i = 0; i < 2; i++) {
      hosts.get(i).run("INSERT INTO item VALUES (" + i + ")");
      hosts.get(i).locks().take("gate" + i, 0);
    }
    AtomicInteger taken = new AtomicInteger();

    Background.inParallel(
        2,
        Await.PATIENCE,
        i -> {
          if (hosts.get(i).locks().take("gate" + (1 - i), LONG)) {
            taken.incrementAndGet();
          }
          hosts.get(i).connection().commit();
          hosts.get(i).locks().releaseAll();
        });

    // The server may break the cycle at both ends.
    assertThat(taken).hasValueLessThan(2);
    assertThat(db.numbers("SELECT id FROM item ORDER BY id")).containsExactly(0L, 1L);
    assertThat(db.advisoryLocks()).isEmpty();
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL, POSTGRESQL})
  void aLockWhoseAnswerWasLostIsStillReleased(Database db) throws SQLException {
    Session session = Session.on(losingAdvisoryAnswers(db.vendorTransaction()));

    assertThatThrownBy(() -> session.locks().take("gate", LONG)).isInstanceOf(SQLException.class);
    assertThat(db.advisoryLocks()).hasSize(1);

    end(session);
    assertThat(db.advisoryLocks()).isEmpty();
    assertThat(session.dialect().isIdle(false, true)).isTrue();
  }

  @DatabaseTest(POSTGRESQL)
  void aLockDroppedByASavepointIsAskedForAgain(Database db) throws SQLException {
    Session session = host(db);
    Savepoint savepoint = session.connection().setSavepoint();
    session.locks().take("gate", LONG);
    session.connection().rollback(savepoint);
    Session other = host(db);
    assertThat(other.locks().take("gate", 0)).isTrue();

    assertThat(session.locks().take("gate", SHORT)).isFalse();
    end(other);
    assertThat(session.locks().take("gate", SHORT)).isTrue();
  }

  @DatabaseTest(POSTGRESQL)
  void notUsableWhereAskingWouldTakeTheSnapshot(Database db) throws SQLException {
    Session session = host(db);
    session.connection().setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    assertThat(session.locks().usable()).isFalse();

    session.connection().setAutoCommit(true);
    assertThat(session.locks().usable()).isTrue();
  }

  @DatabaseTest(POSTGRESQL)
  void aRefusalIsAnOrdinaryFailureThatLeavesNothingToRelease(Database db) throws SQLException {
    db.run("REVOKE EXECUTE ON FUNCTION pg_try_advisory_xact_lock(bigint) FROM PUBLIC");
    Session session = host(db.withNewUser("SELECT"));

    SQLException refusal =
        catchThrowableOfType(SQLException.class, () -> session.locks().take("gate", LONG));

    assertThat(session.dialect().classify(refusal)).isEqualTo(Failure.ORDINARY);
    end(session);
    assertThat(db.advisoryLocks()).isEmpty();
  }

  /** A waiter shows as a turnstile beside the lock, or as a wait in the server. */
  private static void awaitWaiter(Database db) throws SQLException {
    Await.until("a waiter", () -> db.advisoryLocks().size() == 2 || isWaitingInServer(db));
  }

  private static boolean isWaitingInServer(Database db) throws SQLException {
    return db.target().isInnoDb()
        && db.number(
                "SELECT COUNT(*) FROM information_schema.processlist"
                    + " WHERE db = DATABASE() AND state = 'User lock'")
            > 0;
  }

  /** Runs each query for a lock and then fails it, as a cancel that arrives late does. */
  private static Connection losingAdvisoryAnswers(Connection real) {
    return Disguise.beforePreparing(
        real,
        sql -> {
          if (sql.matches(".*(GET_LOCK|advisory).*")) {
            Sql.run(real, sql);
            throw new SQLException("Cancelled", "57014");
          }
        });
  }

  private static Session host(Database db) throws SQLException {
    return Session.on(db.vendorTransaction());
  }

  private static void end(Session session) throws SQLException {
    session.connection().rollback();
    session.locks().releaseAll();
  }
}
