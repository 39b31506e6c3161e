package dev.lockstep.it.gate;

import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.LogCapture;
import dev.lockstep.it.support.Sql;
import dev.lockstep.it.traffic.Hosts;
import dev.lockstep.it.traffic.Traffic;
import dev.lockstep.it.traffic.TrafficTables;
import java.sql.Connection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A checkout with no guard, in several processes, with and without {@code prevent}. */
class PreventTest {

  private static Pairs.Side checkout(long first, long second) {
    return (connection, midway) -> {
      Sql.rows(connection, "SELECT id, n FROM item WHERE id IN (?, ?)", first, second);
      Sql.update(connection, "UPDATE item SET n = n + 1 WHERE id = ?", first);
      midway.run();
      Sql.update(connection, "UPDATE item SET n = n + 1 WHERE id = ?", second);
    };
  }

  /** Crosses two hosts that have each run the path a few times, and returns how many were lost. */
  private static int lostBetweenHosts(Database db, String... settings) throws Exception {
    TrafficTables.create(db, 30);
    Database way = db.withoutSnapshotIsolation().withSettings(settings);
    Connection here = way.lockstepTransaction();
    Connection there = Gates.otherHost(way).lockstepTransaction();
    for (long id = 10; id < 20; id += 2) {
      Pairs.lost(here, checkout(id, id + 1), () -> {});
      Pairs.lost(there, checkout(id, id + 1), () -> {});
    }
    int lost = Pairs.cross(db, here, there, PreventTest::checkout);
    assertThat(db.numbers("SELECT n FROM item WHERE id <= 2")).containsOnly(2L - lost);
    assertThat(db.advisoryLocks()).isEmpty();
    return lost;
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void theReportGivesTheLine(Database db, LogCapture log) throws Exception {
    assertThat(lostBetweenHosts(db)).isOne();
    assertThat(log.warnings())
        .singleElement()
        .asString()
        .contains("\n    lockstep.table.item.prevent=true\n");
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void withItEvenTheFirstDeadlockIsPrevented(Database db) throws Exception {
    assertThat(lostBetweenHosts(db, "table.item.prevent=true")).isZero();
  }

  @DatabaseTest({MARIADB, POSTGRESQL})
  void itCanBeSetForAllTables(Database db) throws Exception {
    assertThat(lostBetweenHosts(db, "prevent=true")).isZero();
  }

  @DatabaseTest({MARIADB, POSTGRESQL})
  void gateOffBeatsIt(Database db) throws Exception {
    assertThat(lostBetweenHosts(db, "prevent=true", "table.item.gate=off")).isOne();
  }

  /** Each needs two losses, and may go on losing until the server has picked the others twice. */
  @DatabaseTest({MARIADB, POSTGRESQL})
  void threeProcessesLoseAFewEach(Database db) throws Exception {
    assertThat(inThreeProcesses(db))
        .allSatisfy(
            tally -> assertThat(tally.lost()).hasSizeLessThanOrEqualTo(TrafficTest.AT_MOST));
  }

  /** A host that pauses may be passed by one that waits for it, and only that may cost a loss. */
  @DatabaseTest({MARIADB, POSTGRESQL})
  void andNoneWithIt(Database db) throws Exception {
    List<Hosts.Tally> tallies;
    int tries = 0;
    do {
      tallies = inThreeProcesses(db.withSettings("table.item.prevent=true"));
    } while (++tries < 3
        && tallies.stream().anyMatch(tally -> !tally.lost().isEmpty())
        && tallies.stream().anyMatch(tally -> tally.misses() > 0));
    assertThat(tallies).allSatisfy(tally -> assertThat(tally.lost()).isEmpty());
  }

  private static List<Hosts.Tally> inThreeProcesses(Database server) throws Exception {
    Database db = server.withoutSnapshotIsolation();
    Traffic traffic = Traffic.CHECKOUT;
    traffic.createTables(db);
    Set<Integer> committed = new HashSet<>();
    try (Hosts hosts = new Hosts(3, db.lockstepUrl(), db, Traffic.OnHost.class, traffic.name())) {
      for (int host = 0; host < 3; host++) {
        committed.addAll(hosts.runOn(host, 1, 20 * host, 20 * host + 20).committed());
      }
      List<Hosts.Tally> tallies = hosts.runOnAll(4, 100, 500);
      tallies.forEach(tally -> committed.addAll(tally.committed()));
      traffic.check(db, committed);
      return tallies;
    }
  }

  @DatabaseTest({MARIADB, POSTGRESQL})
  void itCoversEachSchemaThatOnePathServes(Database db) throws Exception {
    assertThat(lostBetweenHosts(db, "prevent=true")).isZero();
    Database way = db.withoutSnapshotIsolation().withSettings("prevent=true");
    try (Tenant tenant = new Tenant(db);
        Connection first = tenant.enter(way.lockstepTransaction());
        Connection second = tenant.enter(way.lockstepTransaction())) {
      Pairs.lost(first, checkout(20, 21), () -> {});
      assertThat(Pairs.cross(db, first, second, PreventTest::checkout)).isZero();
    }
  }
}
