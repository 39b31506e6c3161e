package dev.lockstep.it.gate;

import static dev.lockstep.it.gate.Gates.gatedItems;
import static dev.lockstep.it.gate.Gates.holder;
import static dev.lockstep.it.gate.Gates.increment;
import static dev.lockstep.it.gate.Gates.isClosed;
import static dev.lockstep.it.gate.Gates.items;
import static dev.lockstep.it.gate.Gates.otherHost;
import static dev.lockstep.it.gate.Gates.waiting;
import static dev.lockstep.it.gate.Gates.wouldWait;
import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** Who waits at a named gate, and who does not. */
class WaitingTest {
  @DatabaseTest
  void writersGoInTheOrderTheyCame(Database plain) throws Exception {
    Database db = gatedItems(plain);
    Connection holder = holder(db);
    List<Background<Boolean>> writers = new ArrayList<>();
    for (int digit = 1; digit <= 3; digit++) {
      Connection writer = db.lockstepTransaction();
      String append = "UPDATE item SET n = 10 * n + " + digit + " WHERE id = 2";
      writers.add(
          waiting(
              () -> {
                Sql.run(writer, append);
                writer.commit();
              }));
    }
    assertThat(db.isLocked("item", "id = 2")).isFalse();

    holder.commit();

    for (Background<Boolean> writer : writers) {
      writer.join();
    }
    assertThat(items(db)).containsExactly(1L, 123L, 0L);
    assertThat(db.advisoryLocks()).isEmpty();
  }

  @DatabaseTest(except = DM8)
  void onlyStatementsThatLockAndWouldWaitDoSo(Database plain) throws Exception {
    Database db = gatedItems(plain);
    holder(db);

    assertThat(wouldWait(db, "SELECT * FROM item")).isFalse();
    assertThat(wouldWait(db, "SELECT * FROM item WHERE id = 3 FOR UPDATE NOWAIT")).isFalse();
    assertThat(wouldWait(db, "SELECT * FROM item WHERE id = 3 FOR UPDATE SKIP LOCKED")).isFalse();
    assertThat(wouldWait(db, "SELECT * FROM item WHERE id = 3 FOR UPDATE")).isTrue();
    assertThat(wouldWait(db, "INSERT INTO item VALUES (4, 0)")).isTrue();
    assertThat(wouldWait(db, "DELETE FROM ITEM WHERE id = 3")).isTrue();
  }

  @DatabaseTest
  void tablesShareAGateByItsName(Database plain) throws Exception {
    Database db = gatedItems(plain);
    holder(db);
    String write = increment("note", 1);

    assertThat(wouldWait(db.withSettings("table.note.gate=items"), write)).isTrue();
    assertThat(wouldWait(db.withSettings("table.note.gate=notes"), write)).isFalse();
    assertThat(wouldWait(db, write)).isFalse();
    assertThat(isClosed(plain.withSettings("gate=items", "table.item.gate=off"))).isFalse();
  }

  @DatabaseTest
  void aPlainReadDoesNotCostATransactionItsWait(Database plain) throws Exception {
    Database db = gatedItems(plain);
    Connection holder = holder(db);
    Connection app = db.lockstepTransaction();
    assertThat(Sql.number(app, "SELECT n FROM item WHERE id = 1")).isZero();

    Background<Boolean> write = waiting(() -> Sql.run(app, increment("item", 2)));
    holder.commit();
    write.join();
    app.commit();

    assertThat(items(db)).containsExactly(1L, 1L, 0L);
  }

  @DatabaseTest(except = {H2, DM8})
  void anotherHostWaitsAndThenSeesWhatWasCommitted(Database plain) throws Exception {
    Database db = gatedItems(plain);
    Connection holder = holder(db);
    Connection app = otherHost(db).lockstepTransaction();
    assertThat(isClosed(otherHost(db))).isTrue();

    Background<Boolean> write = waiting(() -> Sql.run(app, increment("item", 2)));
    holder.commit();
    write.join();

    assertThat(Sql.numbers(app, "SELECT n FROM item ORDER BY id")).containsExactly(1L, 1L, 0L);
    assertThat(isClosed(db)).isTrue();
  }

