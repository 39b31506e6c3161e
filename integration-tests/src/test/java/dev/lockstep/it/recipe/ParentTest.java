package dev.lockstep.it.recipe;

import static dev.lockstep.it.recipe.Waits.deadlocks;
import static dev.lockstep.it.recipe.Waits.finish;
import static dev.lockstep.it.recipe.Waits.untilQueued;
import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.LogCapture;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** The {@code parent} recipe, with replay and the gate switched off. */
class ParentTest {
  private static final String PARENT = "table.order_item.parent=order_state(order_id)";
  private static final String STATE = "UPDATE order_state SET n = n + 1 WHERE order_id = ?";
  private static final String ITEM =
      "UPDATE order_item SET n = n + 1 WHERE order_id = ? AND id = ?";
  private static final String ITEM_BY_ID = "UPDATE order_item SET n = n + 1 WHERE id = ?";

  /** Orders 1 to 3, each with items 10n+1 and 10n+2. Orders 8 and 9 have items and no state. */
  private static Database orders(Database db) throws SQLException {
    db.run(
        "CREATE TABLE order_state (order_id INT PRIMARY KEY, n INT NOT NULL)",
        "CREATE TABLE order_item (id INT PRIMARY KEY, order_id INT, n INT NOT NULL)",
        "CREATE INDEX of_order ON order_item (order_id)",
        "INSERT INTO order_state VALUES (1, 0), (2, 0), (3, 0)",
        "INSERT INTO order_item VALUES (11, 1, 0), (12, 1, 0), (21, 2, 0), (22, 2, 0), (31, 3, 0), (32, 3, 0), (81, 8, 0), (82, 8, 0), (91, 9, 0), (92, 9, 0)");
    return db.withSettings("retry=false", "gate=off", PARENT);
  }

  /** The same database by another address, so that nothing in the process links the two. */
  private static Connection otherHost(Database db) throws SQLException {
    String url = db.lockstepUrl().replace("127.0.0.1", "localhost");
    Connection connection = DriverManager.getConnection(url, db.user(), db.password());
    db.sessionId(connection);
    connection.setAutoCommit(false);
    return connection;
  }

  private static int callbackAgainstAfterSales(
      Database db, Connection callback, Connection afterSales) throws Exception {
    Sql.update(callback, ITEM_BY_ID, 11);
    Background<Boolean> sales =
        finish(
            afterSales,
            () -> {
              Sql.update(afterSales, STATE, 1);
              Sql.update(afterSales, ITEM_BY_ID, 11);
              Sql.update(afterSales, ITEM_BY_ID, 12);
            });
    untilQueued(db, afterSales, sales);
    Background<Boolean> device =
        finish(
            callback,
            () -> {
              Sql.update(callback, STATE, 1);
              Sql.update(callback, ITEM_BY_ID, 12);
            });
    return deadlocks(List.of(sales, device));
  }

  @DatabaseTest(except = DM8)
  void curesStateAndItemsWrittenInOppositeOrder(Database plain) throws Exception {
    Database db = orders(plain);
    assertThat(callbackAgainstAfterSales(db, db.vendorTransaction(), db.vendorTransaction()))
        .isOne();
    db.run("UPDATE order_item SET n = 0", "UPDATE order_state SET n = 0");

    try (Connection afterSales = otherHost(db)) {
      assertThat(callbackAgainstAfterSales(db, db.lockstepTransaction(), afterSales)).isZero();
    }

    assertThat(db.strings("SELECT id, n FROM order_item WHERE n > 0 ORDER BY id"))
        .containsExactly("11|2", "12|2");
    assertThat(db.strings("SELECT order_id, n FROM order_state WHERE n > 0"))
        .containsExactly("1|2");
    assertThat(db.advisoryLocks()).isEmpty();
  }

