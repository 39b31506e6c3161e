package dev.lockstep.it.replay;

import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Engine;
import dev.lockstep.it.traffic.Hosts;
import dev.lockstep.it.traffic.Load;
import dev.lockstep.it.traffic.Transactions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * With only Replay and only DML privileges, three hosts lose nothing from their first commits on.
 */
class ThreeHostsTest {
  private static final int THREADS = 3;

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void aCheckoutInJdbc(Database db) throws Exception {
    assertNoneLost(db, "JDBC", false);
  }

  @DatabaseTest({MARIADB_CJ, MYSQL, POSTGRESQL})
  void aCheckoutInJdbcWithAForeignKey(Database db) throws Exception {
    assertNoneLost(db, "JDBC", true);
  }

  @DatabaseTest({MARIADB_CJ, MYSQL, POSTGRESQL})
  void aCheckoutInMyBatisPlus(Database db) throws Exception {
    assertNoneLost(db, "MyBatis-Plus", false);
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void aCheckoutInMyBatisPlusWithAForeignKey(Database db) throws Exception {
    assertNoneLost(db, "MyBatis-Plus", true);
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void aTransfer(Database db) throws Exception {
    assertNoneLost(db, "transfer", false);
  }

  private static void assertNoneLost(Database admin, String variant, boolean foreignKey)
      throws Exception {
    Shop.createTables(admin, foreignKey);
    Database db =
        admin
            .withNewUser("SELECT, INSERT, UPDATE, DELETE", "product", "purchase", "line")
            .withSettings("gate=off");
    if (db.target().engine() == Engine.MARIADB) {
      db = db.withOptions("sessionVariables=innodb_snapshot_isolation=OFF");
    }
    Set<Integer> committed = new HashSet<>();
    try (HikariDataSource pool = db.vendorPool(3 * THREADS);
        Transactions app = new Shop().open(pool, variant)) {
      Load vendor = Load.untilOneIsLost(app, 3 * THREADS);
      assertThat(vendor.lost).isNotEmpty();
      committed.addAll(vendor.committed);
    }

    try (Hosts hosts = new Hosts(3, db.lockstepUrl(), db, Shop.class, variant)) {
      List<Hosts.Tally> tallies = new ArrayList<>();
      for (int host = 0; host < 3; host++) {
        tallies.add(hosts.runOn(host, 1, host, host + 1));
      }
      tallies.addAll(hosts.runOnAll(THREADS, 3, db.target().isEmulated() ? 12 : 60));
      assertThat(tallies).allSatisfy(tally -> assertThat(tally.lost()).isEmpty());
      tallies.forEach(tally -> committed.addAll(tally.committed()));
    }

    Long[] stock = Collections.nCopies(Shop.PRODUCTS, (long) Shop.STOCK).toArray(Long[]::new);
    for (int number : committed) {
      List<Long> ids = variant.equals("transfer") ? Shop.transferred(number) : Shop.cart(number);
      for (int i = 0; i < ids.size(); i++) {
        stock[ids.get(i).intValue() - 1] += variant.equals("transfer") && i == 1 ? 2 : -2;
      }
    }
    assertThat(admin.numbers("SELECT stock FROM product ORDER BY id")).containsExactly(stock);
    assertThat(admin.number("SELECT COUNT(*) FROM line l JOIN purchase p ON p.id = l.purchase_id"))
        .isEqualTo(variant.equals("transfer") ? 0 : 3L * committed.size());
  }
}
