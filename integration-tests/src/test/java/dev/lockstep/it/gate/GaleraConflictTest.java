package dev.lockstep.it.gate;

import static dev.lockstep.it.gate.Gates.gatedItems;
import static dev.lockstep.it.gate.Gates.holder;
import static dev.lockstep.it.gate.Gates.increment;
import static dev.lockstep.it.gate.Gates.otherHost;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Topology.GALERA;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.it.support.Await;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Deadlocks;
import dev.lockstep.it.support.LogCapture;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;

/** Another node adds 100 to note 1, which a transaction here has written, and so aborts that. */
class GaleraConflictTest {
  private static final String RIVAL = "UPDATE note SET n = n + 100 WHERE id = 1";

  private Database gated;
  private GaleraNodes nodes;

  @BeforeEach
  void createTables(Database db) throws SQLException {
    gated = gatedItems(db);
    nodes = new GaleraNodes(db);
  }

  @DatabaseTest(
      value = {MARIADB, MARIADB_CJ},
      topology = GALERA)
  void aNamedGateThatIsClosedPassesTheAbortOn(Database db) throws Exception {
    Connection holder = holder(otherHost(gated));
    for (Connection app : List.of(db.vendorTransaction(), gated.lockstepTransaction())) {
      Sql.run(app, increment("note", 1));
      nodes.runEverywhere(RIVAL);

      assertDeadlock(() -> Sql.run(app, increment("item", 2)));
      app.commit();
    }
    holder.commit();

    assertRows("200 0 0", "1 0 0");
    assertThat(db.advisoryLocks()).isEmpty();
  }

  /** One that holds locks does not wait at a named gate, but does wait for a parent's turn. */
  @DatabaseTest(
      value = {MARIADB, MARIADB_CJ},
      topology = GALERA)
  void anAbortInTheMiddleOfAWaitIsHealedWhole(Database db) throws Exception {
    db.run("CREATE TABLE owner (id INT PRIMARY KEY)");
    Database way = db.withSettings("table.item.parent=owner(id)");
    Connection holder = holder(otherHost(way));
    Connection app = way.lockstepTransaction();
    Sql.run(app, increment("note", 1));
    Background<Boolean> write = Background.run(() -> Sql.run(app, increment("item", 1)));
    awaitSession(db, "state = 'User lock'");

    nodes.runEverywhere(RIVAL);
    holder.commit();
    write.join();
    app.commit();

    assertRows("101 0 0", "2 0 0");
    assertThat(db.advisoryLocks()).isEmpty();
  }

  /**
   * The gate is learned when this one has inserted a ticket, and the other node inserts the same.
   */
  @DatabaseTest(
      value = {MARIADB, MARIADB_CJ},
      topology = GALERA)
  void aLearnedGatePassesTheAbortOn(Database db, LogCapture log) throws Exception {
    db.run("CREATE TABLE ticket (id INT PRIMARY KEY)");
    for (String query : List.of("SELECT DATABASE()", "lock_wait_timeout", "GET_LOCK")) {
      // A relay has a new port, so nothing has been learned of its server.
      try (CommandRelay relay = new CommandRelay(db)) {
        Connection app = relay.database().lockstepTransaction();
        Background.Work meanwhile =
            () -> {
              teachTwoHosts(relay.database(), log);
              nodes.runEverywhere("DELETE FROM ticket", "UPDATE item SET n = 0");
              relay.once(query, () -> nodes.runEverywhere("INSERT INTO ticket VALUES (0)"));
            };
        Pairs.Side side = ticketThenLoop(0, meanwhile, Pairs.lockingLoop(1, 2));

        assertThatThrownBy(() -> side.run(app, () -> {}), query)
            .matches(Deadlocks::isDeadlock)
            .hasStackTraceContaining("LearnedTurns.enter");
        app.commit();

        assertRows("0 0 0", "0 0 0");
        assertThat(nodes.strings("SELECT id FROM ticket")).containsExactly("0");
        assertThat(db.advisoryLocks()).isEmpty();
        nodes.runEverywhere("DELETE FROM ticket");
      }
    }
  }

  /** The node is paused, so the commit is sent before the rival's write has been applied. */
  @DatabaseTest(
      value = {MARIADB, MARIADB_CJ},
      topology = GALERA)
  void aCommitThatRacesWithTheRivalFailsOrIsHealedWhole(Database db) throws Exception {
    assertDeadlock(() -> commitBehindRival(db, db.vendorTransaction()));
    assertRows("100 0 0", "0 0 0");

    assertDeadlock(
        () -> commitBehindRival(db, db.withSettings("retry=false").lockstepTransaction()));
    assertRows("200 0 0", "0 0 0");

    commitBehindRival(db, gated.lockstepTransaction());
    assertRows("301 0 0", "0 1 0");
    assertThat(db.advisoryLocks()).isEmpty();
  }

