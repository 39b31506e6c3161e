package dev.lockstep.it.gate;

import static dev.lockstep.it.gate.Gates.increment;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Topology.GALERA;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Deadlocks;
import dev.lockstep.it.support.LogCapture;
import dev.lockstep.it.support.Sql;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;

/**
 * A transaction writes a note, takes one more step, and commits. Another node overwrites the note
 * just ahead of the first command that follows it, then in another run ahead of the second, and so
 * on. Whichever command hears of that, the transaction must fail as a deadlock or commit whole.
 */
class GaleraSweepTest {
  private static final String BUMP = "UPDATE item SET n = n + 1 WHERE id = ?";
  private static final String RIVAL = "UPDATE note SET n = n + 100 WHERE id = 1";
  private static final String LOST = "lost";
  private static final String ROWS =
      "SELECT 'note', id, n FROM note UNION ALL SELECT 'item', id, n FROM item"
          + " UNION ALL SELECT 'tag', id, n FROM tag ORDER BY 1, 2";

  /** Returns what the application was shown. */
  private interface Step {
    Object take(Connection app) throws SQLException;
  }

  /** One run: the commands after the note, what the application saw, and the rows that it left. */
  private record Run(List<String> commands, String shown, List<String> rows) {}

  private GaleraNodes nodes;

  @BeforeEach
  void createTables(Database db) throws SQLException {
    db.run(
        "CREATE TABLE note (id INT PRIMARY KEY, n INT)",
        "CREATE TABLE item (id INT PRIMARY KEY, n INT CHECK (n >= 0), owner INT, KEY (owner))",
        "CREATE TABLE tag (id VARCHAR(9) PRIMARY KEY, n INT)",
        "CREATE TABLE owner (id INT PRIMARY KEY)",
        "INSERT INTO owner VALUES (1), (2)");
    nodes = new GaleraNodes(db);
  }

  @DatabaseTest(
      value = {MARIADB, MARIADB_CJ},
      topology = GALERA)
  void theVendorsDriverFailsWhicheverCommandHears(Database db) throws Exception {
    Step step = bumps(3, 1, 2);
    int commands = run(db, false, step, -1).commands.size();
    assertThat(commands).isGreaterThan(3);
    for (int at = 0; at < commands; at++) {
      Run run = run(db, false, step, at);

      assertThat(run.shown).as(run.commands.get(at)).isEqualTo(LOST);
      assertThat(run.rows).isEqualTo(onlyTheRival());
    }
  }

  @DatabaseTest(
      value = {MARIADB, MARIADB_CJ},
      topology = GALERA)
  void atANamedGate(Database db) throws Exception {
    sweep(db.withSettings("table.item.gate=items"), app -> Sql.update(app, BUMP, 2), "GET_LOCK");
  }

  @DatabaseTest(
      value = {MARIADB, MARIADB_CJ},
      topology = GALERA)
  void inAFusedBatchAndItsCheckForDdl(Database db) throws Exception {
    sweep(db, bumps(3, 1, 2), "SHOW CREATE TABLE", "TRIGGERS", "SAVEPOINT", " IN (", "COMMIT");
  }

  @DatabaseTest(
      value = {MARIADB, MARIADB_CJ},
      topology = GALERA)
  void inAFusedBatchThatIsUndone(Database db) throws Exception {
    sweep(db, bumps(3, 9, 2), "ROLLBACK TO");
  }

  @DatabaseTest(
      value = {MARIADB, MARIADB_CJ},
      topology = GALERA)
  void inASortedBatch(Database db) throws Exception {
    sweep(db.withSettings("fuse=false"), bumps(3, 1, 2), "TRIGGERS");
  }

  @DatabaseTest(
      value = {MARIADB, MARIADB_CJ},
      topology = GALERA)
  void inABatchOfInserts(Database db) throws Exception {
    Step inserts = batch("INSERT INTO tag VALUES (?, 1)", each("x", "y"));
    sweep(db.withOptions("socketTimeout=20000"), inserts, "SAVEPOINT");
  }

