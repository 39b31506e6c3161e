package dev.lockstep.it.order;

import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;

/**
 * Checks, domains, generated columns and indexes whose code reads other rows see the writes in the
 * caller's order. In each case another process adds the code after Lockstep has sorted a batch.
 */
class RowCodeTest {
  private static final String SET = "UPDATE item SET n = ? WHERE id = ?";

  /** Only one row may be above zero. Sorted, this batch would give up row 1 first, and succeed. */
  private static final List<List<Integer>> TAKE_THEN_GIVE_UP =
      List.of(List.of(5, 2), List.of(0, 1));

  @BeforeEach
  void createTable(Database db) throws SQLException {
    db.run(
        "CREATE TABLE item (id INT PRIMARY KEY, n INT CHECK (n >= 0))",
        "INSERT INTO item VALUES (1, 0), (2, 0)");
    if (db.target() == POSTGRESQL) {
      db.run(
          "CREATE FUNCTION is_free(wanted INT) RETURNS boolean IMMUTABLE LANGUAGE plpgsql AS"
              + " 'BEGIN RETURN wanted < 5 OR public.nobody_has_it(); END'",
          "CREATE FUNCTION nobody_has_it() RETURNS boolean LANGUAGE sql AS"
              + " 'SELECT NOT EXISTS (SELECT FROM public.item WHERE n = 1)'");
    }
  }

  @DatabaseTest(POSTGRESQL)
  void aCheckThatCallsAFunction(Database db) throws SQLException {
    assertFailsAsGiven(db, "ALTER TABLE item ADD CHECK (is_free(n)) NOT VALID");
  }

  @DatabaseTest(POSTGRESQL)
  void aCheckThatTakesThePlaceOfAnother(Database db) throws SQLException {
    assertFailsAsGiven(db, "ALTER TABLE item DROP CONSTRAINT item_n_check, ADD CHECK (is_free(n))");
  }

  @DatabaseTest(POSTGRESQL)
  void aCheckThatUsesAnOperator(Database db) throws SQLException {
    db.run("CREATE OPERATOR ### (RIGHTARG = int, PROCEDURE = is_free)");
    assertFailsAsGiven(db, "ALTER TABLE item ADD CHECK (### n)");
  }

  @DatabaseTest(POSTGRESQL)
  void aCheckThatRunsAQueryThroughABuiltInFunction(Database db) throws SQLException {
    assertIsNoLongerSorted(
        db, "ALTER TABLE item ADD CHECK (table_to_xml('item', true, true, '') IS NOT NULL)");
  }

  @DatabaseTest(POSTGRESQL)
  void aCheckThatCastsToADomain(Database db) throws SQLException {
    db.run("CREATE DOMAIN seat AS INT CHECK (is_free(VALUE))");
    assertFailsAsGiven(db, "ALTER TABLE item ADD CHECK (CAST(n AS seat) IS NOT NULL)");
  }

  @DatabaseTest(POSTGRESQL)
  void aCheckOnOnePartition(Database db) throws SQLException {
    db.run(
        "DROP TABLE item",
        "CREATE TABLE item (id INT PRIMARY KEY, n INT) PARTITION BY RANGE (id)",
        "CREATE TABLE part PARTITION OF item DEFAULT",
        "INSERT INTO item VALUES (1, 0), (2, 0)");
    assertFailsAsGiven(db, "ALTER TABLE part ADD CHECK (is_free(n))");
  }

  @DatabaseTest(POSTGRESQL)
  void aCheckOnTheDomainBeneathAColumnsDomain(Database db) throws SQLException {
    db.run(
        "CREATE DOMAIN amount AS INT CHECK (VALUE >= 0)",
        "CREATE DOMAIN seat AS amount",
        "ALTER TABLE item ALTER n TYPE seat");
    assertFailsAsGiven(db, "ALTER DOMAIN amount ADD CHECK (is_free(VALUE)) NOT VALID");
  }

  @DatabaseTest(POSTGRESQL)
  void aColumnThatIsGivenADomain(Database db) throws SQLException {
    db.run("CREATE DOMAIN seat AS INT");
    assertFailsAsGiven(
        db,
        "ALTER TABLE item ALTER n TYPE seat",
        "ALTER DOMAIN seat ADD CHECK (is_free(VALUE)) NOT VALID");
  }

  @DatabaseTest(POSTGRESQL)
  void aDomainInsideAnArrayOfACompositeType(Database db) throws SQLException {
    db.run(
        "CREATE DOMAIN seat AS INT",
        "CREATE TYPE booking AS (place seat)",
        "ALTER TABLE item ADD bookings booking[]");
    assertIsNoLongerSorted(db, "ALTER DOMAIN seat ADD CHECK (is_free(VALUE)) NOT VALID");
  }

  @DatabaseTest(POSTGRESQL)
  void anIndexOnAnExpression(Database db) throws SQLException {
    assertFailsAsGiven(db, "CREATE INDEX ON item ((1 / CAST(is_free(n) AS INT)))");
  }

