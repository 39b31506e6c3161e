package dev.lockstep.it.order;

import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Triggers that could tell one statement from many leave the vendor's rows. */
class FusedTriggersTest {
  private static final String FILL = "INSERT INTO item (id) VALUES (1), (2), (3), (4)";
  private static final String STAMPED =
      "CREATE TABLE item (id INT PRIMARY KEY, n INT DEFAULT 0, changed DATETIME DEFAULT '2000-01-01' ON UPDATE CURRENT_TIMESTAMP)";
  private static final String KEEPS_ONE_TIME =
      "CREATE TRIGGER keeps BEFORE UPDATE ON item FOR EACH ROW IF NEW.id = 3 THEN SET NEW.changed = OLD.changed; END IF";
  private static final String CHANGED =
      "SELECT id FROM item WHERE changed > '2001-01-01' ORDER BY id";
  private static final String DELETE = "DELETE FROM item WHERE id = ?";
  private static final String HISTORY = "SELECT n FROM hist ORDER BY at";
  private static final String NOTE = "INTO hist VALUES (NOW(6), NEW.id)";

  /** Once a trigger has assigned the column, MariaDB stamps no later row of that statement. */
  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void aTriggerThatKeepsOneRowsTimeLeavesTheOthersStamped(Database db) throws SQLException {
    db.run(STAMPED, FILL + ", (5)", KEEPS_ONE_TIME);
    for (Database account : List.of(db, db.withDmlAccount())) {
      Comparison both = new Comparison(account);
      both.warm(Items.ADD, Items.ones(2, 1));
      assertThat(both.batch(Items.ADD, Items.ones(3, 1, 4, 2, 5), CHANGED))
          .containsExactly("[1, 1, 1, 1, 1]", "1", "2", "4", "5");
      assertThat(both.wire.fused()).isEqualTo(db.target() == MYSQL);
    }
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void soDoesOneThatAnotherProcessHasJustAdded(Database db) throws SQLException {
    db.run(STAMPED, FILL + ", (5)");
    Wire wire = new Wire(db.withDmlAccount(), false);
    Sql.batch(wire.connection, Items.ADD, Items.ones(3, 1, 4, 2, 5));
    wire.connection.rollback();
    assertThat(wire.fused()).isTrue();
    db.run(KEEPS_ONE_TIME);

    assertThat(Sql.batch(wire.connection, Items.ADD, Items.ones(3, 1, 4, 2, 5))).containsOnly(1);
    wire.connection.commit();

    assertThat(wire.fusedTexts()).hasSize(1);
    assertThat(db.numbers(CHANGED)).containsExactly(1L, 2L, 4L, 5L);
    assertThat(db.numbers("SELECT n FROM item")).containsOnly(1L);
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void aHiddenTriggerCountsInTheApplicationsVariableOnce(Database db) throws SQLException {
    db.run(
        "CREATE TABLE item (id INT PRIMARY KEY, n INT DEFAULT 0, place INT)",
        FILL,
        "CREATE TRIGGER counts BEFORE UPDATE ON item FOR EACH ROW SET NEW.place = (@place := @place + 1)");
    Comparison both = new Comparison(db.withDmlAccount());
    both.warm(Items.ADD, Items.ones(2, 1));
    assertThat(
            both.of(
                connection -> {
                  Sql.run(connection, "SET @place = 0");
                  return Sql.batch(connection, Items.ADD, Items.ones(3, 9, 4, 2));
                },
                "SELECT id, place FROM item WHERE n = 1 ORDER BY id"))
        .containsExactly("[1, 0, 1, 1]", "2|3", "3|1", "4|2");
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void aHistoryThatIsKeyedByTimeLosesNoRow(Database db) throws SQLException {
    createHistory(db);
    db.run(
        "CREATE TABLE relay (id INT)",
        "CREATE TRIGGER relays AFTER INSERT ON relay FOR EACH ROW REPLACE " + NOTE,
        "CREATE PROCEDURE note(id INT) REPLACE INTO hist VALUES (NOW(6), id)");
    for (String body :
        List.of(
            "REPLACE " + NOTE,
            "INSERT IGNORE " + NOTE,
            "INSERT " + NOTE + " ON DUPLICATE KEY UPDATE n = NEW.id",
            "BEGIN DECLARE CONTINUE HANDLER FOR 1062 BEGIN END; INSERT " + NOTE + "; END",
            "IF NOT EXISTS (SELECT 1 FROM hist WHERE at = NOW(6)) THEN INSERT " + NOTE + "; END IF",
            "IF NEW.n > 0 THEN REPLACE " + NOTE + "; END IF",
            "INSERT INTO relay VALUES (NEW.id)",
            "CALL note(NEW.id)")) {
      // Lockstep notices its own process's DDL at once.
      Sql.run(
          new Wire(db, true).connection,
          "DROP TRIGGER IF EXISTS notes",
          "CREATE TRIGGER notes AFTER UPDATE ON item FOR EACH ROW " + body);
      assertLockedAhead(db, body, HISTORY, "3", "1", "4", "2");
    }
  }

  @DatabaseTest({MARIADB_CJ, MARIADB})
  void norDoesASystemVersionedTable(Database db) throws SQLException {
    Items.createPlain(db, "item", 4);
    db.run(
        "CREATE TABLE total (n INT) WITH SYSTEM VERSIONING",
        "INSERT INTO total VALUES (0)",
        "CREATE TRIGGER sums AFTER UPDATE ON item FOR EACH ROW UPDATE total SET n = n + 1");
    String versions = "SELECT n FROM total FOR SYSTEM_TIME ALL ORDER BY n";
    assertLockedAhead(db, "versions", versions, "0", "1", "2", "3", "4");
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void aTriggerThatKeepsOneTimeInAnotherTableLeavesTheOthersStamped(Database db)
      throws SQLException {
    Items.createPlain(db, "item", 4);
    db.run(
        "CREATE TABLE copy (id INT PRIMARY KEY, n INT, at DATETIME DEFAULT '2000-01-01' ON UPDATE CURRENT_TIMESTAMP)",
        "INSERT INTO copy (id, n) SELECT id, n FROM item",
        "CREATE TRIGGER copies AFTER UPDATE ON item FOR EACH ROW IF NEW.id = 3 THEN UPDATE copy SET n = 1, at = at WHERE id = 3; ELSE UPDATE copy SET n = 1 WHERE id = NEW.id; END IF");
    String stamped = "SELECT id FROM copy WHERE at > '2001-01-01' ORDER BY id";
    assertLockedAhead(db, "stamps", stamped, "1", "2", "4");
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void aPlainInsertThatCollidesOnTheTimeIsSentAgain(Database db) throws SQLException {
    createHistory(db);
    db.run("CREATE TRIGGER notes AFTER UPDATE ON item FOR EACH ROW INSERT " + NOTE);
    Comparison both = new Comparison(db);
    assertThat(both.batch(Items.ADD, Items.ones(3, 1, 4, 2), HISTORY))
        .containsExactly("[1, 1, 1, 1]", "3", "1", "4", "2");
    assertThat(both.wire.fusedTexts()).hasSize(1);
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void triggersThatKeepToTheirRowOrToOtherWritesAreNoObstacle(Database db) throws SQLException {
    createHistory(db);
    db.run(
        "CREATE TRIGGER doubles BEFORE UPDATE ON item FOR EACH ROW SET NEW.n = NEW.n * 2",
        "CREATE TRIGGER notes AFTER INSERT ON item FOR EACH ROW REPLACE " + NOTE);
    for (String mode :
        List.of(
            "useServerPrepStmts=false",
            "useServerPrepStmts=true",
            "useCursorFetch=true&defaultFetchSize=2")) {
      for (Database account : List.of(db, db.withDmlAccount())) {
        Comparison both = new Comparison(account.withOptions(mode));
        assertThat(both.batch(Items.ADD, Items.ones(3, 1, 4, 2), "SELECT SUM(n) FROM item"))
            .containsExactly("[1, 1, 1, 1]", "8");
        assertThat(both.wire.fused()).as("%s", both.wire.texts()).isTrue();
      }
    }
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void norAreForeignKeysAndTheyAreStillChecked(Database db) throws SQLException {
    createFamily(db);
    Comparison both = new Comparison(db.withDmlAccount());
    both.batch(Items.ADD, Items.ones(3, 1, 4, 2), "SELECT * FROM item ORDER BY id");
    assertThat(both.wire.fused()).as("%s", both.wire.texts()).isTrue();
    List<List<Integer>> ids = List.of(List.of(1), List.of(2), List.of(3), List.of(4));
    assertThat(both.batch(DELETE, ids, "SELECT COUNT(*) FROM part"))
        .containsExactly("[1, 1, 1, 1]", "0");
    assertThat(both.wire.fused()).as("%s", both.wire.texts()).isTrue();
    assertThatThrownBy(() -> Sql.run(both.wire.connection, "INSERT INTO part VALUES (9)"))
        .hasMessageContaining("foreign key");
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void foreignKeysHideNoTrigger(Database db) throws SQLException {
    createFamily(db);
    db.run("CREATE TRIGGER notes AFTER UPDATE ON item FOR EACH ROW REPLACE " + NOTE);
    assertLockedAhead(db, "keys", HISTORY, "3", "1", "4", "2");
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void theProofLeavesNoSnapshotAndNoWarning(Database db) throws SQLException {
    createFamily(db);
    db.run("CREATE TRIGGER doubles BEFORE UPDATE ON item FOR EACH ROW SET NEW.n = NEW.n * 2");
    Wire wire = new Wire(db.withDmlAccount(), false);
    Connection app = wire.connection;
    Sql.run(app, "INSERT INTO owner VALUES (2)");
    Sql.batch(app, Items.ADD, Items.ones(3, 1, 4, 2));
    assertThat(wire.texts()).anyMatch(text -> text.startsWith("EXPLAIN"));
    assertThat(Sql.strings(app, "SHOW WARNINGS")).isEmpty();
    db.run("INSERT INTO hist VALUES (NOW(), 7)");
    assertThat(Sql.strings(app, HISTORY)).containsExactly("7");
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void aHiddenTriggerLosesNoRowOfATemporaryTable(Database db) throws SQLException {
    Items.createPlain(db, "item", 4);
    db.run("CREATE TRIGGER notes AFTER UPDATE ON item FOR EACH ROW REPLACE " + NOTE);
    String privileges = "SELECT, INSERT, UPDATE, DELETE, CREATE TEMPORARY TABLES";
    Comparison both = new Comparison(db.withNewUser(privileges, db.name() + ".*"));
    assertThat(
            both.of(
                connection -> {
                  Sql.run(
                      connection,
                      "CREATE TEMPORARY TABLE hist (at DATETIME(6) PRIMARY KEY, n INT)");
                  return Sql.batch(connection, Items.ADD, Items.ones(3, 1, 4, 2));
                },
                HISTORY))
        .containsExactly("[1, 1, 1, 1]", "3", "1", "4", "2");
  }

  /** With an account that can read the triggers, and with one that cannot. */
  private static void assertLockedAhead(Database db, String what, String query, String... rows)
      throws SQLException {
    for (Database account : List.of(db, db.withDmlAccount())) {
      Comparison both = new Comparison(account);
      assertThat(both.batch(Items.ADD, Items.ones(3, 1, 4, 2), query))
          .as(what)
          .hasSize(1 + rows.length)
          .endsWith(rows);
      assertThat(both.wire.fusedTexts()).as(what).isEmpty();
      assertThat(both.wire.locks()).as(what).isNotEmpty();
    }
  }

  private static void createHistory(Database db) throws SQLException {
    Items.createPlain(db, "item", 4);
    db.run("CREATE TABLE hist (at DATETIME(6) PRIMARY KEY, n INT)");
  }

  /** Gives the items a parent table and a child table. */
  private static void createFamily(Database db) throws SQLException {
    createHistory(db);
    db.run(
        "CREATE TABLE owner (id INT PRIMARY KEY)",
        "ALTER TABLE item ADD owner INT, ADD FOREIGN KEY (owner) REFERENCES owner (id)",
        "CREATE TABLE part (item INT, FOREIGN KEY (item) REFERENCES item (id) ON DELETE CASCADE)",
        "INSERT INTO part VALUES (1), (2)");
  }
}
