package dev.lockstep.it.replay;

import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.lockstep.internal.transaction.Refusal;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Deadlocks;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;

/**
 * A counter that the database guards may have moved. Nothing else may, and nothing may trust it.
 */
class GuardedCounterTest {
  private Checkouts checkouts;
  private Connection app;
  private final List<ResultSet> open = new ArrayList<>();

  @BeforeEach
  void createTables(Database db) throws SQLException {
    checkouts = new Checkouts(db);
    app = Checkouts.open(db, true);
  }

  @DatabaseTest(except = DM8)
  void theCheckoutHealsOnceItsPathHasCommitted(Database db) throws Exception {
    assertThat(checkouts.lose(Checkouts.open(db, false))).matches(Deadlocks::isDeadlock);
    checkouts.assertRefused(app, Refusal.RESULT_DIFFERED);

    checkouts.runAlone(app).assertHealed(app);

    assertThat(db.numbers("SELECT sold FROM product")).containsExactly(7L, 7L);
  }

  @DatabaseTest(except = DM8)
  void theCounterIsKnownUnderAnyAliasAndInAJoin() throws Exception {
    for (String query :
        List.of(
            "SELECT id, stock AS price, sold s FROM product WHERE id IN (1, 2) ORDER BY id",
            "SELECT c.code, p.* FROM product p LEFT JOIN coupon c ON c.code = p.id ORDER BY p.id",
            "SELECT stock FROM product WHERE id = 2")) {
      checkouts.usual().reading(query).runAlone(app).assertHealed(app);
    }
  }

  @DatabaseTest(except = DM8)
  void aGuardMayBeWrittenInManyWays() throws Exception {
    for (String guard :
        List.of("stock - 3 >= 0", "3 <= stock", "stock > 2", "stock - version >= 3")) {
      checkouts
          .usual()
          .reading("SELECT id, stock FROM product ORDER BY id")
          .writing("UPDATE product SET stock = stock -3 WHERE " + guard + " AND id = ?")
          .runAlone(app)
          .assertHealed(app);
    }
  }

  @DatabaseTest(except = DM8)
  void aBatchAndATimeFromJavaHeal() throws Exception {
    String take =
        "UPDATE product SET stock = stock - 3, sold = sold + 3, updated_at = ? WHERE id = ? AND stock >= 3";
    checkouts.first =
        app -> Sql.batch(app, take, List.of(List.of(LocalDateTime.now(ZoneOffset.UTC), 1)));
    checkouts.second =
        app -> Sql.batch(app, take, List.of(List.of(Timestamp.from(Instant.now()), 2)));

    checkouts.runAlone(app).assertHealed(app);
  }

  @DatabaseTest(except = {DM8, H2})
  void anOrderWithOnlyADrawnKeyMayComeBeforeTheRead() throws Exception {
    checkouts.read =
        app -> {
          Sql.run(app, "INSERT INTO purchase (total) VALUES (0)");
          Sql.rows(app, Checkouts.READ);
        };

    checkouts.runAlone(app).assertHealed(app);
  }

  @DatabaseTest(except = DM8)
  void aProductThatSoldOutIsNotSold() throws Exception {
    checkouts.runAlone(app).winnersWrite = "stock = stock - 8";
    checkouts.assertRefused(app, Refusal.RESULT_DIFFERED);

    // Only the failed call's product has gone.
    checkouts.winnersWrite = "stock = stock - 4 * id";
    checkouts.assertRefused(app, Refusal.ROW_NOT_FOUND);

    // The application does not look at the first count.
    checkouts.usual().first =
        app -> Sql.run(app, "UPDATE product SET stock = stock - 3 WHERE id = 1 AND stock >= 3");
    checkouts.runAlone(app).winnersWrite = "stock = stock - 8 / id";
    checkouts.assertRefused(app, Refusal.RESULT_DIFFERED);
  }

  @DatabaseTest(except = DM8)
  void norIsOneThatComesAfterTheDeadlock() throws Exception {
    String take = "UPDATE product SET stock = stock - 4 WHERE id = ? AND stock >= 4";
    for (Checkouts.Step later :
        List.<Checkouts.Step>of(
            app -> Sql.update(app, take, 1), app -> Sql.batch(app, take, List.of(List.of(1))))) {
      assertThat(checkouts.usual().runAlone(app).lose(app)).isNull();

      assertTakenBack(() -> later.run(app), Refusal.ROW_NOT_FOUND);
    }
  }

