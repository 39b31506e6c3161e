package dev.lockstep.it.traffic;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.Target;
import dev.lockstep.it.traffic.Store.Item;
import dev.lockstep.it.traffic.Store.Line;
import dev.lockstep.it.traffic.Store.Part;
import dev.lockstep.it.traffic.Store.Purchase;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.ObjIntConsumer;
import java.util.stream.Collectors;
import javax.sql.DataSource;

/**
 * The checkout, the query by category and the order with its lines, as a framework sends them. An
 * entity is written whole, so each transaction leaves its number in its rows, and no increment.
 */
public enum Framework {
  MYBATIS_PLUS("MyBatis-Plus"),
  JPA("JPA");

  private final String title;

  Framework(String title) {
    this.title = title;
  }

  /** What the frameworks can send. PostgreSQL needs the smaller shop to deadlock often. */
  public static List<Traffic> traffic(Target target) {
    Traffic checkout = target.isInnoDb() ? Traffic.CHECKOUT : Traffic.SMALL_SHOP;
    return List.of(checkout, Traffic.BY_CATEGORY, Traffic.ORDER_AND_LINES);
  }

  /** MyBatis-Plus keeps static state for each entity, so open one at a time. */
  public Scenario sending(Traffic traffic) {
    ObjIntConsumer<Store> transaction = (store, number) -> run(traffic, store, number);
    return new Scenario() {
      @Override
      public String title() {
        return title + ": " + traffic.title();
      }

      @Override
      public void createTables(Database db) throws SQLException {
        traffic.createTables(db);
      }

      @Override
      public Transactions open(DataSource pool) throws Exception {
        return Framework.this == JPA
            ? JpaStore.open(pool, transaction)
            : MyBatisStore.open(pool, transaction);
      }

      @Override
      public void check(Database db, Collection<Integer> committed) throws SQLException {
        Framework.check(db, traffic, committed);
      }
    };
  }

  private static void check(Database db, Traffic traffic, Collection<Integer> committed)
      throws SQLException {
    List<Long> written = db.numbers("SELECT id FROM item WHERE writer IS NOT NULL ORDER BY id");
    Traffic.require(
        written.equals(
            committed.stream()
                .flatMap(number -> traffic.ids(number).stream())
                .distinct()
                .sorted()
                .toList()));
    Set<String> possible =
        committed.stream()
            .flatMap(number -> traffic.ids(number).stream().map(id -> id + "|" + number))
            .collect(Collectors.toSet());
    Traffic.require(
        possible.containsAll(db.strings("SELECT id, writer FROM item WHERE writer IS NOT NULL")));
    if (traffic == Traffic.ORDER_AND_LINES) {
      Traffic.require(
          db.number(
                  "SELECT COUNT(*) FROM part p JOIN item i ON i.id = p.item_id WHERE p.writer = i.writer")
              == 2L * written.size());
    } else if (traffic != Traffic.BY_CATEGORY) {
      Traffic.require(db.number("SELECT COUNT(*) FROM purchase_line") == 3L * committed.size());
    }
  }

  private static void run(Traffic traffic, Store store, int number) {
    List<Long> ids = traffic.ids(number);
    if (traffic == Traffic.BY_CATEGORY) {
      List<Item> items = store.inCategory(Traffic.category(ids.get(0)));
      Traffic.pause(20);
      Traffic.shuffled(items, number).forEach(item -> write(store, item, number));
    } else if (traffic == Traffic.ORDER_AND_LINES) {
      Item order = store.item(ids.get(0));
      Runnable lines =
          () -> {
            for (Part part : store.partsOf(order.id)) {
              part.writer = number;
              store.update(part);
            }
          };
      List<Runnable> writes =
          Traffic.shuffled(List.of(() -> write(store, order, number), lines), number);
      writes.get(0).run();
      Traffic.pause(10);
      writes.get(1).run();
    } else {
      List<Item> cart = ids.stream().map(store::item).toList();
      Purchase purchase = new Purchase();
      purchase.buyer = number;
      store.insert(purchase);
      Traffic.pause(15);
      for (Item item : cart) {
        Line line = new Line();
        line.purchaseId = purchase.id;
        line.itemId = item.id;
        store.insert(line);
        write(store, item, number);
      }
    }
  }

  private static void write(Store store, Item item, int number) {
    item.writer = number;
    store.update(item);
    Traffic.pause(1);
  }
}
