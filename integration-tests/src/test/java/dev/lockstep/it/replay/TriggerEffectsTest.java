package dev.lockstep.it.replay;

import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.lockstep.internal.dialect.Dialects;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.schema.CatalogSource;
import dev.lockstep.internal.schema.TableId;
import dev.lockstep.internal.transaction.Refusal;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.GeneratedKeys;
import dev.lockstep.it.support.Sql;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A trigger's effects outside the transaction happen as often as on the vendor's driver. */
class TriggerEffectsTest {
  private static final String BUMP_WATCHED = "UPDATE watched SET n = n + 1 WHERE id = ?";
  private static final String DML = "SELECT, INSERT, UPDATE, DELETE";
  private static final List<List<Integer>> ROWS_1_2_3 = List.of(List.of(1), List.of(2), List.of(3));

  private Duel duel;
  private Database far;

  @BeforeEach
  void createTables(Database db) throws SQLException {
    duel = new Duel(db);
  }

  @DatabaseTest(except = {H2, DM8})
  void anAuditTriggerIsReplayed(Database db) throws Exception {
    onBump(db, "INSERT INTO note VALUES (NEW.id)");
    for (Database account : accounts(db)) {
      Connection app = account.lockstepTransaction();
      duel.begin();
      Duel.bump(app, 1);
      duel.loseAndHeal(app);
      app.commit();

      duel.assertRows(101, 0, 101, 0, 0);
      assertThat(duel.notes()).containsExactly(1L, 3L);
    }
  }

  @DatabaseTest(except = {H2, DM8})
  void soIsOneInABatch(Database db) throws Exception {
    onBump(db, "INSERT INTO note VALUES (NEW.id)");
    for (Database account : accounts(db)) {
      Connection app = account.withSettings("order=false").lockstepTransaction();
      duel.begin();
      assertThat(duel.loseWithin(() -> Sql.batch(app, Duel.BUMP, ROWS_1_2_3)))
          .containsExactly(1, 1, 1);
      app.commit();

      duel.assertRows(101, 1, 101, 0, 0);
      assertThat(duel.notes()).containsExactly(1L, 2L, 3L);
    }
  }

  /** The account may not touch the audit table, whose key is drawn, and has read before it lost. */
  @DatabaseTest(except = {H2, DM8})
  void soAreAnUpdatedAtTriggerAndAnAuditOutOfTheAccountsReach(Database db) throws Exception {
    db.run(
        "ALTER TABLE item ADD updated_at TIMESTAMP NULL",
        "CREATE TABLE audit (id " + GeneratedKeys.column(db) + ", item INT)");
    String audit =
        "BEGIN IF NEW.n = OLD.n + 1 THEN INSERT INTO audit (item) VALUES (NEW.id); END IF;";
    if (db.target() == POSTGRESQL) {
      db.run(
          "CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql"
              + " AS $$ BEGIN NEW.updated_at := now(); RETURN NEW; END $$",
          "CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER"
              + (" AS $$ " + audit + " RETURN NEW; END $$"),
          "CREATE TRIGGER stamps BEFORE UPDATE ON item FOR EACH ROW EXECUTE FUNCTION stamp()",
          "CREATE TRIGGER audits AFTER UPDATE ON item FOR EACH ROW EXECUTE FUNCTION audit()");
    } else {
      db.run(
          "CREATE TRIGGER stamps BEFORE UPDATE ON item FOR EACH ROW SET NEW.updated_at = NOW()",
          "CREATE TRIGGER audits AFTER UPDATE ON item FOR EACH ROW " + audit + " END");
    }
    List<Database> accounts = new ArrayList<>(accounts(db).subList(0, 2));
    accounts.add(duel.way().withNewUser("SELECT, UPDATE", "item"));
    for (Database account : accounts) {
      db.run("DELETE FROM audit");
      Connection app = account.lockstepTransaction();
      duel.begin();
      assertThat(Sql.number(app, "SELECT n FROM item WHERE id = 5")).isZero();
      Duel.bump(app, 1);
      duel.loseAndHeal(app);
      app.commit();

      duel.assertRows(101, 0, 101, 0, 0);
      assertThat(db.numbers("SELECT item FROM audit ORDER BY id")).containsExactly(1L, 3L);
      assertThat(db.numbers("SELECT id FROM item WHERE updated_at IS NOT NULL")).contains(1L, 3L);
    }
  }