  @DatabaseTest(except = DM8)
  void norIsOneOfSeveralThatAStatementLists() throws Exception {
    String take = "UPDATE product SET stock = stock - 3 WHERE stock >= 3 AND price IN (5, 6) AND ";
    String read = "SELECT id, stock FROM product ORDER BY id";
    checkouts.reading(read).writing(take + "id = ?").runAlone(app).assertHealed(app);

    checkouts.usual().reading(read).second = app -> Sql.run(app, take + "id IN (2, 1)");
    checkouts.runAlone(app).winnersWrite = "stock = stock - 5";
    checkouts.assertRefused(app, Refusal.ROW_NOT_FOUND);
  }

  @DatabaseTest({MARIADB, MYSQL})
  void aFailedCallThatAlsoReadsPlainlyWouldShowThatTheSnapshotHasMoved() throws Exception {
    checkouts.second =
        app ->
            Sql.rows(
                app, "SELECT id, (SELECT COUNT(*) FROM line) FROM product WHERE id = 2 FOR UPDATE");

    checkouts.runAlone(app).assertRefused(app, Refusal.RESULT_DIFFERED);
  }

  @DatabaseTest(except = DM8)
  void aChangedPriceRefuses() throws Exception {
    checkouts.runAlone(app).winnersWrite += ", price = 6";

    checkouts.assertRefused(app, Refusal.RESULT_DIFFERED);
  }

  @DatabaseTest(except = DM8)
  void aCounterThatIsNotGuardedRefuses() throws Exception {
    for (String write :
        List.of(
            "stock = stock - 3 WHERE id = ?",
            "stock = stock - 3 WHERE id = ? AND stock > 0",
            "stock = stock - 3 WHERE id = ? AND stock <= 99",
            "stock = stock - 3 WHERE id = ? AND (stock >= 3 OR price > 0)",
            "stock = stock - 3 WHERE id = ? AND price >= 3",
            "stock = 7 WHERE id = ? AND stock >= 3")) {
      checkouts
          .usual()
          .reading("SELECT id, stock FROM product ORDER BY id")
          .writing("UPDATE product SET " + write)
          .runAlone(app)
          .assertRefused(app, Refusal.RESULT_DIFFERED);
    }
  }

  @DatabaseTest(except = DM8)
  void moreThanZeroGuardsOnlyOneWholeUnit() throws Exception {
    String take = "UPDATE product SET stock = stock - ? WHERE id = ? AND stock > 0";
    int[] amount = {1};
    checkouts.reading("SELECT id, stock FROM product ORDER BY id");
    checkouts.first = app -> Sql.update(app, take, amount[0], 1);
    checkouts.second = app -> Sql.update(app, take, amount[0], 2);
    checkouts.runAlone(app).winnersWrite = "stock = stock - 6";
    checkouts.assertHealed(app);

    amount[0] = 3;
    checkouts.assertRefused(app, Refusal.RESULT_DIFFERED);

    checkouts
            .usual()
            .reading("SELECT id, weight FROM product ORDER BY id")
            .writing("UPDATE product SET weight = weight - 1 WHERE id = ? AND weight > 0")
            .runAlone(app)
            .winnersWrite =
        "weight = weight - 9.5";
    checkouts.assertRefused(app, Refusal.RESULT_DIFFERED);
  }

  @DatabaseTest(except = DM8)
  void aReadAfterALockRefuses(Database db) throws Exception {
    List<String> locks =
        new ArrayList<>(
            List.of(
                "INSERT INTO coupon VALUES (7)",
                "INSERT INTO purchase (id, total) VALUES (1000, 0)",
                "INSERT INTO line VALUES (NULL)",
                "UPDATE coupon SET code = 8 WHERE code = 9",
                "SELECT code FROM coupon WHERE code = 9 FOR UPDATE"));
    for (String lock : locks) {
      checkouts.usual().read =
          app -> {
            Sql.run(app, lock);
            Sql.rows(app, Checkouts.READ);
          };
      checkouts.runAlone(app).assertRefused(app, Refusal.RESULT_DIFFERED);
    }
  }

