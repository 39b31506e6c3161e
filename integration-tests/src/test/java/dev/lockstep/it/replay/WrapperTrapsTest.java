package dev.lockstep.it.replay;

import static dev.lockstep.it.replay.Duel.BUMP;
import static dev.lockstep.it.replay.Duel.bump;
import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariDataSource;
import dev.lockstep.LockstepDataSource;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Wrapper;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.BeforeEach;

/** The ways in which other JDBC wrappers have broken their users. */
class WrapperTrapsTest {
  @BeforeEach
  void createTable(Database db) throws SQLException {
    db.run("CREATE TABLE item (id INT PRIMARY KEY, n INT)", "INSERT INTO item VALUES (1, 0)");
  }

  @DatabaseTest
  void everyWayBackLeadsToTheSameWrapper(Database db) throws SQLException {
    Connection app = db.lockstepTransaction();
    PreparedStatement statement = app.prepareStatement("SELECT n FROM item");
    ResultSet rows = statement.executeQuery();

    assertThat(rows.getStatement()).isSameAs(statement);
    assertThat(statement.getConnection()).isSameAs(app);
    assertThat(app.getMetaData().getConnection()).isSameAs(app);
    assertThat(app.unwrap(Connection.class)).isSameAs(app);
    assertThat(new HashSet<>(List.of(app, statement, rows)))
        .contains(statement.getConnection(), rows.getStatement(), rows)
        .doesNotContain(db.lockstep());
    Statement behind = app.getMetaData().getTables(null, null, "item", null).getStatement();
    assertThat(behind == null ? app : behind.getConnection()).isSameAs(app);
  }

  @DatabaseTest
  void aNullTypeIsAnsweredAsTheVendorDoes(Database db) throws SQLException {
    assertThat(askedForNull(db.lockstepTransaction()))
        .containsExactlyElementsOf(askedForNull(db.vendorTransaction()));
    HikariDataSource pool = db.vendorPool(1);
    assertThat(askedForNull(List.of(LockstepDataSource.wrap(pool))))
        .containsExactlyElementsOf(askedForNull(List.of(pool)));
    JdbcDataSource lenient = new JdbcDataSource();
    assertThat(askedForNull(List.of(LockstepDataSource.wrap(lenient))))
        .startsWith("false")
        .containsExactlyElementsOf(askedForNull(List.of(lenient)));
  }

  private static List<String> askedForNull(Connection connection) throws SQLException {
    PreparedStatement query = connection.prepareStatement("SELECT n FROM item");
    return askedForNull(
        List.of(
            connection.getMetaData(),
            query.executeQuery(),
            query,
            connection.createStatement(),
            connection));
  }

  private static List<String> askedForNull(List<Wrapper> objects) {
    List<String> answers = new ArrayList<>();
    for (Wrapper object : objects) {
      try {
        answers.add(String.valueOf(object.isWrapperFor(null)));
      } catch (SQLException | RuntimeException e) {
        answers.add(describe(e));
      }
      answers.add(describe(catchThrowable(() -> object.unwrap(null))));
    }
    return answers;
  }

  @DatabaseTest
  void savepointsWorkAcrossTheWrapper(Database db) throws SQLException {
    Connection app = db.lockstepTransaction();
    Savepoint ours = app.setSavepoint("ours");
    assertThat(ours.getSavepointName()).isEqualTo("ours");
    bump(app, 1);
    app.rollback(ours);
    bump(app, 1);

    Connection raw = app.unwrap(db.vendor().getClass());
    Savepoint vendors = raw.setSavepoint();
    bump(app, 1);
    app.rollback(vendors);
    Savepoint later = app.setSavepoint();
    bump(app, 1);
    raw.rollback(later);
    app.commit();

    assertThat(db.number("SELECT n FROM item")).isEqualTo(1);
  }

  /** H2's own cancel does not end a wait for a row. */
  @DatabaseTest(except = {H2, DM8})
  void cancelDoesNotWaitForTheCallThatItEnds(Database db) throws Exception {
    Connection holder = db.vendorTransaction();
    bump(holder, 1);
    Connection app = db.lockstepTransaction();
    Statement statement = app.createStatement();
    Background<Integer> write =
        Background.call(() -> statement.executeUpdate("UPDATE item SET n = 9"));
    db.awaitBlocked(app);

    Background.run(statement::cancel).join();
    assertThat(write.failure()).isInstanceOf(SQLException.class);
  }

