package dev.lockstep.it.replay;

import static dev.lockstep.it.replay.Duel.BUMP;
import static dev.lockstep.it.replay.Duel.assertRefused;
import static dev.lockstep.it.replay.Duel.bump;
import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.lockstep.internal.transaction.Refusal;
import dev.lockstep.it.support.Await;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** A replay waits only as long as its caller wants, and holds no monitor while it does. */
class WaitingTest {
  private interface Ending {
    void end(Background<?> call, PreparedStatement statement, Connection app) throws SQLException;
  }

  @Test
  void anInterruptEndsABackoff() throws Exception {
    assertThat(endBackoff(0, (call, statement, app) -> call.interrupt())).isTrue();
  }

  @Test
  void cancelEndsABackoff() throws Exception {
    assertThat(endBackoff(0, (call, statement, app) -> statement.cancel())).isFalse();
  }

  @Test
  void closingTheStatementEndsABackoff() throws Exception {
    assertThat(endBackoff(0, (call, statement, app) -> statement.close())).isFalse();
  }

  @Test
  void closingTheConnectionEndsABackoff() throws Exception {
    assertThat(endBackoff(0, (call, statement, app) -> app.close())).isFalse();
  }

  @Test
  void theQueryTimeoutEndsABackoff() throws Exception {
    assertThat(endBackoff(1, null)).isFalse();
  }

  /** Left alone, the call would back off for hours. Returns its thread's interrupt status. */
  private static boolean endBackoff(int timeout, Ending ending) throws Exception {
    try (FakeDameng dm = new FakeDameng()) {
      Connection app = dm.lockstepTransaction("retry-backoff=1s", "retry-attempts=10000");
      bump(app, 1);
      dm.fail(Integer.MAX_VALUE, FakeDameng.DEADLOCK);
      PreparedStatement statement = app.prepareStatement(BUMP);
      statement.setQueryTimeout(timeout);
      statement.setObject(1, 3);
      AtomicReference<Thread> thread = new AtomicReference<>();
      Background<Boolean> call =
          Background.call(
              () -> {
                thread.set(Thread.currentThread());
                Throwable failure = catchThrowable(statement::executeUpdate);
                assertThat(failure).isSameAs(dm.thrown.get(0));
                assertThat(failure.getSuppressed()[0])
                    .hasMessageEndingWith(Refusal.INTERRUPTED.reason());
                return Thread.interrupted();
              });
      if (ending != null) {
        Await.until("the backoff", () -> backsOff(thread.get()));
        assertThat(monitorsOf(thread.get())).isEmpty();
        ending.end(call, statement, app);
      }
      boolean interrupted = call.join();
      assertThat(dm.rows()).containsOnly(0L);
      return interrupted;
    }
  }

  @DatabaseTest(except = {H2, DM8})
  void cancelAndTheTimeoutEndTheWaitForASlowWinner(Database db) throws Exception {
    Duel duel = new Duel(db);
    Connection app = duel.app();
    for (int timeout : List.of(0, 2)) {
      duel.begin();
      bump(app, 1);
      PreparedStatement statement = app.prepareStatement(BUMP);
      statement.setQueryTimeout(timeout);
      statement.setInt(1, 3);
      CountDownLatch failed = new CountDownLatch(1);
      duel.beforeCommit(
          () -> {
            if (timeout == 0) {
              db.awaitBlocked(app);
              statement.cancel();
            }
            failed.await();
          });
      duel.challenge();
      Throwable failure = catchThrowable(statement::executeUpdate);
      failed.countDown();

      assertRefused(failure, Refusal.INTERRUPTED);
      app.commit();
      duel.assertOnlyWinner();
    }
  }

  @DatabaseTest({MARIADB, MYSQL})
  void cancelEndsTheReplayOfAFetch(Database db) throws Exception {
    Duel duel = new Duel(db).begin();
    Connection app = duel.app();
    // Plain reads lock here, and rows this wide leave the server one by one.
    app.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
    Statement statement = app.createStatement();
    statement.setFetchSize(db.target().usesConnectorJ() ? Integer.MIN_VALUE : 1);
    bump(app, 1);
    CountDownLatch failed = new CountDownLatch(1);
    duel.beforeCommit(
        () -> {
          db.awaitBlocked(app);
          statement.cancel();
          failed.await();
        });
    duel.challenge();
    ResultSet rows =
        statement.executeQuery(
            "SELECT id, REPEAT('x', 100000) FROM item WHERE id IN (1, 3) ORDER BY id");
    assertThat(rows.next()).isTrue();
    Throwable failure = catchThrowable(rows::next);
    failed.countDown();

    assertRefused(failure, Refusal.INTERRUPTED);
    duel.assertOnlyWinner();
  }

  /** A monitor held around a blocking call pins a virtual thread before Java 24. */
  @Test
  void noMonitorIsHeldAroundTheVendorsDriver() throws Exception {
    try (FakeDameng dm = new FakeDameng()) {
      List<Integer> held = new ArrayList<>();
      dm.beforeExecute(sql -> held.add(monitorsOf(Thread.currentThread()).size()));
      Connection app = dm.lockstepTransaction("gate=turns");
      Background.run(
              () -> {
                Sql.number(app, "SELECT n FROM item WHERE id = 2");
                dm.fail(1, FakeDameng.DEADLOCK);
                Sql.batch(app, BUMP, List.of(List.of(3), List.of(1)));
                app.commit();
              })
          .join();

      assertThat(dm.rows()).containsExactly(1L, 0L, 1L);
      assertThat(held).hasSizeGreaterThan(5).containsOnly(0);
    }
  }

  private static boolean backsOff(Thread thread) {
    return thread != null
        && thread.getState() == Thread.State.TIMED_WAITING
        && Arrays.toString(thread.getStackTrace()).contains("CallDeadline.sleep");
  }

  @SuppressWarnings("deprecation") // Its successor came with Java 19.
  private static List<?> monitorsOf(Thread thread) {
    return List.of(
        ManagementFactory.getThreadMXBean()
            .getThreadInfo(new long[] {thread.getId()}, true, false)[0]
            .getLockedMonitors());
  }
}