  @DatabaseTest(except = DM8)
  void aValueThatIsNotTheCounterItselfRefuses(Database db) throws Exception {
    db.run("CREATE VIEW shelf AS SELECT id, stock FROM product");
    for (String query :
        List.of(
            "SELECT SUM(stock) AS stock FROM product",
            "SELECT stock + 0 AS stock FROM product WHERE id = 1",
            "SELECT DISTINCT stock FROM product",
            "SELECT stock FROM (SELECT stock + 1 AS stock FROM product WHERE id = 1) product",
            "SELECT stock FROM shelf WHERE id = 1",
            "SELECT id FROM product WHERE stock > 8 ORDER BY id")) {
      checkouts.usual().reading(query).runAlone(app).assertRefused(app, Refusal.RESULT_DIFFERED);
    }
  }

  @DatabaseTest(except = DM8)
  void anotherColumnUnderTheCountersNameRefuses() throws Exception {
    checkouts.read =
        app -> {
          try (Statement statement = app.createStatement();
              ResultSet rows =
                  statement.executeQuery(
                      "SELECT p.price AS stock, p.* FROM product p WHERE id = 1")) {
            assertThat(rows.next()).isTrue();
            assertThat(rows.getInt("stock")).isEqualTo(5);
          }
        };
    checkouts.runAlone(app).winnersWrite += ", price = 6";

    checkouts.assertRefused(app, Refusal.RESULT_DIFFERED);
  }

  @DatabaseTest(except = DM8)
  void aVersionThatIsCheckedRefuses() throws Exception {
    checkouts
            .reading("SELECT id, stock, version FROM product ORDER BY id")
            .writing(
                "UPDATE product SET stock = stock - 3, version = version + 1 WHERE id = ? AND stock >= 3 AND version = 0")
            .runAlone(app)
            .winnersWrite =
        "stock = stock - 4, version = version + 1";

    checkouts.assertRefused(app, Refusal.RESULT_DIFFERED);
  }

  @DatabaseTest(except = DM8)
  void aPathThatHasGoneOnToOverwriteTheCounterRefuses() throws Exception {
    Checkouts.Step usual = checkouts.rest;
    checkouts.rest = app -> Sql.update(app, "UPDATE product SET stock = ? WHERE id = 1", 7);
    checkouts.runAlone(app).rest = usual;

    checkouts.assertRefused(app, Refusal.RESULT_DIFFERED);
  }

