package dev.lockstep.it.gate;

import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.traffic.Load;
import dev.lockstep.it.traffic.Traffic;
import dev.lockstep.it.traffic.Transactions;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import javax.sql.DataSource;

/**
 * Ordinary traffic with default settings: the first deadlocks teach the cure, and no more follow.
 */
class TrafficTest {
  static final int AT_MOST = 8;

  @DatabaseTest(except = {MARIADB_CJ, H2, DM8})
  void aCheckout(Database db) throws Exception {
    // PostgreSQL's check of a foreign key is in nobody's way, so it takes fewer products.
    losesFew(
        db.withoutSnapshotIsolation(),
        db.target().isInnoDb() ? Traffic.CHECKOUT : Traffic.SMALL_SHOP);
  }

  @DatabaseTest(except = {MARIADB, DM8})
  void rowsFromAQuery(Database db) throws Exception {
    losesFew(db, Traffic.BY_CATEGORY);
  }

  @DatabaseTest(except = {MARIADB_CJ, DM8})
  void anOrderAndItsLines(Database db) throws Exception {
    losesFew(db, Traffic.ORDER_AND_LINES);
  }

  /** Only InnoDB's check of a foreign key gets in the way of an update. */
  @DatabaseTest({MARIADB_CJ, MYSQL})
  void aChildAndThenItsParent(Database db) throws Exception {
    losesFew(db, Traffic.TOPIC);
  }

  @DatabaseTest(except = {MARIADB_CJ, H2, DM8})
  void aBatchByAUniqueColumn(Database db) throws Exception {
    losesFew(db.withoutSnapshotIsolation(), Traffic.BY_UNIQUE_CODE);
  }

  @DatabaseTest(except = {MARIADB, H2, DM8})
  void rowsThatAreDeletedAndInsertedAgain(Database db) throws Exception {
    losesFew(db, Traffic.ATTRIBUTES);
  }

  @DatabaseTest(except = {MARIADB_CJ, H2, DM8})
  void keysThatWereReadFromAnotherTable(Database db) throws Exception {
    losesFew(db.withoutSnapshotIsolation(), Traffic.TRANSFER);
  }

  /** Their keys are known only after the snapshot has begun. */
  @DatabaseTest(MARIADB)
  void underSnapshotIsolationWhatCannotBeCuredKeepsItsRowsRight(Database server) throws Exception {
    Database db = server.withOptions("sessionVariables=innodb_snapshot_isolation=ON");
    for (Traffic traffic : List.of(Traffic.CHECKOUT, Traffic.BY_UNIQUE_CODE, Traffic.TRANSFER)) {
      traffic.createTables(db);
      try (HikariDataSource pool = db.lockstepPool(Load.THREADS)) {
        Load load = Load.run(app(Pools.filled(pool), traffic), Load.THREADS, 0, 300);

        assertThat(load.committed).as(traffic.title()).isNotEmpty();
        assertThat(load.conflicts).as(traffic.title()).isNotEmpty();
        traffic.check(db, load.committed);
        assertThat(db.advisoryLocks()).isEmpty();
      }
    }
  }

  @DatabaseTest({MARIADB, POSTGRESQL})
  void twoHostsLoseNoMoreOnceEachHasLearned(Database db) throws Exception {
    String item = (db.target() == POSTGRESQL ? "public" : db.name()) + ".item";
    for (Traffic traffic : List.of(Traffic.BY_CATEGORY, Traffic.ORDER_AND_LINES)) {
      traffic.createTables(db);
      List<Transactions> hosts =
          Stream.of("a", "b")
              .map(
                  host ->
                      app(
                          db.withOptions("cloudSqlInstance=" + host + traffic)
                              .lockstepPool(Load.THREADS),
                          traffic))
              .toList();
      Transactions both = number -> hosts.get(number % 2).run(number);
      long learned = Gates.rulesOnAllHosts(item);
      Load learning =
          Load.run(
              both, Load.THREADS, 0, 20_000, load -> Gates.rulesOnAllHosts(item) >= learned + 2);
      Load after = Load.run(both, Load.THREADS, 20_000, 20_600);

      // Each may have had to learn one more table, or one of them twice.
      assertThat(after.lost).as(traffic.title()).hasSizeLessThanOrEqualTo(4);
      learning.committed.addAll(after.committed);
      traffic.check(db, learning.committed);
    }
  }

  private static void losesFew(Database db, Traffic traffic) throws Exception {
    traffic.createTables(db);
    Set<Integer> committed = new HashSet<>();
    try (HikariDataSource pool = db.withoutSnapshotIsolation().vendorPool(Load.THREADS)) {
      Load vendor = Load.untilOneIsLost(app(pool, traffic), Load.THREADS);
      assertThat(vendor.lost).as("lost on the vendor's driver").isNotEmpty();
      committed.addAll(vendor.committed);
    }
    // An ordinary account, which may not ask the server about its deadlocks.
    Database user =
        db.target() == H2
            ? db
            : db.withNewUser(
                "SELECT, INSERT, UPDATE, DELETE",
                "item",
                "purchase",
                "purchase_line",
                "part",
                "attribute",
                "account");
    Load load =
        Load.run(
            app(Pools.filled(user.lockstepPool(Load.THREADS)), traffic),
            Load.THREADS,
            0,
            db.target().isEmulated() ? 200 : 1_000);
    committed.addAll(load.committed);
    traffic.check(db, committed);
    assertThat(load.lost).hasSizeLessThanOrEqualTo(AT_MOST);
    assertThat(db.advisoryLocks()).isEmpty();
  }

  static Transactions app(DataSource pool, Traffic traffic) {
    return Transactions.of(pool, traffic::run);
  }
}