  /** The server can lose an abort that comes during a prepare, which no relay can stage. */
  @DatabaseTest(
      value = {MARIADB, MARIADB_CJ},
      topology = GALERA)
  void whereTheServerPreparesLockstepSendsNothing(Database db, LogCapture log) throws Exception {
    Database way = db.withOptions("useServerPrepStmts=true").withSettings("table.item.gate=items");
    Run vendors = run(way, false, bumps(3, 1, 2), -1);

    Run run = run(way, true, bumps(3, 1, 2), -1);

    assertThat(run.commands).hasSameSizeAs(vendors.commands);
    assertThat(run.rows).isEqualTo(vendors.rows);
    assertThat(log.warnings()).singleElement().asString().contains("useServerPrepStmts=false");
  }

  @DatabaseTest(
      value = {MARIADB, MARIADB_CJ},
      topology = GALERA)
  void inOneThatFailsAndIsSentAgain(Database db) throws Exception {
    String sql = "UPDATE item SET n = ? WHERE id = ?";
    sweep(db, batch(sql, List.of(List.of(1, 3), List.of(-1, 1), List.of(1, 2))), "ROLLBACK TO");
  }

  @DatabaseTest(
      value = {MARIADB, MARIADB_CJ},
      topology = GALERA)
  void whileTextKeysAreRanked(Database db) throws Exception {
    sweep(
        db.withSettings("fuse=false"),
        batch("UPDATE tag SET n = n + 1 WHERE id = ?", each("b", "é", "A")),
        "WITH v");
  }

  @DatabaseTest(
      value = {MARIADB, MARIADB_CJ},
      topology = GALERA)
  void whileRowsAreLockedAhead(Database db) throws Exception {
    db.run("CREATE TRIGGER t BEFORE UPDATE ON item FOR EACH ROW SET NEW.n = NEW.n * 2");
    sweep(db.withSettings("fuse=false"), bumps(3, 1, 2), "FOR UPDATE");
  }

  @DatabaseTest(
      value = {MARIADB, MARIADB_CJ},
      topology = GALERA)
  void whileAParentIsLocked(Database db) throws Exception {
    sweep(db.withSettings("table.item.parent=owner(owner)"), bumps(3, 1), "owner");
  }

  @DatabaseTest(
      value = {MARIADB, MARIADB_CJ},
      topology = GALERA)
  void whileKeysAreResolved(Database db) throws Exception {
    sweep(
        db.withoutSnapshotIsolation().withSettings("table.item.resolve-keys=true"),
        app ->
            List.of(
                Sql.number(app, "SELECT COUNT(*) FROM owner"),
                Sql.update(app, "UPDATE item SET n = n + 1 WHERE owner = ?", 1)),
        "FOR UPDATE");
  }

  @DatabaseTest(
      value = {MARIADB, MARIADB_CJ},
      topology = GALERA)
  void whileLoadedRowsAreLocked(Database db) throws Exception {
    sweep(
        db.withoutSnapshotIsolation().withSettings("table.item.lock-loaded=true"),
        app ->
            List.of(
                Sql.strings(app, "SELECT id, n FROM item WHERE id IN (?, ?) ORDER BY id", 1, 3),
                Sql.update(app, BUMP, 3),
                Sql.update(app, BUMP, 1)),
        "FOR UPDATE");
  }

  @DatabaseTest(
      value = {MARIADB, MARIADB_CJ},
      topology = GALERA)
  void whileTheSessionsModesAreRead(Database db) throws Exception {
    sweep(
        db,
        app -> Sql.update(app, "UPDATE tag SET n = LENGTH('\\\\') WHERE id = ?", "b"),
        "@@sql_mode");
  }

