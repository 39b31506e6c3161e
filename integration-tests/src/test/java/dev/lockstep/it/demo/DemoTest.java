package dev.lockstep.it.demo;

import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.lockstep.it.support.Await;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Target;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.sql.SQLException;
import java.time.Duration;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class DemoTest {
  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();

  @DatabaseTest({H2, MARIADB_CJ})
  void printsBothSidesOfEachWorkloadAndLeavesNoTable(Database db) throws Exception {
    demo(db, Duration.ofMillis(100)).run();

    assertThat(printed.toString(UTF_8).lines())
        .filteredOn(line -> line.matches(".*(vendor|Lockstep) +\\d+ +\\d+ +[\\d.]+ +yes"))
        .hasSize(2 * Workload.values().length);
    assertThat(printed.toString(UTF_8))
        .contains("through the vendor's driver, and " + failuresInTheTable("Lockstep") + " through")
        .contains("Failed transactions: " + failuresInTheTable("vendor") + " through")
        .endsWith("The rows were correct after every run." + System.lineSeparator());
    assertThat(demoTables(db)).isZero();
  }

  @DatabaseTest(except = Target.DM8)
  void dropsItsTableWhenItIsStopped(Database db) throws Exception {
    Background<Boolean> running = Background.run(demo(db, Duration.ofMinutes(1))::run);
    Await.until("the pool to fill", () -> db.sessions().size() > Trial.THREADS);

    running.interrupt();

    assertThat(running.failure()).isInstanceOf(InterruptedException.class);
    assertThat(demoTables(db)).isZero();
  }

  @DatabaseTest(H2)
  void aTrialNoticesAWriteThatNobodyAcknowledged(Database db) throws Exception {
    try (Counters table = new Counters(db.vendor(), 200)) {
      HikariConfig config = new HikariConfig();
      config.setJdbcUrl(db.vendorUrl());
      config.setUsername(db.user());
      config.setPassword(db.password());
      config.setMaximumPoolSize(1);
      config.setConnectionInitSql("UPDATE " + table.name() + " SET n = n + 1 WHERE id = 7");
      try (HikariDataSource lazy = new HikariDataSource()) {
        config.copyStateTo(lazy);
        Outcome outcome = Trial.run(lazy, table, Workload.FOR_LOOP, 5, Await.PATIENCE);
        assertThat(outcome.committed()).isEqualTo(5);
        assertThat(outcome.rowsCorrect()).isFalse();
      }
    }
  }

  @Test
  void aBadUrlIsNotRepeated() {
    Demo demo = new Demo("mysql://app:hunter2@db", "", "", Duration.ZERO, System.out);
    assertThatThrownBy(demo::run)
        .hasMessageContaining("demo.url must be a JDBC URL")
        .hasMessageNotContaining("hunter2");
  }

  private int failuresInTheTable(String driver) {
    return Pattern.compile(driver + " +\\d+ +(\\d+) ")
        .matcher(printed.toString(UTF_8))
        .results()
        .mapToInt(row -> Integer.parseInt(row.group(1)))
        .sum();
  }

  private Demo demo(Database db, Duration time) {
    return new Demo(
        db.vendorUrl(), db.user(), db.password(), time, new PrintStream(printed, true, UTF_8));
  }

  private static long demoTables(Database db) throws SQLException {
    String here = db.target().isInnoDb() ? " AND table_schema = DATABASE()" : "";
    return db.number(
        "SELECT COUNT(*) FROM information_schema.tables"
            + " WHERE LOWER(table_name) LIKE 'lockstep_demo%'"
            + here);
  }
}
