package dev.lockstep.it.gate;

import static dev.lockstep.it.gate.Gates.containing;
import static dev.lockstep.it.gate.Gates.following;
import static dev.lockstep.it.gate.Gates.otherHost;
import static dev.lockstep.it.gate.Gates.wouldWait;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.LogCapture;
import dev.lockstep.it.support.Sql;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;

/** Automatic gates, by the real clock. The driver's own tests cover the rules with a fake one. */
class StormTest {
  private static final String CLOSED = "storm has closed the gate of";
  private static final String OPEN = "is open again";

  @DatabaseTest({MARIADB, MYSQL, H2})
  void aStormClosesTheGateAndCalmOpensIt(Database db, LogCapture log, @TempDir Path directory)
      throws Exception {
    Workload workload = Workload.FOR_UPDATE_LOOP;
    workload.createTables(db);
    Load.App app = workload.open(Pools.filled(db.lockstepPool(Load.THREADS)));
    assertThat(takeTurns(db)).isFalse();

    Load storm = Load.run(app, Load.THREADS, 0, 5_000, load -> said(CLOSED, log));
    Load calm = Load.run(app, 1, 5_000, 1 << 30, load -> said(OPEN, log));

    assertThat(takeTurns(db)).isFalse();
    assertThat(calm.lost).isEmpty();
    calm.committed.addAll(storm.committed);
    workload.checkRows(db, calm.committed);
    List<String> entries = new ArrayList<>(containing(CLOSED, log.warnings()));
    entries.addAll(containing(OPEN, log.info()));
    assertThat(entries).hasSize(2);
    for (String entry : entries) {
      assertThat(entry).endsWith("\n  lockstep.table.product.gate=product_writers");
      assertThat(takeTurns(following(entry, db, directory))).isTrue();
    }
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void theSuggestedLinesIncludeTheFirstTableAndEndTheDeadlocks(
      Database db, LogCapture log, @TempDir Path directory) throws Exception {
    Workload workload = Workload.ORDER_AND_LINES;
    workload.createTables(db);
    String all = CLOSED + " audit, order_line, orders";
    Load.App app = workload.open(db.lockstepPool(Load.THREADS));
    Load storm = Load.run(app, Load.THREADS, 0, 5_000, load -> said(all, log));

    // As another host, which knows nothing of the storm.
    Database cured = following(containing(all, log.warnings()).get(0), otherHost(db), directory);
    log.clear();
    Load load =
        Load.run(
            workload.open(Pools.filled(cured.lockstepPool(Load.THREADS))),
            Load.THREADS,
            5_000,
            db.target().isEmulated() ? 5_050 : 5_200);

    assertThat(load.lost).isEmpty();
    assertThat(containing("gate", log.warnings())).isEmpty();
    load.committed.addAll(storm.committed);
    workload.checkRows(db, load.committed);
  }

  private static boolean said(String words, LogCapture log) {
    return !containing(words, log.all()).isEmpty();
  }

  private static boolean takeTurns(Database db) throws Exception {
    try (Connection first = db.lockstepTransaction()) {
      Sql.run(first, "UPDATE product SET name = 'first' WHERE id = 1");
      boolean waits = wouldWait(db, "UPDATE product SET name = 'second' WHERE id = 2");
      first.rollback();
      return waits;
    }
  }
}