  /** With a snapshot from before the wait, writing the holder's row would fail with 40001. */
  @DatabaseTest(POSTGRESQL)
  void aboveReadCommittedTheSnapshotStartsAfterTheWait(Database plain) throws Exception {
    Database db = gatedItems(plain);
    for (Database way : List.of(db, plain.withSettings("table.public.item.gate=items"))) {
      for (int isolation :
          List.of(Connection.TRANSACTION_REPEATABLE_READ, Connection.TRANSACTION_SERIALIZABLE)) {
        Connection holder = holder(db);
        Connection app = way.lockstepTransaction();
        app.setTransactionIsolation(isolation);

        Background<Boolean> write = waiting(() -> Sql.run(app, increment("item", 1)));
        // By the time that this has timed out, the waiter has checked on the holder.
        assertThatThrownBy(() -> writeWithTimeout(db.lockstep()))
            .isInstanceOf(SQLTimeoutException.class);
        holder.commit();
        write.join();

        assertThat(db.advisoryLocks()).isEmpty();
        assertThat(isClosed(db)).isTrue();
        app.commit();
      }
    }
    assertThat(items(db)).containsExactly(8L, 0L, 0L);
  }

  @DatabaseTest
  void anAutocommitStatementWaitsAndKeepsNothing(Database plain) throws Exception {
    Database db = gatedItems(plain);
    Connection holder = holder(db);
    Connection app = db.lockstep();

    Background<Boolean> write = waiting(() -> Sql.run(app, increment("item", 2)));
    assertThat(items(db)).containsExactly(0L, 0L, 0L);
    holder.commit();
    write.join();

    assertThat(items(db)).containsExactly(1L, 1L, 0L);
    assertThat(db.advisoryLocks()).isEmpty();
    assertThat(isClosed(db)).isFalse();
  }

  @DatabaseTest(except = {H2, DM8})
  void anAutocommitStatementWaitsForAnotherHost(Database plain) throws Exception {
    Database db = gatedItems(plain);
    Connection holder = holder(db);
    Connection app = otherHost(db).lockstep();

    Background<Boolean> write = waiting(() -> Sql.run(app, "UPDATE item SET n = 5 WHERE id > 1"));
    assertThat(items(db)).containsExactly(0L, 0L, 0L);
    holder.commit();
    write.join();

    if (db.target().isInnoDb()) {
      assertThat(Sql.number(app, "SELECT ROW_COUNT()")).isEqualTo(2);
    }
    assertThat(items(db)).containsExactly(1L, 5L, 5L);
    assertThat(db.advisoryLocks()).isEmpty();
  }

  @DatabaseTest(except = {H2, DM8})
  void aReplayQueuesAtTheGateLikeAnyOther(Database plain) throws Exception {
    Database db = gatedItems(plain);
    Connection winner = db.vendorTransaction();
    db.favour(winner);
    Sql.run(winner, increment("item", 2));
    Connection victim = holder(db);
    Connection next = db.lockstepTransaction();
    Background<Boolean> queued = waiting(() -> Sql.run(next, increment("item", 3)));
    Background<Boolean> winning = Background.run(() -> Sql.run(winner, increment("item", 1)));
    db.awaitBlocked(winner);

    Background<Boolean> replay = waiting(() -> Sql.run(victim, increment("item", 2)));
    winning.join();
    winner.commit();
    queued.join();
    assertThat(db.isLocked("item", "id = 1")).isFalse();
    next.commit();
    replay.join();

    assertThat(isClosed(otherHost(db))).isTrue();
    victim.commit();
    assertThat(items(db)).containsExactly(2L, 2L, 1L);
    assertThat(db.advisoryLocks()).isEmpty();
  }

  private static void writeWithTimeout(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setQueryTimeout(1);
      statement.execute(increment("item", 3));
    }
  }
}
