package dev.lockstep.it.replay;

import static dev.lockstep.it.replay.Duel.assertRefused;
import static dev.lockstep.it.replay.Duel.bump;
import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static java.sql.Statement.RETURN_GENERATED_KEYS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.transaction.Refusal;
import dev.lockstep.it.support.Await;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Deadlocks;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.BeforeEach;

/** After a heal, rows hold the generated values that the application was shown. */
class KeptKeysTest {
  private static final String INSERT = "INSERT INTO keyed (n) VALUES (?)";

  private Database db;
  private Duel duel;

  /** Inserts rows with n = 1, 2 and so on, and returns the keys that it read. */
  private interface Insert {
    List<Long> run(Connection app) throws SQLException;
  }

  @BeforeEach
  void createTables(Database db) throws SQLException {
    this.db = db;
    duel = new Duel(db);
    db.run(RefusedTest.generatedKeyTable(db));
  }

  private static List<Long> keys(Statement insert) throws SQLException {
    List<Long> keys = new ArrayList<>();
    try (ResultSet rows = insert.getGeneratedKeys()) {
      while (rows.next()) {
        keys.add(rows.getLong(1));
      }
    }
    return keys;
  }

  private static Insert prepared(String sql, Object... values) {
    return app -> {
      try (PreparedStatement insert = app.prepareStatement(sql, RETURN_GENERATED_KEYS)) {
        for (int i = 0; i < values.length; i++) {
          insert.setObject(i + 1, values[i]);
        }
        insert.executeUpdate();
        return keys(insert);
      }
    };
  }

  private static Insert plain(String sql) {
    return app -> {
      try (Statement insert = app.createStatement()) {
        insert.executeUpdate(sql, RETURN_GENERATED_KEYS);
        return keys(insert);
      }
    };
  }

  private static Insert batch(int size) {
    return batch(INSERT, size);
  }

  private static Insert batch(String sql, int size) {
    return app -> {
      try (PreparedStatement insert = app.prepareStatement(sql, RETURN_GENERATED_KEYS)) {
        for (int n = 1; n <= size; n++) {
          insert.setInt(1, n);
          insert.addBatch();
        }
        assertThat(insert.executeBatch()).hasSize(size);
        return keys(insert);
      }
    };
  }

  /** The winner draws a key meanwhile, so that a key drawn again could not be the same. */
  private void assertKept(Connection app, Insert insert) throws Exception {
    db.run("DELETE FROM keyed");
    duel.begin();
    duel.beforeCommit(() -> Sql.run(duel.winner(), "INSERT INTO keyed (n) VALUES (100)"));
    List<Long> shown = insert.run(app);
    assertThat(shown).isNotEmpty();
    for (long key : shown) {
      Sql.update(app, "INSERT INTO note VALUES (?)", key);
    }
    bump(app, 1);
    duel.loseAndHeal(app);
    long later = prepared(INSERT, 200).run(app).get(0);
    app.commit();

    duel.assertRows(101, 0, 101, 0, 0);
    assertThat(duel.notes()).isEqualTo(shown);
    assertThat(db.numbers("SELECT id FROM keyed WHERE n <= " + shown.size() + " ORDER BY n"))
        .isEqualTo(shown);
    assertThat(db.numbers("SELECT n FROM keyed ORDER BY id")).isSorted().endsWith(100L, 200L);
    assertThat(db.number("SELECT id FROM keyed WHERE n = 200")).isEqualTo(later);
  }

  private void assertNotReplayed(Connection app, Insert insert, Refusal reason) throws Exception {
    duel.begin();
    assertThat(insert.run(app)).isNotEmpty();
    bump(app, 1);
    assertRefused(duel.loseAndFail(app), reason);
    app.rollback();
    duel.assertOnlyWinner();
  }

  @DatabaseTest(except = DM8)
  void theVendorsDriverFails() throws Exception {
    Connection app = db.vendorTransaction();
    duel.begin();
    prepared(INSERT, 1).run(app);
    bump(app, 1);
    assertThat(duel.loseAndFail(app)).matches(Deadlocks::isDeadlock);
    app.rollback();
    duel.assertOnlyWinner();
  }

