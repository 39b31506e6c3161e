package dev.lockstep.it.gate;

import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.LockstepDataSource;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import dev.lockstep.it.traffic.TrafficTables;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.Date;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** Ordinary code that learning must leave as it is on the vendor's driver. */
class UnharmedTest {
  private Database db;

  @BeforeEach
  void createTables(Database database) throws SQLException {
    db = database.withoutSnapshotIsolation();
    TrafficTables.create(db, 80);
  }

  private static long number(Connection connection, String sql) throws SQLException {
    return ((Number) Sql.rows(connection, sql).get(0).get(0)).longValue();
  }

  @DatabaseTest({MARIADB, MYSQL})
  void aLeapDayOfTheJulianCalendarMayBeAKey() throws Exception {
    db.run("CREATE TABLE chronicle (day VARCHAR(30) PRIMARY KEY)");
    for (Connection connection : List.of(db.vendorTransaction(), db.lockstepTransaction())) {
      assertThat(
              Sql.rows(
                  connection,
                  "SELECT day FROM chronicle WHERE day = ?",
                  Date.valueOf("1500-02-29")))
          .isEmpty();
    }
  }

  @DatabaseTest({MARIADB, MYSQL})
  void aReadOnlyTransactionThatCallsAFunctionTakesNoTurn() throws Exception {
    db.run("CREATE FUNCTION gross(n INT) RETURNS INT DETERMINISTIC NO SQL RETURN 2 * n");
    Connection first = db.withSettings("retry=false").lockstepTransaction();
    Connection second = db.withSettings("retry=false").lockstepTransaction();
    Connection reader = db.withSettings("retry=false").lockstepTransaction();
    reader.setReadOnly(true);
    Pairs.Side report =
        (connection, midway) -> {
          number(connection, "SELECT gross(1)");
          number(connection, "SELECT gross(2)");
        };
    Pairs.lost(reader, report, () -> {});
    assertThat(Pairs.cross(db, first, second, Pairs::lockingLoop)).isOne();

    long misses = Gates.misses();
    Pairs.lost(
        first,
        Pairs.lockingLoop(5, 6),
        () -> Background.call(() -> Pairs.lost(reader, report, () -> {})).join());
    assertThat(Gates.misses()).isEqualTo(misses);
  }

  @DatabaseTest({MARIADB, MYSQL})
  void preventLeavesTheRowCountOfAnAutocommitStatement() throws Exception {
    Connection connection = db.withSettings("prevent=true").lockstepTransaction();
    connection.setAutoCommit(true);
    List<Long> counts = new ArrayList<>();
    for (int id = 1; id < 9; id += 2) {
      Sql.update(connection, "UPDATE item SET n = n + 1 WHERE id IN (?, ?)", id, id + 1);
      counts.add(number(connection, "SELECT ROW_COUNT()"));
    }
    assertThat(counts).containsOnly(2L);
    assertThat(db.number("SELECT SUM(n) FROM item")).isEqualTo(8);
  }

  /** A connection on which every call that Learning makes ends in the fault. */
  private Connection failingToLearn(Throwable fault, AtomicInteger faults) throws SQLException {
    Connection vendor = db.vendor();
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          String stack = Arrays.toString(Thread.currentThread().getStackTrace());
          if (stack.contains("gate.LearnedTurns.")) {
            faults.incrementAndGet();
            throw fault;
          }
          try {
            return method.invoke(vendor, arguments);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    Object failing =
        Proxy.newProxyInstance(
            getClass().getClassLoader(), new Class<?>[] {Connection.class}, handler);
    Connection connection =
        LockstepDataSource.wrap(new SingleConnectionDataSource((Connection) failing, false))
            .getConnection();
    db.sessionId(connection);
    connection.setAutoCommit(false);
    return connection;
  }

  @DatabaseTest({MARIADB, POSTGRESQL})
  void aFaultInLearningFailsNoStatement() throws Exception {
    int committed =
        2 - Pairs.cross(db, db.lockstepTransaction(), db.lockstepTransaction(), Pairs::lockingLoop);
    for (Throwable fault : List.of(new IllegalStateException(), new NoClassDefFoundError())) {
      AtomicInteger faults = new AtomicInteger();
      Connection first = failingToLearn(fault, faults);
      Connection second = failingToLearn(fault, faults);
      for (int round = 0; round < 2; round++) {
        int lost = Pairs.lost(first, Pairs.lockingLoop(1, 2), () -> {});
        assertThat(lost).isZero();
        committed += 3 - Pairs.cross(db, first, second, Pairs::lockingLoop);
      }
      assertThat(faults).hasPositiveValue();
    }
    assertThat(db.numbers("SELECT n FROM item WHERE id <= 2")).containsOnly((long) committed);
    assertThat(db.advisoryLocks()).isEmpty();
  }
}
