package dev.lockstep.it.dialect;

import static dev.lockstep.internal.schema.TableFacts.Mark.CANNOT_LOCK;
import static dev.lockstep.internal.schema.TableFacts.Mark.NOT_TRANSACTIONAL;
import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.schema.TableId;
import dev.lockstep.internal.schema.Undo;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;

/** What a name means on a connection. */
class ResolveTest {
  @BeforeEach
  void createItem(Database db) throws SQLException {
    db.run("CREATE TABLE item (id INT PRIMARY KEY, n INT)", "INSERT INTO item VALUES (1, 0)");
  }

  @DatabaseTest
  void everySpellingOfATableGivesOneId(Database db) throws SQLException {
    Session session = Session.on(db.vendor());
    String quote = session.connection().getMetaData().getIdentifierQuoteString();
    TableId id = session.resolve("item");

    assertThat(id.name()).isEqualToIgnoringCase("item");
    assertThat(id.temporary()).isFalse();
    assertThat(session.resolve(id.schema() + ".item")).isEqualTo(id);
    assertThat(session.resolve(quote + id.schema() + quote + "." + quote + id.name() + quote))
        .isEqualTo(id);
  }

  @DatabaseTest
  void readsChineseAndAwkwardNames(Database db) throws SQLException {
    Session session = Session.on(db.vendor());
    String q = session.connection().getMetaData().getIdentifierQuoteString();
    String awkward = q + "a?'b. " + q + q + "c" + q;
    db.run(
        "CREATE TABLE 订单 (编号 INT PRIMARY KEY)",
        "CREATE TABLE " + awkward + " (" + awkward + " INT PRIMARY KEY)");

    assertThat(session.key("订单")).containsExactly("编号");
    assertThat(session.facts(awkward).key().get(0).sql()).isEqualTo(awkward);
  }

  @DatabaseTest
  void aMissingTableIsNullAndLeavesTheTransactionWhole(Database db) throws SQLException {
    Session session = Session.on(db.vendorTransaction());
    session.run("UPDATE item SET n = 1");

    for (String name : List.of("nothing", "nowhere.item", "no.place.item", "order", "it_m")) {
      assertThat(session.resolve(name)).as(name).isNull();
    }

    session.connection().commit();
    assertThat(db.number("SELECT n FROM item")).isEqualTo(1);
  }

  @DatabaseTest(except = DM8)
  void seesATemporaryTable(Database db) throws SQLException {
    Session session = Session.on(db.vendor());
    // H2 lets no temporary table shadow a real one.
    String name = db.target() == H2 ? "scratch" : "item";
    session.run(
        "CREATE %s TEMPORARY TABLE %s (other INT PRIMARY KEY)"
            .formatted(db.target() == H2 ? "LOCAL" : "", name));

    assertThat(session.resolve(name).temporary()).isTrue();
    assertThat(session.marks(name)).contains(NOT_TRANSACTIONAL);
    assertThat(session.undo(name)).isEqualTo(Undo.INCOMPLETE);
    assertThat(Session.on(db.vendor()).key("item")).containsExactly("id");
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void followsTheCurrentDatabase(Database db) throws SQLException {
    try (Database other = Database.create(db.target())) {
      other.run("CREATE TABLE item (other INT PRIMARY KEY)");
      Session session = Session.on(db.vendor());
      assertThat(session.key("item")).containsExactly("id");

      session.connection().setCatalog(other.name());
      assertThat(session.key("item")).containsExactly("other");

      session.run("USE " + db.name());
      session.dialect().sessionChanged();
      assertThat(session.key("item")).containsExactly("id");
    }
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void letterCaseCountsAsItDoesOnTheServer(Database db) throws SQLException {
    Session session = Session.on(db.vendor());
    if (db.number("SELECT @@lower_case_table_names") == 0) {
      assertThat(session.resolve("ITEM")).isNull();
      db.run("CREATE TABLE ITEM (other INT PRIMARY KEY)");
      assertThat(session.key("ITEM")).containsExactly("other");
      assertThat(session.key("item")).containsExactly("id");
    } else {
      assertThat(session.resolve("ITEM")).isEqualTo(session.resolve("item"));
    }
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void theIdChangesWithTheDefinitionButNotWithTheRows(Database db) throws SQLException {
    db.run("CREATE TABLE counted (id INT AUTO_INCREMENT PRIMARY KEY, n INT)");
    Session session = Session.on(db.vendor());
    TableId before = session.resolve("counted");

    db.run("INSERT INTO counted (n) VALUES (1)");
    assertThat(session.resolve("counted")).isEqualTo(before);
    db.run("ALTER TABLE counted ADD UNIQUE (n)");
    assertThat(session.resolve("counted")).isNotEqualTo(before);
  }

  @DatabaseTest({POSTGRESQL, H2})
  void followsTheSearchPath(Database db) throws SQLException {
    db.run(
        "CREATE SCHEMA a",
        "CREATE SCHEMA b",
        "CREATE TABLE a.t (x INT PRIMARY KEY)",
        "CREATE TABLE b.t (y INT PRIMARY KEY)");
    Session session = Session.on(db.vendor());
    String setPath = db.target() == H2 ? "SET SCHEMA_SEARCH_PATH " : "SET search_path = ";

    assertThat(session.resolve("t")).isNull();
    session.run(setPath + "a, b");
    assertThat(session.key("T")).containsExactly("x");
    session.run(setPath + "b, a");
    assertThat(session.key("t")).containsExactly("y");
    session.connection().setSchema(session.resolve("a.t").schema());
    assertThat(session.key(db.name() + ".a.t")).containsExactly("x");
    assertThat(session.key("t")).containsExactly("x");
  }

  @DatabaseTest(POSTGRESQL)
  void aRoleChangesTheViewer(Database db) throws SQLException {
    String reader = db.withNewUser("SELECT", "item").user();
    Session session = Session.on(db.vendor());
    TableId before = session.resolve("item");

    session.run("SET ROLE " + reader);

    assertThat(session.resolve("item")).isNotEqualTo(before);
    assertThat(session.marks("item")).containsExactly(CANNOT_LOCK);
  }

  @DatabaseTest(H2)
  void followsASynonym(Database db) throws SQLException {
    db.run("CREATE SYNONYM alias FOR item");
    Session session = Session.on(db.vendor());

    assertThat(session.resolve("alias")).isNotNull().isEqualTo(session.resolve("item"));
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void theCatalogStartsNoTransactionAndNoSnapshot(Database db) throws SQLException {
    db.run(
        "CREATE TABLE line (id INT PRIMARY KEY, item INT, FOREIGN KEY (item) REFERENCES item (id))",
        "CREATE TABLE named (id VARCHAR(9) PRIMARY KEY)",
        "CREATE VIEW seen AS SELECT * FROM item");
    Session session = Session.on(db.vendorTransaction());
    session.connection().setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);

    session.dialect().syntax("SELECT \"a\"");
    session.dialect().readsFreely(false);
    session.resolve("nothing");

    session.locks().take("gate", 0);
    session.locks().releaseAll();
    for (String table : List.of("item", "line", "seen")) {
      session.dialect().catalog().describe(session.resolve(table));
      session.undo(table);
    }

    assertThat(session.dialect().isIdle(false, true)).isTrue();
    session.facts("item");
    session.rank("named", "b", "a");
    db.run("UPDATE item SET n = 7");
    assertThat(Sql.number(session.connection(), "SELECT n FROM item")).isEqualTo(7);
  }
}
