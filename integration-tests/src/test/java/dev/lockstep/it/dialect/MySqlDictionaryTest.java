package dev.lockstep.it.dialect;

import static dev.lockstep.catalog.TableFacts.Mark.CASCADES;
import static dev.lockstep.catalog.TableFacts.Mark.TRIGGERS;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.catalog.Undo;
import dev.lockstep.dialect.Dialect;
import dev.lockstep.dialect.Dialects;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import org.junit.jupiter.api.BeforeEach;

/**
 * MySQL 8 reads information_schema from InnoDB, in the caller's transaction. MariaDB stands in for
 * it here, behind a connection that reads an InnoDB table before each such query.
 */
class MySqlDictionaryTest {
  @BeforeEach
  void createTables(Database db) throws SQLException {
    db.run(
        "CREATE TABLE item (id INT PRIMARY KEY, n INT)",
        "INSERT INTO item VALUES (1, 0), (2, 0)",
        "CREATE TABLE dictionary (id INT PRIMARY KEY)");
  }

  @DatabaseTest({MARIADB, MARIADB_CJ})
  void beforeTheFirstStatementItIsReadAndItsSnapshotDropped(Database db) throws SQLException {
    Session session = mySql(db.vendorTransaction());
    Savepoint applications = session.connection().setSavepoint();

    assertThat(session.marks("item")).isEmpty();

    assertNoSnapshot(db, session);
    session.connection().rollback(applications);
    session.connection().rollback();
    assertThat(session.undo("item")).isEqualTo(Undo.PLAIN);
    assertNoSnapshot(db, session);
  }

  @DatabaseTest({MARIADB, MARIADB_CJ})
  void afterAWriteItIsLeftAloneAndTheWorstIsAssumed(Database db) throws SQLException {
    Session session = mySql(db.vendorTransaction());
    session.run("UPDATE item SET n = 1 WHERE id = 2");

    assertThat(session.key("item")).containsExactly("id");
    assertThat(session.marks("item")).containsExactly(TRIGGERS, CASCADES);
    assertThat(session.undo("item")).isEqualTo(Undo.INCOMPLETE);

    assertNoSnapshot(db, session);
    assertThat(db.isLocked("item", "id = 2")).isTrue();
  }

  @DatabaseTest({MARIADB, MARIADB_CJ})
  void itIsReadWhereNoSnapshotIsAtStake(Database db) throws SQLException {
    assertThat(mySql(db.vendor()).marks("item")).isEmpty();

    Session committed = mySql(db.vendorTransaction());
    committed.connection().setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
    committed.run("UPDATE item SET n = 1 WHERE id = 2");
    assertThat(committed.marks("item")).isEmpty();

    Session reader = mySql(db.vendorTransaction());
    reader.run("SELECT * FROM item");
    Dialect told = Dialects.of(reader.own(), () -> true);
    assertThat(new Session(reader.connection(), reader.own(), told).marks("item")).isEmpty();
  }

  private static void assertNoSnapshot(Database db, Session session) throws SQLException {
    db.run("UPDATE item SET n = n + 1 WHERE id = 1");
    String read = "SELECT n FROM item WHERE id = 1";
    assertThat(Sql.number(session.connection(), read)).isEqualTo(db.number(read));
  }

  private static Session mySql(Connection real) throws SQLException {
    return Session.posingAsMySql(
        Disguise.beforePreparing(
            real,
            sql -> {
              if (sql.contains("information_schema")) {
                Sql.run(real, "SELECT * FROM dictionary");
              }
            }));
  }
}
