package dev.lockstep.it.gate;

import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.lockstep.it.frameworks.Product;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.traffic.Load;
import dev.lockstep.it.traffic.Transactions;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Timeout;

/** The real frameworks under contention. {@code -Dit.gate.full} runs them at full size. */
@Timeout(value = 30, unit = TimeUnit.MINUTES)
class WorkloadsTest {
  private static final boolean FULL = Boolean.getBoolean("it.gate.full");

  @DatabaseTest({MARIADB_CJ, MYSQL, POSTGRESQL, H2})
  void saveOrUpdateBatchLosesFewByDefault(Database db) throws Exception {
    losesFewByDefault(db, Workload.SAVE_OR_UPDATE_BATCH);
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void hibernateLosesFewByDefault(Database db) throws Exception {
    losesFewByDefault(db, Workload.HIBERNATE);
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void aForUpdateLoopLosesFewByDefault(Database db) throws Exception {
    losesFewByDefault(db, Workload.FOR_UPDATE_LOOP);
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void anOrderAndItsLinesLoseFewByDefault(Database db) throws Exception {
    losesFewByDefault(db, Workload.ORDER_AND_LINES);
  }

  @DatabaseTest({MARIADB_CJ, MYSQL, POSTGRESQL, H2})
  void saveOrUpdateBatchLosesNoneAtANamedGate(Database db) throws Exception {
    losesNone(db.withSettings("table.product.gate=products"), Workload.SAVE_OR_UPDATE_BATCH);
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void hibernateLosesNoneAtANamedGate(Database db) throws Exception {
    losesNone(db.withSettings("table.product.gate=products"), Workload.HIBERNATE);
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void aForUpdateLoopLosesNoneAtANamedGate(Database db) throws Exception {
    losesNone(db.withSettings("table.product.gate=products"), Workload.FOR_UPDATE_LOOP);
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void anOrderAndItsLinesLoseNoneAtANamedGate(Database db) throws Exception {
    losesNone(db.withSettings("gate=orders"), Workload.ORDER_AND_LINES);
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void fortyThreadsOnAPoolOfTenLoseNone(Database db) throws Exception {
    int entities = FULL ? 3_000 : db.target().isEmulated() ? 10 : 60;
    Product.createTable(db, 2 * entities);
    IntFunction<List<Long>> ids = number -> Workload.ids(number, entities, 2 * entities);
    Set<Integer> committed = new HashSet<>();
    try (HikariDataSource pool = db.withoutSnapshotIsolation().vendorPool(10);
        Transactions app = Workload.saveOrUpdateBatch(pool, ids)) {
      Load vendor = Load.untilOneIsLost(app, 10);
      assertThat(vendor.lost).isNotEmpty();
      committed.addAll(vendor.committed);
    }

    HikariDataSource pool =
        db.withSettings("table.product.gate=products", "gate-wait=20m").lockstepPool(10);
    pool.getHikariConfigMXBean().setConnectionTimeout(TimeUnit.MINUTES.toMillis(20));
    try (Transactions app = Workload.saveOrUpdateBatch(pool, ids)) {
      Load load = Load.run(app, 40, 0, 40);
      assertThat(load.lost).isEmpty();
      assertThat(load.committed).hasSizeBetween(Load.fewestBehindAGate(db, 40, 10), 40);
      committed.addAll(load.committed);
    }
    Workload.checkLastWriters(db, committed, ids);
    assertThat(db.advisoryLocks()).isEmpty();
  }

  private static int first(Database db) {
    return db.target().isEmulated() ? 40 : 200;
  }

  private static void losesFewByDefault(Database db, Workload workload) throws Exception {
    if (FULL) {
      db.useServerDeadlockTimeout();
    }
    workload.createTables(db);
    Load vendor;
    try (HikariDataSource pool = db.withoutSnapshotIsolation().vendorPool(Load.THREADS);
        Transactions app = workload.open(pool)) {
      vendor = Storms.onTheVendorsDriver(app);
    }
    try (Transactions app = workload.open(Pools.filled(db.lockstepPool(Load.THREADS)))) {
      checkRows(db, workload, vendor, Storms.losesFew(app, FULL ? 5_000 : first(db), vendor));
    }
  }

  private static void losesNone(Database server, Workload workload) throws Exception {
    // With replay off, a deadlock cannot go unseen.
    Database db = server.withSettings("retry=false");
    workload.createTables(db);
    Load vendor;
    try (HikariDataSource pool = db.withoutSnapshotIsolation().vendorPool(Load.THREADS);
        Transactions app = workload.open(pool)) {
      vendor = Load.untilOneIsLost(app, Load.THREADS);
      assertThat(vendor.lost).as("lost on the vendor's driver").isNotEmpty();
    }
    try (Transactions app = workload.open(Pools.filled(db.lockstepPool(Load.THREADS)))) {
      Load load = Load.run(app, Load.THREADS, 0, first(db));
      checkRows(db, workload, vendor, load.committed);
      assertThat(load.lost).isEmpty();
      assertThat(load.committed)
          .hasSizeBetween(Load.fewestBehindAGate(db, first(db), Load.THREADS), first(db));
    }
  }

  private static void checkRows(Database db, Workload workload, Load vendor, Set<Integer> later)
      throws Exception {
    Set<Integer> committed = new HashSet<>(vendor.committed);
    committed.addAll(later);
    workload.checkRows(db, committed);
    assertThat(db.advisoryLocks()).isEmpty();
  }
}