  /** MariaDB gives this error for a deadlock too, so Lockstep asks which it was. */
  @DatabaseTest(
      value = {MARIADB, MARIADB_CJ},
      topology = GALERA)
  void whileAnExhaustedKeyIsLookedInto(Database db) throws Exception {
    db.run(
        "CREATE TABLE ticket (id BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY, n INT)"
            + " AUTO_INCREMENT = 18446744073709551615");
    Step insert = batch("INSERT INTO ticket (n) VALUES (?)", each(1));
    sweep(db, app -> List.of(insert.take(app), Sql.update(app, BUMP, 2)), "in_transaction");
  }

  /** The commands must include each of these texts, or the step no longer tests what it names. */
  private void sweep(Database db, Step step, String... texts) throws Exception {
    Run vendors = run(db, false, step, -1);
    List<String> commands = run(db, true, step, -1).commands;
    for (String text : texts) {
      assertThat(commands).as(text).anyMatch(command -> command.contains(text));
    }
    List<String> outcomes = new ArrayList<>();
    for (int at = 0; at < commands.size(); at++) {
      Run run = run(db, true, step, at);
      String place = "ahead of command " + at + " of " + run.commands;
      if (run.shown.equals(LOST)) {
        assertThat(run.rows).as(place).isEqualTo(onlyTheRival());
      } else {
        assertThat(run.shown).as(place).isEqualTo(vendors.shown);
        assertThat(run.rows).as(place).isEqualTo(vendors.rows);
      }
      outcomes.add(run.shown);
    }
    assertThat(outcomes).contains(vendors.shown);
    assertThat(db.advisoryLocks()).isEmpty();
  }

  /** A relay has a new port, so Lockstep knows nothing of the server and sends all that it can. */
  private Run run(Database db, boolean lockstep, Step step, int rivalAt) throws Exception {
    reset();
    List<String> commands = new CopyOnWriteArrayList<>();
    String shown;
    try (CommandRelay relay = new CommandRelay(db);
        Connection app =
            lockstep
                ? relay.database().lockstepTransaction()
                : relay.database().vendorTransaction()) {
      Sql.run(app, increment("note", 1));
      relay.watch(
          command -> {
            if (commands.size() == rivalAt) {
              nodes.runEverywhere(RIVAL);
            }
            commands.add(command);
          });
      try {
        shown = String.valueOf(step.take(app));
        app.commit();
      } catch (SQLException e) {
        if (!Deadlocks.isDeadlock(e)) {
          throw e;
        }
        app.rollback();
        shown = LOST;
      }
      relay.watch(command -> {});
    }
    if (rivalAt < 0 || rivalAt >= commands.size()) {
      nodes.runEverywhere(RIVAL);
    }
    return new Run(commands, shown, nodes.strings(ROWS));
  }

  private void reset() throws SQLException {
    nodes.runEverywhere(
        "REPLACE INTO note VALUES (1, 0)",
        "REPLACE INTO item VALUES (1, 0, 1), (2, 0, 1), (3, 0, 2)",
        "DELETE FROM tag",
        "INSERT INTO tag VALUES ('a', 0), ('b', 0), ('e', 0)");
  }

  private static List<String> onlyTheRival() {
    return List.of(
        "item|1|0", "item|2|0", "item|3|0", "note|1|100", "tag|a|0", "tag|b|0", "tag|e|0");
  }

  private static Step bumps(Object... ids) {
    return batch(BUMP, each(ids));
  }

  /** The application commits what a failed batch has applied, unless that was a deadlock. */
  private static Step batch(String sql, List<? extends List<?>> entries) {
    return app -> {
      try {
        return Arrays.toString(Sql.batch(app, sql, entries));
      } catch (BatchUpdateException e) {
        if (Deadlocks.isDeadlock(e)) {
          throw e;
        }
        return e.getErrorCode() + " " + Arrays.toString(e.getUpdateCounts());
      }
    };
  }

  private static List<List<Object>> each(Object... keys) {
    return Stream.of(keys).map(List::of).toList();
  }
}
