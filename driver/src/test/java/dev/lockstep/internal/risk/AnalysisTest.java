package dev.lockstep.internal.risk;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AnalysisTest {
  private static final String MUTEX = "SELECT id FROM mutex WHERE id = 1 FOR UPDATE";
  private static final String NEW_LINE = "INSERT INTO line (order_id, item_id) VALUES (1, 7)";
  private static final String NO_ITEM = "none:SELECT n FROM item WHERE sku = 'a' FOR UPDATE";
  private static final String NEW_ITEM = "INSERT INTO item (sku, n) VALUES ('a', 0)";

  // Table order

  @Test
  void oppositeOrdersAreOneRiskWhicheverComesFirst() throws Exception {
    assertThat(new Shop().commit(order(1), item(1)).commit(item(2), order(2)).risks())
        .containsExactly("table-order:item+orders HEALED");
    assertThat(new Shop().commit(item(2), order(2)).commit(order(1), item(1)).risks())
        .containsExactly("table-order:item+orders HEALED");
  }

  @Test
  void theSharedLockOfAForeignKeyCountsOnlyOnInnoDb() throws Exception {
    String line = "INSERT INTO line (item_id) VALUES (7)";
    assertThat(new Shop().commit(line, order(1)).commit(order(1), item(7)).risks())
        .containsExactly("table-order:item+orders HEALED");
    Shop other = new Shop();
    other.innoDb = false;
    assertThat(other.commit(line, order(1)).commit(order(1), item(7)).risks()).isEmpty();
  }

  @Test
  void ordersThatCannotMeetAreNoRisk() throws Exception {
    Shop shop = new Shop().commit(order(1), item(1), order(2), item(2));
    shop.commit("SELECT n FROM item WHERE id = 1", order(1));
    shop.commit(NEW_ITEM, order(1));
    shop.commit("INSERT INTO item (id) VALUES (5)", item(5), order(1));
    shop.commit(item(1), "SELECT n FROM orders WHERE id = 1 FOR UPDATE SKIP LOCKED");
    shop.server = "another";
    assertThat(shop.commit(item(1), order(1)).risks()).isEmpty();
  }

  @Test
  void twoSharedLocksDoNotConflict() throws Exception {
    String shared = "SELECT n FROM item WHERE id = 1 LOCK IN SHARE MODE";
    Shop shop = new Shop().commit(shared, order(1)).commit(order(1), shared);
    assertThat(shop.risks()).isEmpty();
    assertThat(shop.commit(order(1), item(1)).risks())
        .containsExactly("table-order:item+orders LET_THROUGH");
  }

  @Test
  void aParentThatBothLockFirstGuardsItsChildrenOnly() throws Exception {
    String line = update("line", 1);
    String payment = update("payment", 1);
    Shop shop = new Shop().commit(order(1), line, payment).commit(order(1), payment, line);
    assertThat(shop.risks()).isEmpty();
    assertThat(shop.commit(payment, line).risks())
        .containsExactly("table-order:line+payment HEALED");
    assertThat(new Shop().commit(order(1), line, item(1)).commit(order(1), item(1), line).risks())
        .containsExactly("table-order:item+line HEALED");
  }

  // Row order

  @Test
  void rowsOutOfKeyOrderAreARisk() throws Exception {
    String upsert =
        "INSERT INTO item (id, n) VALUES (9, 1), (2, 1) ON DUPLICATE KEY UPDATE n = n + 1";
    for (List<String> statements :
        List.of(
            List.of(item(1), item(10), item(9)),
            List.of(item(2), "DELETE FROM item WHERE id = 1"),
            List.of(sku("b"), "+" + sku("a")),
            List.of("DELETE FROM item WHERE shelf = 2", "DELETE FROM item WHERE shelf = 1"),
            List.of(
                "sorted:" + item(9),
                "+sorted:" + item(5),
                "sorted:" + item(7),
                "+sorted:" + item(1)),
            List.of(order(1), item(2), item(1)),
            List.of(
                "UPDATE item SET n = n - 1 WHERE shelf = 2",
                "UPDATE item SET n = n + 1 WHERE shelf = 1"),
            List.of(upsert))) {
      assertThat(new Shop().commit(statements.toArray(String[]::new)).risks())
          .as("%s", statements)
          .containsExactly("row-order:item HEALED");
    }
  }

  @Test
  void aTenantThatIsPartOfAUniqueIndexDoesNotMakeAllRowsOne() throws Exception {
    String stock = "UPDATE stock SET n = n + 1 WHERE tenant_id = 7 AND product_id = ";
    assertThat(new Shop().commit(stock + 1, stock + 2).risks()).isEmpty();
    assertThat(new Shop().commit(stock + 2, stock + 1).risks())
        .containsExactly("row-order:stock HEALED");
  }

  @Test
  void aParentDoesNotGuardAnotherParentsChildren() throws Exception {
    String pay = "UPDATE payment SET n = n + 1 WHERE order_id = ";
    assertThat(new Shop().commit(order(1), order(2), pay + 2, pay + 1).risks()).isEmpty();
    assertThat(new Shop().commit(order(2), pay + 2, pay + 1).risks())
        .containsExactly("row-order:payment HEALED");
  }

  @Test
  void rowsThatAreSortedOrHeldOrNewAreNoRisk() throws Exception {
    Shop shop = new Shop().commit(item(2), item(9), item(10), item(2));
    shop.commit("UPDATE item SET n = 1 WHERE id IN (9, 2)", item(10));
    shop.commit("sorted:" + item(9), "+sorted:" + item(2), item(9), item(2));
    shop.commit("SELECT n FROM item WHERE id IN (9, 2) ORDER BY id FOR UPDATE", item(9), item(2));
    shop.commit("SELECT id FROM item WHERE n > 0 ORDER BY id FOR UPDATE", item(9), item(2));
    shop.commit(
        "SELECT id FROM item WHERE sku = 'a' FOR UPDATE",
        item(9),
        "SELECT id FROM item WHERE sku = 'b' FOR UPDATE",
        item(2));
    shop.commit("INSERT INTO item (id) VALUES (9), (2)", item(9), item(2));
    shop.commit(NEW_ITEM, item(100), item(2));
    shop.commit(order(1), update("line", 9), update("line", 2));
    shop.commit("UPDATE item SET n = 0 WHERE shelf = 2", "DELETE FROM item WHERE shelf = 1");
    assertThat(shop.risks()).isEmpty();
  }

  @Test
  void everyUsualWayOfSortingIsAccepted() throws Exception {
    Shop shop = new Shop().commit(sku("B"), sku("a")).commit(sku("a"), sku("B"));
    shop.commit(sku("9"), sku("10")).commit(sku("10"), sku("9"));
    shop.commit(sku(new UUID(-1, 0).toString()), sku(new UUID(1, 0).toString()));
    assertThat(shop.risks()).isEmpty();
    assertThat(shop.commit(sku("B"), sku("a"), sku("C")).risks()).hasSize(1);
  }

  @Test
  void aLockOnACustomersOwnRowsIsNoMutex() throws Exception {
    String lock = "SELECT n FROM orders WHERE id = 1 FOR UPDATE";
    assertThat(new Shop().commit(lock, update("payment", 1), item(2), item(1)).risks())
        .containsExactly("row-order:item LET_THROUGH");
    assertThat(new Shop().commit(lock, item(2), item(1), order(1)).risks())
        .containsExactly("row-order:item LET_THROUGH");
  }

  // Gaps

  @Test
  void aSearchForAMissingRowAndItsInsertAreARisk() throws Exception {
    for (List<String> statements :
        List.of(
            List.of(NO_ITEM, NEW_ITEM),
            List.of("UPDATE item SET n = 1 WHERE sku IN ('a', 'b')", NEW_ITEM),
            List.of("none:" + item(4), "INSERT INTO item VALUES (4, 'a', 1, 0, 0)"),
            List.of("none:DELETE FROM item WHERE shelf = 3", "INSERT INTO item (shelf) VALUES (3)"),
            List.of(
                "UPDATE item SET n = 1 WHERE id IN (1, 4)", "INSERT INTO item (id) VALUES (4)"))) {
      assertThat(new Shop().commit(statements.toArray(String[]::new)).risks())
          .as("%s", statements)
          .containsExactly("gap-lock:item HEALED");
    }
  }

  @Test
  void soIsACountOfTheMissingRow() throws Exception {
    String count = "SELECT COUNT(*) FROM item WHERE id = 4 FOR UPDATE";
    String insert = "INSERT INTO item (id) VALUES (4)";
    assertThat(new Shop().commit(count, "DELETE FROM item WHERE sku = 'a'", insert).risks())
        .isEmpty();
    assertThat(new Shop().commit(count, insert).risks())
        .containsExactly("gap-lock:item LET_THROUGH");
  }

  @Test
  void otherSearchesAndInsertsAreNoRisk() throws Exception {
    Shop shop = new Shop().commit("none:SELECT n FROM item WHERE sku = 'a'", NEW_ITEM);
    shop.commit(NO_ITEM, "INSERT INTO item (sku) VALUES ('z')");
    shop.commit("DELETE FROM item WHERE sku = 'a'", NEW_ITEM);
    shop.commit("none:DELETE FROM item WHERE n = 0", NEW_ITEM);
    shop.commit(NEW_ITEM + " ON DUPLICATE KEY UPDATE n = n + 1");
    shop.repeatableRead = false;
    assertThat(shop.commit(NO_ITEM, NEW_ITEM).risks()).isEmpty();
  }

  // Foreign keys

  @Test
  void aChildAndThenItsParentAreARisk() throws Exception {
    assertThat(new Shop().commit(NEW_LINE, item(7)).risks())
        .containsExactly("foreign-key:line+item HEALED");
  }

  @Test
  void theParentMayBeInTheSameTable() throws Exception {
    String own = "INSERT INTO post (id, reply_to) VALUES (5, 5)";
    assertThat(new Shop().commit(own, update("post", 5)).risks()).isEmpty();
    assertThat(
            new Shop().commit("INSERT INTO post (reply_to) VALUES (5)", update("post", 5)).risks())
        .containsExactly("foreign-key:post+post HEALED");
  }

  @Test
  void aParentThatIsHeldOrNewOrAnotherIsNoRisk() throws Exception {
    String line = "INSERT INTO line (item_id) VALUES (7)";
    Shop shop = new Shop().commit(item(7), line, item(7)).commit(sku("a"), line, item(7));
    shop.commit("INSERT INTO item (id) VALUES (7)", line, item(7)).commit(NEW_ITEM, line, item(7));
    shop.commit(line, item(8));
    shop.innoDb = false;
    assertThat(shop.commit(line, item(7)).risks()).isEmpty();
  }

  // All kinds

  @Test
  void aMutexGuardsEverything() throws Exception {
    for (String mutex :
        List.of(MUTEX, "SELECT GET_LOCK('a', 1)", "SELECT pg_advisory_xact_lock(1)")) {
      Shop shop =
          new Shop().commit(mutex, order(1), item(2), item(1)).commit(mutex, item(1), order(1));
      assertThat(shop.commit(mutex, NO_ITEM, NEW_ITEM).commit(mutex, NEW_LINE, item(7)).risks())
          .isEmpty();
    }
  }

  @Test
  void aRowThatDiffersBetweenTransactionsIsNoMutex() throws Exception {
    String other = MUTEX.replace("id = 1", "id = 2");
    Shop shop = new Shop().commit(MUTEX, item(9), item(2), order(1));
    assertThat(shop.risks()).isEmpty();
    assertThat(shop.commit(other, order(1), item(2)).risks())
        .containsExactly("row-order:item LET_THROUGH", "table-order:item+orders LET_THROUGH");
  }

  @Test
  void whatTheSettingsPreventIsListedOnlyWhileObserving() throws Exception {
    for (boolean observe : List.of(false, true)) {
      String mode = "observe=" + observe;
      List<String> risks = new ArrayList<>();
      risks.addAll(
          new Shop(mode, "gate=shop")
              .commit(order(1), item(1))
              .commit(item(1), order(1))
              .commit(NO_ITEM, NEW_ITEM)
              .risks());
      risks.addAll(
          new Shop(mode, "table.line.parent=item(item_id)").commit(NEW_LINE, item(7)).risks());
      risks.addAll(
          new Shop(mode, "table.payment.parent=orders(order_id)")
              .commit(order(1), update("payment", 1))
              .commit(update("payment", 1), order(1))
              .risks());
      risks.addAll(
          new Shop(mode, "table.item.lock-loaded=true")
              .commit("SELECT * FROM item WHERE id IN (2, 1)", item(2), item(1))
              .risks());
      risks.addAll(new Shop(mode).commit("sorted:" + item(2), "+sorted:" + item(1)).risks());
      assertThat(risks).hasSize(observe ? 6 : 0).allMatch(risk -> risk.endsWith(" ORDERED"));
    }
  }

  @Test
  void theOutcomeFollowsTheRulesOfReplay() throws Exception {
    String read = "SELECT n FROM item WHERE id IN (1, 2)";
    String guarded = "UPDATE item SET n = n - 1 WHERE n >= 1 AND id = ";
    List<String> healed = List.of("row-order:item HEALED");
    List<String> letThrough = List.of("row-order:item LET_THROUGH");
    assertThat(new Shop().commit(read, item(2), item(1)).risks()).isEqualTo(letThrough);
    assertThat(new Shop().commit("exists:" + read, item(2), item(1)).risks()).isEqualTo(healed);
    assertThat(new Shop().commit("SELECT price FROM item", item(2), item(1)).risks())
        .isEqualTo(healed);
    assertThat(new Shop().commit(read, guarded + 2, guarded + 1).risks()).isEqualTo(healed);
    assertThat(new Shop().commit(guarded + 2, read, guarded + 1).risks()).isEqualTo(letThrough);
    assertThat(new Shop().commit("CALL audit()", item(2), item(1)).risks()).isEqualTo(letThrough);
    assertThat(new Shop().commit(item(2), item(1), "CALL audit()").risks()).isEqualTo(healed);
    assertThat(new Shop("retry-attempts=0").commit(item(2), item(1)).risks()).isEqualTo(letThrough);
    assertThat(new Shop("rerun=com.shop").commit(read, item(2), item(1)).risks()).isEqualTo(healed);
  }

  @Test
  void theCallsInATestsTransactionAreTransactionsOfTheirOwn() throws Exception {
    String[] inTurn = {"@" + item(2), "@" + item(1)};
    assertThat(new Shop().rollBack(inTurn).risks()).isEmpty();
    assertThat(new Shop().commit(inTurn).risks()).containsExactly("row-order:item HEALED");
    assertThat(
            new Shop()
                .rollBack(
                    "INSERT INTO item (id) VALUES (1)",
                    "@" + order(1),
                    item(1),
                    "@" + item(1),
                    order(1))
                .risks())
        .containsExactly("table-order:item+orders HEALED");
  }

  @Test
  void aRiskKeepsFewPlacesAndTheWorstOfThem() throws Exception {
    Shop shop = new Shop();
    for (int i = 0; i < 20; i++) {
      shop.commit(item(2), "UPDATE item SET c" + i / 2 + " = 987654 WHERE id = 1");
    }
    shop.commit("SELECT * FROM item", item(2), item(1));

    assertThat(shop.risks()).containsExactly("row-order:item LET_THROUGH");
    String text = shop.analysis.risks().get(0).toString();
    assertThat(text.split("Also:", -1)).hasSize(Risk.MAX_PLACES).doesNotHaveDuplicates();
    assertThat(text).contains("would let it through").doesNotContain("987654");
  }

  @Test
  void theBoundsHold() throws Exception {
    String[] statements =
        IntStream.rangeClosed(1, Recording.MAX_ROWS + 1)
            .mapToObj(AnalysisTest::item)
            .toArray(String[]::new);
    statements[Recording.MAX_ROWS] = item(0);
    assertThat(new Shop().commit(statements).risks()).isEmpty();
    statements[Recording.MAX_ROWS - 1] = item(0);
    assertThat(new Shop().commit(statements).risks()).hasSize(1);

    Shop shop = new Shop();
    for (int i = 0; i <= Analysis.MAX_RISKS; i++) {
      shop.commit(update("t" + i, 2), update("t" + i, 1));
    }
    assertThat(shop.risks()).hasSize(Analysis.MAX_RISKS);
  }

  private static String item(int id) {
    return update("item", id);
  }

  private static String order(int id) {
    return update("orders", id);
  }

  private static String sku(String sku) {
    return "UPDATE item SET n = n + 1 WHERE sku = '" + sku + "'";
  }

  private static String update(String table, int id) {
    return "UPDATE " + table + " SET n = n + 1 WHERE id = " + id;
  }
}
