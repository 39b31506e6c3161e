package dev.lockstep.it.dialect;

import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.query.CallDeadline;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.h2.engine.SysProperties;
import org.h2.tools.Server;
import org.junit.jupiter.api.BeforeEach;

/** Real failures, as each driver reports them. */
class FailureTest {
  private static final String BUMP = "UPDATE item SET n = n + 1 WHERE id = ";

  @BeforeEach
  void createItems(Database db) throws SQLException {
    db.run(
        "CREATE TABLE item (id INT PRIMARY KEY, n INT)",
        "INSERT INTO item VALUES (1, 0), (2, 0), (3, 0)");
  }

  @DatabaseTest
  void aBrokenConstraintAndBadSqlAreOrdinary(Database db) throws SQLException {
    Session session = Session.on(db.vendor());

    assertFails(session, "INSERT INTO item VALUES (1, 0)", Failure.ORDINARY);
    assertFails(session, "SELECT FROM WHERE", Failure.ORDINARY);
  }

  @DatabaseTest
  void aDeadlock(Database db) throws Exception {
    assertDeadlock(db, victim -> victim.run(BUMP + 1));
  }

  @DatabaseTest
  void aDeadlockInABatch(Database db) throws Exception {
    assertDeadlock(db, FailureTest::bumpInBatch);
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void aDeadlockInABatchInOtherDriverModes(Database db) throws Exception {
    for (String mode :
        List.of(
            "disablePipeline", "useBulkStmts", "useServerPrepStmts", "rewriteBatchedStatements")) {
      assertDeadlock(db.withOptions(mode + "=true"), FailureTest::bumpInBatch);
    }
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void aDeadlockInAForeignKeyCheckATriggerASortOrAnIgnoringWrite(Database db) throws Exception {
    db.run(
        "CREATE TABLE line (item INT, FOREIGN KEY (item) REFERENCES item (id))",
        "CREATE TABLE note (n INT)");
    List<String> closers =
        new ArrayList<>(
            List.of(
                "INSERT INTO line VALUES (1)",
                "INSERT INTO note VALUES (1)",
                "SELECT id FROM item ORDER BY n FOR UPDATE"));
    if (db.target().isInnoDb()) {
      db.run("CREATE TRIGGER noted AFTER INSERT ON note FOR EACH ROW " + BUMP + 1);
      closers.addAll(
          List.of(
              "INSERT IGNORE INTO line VALUES (1)",
              "UPDATE IGNORE item SET n = 0 ORDER BY n LIMIT 1",
              "DELETE IGNORE FROM item WHERE id = 1"));
    } else {
      db.run(
          "CREATE FUNCTION bump() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN %s1; RETURN NEW; END'"
              .formatted(BUMP),
          "CREATE TRIGGER noted AFTER INSERT ON note FOR EACH ROW EXECUTE FUNCTION bump()");
    }
    for (String closer : closers) {
      assertDeadlock(db, victim -> victim.run(closer));
    }
  }

  @DatabaseTest
  void aRefusedNoWaitIsALockTimeout(Database db) throws SQLException {
    Sql.run(db.vendorTransaction(), BUMP + 1);
    Session session = Session.on(db.vendor());

    for (boolean keyChanges : new boolean[] {false, true}) {
      String lock = session.dialect().lockQueries().lockClause(keyChanges, true);
      assertFails(session, "SELECT 1 FROM item WHERE id = 1 " + lock, Failure.LOCK_TIMEOUT);
    }
  }

  @DatabaseTest(except = DM8)
  void aLockWaitTimeout(Database db) throws SQLException {
    Sql.run(db.vendorTransaction(), BUMP + 1);
    Session session = Session.on(db.vendorTransaction());
    session.run(
        db.target().isInnoDb()
            ? "SET innodb_lock_wait_timeout = " + (db.target() == MYSQL ? 1 : 0)
            : db.target() == H2 ? "SET LOCK_TIMEOUT 10" : "SET lock_timeout = 10");

    assertFails(session, BUMP + 1, Failure.LOCK_TIMEOUT);
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, POSTGRESQL, H2})
  void aWriteConflictIsNoDeadlock(Database db) throws SQLException {
    Session session = Session.on(db.vendorTransaction());
    session.connection().setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    if (db.target().isInnoDb()) {
      session.run("SET innodb_snapshot_isolation = ON");
    }

    for (Step write : List.<Step>of(s -> s.run(BUMP + 1), FailureTest::bumpInBatch)) {
      session.run("SELECT * FROM item");
      db.run(BUMP + 1);
      assertFails(session, write, Failure.CONFLICT);
      session.connection().rollback();
    }
  }

  @DatabaseTest(H2)
  void h2OverTcpStillTellsAConflictFromADeadlock(Database db) throws Exception {
    assertThat(SysProperties.BIND_ADDRESS).as("h2.bindAddress").isEqualTo("127.0.0.1");
    Server server = Server.createTcpServer("-tcpPort", "0", "-tcpDaemon").start();
    String url = "jdbc:h2:tcp://127.0.0.1:%d/mem:%s".formatted(server.getPort(), db.name());
    try (Connection remote = DriverManager.getConnection(url, db.user(), db.password())) {
      remote.setAutoCommit(false);
      assertDeadlock(db, remote, FailureTest::bumpInBatch);

      Session session = Session.on(remote);
      remote.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
      session.run("SELECT * FROM item");
      db.run(BUMP + 1);
      assertFails(session, FailureTest::bumpInBatch, Failure.CONFLICT);
    } finally {
      server.stop();
    }
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL, POSTGRESQL})
  void aCancelAndAQueryTimeout(Database db) throws Exception {
    Sql.run(db.vendorTransaction(), BUMP + 1);
    Session session = Session.on(db.vendor());
    try (Statement statement = session.connection().createStatement()) {
      Background<Integer> waiting = Background.call(() -> statement.executeUpdate(BUMP + 1));
      db.awaitBlocked(session.connection());
      statement.cancel();
      assertThat(session.dialect().classify((SQLException) waiting.failure()))
          .isEqualTo(Failure.CANCELLED);

      statement.setQueryTimeout(1);
      assertFails(session, s -> statement.execute(BUMP + 1), Failure.CANCELLED);
    }
  }