  @DatabaseTest(except = DM8)
  void singleAndMultiRowInserts() throws Exception {
    Connection app = duel.app();
    assertKept(app, prepared(INSERT, 1));
    assertKept(app, plain("INSERT INTO keyed (n) VALUES (1)"));
    assertKept(app, plain("INSERT INTO keyed VALUES (DEFAULT, 1), (DEFAULT, 1 + 1)"));
    assertKept(app, prepared("INSERT INTO keyed (n) VALUES (?), (2), (?)", 1, 3));
    assertKept(
        app,
        each ->
            List.of(prepared(INSERT, 1).run(each).get(0), prepared(INSERT, 2).run(each).get(0)));
  }

  @DatabaseTest(except = DM8)
  void theHighestKeyOfAHistoryStillMarksTheLastWrite() throws Exception {
    Connection app = duel.app();
    duel.beforeCommit(() -> Sql.update(duel.winner(), INSERT, 1));
    duel.begin();
    Sql.update(app, "UPDATE item SET n = ? WHERE id = ?", 7, 1L);
    prepared(INSERT, 1).run(app);
    assertRefused(duel.loseAndFail(app), Refusal.KEY_OVERTAKEN);
    app.commit();
    duel.assertOnlyWinner();
    assertThat(db.numbers("SELECT n FROM keyed")).containsExactly(1L);

    // An increment, and a row whose history the winner has not added to.
    for (String write : List.of("n = n + 7 WHERE id = 1", "n = 7 WHERE id = 2")) {
      int id = write.endsWith("1") ? 1 : 2;
      duel.begin();
      Sql.run(app, "UPDATE item SET " + write);
      long key = prepared(INSERT, id).run(app).get(0);
      bump(app, 1);
      duel.loseAndHeal(app);
      app.commit();
      duel.assertRows(id == 1 ? 108 : 101, id == 1 ? 0 : 7, 101, 0, 0);
      assertThat(db.number("SELECT n FROM keyed WHERE id = ?", key)).isEqualTo(id);
    }
  }

  @DatabaseTest(except = DM8)
  void batches() throws Exception {
    assertKept(duel.app(), batch(5));
    if (db.target() != H2) {
      String option =
          switch (db.target()) {
            case POSTGRESQL -> "reWriteBatchedInserts=true";
            case MARIADB -> "useBulkStmts=true";
            default -> "rewriteBatchedStatements=true";
          };
      assertKept(duel.way().withOptions(option).lockstepTransaction(), batch(5));
    }
  }