  @DatabaseTest(except = DM8)
  void everyLockingStatementTakesItsOrderAndNoOther(Database plain) throws Exception {
    Database db = orders(plain);
    Connection app = db.lockstepTransaction();
    for (String sql :
        List.of(
            "INSERT INTO order_item (id, order_id, n) VALUES (23, 2, 0)",
            "INSERT INTO order_item VALUES (23, 2, 0), (24, 2, 0)",
            "UPDATE order_item SET n = 1 WHERE order_id = 2",
            "UPDATE order_item i SET n = 1 WHERE i.id IN (21, 22)",
            "DELETE FROM order_item WHERE id = 21",
            "DELETE FROM order_item WHERE order_id IN (2)",
            "SELECT * FROM order_item WHERE id = 22 FOR UPDATE")) {
      Sql.run(app, sql);
      assertThat(db.isLocked("order_state", "order_id = 2")).as(sql).isTrue();
      assertThat(db.isLocked("order_state", "order_id = 1")).as(sql).isFalse();
      assertThat(db.isLocked("order_state", "order_id = 3")).as(sql).isFalse();
      app.rollback();
      assertThat(db.isLocked("order_state", "order_id = 2")).as("after a rollback").isFalse();
      assertThat(db.advisoryLocks()).isEmpty();
    }
    Sql.run(app, "SELECT * FROM order_item WHERE order_id = 2");
    assertThat(db.isLocked("order_state", "order_id = 2")).as("a plain read").isFalse();
  }

  @DatabaseTest(except = DM8)
  void anItemThatMovesTakesBothOrders(Database plain) throws Exception {
    Database db = orders(plain);
    Sql.update(db.lockstepTransaction(), "UPDATE order_item SET order_id = ? WHERE id = ?", 3, 11);
    assertThat(db.isLocked("order_state", "order_id = 1")).isTrue();
    assertThat(db.isLocked("order_state", "order_id = 2")).isFalse();
    assertThat(db.isLocked("order_state", "order_id = 3")).isTrue();
  }

  @DatabaseTest(except = DM8)
  void theSameOrderQueuesWhileAnotherRuns(Database plain) throws Exception {
    Database db = orders(plain);
    Connection holder = db.lockstepTransaction();
    Connection same = db.lockstepTransaction();
    Connection other = db.lockstepTransaction();
    Sql.update(holder, ITEM_BY_ID, 11);

    Background<Boolean> queued = finish(same, () -> Sql.update(same, ITEM_BY_ID, 12));
    untilQueued(db, same, queued);
    assertThat(finish(other, () -> Sql.update(other, ITEM_BY_ID, 21)).join()).isFalse();
    assertThat(queued.isDone()).isFalse();
    holder.commit();

    assertThat(queued.join()).isFalse();
    assertThat(db.numbers("SELECT id FROM order_item WHERE n = 1 ORDER BY id"))
        .containsExactly(11L, 12L, 21L);
  }

  @DatabaseTest(except = DM8)
  void aBatchLocksItsOrdersInKeyOrder(Database plain) throws Exception {
    Database db = orders(plain);
    Connection holder = db.vendorTransaction();
    Connection app = db.lockstepTransaction();
    Sql.update(holder, STATE, 2);

    Background<Boolean> batch =
        finish(
            app,
            () -> Sql.batch(app, ITEM, List.of(List.of(3, 31), List.of(2, 21), List.of(1, 11))));
    db.awaitBlocked(app);
    assertThat(db.isLocked("order_state", "order_id = 1")).isTrue();
    assertThat(db.isLocked("order_state", "order_id = 3")).isFalse();
    assertThat(db.isLocked("order_item", "id = 11")).isFalse();
    holder.commit();

    assertThat(batch.join()).isFalse();
    assertThat(db.numbers("SELECT id FROM order_item WHERE n = 1 ORDER BY id"))
        .containsExactly(11L, 21L, 31L);
  }

