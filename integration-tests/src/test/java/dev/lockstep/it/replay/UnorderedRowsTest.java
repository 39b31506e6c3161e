package dev.lockstep.it.replay;

import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.transaction.Refusal;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;

/** PostgreSQL moves a row that is updated, and so changes an order that nobody asked for. */
class UnorderedRowsTest {
  private Duel duel;
  private Connection app;

  @BeforeEach
  void createTables(Database db) throws SQLException {
    duel = new Duel(db);
    db.run(
        "CREATE TABLE price (id INT, cents INT, seen INT)",
        "INSERT INTO price SELECT i, NULLIF(i % 3, 0), 0 FROM generate_series(1, 500) i",
        "CREATE VIEW by_age AS SELECT id FROM price ORDER BY seen, id");
    app = duel.app();
  }

  @DatabaseTest(POSTGRESQL)
  void theSameRowsInAnotherOrderHeal(Database db) throws Exception {
    for (String query :
        List.of("SELECT id, cents FROM price WHERE id IN (1, 2, 3)", "SELECT cents FROM price")) {
      List<String> before = db.strings(query);
      begin(
          "UPDATE price SET seen = seen + 1 WHERE id IN (SELECT id FROM price LIMIT 1) OR id = 1");
      // As a mapper does, it reads rows in different ways.
      try (Statement statement = app.createStatement();
          ResultSet rows = statement.executeQuery(query)) {
        while (rows.next()) {
          assertThat(rows.getInt("cents") != 0 || rows.wasNull()).isTrue();
          rows.getString(1);
        }
      }
      Duel.bump(app, 1);

      duel.loseAndHeal(app);
      app.commit();

      duel.assertRows(101, 0, 101, 0, 0);
      assertThat(db.strings(query))
          .isNotEqualTo(before)
          .containsExactlyInAnyOrderElementsOf(before);
    }
  }

  @DatabaseTest(POSTGRESQL)
  void otherRowsOrOtherNumbersOfThemRefuse() throws Exception {
    assertRefused(
        "SELECT cents FROM price WHERE id <= 4", "UPDATE price SET cents = 2 WHERE id = 1");
    assertRefused(
        "SELECT id, cents FROM price WHERE id IN (4, 5)",
        "UPDATE price SET cents = 3 - cents WHERE id IN (4, 5)");
    assertRefused("SELECT cents FROM price WHERE id <= 4", "INSERT INTO price VALUES (4, 2, 0)");
    assertRefused("SELECT cents FROM price WHERE id <= 4", "DELETE FROM price WHERE id = 3");
  }

  @DatabaseTest(POSTGRESQL)
  void anOrderThatWasAskedForRefuses() throws Exception {
    String age =
        "UPDATE price SET seen = (SELECT MAX(seen) + 1 FROM price) WHERE id = (SELECT id FROM by_age LIMIT 1)";
    assertRefused("SELECT id FROM price ORDER BY seen, id", age);
    assertRefused("SELECT id FROM by_age", age);
    assertRefused("SELECT id FROM price LIMIT 500", age);
  }

  @DatabaseTest(POSTGRESQL)
  void aResultThatWasNotReadToItsEndRefuses() throws Exception {
    begin("UPDATE price SET seen = 1 WHERE id = 1");
    try (Statement statement = app.createStatement();
        ResultSet rows = statement.executeQuery("SELECT id FROM price WHERE id <= 2")) {
      for (int id = 1; id <= 2; id++) {
        assertThat(rows.next()).isTrue();
        assertThat(rows.getInt(1)).isEqualTo(id);
      }
    }

    assertRefused();
  }

  private void begin(String winnersWrite) throws SQLException {
    duel.begin().beforeCommit(() -> Sql.run(duel.winner(), winnersWrite));
  }

  private void assertRefused(String query, String winnersWrite) throws Exception {
    begin(winnersWrite);
    Sql.rows(app, query);
    assertRefused();
  }

  private void assertRefused() throws Exception {
    Duel.bump(app, 1);
    Duel.assertRefused(duel.loseAndFail(app), Refusal.RESULT_DIFFERED);
    app.rollback();
    duel.assertOnlyWinner();
  }
}
