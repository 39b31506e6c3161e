package dev.lockstep.it.recipe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Await;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.Deadlocks;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Staging for work that may wait at a row lock or, inside the process, for a turn. */
final class Waits {
  private Waits() {}

  /** Returns once the work waits, in the process or on the server, and fails if it ends first. */
  static void untilQueued(Database db, Connection connection, Background<?> work)
      throws SQLException {
    Await.until(
        "the work to wait",
        () ->
            work.isDone()
                || work.isParked()
                || db.isBlocked(connection)
                || waitsForNamedLock(db, connection));
    assertThat(work.isDone()).as("the work ended without waiting").isFalse();
  }

  private static boolean waitsForNamedLock(Database db, Connection connection) throws SQLException {
    return db.target().isInnoDb()
        && db.number(
                "SELECT COUNT(*) FROM information_schema.processlist WHERE id = ? AND state = 'User lock'",
                db.sessionId(connection))
            > 0;
  }

  /** Runs the rest of a transaction in the background; the result says whether it deadlocked. */
  static Background<Boolean> finish(Connection connection, Background.Work work) {
    return Background.call(
        () -> {
          try {
            work.run();
            connection.commit();
            return false;
          } catch (SQLException e) {
            connection.rollback();
            if (!Deadlocks.isDeadlock(e)) {
              throw e;
            }
            return true;
          }
        });
  }

  static int deadlocks(List<Background<Boolean>> transactions) throws Exception {
    int lost = 0;
    for (Background<Boolean> transaction : transactions) {
      lost += transaction.join() ? 1 : 0;
    }
    return lost;
  }
}
