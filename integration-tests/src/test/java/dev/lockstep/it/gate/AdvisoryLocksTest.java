package dev.lockstep.it.gate;

import static dev.lockstep.it.gate.Gates.containing;
import static dev.lockstep.it.gate.Gates.gatedItems;
import static dev.lockstep.it.gate.Gates.holder;
import static dev.lockstep.it.gate.Gates.increment;
import static dev.lockstep.it.gate.Gates.isClosed;
import static dev.lockstep.it.gate.Gates.items;
import static dev.lockstep.it.gate.Gates.otherHost;
import static dev.lockstep.it.gate.Gates.waiting;
import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.it.support.Await;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.LogCapture;
import dev.lockstep.it.support.Sql;
import dev.lockstep.it.traffic.Load;
import dev.lockstep.it.traffic.Transactions;
import java.sql.Connection;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;

/** How gates use the server's advisory locks. */
class AdvisoryLocksTest {
  @DatabaseTest(except = DM8)
  void aGateOfTheSameNameInAnotherDatabaseIsAnotherGate(Database plain) throws Exception {
    Database db = gatedItems(plain);
    holder(db);

    try (Database second = Database.create(db.target())) {
      assertThat(isClosed(gatedItems(second))).isFalse();
    }
    assertThat(isClosed(db)).isTrue();
  }

  @DatabaseTest(except = {H2, DM8})
  void theApplicationsOwnLocksAreNeitherMetNorReleased(Database plain) throws Exception {
    Database db = gatedItems(plain);
    Connection app = db.lockstepTransaction();
    for (String name : List.of("item", "items", "gate:items")) {
      Sql.rows(
          app,
          db.target() == POSTGRESQL
              ? "SELECT pg_advisory_lock(hashtext(?))"
              : "SELECT GET_LOCK(?, 0)",
          name);
    }
    app.commit();
    List<String> own = db.advisoryLocks();
    assertThat(own).hasSize(3);
    assertThat(isClosed(db)).isFalse();

    Sql.run(app, increment("item", 1));
    assertThat(db.advisoryLocks()).hasSize(4);
    app.commit();

    assertThat(db.advisoryLocks()).containsExactlyInAnyOrderElementsOf(own);
  }

  @DatabaseTest(POSTGRESQL)
  void whereTheServerRefusesThemTheGateCoversTheProcess(Database plain, LogCapture log)
      throws Exception {
    Database db = gatedItems(plain).withNewUser("SELECT, UPDATE", "item", "note");
    db.run("REVOKE EXECUTE ON FUNCTION pg_try_advisory_xact_lock(bigint) FROM PUBLIC");

    holder(db).commit();
    Sql.run(db.lockstep(), increment("item", 2));
    Connection late = db.lockstepTransaction();
    Sql.run(late, increment("note", 1), increment("item", 1));

    assertThat(isClosed(db)).isTrue();
    assertThat(db.advisoryLocks()).isEmpty();
    late.commit();
    assertThat(items(db)).containsExactly(2L, 1L, 0L);
    assertThat(db.number("SELECT n FROM note WHERE id = 1")).isEqualTo(1);
    assertThat(containing("gates cover this process only", log.warnings())).hasSize(1);
  }

  @DatabaseTest(POSTGRESQL)
  void anAutocommitStatementKeepsItsPlaceAmongHosts(Database plain) throws Exception {
    Database db = gatedItems(plain);
    Connection holder = holder(db);
    Connection app = otherHost(db).lockstep();
    Background<Boolean> write = waiting(() -> Sql.run(app, increment("item", 2)));
    Await.until("the waiter to take the turnstile", () -> db.advisoryLocks().size() == 2);
    Connection next = db.lockstepTransaction();
    Background<Boolean> later = waiting(() -> Sql.run(next, increment("item", 3)));

    holder.commit();

    write.join();
    later.join();
    assertThat(app.getAutoCommit()).isTrue();
    assertThat(items(db)).containsExactly(1L, 1L, 0L);
    next.commit();
    assertThat(db.advisoryLocks()).isEmpty();
  }

  @DatabaseTest(except = {H2, DM8})
  void anAutocommitWaitThatTimesOutLeavesTheConnectionAsItWas(Database plain) throws Exception {
    Database db = gatedItems(plain);
    Connection holder = holder(db);
    Connection app = otherHost(db).lockstep();
    Statement statement = app.createStatement();
    statement.setQueryTimeout(1);

    assertThatThrownBy(() -> statement.execute(increment("item", 2)))
        .isInstanceOf(SQLTimeoutException.class);

    holder.commit();
    assertThat(db.advisoryLocks()).isEmpty();
    Sql.run(app, increment("item", 3));
    assertThat(items(db)).containsExactly(1L, 0L, 1L);
  }

  /** Eight threads always have one ready to take over, and yet the lone one gets its turns. */
  @DatabaseTest(except = {H2, DM8})
  void aBusyHostDoesNotStarveAnother(Database plain) throws Exception {
    Database db = gatedItems(plain);
    DataSource pool = db.lockstepPool(Load.THREADS);
    AtomicBoolean done = new AtomicBoolean();
    Transactions busy =
        number -> {
          try (Connection connection = pool.getConnection()) {
            connection.setAutoCommit(false);
            Sql.run(connection, increment("item", 1));
            connection.commit();
          }
        };
    Background<Load> crowd =
        Background.call(() -> Load.run(busy, Load.THREADS, 0, 1 << 30, load -> done.get()));
    Connection lone = otherHost(db).lockstepTransaction();
    Connection loneAutocommit = otherHost(db).lockstep();
    long rounds = db.target().isEmulated() ? 10 : 50;
    try {
      Await.until("the crowd to start", () -> items(db).get(0) > 0);
      Background.run(
              () -> {
                for (int i = 0; i < rounds; i++) {
                  Sql.run(lone, increment("item", 2));
                  lone.commit();
                  Sql.run(loneAutocommit, increment("item", 3));
                }
              })
          .join();
    } finally {
      done.set(true);
    }

    long committed = crowd.join().committed.size();
    assertThat(items(db)).containsExactly(committed, rounds, rounds);
  }
}
