package dev.lockstep.it.gate;

import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.traffic.HiddenKeys;
import dev.lockstep.it.traffic.Load;
import dev.lockstep.it.traffic.Scenario;

/** Deadlocks that no key foretells, with default settings. */
class HiddenKeysTest {
  private static final int TRANSACTIONS = 200;

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void consumersThatSkipLockedMessages(Database db) throws Exception {
    losesFew(db, HiddenKeys.CONSUMERS);
  }

  @DatabaseTest(POSTGRESQL)
  void aTriggerAndAFunction(Database db) throws Exception {
    losesFew(db, HiddenKeys.TRIGGER_AND_FUNCTION);
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void upsertsOfWhatACatalogueLacks(Database db) throws Exception {
    losesFew(db, HiddenKeys.CATALOGUE);
  }

  /** InnoDB always picks the function, so nothing is learned of the statement with the trigger. */
  @DatabaseTest({MARIADB, MYSQL})
  void aTriggerThatAlwaysWinsKeepsItsRowsRight(Database db) throws Exception {
    assertThat(throughLockstep(db, HiddenKeys.TRIGGER_AND_FUNCTION).committed).isNotEmpty();
  }

  /** InnoDB locks all the rows that it scans, in one order. */
  @DatabaseTest({MARIADB, MYSQL})
  void joinedUpdatesThatNeverDeadlockStillDoNot(Database db) throws Exception {
    assertThat(throughLockstep(db.withoutSnapshotIsolation(), HiddenKeys.JOINED_UPDATES).lost)
        .isEmpty();
  }

  @DatabaseTest(POSTGRESQL)
  void joinedUpdates(Database db) throws Exception {
    losesFew(db, HiddenKeys.JOINED_UPDATES);
  }

  private static void losesFew(Database server, Scenario traffic) throws Exception {
    Database db = server.withoutSnapshotIsolation();
    traffic.createTables(db);
    Load vendor;
    try (HikariDataSource pool = db.vendorPool(Load.THREADS)) {
      vendor = Storms.onTheVendorsDriver(traffic.open(pool));
    }
    traffic.createTables(db);
    traffic.check(
        db,
        Storms.losesFew(
            traffic.open(Pools.filled(db.lockstepPool(Load.THREADS))), TRANSACTIONS, vendor));
  }

  private static Load throughLockstep(Database db, Scenario traffic) throws Exception {
    traffic.createTables(db);
    Load load =
        Load.run(
            traffic.open(Pools.filled(db.lockstepPool(Load.THREADS))),
            Load.THREADS,
            0,
            TRANSACTIONS);
    traffic.check(db, load.committed);
    return load;
  }
}
