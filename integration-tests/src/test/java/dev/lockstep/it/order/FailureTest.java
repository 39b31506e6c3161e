package dev.lockstep.it.order;

import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Deadlocks;
import dev.lockstep.it.support.Sql;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** What a caller is told, and what stands, when a batch that Lockstep changed fails. */
class FailureTest {
  private static final long FAILED = Statement.EXECUTE_FAILED;
  private static final List<List<Integer>> TWO_BAD =
      List.of(List.of(1, 5), List.of(-1, 4), List.of(1, 3), List.of(-2, 2), List.of(1, 1));

  @DatabaseTest(except = DM8)
  void anOrdinaryFailureAfterEarlierWorkIsTheVendors(Database db) throws SQLException {
    Items.create(db, 6);
    Wire fusing = Wire.sortingAfterWork(db);
    Wire sorting = Wire.sortingAfterWork(db, "fuse=false");
    List<Object> expected = failAfterWork(db, db.vendorTransaction());

    assertThat(failAfterWork(db, fusing.connection)).isEqualTo(expected);
    assertThat(failAfterWork(db, sorting.connection)).isEqualTo(expected);
    assertThat(sorting.sorted()).isTrue();
  }

  @DatabaseTest(except = DM8)
  void theApplicationsSavepointStillUndoesAFailedBatch(Database db) throws SQLException {
    Items.create(db, 6);
    Connection app = new Wire(db, false).connection;
    Sql.batch(app, Items.ADD, Items.ones(6, 5));
    Savepoint savepoint = app.setSavepoint();

    assertThatThrownBy(() -> Sql.batch(app, Items.ADD, TWO_BAD))
        .isInstanceOf(BatchUpdateException.class);
    app.rollback(savepoint);
    app.commit();

    assertThat(values(db)).containsExactly(0L, 0L, 0L, 0L, 1L, 1L);
  }

