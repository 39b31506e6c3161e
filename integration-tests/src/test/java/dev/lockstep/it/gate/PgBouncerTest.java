package dev.lockstep.it.gate;

import static dev.lockstep.it.gate.Gates.gatedItems;
import static dev.lockstep.it.gate.Gates.holder;
import static dev.lockstep.it.gate.Gates.increment;
import static dev.lockstep.it.gate.Gates.items;
import static dev.lockstep.it.gate.Gates.otherHost;
import static dev.lockstep.it.gate.Gates.waiting;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static dev.lockstep.it.support.Topology.PGBOUNCER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Await;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** Each transaction may get another session, so no lock may outlive its transaction. */
class PgBouncerTest {
  /** Makes the session's next poll block, so that a cancel finds it running. */
  private static final String[] BLOCKING_POLLS = {
    "ALTER FUNCTION pg_try_advisory_xact_lock(bigint) RENAME TO try_lock",
    "CREATE TABLE brake (n INT)",
    """
    CREATE FUNCTION pg_catalog.pg_try_advisory_xact_lock(key bigint) RETURNS boolean
    LANGUAGE plpgsql AS $$ BEGIN
      WHILE EXISTS (SELECT FROM brake) LOOP PERFORM pg_sleep(0.01); END LOOP;
      RETURN try_lock(key);
    END $$
    """
  };

  @DatabaseTest(value = POSTGRESQL, topology = PGBOUNCER)
  void aWaitThatTheServerCancelsLeavesNoLock(Database plain) throws Exception {
    Database db = gatedItems(plain);
    db.run(BLOCKING_POLLS);
    Connection holder = holder(db);
    for (Connection app : List.of(otherHost(db).lockstepTransaction(), otherHost(db).lockstep())) {
      Statement statement = app.createStatement();
      Background<Boolean> write = awaitTurnstile(db, statement);
      openSpareSessions(db);
      db.run("INSERT INTO brake VALUES (1)");
      String cancel =
          "SELECT pg_cancel_backend(pid) FROM pg_stat_activity"
              + " WHERE datname = current_database() AND wait_event = 'PgSleep'";
      Await.until("a poll to cancel", () -> !db.rows(cancel).isEmpty());

      assertThat(((SQLException) write.failure()).getSQLState()).isEqualTo("57014");
      db.run("DELETE FROM brake");
      if (!app.getAutoCommit()) {
        app.rollback();
      }

      assertThat(db.advisoryLocks()).hasSize(1);
    }
    holder.commit();
    assertTheGateIsFree(db);
  }

  @DatabaseTest(value = POSTGRESQL, topology = PGBOUNCER)
  void aWaitThatTheApplicationEndsLeavesNoLock(Database plain) throws Exception {
    Database db = gatedItems(plain);
    Connection holder = holder(db);
    for (String ending : List.of("interrupt", "cancel", "abort")) {
      Connection app = otherHost(db).lockstepTransaction();
      Statement statement = app.createStatement();
      Background<Boolean> write = awaitTurnstile(db, statement);
      openSpareSessions(db);

      switch (ending) {
        case "interrupt" -> write.interrupt();
        case "cancel" -> statement.cancel();
        default -> app.abort(Runnable::run);
      }

      assertThat(write.failure()).isInstanceOf(SQLException.class);
      Await.until("the turnstile to go: " + ending, () -> db.advisoryLocks().size() == 1);
      app.close();
    }
    holder.commit();
    assertTheGateIsFree(db);
  }

  @DatabaseTest(value = POSTGRESQL, topology = PGBOUNCER)
  void hostsShareAGate(Database plain) throws Exception {
    Database db = gatedItems(plain).withSettings("retry=false");
    openSpareSessions(db);

    Background.inParallel(
        2,
        Await.PATIENCE,
        host -> {
          Connection app = (host == 0 ? db : otherHost(db)).lockstepTransaction();
          for (int i = 0; i < 50; i++) {
            Sql.run(app, increment("item", 1 + host), increment("item", 2 - host));
            app.commit();
          }
        });

    assertThat(items(db)).containsExactly(100L, 100L, 0L);
    assertThat(db.advisoryLocks()).isEmpty();
  }

  private static Background<Boolean> awaitTurnstile(Database db, Statement statement)
      throws Exception {
    Background<Boolean> write = waiting(() -> statement.execute(increment("item", 2)));
    Await.until("the waiter to take the turnstile", () -> db.advisoryLocks().size() == 2);
    return write;
  }

  /** Leaves the pooler idle sessions, which it hands out before the one that was last used. */
  private static void openSpareSessions(Database db) throws SQLException {
    List<Connection> spares = List.of(db.vendorTransaction(), db.vendorTransaction());
    for (Connection spare : spares) {
      Sql.run(spare, "SELECT 1");
    }
    for (Connection spare : spares) {
      spare.rollback();
    }
  }

  private static void assertTheGateIsFree(Database db) throws Exception {
    assertThat(db.advisoryLocks()).isEmpty();
    Connection later = db.lockstepTransaction();
    Background.run(() -> Sql.run(later, increment("item", 3))).join();
    later.commit();
    assertThat(items(db)).containsExactly(1L, 0L, 1L);
  }
}
