package dev.lockstep.it.gate;

import static dev.lockstep.it.gate.Gates.misses;
import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.LockstepDataSource;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.LogCapture;
import dev.lockstep.it.support.Sql;
import dev.lockstep.it.traffic.Load;
import dev.lockstep.it.traffic.Traffic;
import dev.lockstep.it.traffic.TrafficTables;
import dev.lockstep.it.traffic.Transactions;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.BeforeEach;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** The learned gate: whom it holds up, and whom it must not. */
class LearnedGateTest {
  private static final String LOCK = "SELECT n FROM item WHERE id = ? FOR UPDATE";

  private Database db;

  @BeforeEach
  void createTables(Database database) throws SQLException {
    db = database;
    TrafficTables.create(db, 400);
  }

  /** Three deadlocks on two rows, the first of them on the vendor's driver as well. */
  private void teach(Database way) throws Exception {
    assertThat(Pairs.cross(db, db.vendorTransaction(), db.vendorTransaction(), Pairs::lockingLoop))
        .isOne();
    int lost = 0;
    for (int round = 0; round < 3; round++) {
      lost +=
          Pairs.cross(db, way.lockstepTransaction(), way.lockstepTransaction(), Pairs::lockingLoop);
    }
    assertThat(lost).isPositive();
  }

  /** A transaction of the kind that deadlocked, which stays open. */
  private static Connection idle(Database way) throws Exception {
    Connection holder = way.lockstepTransaction();
    Background.run(() -> Traffic.lockEach(holder, List.of(1L), 0)).join();
    return holder;
  }

  private static double total(String attribute) throws JMException {
    return ((Number)
            ManagementFactory.getPlatformMBeanServer()
                .getAttribute(new ObjectName("dev.lockstep:type=Total"), attribute))
        .doubleValue();
  }

  /** By Lockstep's own account, which is exactly nothing for work that meets no gate. */
  private static double millisWaitedBy(Background.Work work) throws Exception {
    double before = total("GateWaitMillis");
    Background.run(work).join();
    return total("GateWaitMillis") - before;
  }

  @DatabaseTest(except = DM8)
  void loopsThatArriveTogetherOnAQuietSystemDeadlockOnce() throws Exception {
    assertThat(Pairs.cross(db, db.vendorTransaction(), db.vendorTransaction(), Pairs::lockingLoop))
        .isOne();
    Connection first = db.lockstepTransaction();
    Connection second = db.lockstepTransaction();
    int lost = 0;
    for (int round = 0; round < 12; round++) {
      lost += Pairs.cross(db, first, second, Pairs::lockingLoop);
      // Transactions that overlap with none say nothing of the risk.
      for (int alone = 0; alone < (db.target().isEmulated() ? 3 : 40); alone++) {
        Pairs.lost(first, Pairs.lockingLoop(3, 4), () -> {});
      }
    }

    assertThat(lost).isBetween(1, 3);
    assertThat(db.numbers("SELECT n FROM item WHERE id <= 2")).containsOnly(1L + 24 - lost);
  }