  @DatabaseTest(POSTGRESQL)
  void pastItsRationOfSavepointsABatchStillFailsWhole(Database db) throws SQLException {
    Items.create(db, 6);
    Connection app = new Wire(db, false).connection;
    for (int i = 0; i < 20; i++) {
      Sql.batch(app, Items.ADD, Items.ones(6, 5));
    }

    BatchUpdateException e =
        catchThrowableOfType(BatchUpdateException.class, () -> Sql.batch(app, Items.ADD, TWO_BAD));
    app.commit();

    assertThat(e.getLargeUpdateCounts()).hasSize(5).containsOnly(FAILED);
    assertThat(e.getNextException().getSQLState()).isEqualTo("23514");
    assertThat(values(db)).containsOnly(0L);
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL, H2})
  void aLockTimeoutUndoesTheBatchAndKeepsEarlierWork(Database db) throws SQLException {
    Items.create(db, 4);
    Sql.update(db.vendorTransaction(), Items.ADD, 0, 2);
    Connection app = new Wire(db, false).connection;
    Sql.run(
        app,
        db.target() == H2
            ? "SET LOCK_TIMEOUT 50"
            : "SET innodb_lock_wait_timeout = " + (db.target() == MYSQL ? 1 : 0));
    Sql.update(app, Items.ADD, 1, 4);

    for (String sql : List.of(Items.ADD, Items.ADD_UNSORTABLE)) {
      BatchUpdateException e =
          catchThrowableOfType(
              BatchUpdateException.class, () -> Sql.batch(app, sql, Items.ones(3, 2, 1)));
      assertThat(e.getUpdateCounts()).hasSize(3).containsOnly(Statement.EXECUTE_FAILED);
      assertThat(e.getErrorCode()).isEqualTo(db.target() == H2 ? 50200 : 1205);
    }
    app.commit();

    assertThat(values(db)).containsExactly(0L, 0L, 0L, 1L);
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL, POSTGRESQL})
  void aQueryTimeoutFailsEveryEntry(Database db) throws Exception {
    Items.create(db, 4);
    Sql.update(db.vendorTransaction(), Items.ADD, 0, 2);
    Connection app = new Wire(db, false).connection;
    // MariaDB's driver times each entry by itself, so there a lock's timeout fails none of them.
    for (String sql :
        db.target() == MARIADB ? List.of(Items.ADD) : List.of(Items.ADD, Items.ADD_UNSORTABLE)) {
      PreparedStatement statement = blockedAfterWork(app, sql);
      statement.setQueryTimeout(1);

      assertNothingApplied(
          db, app, statement, catchThrowableOfType(SQLException.class, statement::executeBatch));
    }
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL, POSTGRESQL})
  void aCancelFailsEveryEntry(Database db) throws Exception {
    Items.create(db, 4);
    Sql.update(db.vendorTransaction(), Items.ADD, 0, 2);
    Wire wire =
        new Wire(db.target() == POSTGRESQL ? db.withOptions("autosave=conservative") : db, false);
    for (String sql : List.of(Items.ADD, Items.ADD_UNSORTABLE)) {
      PreparedStatement statement = blockedAfterWork(wire.connection, sql);
      Background<int[]> batch = Background.call(statement::executeBatch);
      db.awaitBlocked(wire.vendor());

      statement.cancel();

      assertNothingApplied(db, wire.connection, statement, batch.failure());
    }
  }

  /** The driver reports the constraint error, and runs the rest in a new transaction. */
  @DatabaseTest(MARIADB)
  void aVanishedSavepointRevealsAHiddenDeadlock(Database db) throws Exception {
    Items.create(db, 5);
    for (String setting : List.of("order=true", "order=false")) {
      Connection winner = db.vendorTransaction();
      db.favour(winner);
      Sql.update(winner, Items.ADD, 0, 2);
      Connection app = new Wire(db, false, setting).connection;
      Sql.update(app, Items.ADD, 1, 5);
      Background<Integer> blocked = Background.call(() -> Sql.update(winner, Items.ADD, 0, 5));
      db.awaitBlocked(winner);
      Background<Boolean> finished =
          Background.run(
              () -> {
                blocked.join();
                winner.commit();
              });

      BatchUpdateException e =
          catchThrowableOfType(
              BatchUpdateException.class,
              () ->
                  Sql.batch(
                      app,
                      Items.ADD,
                      List.of(List.of(-1, 1), List.of(1, 2), List.of(1, 4), List.of(1, 3))));
      finished.join();
      app.commit();

      assertThat(Deadlocks.isDeadlock(e)).as(setting).isTrue();
      assertThat(e.getLargeUpdateCounts()).hasSize(4).containsOnly(FAILED);
      assertThat(values(db)).containsOnly(0L);
    }
  }

  @DatabaseTest(except = DM8)
  void aDeadlockLeavesNothingOfASortedBatch(Database db) throws Exception {
    Items.create(db, 5);
    Connection winner = db.vendorTransaction();
    db.favour(winner);
    Sql.update(winner, Items.ADD, 0, 2);
    Connection app = Wire.sortingAfterWork(db).connection;
    Sql.update(app, Items.ADD, 1, 5);
    Background<Integer> blocked = Background.call(() -> Sql.update(winner, Items.ADD, 0, 5));
    db.awaitBlocked(winner);

    BatchUpdateException e =
        catchThrowableOfType(
            BatchUpdateException.class, () -> Sql.batch(app, Items.ADD, Items.ones(4, 3, 2, 1)));
    app.commit();
    blocked.join();

    assertThat(Deadlocks.isDeadlock(e)).isTrue();
    assertThat(e.getLargeUpdateCounts()).hasSize(4).containsOnly(FAILED);
    assertThat(values(db)).containsOnly(0L);
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL, POSTGRESQL})
  void aLostConnectionInAStepOfItsOwnIsABatchFailure(Database db) throws SQLException {
    Items.create(db, 3);
    for (String sql : List.of(Items.ADD, Items.ADD_UNSORTABLE)) {
      Wire wire = new Wire(db, false);
      Sql.batch(wire.connection, sql, Items.ones(3, 1));
      db.kill(wire.vendor());

      BatchUpdateException e =
          catchThrowableOfType(
              BatchUpdateException.class, () -> Sql.batch(wire.connection, sql, Items.ones(3, 1)));

      assertThat(e.getSQLState()).matches("08...|57P01");
      assertThat(e.getUpdateCounts())
          .containsExactly(Statement.EXECUTE_FAILED, Statement.EXECUTE_FAILED);
    }
  }

  @DatabaseTest(POSTGRESQL)
  void aBatchInAnAbortedTransactionFailsAsTheVendors(Database db) throws SQLException {
    Items.create(db, 3);
    Wire wire = new Wire(db, false);
    for (String sql : List.of(Items.ADD, Items.ADD_UNSORTABLE)) {
      List<String> failures = new ArrayList<>();
      for (Connection app : List.of(db.vendorTransaction(), wire.connection)) {
        Sql.batch(app, sql, Items.ones(3, 1));
        assertThatThrownBy(() -> Sql.run(app, "SELECT 1 / 0")).isInstanceOf(SQLException.class);
        failures.add(
            Items.describe(
                catchThrowableOfType(
                    SQLException.class, () -> Sql.batch(app, sql, Items.ones(3, 1)))));
        app.rollback();
      }
      assertThat(failures.get(1)).isEqualTo(failures.get(0));
    }
  }

  @DatabaseTest(POSTGRESQL)
  void inAutocommitAFailureKeepsWhatTheVendorWouldKeep(Database db) throws SQLException {
    Items.create(db, 1000);
    List<List<Integer>> entries =
        IntStream.range(0, 1000).mapToObj(i -> List.of(i == 900 ? -1 : 1, 1000 - i)).toList();
    Wire wire = new Wire(db, true);
    List<List<Object>> outcomes = new ArrayList<>();
    for (Connection app : List.of(db.vendor(), wire.connection)) {
      db.run("UPDATE item SET n = 0");
      SQLException e =
          catchThrowableOfType(SQLException.class, () -> Sql.batch(app, Items.ADD, entries));
      outcomes.add(List.of(Items.describe(e), values(db), app.getAutoCommit()));
    }

    assertThat(wire.sorted()).isTrue();
    assertThat(outcomes.get(1)).isEqualTo(outcomes.get(0));
  }

  private static List<Object> failAfterWork(Database db, Connection app) throws SQLException {
    db.run("UPDATE item SET n = 0");
    Sql.update(app, Items.ADD, 1, 6);
    SQLException e =
        catchThrowableOfType(SQLException.class, () -> Sql.batch(app, Items.ADD, TWO_BAD));
    app.commit();
    return List.of(Items.describe(e), values(db));
  }

  private static PreparedStatement blockedAfterWork(Connection app, String sql)
      throws SQLException {
    Sql.update(app, Items.SET, 1, 4);
    PreparedStatement statement = app.prepareStatement(sql);
    for (int id = 3; id > 0; id--) {
      Items.add(statement, 1, id);
    }
    return statement;
  }

  /** PostgreSQL's transaction stays aborted, as it would without Lockstep. */
  private static void assertNothingApplied(
      Database db, Connection app, Statement statement, Exception e) throws SQLException {
    assertThat(e)
        .isInstanceOfSatisfying(
            BatchUpdateException.class,
            batch ->
                assertThat(batch.getLargeUpdateCounts()).containsExactly(FAILED, FAILED, FAILED));
    assertThat(statement.executeBatch()).isEmpty();
    app.commit();
    assertThat(values(db)).containsExactly(0L, 0L, 0L, db.target() == POSTGRESQL ? 0L : 1L);
  }

  private static List<Long> values(Database db) throws SQLException {
    return db.numbers("SELECT n FROM item ORDER BY id");
  }
}
