package dev.lockstep.it.traffic;

import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import javax.sql.DataSource;

/**
 * Transactions that never deadlock with each other, and that a careless cure would slow down or
 * fail. Each adds one to the counters of its items, which it locks in the order given.
 */
public enum CalmTraffic implements Scenario {
  FEE_ACCOUNT("A transfer with a 50 ms call, and a shared fee account last", 16) {
    @Override
    List<Long> ids(int number) {
      List<Long> two = ascending(number, 2);
      return List.of(two.get(0), two.get(1), 1L);
    }

    @Override
    void run(Connection connection, DataSource pool, int number) throws SQLException {
      List<Long> ids = ids(number);
      increment(connection, ids.subList(0, 1));
      Traffic.pause(50);
      increment(connection, ids.subList(1, 3));
    }
  },

  TWO_SHOPS("A payment to one of two shops, after a 100 ms call", 24) {
    @Override
    List<Long> ids(int number) {
      long shop = 1L + new SplittableRandom(number).nextInt(2);
      return List.of(shop, shop + 10);
    }

    @Override
    void run(Connection connection, DataSource pool, int number) throws SQLException {
      long shop = ids(number).get(0);
      Sql.rows(connection, "SELECT id, name FROM account WHERE id = ?", shop);
      Traffic.pause(100);
      increment(connection, List.of(shop));
      Sql.update(connection, "UPDATE item SET n = n + 1 WHERE id = ? + 10", shop);
    }
  },

  LINES_AND_TOTAL("500 inserts and one total, with no deadlock", 20) {
    @Override
    List<Long> ids(int number) {
      return List.of(1L);
    }

    @Override
    void run(Connection connection, DataSource pool, int number) throws SQLException {
      Sql.batch(
          connection,
          "INSERT INTO purchase (buyer) VALUES (?)",
          Collections.nCopies(500, List.of(number)));
      increment(connection, ids(number));
      Traffic.pause(10);
    }
  },

  FLAGGED_PRODUCT("A checkout whose inner transaction flags a product", 8) {
    @Override
    void run(Connection connection, DataSource pool, int number) throws SQLException {
      List<Long> ids = ids(number);
      read(connection, ids);
      Traffic.pause(10);
      increment(connection, ids.subList(0, 1));
      // The server cannot see a cycle through the inner transaction, so the victim has none.
      if (number != VICTIM) {
        Transactions.of(
                pool,
                (inner, same) ->
                    Sql.update(
                        inner, "UPDATE item SET writer = ? WHERE id = ?", number, ids.get(1)))
            .run(number);
      }
      increment(connection, ids.subList(1, 2));
    }
  },

  SKIPPED_ROW("A job that skips a loaded row, which a worker holds", 8) {
    @Override
    void run(Connection connection, DataSource pool, int number) throws SQLException {
      read(connection, List.of(1L));
      super.run(connection, pool, number);
    }

    @Override
    public Transactions open(DataSource pool) throws SQLException {
      Connection worker = pool.getConnection();
      worker.setAutoCommit(false);
      Sql.rows(worker, "SELECT n FROM item WHERE id = 1 FOR UPDATE");
      return super.open(pool).closing(worker);
    }
  },

  CUSTOMER_THEN_MERCHANT("A customer and then a merchant, who has the lower id", 8) {
    @Override
    List<Long> ids(int number) {
      SplittableRandom random = new SplittableRandom(number);
      return List.of(random.nextLong(100, 140), random.nextLong(1, 20));
    }

    @Override
    void run(Connection connection, DataSource pool, int number) throws SQLException {
      if (number % 2 != 0) {
        read(connection, ids(number));
      }
      Traffic.pause(10);
      Traffic.lockEach(connection, ids(number), 1);
    }
  },

