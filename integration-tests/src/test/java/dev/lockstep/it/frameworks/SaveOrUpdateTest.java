package dev.lockstep.it.frameworks;

import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** MyBatis-Plus reads each row just before it writes it, so there is no batch to sort. */
class SaveOrUpdateTest {
  private static final int PRODUCTS = 30;
  private static final int BATCH = 4;

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void noneOfTheFirstTransactionsIsLost(Database db) throws Exception {
    Product.createTable(db, PRODUCTS);

    Load.assertVendorLoses(() -> lost(db, db.vendorPool(Load.THREADS)));
    assertThat(lost(db, db.lockstepPool(Load.THREADS))).as("default settings").isZero();
    assertThat(lost(db, db.withSettings("gate=off").lockstepPool(Load.THREADS)))
        .as("gate=off")
        .isZero();
  }

  /** Each transaction writes its number, so every row must hold that of one which committed it. */
  private static int lost(Database db, HikariDataSource pool) throws Exception {
    db.run("UPDATE product SET stock = -1");
    Map<Long, Set<Long>> writers = new ConcurrentHashMap<>();
    int lost;
    try (pool;
        MyBatisPlusApp app = new MyBatisPlusApp(pool)) {
      lost =
          Load.lost(
              PRODUCTS,
              BATCH,
              (number, ids) -> {
                app.products()
                    .saveOrUpdateBatch(
                        ids.stream().map(id -> new Product(id, "saved", number)).toList());
                ids.forEach(
                    id ->
                        writers
                            .computeIfAbsent(id, unused -> ConcurrentHashMap.newKeySet())
                            .add((long) number));
              });
    }
    List<Long> stocks = db.numbers("SELECT stock FROM product ORDER BY id");
    assertThat(stocks).hasSize(PRODUCTS);
    for (int row = 0; row < PRODUCTS; row++) {
      assertThat(stocks.get(row)).isIn(writers.getOrDefault(row + 1L, Set.of(-1L)));
    }
    return lost;
  }
}
