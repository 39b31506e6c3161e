package dev.lockstep.it.replay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.lockstep.internal.transaction.Refusal;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.Deadlocks;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;

/**
 * A staged deadlock that the application loses, on a table {@code item} of five rows at zero. The
 * winner holds row 3 and goes on to want row 1, adding 100 to each. It can only get row 1 if the
 * application, which holds it, has been rolled back: so its commit proves the deadlock.
 */
final class Duel {
  static final String BUMP = "UPDATE item SET n = n + 1 WHERE id = ?";

  private final Database db;
  private final Connection winner;
  private Connection bystander;
  private Background.Work beforeCommit = () -> {};
  private Background<Boolean> winning;

  Duel(Database db) throws SQLException {
    this.db = db;
    db.run(
        "CREATE TABLE item (id INT PRIMARY KEY, n INT NOT NULL CHECK (n >= 0))",
        "INSERT INTO item VALUES (1, 0), (2, 0), (3, 0), (4, 0), (5, 0)",
        "CREATE TABLE note (n INT)");
    winner = db.vendorTransaction();
  }

  static void bump(Connection connection, int id) throws SQLException {
    assertThat(Sql.update(connection, BUMP, id)).isEqualTo(1);
  }

  /** Checks that this is the vendor's deadlock, with the reason attached. */
  static void assertRefused(Throwable failure, Refusal reason) {
    assertThat(failure).isInstanceOf(SQLException.class).matches(Deadlocks::isDeadlock);
    assertThat(failure.getClass().getName()).doesNotStartWith("dev.lockstep");
    assertThat(failure.getSuppressed()).hasSize(1);
    assertThat(failure.getSuppressed()[0].getMessage())
        .matches(
            Pattern.quote("Lockstep did not replay the transaction: " + reason.reason())
                + (reason == Refusal.RESULT_DIFFERED ? " in the [a-z ]+ of: .+" : ""));
  }

  /** The application's way in, with only Replay to help it. */
  Database way(String... settings) {
    return db.withSettings("gate=off").withSettings(settings);
  }

  Connection app(String... settings) throws SQLException {
    return way(settings).lockstepTransaction();
  }

  Connection winner() {
    return winner;
  }

  /** Resets the rows and starts the winner. Call it before the application's transaction starts. */
  Duel begin() throws SQLException {
    Sql.run(winner, "UPDATE item SET n = 0", "DELETE FROM note");
    winner.commit();
    db.favour(winner);
    Sql.run(winner, "UPDATE item SET n = n + 100 WHERE id = 3");
    return this;
  }

  /** What the winner does once it has won, before it commits. */
  void beforeCommit(Background.Work work) {
    beforeCommit = work;
  }

  /** Makes a call that wants row 3, for an application that holds row 1. */
  <T> T lose(Callable<T> call) throws Exception {
    challenge();
    T result = call.call();
    awaitWinner();
    return result;
  }

  /** Bumps row 3 for an application that holds row 1, and expects that to heal. */
  void loseAndHeal(Connection app) throws Exception {
    assertThat(lose(() -> Sql.update(app, BUMP, 3))).isEqualTo(1);
  }

  /** Bumps row 3 for an application that holds row 1, and returns what that throws. */
  Throwable loseAndFail(Connection app) throws SQLException {
    challenge();
    return catchThrowable(() -> bump(app, 3));
  }

  /** Makes a call that locks rows 1, 2 and 3 in turn, pausing it at row 2 to set the trap. */
  <T> T loseWithin(Callable<T> call) throws Exception {
    if (bystander == null) {
      bystander = db.vendorTransaction();
    }
    Sql.run(bystander, "UPDATE item SET n = n WHERE id = 2");
    Background<T> running = Background.call(call);
    db.awaitBlocked(1);
    challenge();
    bystander.rollback();
    T result = running.join();
    awaitWinner();
    return result;
  }

  /** Returns once the winner waits for row 1. */
  void challenge() throws SQLException {
    winning =
        Background.run(
            () -> {
              Sql.run(winner, "UPDATE item SET n = n + 100 WHERE id = 1");
              beforeCommit.run();
              winner.commit();
            });
    db.awaitBlocked(winner);
  }

  void awaitWinner() throws Exception {
    winning.join();
  }

  /** Checks the committed values of the five rows, once the winner is done. */
  void assertRows(long... values) throws Exception {
    awaitWinner();
    assertThat(committed("SELECT n FROM item ORDER BY id"))
        .containsExactlyElementsOf(Arrays.stream(values).boxed().toList());
  }

  /** Checks that only the winner's work stands. */
  void assertOnlyWinner() throws Exception {
    assertRows(100, 0, 100, 0, 0);
    assertThat(notes()).isEmpty();
  }

  List<Long> notes() throws SQLException {
    return committed("SELECT n FROM note ORDER BY n");
  }

  private List<Long> committed(String query) throws SQLException {
    List<Long> numbers = Sql.numbers(winner, query);
    winner.commit();
    return numbers;
  }
}
