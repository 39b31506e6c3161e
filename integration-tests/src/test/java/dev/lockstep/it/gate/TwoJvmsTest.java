package dev.lockstep.it.gate;

import static dev.lockstep.it.gate.Gates.waiting;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.traffic.Load;
import dev.lockstep.it.traffic.Transactions;
import java.util.HashSet;
import java.util.Set;

class TwoJvmsTest {
  /** Replay is off, so that a deadlock cannot go unseen. */
  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void theyShareANamedGateUntilOneIsKilled(Database plain) throws Exception {
    Database db = plain.withSettings("table.product.gate=products", "gate-wait=10m", "retry=false");
    Workload workload = Workload.SAVE_OR_UPDATE_BATCH;
    workload.createTables(db);
    Set<Integer> committed = new HashSet<>();
    try (Transactions app = workload.open(db.withoutSnapshotIsolation().vendorPool(Load.THREADS))) {
      Load vendor = Load.untilOneIsLost(app, Load.THREADS);
      assertThat(vendor.lost).isNotEmpty();
      committed.addAll(vendor.committed);
    }

    try (OtherJvm other = new OtherJvm(db);
        Transactions app = workload.open(db.lockstepPool(Load.THREADS))) {
      int transactions = db.target().isEmulated() ? 10 : 50;
      other.start(0, transactions);
      Background<Set<Integer>> theirs = Background.call(other::committed);
      Load ours = Load.run(app, Load.THREADS, 100, 1 << 30, load -> theirs.isDone());
      assertThat(theirs.join())
          .hasSizeBetween(Load.fewestBehindAGate(db, transactions, Load.THREADS), transactions);
      assertThat(ours.lost).isEmpty();
      assertThat(ours.committed).isNotEmpty();
      committed.addAll(theirs.join());
      committed.addAll(ours.committed);

      other.hold("UPDATE product SET name = 'never committed' WHERE id = 1");
      Background<Boolean> last = waiting(() -> app.run(Integer.MAX_VALUE));
      other.kill();
      last.join();
      committed.add(Integer.MAX_VALUE);
    }

    workload.checkRows(db, committed);
    assertThat(db.advisoryLocks()).isEmpty();
  }
}
