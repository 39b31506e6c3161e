package dev.lockstep.it.order;

import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.sql.SQLException;
import java.util.List;

/** The tactic follows the table that a name means now, as this user may see it. */
class TableFactsTest {
  private static final String SET_CODE = "UPDATE item SET code = ? WHERE id = ?";
  private static final String SORTABLE = " (id INT PRIMARY KEY, code INT)";
  private static final String UNSORTABLE = " (id INT PRIMARY KEY, code INT UNIQUE)";

  @DatabaseTest(except = {H2, DM8})
  void factsAreReadOnceAndSharedBetweenConnections(Database db) throws SQLException {
    db.run("CREATE TABLE item" + SORTABLE, "CREATE TABLE staging (n INT)");
    Wire first = Wire.unfused(db);
    assertThat(tactic(first)).isEqualTo("sort");
    List<String> cold = List.copyOf(first.texts());

    first.clear();
    Sql.batch(first.connection, SET_CODE, Items.ones(1, 2));
    first.connection.commit();
    assertThat(first.texts())
        .as("a batch that is in order")
        .isSubsetOf(SET_CODE, "SAVEPOINT lockstep_batch");

    Sql.run(db.lockstep(), "TRUNCATE TABLE staging");
    Wire second = Wire.unfused(db);
    assertThat(tactic(second)).isEqualTo("sort");
    String describes = db.target() == POSTGRESQL ? "format_type" : "SHOW CREATE";
    assertThat(second.texts().stream().filter(text -> text.contains(describes)).count())
        .isEqualTo(cold.stream().filter(text -> text.contains(describes)).count() - 1);
  }

  @DatabaseTest(except = DM8)
  void ddlOnAnyLockstepConnectionRefreshesThem(Database db) throws SQLException {
    db.run("CREATE TABLE item" + SORTABLE);
    Wire wire = Wire.unfused(db);
    assertThat(tactic(wire)).isEqualTo("sort");

    Sql.run(db.lockstep(), "CREATE UNIQUE INDEX by_code ON item (code)");
    assertThat(tactic(wire)).isEqualTo("lock ahead");
    Sql.run(wire.connection, "DROP TABLE item", "CREATE TABLE item (id INT, code INT)");
    assertThat(tactic(wire)).isEqualTo("pass");
  }

  @DatabaseTest(POSTGRESQL)
  void ddlThatIsRolledBackLeavesNoFacts(Database db) throws SQLException {
    db.run("CREATE TABLE item" + UNSORTABLE);
    Wire wire = Wire.unfused(db);
    Sql.run(wire.connection, "ALTER TABLE item DROP CONSTRAINT item_code_key");
    Sql.batch(wire.connection, SET_CODE, Items.ones(2, 1));
    assertThat(wire.sorted()).isTrue();

    wire.connection.rollback();

    assertThat(tactic(wire)).isEqualTo("lock ahead");
  }

  @DatabaseTest({POSTGRESQL, H2})
  void setSchemaAndItsSqlAreHonoured(Database db) throws SQLException {
    db.run(
        "CREATE TABLE item" + SORTABLE,
        "CREATE SCHEMA other",
        "CREATE TABLE other.item" + UNSORTABLE);
    boolean postgres = db.target() == POSTGRESQL;
    Wire wire = Wire.unfused(db);
    assertThat(tactic(wire)).isEqualTo("sort");

    wire.connection.setSchema(postgres ? "other" : "OTHER");
    assertThat(tactic(wire)).isEqualTo("lock ahead");
    Sql.run(wire.connection, postgres ? "SET search_path = public" : "SET SCHEMA public");
    assertThat(tactic(wire)).isEqualTo("sort");
    if (postgres) {
      Sql.run(wire.connection, "SELECT set_config('search_path', 'other', true)");
      assertThat(tactic(wire)).isEqualTo("lock ahead");
      assertThat(tactic(wire)).as("once the local setting has ended").isEqualTo("sort");
    }
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void setCatalogAndUseAreHonoured(Database db) throws SQLException {
    try (Database other = Database.create(db.target())) {
      db.run("CREATE TABLE item" + SORTABLE);
      other.run("CREATE TABLE item" + UNSORTABLE);
      Wire wire = Wire.unfused(db);
      assertThat(tactic(wire)).isEqualTo("sort");

      wire.connection.setCatalog(other.name());
      assertThat(tactic(wire)).isEqualTo("lock ahead");
      wire.connection.setCatalog(db.name());
      assertThat(tactic(wire)).isEqualTo("sort");
      Sql.run(wire.connection, "USE " + other.name());
      assertThat(tactic(wire)).isEqualTo("lock ahead");
    }
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL, POSTGRESQL})
  void aTemporaryTableThatShadowsTheRealOnePasses(Database db) throws SQLException {
    db.run("CREATE TABLE item" + SORTABLE);
    Wire wire = Wire.unfused(db);
    assertThat(tactic(wire)).isEqualTo("sort");

    Sql.run(wire.connection, "CREATE TEMPORARY TABLE item" + UNSORTABLE);
    assertThat(tactic(wire)).isEqualTo("pass");
    assertThat(tactic(Wire.unfused(db))).isEqualTo("sort");
    Sql.run(wire.connection, "DROP TABLE item");
    wire.connection.commit();
    assertThat(tactic(wire)).isEqualTo("sort");
  }

