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
  private static final int FEW = 12;

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void consumersThatSkipLockedMessages(Database db) throws Exception {
    losesFew(db, HiddenKeys.CONSUMERS);
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void aTriggerAndAFunction(Database db) throws Exception {
    losesFew(db, HiddenKeys.TRIGGER_AND_FUNCTION);
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void upsertsOfWhatACatalogueLacks(Database db) throws Exception {
    losesFew(db, HiddenKeys.CATALOGUE);
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void joinedUpdates(Database db) throws Exception {
    losesFew(db, HiddenKeys.JOINED_UPDATES);
  }

  private static void losesFew(Database server, Scenario traffic) throws Exception {
    Database db = server.withoutSnapshotIsolation();
    traffic.createTables(db);
    try (HikariDataSource pool = db.vendorPool(Load.THREADS)) {
      assertThat(Load.untilOneIsLost(traffic.open(pool), Load.THREADS).lost).isNotEmpty();
    }
    traffic.createTables(db);
    Load load =
        Load.run(
            traffic.open(Pools.filled(db.lockstepPool(Load.THREADS))),
            Load.THREADS,
            0,
            TRANSACTIONS);
    traffic.check(db, load.committed);
    assertThat(load.lost).hasSizeLessThanOrEqualTo(FEW);
  }
}
