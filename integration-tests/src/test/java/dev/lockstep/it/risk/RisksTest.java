package dev.lockstep.it.risk;

import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.DeadlockRisks;
import dev.lockstep.DeadlockRisks.Outcome;
import dev.lockstep.DeadlockRisks.Risk;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Deadlocks;
import dev.lockstep.it.support.LogCapture;
import dev.lockstep.it.support.Sql;
import dev.lockstep.it.support.Target;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** Each risk is found with one thread, does deadlock with two, and goes when the code is mended. */
class RisksTest {
  private static final String ORDER = "UPDATE orders SET n = n + 1 WHERE id = 1";
  private static final String BY_ID = "UPDATE item SET n = n + 1 WHERE id = ?";
  private static final String BY_SKU = "UPDATE item SET n = n + 1 WHERE sku = ?";

  private Database db;
  private DeadlockRisks risks;

  @BeforeEach
  void createTables(Database db) throws SQLException {
    this.db = db;
    db.run(
        "CREATE TABLE item (id INT PRIMARY KEY, sku VARCHAR(20) UNIQUE, n INT)",
        "CREATE TABLE orders (id INT PRIMARY KEY, n INT)",
        "CREATE TABLE line (id INT PRIMARY KEY, item_id INT, FOREIGN KEY (item_id) REFERENCES item (id))",
        "INSERT INTO item VALUES (1, 'secret-a', 0), (2, 'secret-b', 0), (3, 'secret-c', 0)",
        "INSERT INTO orders VALUES (1, 0)");
    risks = DeadlockRisks.watch();
  }

  @AfterEach
  void stopWatching() {
    if (risks != null) {
      risks.close();
    }
  }

  @DatabaseTest(except = DM8)
  void tablesInOppositeOrders() throws Exception {
    assertDeadlock(ORDER, item(1), item(1), ORDER);
    Connection app = db.lockstepTransaction();
    JdbcTemplate jdbc = new JdbcTemplate(new SingleConnectionDataSource(app, true));

    checkOut(jdbc);
    app.commit();
    checkOut(jdbc);
    app.commit();
    risks.assertNone();
    refund(jdbc);
    app.rollback();

    assertThat(only("table-order:item+orders", Outcome.HEALED))
        .containsSubsequence(
            "First: UPDATE orders SET n = n + ? WHERE id = ?",
            "RisksTest.checkOut(RisksTest.java:",
            "Then: UPDATE item",
            "In another transaction:",
            "First: UPDATE item",
            "RisksTest.refund(RisksTest.java:",
            "Then: UPDATE orders",
            "would heal it",
            "Fix: Lock the tables in the same order");
    assertThatThrownBy(risks::assertNone)
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("table-order:item+orders");
    risks.assertNone("table-order:item+orders");
    assertThat(db.numbers("SELECT n FROM item ORDER BY id")).containsExactly(2L, 0L, 0L);
  }

  @DatabaseTest(except = DM8)
  void rowsInTheCallersOrder() throws Exception {
    assertDeadlock(item(1), item(2), item(2), item(1));
    Connection app = db.lockstepTransaction();

    rollBack(app, item(1), item(2), item(1));
    rollBack(app, "SELECT n FROM item WHERE id IN (2, 1) ORDER BY id FOR UPDATE", item(2), item(1));
    Sql.batch(app, BY_ID, List.of(List.of(3), List.of(1), List.of(2)));
    app.rollback();
    Sql.run(db.lockstep(), item(2), item(1));
    risks.assertNone();

    rollBack(app, item(2), item(1));
    only("row-order:item", Outcome.HEALED);
    rollBack(app, "SELECT n FROM item", item(2), item(1));
    assertThat(only("row-order:item", Outcome.LET_THROUGH))
        .contains("it had read what the winner changes, in SELECT n FROM item");
  }