  /** MariaDB's driver goes on with the batch, which wipes what the server said at the deadlock. */
  @DatabaseTest(except = {H2, DM8})
  void andWhenTheDeadlockComesInMidBatch(Database db) throws Exception {
    onBump(db, "INSERT INTO note VALUES (NEW.id)");
    List<Database> accounts = new ArrayList<>(accounts(db));
    if (db.target().isInnoDb()) {
      accounts.add(duel.way().withNewUser("SELECT, UPDATE", db.name() + ".item"));
    }
    List<List<Integer>> rows = List.of(List.of(1), List.of(2), List.of(3), List.of(4), List.of(5));
    for (Database account : accounts) {
      Connection app = account.withSettings("order=false").lockstepTransaction();
      duel.begin();
      assertThat(duel.loseWithin(() -> Sql.batch(app, Duel.BUMP, rows)))
          .containsExactly(1, 1, 1, 1, 1);
      app.commit();
      duel.assertRows(101, 1, 101, 1, 1);
      assertThat(duel.notes()).containsExactly(1L, 2L, 3L, 4L, 5L);
    }
  }

  @DatabaseTest({MARIADB, MARIADB_CJ})
  void theServerShowsWhetherAHiddenTriggerReachesAnotherEngine(Database db) throws Exception {
    far = Database.create(db.target());
    Database account = db.withNewUser(DML, db.name() + ".*");
    for (String engine : List.of("InnoDB", "MyISAM", "Aria", "MEMORY", "CSV")) {
      far.run(
          "CREATE OR REPLACE TABLE kept (id INT NOT NULL) ENGINE = " + engine,
          "CREATE OR REPLACE PROCEDURE keep() IF RAND() < 0 THEN INSERT INTO kept VALUES (1); END IF",
          "CREATE OR REPLACE TABLE relay (id INT)",
          "CREATE TRIGGER relays AFTER INSERT ON relay FOR EACH ROW CALL keep()");
      for (String event : List.of("BEFORE INSERT", "AFTER UPDATE", "AFTER DELETE")) {
        db.run(
            "CREATE OR REPLACE TABLE watched (id INT PRIMARY KEY) PARTITION BY HASH (id) PARTITIONS 2",
            "CREATE TRIGGER t %s ON watched FOR EACH ROW INSERT INTO %s.relay VALUES (1)"
                .formatted(event, far.name()));
        try (Connection app = account.vendor()) {
          CatalogSource catalog = Dialects.of(new QueryRunner(app)).catalog();
          assertThat(catalog.reachesOnlyTransactional(new TableId("", db.name(), "watched", false)))
              .as("%s, %s", engine, event)
              .isEqualTo(engine.equals("InnoDB"));
        }
      }
      assertThat(far.numbers("SELECT id FROM relay")).isEmpty();
    }
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void aWriteToMyIsamInAnotherSchemaIsNotRepeated(Database db) throws Exception {
    keepOnBump(db);
    for (Database account : accounts(db)) {
      for (boolean inBatch : List.of(false, true)) {
        Connection app = account.withSettings("order=false").lockstepTransaction();
        far.run("DELETE FROM kept");
        duel.begin();
        // InnoDB spares a transaction that has written to MyISAM, unless the other has too.
        Sql.run(duel.winner(), "INSERT INTO weight VALUES (0)");
        Sql.update(app, BUMP_WATCHED, 1);
        Duel.bump(app, 1);
        duel.challenge();

        Throwable failure =
            catchThrowable(
                inBatch
                    ? () -> Sql.batch(app, Duel.BUMP, List.of(List.of(3), List.of(9)))
                    : () -> Duel.bump(app, 3));

        Duel.assertRefused(failure, Refusal.NOT_TRANSACTIONAL);
        app.rollback();
        duel.assertOnlyWinner();
        assertThat(far.numbers("SELECT id FROM kept")).containsExactly(1L);
      }
    }
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void norIsItByWaitingForTheWinner(Database db) throws Exception {
    keepOnBump(db);
    Connection app = duel.way().withNewUser(DML, db.name() + ".*").lockstepTransaction();
    duel.begin();
    Sql.number(app, "SELECT n FROM item WHERE id = 5");
    Sql.run(duel.winner(), "UPDATE watched SET n = 100 WHERE id = 3");
    Duel.bump(app, 1);

    assertThat(duel.lose(() -> Sql.update(app, BUMP_WATCHED, 3))).isEqualTo(1);
    app.commit();

    duel.assertRows(101, 0, 100, 0, 0);
    assertThat(far.numbers("SELECT id FROM kept")).containsExactly(3L);
  }

  /** MySQL shows such an account no trigger, so every table may have one. */
  @DatabaseTest(MYSQL)
  void withNoTriggerAnAccountWithDmlAloneIsReplayedInEveryDriverMode(Database db) throws Exception {
    Database account = duel.way("order=false").withNewUser(DML, db.name() + ".*");
    List<List<Integer>> rows = List.of(List.of(1), List.of(2), List.of(3), List.of(4), List.of(5));
    for (String mode :
        List.of(
            "useServerPrepStmts=false",
            "useServerPrepStmts=true",
            "rewriteBatchedStatements=true")) {
      Connection app = account.withOptions(mode).lockstepTransaction();
      duel.begin();
      assertThat(duel.loseWithin(() -> Sql.batch(app, Duel.BUMP, rows))).as(mode).hasSize(5);
      app.commit();

      duel.assertRows(101, 1, 101, 1, 1);
    }
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void norIsItWhenARecipeUndoesAChunk(Database db) throws Exception {
    keepOnBump(db);
    for (Database account : accounts(db)) {
      for (String recipe : List.of("chunk-size=2", "isolate-failures=true")) {
        Connection app = account.withSettings(recipe).lockstepTransaction();
        far.run("DELETE FROM kept");

        assertThatThrownBy(
                () ->
                    Sql.batch(
                        app,
                        "UPDATE watched SET n = ? WHERE id = ?",
                        List.of(List.of(1, 2), List.of(-1, 1))))
            .isInstanceOf(BatchUpdateException.class);

        app.rollback();
        assertThat(far.numbers("SELECT id FROM kept")).as(recipe).containsExactly(2L);
      }
    }
  }

  /** Only a rewritten upsert is ordered in autocommit. */
  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void norIsItWhenAnAutocommitUpsertFails(Database db) throws Exception {
    keepOnBump(db);
    List<Connection> apps = new ArrayList<>();
    apps.add(db.withOptions("rewriteBatchedStatements=true").vendor());
    for (Database account : accounts(db)) {
      apps.add(account.withOptions("rewriteBatchedStatements=true").lockstep());
    }
    for (Connection app : apps) {
      far.run("DELETE FROM kept");

      assertThatThrownBy(
              () ->
                  Sql.batch(
                      app,
                      "INSERT INTO watched VALUES (?, ?) ON DUPLICATE KEY UPDATE n = VALUES(n)",
                      List.of(List.of(2, 1), List.of(1, -1))))
          .isInstanceOf(BatchUpdateException.class);

      assertThat(far.numbers("SELECT id FROM kept")).containsExactly(2L);
      assertThat(db.numbers("SELECT n FROM watched")).containsOnly(0L);
    }
  }

  @DatabaseTest(POSTGRESQL)
  void aWriteThroughDblinkIsNotRepeated(Database db) throws Exception {
    linkOnBump(db);
    Connection app = duel.app();
    duel.begin();
    Duel.bump(app, 1);

    Duel.assertRefused(duel.loseAndFail(app), Refusal.NOT_TRANSACTIONAL);

    app.rollback();
    duel.assertOnlyWinner();
    assertThat(db.numbers("SELECT id FROM kept")).containsExactly(1L);
  }

  @DatabaseTest(POSTGRESQL)
  void norIsItWhenAnAutocommitBatchFails(Database db) throws Exception {
    linkOnBump(db);
    for (Connection app : List.of(db.vendor(), db.lockstep())) {
      db.run("DELETE FROM kept");

      assertThatThrownBy(
              () ->
                  Sql.batch(
                      app,
                      "UPDATE item SET n = ? WHERE id = ?",
                      List.of(List.of(1, 2), List.of(-1, 1))))
          .isInstanceOf(BatchUpdateException.class);

      assertThat(db.numbers("SELECT id FROM kept")).containsExactly(2L);
    }
  }

  @DatabaseTest(POSTGRESQL)
  void norIsAnEffectOfADomainsCheckOrOfAnIndex(Database db) throws Exception {
    db.run(
        "CREATE SEQUENCE calls",
        "CREATE FUNCTION counted(n INT) RETURNS boolean IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN"
            + " IF n = 7 THEN PERFORM setval('calls', nextval('calls')); END IF; RETURN true; END $$",
        "CREATE DOMAIN watched AS INT CHECK (counted(VALUE))",
        "CREATE TABLE by_domain (n watched)",
        "CREATE TABLE by_index (n INT)",
        "CREATE INDEX ON by_index (counted(n))");
    for (String table : List.of("by_domain", "by_index")) {
      db.run("ALTER SEQUENCE calls RESTART");
      Connection app = duel.app();
      duel.begin();
      Sql.update(app, "INSERT INTO " + table + " VALUES (7)");
      Duel.bump(app, 1);

      Duel.assertRefused(duel.loseAndFail(app), Refusal.NOT_TRANSACTIONAL);

      app.rollback();
      duel.assertOnlyWinner();
      assertThat(db.number("SELECT last_value FROM calls")).isOne();
    }
  }

  @DatabaseTest(MYSQL)
  void aTriggerThatACascadeFiresIsNotRepeated(Database db) throws Exception {
    onCascade(db, "SET @fired = COALESCE(@fired, 0) + 1");
    for (Database account : accounts(db).subList(0, 2)) {
      for (String write : List.of("DELETE FROM top", "UPDATE top SET id = 2")) {
        Connection app = firingCascades(account, "ON");
        duel.begin();
        Sql.update(app, write);
        Duel.bump(app, 1);

        Duel.assertRefused(duel.loseAndFail(app), Refusal.NOT_TRANSACTIONAL);

        app.rollback();
        duel.assertOnlyWinner();
        assertThat(Sql.number(app, "SELECT @fired")).isOne();
      }
    }
  }

  @DatabaseTest(MYSQL)
  void itIsReplayedIfItOnlyWritesTables(Database db) throws Exception {
    onCascade(db, "INSERT INTO note VALUES (OLD.id)");
    for (Database account : accounts(db)) {
      Connection app = firingCascades(account, "ON");
      duel.begin();
      Sql.update(app, "UPDATE top SET id = id + 1");
      Duel.bump(app, 1);
      duel.loseAndHeal(app);
      app.commit();

      duel.assertRows(101, 0, 101, 0, 0);
      assertThat(duel.notes()).containsExactly(db.number("SELECT id - 1 FROM leaf"));
    }
  }

  @DatabaseTest(MYSQL)
  void andItDoesNotCountWhereCascadesFireNoTriggers(Database db) throws Exception {
    onCascade(db, "SET @fired = 1");
    Connection app = firingCascades(duel.way(), "OFF");
    duel.begin();
    Sql.update(app, "DELETE FROM top");
    Duel.bump(app, 1);
    duel.loseAndHeal(app);
    app.commit();

    duel.assertRows(101, 0, 101, 0, 0);
    assertThat(db.numbers("SELECT id FROM leaf")).isEmpty();
    assertThat(Sql.number(app, "SELECT @fired IS NULL")).isOne();
  }

  private static Connection firingCascades(Database account, String value) throws SQLException {
    return account
        .withOptions("sessionVariables=enable_cascade_triggers=" + value)
        .lockstepTransaction();
  }

  /** A write to {@code top} cascades through {@code middle} to {@code leaf}, which has triggers. */
  private static void onCascade(Database db, String action) throws SQLException {
    assumeFalse(
        db.strings("SHOW VARIABLES LIKE 'enable_cascade_triggers'").isEmpty(), "needs MySQL 9.7");
    String child =
        "CREATE TABLE %s (id INT PRIMARY KEY,"
            + " FOREIGN KEY (id) REFERENCES %s (id) ON DELETE CASCADE ON UPDATE CASCADE)";
    db.run(
        "CREATE TABLE top (id INT PRIMARY KEY)",
        child.formatted("middle", "top"),
        child.formatted("leaf", "middle"),
        "INSERT INTO top VALUES (1)",
        "INSERT INTO middle VALUES (1)",
        "INSERT INTO leaf VALUES (1)",
        "CREATE TRIGGER deleted AFTER DELETE ON leaf FOR EACH ROW " + action,
        "CREATE TRIGGER updated AFTER UPDATE ON leaf FOR EACH ROW " + action);
  }

  /** An administrator, an owner of the schema, and an account with DML alone. */
  private List<Database> accounts(Database db) throws SQLException {
    String tables = db.target().isInnoDb() ? db.name() + ".*" : "ALL TABLES IN SCHEMA public";
    return List.of(
        duel.way(), duel.way().withNewUser("ALL", tables), duel.way().withNewUser(DML, tables));
  }

  /**
   * A statement that waits for a row holds its trigger's MyISAM table, so the winner's has none.
   */
  private void keepOnBump(Database db) throws SQLException {
    far = Database.create(db.target());
    far.run("CREATE TABLE kept (id INT) ENGINE = MyISAM");
    db.run(
        "CREATE TABLE watched (id INT PRIMARY KEY, n INT CHECK (n >= 0))",
        "CREATE TABLE weight (n INT) ENGINE = MyISAM",
        "INSERT INTO watched SELECT * FROM item",
        "CREATE TRIGGER keeps AFTER UPDATE ON watched FOR EACH ROW IF NEW.n = OLD.n + 1"
            + " THEN INSERT INTO "
            + far.name()
            + ".kept VALUES (NEW.id); END IF");
  }

  /**
   * An open transaction that has fired the trigger would keep the other schema from being dropped.
   */
  @AfterEach
  void dropOtherSchema(Database db) throws SQLException {
    if (far != null) {
      for (long session : db.sessions()) {
        db.kill(session);
      }
      far.close();
    }
  }

  private static void linkOnBump(Database db) throws SQLException {
    String link =
        "host=127.0.0.1 port=%s dbname=%s user=%s password=%s"
            .formatted(db.strings("SHOW port").get(0), db.name(), db.user(), db.password());
    db.run("CREATE EXTENSION dblink", "CREATE TABLE kept (id INT)");
    onBump(db, "PERFORM dblink_exec('" + link + "', 'INSERT INTO kept VALUES (' || NEW.id || ')')");
  }

  /**
   * Adds a trigger that acts when a row grows by one: the application's writes, not the winner's.
   */
  private static void onBump(Database db, String action) throws SQLException {
    String body = "BEGIN IF NEW.n = OLD.n + 1 THEN " + action + "; END IF; ";
    if (db.target() == POSTGRESQL) {
      db.run(
          "CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$ "
              + body
              + "RETURN NEW; END $$");
    }
    db.run(
        "CREATE TRIGGER fires AFTER UPDATE ON item FOR EACH ROW "
            + (db.target() == POSTGRESQL ? "EXECUTE FUNCTION f()" : body + "END"));
  }
}
