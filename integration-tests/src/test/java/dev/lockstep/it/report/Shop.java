package dev.lockstep.it.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.Deadlocks;
import dev.lockstep.it.support.Sql;
import java.io.IOException;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Collectors;

/** The tables and the staged deadlocks of the report's tests. */
final class Shop {
  private Shop() {}

  static void create(Database db) throws SQLException {
    db.run(
        "CREATE TABLE audit (n INT)",
        "CREATE TABLE orders (id INT PRIMARY KEY, n INT)",
        "INSERT INTO orders VALUES (1, 0), (2, 0)",
        "CREATE TABLE item (id INT PRIMARY KEY, code VARCHAR(20) UNIQUE, owner INT, n INT)",
        "CREATE INDEX by_owner ON item (owner)",
        "CREATE TABLE line (id INT PRIMARY KEY, order_id INT, FOREIGN KEY (order_id) REFERENCES orders (id))");
    refill(db);
  }

  /** Truncates, because InnoDB locks deleted rows until it has purged them. */
  static void refill(Database db) throws SQLException {
    db.run(
        "TRUNCATE TABLE line",
        "TRUNCATE TABLE item",
        "UPDATE orders SET n = 0",
        "INSERT INTO item VALUES (10, 'a', 1, 0), (20, 'b', 2, 0), (30, 'c', 3, 0)");
  }

  static String item(int id) {
    return "UPDATE item SET n = n + 1 WHERE id = " + id;
  }

  static String order(int id) {
    return "UPDATE orders SET n = n + 1 WHERE id = " + id;
  }

  /** Runs the statements and commits. Returns false, having rolled back, after a deadlock. */
  static boolean finish(Connection connection, String... statements) throws SQLException {
    try {
      Sql.run(connection, statements);
      connection.commit();
      return true;
    } catch (SQLException e) {
      if (!Deadlocks.isDeadlock(e)) {
        throw e;
      }
      connection.rollback();
      return false;
    }
  }

  /**
   * Makes the victim lose a deadlock to a vendor's connection, and returns the exception if it saw
   * one. The victim's transaction is left open.
   */
  static Optional<SQLException> lose(Database db, Connection victim, String first, String second)
      throws Exception {
    try (Connection winner = db.vendorTransaction()) {
      db.favour(winner);
      Sql.run(winner, second);
      Sql.run(victim, first);
      Background<Boolean> winning = Background.call(() -> finish(winner, first));
      db.awaitBlocked(winner);
      try {
        Sql.run(victim, second);
        assertThat(winning.join()).isTrue();
        return Optional.empty();
      } catch (SQLException e) {
        assertThat(Deadlocks.isDeadlock(e)).isTrue();
        if (!db.target().isInnoDb()) {
          victim.rollback();
        }
        assertThat(winning.join()).isTrue();
        return Optional.of(e);
      }
    }
  }

  static List<String> reports(List<String> lines) {
    return lines.stream().filter(line -> line.startsWith("Deadlock")).toList();
  }

  static String onlyReport(List<String> lines) {
    assertThat(reports(lines)).hasSize(1);
    return reports(lines).get(0);
  }

  /** The lines that a report suggests, read as a settings file would be. */
  static String[] settingsIn(String report) throws IOException {
    Properties file = new Properties();
    file.load(
        new StringReader(
            report
                .lines()
                .filter(line -> line.strip().startsWith("lockstep."))
                .collect(Collectors.joining("\n"))));
    return file.entrySet().stream().map(Object::toString).sorted().toArray(String[]::new);
  }
}