  @DatabaseTest(except = DM8)
  void aTransactionThatWaitedReadsWhatTheOtherCommitted(Database plain) throws Exception {
    Database db = orders(plain);
    int expected = 0;
    for (int isolation :
        List.of(Connection.TRANSACTION_READ_COMMITTED, Connection.TRANSACTION_REPEATABLE_READ)) {
      for (Connection holder : List.of(db.lockstepTransaction(), db.vendorTransaction())) {
        for (boolean keyInStatement : List.of(true, false)) {
          Connection waiter = db.lockstep();
          waiter.setTransactionIsolation(isolation);
          waiter.setAutoCommit(false);
          Sql.update(holder, STATE, 1);
          Sql.update(holder, ITEM_BY_ID, 11);

          Background<Long> read =
              Background.call(
                  () -> {
                    Sql.run(
                        waiter,
                        "UPDATE order_item SET n = n + 1 WHERE id = 12"
                            + (keyInStatement ? " AND order_id = 1" : ""));
                    return Sql.number(waiter, "SELECT n FROM order_item WHERE id = 11");
                  });
          untilQueued(db, waiter, read);
          holder.commit();

          assertThat(read.join())
              .as("isolation %d, key in statement %s", isolation, keyInStatement)
              .isEqualTo(++expected);
          waiter.commit();
        }
      }
    }
    assertThat(db.number("SELECT n FROM order_item WHERE id = 12")).isEqualTo(expected);
  }

  private static void upsertState(Database db, Connection connection, int order)
      throws SQLException {
    Sql.update(
        connection,
        "INSERT INTO order_state (order_id, n) VALUES (?, 1) "
            + (db.target().isInnoDb()
                ? "ON DUPLICATE KEY UPDATE n = n + 1"
                : "ON CONFLICT (order_id) DO UPDATE SET n = order_state.n + 1"),
        order);
  }

  @DatabaseTest(except = DM8)
  void withNoStateRowTransactionsStillTakeTurnsAndNothingIsInserted(Database plain)
      throws Exception {
    Database db = orders(plain);
    Connection holder = db.lockstepTransaction();
    Connection waiter = db.lockstepTransaction();
    Sql.update(holder, ITEM_BY_ID, 91);

    Background<Boolean> queued = finish(waiter, () -> Sql.update(waiter, ITEM_BY_ID, 92));
    untilQueued(db, waiter, queued);
    holder.commit();

    assertThat(queued.join()).isFalse();
    assertThat(db.numbers("SELECT order_id FROM order_state ORDER BY 1"))
        .containsExactly(1L, 2L, 3L);
    assertThat(db.numbers("SELECT id FROM order_item WHERE n = 1 ORDER BY id"))
        .containsExactly(91L, 92L);
    assertThat(db.advisoryLocks()).isEmpty();
  }

  @DatabaseTest(except = {DM8, H2})
  void upsertsOfAMissingStateRowDoNotDeadlockAcrossHosts(Database plain) throws Exception {
    Database db = orders(plain);
    Connection callback = db.lockstepTransaction();
    Connection neighbour = db.lockstepTransaction();
    try (Connection afterSales = otherHost(db)) {
      // Orders 8 and 9 would share one gap of the state table.
      Sql.update(callback, ITEM_BY_ID, 91);
      Background.call(() -> Sql.update(neighbour, ITEM_BY_ID, 81)).join();
      Background<Boolean> sales =
          finish(
              afterSales,
              () -> {
                upsertState(db, afterSales, 9);
                Sql.update(afterSales, ITEM_BY_ID, 91);
              });
      untilQueued(db, afterSales, sales);

      assertThat(finish(callback, () -> upsertState(db, callback, 9)).join()).isFalse();
      assertThat(sales.join()).isFalse();
      assertThat(finish(neighbour, () -> upsertState(db, neighbour, 8)).join()).isFalse();
    }
    assertThat(db.strings("SELECT order_id, n FROM order_state WHERE order_id > 3 ORDER BY 1"))
        .containsExactly("8|1", "9|2");
    assertThat(db.number("SELECT n FROM order_item WHERE id = 91")).isEqualTo(2);
  }

  @DatabaseTest(except = {DM8, H2})
  void manyThreadsOnNewAndOldOrdersLoseNothing(Database plain) throws Exception {
    Database db = orders(plain);
    int[] orders = {1, 2, 8, 9};
    Background.inParallel(
        6,
        Duration.ofMinutes(2),
        thread -> {
          Random random = new Random(thread);
          try (Connection app = thread % 2 == 0 ? db.lockstepTransaction() : otherHost(db)) {
            for (int i = 0; i < 30; i++) {
              int order = orders[random.nextInt(orders.length)];
              boolean stateFirst = random.nextBoolean();
              if (stateFirst) {
                upsertState(db, app, order);
              }
              int first = random.nextInt(2);
              Sql.update(app, ITEM_BY_ID, order * 10 + 1 + first);
              if (!stateFirst) {
                upsertState(db, app, order);
              }
              Sql.update(app, ITEM_BY_ID, order * 10 + 2 - first);
              app.commit();
            }
          }
        });
    assertThat(db.number("SELECT SUM(n) FROM order_state")).isEqualTo(180);
    assertThat(db.number("SELECT SUM(n) FROM order_item")).isEqualTo(360);
  }