  @DatabaseTest
  void aKilledConnection(Database db) throws SQLException {
    Session session = Session.on(db.vendor());
    db.kill(session.connection());

    assertFails(session, BUMP + 1, Failure.CONNECTION_LOST);
    assertFails(session, BUMP + 1, Failure.CONNECTION_LOST);
  }

  @DatabaseTest
  void aClosedStatementIsNotALostConnection(Database db) throws SQLException {
    Session session = Session.on(db.vendor());
    Statement statement = session.connection().createStatement();
    statement.close();

    assertFails(session, s -> statement.execute(BUMP + 1), Failure.ORDINARY);
  }

  @DatabaseTest
  void lockstepsOwnExceptions(Database db) throws SQLException {
    Session session = Session.on(db.vendor());
    CallDeadline patience = new CallDeadline(0);

    patience.cancel();
    assertFails(session, s -> patience.check("waiting"), Failure.CANCELLED);
    patience.close();
    assertFails(session, s -> patience.check("waiting"), Failure.CONNECTION_LOST);
  }

  private static void assertDeadlock(Database db, Step closesCycle) throws Exception {
    assertDeadlock(db, db.vendorTransaction(), closesCycle);
  }

  private static void assertDeadlock(Database db, Connection loser, Step closesCycle)
      throws Exception {
    Connection winner = db.vendorTransaction();
    Session victim = Session.on(loser);
    db.favour(winner);
    // On PostgreSQL a foreign key's check does not wait for the update alone.
    Sql.run(winner, BUMP + 1, "SELECT n FROM item WHERE id = 1 FOR UPDATE");
    victim.run(BUMP + 2);
    Background<Boolean> waiting =
        Background.run(
            () -> {
              Sql.run(winner, BUMP + 2);
              winner.commit();
            });
    db.awaitBlocked(winner);

    assertFails(victim, closesCycle, Failure.DEADLOCK);
    if (victim.dialect().has(Trait.FAILURE_ABORTS)) {
      assertFails(victim, "SELECT 1", Failure.ORDINARY);
    }
    loser.rollback();
    waiting.join();
  }

  private static void bumpInBatch(Session session) throws SQLException {
    Sql.batch(
        session.connection(), BUMP + "?", List.of(List.of(3), List.of(3), List.of(1), List.of(3)));
  }

  private static void assertFails(Session session, String sql, Failure expected) {
    assertFails(session, s -> s.run(sql), expected);
  }

  private static void assertFails(Session session, Step step, Failure expected) {
    SQLException failure = catchThrowableOfType(SQLException.class, () -> step.run(session));
    assertThat(session.dialect().classify(failure)).as("%s", failure).isEqualTo(expected);
  }

  private interface Step {
    void run(Session session) throws SQLException;
  }
}
