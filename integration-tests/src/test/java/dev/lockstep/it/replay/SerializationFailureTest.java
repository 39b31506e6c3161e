package dev.lockstep.it.replay;

import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.lockstep.internal.metrics.Metrics;
import dev.lockstep.internal.transaction.Refusal;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Deadlocks;
import dev.lockstep.it.support.LogCapture;
import dev.lockstep.it.support.Sql;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.BeforeEach;

/**
 * A serialization failure is replayed where nothing differs, and is counted apart from deadlocks.
 */
class SerializationFailureTest {
  @BeforeEach
  void createTables(Database db) throws SQLException {
    db.run(
        "CREATE TABLE stock (id INT PRIMARY KEY, n INT, price INT)",
        "INSERT INTO stock VALUES (1, 10, 5), (2, 10, 5)");
  }

  @DatabaseTest({POSTGRESQL, MARIADB, MARIADB_CJ})
  void itHealsWhereNothingThatWasReadHasChanged(Database db, LogCapture log) throws Exception {
    String read = "SELECT price FROM stock WHERE id = 1";
    assertThat(conflict(db, open(db, db.vendor()), read))
        .matches(Deadlocks::isSerializationFailure);
    Map<String, Long> before = counts();

    Connection app = open(db, db.lockstep());
    assertThat(conflict(db, app, read)).isNull();

    assertThat(db.numbers("SELECT n FROM stock ORDER BY id")).containsExactly(209L, 9L);
    assertThat(risen(before))
        .containsOnlyKeys("SerializationFailures", "SerializationFailuresHealed");
    assertThat(log.info())
        .anyMatch(line -> line.startsWith("Serialization failure on stock was healed."));
  }

  @DatabaseTest({POSTGRESQL, MARIADB, MARIADB_CJ})
  void aChangedReadRefusesEvenIfItIsOfAGuardedCounter(Database db, LogCapture log)
      throws Exception {
    String read = "SELECT n FROM stock WHERE id = 1";
    Connection app = open(db, db.lockstep());
    Sql.rows(app, read);
    take(app, 2);
    app.commit();
    Map<String, Long> before = counts();

    Throwable failure = conflict(db, app, read);

    assertThat(failure).matches(Deadlocks::isSerializationFailure);
    assertThat(failure.getSuppressed()[0]).hasMessageContaining(Refusal.RESULT_DIFFERED.reason());
    assertThat(db.numbers("SELECT n FROM stock ORDER BY id")).containsExactly(110L, 9L);
    assertThat(risen(before))
        .containsOnlyKeys("SerializationFailures", "SerializationFailuresSurfaced");
    assertThat(log.warnings())
        .singleElement()
        .asString()
        .startsWith("Serialization failure on stock reached the application.")
        .contains("UPDATE stock SET");
  }

  @DatabaseTest({POSTGRESQL, MARIADB})
  void codeThatIsUsuallyRefusedStopsTrying(Database db) throws Exception {
    Connection app = open(db, db.lockstep());
    int tried = 0;
    for (int i = 0; i < 40; i++) {
      String reason =
          conflict(db, app, "SELECT n FROM stock WHERE id = 1").getSuppressed()[0].getMessage();
      tried += reason.contains(Refusal.USUALLY_REFUSED.reason()) ? 0 : 1;
    }

    assertThat(tried).isEqualTo(8 + 2);
    assertThat(conflict(db, app, "SELECT price FROM stock WHERE id = 1")).as("other code").isNull();
  }

  @DatabaseTest(POSTGRESQL)
  void aCommitThatFailsHealsUnlessItWouldLetAWriteSkewThrough(Database db) throws Exception {
    for (String column : List.of("price", "n")) {
      db.run("UPDATE stock SET n = 10");
      Connection app = db.lockstepTransaction();
      Connection other = db.vendorTransaction();
      for (Connection each : List.of(app, other)) {
        each.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
        Sql.rows(each, "SELECT SUM(" + column + ") FROM stock");
      }
      take(app, 1);
      take(other, 2);
      other.commit();

      Throwable failure = catchThrowable(app::commit);

      assertThat(Deadlocks.isSerializationFailure(failure)).isEqualTo(column.equals("n"));
      assertThat(db.numbers("SELECT n FROM stock ORDER BY id"))
          .containsExactly(failure == null ? 9L : 10L, 9L);
    }
  }

  /**
   * Another session adds 100 to row 1 after the read. Returns what the writes threw, if anything.
   */
  private static Throwable conflict(Database db, Connection app, String read) throws SQLException {
    Sql.rows(app, read);
    take(app, 2);
    db.run("UPDATE stock SET n = n + 100 WHERE id = 1");
    Throwable failure = catchThrowable(() -> take(app, 1));
    app.commit();
    return failure;
  }

  private static void take(Connection app, int id) throws SQLException {
    assertThat(Sql.update(app, "UPDATE stock SET n = n - 1 WHERE id = ? AND n >= 1", id))
        .isEqualTo(1);
  }

  private static Connection open(Database db, Connection app) throws SQLException {
    if (db.target().isInnoDb()) {
      Sql.run(app, "SET innodb_snapshot_isolation = ON");
    }
    app.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    app.setAutoCommit(false);
    return app;
  }

  private static Map<String, Long> risen(Map<String, Long> before) throws JMException {
    Map<String, Long> now = counts();
    now.entrySet().removeIf(count -> count.getValue().equals(before.get(count.getKey())));
    return now;
  }

  private static Map<String, Long> counts() throws JMException {
    Metrics.SHARED.publish();
    Map<String, Long> counts = new HashMap<>();
    for (String loss : List.of("Deadlocks", "SerializationFailures")) {
      for (String outcome : List.of("", "Healed", "Rerun", "Surfaced")) {
        counts.put(
            loss + outcome,
            (Long)
                ManagementFactory.getPlatformMBeanServer()
                    .getAttribute(new ObjectName("dev.lockstep:type=Total"), loss + outcome));
      }
    }
    return counts;
  }
}
