package dev.lockstep.it.dialect;

import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.schema.Undo;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;

/** Which triggers a rollback undoes, told from their code. */
class TriggerReachTest {
  private Session session;

  @BeforeEach
  void createTables(Database db) throws SQLException {
    db.run(
        "CREATE TABLE item (id INT PRIMARY KEY, n INT, changed TIMESTAMP NULL)",
        "CREATE TABLE audit (id INT, who VARCHAR(99))");
    session = Session.on(db.vendor());
  }

  @DatabaseTest({MARIADB, MYSQL})
  void onInnoDbTheTablesThatABodyWritesAreFollowed(Database db) throws SQLException {
    db.run(
        "CREATE TABLE kept (id INT) ENGINE = MyISAM",
        "CREATE TABLE relay (id INT)",
        "CREATE TRIGGER relays AFTER INSERT ON relay FOR EACH ROW INSERT INTO kept VALUES (NEW.id)",
        "CREATE PROCEDURE note() INSERT INTO audit VALUES (0, '')");
    Map<String, Undo> bodies = new LinkedHashMap<>();
    bodies.put("SET NEW.changed = NOW()", Undo.INDIRECT);
    bodies.put("INSERT INTO audit VALUES (OLD.id, COALESCE(@who, CURRENT_USER()))", Undo.INDIRECT);
    bodies.put(
        """
        BEGIN DECLARE old_n INT DEFAULT 0;
          SELECT COUNT(*) INTO old_n FROM kept;
          IF (NEW.n <> OLD.n) THEN INSERT INTO audit (id, who) VALUES (NEW.id, REPLACE('a;', 'a', 'b'));
          ELSEIF (NEW.n > 0) THEN UPDATE audit SET who = 'INSERT INTO kept' WHERE id = NEW.id; END IF;
        END""",
        Undo.INDIRECT);
    bodies.put("BEGIN IF NEW.n > 5 THEN DELETE FROM kept; END IF; END", Undo.INCOMPLETE);
    bodies.put("INSERT INTO relay VALUES (NEW.id)", Undo.INCOMPLETE);
    bodies.put("SET @total = @total + NEW.n", Undo.INCOMPLETE);
    bodies.put("SET NEW.n = 1, @seen = 1", Undo.INCOMPLETE);
    bodies.put("DO GET_LOCK('a', 0)", Undo.INCOMPLETE);
    bodies.put("CALL note()", Undo.HIDDEN);
    bodies.put("SET NEW.n = own_function()", Undo.HIDDEN);
    for (Map.Entry<String, Undo> body : bodies.entrySet()) {
      db.run(
          "DROP TRIGGER IF EXISTS fires",
          "CREATE TRIGGER fires BEFORE UPDATE ON item FOR EACH ROW " + body.getKey());
      assertThat(session.undo("item")).as(body.getKey()).isEqualTo(body.getValue());
    }
  }

  @DatabaseTest(POSTGRESQL)
  void onPostgresTheNamesInAFunctionAreFollowed(Database db) throws SQLException {
    String builtSql = "EXECUTE 'INSERT INTO aud' || 'it VALUES (1)'";
    db.run("CREATE EXTENSION \"uuid-ossp\"");
    assertThat(undoOf(db, builtSql)).isEqualTo(Undo.INDIRECT);
    db.run(
        "CREATE EXTENSION dblink",
        "CREATE SCHEMA \"Far Away\"",
        "CREATE FOREIGN DATA WRAPPER nothing",
        "CREATE SERVER nowhere FOREIGN DATA WRAPPER nothing",
        "CREATE FOREIGN TABLE \"Far Away\".kept (id INT) SERVER nowhere",
        "CREATE FUNCTION relay() RETURNS text LANGUAGE sql AS $$ SELECT dblink_exec('x', 'y') $$",
        "CREATE TABLE checked (id INT CHECK (relay() <> ''))");

    assertThat(undoOf(db, "NEW.changed := now()")).isEqualTo(Undo.INDIRECT);
    assertThat(undoOf(db, "INSERT INTO audit VALUES (NEW.id, uuid_generate_v4())"))
        .isEqualTo(Undo.INDIRECT);
    for (String body :
        List.of(
            "PERFORM DBLINK_EXEC('x', 'y')",
            "PERFORM relay()",
            "INSERT INTO \"Far Away\".kept VALUES (1)",
            "INSERT INTO checked VALUES (1)",
            "PERFORM pg_advisory_lock(1)",
            builtSql)) {
      assertThat(undoOf(db, body)).as(body).isEqualTo(Undo.INCOMPLETE);
    }
    assertThat(session.undo("audit")).isEqualTo(Undo.PLAIN);
  }

  private Undo undoOf(Database db, String body) throws SQLException {
    db.run(
        "DROP FUNCTION IF EXISTS f CASCADE",
        "CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $b$ BEGIN "
            + body
            + "; RETURN NEW; END $b$",
        "CREATE TRIGGER fires BEFORE UPDATE ON item FOR EACH ROW EXECUTE FUNCTION f()");
    return session.undo("item");
  }
}