  @DatabaseTest({POSTGRESQL})
  void aStatementClosedDuringAnotherThreadsCallIsNotForgotten(Database db) throws Exception {
    db.run("INSERT INTO item VALUES (2, 0), (3, 0), (4, 0), (5, 0)");
    Connection holder = db.vendorTransaction();
    bump(holder, 1);
    Connection app = db.lockstepTransaction();
    PreparedStatement abandoned = app.prepareStatement(BUMP);
    for (int id : List.of(5, 4)) {
      abandoned.setInt(1, id);
      abandoned.addBatch();
    }
    Background<Boolean> write = Background.run(() -> bump(app, 1));
    db.awaitBlocked(app);
    Background.run(abandoned::close).join();
    holder.commit();
    write.join();

    // Were its batch still pending, this one would lock its rows ahead too.
    Sql.batch(app, BUMP, List.of(List.of(3), List.of(2)));
    assertThat(db.isLocked("item", "id = 3")).isTrue();
    assertThat(db.isLocked("item", "id IN (4, 5)")).isFalse();
  }

  @DatabaseTest
  void closedObjectsFailAsTheVendorsDo(Database db) throws Exception {
    for (int depth = 0; depth < 3; depth++) {
      assertThat(afterClosing(db.lockstepTransaction(), depth))
          .containsExactlyElementsOf(afterClosing(db.vendorTransaction(), depth));
    }
  }

  /** Closes the result set, the statement or the connection, and tells what each call then does. */
  private static List<String> afterClosing(Connection connection, int depth) throws Exception {
    Savepoint savepoint = connection.setSavepoint();
    Statement plain = connection.createStatement();
    PreparedStatement statement =
        connection.prepareStatement("SELECT '\\\\' FROM item WHERE id = ?");
    ResultSet rows = plain.executeQuery("SELECT n FROM item");
    Map<String, Background.Work> calls = new LinkedHashMap<>();
    calls.put("next", rows::next);
    calls.put("getInt", () -> rows.getInt(1));
    calls.put("getBinaryStream", () -> rows.getBinaryStream(1));
    calls.put("getStatement", rows::getStatement);
    calls.put("getMetaData", rows::getMetaData);
    calls.put("close rows", rows::close);
    if (depth == 0) {
      rows.close();
    } else {
      calls.put("execute text", () -> plain.execute("SELECT '\\\\'"));
      calls.put("setInt", () -> statement.setInt(1, 1));
      calls.put("executeQuery", statement::executeQuery);
      calls.put("addBatch", statement::addBatch);
      calls.put("executeBatch", statement::executeBatch);
      calls.put("getUpdateCount", plain::getUpdateCount);
      calls.put("getResultSet", plain::getResultSet);
      calls.put("getConnection", plain::getConnection);
      calls.put("cancel", plain::cancel);
      calls.put("close statement", plain::close);
    }
    if (depth == 1) {
      plain.close();
      statement.close();
    } else if (depth == 2) {
      connection.close();
      calls.put("createStatement", connection::createStatement);
      calls.put("commit", connection::commit);
      calls.put("rollback", connection::rollback);
      calls.put("setAutoCommit", () -> connection.setAutoCommit(true));
      calls.put("setSavepoint", connection::setSavepoint);
      calls.put("rollback to", () -> connection.rollback(savepoint));
      calls.put("setSchema", () -> connection.setSchema("other"));
      calls.put("setClientInfo", () -> connection.setClientInfo("ApplicationName", "x"));
      calls.put("close connection", connection::close);
    }
    List<String> outcomes = new ArrayList<>();
    calls.forEach((name, call) -> outcomes.add(name + ": " + describe(catchThrowable(call::run))));
    return outcomes;
  }

  private static String describe(Throwable failure) {
    return failure instanceof SQLException e
        ? e.getClass().getName() + " " + e.getSQLState() + " " + e.getErrorCode()
        : String.valueOf(failure == null ? null : failure.getClass());
  }
}
