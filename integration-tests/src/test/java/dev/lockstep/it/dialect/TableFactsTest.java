package dev.lockstep.it.dialect;

import static dev.lockstep.internal.schema.Column.Mark.DRAWS_ON_ZERO;
import static dev.lockstep.internal.schema.Column.Mark.DRAWS_VALUE;
import static dev.lockstep.internal.schema.Column.Mark.GENERATED;
import static dev.lockstep.internal.schema.Column.Mark.INVISIBLE;
import static dev.lockstep.internal.schema.Column.Mark.ON_UPDATE;
import static dev.lockstep.internal.schema.Column.Mark.REFERENCED;
import static dev.lockstep.internal.schema.Column.Mark.UNIQUE;
import static dev.lockstep.internal.schema.TableFacts.Mark.CANNOT_LOCK;
import static dev.lockstep.internal.schema.TableFacts.Mark.CASCADES;
import static dev.lockstep.internal.schema.TableFacts.Mark.HISTORY;
import static dev.lockstep.internal.schema.TableFacts.Mark.NOT_TRANSACTIONAL;
import static dev.lockstep.internal.schema.TableFacts.Mark.ROW_SECURITY;
import static dev.lockstep.internal.schema.TableFacts.Mark.SECOND_UNIQUE;
import static dev.lockstep.internal.schema.TableFacts.Mark.SELF_REFERENCE;
import static dev.lockstep.internal.schema.TableFacts.Mark.TRIGGERS;
import static dev.lockstep.internal.schema.TableFacts.Mark.UNVERIFIED;
import static dev.lockstep.internal.schema.TableFacts.Mark.VIEW;
import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.Undo;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;

/** The marks on tables and columns, and how completely their writes are undone. */
class TableFactsTest {
  private Session session;

  @BeforeEach
  void createItem(Database db) throws SQLException {
    db.run("CREATE TABLE item (id INT PRIMARY KEY, n INT)");
    session = Session.on(db.vendor());
  }

  @DatabaseTest
  void aPlainTableHasNoMarks(Database db) throws SQLException {
    db.run(
        "CREATE TABLE pair (a INT, n INT DEFAULT -1, b INT, PRIMARY KEY (b, a))",
        "CREATE INDEX by_n ON pair (n)");

    assertThat(session.key("pair")).containsExactly("b", "a");
    assertThat(session.facts("pair").columns()).map(Column::name).containsExactly("a", "n", "b");
    assertThat(session.marks("pair")).isEmpty();
    for (Column.Mark mark : Column.Mark.values()) {
      assertThat(session.columns("pair", mark))
          .isEqualTo(
              mark == UNIQUE
                  ? List.of("a", "b")
                  : mark == Column.Mark.INDEXED && db.target().isInnoDb()
                      ? List.of("a", "n", "b")
                      : List.of());
    }
    assertThat(session.undo("pair")).isEqualTo(Undo.PLAIN);
  }

  @DatabaseTest
  void aUniqueIndexIsNotAKey(Database db) throws SQLException {
    db.run("CREATE TABLE t (code INT NOT NULL UNIQUE, n INT)");

    assertThat(session.key("t")).isEmpty();
    assertThat(session.marks("t")).contains(SECOND_UNIQUE);
    assertThat(session.columns("t", UNIQUE)).containsExactly("code");
  }

  @DatabaseTest(except = DM8)
  void aGeneratedColumnPassesItsMarksToItsInputs(Database db) throws SQLException {
    String stored = db.target() == H2 ? "" : "STORED";
    db.run(
        """
        CREATE TABLE t (id INT PRIMARY KEY, a INT, ab INT, b INT,
          g INT GENERATED ALWAYS AS (ab + 1) %s, h INT GENERATED ALWAYS AS (b + 1) %1$s, UNIQUE (g))
        """
            .formatted(stored),
        "CREATE TABLE child (g INT, FOREIGN KEY (g) REFERENCES t (g))");

    assertThat(session.columns("t", GENERATED)).containsExactly("g", "h");
    assertThat(session.columns("t", UNIQUE)).containsExactly("id", "ab", "g");
    assertThat(session.columns("t", REFERENCED)).containsExactly("ab", "g");
    assertThat(session.marks("t")).containsExactly(SECOND_UNIQUE);
  }