  TWO_SCHEMAS("One code path, and two tenants with a schema each", 8) {
    @Override
    List<Long> ids(int number) {
      return isOtherTenants(number) ? List.of() : super.ids(number);
    }

    @Override
    void run(Connection connection, DataSource pool, int number) throws SQLException {
      // Both tenants work on the same ids at the same time.
      List<Long> ids = ascending(number == VICTIM ? number : number / 2 * 2, 2);
      read(connection, ids);
      Traffic.pause(10);
      increment(connection, ids);
    }

    @Override
    public Transactions open(DataSource pool) throws SQLException {
      TenantSchema other = new TenantSchema(pool);
      return Transactions.of(
              pool,
              (connection, number) -> {
                other.choose(connection, isOtherTenants(number));
                run(connection, pool, number);
              })
          .closing(other);
    }

    private boolean isOtherTenants(int number) {
      return number % 2 == 1;
    }
  },
  ONE_TENANT("Three kinds of code, and one tenant in every statement", 12) {
    @Override
    List<Long> ids(int number) {
      return number == VICTIM || number % 3 == 0 ? super.ids(number) : List.of();
    }

    @Override
    void run(Connection connection, DataSource pool, int number) throws SQLException {
      String table = ids(number).isEmpty() ? "account" : "item";
      String write =
          number % 3 == 1
              ? "INSERT INTO purchase (tenant_id, buyer) VALUES (?, ?)"
              : "UPDATE " + table + " SET n = n + 1 WHERE tenant_id = ? AND id = ?";
      List<Long> rows = ascending(number, 2);
      Sql.rows(
          connection,
          "SELECT id, n FROM " + table + " WHERE tenant_id = ? AND id IN (?, ?)",
          1,
          rows.get(0),
          rows.get(1));
      for (long id : rows) {
        Sql.update(connection, write, 1, id);
        Traffic.pause(10);
      }
    }

    @Override
    public void createTables(Database db) throws SQLException {
      super.createTables(db);
      db.run("ALTER TABLE account ADD n BIGINT DEFAULT 0");
      for (String table : List.of("item", "account", "purchase")) {
        db.run("ALTER TABLE " + table + " ADD tenant_id BIGINT DEFAULT 1");
      }
    }
  };

  private static final int ITEMS = 1_000;

  /** The number of the transaction that is made to deadlock. */
  private static final int VICTIM = -1;

  private final String title;
  private final int threads;

  CalmTraffic(String title, int threads) {
    this.title = title;
    this.threads = threads;
  }

  @Override
  public String title() {
    return title;
  }

  @Override
  public int threads() {
    return threads;
  }

  @Override
  public void createTables(Database db) throws SQLException {
    TrafficTables.create(db, ITEMS);
  }

  @Override
  public Transactions open(DataSource pool) throws SQLException {
    return Transactions.of(pool, (connection, number) -> run(connection, pool, number));
  }

  @Override
  public void check(Database db, Collection<Integer> committed) throws SQLException {
    long[] expected = new long[ITEMS];
    committed.forEach(number -> ids(number).forEach(id -> expected[id.intValue() - 1]++));
    Traffic.require(
        db.numbers("SELECT n FROM item ORDER BY id")
            .equals(Arrays.stream(expected).boxed().toList()));
  }

  /** Whether there is a second row for other code to take first. */
  public boolean canBeCrossed() {
    return ids(VICTIM).size() > 1;
  }

  /**
   * Has other code, on the vendor's driver, cross one transaction and win. Returns whether the
   * application saw the deadlock.
   */
  public boolean deadlockOnce(Database db, Transactions app) throws Exception {
    List<Long> ids = ids(VICTIM);
    Background<Load> victim;
    List<Long> first = ids.subList(0, 1);
    try (Connection stranger = db.withoutSnapshotIsolation().vendorTransaction();
        Connection holder = db.vendorTransaction()) {
      db.favour(stranger);
      increment(stranger, ids.subList(ids.size() - 1, ids.size()));
      // Both queue for the first row, so that it is the victim's next wait that closes the cycle.
      increment(holder, first);
      victim = Background.call(() -> Load.run(app, 1, VICTIM, VICTIM + 1));
      db.awaitBlocked(1);
      Background<Boolean> winner = Background.run(() -> increment(stranger, first));
      db.awaitBlocked(2);
      holder.rollback();
      winner.join();
      stranger.rollback();
    }
    return victim.join().committed.isEmpty();
  }

  /** Leaves alone the rows that were never written, one of which a worker may hold. */
  public void resetCounters(Database db) throws SQLException {
    for (long id : db.numbers("SELECT id FROM item WHERE n > 0")) {
      db.run("UPDATE item SET n = 0 WHERE id = " + id);
    }
  }

  List<Long> ids(int number) {
    return ascending(number, 2);
  }

  void run(Connection connection, DataSource pool, int number) throws SQLException {
    read(connection, ids(number));
    Traffic.pause(10);
    increment(connection, ids(number));
  }

  static List<Long> ascending(int number, int count) {
    return new SplittableRandom(number)
        .longs(2, ITEMS + 1L)
        .distinct()
        .limit(count)
        .sorted()
        .boxed()
        .toList();
  }

  static void read(Connection connection, List<Long> ids) throws SQLException {
    for (long id : ids) {
      Sql.rows(connection, "SELECT id, n FROM item WHERE id = ?", id);
    }
  }

  static void increment(Connection connection, List<Long> ids) throws SQLException {
    for (long id : ids) {
      Sql.update(connection, Traffic.INCREMENT, id);
    }
  }
}
