package dev.lockstep.it.gate;

import static dev.lockstep.it.gate.Gates.misses;
import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import dev.lockstep.it.traffic.Load;
import dev.lockstep.it.traffic.Traffic;
import dev.lockstep.it.traffic.TrafficTables;
import dev.lockstep.it.traffic.Transactions;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.BeforeEach;

/** The gate between kinds that have met: whom it holds up, and whom it must not. */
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

  private static double millisWaited() throws JMException {
    return (Double)
        ManagementFactory.getPlatformMBeanServer()
            .getAttribute(new ObjectName("dev.lockstep:type=Total"), "GateWaitMillis");
  }

  /** By Lockstep's own account, which is exactly nothing for work that meets no gate. */
  private static double millisWaitedBy(Background.Work work) throws Exception {
    double before = millisWaited();
    Background.run(work).join();
    return millisWaited() - before;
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

    assertThat(lost).isBetween(1, TrafficTest.AT_MOST);
    assertThat(db.numbers("SELECT n FROM item WHERE id <= 2")).containsOnly(1L + 24 - lost);
  }

  @DatabaseTest({MARIADB, POSTGRESQL})
  void aStormThatComesBackFindsItsGateClosedAndCalmOpensIt() throws Exception {
    Transactions storm =
        TrafficTest.app(Pools.filled(db.lockstepPool(Load.THREADS)), Traffic.STORM);
    Load first = Load.run(storm, Load.THREADS, 0, 100);
    Load between = Load.run(storm, 1, 100, 200);
    Load second = Load.run(storm, Load.THREADS, 200, 300);

    assertThat(first.lost).hasSizeBetween(1, Load.THREADS);
    assertThat(second.lost).isEmpty();
    Traffic.STORM.check(
        db, Stream.of(first, between, second).flatMap(load -> load.committed.stream()).toList());
    Transactions calm =
        Transactions.of(
            db.lockstepPool(Load.THREADS),
            (connection, number) ->
                Traffic.lockEach(connection, List.of(100L + number % 100, 300L + number % 100), 2));
    Load.run(calm, Load.THREADS, 0, 100);
    assertThat(millisWaitedBy(() -> Load.run(calm, Load.THREADS, 0, 100))).isZero();
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void twoHostsShareTheGateOnceEachHasLostToTheOther() throws Exception {
    Connection here = db.lockstepTransaction();
    Connection there = Gates.otherHost(db).lockstepTransaction();

    int lost = Pairs.crossHosts(db, here, there, Pairs::lockingLoop);

    assertThat(lost).isLessThanOrEqualTo(1);
    assertThat(db.numbers("SELECT n FROM item WHERE id <= 2")).containsOnly(22L - lost);
    assertThat(db.advisoryLocks()).isEmpty();
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL, H2})
  void otherCodeOnTheTableNeverWaits() throws Exception {
    teach(db);
    idle(db);
    Connection other = db.lockstepTransaction();

    assertThat(
            millisWaitedBy(
                () -> {
                  Sql.run(db.lockstep(), "INSERT INTO item (id) VALUES (1000)");
                  Sql.run(
                      other,
                      "UPDATE item SET n = 1 WHERE id = 7",
                      "UPDATE item SET n = 1 WHERE id = 6");
                  other.commit();
                }))
        .isZero();
  }

  @DatabaseTest({MARIADB, MYSQL, POSTGRESQL})
  void anotherSchemaNeverWaits() throws Exception {
    teach(db);
    idle(db);
    try (Database elsewhere = Database.create(db.target())) {
      Connection tenant = db.lockstepTransaction();
      if (db.target().isInnoDb()) {
        TrafficTables.create(elsewhere, 3);
        tenant.setCatalog(elsewhere.name());
      } else {
        db.run("CREATE SCHEMA tenant", "CREATE TABLE tenant.item AS SELECT id, 0 AS n FROM item");
        tenant.setSchema("tenant");
      }
      tenant.commit();
      long misses = misses();
      Background.call(() -> Pairs.lost(tenant, Pairs.lockingLoop(2, 1), () -> {})).join();

      // A wait for the idle holder would have ended as a miss.
      assertThat(misses()).isEqualTo(misses);
      assertThat(Sql.number(tenant, "SELECT COUNT(*) FROM item WHERE n > 0")).isEqualTo(2);
      tenant.close();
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

    assertThat(misses() - misses).isBetween(1L, 4L);
    assertThat(db.numbers("SELECT n FROM item WHERE id BETWEEN 5 AND 8")).containsOnly(20L);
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
  void aKindThatMetAnotherDoesNotExcludeItself() throws Exception {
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
    long misses = misses();

    // The first waits for the second to finish, so a second that waited for the first would miss.
    Pairs.Side elsewhere = starting.apply("SELECT COUNT(*) FROM account", Pairs.lockingLoop(5, 6));
    Pairs.lost(
        first, up, () -> Background.call(() -> Pairs.lost(second, elsewhere, () -> {})).join());

    assertThat(misses()).isEqualTo(misses);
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

    assertThat(lost).isBetween(1, TrafficTest.AT_MOST);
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