  @DatabaseTest
  void readsForeignKeys(Database db) throws SQLException {
    db.run(
        "CREATE TABLE tree (id INT PRIMARY KEY, up INT, FOREIGN KEY (up) REFERENCES tree (id))",
        "CREATE TABLE line (id INT PRIMARY KEY, item INT,"
            + " FOREIGN KEY (item) REFERENCES item (ID) ON DELETE SET NULL)");

    assertThat(session.marks("tree")).containsExactly(SELF_REFERENCE);
    assertThat(session.columns("tree", REFERENCED)).containsExactly("id");
    assertThat(session.marks("item")).containsExactly(CASCADES);
    assertThat(session.columns("item", REFERENCED)).containsExactly("id");
    assertThat(session.marks("line")).isEmpty();
    assertThat(session.undo("item")).isEqualTo(Undo.PLAIN);
  }

  @DatabaseTest(except = DM8)
  void tellsDrawnDefaultsFromConstantsAndTheClock(Database db) throws SQLException {
    boolean innoDb = db.target().isInnoDb();
    db.run(
        """
        CREATE TABLE t (id INT %s PRIMARY KEY, luck DOUBLE PRECISION DEFAULT (%s),
          words VARCHAR(20) DEFAULT 'it''s rand()', price DECIMAL(5, 2) DEFAULT -1.5,
          born DATE DEFAULT '2020-01-02', flag BOOLEAN DEFAULT TRUE,
          made TIMESTAMP(3) DEFAULT CURRENT_TIMESTAMP(3))
        """
            .formatted(
                innoDb ? "AUTO_INCREMENT" : "GENERATED BY DEFAULT AS IDENTITY",
                innoDb ? "rand()" : "random()"));

    assertThat(session.columns("t", DRAWS_VALUE)).containsExactly("id", "luck");
    assertThat(session.columns("t", DRAWS_ON_ZERO))
        .isEqualTo(db.target() == POSTGRESQL ? List.of() : List.of("id"));
    assertThat(session.columns("t", GENERATED)).isEmpty();
  }

  @DatabaseTest({POSTGRESQL, H2})
  void aDomainLendsItsTypeAndItsDefault(Database db) throws SQLException {
    db.run(
        "CREATE SEQUENCE s",
        "CREATE DOMAIN drawn AS NUMERIC(5, 1) DEFAULT nextval('s')",
        "CREATE DOMAIN derived AS drawn",
        "CREATE TABLE t (id derived PRIMARY KEY, a drawn, n INT)");

    assertThat(session.columns("t", DRAWS_VALUE)).containsExactly("id", "a");
    assertThat(session.keyType("t").max()).isEqualByComparingTo("9999.9");
  }

  @DatabaseTest(except = {POSTGRESQL, DM8})
  void readsOnUpdateAndInvisibleColumns(Database db) throws SQLException {
    db.run(
        "CREATE TABLE t (id INT PRIMARY KEY, hidden INT INVISIBLE,"
            + " changed TIMESTAMP DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP)");

    assertThat(session.columns("t", ON_UPDATE)).containsExactly("changed");
    assertThat(session.columns("t", INVISIBLE)).containsExactly("hidden");
  }

  @DatabaseTest(except = DM8)
  void triggersAndViewsAreJudgedByWhatTheyReach(Database db) throws SQLException {
    db.run("CREATE VIEW seen AS SELECT * FROM item", "CREATE TABLE plain (id INT PRIMARY KEY)");
    addTrigger(db, "item");
    addTableThatKeepsWrites(db);

    assertThat(session.marks("item")).containsExactly(TRIGGERS);
    assertThat(session.marks("seen")).contains(VIEW);
    assertThat(session.marks("kept")).contains(NOT_TRANSACTIONAL);
    assertThat(session.undo("kept")).isEqualTo(Undo.INCOMPLETE);
    assertThat(session.undo("plain")).isEqualTo(Undo.PLAIN);
    // H2's triggers are Java code.
    Undo fired = db.target() == H2 ? Undo.INCOMPLETE : Undo.INDIRECT;
    assertThat(session.undo("item")).isEqualTo(fired);
    assertThat(session.undo("seen")).isEqualTo(db.target().isInnoDb() ? Undo.HIDDEN : fired);
  }

