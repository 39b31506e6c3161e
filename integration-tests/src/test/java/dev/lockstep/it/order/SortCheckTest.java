package dev.lockstep.it.order;

import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;

/** DDL that comes between the check for a sort and the batch leaves the vendor's rows. */
class SortCheckTest {
  private static final String UNIQUE = "CREATE UNIQUE INDEX by_n ON item (n)";
  private static final String KEPT = "SELECT id FROM item WHERE n = 7";

  private static final String AUDITS =
      "CREATE TRIGGER audits AFTER UPDATE ON item FOR EACH ROW INSERT INTO audit (id) VALUES (NEW.id)";
  private static final String AUDITED = "SELECT id FROM audit ORDER BY place";

  /** Under that index, only the first of these is kept. */
  private static final List<List<Integer>> RIVALS = List.of(List.of(9, 7), List.of(5, 7));

  private String insert;

  @BeforeEach
  void createTable(Database db) throws SQLException {
    db.run(
        "CREATE TABLE item (id INT PRIMARY KEY, n INT NOT NULL)",
        "CREATE TABLE audit (place SERIAL PRIMARY KEY, id INT)");
    insert =
        db.target().isInnoDb()
            ? "INSERT IGNORE INTO item VALUES (?, ?)"
            : "INSERT INTO item VALUES (?, ?) ON CONFLICT DO NOTHING";
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL, POSTGRESQL})
  void anIndexThatFollowsTheCheckInAutocommitKeepsTheFirstOfTwoRows(Database db)
      throws SQLException {
    Database merging = db.withOptions("rewriteBatchedStatements=true");
    for (int earlier = 0; earlier < 2; earlier++) {
      Wire app = sorting(merging, true, earlier);
      once(app, text -> !isInAutocommit(app), () -> db.run(UNIQUE));

      assertKeepsTheFirst(db, app);
    }
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void theCheckOfAnAccountThatOnlyInsertsKeepsDdlAway(Database db) throws Exception {
    Wire app = Wire.sortingAfterWork(db.withNewUser("INSERT, TRIGGER", db.name() + ".*"));
    List<Background<Boolean>> ddl = new ArrayList<>();
    afterTheCheck(
        app,
        () -> {
          ddl.add(Background.run(() -> db.run(AUDITS.replace("UPDATE", "INSERT"))));
          db.awaitTableLockWaits(1);
        });

    Sql.batch(app.connection, insert, RIVALS);
    app.connection.commit();

    ddl.get(0).join();
    assertThat(app.sorted()).isTrue();
    assertThat(db.numbers(AUDITED)).isEmpty();
  }

  /** As a transaction's first statement, MySQL's check ends with a rollback. */
  @DatabaseTest(MYSQL)
  void aTriggerThatFollowsTheCheckSeesTheApplicationsOrder(Database db) throws SQLException {
    db.run("INSERT INTO item VALUES (1, 0), (2, 0), (3, 0), (4, 0)");
    List<List<Integer>> entries = Items.ones(3, 1, 4, 3, 2, 1);
    for (boolean fuse : List.of(true, false)) {
      for (boolean warm : List.of(true, false)) {
        Wire app = new Wire(db, false, "fuse=" + fuse);
        if (warm) {
          Sql.batch(app.connection, Items.ADD, entries);
          app.connection.commit();
          assertThat(app.sorted()).isTrue();
          assertThat(app.fused()).isEqualTo(fuse);
        }
        afterTheCheck(app, () -> db.run(AUDITS));

        Sql.batch(app.connection, Items.ADD, entries);

        assertThat(Sql.numbers(app.connection, AUDITED)).containsExactly(3L, 1L, 4L, 3L, 2L, 1L);
        app.connection.rollback();
        Sql.run(new Wire(db, true).connection, "DROP TRIGGER audits");
      }
    }
  }

  /** The first batch's check held no lock, so it proves nothing for the second. */
  @DatabaseTest(MYSQL)
  void aCheckThatDdlHasFollowedIsNotUsedForTheNextBatch(Database db) throws SQLException {
    Wire app = sorting(db, false, 1);
    once(app, text -> text.startsWith("EXECUTE "), () -> db.run(UNIQUE));
    Sql.batch(app.connection, insert, List.of(List.of(4, 4), List.of(3, 3)));

    assertKeepsTheFirst(db, app);
  }

  @DatabaseTest(MYSQL)
  void oneThatTheWatchHasConfirmedIs(Database db) throws SQLException {
    Wire app = sorting(db, false, 1);
    Sql.batch(app.connection, insert, List.of(List.of(4, 4), List.of(3, 3)));
    app.clear();

    Sql.batch(app.connection, insert, RIVALS);

    assertThat(app.sorted()).isTrue();
    assertThat(app.texts()).containsExactly(insert, "SAVEPOINT lockstep_batch");
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void aWatchSparesASecondQueryAndASessionThatHasLostItStillSorts(Database db) throws SQLException {
    Wire app = sorting(db.withOptions("rewriteBatchedStatements=true"), true, 1);
    app.clear();
    Sql.batch(app.connection, insert, List.of(List.of(4, 4), List.of(3, 3)));
    assertThat(app.texts()).filteredOn(text -> text.contains(".TRIGGERS")).hasSize(1);
    String check =
        app.texts().stream().filter(t -> t.startsWith("EXECUTE ")).findAny().orElseThrow();
    Sql.run(app.vendor(), check.replace("EXECUTE", "DROP PREPARE"));
    app.clear();

    Sql.batch(app.connection, insert, RIVALS);

    assertThat(app.sorted()).isTrue();
    assertThat(db.numbers(KEPT)).containsExactlyInAnyOrder(5L, 9L);
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void withNoWatchOnlyACheckThatKeepsItsLockAllowsASort(Database db) throws SQLException {
    for (int level :
        List.of(Connection.TRANSACTION_READ_COMMITTED, Connection.TRANSACTION_REPEATABLE_READ)) {
      for (boolean autoCommit : List.of(false, true)) {
        Wire app = new Wire(db.withOptions("rewriteBatchedStatements=true"), autoCommit);
        app.connection.setTransactionIsolation(level);
        app.rewrite(text -> text.replace("@@max_prepared_stmt_count", "0"));

        Sql.batch(app.connection, insert, RIVALS);

        assertThat(app.sorted())
            .as("level %d, autocommit %s", level, autoCommit)
            .isEqualTo(db.target() != MYSQL || level == Connection.TRANSACTION_READ_COMMITTED);
        assertThat(Sql.numbers(app.connection, KEPT)).containsExactlyInAnyOrder(5L, 9L);
        app.connection.close();
        db.run("DELETE FROM item");
      }
    }
  }

  /** Some pools reset a connection's session each time that it is returned. */
  @DatabaseTest({MARIADB_CJ, MARIADB})
  void aWatchThatOnlySavesAQueryIsNotStartedOverAndOver(Database db) throws SQLException {
    Wire app = new Wire(db.withOptions("rewriteBatchedStatements=true"), true);
    app.rewrite(text -> text.replace("EXECUTE lockstep_watch", "EXECUTE lost"));
    for (int round = 0; round < 10; round++) {
      app.clear();
      Sql.batch(app.connection, insert, RIVALS);
      assertThat(app.sorted()).isTrue();
    }

    assertThat(Sql.sessionStatus(app.vendor(), "Com_prepare_sql")).isOne();
  }

  @DatabaseTest(MYSQL)
  void aWatchFindsItsTableInASessionWithNoBackslashEscapes(Database db) throws SQLException {
    db.run("RENAME TABLE item TO `it\\em`");
    Wire app = new Wire(db, false);
    Sql.run(app.connection, "SET sql_mode = 'NO_BACKSLASH_ESCAPES'");
    app.connection.commit();

    Sql.batch(app.connection, insert.replace("item", "`it\\em`"), RIVALS);

    assertThat(app.sorted()).as("%s", app.texts()).isTrue();
  }

  @DatabaseTest({MARIADB_CJ, MARIADB})
  void aBatchWhoseFusionIsGivenUpForOtherDdlIsStillSorted(Database db) throws SQLException {
    db.run("INSERT INTO item VALUES (1, 0), (2, 0), (3, 0), (4, 0)");
    List<List<Integer>> entries = Items.ones(3, 1, 4, 3, 2, 1);
    Wire app = new Wire(db, false);
    Sql.batch(app.connection, Items.ADD, entries);
    app.connection.commit();
    assertThat(app.fused()).isTrue();
    db.run("CREATE VIEW unrelated AS SELECT 1");
    app.clear();

    assertThat(Sql.batch(app.connection, Items.ADD, entries)).containsExactly(1, 1, 1, 1, 1, 1);

    assertThat(app.fused()).isFalse();
    assertThat(app.sorted()).isTrue();
  }

  /** The server's warning at the rollback is about the earlier write. */
  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void aSortedBatchFailsAsTheVendorsAfterAWriteThatLasts(Database db) throws SQLException {
    db.run("CREATE INDEX by_n ON item (n)", "CREATE TABLE log (n INT) ENGINE = MyISAM");
    String upsert = Items.upsert(db, "item");
    Comparison both = new Comparison(db);

    List<String> outcome =
        both.of(
            app -> {
              Sql.batch(app, upsert, Items.ones(2, 1));
              Sql.run(app, "INSERT INTO log VALUES (1)");
              return Sql.batch(app, upsert, List.of(List.of(1, 9), List.of("x", 7), List.of(1, 5)));
            },
            "SELECT id FROM item ORDER BY id");

    assertThat(outcome).contains("9").doesNotContain("7");
    assertThat(both.wire.batches()).as("sorted, sorted and undone, as given").isEqualTo(3);
  }

  /** It may not take the lock that keeps DDL away. */
  @DatabaseTest(POSTGRESQL)
  void anAccountThatInsertsOnlySomeColumnsIsNotChecked(Database db) throws SQLException {
    Wire app = new Wire(db.withNewUser("INSERT (id, n)", "item"), true);

    assertThat(Sql.batch(app.connection, insert, RIVALS)).containsExactly(1, 1);

    assertThat(app.sorted()).isFalse();
    assertThat(app.texts()).noneMatch(text -> text.contains("LOCK TABLE"));
  }

  /** A connection that has sorted this many batches. */
  private Wire sorting(Database db, boolean autoCommit, int batches) throws SQLException {
    Wire app = new Wire(db, autoCommit);
    for (int i = 0; i < batches; i++) {
      Sql.batch(app.connection, insert, List.of(List.of(2, 2), List.of(1, 1)));
      commit(app);
      assertThat(app.sorted()).as("%s", app.texts()).isTrue();
    }
    return app;
  }

  /** Acts once the triggers have been counted, before the next text is sent. */
  private static void afterTheCheck(Wire app, ThrowingCallable action) {
    once(
        app,
        text -> text.contains("COUNT(*) FROM information_schema.TRIGGERS"),
        () -> once(app, text -> true, action));
  }

  /** Acts just before the first such text is sent. */
  private static void once(Wire app, Predicate<String> when, ThrowingCallable action) {
    app.rewrite(
        text -> {
          if (when.test(text)) {
            app.rewrite(same -> same);
            assertThatCode(action).doesNotThrowAnyException();
          }
          return text;
        });
  }

  private void assertKeepsTheFirst(Database db, Wire app) throws SQLException {
    Sql.batch(app.connection, insert, RIVALS);
    commit(app);
    assertThat(db.numbers(KEPT)).as("%s", app.texts()).containsExactly(9L);
    db.run("DELETE FROM item", "DROP INDEX by_n" + (db.target().isInnoDb() ? " ON item" : ""));
  }

  private static void commit(Wire app) throws SQLException {
    if (!app.connection.getAutoCommit()) {
      app.connection.commit();
    }
  }

  private static boolean isInAutocommit(Wire app) {
    try {
      return app.vendor().getAutoCommit();
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }
}
