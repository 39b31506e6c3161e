package dev.lockstep.it.dialect;

import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.LogCapture;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;

/** A catalog that cannot be read gets one warning, and fails nothing. */
class CatalogFailureTest {
  private static final String ADD = "UPDATE item SET n = n + 1 WHERE id = ?";
  private static final List<List<Integer>> ROWS = List.of(List.of(2), List.of(1));

  @BeforeEach
  void createTable(Database db) throws SQLException {
    db.run(
        "CREATE TABLE item (id INT PRIMARY KEY, n INT)", "INSERT INTO item VALUES (1, 0), (2, 0)");
  }

  @DatabaseTest(POSTGRESQL)
  void theWarningGivesTheServersReason(Database db, LogCapture log) throws SQLException {
    Database account = db.withNewUser("SELECT, UPDATE", "item");
    db.run("REVOKE SELECT ON pg_catalog.pg_trigger FROM PUBLIC");

    for (Connection app : List.of(account.lockstepTransaction(), account.lockstepTransaction())) {
      assertThat(Sql.batch(app, ADD, ROWS)).containsExactly(1, 1);
      app.commit();
    }

    assertThat(db.numbers("SELECT n FROM item")).containsExactly(2L, 2L);
    assertThat(log.warnings())
        .singleElement()
        .asString()
        .contains("could not read the database's catalog", "permission denied", "pg_trigger");
  }

  @DatabaseTest(POSTGRESQL)
  void theApplicationsOwnMistakesGetNone(Database db, LogCapture log) throws SQLException {
    Connection app = db.lockstepTransaction();
    Sql.batch(app, ADD, ROWS);
    app.commit();

    assertThatThrownBy(() -> Sql.batch(app, ADD.replace("item", "gone"), ROWS))
        .hasMessageContaining("does not exist");
    for (String table : List.of("item", "unseen")) {
      assertThatThrownBy(() -> Sql.batch(app, ADD.replace("item", table), ROWS))
          .hasMessageContaining("transaction is aborted");
    }

    assertThat(log.warnings()).isEmpty();
  }
}