  @DatabaseTest(except = DM8)
  void aBatchByAnotherIndex() throws Exception {
    String a = BY_SKU.replace("?", "'secret-a'");
    String b = BY_SKU.replace("?", "'secret-b'");
    assertDeadlock(a, b, b, a);
    Connection app = db.lockstepTransaction();
    List<List<String>> unsorted = List.of(List.of("secret-b"), List.of("secret-a"));

    Sql.batch(app, BY_SKU, List.of(List.of("secret-a"), List.of("secret-b")));
    app.rollback();
    Connection resolving = db.withSettings("resolve-keys=true").lockstepTransaction();
    Sql.batch(resolving, BY_SKU, unsorted);
    resolving.rollback();
    risks.assertNone();

    Sql.batch(app, BY_SKU, unsorted);
    assertThat(only("row-order:item", Outcome.HEALED))
        .contains("Repeatedly: " + BY_SKU.replace("1", "?"), "Find the primary keys first")
        .doesNotContain("secret");
  }

  @DatabaseTest(except = DM8)
  void aSearchForAMissingRowAndThenItsInsert() throws Exception {
    String search = "SELECT n FROM item WHERE id = 8 FOR UPDATE";
    String insert = "INSERT INTO item VALUES (8, 'secret-h', 0)";
    Connection app = db.lockstepTransaction();
    Connection readCommitted = db.lockstepTransaction();
    readCommitted.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);

    rollBack(readCommitted, search, insert);
    rollBack(app, "DELETE FROM item WHERE id = 3", insert.replace("8", "3"));
    risks.assertNone();