  @DatabaseTest(except = DM8)
  void oneThatDoesSoOnlyAfterTheReplayGetsTheDeadlockThen() throws Exception {
    for (String write :
        List.of(
            "UPDATE product SET stock = 7 WHERE id = 1",
            "UPDATE product SET sold = 3 WHERE id = 1",
            "UPDATE product SET stock = stock - 7 WHERE id = 1",
            "DELETE FROM product WHERE id = 1")) {
      assertThat(checkouts.usual().runAlone(app).lose(app)).isNull();

      assertTakenBack(() -> Sql.run(app, write));
    }
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void aLaterPlainReadWouldShowThatTheSnapshotHasMoved() throws Exception {
    assertThat(checkouts.runAlone(app).lose(app)).isNull();
    assertTakenBack(() -> Sql.rows(app, "SELECT COUNT(*) FROM purchase"));

    checkouts.assertRefused(app, Refusal.RESULT_DIFFERED);
  }

  @DatabaseTest(except = DM8)
  void underReadCommittedALaterReadIsHarmless() throws Exception {
    app.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
    checkouts.rest =
        app -> {
          Sql.rows(app, Checkouts.READ);
          Sql.run(app, "INSERT INTO purchase (total) VALUES (30)");
        };

    checkouts.runAlone(app).assertHealed(app);
  }

  @DatabaseTest({POSTGRESQL, MARIADB, MARIADB_CJ})
  void whereWaitingWouldFailTheTransactionNoCounterMayMove(Database db) throws Exception {
    app.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    if (db.target().isInnoDb()) {
      Sql.run(app, "SET innodb_snapshot_isolation = ON");
      app.commit();
    }

    checkouts.runAlone(app).assertRefused(app, Refusal.RESULT_DIFFERED);
  }

  @DatabaseTest(except = DM8)
  void aResultThatIsStillOpenRefuses() throws Exception {
    checkouts.read =
        app -> {
          ResultSet rows = app.createStatement().executeQuery(Checkouts.READ);
          assertThat(rows.next()).isTrue();
          assertThat(rows.getInt("stock")).isEqualTo(10);
          open.add(rows);
        };

    checkouts.runAlone(app).assertRefused(app, Refusal.RESULT_DIFFERED);
    assertThat(open).hasSize(2);
  }

  @DatabaseTest(except = DM8)
  void rowsThatAreYetToBeReadWouldBeNewerThanTheCounter() throws Exception {
    List<Statement> unread = new ArrayList<>();
    List<Checkouts.Step> queries =
        List.of(
            app -> open.add(app.createStatement().executeQuery("SELECT SUM(stock) FROM product")),
            app -> {
              unread.add(app.createStatement());
              unread.get(unread.size() - 1).execute("SELECT SUM(stock) FROM product");
            });
    for (Checkouts.Step query : queries) {
      checkouts.usual().read =
          app -> {
            query.run(app);
            Sql.rows(app, Checkouts.READ);
          };
      checkouts.runAlone(app).assertRefused(app, Refusal.RESULT_DIFFERED);
    }
  }

  @DatabaseTest(except = DM8)
  void aCeilingDoesNotGuardWhatIsTaken() throws Exception {
    checkouts.reading("SELECT id, stock FROM product ORDER BY id");
    checkouts.first =
        app ->
            Sql.run(app, "UPDATE product SET stock = stock + 9 WHERE id = 1 AND stock + 9 <= 99");
    checkouts.second = app -> Sql.run(app, "UPDATE product SET stock = stock - 9 WHERE id = 2");

    checkouts.runAlone(app).assertRefused(app, Refusal.RESULT_DIFFERED);
  }

  @DatabaseTest(except = {DM8, H2})
  void aWriteThroughAViewMayOverwriteTheCounter(Database db) throws Exception {
    db.run("CREATE VIEW shelf AS SELECT id, stock AS units FROM product");
    assertThat(checkouts.runAlone(app).lose(app)).isNull();
    assertTakenBack(() -> Sql.run(app, "UPDATE shelf SET units = 7 WHERE id = 1"));

    checkouts.assertRefused(app, Refusal.RESULT_DIFFERED);
  }

  @DatabaseTest(POSTGRESQL)
  void aSecondDeadlockThatUndoesOnlyASavepointLeavesTheCounterMoved(Database db) throws Exception {
    db.run(
        "CREATE TABLE slot (id INT PRIMARY KEY, n INT)", "INSERT INTO slot VALUES (1, 0), (2, 0)");
    String bump = "UPDATE slot SET n = n + 1 WHERE id = ?";
    assertThat(checkouts.runAlone(app).lose(app)).isNull();
    Savepoint savepoint = app.setSavepoint();
    Connection other = db.vendorTransaction();
    db.favour(other);
    Sql.update(other, bump, 2);
    Sql.update(app, bump, 1);
    Background<Boolean> winning =
        Background.run(
            () -> {
              Sql.update(other, bump, 1);
              other.commit();
            });
    db.awaitBlocked(other);
    Duel.assertRefused(catchThrowable(() -> Sql.update(app, bump, 2)), Refusal.LIVE_SAVEPOINT);
    app.rollback(savepoint);
    winning.join();

    assertTakenBack(() -> Sql.run(app, "UPDATE product SET stock = 7 WHERE id = 1"));
  }

  @DatabaseTest(POSTGRESQL)
  void namesWithTheirSchemaAndATimeAsTextHeal(Database db) throws Exception {
    String table = "\"" + app.getSchema() + "\".\"product\"";
    String take =
        "update @ set stock = (@.stock - ?), sold = (coalesce(@.sold, ?) + ?), updated_at = cast(? as timestamp with time zone) where (@.id = ? and @.stock >= ?)"
            .replace("@", table);
    String now = OffsetDateTime.now(ZoneOffset.ofHours(8)).toString().replace('T', ' ');
    checkouts.reading("select @.stock, @.sold, @.updated_at from @".replace("@", table));
    checkouts.first = app -> Sql.update(app, take, 3, 0, 3, now, 1, 3);
    checkouts.second = app -> Sql.update(app, take, 3, 0, 3, now, 2, 3);
    app.commit();

    checkouts.runAlone(app).assertHealed(app);
  }

  private void assertTakenBack(ThrowingCallable call) throws Exception {
    assertTakenBack(call, Refusal.RELIED_ON_COUNTER);
  }

  private void assertTakenBack(ThrowingCallable call, Refusal reason) throws Exception {
    Duel.assertRefused(catchThrowable(call), reason);
    assertThat(catchThrowable(() -> checkouts.rest.run(app))).matches(Deadlocks::isDeadlock);
    assertThat(catchThrowable(app::commit)).matches(Deadlocks::isDeadlock);
    app.rollback();
    checkouts.assertOnlyWinner();
  }
}
