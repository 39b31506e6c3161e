package dev.lockstep.it.replay;

import static dev.lockstep.it.replay.Duel.assertRefused;
import static dev.lockstep.it.replay.Duel.bump;
import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.transaction.Refusal;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Deadlocks;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;

/** After a deadlock, healed or not, the session's values agree with what the application saw. */
class SessionValuesTest {
  private static final String DEFAULT_ID = "INSERT INTO parent (n) VALUES (0)";

  private Duel duel;
  private String next;
  private String current;

  @BeforeEach
  void createTables(Database db) throws SQLException {
    duel = new Duel(db);
    next = db.target() == POSTGRESQL ? "nextval('ids')" : "NEXT VALUE FOR ids";
    current = db.target().isInnoDb() ? "SELECT lastval(ids)" : "SELECT currval('ids')";
  }

  private void createParent(Database db) throws SQLException {
    db.run(
        "CREATE SEQUENCE ids",
        "CREATE TABLE parent (id BIGINT DEFAULT (" + next + ") PRIMARY KEY, n INT)");
  }

  @DatabaseTest({POSTGRESQL, MARIADB, MARIADB_CJ, H2})
  void aDrawAfterAWriteThatDrewKeepsItsCurrentValue(Database db) throws Exception {
    createParent(db);
    for (String write :
        List.of(
            DEFAULT_ID,
            "INSERT INTO parent VALUES (DEFAULT, 0)",
            "INSERT INTO parent (n) SELECT 0",
            "INSERT INTO note VALUES (" + next + ")")) {
      assertThat(loseAfterDraw(db.vendorTransaction(), write)).matches(Deadlocks::isDeadlock);
      assertRefused(loseAfterDraw(duel.app(), write), Refusal.SEQUENCE_ORDER);
    }
  }

  @DatabaseTest({POSTGRESQL, MARIADB})
  void aTriggerOrADefaultMayUseTheSequenceUnseen(Database db) throws Exception {
    createParent(db);
    db.run("CREATE TABLE watched (n INT)");
    if (db.target() == POSTGRESQL) {
      db.run(
          "CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN "
              + DEFAULT_ID
              + "; RETURN NULL; END'",
          "CREATE TRIGGER audit AFTER INSERT ON watched FOR EACH ROW EXECUTE FUNCTION audit()",
          "CREATE TABLE child (parent BIGINT DEFAULT currval('ids'), n INT)");
      Connection app = duel.app();
      Sql.number(app, "SELECT " + next);
      assertRefused(loseAfterDraw(app, "INSERT INTO child (n) VALUES (0)"), Refusal.SEQUENCE_ORDER);
    } else {
      db.run("CREATE TRIGGER audit AFTER INSERT ON watched FOR EACH ROW " + DEFAULT_ID);
    }
    assertRefused(
        loseAfterDraw(duel.app(), "INSERT INTO watched VALUES (0)"), Refusal.SEQUENCE_ORDER);
  }

  @DatabaseTest({POSTGRESQL, MARIADB, H2})
  void aDefaultThatReadsTheCurrentValueWouldGetALaterOne(Database db) throws Exception {
    createParent(db);
    db.run(
        "CREATE TABLE child (parent BIGINT DEFAULT ("
            + current.substring("SELECT ".length())
            + "), n INT)");
    Connection app = duel.app();
    duel.begin();
    Sql.update(app, "INSERT INTO parent VALUES (?, 0)", Sql.number(app, "SELECT " + next));
    Sql.run(app, "INSERT INTO child (n) VALUES (0)", DEFAULT_ID);
    bump(app, 1);

    assertRefused(duel.loseAndFail(app), Refusal.SESSION_STATE);
    app.commit();
    duel.assertOnlyWinner();
    assertThat(db.numbers("SELECT parent FROM child")).isEmpty();
  }

  private Throwable loseAfterDraw(Connection app, String write) throws Exception {
    duel.begin();
    Sql.run(app, write);
    long drawn = Sql.number(app, "SELECT " + next);
    bump(app, 1);
    Throwable failure = duel.loseAndFail(app);
    app.rollback();
    assertThat(Sql.number(app, current)).as(write).isEqualTo(drawn);
    app.rollback();
    duel.assertOnlyWinner();
    return failure;
  }