    assertThat(Sql.rows(app, search)).isEmpty();
    rollBack(app, insert);
    rollBack(app, item(8), insert);
    if (db.target().isInnoDb()) {
      assertThat(only("gap-lock:item", Outcome.HEALED))
          .contains("First: SELECT n", "First: UPDATE item", "upsert")
          .doesNotContain("secret");
      assertDeadlock(
          search, insert, search.replace("8", "9"), "INSERT INTO item VALUES (9, 'i', 0)");
    } else {
      risks.assertNone();
    }
  }

  @DatabaseTest(except = DM8)
  void aChildAndThenItsParent() throws Exception {
    String line = "INSERT INTO line VALUES (1, 2)";
    Connection app = db.lockstepTransaction();

    rollBack(app, item(2), line);
    rollBack(app, "SELECT n FROM item WHERE id = 2 FOR UPDATE", line, item(2));
    rollBack(app, "INSERT INTO item VALUES (7, 'g', 0)", "INSERT INTO line VALUES (1, 7)", item(7));
    rollBack(
        db.withSettings("table.line.parent=item(item_id)").lockstepTransaction(), line, item(2));
    risks.assertNone();

    rollBack(app, line, item(2));
    if (db.target().isInnoDb()) {
      assertThat(only("foreign-key:line+item", Outcome.HEALED))
          .contains("FOR UPDATE before writing its children");
      assertDeadlock(line, item(2), "INSERT INTO line VALUES (2, 2)", item(2));
    } else {
      risks.assertNone();
    }
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void watchingLeavesResultsAndDiagnosticsAlone() throws Exception {
    Connection app = db.lockstepTransaction();
    try (Statement statement = app.createStatement()) {
      statement.setFetchSize(db.target().usesConnectorJ() ? Integer.MIN_VALUE : 1);
      try (ResultSet rows = statement.executeQuery("SELECT id FROM item ORDER BY id FOR UPDATE")) {
        for (int id = 1; id <= 3; id++) {
          assertThat(rows.next()).isTrue();
          assertThat(rows.getInt(1)).isEqualTo(id);
        }
      }
    }
    assertThat(rowCountAfterAnUpdate(app)).isEqualTo(rowCountAfterAnUpdate(db.vendorTransaction()));
  }

  @DatabaseTest(H2)
  void aBatchIsARiskOnlyWhereLockstepLeavesItAlone() throws Exception {
    List<List<Integer>> unsorted = List.of(List.of(2), List.of(1));
    Connection observing = db.withSettings("observe=true").lockstepTransaction();
    Sql.batch(observing, BY_ID, unsorted);
    observing.rollback();
    only("row-order:item", Outcome.ORDERED);

    Sql.batch(db.withSettings("order=false", "retry=false").lockstepTransaction(), BY_ID, unsorted);
    assertThat(only("row-order:item", Outcome.LET_THROUGH)).contains("retry is switched off");
  }

  @DatabaseTest(H2)
  void aWatchSeesOnlyWhatRunsWhileItIsOpen() throws Exception {
    Connection app = db.lockstepTransaction();
    rollBack(app, ORDER, item(1));
    try (DeadlockRisks later = DeadlockRisks.watch()) {
      rollBack(app, item(1), ORDER);
      risks.close();
      rollBack(app, item(2), item(1));

      assertThat(risks.list()).extracting(Risk::id).containsExactly("table-order:item+orders");
      assertThat(later.list()).extracting(Risk::id).containsExactly("row-order:item");
    }
  }

  /** Each id is logged once in a JVM, so no other test may log this one. */
  @DatabaseTest(H2)
  void risksAreLoggedOnceAndOnlyIfAskedFor(LogCapture log) throws Exception {
    risks.close();
    for (String setting :
        List.of("observe=false", "observe=true", "log-risks=true", "log-risks=true")) {
      Connection app = db.withSettings(setting).lockstepTransaction();
      rollBack(app, ORDER, item(1));
      rollBack(app, item(1), ORDER);

      assertThat(log.info())
          .filteredOn(line -> line.contains("in opposite orders"))
          .hasSize(setting.startsWith("log") ? 1 : 0);
    }
  }

  private String only(String id, Outcome outcome) {
    List<Risk> found = risks.list();
    assertThat(found).extracting(Risk::id).containsExactly(id);
    assertThat(found.get(0).outcome()).isEqualTo(outcome);
    return found.get(0).toString();
  }

  /** Two transactions on the vendor's driver each run a first statement, and then a second. */
  private void assertDeadlock(String first, String second, String otherFirst, String otherSecond)
      throws Exception {
    Connection winner = db.vendorTransaction();
    db.favour(winner);
    Connection victim = db.vendorTransaction();
    Sql.run(winner, first);
    Sql.run(victim, otherFirst);
    Background<Boolean> waiting = Background.run(() -> Sql.run(winner, second));
    db.awaitBlocked(winner);

    assertThatThrownBy(() -> Sql.run(victim, otherSecond)).matches(Deadlocks::isDeadlock);
    victim.rollback();
    waiting.join();
    winner.rollback();
    assertThat(db.numbers("SELECT n FROM item ORDER BY id")).containsExactly(0L, 0L, 0L);
  }

  private static long rowCountAfterAnUpdate(Connection connection) throws SQLException {
    Sql.run(connection, "UPDATE item SET n = 5", "UPDATE orders SET n = ROW_COUNT()");
    long count = Sql.number(connection, "SELECT n FROM orders");
    connection.rollback();
    return count;
  }

  private static void rollBack(Connection app, String... statements) throws SQLException {
    Sql.run(app, statements);
    app.rollback();
  }

  private static void checkOut(JdbcTemplate jdbc) {
    jdbc.update(ORDER);
    jdbc.update(BY_ID, 1);
  }

  private static void refund(JdbcTemplate jdbc) {
    jdbc.update(BY_ID, 1);
    jdbc.update(ORDER);
  }

  private static String item(int id) {
    return BY_ID.replace("?", String.valueOf(id));
  }

  @DatabaseTest(Target.H2)
  void aWatchThatSawNoStatementDoesNotPass(Database db) throws SQLException {
    Sql.run(db.lockstep(), item(1));
    try (DeadlockRisks unused = DeadlockRisks.watch()) {
      rollBack(db.vendorTransaction(), item(2), item(1));
      assertThatThrownBy(unused::assertNone).hasMessageContaining("jdbc:lockstep:");
    }
  }
}