  @DatabaseTest({MARIADB, POSTGRESQL})
  void aStormThatComesBackFindsItsGateClosedAndCalmOpensIt() throws Exception {
    Transactions storm =
        TrafficTest.app(Pools.filled(db.lockstepPool(Load.THREADS)), Traffic.STORM);
    double closed = total("GatesClosed");
    Load vendor =
        Storms.onTheVendorsDriver(
            TrafficTest.app(db.withoutSnapshotIsolation().vendorPool(Load.THREADS), Traffic.STORM));
    Set<Integer> committed = new HashSet<>(vendor.committed);
    committed.addAll(Storms.losesFew(storm, 100, vendor));
    // Lockstep lifts the gate to measure, ever more rarely, and that may spoil a try.
    boolean stayedClosed = false;
    for (int next = 1_000; next < 2_200 && !stayedClosed; next += 300) {
      committed.addAll(Load.run(storm, Load.THREADS, next, next + 50).committed);
      committed.addAll(Load.run(storm, 1, next + 100, next + 200).committed);
      Load back = Load.run(storm, Load.THREADS, next + 200, next + 200 + 4 * Load.THREADS);
      committed.addAll(back.committed);
      stayedClosed = back.lost.isEmpty() && total("GatesClosed") > closed;
    }

    assertThat(stayedClosed).as("a storm that came back lost nothing").isTrue();
    Traffic.STORM.check(db, committed);
    Transactions calm =
        Transactions.of(
            db.lockstepPool(Load.THREADS),
            (connection, number) ->
                Traffic.lockEach(connection, List.of(100L + number % 100, 300L + number % 100), 2));
    assertThat(total("GatesClosed")).isEqualTo(closed + 1);
    Load.run(calm, Load.THREADS, 0, 500);
    assertThat(total("GatesClosed")).isEqualTo(closed);
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void twoHostsShareTheGateOnceEachHasLostToTheOther(LogCapture log) throws Exception {
    Connection here = db.lockstepTransaction();
    Connection there = Gates.otherHost(db).lockstepTransaction();

    assertThat(Pairs.crossHosts(db, here, there, Pairs::lockingLoop, log)).isZero();
    assertThat(db.number("SELECT SUM(n) FROM item")).isEqualTo(40);
    assertThat(db.advisoryLocks()).isEmpty();
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL, H2})
  void codeThatOnlyInsertsOrTakesOneLockOrLocksOtherTablesNeverWaits() throws Exception {
    teach(db);
    idle(db);
    Connection other = db.lockstepTransaction();
    Background.Work work =
        () -> {
          for (int id = 1; id <= 3; id++) {
            Sql.run(
                other,
                "INSERT INTO item (id) VALUES (100" + id + ")",
                "INSERT INTO item (id) VALUES (200" + id + ")");
            other.commit();
            Sql.run(other, "UPDATE item SET n = 1 WHERE id = 7");
            other.commit();
            Sql.run(
                other,
                "UPDATE account SET name = 'a' WHERE id = 1",
                "UPDATE account SET name = 'a' WHERE id = 2");
            other.commit();
          }
        };
    assertThat(millisWaitedBy(work)).isZero();
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void anotherSchemaNeverWaits() throws Exception {
    teach(db);
    idle(db);
    try (Tenant tenant = new Tenant(db);
        Connection other = tenant.enter(db.lockstepTransaction())) {
      assertThat(millisWaitedBy(() -> Pairs.lost(other, Pairs.lockingLoop(2, 1), () -> {})))
          .isZero();
      assertThat(Sql.number(other, "SELECT COUNT(*) FROM item WHERE n > 0")).isEqualTo(2);
    }
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void gateOffForOneSchemaIsObeyedThereAndNowhereElse() throws Exception {
    try (Tenant tenant = new Tenant(db)) {
      Database way = db.withSettings("table." + tenant.schema + ".item.gate=off");
      teach(way);
      assertThat(
              Pairs.cross(
                  db, way.lockstepTransaction(), way.lockstepTransaction(), Pairs::lockingLoop))
          .isZero();
      try (Connection first = tenant.enter(way.lockstepTransaction());
          Connection second = tenant.enter(way.lockstepTransaction())) {
        for (int round = 0; round < 3; round++) {
          assertThat(Pairs.cross(db, first, second, Pairs::lockingLoop)).isOne();
        }
      }
    }
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL, H2})
  void aHolderThatIdlesIsWaitedForOnceAndThenPassedByAll() throws Exception {
    teach(db);
    Connection holder = idle(db);
    long misses = misses();

    for (long id = 10; id < 20; id += 2) {
      Pairs.Side side = Pairs.lockingLoop(id, id + 1);
      assertThat(Background.call(() -> Pairs.lost(db.lockstepTransaction(), side, () -> {})).join())
          .isZero();
    }

    assertThat(misses() - misses).isOne();
    holder.commit();
    assertThat(db.numbers("SELECT n FROM item WHERE id BETWEEN 10 AND 19")).containsOnly(1L);
  }

  @DatabaseTest({MARIADB, POSTGRESQL})
  void aTransactionWhoseConnectionWasClosedBeneathItDoesNotKeepItsThreadFromTurns()
      throws Exception {
    teach(db);
    Connection vendor = db.vendor();
    Connection abandoned =
        LockstepDataSource.wrap(new SingleConnectionDataSource(vendor, false)).getConnection();
    abandoned.setAutoCommit(false);
    idle(db);
    long misses = misses();

    Background.run(
            () -> {
              Sql.run(abandoned, "UPDATE account SET name = 'a' WHERE id = 1");
              vendor.close();
              Pairs.lost(db.lockstepTransaction(), Pairs.lockingLoop(5, 6), () -> {});
            })
        .join();

    assertThat(misses() - misses).as("it waited for the idle holder").isOne();
    assertThat(abandoned.isClosed()).isTrue();
  }

  @DatabaseTest({MARIADB, POSTGRESQL})
  void aHolderThatWaitsForAnotherThreadSoonStopsCostingAnything() throws Exception {
    teach(db);
    Connection outer = db.lockstepTransaction();
    Connection inner = db.lockstepTransaction();
    Background.Work nested =
        () ->
            Pairs.lost(
                outer,
                Pairs.lockingLoop(5, 6),
                () ->
                    Background.call(() -> Pairs.lost(inner, Pairs.lockingLoop(7, 8), () -> {}))
                        .join());
    long misses = misses();

    for (int round = 0; round < 20; round++) {
      nested.run();
    }

    assertThat(misses() - misses).isBetween(1L, 15L);
    misses = misses();
    nested.run();
    assertThat(misses()).isEqualTo(misses);
    assertThat(db.numbers("SELECT n FROM item WHERE id BETWEEN 5 AND 8")).containsOnly(21L);
  }

  @DatabaseTest(POSTGRESQL)
  void aWaiterHasNoTransactionOpenAndOutlivesTheServersIdleTimeout() throws Exception {
    teach(db);
    idle(db);
    Connection waiter =
        db.withOptions("options=-c%20idle_in_transaction_session_timeout=60").lockstepTransaction();
    long misses = misses();

    assertThat(Background.call(() -> Pairs.lost(waiter, Pairs.lockingLoop(5, 6), () -> {})).join())
        .isZero();

    assertThat(misses() - misses).isOne();
  }

  @DatabaseTest({MARIADB, POSTGRESQL, H2})
  void anInterruptEndsTheWaitAndFailsNothing() throws Exception {
    teach(db);
    idle(db);
    Connection waiter = db.lockstepTransaction();

    Background.run(
            () -> {
              Thread.currentThread().interrupt();
              assertThat(Sql.number(waiter, LOCK, 5)).isZero();
              assertThat(Thread.interrupted()).isTrue();
            })
        .join();
  }

  @DatabaseTest({MARIADB, POSTGRESQL})
  void theRuleServesTheOtherSideThoughOnlyTheVictimWasSeen() throws Exception {
    BiFunction<String, Pairs.Side, Pairs.Side> starting =
        (sql, side) ->
            (connection, midway) -> {
              Sql.rows(connection, sql);
              side.run(connection, midway);
            };
    Pairs.Side up = starting.apply("SELECT COUNT(*) FROM account", Pairs.lockingLoop(1, 2));
    Pairs.Side down = starting.apply("SELECT COUNT(*) FROM part", Pairs.lockingLoop(2, 1));
    Connection first = db.lockstepTransaction();
    Connection second = db.lockstepTransaction();
    assertThat(Pairs.meet(db, first, up, second, down)).isOne();
    assertThat(Pairs.meet(db, first, up, second, down)).isZero();
    assertThat(Pairs.meet(db, first, down, second, up)).isZero();
    assertThat(db.numbers("SELECT n FROM item WHERE id <= 2")).containsOnly(5L);
  }

  @DatabaseTest({MARIADB, POSTGRESQL})
  void codeThatOnlyReadsDoesNotWaitThoughItStartsAlike() throws Exception {
    String read = "SELECT COUNT(*) FROM account";
    BiFunction<Long, Long, Pairs.Side> writer =
        (one, other) ->
            (connection, midway) -> {
              Sql.rows(connection, read);
              Pairs.lockingLoop(one, other).run(connection, midway);
            };
    Connection first = db.lockstepTransaction();
    Connection second = db.lockstepTransaction();
    assertThat(Pairs.cross(db, first, second, writer)).isOne();
    assertThat(Pairs.cross(db, first, second, writer)).isZero();
    double[] waited = {-1};

    Pairs.lost(
        first,
        writer.apply(1L, 2L),
        () -> waited[0] = millisWaitedBy(() -> Sql.rows(second, read)));

    assertThat(waited[0]).isZero();
  }

  @DatabaseTest({MARIADB, MYSQL})
  void atSerializableTheTurnComesBeforeTheReadThatLocks() throws Exception {
    Pairs.Side side =
        (connection, midway) -> {
          long n = Sql.number(connection, "SELECT n FROM item WHERE id = ?", 1);
          midway.run();
          Sql.update(connection, "UPDATE item SET n = ? WHERE id = ?", n + 1, 1);
        };
    Connection first = db.lockstepTransaction();
    Connection second = db.lockstepTransaction();
    first.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
    second.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
    int lost = 0;
    for (int round = 0; round < 6; round++) {
      lost += Pairs.meet(db, first, side, second, side);
    }

    assertThat(lost).isBetween(1, 3);
    assertThat(db.number("SELECT n FROM item WHERE id = 1")).isEqualTo(12 - lost);
  }

  @DatabaseTest({MARIADB, POSTGRESQL})
  void gateOffSwitchesItOff() throws Exception {
    Database off = db.withSettings("table.item.gate=off");
    for (int round = 0; round < 3; round++) {
      assertThat(
              Pairs.cross(
                  db, off.lockstepTransaction(), off.lockstepTransaction(), Pairs::lockingLoop))
          .isOne();
    }
  }
}
