package dev.lockstep.it.report;

import static dev.lockstep.it.report.Shop.item;
import static dev.lockstep.it.report.Shop.order;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Await;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.LogCapture;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;

/** Each cause is staged, named by the report, and then cured by a recipe. */
class DiagnosisTest {
  private Database db;
  private LogCapture log;

  /** Two transactions. Each runs all but its last statement, and then they close the cycle. */
  private record Pair(List<String> first, List<String> second) {}

  private enum Wait {
    FOR_TURN,
    FOR_ROW
  }

  @BeforeEach
  void createTables(Database database, LogCapture capture) throws SQLException {
    db = database.withSettings("retry=false");
    log = capture;
    Shop.create(db);
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL, POSTGRESQL, H2})
  void rowOrder() throws Exception {
    Pair pair = new Pair(List.of(item(10), item(20)), List.of(item(20), item(10)));

    String report = reportOf(pair);

    assertThat(report).contains("Likely cause: row order", "1. item, repeatedly: UPDATE item SET");
    assertThat(report.contains("The other side, in this process")).isEqualTo(db.target() != H2);
    assertThat(Shop.settingsIn(report)).containsExactly("lockstep.table.item.prevent=true");
    if (db.target().isInnoDb()) {
      String lock = "X record lock on " + db.name() + ".item, index PRIMARY";
      assertThat(report).contains("holds " + lock, "wants " + lock, "(the victim): UPDATE item");
    } else if (db.target() == POSTGRESQL) {
      assertThat(report)
          .contains(
              "(the victim) waits for ShareLock on transaction", "updating tuple in relation item");
    }
    assertCured(pair, Wait.FOR_TURN, "item.gate=shop");
    assertThat(db.numbers("SELECT n FROM item ORDER BY id")).containsExactly(2L, 2L, 0L);
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL, H2})
  void tableOrder() throws Exception {
    Pair pair =
        new Pair(
            List.of(item(10), order(1)),
            List.of("INSERT INTO audit VALUES (1)", order(1), item(10)));

    String report = reportOf(pair);

    assertThat(report).contains("Likely cause: table order", "item: UPDATE", "orders: UPDATE");
    assertThat(Shop.settingsIn(report))
        .containsExactly("lockstep.table.item.prevent=true", "lockstep.table.orders.prevent=true");
    assertCured(pair, Wait.FOR_TURN, "audit.gate=shop", "item.gate=shop");
    assertThat(db.numbers("SELECT n FROM orders ORDER BY id")).containsExactly(2L, 0L);
  }

  @DatabaseTest({MARIADB, MYSQL})
  void gapLock() throws Exception {
    Pair pair =
        new Pair(
            List.of(
                "SELECT n FROM item WHERE id = 15 FOR UPDATE",
                "INSERT INTO item VALUES (15, 'x', 1, 0)"),
            List.of(
                "SELECT n FROM item WHERE id = 16 FOR UPDATE",
                "INSERT INTO item VALUES (16, 'y', 1, 0)"));

    String report = reportOf(pair);

    assertThat(report)
        .contains(
            "Likely cause: gap lock",
            "holds X gap lock",
            "wants X insert intention lock",
            "READ COMMITTED");
    assertCured(pair, Wait.FOR_TURN, "item.gate=shop");
    assertThat(db.numbers("SELECT id FROM item ORDER BY id"))
        .containsExactly(10L, 15L, 16L, 20L, 30L);
  }

  @DatabaseTest({MARIADB, MYSQL})
  void secondaryIndex() throws Exception {
    Pair pair =
        new Pair(
            List.of(item(10), "UPDATE item SET owner = 5 WHERE id = 10"),
            List.of("UPDATE item SET n = n + 1 WHERE owner = 1"));
    assertThat(oneAfterTheOther(pair, db.vendorTransaction(), db.vendorTransaction(), Wait.FOR_ROW))
        .isFalse();
    assertThat(
            oneAfterTheOther(
                pair, db.lockstepTransaction(), db.lockstepTransaction(), Wait.FOR_ROW))
        .isFalse();

    String report = Shop.onlyReport(log.warnings());

    assertThat(report).contains("Likely cause: secondary index", "index by_owner", "index PRIMARY");
    assertCured(pair, Wait.FOR_ROW, "item.resolve-keys=true");
    assertThat(db.strings("SELECT owner, n FROM item WHERE id = 10")).containsExactly("5|1");
  }

  /** Both wait on the primary key, which one of them walks in the order of another index. */
  @DatabaseTest({MARIADB, MYSQL})
  void secondaryIndexThatTheAccountDoesNotShow() throws Exception {
    String byOwner = "UPDATE item SET n = n + 1 WHERE owner IN (1, 2, 3)";
    String byId = "UPDATE item SET n = n + 1 WHERE id IN (10, 30)";
    fillSoThatOwnersRunAgainstIds();
    assertThat(meetBehindAHolder(db.vendorTransaction(), byOwner, db.vendorTransaction(), byId))
        .isFalse();
    assertThat(meetBehindAHolder(db.lockstepTransaction(), byOwner, db.lockstepTransaction(), byId))
        .isFalse();

    String report = Shop.onlyReport(log.warnings());

    assertThat(report).contains("Likely cause: secondary index").doesNotContain("index by_owner");
    Database cured = db.withSettings("gate=off", "table.item.resolve-keys=true");
    fillSoThatOwnersRunAgainstIds();
    assertThat(
            meetBehindAHolder(
                cured.lockstepTransaction(), byOwner, cured.lockstepTransaction(), byId))
        .isTrue();
    assertThat(db.numbers("SELECT n FROM item WHERE id < 100 ORDER BY id"))
        .containsExactly(2L, 1L, 2L);
  }

  @DatabaseTest({MARIADB, MYSQL})
  void aWriteWhoseKeysCannotBeResolvedNeedsAGate() throws Exception {
    Pair pair =
        new Pair(
            List.of(item(10), "UPDATE item SET owner = 5 WHERE id = 10"),
            List.of("UPDATE item SET n = n + 1 WHERE owner = 1 LIMIT 5"));
    assertThat(
            oneAfterTheOther(
                pair, db.lockstepTransaction(), db.lockstepTransaction(), Wait.FOR_ROW))
        .isFalse();

    String report = Shop.onlyReport(log.warnings());

    assertThat(report).contains("Likely cause: secondary index");
    assertCured(pair, Wait.FOR_TURN, "item.gate=shop");
  }

  /** With enough other rows that the server prefers the index to a scan. */
  private void fillSoThatOwnersRunAgainstIds() throws SQLException {
    db.run(
        "TRUNCATE TABLE item",
        IntStream.range(100, 600)
            .mapToObj(id -> "(%d, %d, 0)".formatted(id, id))
            .collect(
                Collectors.joining(
                    ", ",
                    "INSERT INTO item (id, owner, n) VALUES (10, 3, 0), (20, 2, 0), (30, 1, 0), ",
                    "")),
        "ANALYZE TABLE item");
  }

  /** Stops the first at the middle row until the second waits too. Returns whether both commit. */
  private boolean meetBehindAHolder(
      Connection first, String firstSql, Connection second, String secondSql) throws Exception {
    Connection holder = db.vendorTransaction();
    Sql.run(holder, item(20));
    Background<Boolean> one = Background.call(() -> Shop.finish(first, firstSql));
    db.awaitBlocked(first);
    Background<Boolean> two = Background.call(() -> Shop.finish(second, secondSql));
    db.awaitBlocked(second);
    holder.rollback();
    boolean secondCommitted = two.join();
    return one.join() && secondCommitted;
  }

  @DatabaseTest({MARIADB, MYSQL})
  void uniqueKey() throws Exception {
    Pair pair = oppositeInserts("INSERT IGNORE");

    String report = reportOf(pair);

    assertThat(report).contains("Likely cause: unique key", "wants S next-key lock", "index code");
    assertCured(pair, Wait.FOR_TURN, "item.gate=shop");
    assertThat(db.numbers("SELECT id FROM item WHERE id < 10 ORDER BY id")).containsExactly(1L, 2L);
  }

  @DatabaseTest(POSTGRESQL)
  void uniqueKeyOnPostgres() throws Exception {
    assertThat(reportOf(oppositeInserts("INSERT"))).contains("Likely cause: unique key");
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void foreignKeyToOneParent() throws Exception {
    Pair pair =
        new Pair(
            List.of("INSERT INTO line VALUES (1, 1)", order(1)),
            List.of("INSERT INTO line VALUES (2, 1)", order(1)));

    String report = reportOf(pair);

    assertThat(report).contains("Likely cause: foreign key", "holds S record lock");
    assertCured(pair, Wait.FOR_TURN, "line.parent=orders(order_id)");
    assertThat(db.numbers("SELECT n FROM orders ORDER BY id")).containsExactly(2L, 0L);
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void foreignKeysToEachOthersParentsNeedAGate() throws Exception {
    Pair pair =
        new Pair(
            List.of(
                "SELECT n FROM orders WHERE id = 1 FOR UPDATE", "INSERT INTO line VALUES (1, 2)"),
            List.of(
                "SELECT n FROM orders WHERE id = 2 FOR UPDATE", "INSERT INTO line VALUES (2, 1)"));

    String report = reportOf(pair);

    assertThat(report).contains("Likely cause: foreign key");
    assertCured(pair, Wait.FOR_TURN, "line.gate=shop", "orders.gate=shop");
    assertThat(db.number("SELECT COUNT(*) FROM line")).isEqualTo(2);
  }

  @DatabaseTest({MARIADB, MYSQL})
  void longTransaction() throws Exception {
    Pair pair =
        new Pair(List.of(item(10), "SELECT SLEEP(5.1)", item(20)), List.of(item(20), item(10)));

    assertThat(deadlocks(pair, db.lockstepTransaction(), db.lockstepTransaction())).isTrue();

    assertThat(Shop.onlyReport(log.warnings()))
        .contains("Likely cause: row order, and a long transaction", "Commit sooner");
  }

  @DatabaseTest({MARIADB, MYSQL})
  void aSharedLockThatTheApplicationAskedForIsNotBlamedOnAKey() throws Exception {
    List<String> side =
        List.of(
            "INSERT INTO audit VALUES (1)",
            "SELECT n FROM orders WHERE id = 1 LOCK IN SHARE MODE",
            order(1));
    Pair pair = new Pair(side, side);

    String report = reportOf(pair);

    assertThat(report).contains("Likely cause: unknown");
    assertThat(Shop.settingsIn(report)).containsExactly("lockstep.table.orders.prevent=true");
  }

  @DatabaseTest({MARIADB, MYSQL})
  void aPlainReadThatLocksIsNotBlamedOnAKey() throws Exception {
    List<String> side =
        List.of("SELECT n FROM orders WHERE id = 1", "INSERT INTO audit VALUES (1)", order(1));
    Connection first = db.lockstepTransaction();
    Connection second = db.lockstepTransaction();
    first.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
    second.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);

    assertThat(deadlocks(new Pair(side, side), first, second)).isTrue();

    String report = Shop.onlyReport(log.warnings());
    assertThat(report).contains("Likely cause: unknown");
    assertThat(Shop.settingsIn(report)).containsExactly("lockstep.table.orders.prevent=true");
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void theOtherSideIsFoundAmongBystanders() throws Exception {
    Connection bystander = db.lockstepTransaction();
    Sql.run(bystander, "DELETE FROM item WHERE id = 30");

    String report =
        reportOfLockstep(new Pair(List.of(item(10), order(1)), List.of(order(1), item(10))));

    assertThat(report).contains("The other side, in this process").doesNotContain("DELETE");
  }

  @DatabaseTest({MARIADB, MYSQL})
  void withoutTheProcessPrivilegeTheTransactionsShowTheCause() throws Exception {
    db = db.withNewUser("SELECT, INSERT, UPDATE", "item", "orders", "line");
    String search = "SELECT n FROM item WHERE id = %d FOR UPDATE";
    String insert = "INSERT INTO item (id) VALUES (%d)";
    Map<String, Pair> causes =
        Map.of(
            "foreign key",
            new Pair(
                List.of("INSERT INTO line VALUES (1, 1)", order(1)),
                List.of("INSERT INTO line VALUES (2, 1)", order(1))),
            "gap lock",
            new Pair(
                List.of(search.formatted(15), insert.formatted(15)),
                List.of(search.formatted(16), insert.formatted(16))),
            "row order",
            new Pair(List.of(item(10), item(20)), List.of(item(20), item(10))),
            "table order",
            new Pair(List.of(item(10), order(1)), List.of(order(1), item(10))),
            "unique key",
            oppositeInserts("INSERT"));
    for (Map.Entry<String, Pair> cause : causes.entrySet()) {
      log.clear();
      Shop.refill(db);
      // To Lockstep another database, so that each is a new pattern.
      Database own = db.withOptions("cloudSqlInstance=" + cause.getKey().charAt(0));
      Connection first = own.lockstepTransaction();
      Connection second = own.lockstepTransaction();
      assertThat(deadlocks(cause.getValue(), first, second)).isTrue();
      String report = Shop.onlyReport(log.warnings());
      assertThat(report).contains("lacks the PROCESS privilege", "Likely cause: " + cause.getKey());
    }
  }

  private static Pair oppositeInserts(String insert) {
    String row = insert + " INTO item VALUES (%d, '%s', 1, 0)";
    return new Pair(
        List.of(row.formatted(1, "x"), row.formatted(2, "y")),
        List.of(row.formatted(3, "y"), row.formatted(4, "x")));
  }

  private String reportOf(Pair pair) throws Exception {
    assertThat(deadlocks(pair, db.vendorTransaction(), db.vendorTransaction())).isTrue();
    Shop.refill(db);
    return reportOfLockstep(pair);
  }

  private String reportOfLockstep(Pair pair) throws Exception {
    assertThat(deadlocks(pair, db.lockstepTransaction(), db.lockstepTransaction())).isTrue();
    return Shop.onlyReport(log.warnings());
  }

  private void assertCured(Pair pair, Wait wait, String... recipes) throws Exception {
    Database cured =
        db.withSettings("gate=off")
            .withSettings(Stream.of(recipes).map("table."::concat).toArray(String[]::new));
    log.clear();

    assertThat(
            oneAfterTheOther(pair, cured.lockstepTransaction(), cured.lockstepTransaction(), wait))
        .isTrue();

    assertThat(Shop.reports(log.all())).isEmpty();
  }

  private boolean deadlocks(Pair pair, Connection first, Connection second) throws Exception {
    Sql.run(first, opening(pair.first));
    Sql.run(second, opening(pair.second));
    Background<Boolean> waiting = Background.call(() -> Shop.finish(first, last(pair.first)));
    db.awaitBlocked(first);
    boolean secondCommitted = Shop.finish(second, last(pair.second));
    return waiting.join() != secondCommitted;
  }

  /** The same start, where the second must wait at once. Returns whether both committed. */
  private boolean oneAfterTheOther(Pair pair, Connection first, Connection second, Wait wait)
      throws Exception {
    Shop.refill(db);
    Sql.run(first, opening(pair.first));
    Background<Boolean> waiting =
        Background.call(() -> Shop.finish(second, pair.second.toArray(String[]::new)));
    if (wait == Wait.FOR_TURN) {
      Await.until("a wait for its turn", waiting::isParked);
    } else {
      db.awaitBlocked(second);
    }
    boolean firstCommitted = Shop.finish(first, last(pair.first));
    return waiting.join() && firstCommitted;
  }

  private static String[] opening(List<String> statements) {
    return statements.subList(0, statements.size() - 1).toArray(String[]::new);
  }

  private static String last(List<String> statements) {
    return statements.get(statements.size() - 1);
  }
}
