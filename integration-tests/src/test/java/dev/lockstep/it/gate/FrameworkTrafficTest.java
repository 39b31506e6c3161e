package dev.lockstep.it.gate;

import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.HibernateApp;
import dev.lockstep.it.traffic.Framework;
import dev.lockstep.it.traffic.Load;
import dev.lockstep.it.traffic.Traffic;
import dev.lockstep.it.traffic.Transactions;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.OptimisticLockException;
import jakarta.persistence.Table;
import jakarta.persistence.Version;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.hibernate.SessionFactory;

/**
 * The first three kinds of {@link Traffic}, as MyBatis-Plus and JPA send them with their defaults.
 */
class FrameworkTrafficTest {
  @Entity
  @Table(name = "item")
  static class Versioned {
    @Id Long id;
    Integer writer;
    @Version Long n;
  }

  @DatabaseTest({MARIADB_CJ, MYSQL, POSTGRESQL})
  void throughMyBatisPlus(Database db) throws Exception {
    eachLosesAtMostThree(db, Framework.MYBATIS_PLUS);
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void throughJpa(Database db) throws Exception {
    eachLosesAtMostThree(db, Framework.JPA);
  }

  private static void eachLosesAtMostThree(Database server, Framework framework) throws Exception {
    boolean slow = server.target().isEmulated();
    for (Traffic traffic : Framework.traffic(server.target())) {
      try (Database fresh = Database.create(server.target())) {
        // A checkout's cure is to lock what was loaded.
        Database db = traffic == Traffic.CHECKOUT ? fresh.withoutSnapshotIsolation() : fresh;
        traffic.createTables(db);
        Set<Integer> committed = new HashSet<>();
        try (HikariDataSource pool = db.withoutSnapshotIsolation().vendorPool(Load.THREADS);
            Transactions app = framework.open(pool, traffic)) {
          Load vendor = Load.untilOneIsLost(app, Load.THREADS);
          assertThat(vendor.lost).as("lost on the vendor's driver").isNotEmpty();
          committed.addAll(vendor.committed);
        }
        try (Transactions app =
            framework.open(Pools.filled(db.lockstepPool(Load.THREADS)), traffic)) {
          Load load = Load.run(app, Load.THREADS, 0, slow ? 100 : 600);
          assertThat(load.lost)
              .as(traffic.title())
              .hasSizeLessThanOrEqualTo(slow ? Load.THREADS : TrafficTest.AT_MOST);
          committed.addAll(load.committed);
        }
        Framework.check(db, traffic, committed);
      }
    }
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void behindANamedGateVersionsAreReadAfterTheWait(Database db) throws Exception {
    Traffic.STORM.createTables(db);
    int transactions = db.target().isEmulated() ? 60 : 200;
    Set<Integer> stale = ConcurrentHashMap.newKeySet();
    HikariDataSource pool =
        Pools.filled(db.withSettings("table.item.gate=items").lockstepPool(Load.THREADS));
    try (SessionFactory jpa = HibernateApp.open(pool, 20, Versioned.class)) {
      Transactions app =
          number -> {
            try {
              jpa.inTransaction(
                  session ->
                      Traffic.STORM
                          .ids(number)
                          .forEach(id -> session.find(Versioned.class, id).writer = number));
            } catch (OptimisticLockException e) {
              stale.add(number);
            }
          };
      Load load = Load.run(app, Load.THREADS, 0, transactions);

      assertThat(load.lost).isEmpty();
      load.committed.removeAll(stale);
      assertThat(load.committed).hasSizeGreaterThanOrEqualTo(transactions - 10);
      Traffic.STORM.check(db, load.committed);
    }
  }
}