  @DatabaseTest(POSTGRESQL)
  void thePredicateOfAnIndex(Database db) throws SQLException {
    assertFailsAsGiven(db, "CREATE INDEX ON item (id) WHERE 1 / CAST(is_free(n) AS INT) = 1");
  }

  @DatabaseTest(POSTGRESQL)
  void aGeneratedColumn(Database db) throws SQLException {
    Wire app =
        sortingBefore(
            db, "ALTER TABLE item ADD free boolean GENERATED ALWAYS AS (is_free(n)) STORED");

    Sql.batch(app.connection, SET, TAKE_THEN_GIVE_UP);
    app.connection.commit();

    assertThat(db.numbers("SELECT id FROM item WHERE NOT free")).containsExactly(2L);
  }

  @DatabaseTest(H2)
  void aCheckWithASubquery(Database db) throws SQLException {
    assertFailsAsGiven(
        db,
        "ALTER TABLE item ADD CHECK (n < 5 OR NOT EXISTS (SELECT 1 FROM item o WHERE o.n = 1))");
  }

  @DatabaseTest(H2)
  void aJavaFunctionInADomainOrAGeneratedColumn(Database db) throws SQLException {
    db.run(
        "CREATE ALIAS bits DETERMINISTIC FOR 'java.lang.Integer.bitCount'",
        "CREATE DOMAIN seat AS INT CHECK (bits(VALUE) < 9)");
    for (String column : List.of("seat", "INT GENERATED ALWAYS AS (bits(n))")) {
      db.run("ALTER TABLE item DROP COLUMN IF EXISTS extra");
      assertIsNoLongerSorted(db, "ALTER TABLE item ADD extra " + column);
    }
  }

  @DatabaseTest({POSTGRESQL, H2})
  void ordinaryCodeIsStillSorted(Database db) throws SQLException {
    db.run(
        "CREATE DOMAIN code AS VARCHAR(9) CHECK (CHAR_LENGTH(VALUE) > 1)",
        "ALTER TABLE item ADD code code",
        "ALTER TABLE item ADD made TIMESTAMP CHECK (made <= CURRENT_TIMESTAMP)",
        "ALTER TABLE item ADD CHECK (n IN (0, 1, 5) AND ABS(n) BETWEEN 0 AND 9 AND code LIKE 'a%')");
    if (db.target() == POSTGRESQL) {
      db.run(
          "CREATE EXTENSION citext",
          "CREATE TYPE mood AS ENUM ('glad', 'sad')",
          "ALTER TABLE item ADD mail citext CHECK (mail <> ''), ADD mood mood CHECK (mood <> 'sad')",
          "CREATE INDEX ON item (lower(code)) WHERE n > 0",
          "CREATE TABLE other (n INT CHECK (is_free(n)))");
    }
    String stored = db.target() == H2 ? "" : " STORED";
    Wire app =
        sortingBefore(db, "ALTER TABLE item ADD twice INT GENERATED ALWAYS AS (n * 2)" + stored);

    Sql.batch(app.connection, SET, TAKE_THEN_GIVE_UP);
    app.connection.commit();

    assertThat(app.sorted()).isTrue();
    assertThat(db.numbers("SELECT twice FROM item ORDER BY id")).containsExactly(0L, 10L);
  }

  @DatabaseTest(POSTGRESQL)
  void soIsADeleteWhichRunsNoSuchCode(Database db) throws SQLException {
    Wire app = sortingBefore(db, "ALTER TABLE item ADD CHECK (is_free(n))");

    Sql.batch(app.connection, "DELETE FROM item WHERE id = ?", List.of(List.of(2), List.of(1)));

    assertThat(app.sorted()).isTrue();
  }

  private static void assertFailsAsGiven(Database db, String... ddl) throws SQLException {
    Wire app = sortingBefore(db, ddl);
    for (Connection connection : List.of(db.vendorTransaction(), app.connection)) {
      assertThatThrownBy(() -> Sql.batch(connection, SET, TAKE_THEN_GIVE_UP))
          .isInstanceOf(BatchUpdateException.class);
      connection.rollback();
    }
    assertThat(app.locks()).as("the rows are still locked in key order").isNotEmpty();
    assertThat(db.numbers("SELECT n FROM item ORDER BY id")).containsExactly(1L, 0L);
  }

  private static void assertIsNoLongerSorted(Database db, String ddl) throws SQLException {
    Wire app = sortingBefore(db, ddl);
    Sql.batch(app.connection, SET, TAKE_THEN_GIVE_UP);
    app.connection.commit();
    assertThat(app.sorted()).isFalse();
    assertThat(app.locks()).isNotEmpty();
  }

  /** A connection that sorted a batch, which gave row 1 the value 1, before this DDL ran. */
  private static Wire sortingBefore(Database db, String... ddl) throws SQLException {
    Wire app = new Wire(db, false);
    Sql.batch(app.connection, SET, List.of(List.of(0, 2), List.of(1, 1)));
    app.connection.commit();
    assertThat(app.sorted()).isTrue();
    db.run(ddl);
    app.clear();
    return app;
  }
}
