package dev.lockstep.it.replay;

import static dev.lockstep.it.replay.Duel.assertRefused;
import static dev.lockstep.it.replay.Duel.bump;
import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.lockstep.internal.transaction.Refusal;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** Results that one thread reads or closes while another is in a call on their connection. */
class OtherThreadTest {
  private static final String QUERY = "SELECT n FROM item WHERE id < 3 ORDER BY id";

  private interface Use {
    void run(Statement statement) throws Exception;
  }

  @DatabaseTest(except = DM8)
  void aResultThatAnotherThreadIsReadingIsNotMovedFromUnderIt(Database db) throws Exception {
    Duel duel = new Duel(db).begin();
    Connection app = duel.app();
    ResultSet rows = app.createStatement().executeQuery("SELECT n FROM item WHERE id > 3");
    assertThat(Background.call(rows::next).join()).isTrue();
    bump(app, 1);

    assertRefused(duel.loseAndFail(app), Refusal.OTHER_THREAD);
    assertThat(rows.next()).isTrue();
    app.commit();
    duel.assertOnlyWinner();
  }

  @DatabaseTest(except = DM8)
  void aTransactionThatMovesBetweenThreadsHeals(Database db) throws Exception {
    Duel duel = new Duel(db).begin();
    Connection app = duel.app();
    ResultSet rows = app.createStatement().executeQuery("SELECT n FROM item WHERE id = 5");
    Background.run(
            () -> {
              assertThat(rows.next()).isTrue();
              assertThat(rows.getInt(1)).isZero();
              assertThat(rows.next()).isFalse();
            })
        .join();
    Background.call(() -> Sql.number(app, "SELECT n FROM item WHERE id = 4")).join();
    ResultSet unread = app.createStatement().executeQuery(QUERY);
    Background.run(() -> bump(app, 1)).join();
    duel.loseAndHeal(app);
    assertThat(Background.call(() -> unread.next() ? unread.getInt(1) : -1).join()).isEqualTo(100);
    app.commit();

    duel.assertRows(101, 0, 101, 0, 0);
  }

  @Test
  void aReadDuringTheReplayEndsIt() throws Exception {
    for (Use use : new Use[] {Statement::getUpdateCount, s -> s.getResultSet().next()}) {
      try (FakeDameng dm = new FakeDameng()) {
        Connection app = dm.lockstepTransaction();
        Throwable failure = catchThrowable(() -> loseWhile(dm, app, use));

        assertThat(failure.getSuppressed())
            .singleElement()
            .matches(refused -> refused.getMessage().endsWith(Refusal.OTHER_THREAD.reason()));
        app.rollback();
        assertThat(dm.rows()).containsOnly(0L);
      }
    }
  }

  @Test
  void aCloseDuringTheReplayNeitherWaitsNorLeaks() throws Exception {
    try (FakeDameng dm = new FakeDameng()) {
      Connection app = dm.lockstepTransaction();
      loseWhile(dm, app, Statement::close);
      app.commit();

      assertThat(dm.rows()).containsExactly(1L, 0L, 1L);
      assertThat(dm.openStatements).hasValue(0);
    }
  }

  /** Another thread uses a query's statement once the replay has run the query again. */
  private static void loseWhile(FakeDameng dm, Connection app, Use use) throws SQLException {
    PreparedStatement prepared = app.prepareStatement(QUERY);
    prepared.executeQuery();
    bump(app, 1);
    AtomicReference<String> last = new AtomicReference<>();
    dm.beforeExecute(
        sql -> {
          if (QUERY.equals(last.getAndSet(sql))) {
            assertThat(catchThrowable(Background.run(() -> use.run(prepared))::join)).isNull();
          }
        });
    dm.fail(1, FakeDameng.DEADLOCK);
    bump(app, 3);
  }

  @DatabaseTest(H2)
  void aCloseThatRacesWithGettersThrowsOnlyWhatTheVendorWould(Database db) throws Exception {
    Connection app = db.lockstepTransaction();
    for (int round = 0; round < 300; round++) {
      Statement statement = app.createStatement();
      ResultSet rows = statement.executeQuery("SELECT x FROM SYSTEM_RANGE(1, 2000)");
      assertThat(rows.next()).isTrue();
      AutoCloseable closed = round % 2 == 0 ? rows : statement;
      Background<Boolean> closing = Background.run(closed::close);
      Throwable failure =
          catchThrowable(
              () -> {
                while (!closing.isDone()) {
                  rows.getLong(1);
                  rows.getString(1);
                }
                rows.getLong(1);
              });
      closing.join();

      assertThat(failure).isInstanceOf(SQLException.class);
      statement.close();
      app.commit();
    }
  }
}