  @DatabaseTest(except = DM8)
  void takingTheLockChangesNothing(Database plain) throws Exception {
    Database db = orders(plain);
    boolean postgres = !db.target().isInnoDb() && db.target() != H2;
    if (!postgres) {
      db.run(
          "ALTER TABLE order_state ADD changed TIMESTAMP DEFAULT '2001-01-01 00:00:00' ON UPDATE CURRENT_TIMESTAMP");
    }
    // A new row version would show in xmin, and would have fired any trigger.
    String rows =
        "SELECT order_id, n, " + (postgres ? "xmin" : "changed") + " FROM order_state ORDER BY 1";
    List<String> before = db.strings(rows);
    Connection app = db.lockstepTransaction();

    Sql.update(app, ITEM_BY_ID, 11);
    assertThat(db.isLocked("order_state", "order_id = 1")).isTrue();
    app.commit();

    assertThat(db.strings(rows)).isEqualTo(before);
  }

  @DatabaseTest(except = DM8)
  void compositeKeysAndAParentOfAParent(Database plain) throws Exception {
    plain.run(
        "CREATE TABLE region (id INT PRIMARY KEY)",
        "CREATE TABLE shop (code VARCHAR(9) PRIMARY KEY, region_id INT)",
        "CREATE TABLE sale (shop VARCHAR(9), no INT, PRIMARY KEY (shop, no))",
        "CREATE TABLE line (id INT PRIMARY KEY, sale_no INT, sale_shop VARCHAR(9), n INT)",
        "INSERT INTO region VALUES (1), (2)",
        "INSERT INTO shop VALUES ('a', 1), ('b', 2)",
        "INSERT INTO sale VALUES ('a', 1), ('b', 1), ('b', 2)",
        "INSERT INTO line VALUES (1, 2, 'b', 0)");
    Database db =
        plain.withSettings(
            "retry=false",
            "gate=off",
            "table.line.parent=sale(sale_shop,sale_no)",
            "table.sale.parent=shop(shop)",
            "table.shop.parent=region(region_id)");
    Connection holder = db.vendorTransaction();
    Connection app = db.lockstepTransaction();
    Sql.run(holder, "SELECT * FROM shop WHERE code = 'b' FOR UPDATE");

    Background<Integer> write =
        Background.call(() -> Sql.update(app, "UPDATE line SET n = 1 WHERE id = ?", 1));
    db.awaitBlocked(app);
    assertThat(db.isLocked("region", "id = 2")).isTrue();
    assertThat(db.isLocked("sale", "shop = 'b' AND no = 2")).isFalse();
    holder.commit();

    assertThat(write.join()).isOne();
    assertThat(db.isLocked("sale", "shop = 'b' AND no = 2")).isTrue();
    assertThat(db.isLocked("sale", "shop = 'b' AND no = 1")).isFalse();
    assertThat(db.isLocked("shop", "code = 'a'")).isFalse();
    assertThat(db.isLocked("region", "id = 1")).isFalse();
  }

  @DatabaseTest(except = DM8)
  void anAutocommitWriteWaitsForItsOrder(Database plain) throws Exception {
    Database db = orders(plain);
    Connection holder = db.vendorTransaction();
    Connection app = db.lockstep();
    Sql.update(holder, STATE, 1);

    Background<Integer> write = Background.call(() -> Sql.update(app, ITEM_BY_ID, 11));
    db.awaitBlocked(app);
    holder.commit();

    assertThat(write.join()).isOne();
    assertThat(app.getAutoCommit()).isTrue();
    assertThat(db.number("SELECT n FROM order_item WHERE id = 11")).isOne();
    assertThat(db.isLocked("order_state", "order_id = 1")).isFalse();
    assertThat(db.advisoryLocks()).isEmpty();
    assertThatThrownBy(() -> Sql.update(app, "INSERT INTO order_item VALUES (11, 1, 0)"))
        .isInstanceOfSatisfying(
            SQLException.class, e -> assertThat(e.getSQLState()).startsWith("23"));
    assertThat(app.getAutoCommit()).isTrue();
  }