  @DatabaseTest(except = DM8)
  void aUserWithOnlyDmlPrivilegesMissesNothing(Database db) throws SQLException {
    db.run(
        "CREATE VIEW seen AS SELECT * FROM item",
        "CREATE TABLE unseen (id INT, FOREIGN KEY (id) REFERENCES item (id) ON DELETE CASCADE)");
    addTrigger(db, "item");
    Session user =
        Session.on(db.withNewUser("SELECT, INSERT, UPDATE, DELETE", "item", "seen").vendor());

    assertThat(user.key("item")).containsExactly("id");
    assertThat(user.marks("item")).containsExactly(TRIGGERS, CASCADES);
    assertThat(user.columns("item", REFERENCED)).containsExactly("id");
    // InnoDB's servers do not show this user a view's definition.
    assertThat(
            db.target().isInnoDb() ? user.facts("seen") == null : user.marks("seen").contains(VIEW))
        .isTrue();
    assertThat(user.resolve("item")).isNotEqualTo(session.resolve("item"));
    // On InnoDB the trigger may write to a MyISAM table that this user is not shown.
    assertThat(user.undo("item"))
        .isEqualTo(
            db.target().isInnoDb()
                ? Undo.HIDDEN
                : db.target() == H2 ? Undo.INCOMPLETE : Undo.INDIRECT);
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void withoutGlobalPrivilegesEveryIndexMayBeReferenced(Database db) throws SQLException {
    db.run("CREATE TABLE t (id INT PRIMARY KEY, indexed INT, n INT, KEY (indexed))");
    addTrigger(db, "item");
    Session user = Session.on(db.withNewUser("SELECT, UPDATE", db.name() + ".*").vendor());

    assertThat(user.columns("t", REFERENCED)).containsExactly("id", "indexed");
    assertThat(user.marks("t")).contains(CASCADES);
    assertThat(user.undo("item")).isEqualTo(Undo.HIDDEN);
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void aGlobalGrantShowsEveryForeignKey(Database db) throws SQLException {
    db.run("CREATE TABLE t (id INT PRIMARY KEY, used INT UNIQUE, indexed INT, KEY (indexed))");
    Database app = db.withNewUser("SELECT, UPDATE", "t", "item");
    db.run(
        "GRANT %s ON *.* TO %s"
            .formatted(db.target() == MYSQL ? "REFERENCES" : "PROCESS", app.user()));
    try (Database other = Database.create(db.target())) {
      other.run(
          "CREATE TABLE line (id INT, FOREIGN KEY (id) REFERENCES %s.t (used) ON DELETE CASCADE)"
              .formatted(db.name()));
      Session user = Session.on(app.vendor());

      assertThat(user.columns("t", REFERENCED)).containsExactly("used");
      assertThat(user.marks("t")).contains(CASCADES);
      assertThat(user.marks("item")).doesNotContain(CASCADES);
    }
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void seesAForeignKeyFromAnotherDatabase(Database db) throws SQLException {
    try (Database other = Database.create(db.target())) {
      other.run(
          "CREATE TABLE line (id INT, FOREIGN KEY (id) REFERENCES %s.item (id) ON DELETE CASCADE)"
              .formatted(db.name()));

      assertThat(session.marks("item")).containsExactly(CASCADES);
      assertThat(session.columns("item", REFERENCED)).containsExactly("id");
    }
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void columnPrivilegesLeaveTheFactsUnknown(Database db) throws SQLException {
    Session user = Session.on(db.withNewUser("SELECT (id), UPDATE (id)", "item").vendor());

    assertThat(user.resolve("item")).isNotNull();
    assertThat(user.facts("item")).isNull();
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL, POSTGRESQL})
  void aUserWhoCannotReadTheKeyCannotLock(Database db) throws SQLException {
    assertThat(Session.on(db.withNewUser("UPDATE", "item").vendor()).marks("item"))
        .contains(CANNOT_LOCK);
  }

  @DatabaseTest(MYSQL)
  void mySqlMayHideTriggersAndRefuseLocks(Database db) throws SQLException {
    Session writer = Session.on(db.withNewUser("SELECT, UPDATE", "item").vendor());
    Session reader = Session.on(db.withNewUser("SELECT, TRIGGER", "item").vendor());

    assertThat(writer.marks("item")).containsExactly(TRIGGERS, CASCADES);
    assertThat(reader.marks("item")).containsExactly(UNVERIFIED, CANNOT_LOCK, CASCADES);
    assertThat(reader.undo("item")).isEqualTo(Undo.PLAIN);
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void sessionSettingsDoNotChangeTheFacts(Database db) throws SQLException {
    db.run("CREATE TABLE t (a INT, b INT, c INT UNIQUE, PRIMARY KEY (a, b))");
    Session odd = Session.on(db.withOptions("useServerPrepStmts=true").vendor());
    odd.run("SET sql_select_limit = 1, sql_mode = 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES'");

    assertThat(odd.columns("\"t\"", UNIQUE)).containsExactly("a", "b", "c");
    assertThat(odd.marks("t")).containsExactly(SECOND_UNIQUE);
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void modesDoNotHidePartsOfTheDefinition(Database db) throws SQLException {
    db.run("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY)");
    String modes = "SELECT @@sql_mode, @@sql_quote_show_create";
    for (String setting :
        List.of(
            "sql_mode = 'ANSI'",
            "sql_quote_show_create = 0",
            db.target() == MYSQL ? "sql_mode = 'ANSI,TRADITIONAL'" : "sql_mode = 'ORACLE'")) {
      Session odd = Session.on(db.vendor());
      odd.run("SET " + setting);
      List<String> before = Sql.strings(odd.connection(), modes);

      assertThat(odd.columns("t", DRAWS_VALUE)).containsExactly("id");
      assertThat(odd.undo("t")).isEqualTo(Undo.PLAIN);
      assertThat(Sql.strings(odd.connection(), modes)).isEqualTo(before);
    }
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void wordsInStringsAndNamesAreNotOptions(Database db) throws SQLException {
    db.run(
        """
        CREATE TABLE t (id INT PRIMARY KEY COMMENT 'AUTO_INCREMENT), \\\\',
          `ON UPDATE (` ENUM('a''),', 'INVISIBLE') DEFAULT 'INVISIBLE', `AS` INT,
          KEY `UNIQUE (` (`AS`), CHECK (`AS` <> ')\\'')) COMMENT 'ENGINE=MyISAM'
        """);

    assertThat(session.facts("t").columns())
        .map(Column::name)
        .containsExactly("id", "on update (", "as");
    assertThat(session.marks("t")).isEmpty();
    for (Column.Mark mark : Column.Mark.values()) {
      assertThat(session.columns("t", mark))
          .isEqualTo(
              mark == UNIQUE
                  ? List.of("id")
                  : mark == Column.Mark.INDEXED ? List.of("id", "as") : List.of());
    }
  }

  @DatabaseTest({MARIADB, MARIADB_CJ})
  void readsMariaDbsOwnKindsOfTable(Database db) throws SQLException {
    db.run(
        "CREATE TABLE versioned (id INT PRIMARY KEY) WITH SYSTEM VERSIONING",
        "CREATE TABLE booked (id INT, s DATE, e DATE, PERIOD FOR p (s, e),"
            + " PRIMARY KEY (id, p WITHOUT OVERLAPS))",
        "CREATE TABLE hashed (id INT PRIMARY KEY, body TEXT UNIQUE)",
        "CREATE SEQUENCE numbers");

    assertThat(session.marks("versioned")).containsExactly(HISTORY);
    assertThat(session.key("versioned")).containsExactly("id");
    assertThat(session.marks("booked")).containsExactly(SECOND_UNIQUE);
    assertThat(session.key("booked")).isEmpty();
    assertThat(session.columns("booked", UNIQUE)).containsExactly("id", "s", "e");
    assertThat(session.columns("hashed", UNIQUE)).containsExactly("id", "body");
    assertThat(session.undo("numbers")).isEqualTo(Undo.INCOMPLETE);
  }

  @DatabaseTest(POSTGRESQL)
  void uniqueCoversExpressionsPredicatesAndExclusions(Database db) throws SQLException {
    db.run(
        "CREATE TABLE t (id INT, mail TEXT, live BOOL, span INT4RANGE, extra INT, n INT,"
            + " PRIMARY KEY (id) INCLUDE (extra), EXCLUDE USING gist (span WITH &&))",
        "CREATE UNIQUE INDEX ON t (lower(mail)) WHERE live",
        "CREATE TABLE whole (id INT PRIMARY KEY, n INT)",
        "CREATE UNIQUE INDEX ON whole ((whole))");

    assertThat(session.key("t")).containsExactly("id");
    assertThat(session.columns("t", UNIQUE)).containsExactly("id", "mail", "live", "span");
    assertThat(session.marks("t")).containsExactly(SECOND_UNIQUE);
    assertThat(session.columns("whole", UNIQUE)).containsExactly("id", "n");
  }

  @DatabaseTest(POSTGRESQL)
  void partitionsCountForTheirParent(Database db) throws SQLException {
    db.run(
        "CREATE TABLE t (id INT PRIMARY KEY, n INT) PARTITION BY RANGE (id)",
        "CREATE TABLE part (n INT, id INT NOT NULL)",
        "ALTER TABLE t ATTACH PARTITION part DEFAULT");
    assertThat(session.marks("t")).isEmpty();

    db.run("CREATE UNIQUE INDEX ON part (n)");
    addTrigger(db, "part");

    assertThat(session.key("t")).containsExactly("id");
    assertThat(session.marks("t")).containsExactly(TRIGGERS, SECOND_UNIQUE);
    assertThat(session.columns("t", UNIQUE)).containsExactly("id", "n");
    assertThat(session.undo("t")).isEqualTo(Undo.INDIRECT);
  }

  @DatabaseTest(POSTGRESQL)
  void readsPostgresOwnKindsOfTable(Database db) throws SQLException {
    db.run(
        "CREATE TABLE deferred (id INT PRIMARY KEY DEFERRABLE)",
        "CREATE TABLE heir (more INT UNIQUE) INHERITS (item)",
        "CREATE TABLE ruled (id INT PRIMARY KEY)",
        "CREATE RULE r AS ON DELETE TO ruled DO INSTEAD NOTHING",
        "CREATE TABLE secured (id INT PRIMARY KEY)",
        "ALTER TABLE secured ENABLE ROW LEVEL SECURITY");

    assertThat(session.key("deferred")).isEmpty();
    assertThat(session.columns("deferred", UNIQUE)).containsExactly("id");
    assertThat(session.marks("deferred")).isEmpty();
    assertThat(session.marks("item")).contains(VIEW);
    assertThat(session.marks("ruled")).containsExactly(TRIGGERS);
    assertThat(session.marks("secured")).isEmpty();
    assertThat(Session.on(db.withNewUser("SELECT, UPDATE", "secured").vendor()).marks("secured"))
        .containsExactly(ROW_SECURITY);
  }

  @DatabaseTest(POSTGRESQL)
  void aCascadeFiresTheChildsTriggers(Database db) throws SQLException {
    db.run("CREATE TABLE line (id INT REFERENCES item ON DELETE CASCADE)");
    addTrigger(db, "line");

    assertThat(session.undo("item")).isEqualTo(Undo.INDIRECT);
  }

  private static void addTrigger(Database db, String table) throws SQLException {
    String action = "SET NEW.n = NEW.n";
    if (db.target() == POSTGRESQL) {
      db.run("CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END'");
      action = "EXECUTE FUNCTION f()";
    } else if (db.target() == H2) {
      action = "CALL '" + Idle.class.getName() + "'";
    }
    db.run("CREATE TRIGGER fires BEFORE UPDATE ON %s FOR EACH ROW %s".formatted(table, action));
  }

  private static void addTableThatKeepsWrites(Database db) throws SQLException {
    if (db.target() == POSTGRESQL) {
      db.run(
          "CREATE FOREIGN DATA WRAPPER nothing",
          "CREATE SERVER nowhere FOREIGN DATA WRAPPER nothing",
          "CREATE FOREIGN TABLE kept (id INT) SERVER nowhere");
    } else if (db.target() == H2) {
      db.run("CREATE LINKED TABLE kept ('', 'jdbc:h2:mem:', '', '', '(SELECT 1 AS id)')");
    } else {
      db.run("CREATE TABLE kept (id INT PRIMARY KEY) ENGINE = MyISAM");
    }
  }

  /** An H2 trigger that does nothing. */
  public static final class Idle implements org.h2.api.Trigger {
    @Override
    public void fire(Connection connection, Object[] before, Object[] after) {}
  }
}