  /** As Hibernate does with a flush between two persists, on a table whose id has a default. */
  @DatabaseTest({POSTGRESQL, MARIADB, MARIADB_CJ, H2})
  void drawsBetweenInsertsThatGiveTheirIdsHeal(Database db) throws Exception {
    createParent(db);
    Connection app = duel.app();
    duel.begin();
    for (int i = 0; i < 3; i++) {
      Sql.update(
          app, "INSERT INTO parent (n, id) VALUES (0, ?)", Sql.number(app, "SELECT " + next));
      bump(app, 1);
    }
    duel.loseAndHeal(app);
    assertThat(Sql.number(app, current)).isEqualTo(3);
    app.commit();

    duel.assertRows(103, 0, 101, 0, 0);
    assertThat(db.numbers("SELECT id FROM parent ORDER BY id")).containsExactly(1L, 2L, 3L);
  }

  @DatabaseTest({POSTGRESQL, MARIADB, MARIADB_CJ, H2})
  void aDefaultIdAfterTheLastDrawHealsAndIsTheCurrentValue(Database db) throws Exception {
    createParent(db);
    Connection app = duel.app();
    duel.begin();
    Sql.number(app, "SELECT " + next);
    Sql.run(app, DEFAULT_ID);
    bump(app, 1);
    duel.loseAndHeal(app);
    long parent = Sql.number(app, current);
    app.commit();

    assertThat(db.numbers("SELECT id FROM parent")).containsExactly(parent);
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void theLastInsertIdIsThatOfTheRowThatStands(Database db) throws Exception {
    db.run(RefusedTest.generatedKeyTable(db));
    Connection app = duel.app();
    duel.begin();
    Sql.run(app, "INSERT INTO keyed (n) VALUES (1)");
    bump(app, 1);
    duel.loseAndHeal(app);
    assertThat(Sql.number(app, "SELECT ROW_COUNT()")).isEqualTo(1);
    long key = Sql.number(app, "SELECT LAST_INSERT_ID()");
    app.commit();

    assertThat(db.numbers("SELECT id FROM keyed")).containsExactly(key);
  }

  @DatabaseTest(POSTGRESQL)
  void aDrawThatIsStillBeingFetchedIsAnOpenCursor(Database db) throws Exception {
    createParent(db);
    Connection app = duel.app();
    duel.begin();
    Statement draw = app.createStatement();
    draw.setFetchSize(1);
    String sql = "SELECT " + next + " FROM generate_series(1, 3)";
    draw.executeQuery(sql).close();
    bump(app, 1);
    duel.loseAndHeal(app);
    app.commit();
    duel.assertRows(101, 0, 101, 0, 0);

    duel.begin();
    assertThat(draw.executeQuery(sql).next()).isTrue();
    bump(app, 1);
    assertRefused(duel.loseAndFail(app), Refusal.OPEN_CURSOR);
    duel.assertOnlyWinner();
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void aKeySetInAnEarlierTransactionIsUsedUp(Database db) throws Exception {
    db.run(RefusedTest.generatedKeyTable(db));
    refusedAfter("SET insert_id = 70", "INSERT INTO keyed (n) VALUES (1)");
  }

  @DatabaseTest(except = DM8)
  void aSeedSetInAnEarlierTransactionIsUsedUp(Database db) throws Exception {
    refusedAfter(
        switch (db.target()) {
          case POSTGRESQL -> "SELECT setseed(0.5)";
          case H2 -> "SELECT RAND(5)";
          default -> "SET rand_seed1 = 5, rand_seed2 = 7";
        },
        "INSERT INTO note VALUES (1000 * " + (db.target() == POSTGRESQL ? "random())" : "RAND())"));
  }

  private void refusedAfter(String setting, String use) throws Exception {
    Connection app = duel.app();
    Sql.run(app, setting);
    app.commit();
    duel.begin();
    Sql.run(app, use);
    bump(app, 1);
    assertRefused(duel.loseAndFail(app), Refusal.SESSION_STATE);
    app.commit();
    duel.assertOnlyWinner();

    duel.begin();
    bump(app, 1);
    duel.loseAndHeal(app);
    app.commit();
    duel.assertRows(101, 0, 101, 0, 0);
  }
}