  @DatabaseTest(except = DM8)
  void anInnerTransactionOfTheSameThreadDoesNotWaitForTheOuter(Database plain) throws Exception {
    Database db = orders(plain);
    Connection outer = db.lockstepTransaction();
    Connection inner = db.lockstepTransaction();
    Background.run(
            () -> {
              Sql.update(outer, ITEM_BY_ID, 11);
              Sql.update(inner, ITEM_BY_ID, 12);
              inner.commit();
              outer.commit();
            })
        .join();
    assertThat(db.numbers("SELECT id FROM order_item WHERE n = 1 ORDER BY id"))
        .containsExactly(11L, 12L);
  }

  @DatabaseTest(except = DM8)
  void norForAnOrderThatTheOuterLockedWithoutNamingIt(Database plain) throws Exception {
    Database db = orders(plain);
    Connection outer = db.lockstepTransaction();
    Connection inner = db.lockstepTransaction();
    Background.run(
            () -> {
              Sql.run(outer, "SELECT * FROM order_state WHERE order_id = 1 FOR UPDATE SKIP LOCKED");
              Sql.update(inner, ITEM_BY_ID, 12);
              Sql.update(inner, ITEM_BY_ID, 21);
              inner.commit();
            })
        .join();
    assertThat(db.numbers("SELECT id FROM order_item WHERE n = 1 ORDER BY id"))
        .containsExactly(12L, 21L);
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void aLookupThatWouldStartTheSnapshotIsSkipped(Database plain, LogCapture log) throws Exception {
    Database db = orders(plain);
    db.run("CREATE TABLE audit (id INT PRIMARY KEY)");
    Connection app = db.lockstepTransaction();
    Sql.update(app, "INSERT INTO audit VALUES (1)");

    Sql.update(app, ITEM_BY_ID, 11);
    db.run("UPDATE order_item SET n = 7 WHERE id = 31");

    assertThat(Sql.number(app, "SELECT n FROM order_item WHERE id = 31")).isEqualTo(7);
    assertThat(Sql.number(app, "SELECT COUNT(*) FROM audit")).isOne();
    assertThat(log.all()).anyMatch(line -> line.contains("parent") && line.contains("snapshot"));
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void aKeyInTheStatementNeedsNoSnapshotToTakeTurns(Database plain) throws Exception {
    Database db = orders(plain);
    db.run("CREATE TABLE audit (id INT PRIMARY KEY)");
    Connection holder = db.lockstepTransaction();
    try (Connection waiter = otherHost(db)) {
      Sql.update(holder, "INSERT INTO audit VALUES (1)");
      Sql.update(holder, ITEM, 1, 11);

      Background<Long> read =
          Background.call(
              () -> {
                Sql.update(waiter, "INSERT INTO audit VALUES (2)");
                Sql.update(waiter, ITEM, 1, 12);
                return Sql.number(waiter, "SELECT n FROM order_item WHERE id = 11");
              });
      untilQueued(db, waiter, read);
      holder.commit();

      assertThat(read.join()).isOne();
    }
  }

  @DatabaseTest(except = DM8)
  void aColumnOfAnotherTypeFailsNoWrite(Database plain) throws Exception {
    orders(plain);
    plain.run("ALTER TABLE order_item ADD note VARCHAR(9) DEFAULT 'gift'");
    Connection app =
        plain.withSettings("table.order_item.parent=order_state(note)").lockstepTransaction();

    Sql.update(app, ITEM_BY_ID, 11);
    Sql.update(app, "UPDATE order_item SET note = ? WHERE id = ?", "late", 12);
    Sql.update(app, "INSERT INTO order_item VALUES (13, 1, 0, 'new')");
    app.commit();

    assertThat(plain.strings("SELECT n, note FROM order_item WHERE order_id = 1 ORDER BY id"))
        .containsExactly("1|gift", "0|late", "0|new");
  }

  @DatabaseTest(except = DM8)
  void aWrongSettingIsLoggedOnceAndTheWritesGoOn(Database plain, LogCapture log) throws Exception {
    orders(plain);
    plain.run("CREATE TABLE audit (id INT)");
    List<List<String>> cases =
        List.of(
            List.of("order_item", "order_stat(order_id)", "order_stat does not exist"),
            List.of("order_item", "order_state(orderid)", "has no column orderid"),
            List.of("order_item", "order_state(order_id,id)", "has 1 column"),
            List.of("order_item", "audit(order_id)", "has no primary key"),
            List.of("order_state", "customer(n)", "customer does not exist"));
    for (List<String> wrong : cases) {
      log.clear();
      String key = "table." + wrong.get(0) + ".parent";
      List<String> settings = new ArrayList<>(List.of(key + "=" + wrong.get(1)));
      if (wrong.get(0).equals("order_state")) {
        settings.add(PARENT);
      }
      Connection app = plain.withSettings(settings.toArray(String[]::new)).lockstepTransaction();
      Sql.update(app, "INSERT INTO audit VALUES (1)");
      assertThat(Sql.update(app, ITEM, 1, 11)).isOne();
      assertThat(plain.isLocked("order_state", "order_id = 1") || !plain.advisoryLocks().isEmpty())
          .as("only a right setting, below a wrong one, takes its parent")
          .isEqualTo(settings.contains(PARENT));
      app.setAutoCommit(true);
      assertThat(Sql.batch(app, ITEM_BY_ID, List.of(List.of(12), List.of(11)))).hasSize(2);
      assertThat(log.errors()).singleElement().asString().contains("lockstep." + key, wrong.get(2));
    }
    assertThat(plain.number("SELECT COUNT(*) FROM audit")).isEqualTo(cases.size());
    assertThat(plain.numbers("SELECT n FROM order_item WHERE order_id = 1 ORDER BY id"))
        .containsExactly(2L * cases.size(), (long) cases.size());
    assertThatThrownBy(
            () ->
                plain
                    .withSettings(PARENT, "table.order_state.parent=order_item(order_id)")
                    .lockstep())
        .hasMessageContainingAll(".parent", "cycle");
  }

  @DatabaseTest(except = DM8)
  void ordersTakenInOppositeOrderAreADeadlockThatReplayHeals(Database plain) throws Exception {
    orders(plain);
    Database db = plain.withSettings("gate=off", "gate-wait=600s", PARENT);
    Connection first = db.lockstepTransaction();
    Connection second = db.lockstepTransaction();
    Background.call(() -> Sql.update(first, ITEM, 1, 11)).join();
    Background.call(() -> Sql.update(second, ITEM, 2, 21)).join();

    Background<Boolean> one = finish(first, () -> Sql.update(first, ITEM, 2, 22));
    untilQueued(db, first, one);
    Background<Boolean> two = finish(second, () -> Sql.update(second, ITEM, 1, 12));

    assertThat(deadlocks(List.of(one, two))).isZero();
    assertThat(db.numbers("SELECT id FROM order_item WHERE n = 1 ORDER BY id"))
        .containsExactly(11L, 12L, 21L, 22L);
  }

  /** The server sees one of the two waits, so only Lockstep can end this cycle. */
  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void anOrderWithNoStateAndOneWithItTakenInOppositeOrderBothEnd(Database plain) throws Exception {
    orders(plain);
    Database db = plain.withSettings("gate=off", "gate-wait=600s", PARENT);
    Connection first = db.lockstepTransaction();
    Connection second = db.lockstepTransaction();
    Background.call(() -> Sql.update(first, ITEM, 8, 81)).join();
    Background.call(() -> Sql.update(second, ITEM, 2, 21)).join();

    Background<Boolean> one = finish(first, () -> Sql.update(first, ITEM, 2, 22));
    db.awaitBlocked(first);
    Background<Boolean> two = finish(second, () -> Sql.update(second, ITEM, 8, 82));

    assertThat(deadlocks(List.of(one, two))).isZero();
    assertThat(db.numbers("SELECT id FROM order_item WHERE n = 1 ORDER BY id"))
        .containsExactly(21L, 22L, 81L, 82L);
  }
}