  @DatabaseTest({POSTGRESQL, MARIADB})
  void returning() throws Exception {
    Connection app = duel.app();
    assertKept(app, each -> Sql.numbers(each, INSERT + " RETURNING id", 1));
    assertKept(app, each -> Sql.numbers(each, INSERT + ", (2) RETURNING id, n", 1));
    assertNotReplayed(
        app,
        each -> Sql.numbers(each, INSERT + " RETURNING id + 1 AS id", 1),
        Refusal.GENERATED_KEY);
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void lastInsertIdAndKeysGivenAsNull() throws Exception {
    Connection app = duel.app();
    assertKept(
        app,
        each -> {
          Sql.update(each, INSERT, 1);
          return Sql.numbers(each, "SELECT LAST_INSERT_ID()");
        });
    assertKept(app, prepared("INSERT INTO keyed (id, n) VALUES (?, ?)", null, 1));
    assertKept(app, prepared("INSERT INTO keyed (id, n) VALUES (?, ?)", 0L, 1));
    assertKept(app, plain("INSERT INTO keyed VALUES (NULL, 1), (0, 2), ('0', 3)"));
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void anIncrementOtherThanOne() throws Exception {
    String steps = "SET auto_increment_increment = 7, auto_increment_offset = 3";
    Sql.run(duel.winner(), steps);
    Connection app =
        duel.way()
            .withOptions("sessionVariables=auto_increment_increment=7,auto_increment_offset=3")
            .lockstepTransaction();
    assertKept(app, plain("INSERT INTO keyed (n) VALUES (1), (2), (3)"));
    assertThat(db.numbers("SELECT id FROM keyed WHERE n < 100 ORDER BY n"))
        .containsExactly(3L, 10L, 17L);
    assertKept(app, batch(3));
  }

  @DatabaseTest(except = {DM8, H2})
  void anAccountThatMayOnlyReadAndWrite() throws Exception {
    if (db.target() == POSTGRESQL) {
      db.run("ALTER TABLE keyed ALTER id SET GENERATED ALWAYS");
    }
    Database way = duel.way().withNewUser("SELECT, INSERT, UPDATE", "item", "note", "keyed");
    assertKept(way.lockstepTransaction(), prepared(INSERT, 1));
  }

  @DatabaseTest({POSTGRESQL, H2})
  void serialAndAlwaysGeneratedKeys() throws Exception {
    for (String key : List.of("SERIAL", "BIGINT GENERATED ALWAYS AS IDENTITY")) {
      db.run("DROP TABLE keyed", "CREATE TABLE keyed (id " + key + " PRIMARY KEY, n INT)");
      assertKept(duel.app(), prepared(INSERT, 1));
      assertKept(duel.app(), batch(3));
    }
  }

  @DatabaseTest({POSTGRESQL, H2})
  void uuidsAndTimesThatWereRead() throws Exception {
    boolean h2 = db.target() == H2;
    db.run(
        "CREATE TABLE doc (id UUID DEFAULT "
            + (h2 ? "RANDOM_UUID()" : "gen_random_uuid()")
            + " PRIMARY KEY, title VARCHAR(20),"
            + " made TIMESTAMP WITH TIME ZONE DEFAULT CURRENT_TIMESTAMP,"
            + " seen TIMESTAMP DEFAULT LOCALTIMESTAMP)");
    Connection app = duel.app();
    duel.begin();
    List<Object> shown = new ArrayList<>();
    String sql = "INSERT INTO doc (title) VALUES (?)";
    try (PreparedStatement insert =
        h2
            ? app.prepareStatement(sql, new int[] {1, 2, 3, 4})
            : app.prepareStatement(sql, RETURN_GENERATED_KEYS)) {
      insert.setString(1, "it's");
      insert.executeUpdate();
      ResultSet row = insert.getGeneratedKeys();
      assertThat(row.next()).isTrue();
      for (int column = 1; column <= 4; column++) {
        shown.add(row.getObject(column));
      }
    }
    bump(app, 1);
    duel.loseAndHeal(app);
    app.commit();

    assertThat(db.rows("SELECT * FROM doc")).containsExactly(shown);
  }

  @DatabaseTest(POSTGRESQL)
  void aDefaultThatAlsoWritesIsNotLeftOut() throws Exception {
    db.run(
        "CREATE SEQUENCE ids",
        "CREATE FUNCTION drawn() RETURNS bigint LANGUAGE sql AS"
            + " 'INSERT INTO note VALUES (0); SELECT nextval(''ids'')'",
        "CREATE TABLE odd (id BIGINT DEFAULT drawn() PRIMARY KEY, n INT)");
    Connection app = duel.app();
    duel.begin();
    prepared("INSERT INTO odd (n) VALUES (1)").run(app);
    bump(app, 1);
    assertThat(duel.loseAndFail(app)).matches(Deadlocks::isDeadlock);
    app.rollback();
    duel.assertOnlyWinner();
  }

  @DatabaseTest(except = {DM8, H2})
  void aTriggerThatInsertsAfterTheRow() throws Exception {
    db.run(RefusedTest.generatedKeyTable(db).replace("keyed", "audit"));
    String body = "INSERT INTO audit (n) VALUES (NEW.id)";
    if (db.target() == POSTGRESQL) {
      db.run(
          "CREATE FUNCTION audited() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN "
              + body
              + "; RETURN NULL; END'");
      body = "EXECUTE FUNCTION audited()";
    }
    db.run("CREATE TRIGGER audited AFTER INSERT ON keyed FOR EACH ROW " + body);
    assertKept(duel.app(), prepared(INSERT, 1));
    assertThat(db.numbers("SELECT n FROM audit ORDER BY n"))
        .isEqualTo(db.numbers("SELECT id FROM keyed ORDER BY id"));
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void aTriggerThatInsertsBeforeTheRowCannotGiveItAnotherKey() throws Exception {
    db.run(
        "CREATE TABLE audit (id INT AUTO_INCREMENT PRIMARY KEY, n INT) AUTO_INCREMENT = 1000",
        "CREATE TRIGGER audited BEFORE INSERT ON keyed FOR EACH ROW"
            + " INSERT INTO audit (n) VALUES (NEW.n)");
    Connection app = duel.app();
    for (Insert insert : List.of(prepared(INSERT, 1), batch(2))) {
      duel.begin();
      insert.run(app);
      bump(app, 1);
      assertThat(duel.loseAndFail(app)).matches(Deadlocks::isDeadlock);
      app.commit();
      duel.assertOnlyWinner();
      assertThat(db.numbers("SELECT id FROM keyed UNION SELECT id FROM audit")).isEmpty();
    }
  }

  @DatabaseTest(except = {DM8, H2})
  void anUpsertKeepsANewRowsKeyAndAnOldRowsToo() throws Exception {
    db.run("CREATE UNIQUE INDEX one_n ON keyed (n)", "ALTER TABLE keyed ADD hits INT DEFAULT 0");
    String update =
        db.target() == POSTGRESQL
            ? " ON CONFLICT (n) DO UPDATE SET hits = keyed.hits + 1"
            : " ON DUPLICATE KEY UPDATE hits = hits + 1";
    Connection app = duel.app();
    assertKept(app, prepared(INSERT + update, 1));
    long old = db.number("SELECT id FROM keyed WHERE n = 1");

    duel.beforeCommit(() -> {});
    duel.begin();
    assertThat(prepared(INSERT + update, 1).run(app).get(0)).isEqualTo(old);
    bump(app, 1);
    duel.loseAndHeal(app);
    app.commit();
    assertThat(db.numbers("SELECT hits FROM keyed WHERE n = 1 AND id = ?", old))
        .containsExactly(1L);

    assertNotReplayed(app, prepared(INSERT + ", (?)" + update, 2, 1), Refusal.GENERATED_KEY);
  }

  @DatabaseTest(except = {DM8, H2})
  void aReplayThatFailsLeavesNoKeyForTheNextInsert() throws Exception {
    db.run("CREATE UNIQUE INDEX one_n ON keyed (n)");
    Connection app = duel.app();
    duel.begin();
    duel.beforeCommit(() -> Sql.run(duel.winner(), "INSERT INTO keyed (n) VALUES (1)"));
    long lost = prepared(INSERT, 1).run(app).get(0);
    bump(app, 1);
    assertRefused(duel.loseAndFail(app), Refusal.REPLAY_FAILED);
    app.rollback();
    duel.awaitWinner();

    long winners = db.number("SELECT id FROM keyed");
    assertThat(winners).isGreaterThan(lost);
    assertThat(prepared(INSERT, 2).run(app).get(0)).isGreaterThan(winners);
  }

  @DatabaseTest(except = DM8)
  void keysThatAreReadOnlyAfterTheHealAreThoseOfTheRows() throws Exception {
    Connection app = duel.app();
    duel.begin();
    try (PreparedStatement insert = app.prepareStatement(INSERT, RETURN_GENERATED_KEYS)) {
      for (int n = 1; n <= 3; n++) {
        insert.setInt(1, n);
        insert.addBatch();
      }
      insert.executeBatch();
      bump(app, 1);
      duel.loseAndHeal(app);
      List<Long> shown = keys(insert);
      app.commit();
      assertThat(db.numbers("SELECT id FROM keyed ORDER BY n")).isEqualTo(shown);
    }
  }

  @DatabaseTest(except = DM8)
  void aBatchOfWhichOnlyOneKeyWasRead() throws Exception {
    Insert firstOnly =
        app -> {
          PreparedStatement insert = app.prepareStatement(INSERT, RETURN_GENERATED_KEYS);
          for (int n : Collections.nCopies(2, 1)) {
            insert.setInt(1, n);
            insert.addBatch();
          }
          insert.executeBatch();
          ResultSet keys = insert.getGeneratedKeys();
          assertThat(keys.next()).isTrue();
          return List.of(keys.getLong(1));
        };
    assertNotReplayed(duel.app(), firstOnly, Refusal.GENERATED_KEY);
    assertThat(db.numbers("SELECT id FROM keyed")).isEmpty();
  }

  private void heal(Connection app) throws Exception {
    bump(app, 1);
    duel.loseAndHeal(app);
  }

  private void postgresTrigger(String when, String body) throws SQLException {
    db.run(
        "CREATE FUNCTION fired() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN "
            + body
            + "; RETURN NEW; END$$",
        "CREATE TRIGGER fired " + when + " FOR EACH ROW EXECUTE FUNCTION fired()");
  }

  @DatabaseTest(POSTGRESQL)
  void aTriggerThatReadsCurrvalIsNotGivenAnotherRowsKey() throws Exception {
    postgresTrigger("BEFORE INSERT ON keyed", "NEW.n := currval('keyed_id_seq')");
    assertNotReplayed(duel.app(), batch(3), Refusal.SEQUENCE_ORDER);
  }

  @DatabaseTest(POSTGRESQL)
  void anEarlierTriggerThatUsesNoSequence() throws Exception {
    postgresTrigger(
        "BEFORE INSERT ON keyed", "IF TG_OP = 'INSERT' THEN NEW.n := abs(NEW.n); END IF");
    assertKept(
        duel.app(),
        app -> List.of(prepared(INSERT, 1).run(app).get(0), prepared(INSERT, 2).run(app).get(0)));
  }

  @DatabaseTest(POSTGRESQL)
  void anEarlierTriggerThatDrawsWouldChangeCurrval() throws Exception {
    postgresTrigger("AFTER INSERT ON note", "INSERT INTO keyed (n) VALUES (0)");
    Insert afterNote =
        app -> {
          Sql.run(app, "INSERT INTO note VALUES (0)");
          return prepared(INSERT, 1).run(app);
        };
    assertNotReplayed(duel.app(), afterNote, Refusal.SEQUENCE_ORDER);
  }

  @DatabaseTest(POSTGRESQL)
  void aTextKeyFromASequenceCountsAsADraw() throws Exception {
    db.run(
        "DROP TABLE keyed",
        "CREATE SEQUENCE ids",
        "CREATE TABLE keyed (id TEXT DEFAULT nextval('ids') PRIMARY KEY, n INT)");
    Insert afterUnread =
        app -> {
          Sql.update(app, INSERT, 0);
          return prepared(INSERT, 1).run(app);
        };
    assertNotReplayed(duel.app(), afterUnread, Refusal.SEQUENCE_ORDER);
  }

  @DatabaseTest(POSTGRESQL)
  void currvalAfterTheInsertItselfLostDuringTheReplay() throws Exception {
    db.run("CREATE UNIQUE INDEX one_n ON keyed (n)");
    Connection app = duel.app();
    Connection pause = db.vendorTransaction();
    Connection rival = db.vendorTransaction();
    CountDownLatch staged = new CountDownLatch(1);
    duel.begin();
    db.favour(rival);
    duel.beforeCommit(
        () -> {
          bump(pause, 2);
          Sql.update(rival, INSERT, 1);
          staged.countDown();
        });
    bump(app, 1);
    bump(app, 2);
    long shown = prepared(INSERT, 1).run(app).get(0);
    duel.challenge();
    Background<Boolean> healing = Background.run(() -> bump(app, 3));
    staged.await();
    duel.awaitWinner();
    // Only the replay proper takes row 1, and it then waits for row 2.
    db.awaitBlocked(app);
    Background<Boolean> winning =
        Background.run(
            () -> {
              bump(rival, 1);
              rival.rollback();
            });
    db.awaitBlocked(rival);
    pause.rollback();
    winning.join();
    healing.join();

    assertThat(Sql.numbers(app, "SELECT currval('keyed_id_seq')")).containsExactly(shown);
    app.commit();
    assertThat(db.numbers("SELECT id FROM keyed")).containsExactly(shown);
  }

  @DatabaseTest({POSTGRESQL, H2})
  void columnsWhoseNamesDifferOnlyInCaseAreNotConfused() throws Exception {
    String other = db.target() == H2 ? "\"n\"" : "\"N\"";
    db.run("ALTER TABLE keyed ADD " + other + " INT");
    assertNotReplayed(duel.app(), prepared(INSERT, 1), Refusal.GENERATED_KEY);
  }

  @DatabaseTest({POSTGRESQL, H2})
  void aBatchOfRandomKeysKeepsItsOrder() throws Exception {
    String random = db.target() == H2 ? "RANDOM_UUID()" : "gen_random_uuid()";
    db.run(
        "DROP TABLE keyed",
        "CREATE TABLE keyed (id UUID DEFAULT " + random + " PRIMARY KEY, n INT)");
    Connection app = duel.app();
    duel.begin();
    List<List<Object>> shown = new ArrayList<>();
    try (PreparedStatement insert = app.prepareStatement(INSERT, new String[] {"id"})) {
      for (int n = 1; n <= 8; n++) {
        insert.setInt(1, n);
        insert.addBatch();
      }
      insert.executeBatch();
      for (ResultSet keys = insert.getGeneratedKeys(); keys.next(); ) {
        shown.add(List.of(keys.getObject("ID")));
      }
    }
    heal(app);
    app.commit();
    assertThat(db.rows("SELECT id FROM keyed ORDER BY n")).hasSize(8).isEqualTo(shown);
  }

  @DatabaseTest({MARIADB_CJ, MYSQL})
  void lastInsertIdAfterARewrittenBatchIsStillItsFirstKey() throws Exception {
    Connection app = duel.way().withOptions("rewriteBatchedStatements=true").lockstepTransaction();
    duel.begin();
    List<Long> shown = batch(3).run(app);
    heal(app);
    assertThat(Sql.numbers(app, "SELECT LAST_INSERT_ID()")).containsExactly(shown.get(0));
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void lastInsertIdReadAfterAnUpdate() throws Exception {
    assertKept(
        duel.app(),
        app -> {
          Sql.update(app, INSERT, 1);
          Sql.run(app, "UPDATE item SET n = 0 WHERE id = 5");
          return Sql.numbers(app, "SELECT LAST_INSERT_ID()");
        });
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void theCountOfABatchOfOneIsCompared() throws Exception {
    db.run("CREATE UNIQUE INDEX one_n ON keyed (n)");
    duel.beforeCommit(() -> Sql.update(duel.winner(), INSERT, 1));
    assertNotReplayed(
        duel.app(), batch("REPLACE INTO keyed (n) VALUES (?)", 1), Refusal.RESULT_DIFFERED);
  }

  /** The audit row would take a key that was set for an insert which draws none. */
  private void auditInserts() throws SQLException {
    db.run(
        "CREATE TABLE audit (id INT AUTO_INCREMENT PRIMARY KEY, n INT) AUTO_INCREMENT = 1000",
        "CREATE TRIGGER audited AFTER INSERT ON keyed FOR EACH ROW INSERT INTO audit (n) VALUES (NEW.n)");
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void aKeyThatTheInsertGivesIsNotPinned() throws Exception {
    auditInserts();
    String sql = "INSERT INTO keyed (id, n) VALUES ";
    Connection app = duel.app();
    for (Insert insert : List.of(prepared(sql + "(? + 1, 1)", 6), prepared(sql + "(?, 1)", 8.0))) {
      duel.begin();
      insert.run(app);
      heal(app);
      app.commit();
    }

    Connection zeros =
        duel.way()
            .withOptions("sessionVariables=sql_mode=NO_AUTO_VALUE_ON_ZERO")
            .lockstepTransaction();
    long older = prepared(INSERT, 2).run(zeros).get(0);
    zeros.commit();
    duel.begin();
    Sql.update(zeros, sql + "(0, 1)");
    assertThat(Sql.numbers(zeros, "SELECT LAST_INSERT_ID()")).containsExactly(older);
    heal(zeros);
    zeros.commit();

    assertThat(db.numbers("SELECT id FROM keyed WHERE n = 1 ORDER BY id"))
        .containsExactly(0L, 7L, 8L);
    assertThat(db.numbers("SELECT id FROM audit")).hasSize(4).allMatch(id -> id >= 1000);
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void aKeyThatATriggerSetsGoesToNoOtherRowAndCostsNoConnection() throws Exception {
    db.run("CREATE TRIGGER chosen BEFORE INSERT ON keyed FOR EACH ROW SET NEW.id = NEW.n");
    Connection app = duel.app();
    assertNotReplayed(app, prepared(INSERT, 7), Refusal.REPLAY_FAILED);
    auditInserts();
    assertNotReplayed(app, prepared(INSERT, 7), Refusal.REPLAY_FAILED);
    Sql.update(app, INSERT, 8);
    app.commit();
    assertThat(db.numbers("SELECT id FROM audit")).hasSize(1).allMatch(id -> id >= 1000);
  }

  /** H2 picks the younger transaction, which the second time is the winner's. */
  @DatabaseTest(except = {DM8, H2})
  void aSecondDeadlockInTheSameTransaction() throws Exception {
    Connection app = duel.app();
    duel.begin();
    List<Long> shown = batch(3).run(app);
    heal(app);
    db.favour(duel.winner());
    bump(duel.winner(), 4);
    duel.challenge();
    bump(app, 4);
    app.commit();

    duel.assertRows(201, 0, 101, 2, 0);
    assertThat(db.numbers("SELECT id FROM keyed ORDER BY n")).isEqualTo(shown);
  }

  @DatabaseTest(except = DM8)
  void anEarlierRowDoesNotGetALaterKey() throws Exception {
    Insert afterUnread =
        app -> {
          Sql.update(app, INSERT, 0);
          return prepared(INSERT, 1).run(app);
        };
    Refusal reason = db.target().isInnoDb() ? Refusal.GENERATED_KEY : Refusal.SEQUENCE_ORDER;
    assertNotReplayed(duel.app(), afterUnread, reason);
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void unreadKeysInAnotherTableOrAfterTheRow() throws Exception {
    db.run(RefusedTest.generatedKeyTable(db).replace("keyed", "audit"));
    Connection app = duel.app();
    duel.begin();
    Sql.run(app, "INSERT INTO audit (n) VALUES (0)");
    List<Long> shown = prepared(INSERT, 1).run(app);
    Sql.update(app, INSERT, 2);
    heal(app);
    app.commit();
    assertThat(db.numbers("SELECT id FROM keyed ORDER BY n"))
        .hasSize(2)
        .isSorted()
        .startsWith(shown.get(0));
  }

  @DatabaseTest(MYSQL)
  void aKeyThatCannotBeUsedUpClosesTheConnection() throws Exception {
    db.run("CREATE TRIGGER chosen BEFORE INSERT ON keyed FOR EACH ROW SET NEW.id = NEW.n");
    Connection app =
        duel.way().withNewUser("SELECT, INSERT, UPDATE", "item", "keyed").lockstepTransaction();
    duel.begin();
    prepared(INSERT, 7).run(app);
    bump(app, 1);
    assertThat(duel.loseAndFail(app)).matches(Deadlocks::isDeadlock);
    assertThat(app.isClosed()).isTrue();
    duel.assertOnlyWinner();
  }

  /** From 9.6, MySQL waits for the parent before the row has drawn the key that was set. */
  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void aReplayedChildThatDeadlocksAgainCostsAnOrdinaryAccountNoConnection() throws Exception {
    db.run("ALTER TABLE keyed ADD FOREIGN KEY (n) REFERENCES item (id)");
    Connection app = duel.way().withDmlAccount().withoutSnapshotIsolation().lockstepTransaction();
    Connection third = db.vendorTransaction();
    Connection dirty = db.vendor();
    dirty.setTransactionIsolation(Connection.TRANSACTION_READ_UNCOMMITTED);
    duel.beforeCommit(() -> bump(third, 2));

    for (Insert children : List.of(prepared(INSERT, 2), batch(2))) {
      duel.begin();
      db.favour(third);
      bump(app, 1);
      List<Long> shown = children.run(app);
      duel.challenge();
      Background<Boolean> losing = Background.run(() -> bump(app, 3));
      Await.until(
          "the replay",
          () -> losing.isDone() || Sql.number(dirty, "SELECT n FROM item WHERE id = 1") == 101);
      bump(third, 1);
      third.commit();
      losing.join();
      app.commit();

      duel.assertRows(102, 1, 101, 0, 0);
      assertThat(db.numbers("SELECT id FROM keyed ORDER BY n")).isEqualTo(shown);
      db.run("DELETE FROM keyed");
    }
    assertThat(Sql.number(app, "SELECT @@foreign_key_checks")).isEqualTo(1);
  }

  @DatabaseTest({MARIADB, MYSQL})
  void aReplayedChildWhoseParentHasGoneLeavesNoRowAndNoKey() throws Exception {
    db.run("ALTER TABLE keyed ADD FOREIGN KEY (n) REFERENCES item (id)");
    Connection app = duel.way().withDmlAccount().lockstepTransaction();
    duel.beforeCommit(() -> Sql.run(duel.winner(), "DELETE FROM item WHERE id = 5"));
    duel.begin();
    long lost = prepared(INSERT, 5).run(app).get(0);
    bump(app, 1);

    assertRefused(duel.loseAndFail(app), Refusal.REPLAY_FAILED);
    duel.awaitWinner();
    assertThat(prepared(INSERT, 4).run(app).get(0)).isGreaterThan(lost);
    app.commit();
    assertThat(db.numbers("SELECT n FROM keyed")).containsExactly(4L);
  }
}
