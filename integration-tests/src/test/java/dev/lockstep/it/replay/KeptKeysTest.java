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
    return app -> {
      try (PreparedStatement insert = app.prepareStatement(INSERT, RETURN_GENERATED_KEYS)) {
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
}
