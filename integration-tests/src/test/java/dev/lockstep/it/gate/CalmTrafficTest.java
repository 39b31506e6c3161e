package dev.lockstep.it.gate;

import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.LogCapture;
import dev.lockstep.it.traffic.CalmTraffic;
import dev.lockstep.it.traffic.Load;
import dev.lockstep.it.traffic.Transactions;
import org.junit.jupiter.api.BeforeEach;

/** One deadlock must not cost an application more than that deadlock. */
class CalmTrafficTest {
  private LogCapture log;

  @BeforeEach
  void capture(LogCapture capture) {
    log = capture;
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void aGateThatWouldSerialiseARemoteCallIsDroppedAndThatIsSaidOnce(Database db) throws Exception {
    failsNoMore(db, CalmTraffic.FEE_ACCOUNT, 20);
    assertThat(Gates.containing("has dropped its learned gate on item", log.all()))
        .singleElement()
        .asString()
        .containsPattern("took \\d+\\.\\d times as long")
        .contains("lockstep.table.item.gate=item");
    if (db.target().isInnoDb()) {
      assertThat(Gates.ruleStates(db.name() + ".item")).containsExactly("too costly");
    }
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void aHotKeyAfterARemoteCall(Database db) throws Exception {
    failsNoMore(db, CalmTraffic.TWO_SHOPS);
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void anInnerTransactionThatWritesALoadedRow(Database db) throws Exception {
    failsNoMore(db, CalmTraffic.FLAGGED_PRODUCT);
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void aLoadedRowThatAWorkerHolds(Database db) throws Exception {
    failsNoMore(db, CalmTraffic.SKIPPED_ROW);
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void anOrderThatIsNotTheKeys(Database db) throws Exception {
    failsNoMore(db, CalmTraffic.CUSTOMER_THEN_MERCHANT);
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void oneCodePathForTwoSchemas(Database db) throws Exception {
    failsNoMore(db, CalmTraffic.TWO_SCHEMAS);
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void aTenantInEveryStatementCallsForNoGate(Database db) throws Exception {
    failsNoMore(db, CalmTraffic.ONE_TENANT);
    assertThat(Gates.containing("Lockstep has", log.all()))
        .singleElement()
        .asString()
        .contains("on item: transactions there now wait for others with the same keys");
  }

  @DatabaseTest({MARIADB, POSTGRESQL})
  void stallsWithNoDeadlockTeachNothing(Database db) throws Exception {
    CalmTraffic traffic = CalmTraffic.LINES_AND_TOTAL;
    traffic.createTables(db);
    Load load =
        Load.run(traffic.open(db.lockstepPool(traffic.threads())), traffic.threads(), 0, 40);
    assertThat(load.committed).hasSize(40);
    traffic.check(db, load.committed);
    assertThat(Gates.containing("Lockstep has", log.all())).isEmpty();
  }

  /** As on MariaDB 11.8, where a transaction that waited may fail with or without Lockstep. */
  @DatabaseTest(MARIADB)
  void underSnapshotIsolationTurnsLeaveTheRowsRight() throws Exception {
    for (CalmTraffic traffic : CalmTraffic.values()) {
      try (Database server = Database.create(MARIADB)) {
        Database db =
            server
                .withOptions("sessionVariables=innodb_snapshot_isolation=ON")
                .withSettings("prevent=true");
        traffic.createTables(db);
        int threads = traffic.threads();
        try (Transactions app = traffic.open(db.lockstepPool(2 * threads))) {
          Load load = Load.run(app, threads, 0, 3 * threads);
          assertThat(load.committed).as(traffic.title()).isNotEmpty();
          assertThat(load.lost).as(traffic.title()).isEmpty();
          traffic.check(db, load.committed);
          assertThat(db.advisoryLocks()).isEmpty();
        }
      }
    }
  }

  private void failsNoMore(Database db, CalmTraffic traffic) throws Exception {
    failsNoMore(db, traffic, 10);
  }

  private void failsNoMore(Database server, CalmTraffic traffic, int rounds) throws Exception {
    Database db = server.withoutSnapshotIsolation();
    traffic.createTables(db);
    int threads = traffic.threads();
    try (HikariDataSource pool = db.vendorPool(2);
        Transactions app = traffic.open(pool)) {
      assertThat(traffic.deadlockOnce(db, app)).as("the vendor's driver fails").isTrue();
    }
    try (Transactions app = traffic.open(Pools.filled(db.lockstepPool(2 * threads)))) {
      Load.run(app, threads, 0, 2 * threads);
      traffic.deadlockOnce(db, app);
      assertThat(Gates.containing("Lockstep has learned", log.all())).isNotEmpty();
      traffic.resetCounters(db);
      Load load = Load.run(app, threads, 0, rounds * threads);
      assertThat(load.committed).hasSize(rounds * threads);
      traffic.check(db, load.committed);
    }
  }
}