  @DatabaseTest(
      value = {MARIADB, MARIADB_CJ},
      topology = GALERA)
  void aWriteComputedFromWhatTheRivalChangedIsNotReplayed(Database db) throws Exception {
    for (Connection app : List.of(db.vendorTransaction(), db.lockstepTransaction())) {
      long n = Sql.number(app, "SELECT n FROM note WHERE id = 1");
      Sql.update(app, "UPDATE note SET n = ? WHERE id = 1", n + 1);
      Sql.run(app, increment("item", 2));
      nodes.runEverywhere(RIVAL);

      assertDeadlock(app::commit);
      app.commit();
    }

    assertRows("200 0 0", "0 0 0");
  }

  @DatabaseTest(
      value = {MARIADB, MARIADB_CJ},
      topology = GALERA)
  void anAutocommitBatchIsNotFailedByTheTransactionThatLockstepGivesIt(Database db)
      throws Exception {
    try (CommandRelay relay = new CommandRelay(db)) {
      Connection app = relay.database().withOptions("rewriteBatchedStatements=true").lockstep();
      relay.once("COMMIT", () -> nodes.runEverywhere(RIVAL));

      Sql.batch(
          app,
          "INSERT INTO note VALUES (?, 0) ON DUPLICATE KEY UPDATE n = n + 1",
          List.of(List.of(2), List.of(1)));

      assertRows("101 1 0", "0 0 0");
    }
  }

  /** An application that is told of a deadlock may simply start again, with no rollback. */
  @DatabaseTest(
      value = {MARIADB, MARIADB_CJ},
      topology = GALERA)
  void workThatWasReportedLostOutsideAnExecuteIsNeverReplayed(Database db) throws Exception {
    Connection app = db.lockstepTransaction();
    // To read a backslash, Lockstep asks for the session's modes.
    assertNotReplayed(app, () -> Sql.run(app, "DO '\\\\'"));
    assertNotReplayed(app, () -> app.getMetaData().getTables(null, null, "item", null));
    if (db.target().usesConnectorJ()) {
      assertNotReplayed(app, () -> app.getMetaData().getUserName());
      assertNotReplayed(app, app::getTransactionIsolation);
    }
  }

  private void assertNotReplayed(Connection app, Background.Work hearing) throws SQLException {
    nodes.runEverywhere("UPDATE note SET n = 0");
    Sql.run(app, increment("note", 1));
    nodes.runEverywhere(RIVAL);
    assertDeadlock(hearing);
    Sql.run(app, increment("note", 1));
    nodes.runEverywhere(RIVAL);

    assertDeadlock(app::commit);
    assertRows("200 0 0", "0 0 0");
  }

  private void commitBehindRival(Database db, Connection app) throws Exception {
    Sql.run(app, increment("note", 1), increment("item", 2));
    Background<Boolean> commit;
    try (Connection pause = db.vendor()) {
      Sql.run(pause, "FLUSH TABLES WITH READ LOCK");
      nodes.runThere(RIVAL);
      commit = Background.run(app::commit);
      awaitSession(db, "info = 'COMMIT'");
    }
    commit.join();
  }

  private static void teachTwoHosts(Database db, LogCapture log) throws Exception {
    AtomicInteger tickets = new AtomicInteger();
    Pairs.crossHosts(
        db,
        db.lockstepTransaction(),
        otherHost(db).lockstepTransaction(),
        (first, second) ->
            ticketThenLoop(
                tickets.incrementAndGet(),
                () -> {},
                Pairs.lockingLoop(1 + first % 2, 1 + second % 2)),
        log);
  }

  private static Pairs.Side ticketThenLoop(int ticket, Background.Work between, Pairs.Side loop) {
    return (connection, midway) -> {
      Sql.update(connection, "INSERT INTO ticket VALUES (?)", ticket);
      between.run();
      loop.run(connection, midway);
    };
  }

  private static void awaitSession(Database db, String where) throws SQLException {
    String sessions =
        "SELECT COUNT(*) FROM information_schema.processlist WHERE db = DATABASE() AND " + where;
    Await.until("a session with " + where, () -> db.number(sessions) > 0);
  }

  private static void assertDeadlock(Background.Work work) {
    assertThatThrownBy(work::run).matches(Deadlocks::isDeadlock, "a deadlock");
  }

  private void assertRows(String notes, String items) throws SQLException {
    assertThat(String.join(" ", nodes.strings("SELECT n FROM note ORDER BY id"))).isEqualTo(notes);
    assertThat(String.join(" ", nodes.strings("SELECT n FROM item ORDER BY id"))).isEqualTo(items);
  }
}
