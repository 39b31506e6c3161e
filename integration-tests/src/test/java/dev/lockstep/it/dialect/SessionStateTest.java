package dev.lockstep.it.dialect;

import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.dialect.mysql.MySqlSyntax;
import dev.lockstep.internal.dialect.postgresql.PostgresSyntax;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import dev.lockstep.it.support.Target;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import org.junit.jupiter.api.BeforeEach;

/** What a dialect says of its connection's state. */
class SessionStateTest {
  @BeforeEach
  void createItem(Database db) throws SQLException {
    db.run("CREATE TABLE item (id INT PRIMARY KEY, n INT)", "INSERT INTO item VALUES (1, 0)");
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void recognisingADatabaseSendsNothing(Database db) throws SQLException {
    Connection connection = db.vendorTransaction();
    String questions =
        db.target() == MYSQL
            ? "SELECT variable_value FROM performance_schema.session_status"
            : "SELECT variable_value FROM information_schema.session_status";
    questions += " WHERE variable_name = 'QUESTIONS'";
    // Only the first connection to a MySQL server asks what it is.
    Session.on(db.vendor());
    long before = Sql.number(connection, questions);

    Dialect dialect = Session.on(connection).dialect();
    dialect.server();
    dialect.syntax("UPDATE item SET n = 'plain'");
    dialect.isIdle(false, true);
    assertThat(Arrays.stream(Trait.values()).filter(dialect::has)).contains(Trait.GAP_LOCKS);

    assertThat(Sql.number(connection, questions)).isEqualTo(before + 1);
  }

  @DatabaseTest
  void theServerIsTheSameForEveryWayInAndDiffersByDatabase(Database db) throws SQLException {
    String server = Session.on(db.vendor()).dialect().server();

    assertThat(Session.on(db.withNewUser("SELECT", "item").vendor()).dialect().server())
        .isEqualTo(server);
    try (Database other = Database.create(db.target())) {
      assertThat(Session.on(other.vendor()).dialect().server()).isNotEqualTo(server);
    }
  }

  @DatabaseTest(except = DM8)
  void seesATransactionOpenedAsText(Database db) throws SQLException {
    try (Connection pooled = db.vendorPool(1).getConnection()) {
      Session session = Session.on(pooled);
      assertThat(session.dialect().isIdle(true, true)).isTrue();

      session.run("BEGIN");
      assertThat(session.dialect().isIdle(true, true)).isFalse();
      session.failureOf("INSERT INTO item VALUES (1, 0)");
      assertThat(session.dialect().isIdle(true, true)).isFalse();
      session.run("ROLLBACK");
      assertThat(session.dialect().isIdle(true, true)).isTrue();
    }
  }

  @DatabaseTest(except = DM8)
  void seesUncommittedWork(Database db) throws SQLException {
    Session session = Session.on(db.vendorTransaction());
    assertThat(session.dialect().isIdle(false, true)).isTrue();

    session.run("UPDATE item SET n = 1");
    assertThat(session.dialect().isIdle(false, true)).isFalse();
    session.connection().commit();
    assertThat(session.dialect().isIdle(false, true)).isTrue();
  }

  @DatabaseTest(except = DM8)
  void seesACommitSentAsText(Database db) throws SQLException {
    Session session = Session.on(db.vendorTransaction());
    session.run("UPDATE item SET n = 1", "COMMIT");

    // Connector/J's flags are the same after a failure that left work behind.
    assertThat(session.dialect().isIdle(false, false)).isEqualTo(!db.target().usesConnectorJ());
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void aFailedCallMayLeaveWorkBehind(Database db) throws SQLException {
    db.run("CREATE PROCEDURE p() BEGIN UPDATE item SET n = 1; SIGNAL SQLSTATE '45000'; END");
    Session session = Session.on(db.vendorTransaction());

    assertThat(session.failureOf("CALL p()").getSQLState()).isEqualTo("45000");

    assertThat(session.dialect().isIdle(false, false)).isFalse();
    assertThat(db.isLocked("item", "id = 1")).isTrue();
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL, H2})
  void seesAutocommitChangedAsText(Database db) throws SQLException {
    Session session = Session.on(db.vendor());
    session.run(db.target() == H2 ? "SET AUTOCOMMIT FALSE" : "SET autocommit = 0");

    assertThat(session.dialect().isIdle(true, true)).isFalse();
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void readsMySqlsModes(Database db) throws SQLException {
    Session session = Session.on(db.vendor());
    assertThat(session.dialect().syntax("SELECT \"a\"")).isSameAs(MySqlSyntax.of(true, false));

    session.run("SET sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES'");
    session.dialect().sessionChanged();

    assertThat(session.dialect().syntax("SELECT '\\'")).isSameAs(MySqlSyntax.of(false, true));
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void askingForModesLeavesFoundRowsAlone(Database db) throws SQLException {
    Session session = Session.on(db.vendor());
    String question = "SELECT FOUND_ROWS() AS \"total\"";
    session.run("SELECT SQL_CALC_FOUND_ROWS * FROM (SELECT 1 UNION SELECT 2) t LIMIT 1");

    session.dialect().syntax(question);

    assertThat(Sql.number(session.connection(), question)).isEqualTo(2);
  }

  @DatabaseTest(POSTGRESQL)
  void readsStandardConformingStrings(Database db) throws SQLException {
    Session session = Session.on(db.vendor());
    assertThat(session.dialect().syntax("SELECT '\\'")).isSameAs(PostgresSyntax.of(false));

    session.run("SET standard_conforming_strings = off");

    assertThat(session.dialect().syntax("SELECT '\\''")).isSameAs(PostgresSyntax.of(true));
  }

  @DatabaseTest(except = DM8)
  void isolationDecidesWhatReadsCost(Database db) throws SQLException {
    Session session = Session.on(db.vendorTransaction());
    boolean innoDb = db.target().isInnoDb();
    Dialect dialect = session.dialect();

    session.connection().setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
    assertThat(dialect.readsFreely(false)).isTrue();
    assertThat(dialect.queriesTakeSnapshot()).isFalse();

    session.connection().setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
    assertThat(dialect.readsFreely(true)).isEqualTo(!innoDb);

    session.connection().setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    assertThat(dialect.readsFreely(false)).isEqualTo(!innoDb);
    assertThat(dialect.readsFreely(true)).isTrue();
    assertThat(dialect.queriesTakeSnapshot()).isEqualTo(!innoDb);
  }

  @DatabaseTest({POSTGRESQL, H2})
  void askingAboutTheSnapshotDoesNotTakeIt(Database db) throws SQLException {
    Session session = Session.on(db.vendorTransaction());
    session.connection().setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
    assertThat(session.dialect().isIdle(false, true)).isTrue();
    if (db.target() == POSTGRESQL) {
      session.run("SET LOCAL lock_timeout = 0"); // Opens the transaction, with no snapshot yet.
    }

    assertThat(session.dialect().queriesTakeSnapshot()).isTrue();

    db.run("UPDATE item SET n = 7");
    assertThat(Sql.number(session.connection(), "SELECT n FROM item")).isEqualTo(7);
  }

  @DatabaseTest
  void knowsWhichResultsStream(Database db) throws SQLException {
    Session session = Session.on(db.vendorTransaction());
    Target target = db.target();

    assertThat(streams(session, 0)).isFalse();
    assertThat(streams(session, 10)).isEqualTo(target == MARIADB || target == POSTGRESQL);
    if (target.usesConnectorJ()) {
      assertThat(streams(session, Integer.MIN_VALUE)).isTrue();
      assertThat(streams(Session.on(db.withOptions("useCursorFetch=true").vendor()), 10)).isTrue();
    }
    if (target == POSTGRESQL) {
      session.connection().setHoldability(ResultSet.HOLD_CURSORS_OVER_COMMIT);
      assertThat(streams(session, 10)).isFalse();
      assertThat(streams(Session.on(db.vendor()), 10)).isFalse();
    }
  }

  private static boolean streams(Session session, int fetchSize) throws SQLException {
    try (Statement statement = session.connection().createStatement()) {
      statement.setFetchSize(fetchSize);
      statement.execute("SELECT * FROM item");
      return session.dialect().streams(statement);
    }
  }
}