  @DatabaseTest(except = DM8)
  void aUserWithDmlPrivilegesOnTheTableIsOrdered(Database db) throws Exception {
    Items.createPlain(db, "item", 3);
    assertOrdered(db, db.withNewUser("SELECT, INSERT, UPDATE, DELETE", "item"));
  }

  @DatabaseTest(except = DM8)
  void aUserWithDmlPrivilegesOnTheSchemaIsOrdered(Database db) throws Exception {
    Items.createPlain(db, "item", 3);
    String all =
        switch (db.target()) {
          case POSTGRESQL -> "ALL TABLES IN SCHEMA public";
          case H2 -> "SCHEMA public";
          default -> db.name() + ".*";
        };
    assertOrdered(db, db.withNewUser("SELECT, INSERT, UPDATE, DELETE", all));
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void anIndexedColumnMayBeReferencedUntilTheUserSeesEveryForeignKey(Database db)
      throws SQLException {
    db.run("CREATE TABLE item" + SORTABLE, "CREATE INDEX by_code ON item (code)");
    Database blind = db.withNewUser("ALL", db.name() + ".*");
    Database seeing = db.withNewUser("ALL", db.name() + ".*");
    db.run(
        "GRANT %s ON *.* TO %s"
            .formatted(db.target() == MYSQL ? "REFERENCES" : "PROCESS", seeing.user()));

    assertThat(tactic(Wire.unfused(blind))).isEqualTo("lock ahead");
    assertThat(tactic(Wire.unfused(seeing))).isEqualTo("sort");
  }

  @DatabaseTest(POSTGRESQL)
  void rowLevelSecurityPasses(Database db) throws SQLException {
    db.run("CREATE TABLE item" + SORTABLE, "ALTER TABLE item ENABLE ROW LEVEL SECURITY");

    assertThat(tactic(new Wire(db.withNewUser("SELECT, UPDATE", "item"), false))).isEqualTo("pass");
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void aTableWithoutTransactionsPasses(Database db) throws SQLException {
    db.run("CREATE TABLE item" + SORTABLE + " ENGINE = MyISAM");

    assertThat(tactic(Wire.unfused(db))).isEqualTo("pass");
  }

  private static void assertOrdered(Database db, Database user) throws Exception {
    List<String> rows = List.of("id = 1", "id = 2", "id = 3");
    // MySQL hides triggers from such a user, and InnoDB's servers the foreign keys of other tables.
    if (db.target() != MYSQL) {
      new LockOrder(db)
          .add(
              Wire.unfused(user),
              "upsert",
              "item",
              rows,
              false,
              app -> Sql.batch(app, Items.upsert(db, "item"), Items.ones(3, 2, 1)))
          .check();
    }
    new LockOrder(db)
        .add(
            Wire.unfused(user),
            "update",
            "item",
            rows,
            db.target() == MYSQL,
            app -> Sql.batch(app, Items.ADD, Items.ones(3, 2, 1)))
        .check();
    new LockOrder(db)
        .add(
            Wire.unfused(user),
            "delete",
            "item",
            rows,
            db.target().isInnoDb(),
            app ->
                Sql.batch(
                    app,
                    "DELETE FROM item WHERE id = ?",
                    List.of(List.of(3), List.of(2), List.of(1))))
        .check();
    assertThat(db.number("SELECT COUNT(*) FROM item")).isZero();
  }

  private static String tactic(Wire wire) throws SQLException {
    wire.clear();
    Sql.batch(wire.connection, SET_CODE, Items.ones(2, 1));
    wire.connection.commit();
    return wire.sorted() ? "sort" : wire.locks().isEmpty() ? "pass" : "lock ahead";
  }
}
