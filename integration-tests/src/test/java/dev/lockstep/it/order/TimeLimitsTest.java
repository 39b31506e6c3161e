package dev.lockstep.it.order;

import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * One query that locks many rows waits for them all, where each write would have had a time limit
 * of its own. Rows are held here for a set time, since time is what is tested.
 */
class TimeLimitsTest {
  private static final int LIMIT_SECONDS = 3;

  /** Each wait is well within the limit, and together they are well over it. */
  private static final int HELD_MILLIS = 1_300;

  @FunctionalInterface
  private interface Writes {
    void send() throws SQLException;
  }

  @DatabaseTest(MYSQL)
  void aLimitOnReadsDoesNotEndTheWaitOrTheOrder(Database db) throws Exception {
    Items.create(db, 3);
    Connection holder = hold(db, 2);
    Wire wire = Wire.unfused(db);
    Sql.batch(wire.connection, Items.ADD_UNSORTABLE, Items.ones(3, 1));
    wire.connection.rollback();
    Sql.run(wire.connection, "SET max_execution_time = 1000");

    Background<int[]> batch =
        Background.call(
            () -> Sql.batch(wire.connection, Items.ADD_UNSORTABLE, Items.ones(3, 2, 1)));
    db.awaitBlocked(wire.vendor());
    Thread.sleep(2_500);
    assertThat(db.isLocked("item", "id = 3")).isFalse();
    holder.commit();

    assertThat(batch.join()).containsExactly(1, 1, 1);
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, POSTGRESQL})
  void theServersLimitOnAStatement(Database db) throws Exception {
    Items.create(db, 4);
    Wire wire = limited(db, LIMIT_SECONDS);
    Sql.update(wire.connection, Items.ADD, 1, 4);

    assertOutlasts(
        db, wire, () -> Sql.batch(wire.connection, Items.ADD_UNSORTABLE, Items.ones(3, 2, 1)));
    assertThat(db.number("SELECT n FROM item WHERE id = 4")).isEqualTo(1);
  }

  @DatabaseTest(POSTGRESQL)
  void theServersLimitOnATransactionsFirstStatement(Database db) throws Exception {
    Items.create(db, 3);
    Wire wire = limited(db, LIMIT_SECONDS);

    assertOutlasts(
        db, wire, () -> Sql.batch(wire.connection, Items.ADD_UNSORTABLE, Items.ones(3, 2, 1)));
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL, POSTGRESQL})
  void theQueryTimeoutOfTheFirstOfSeveralBatches(Database db) throws Exception {
    Items.create(db, 4);
    Wire wire = Wire.unfused(db);
    Sql.update(wire.connection, Items.ADD, 1, 4);

    assertOutlasts(db, wire, () -> inPendingBatches(wire.connection, LIMIT_SECONDS));
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL, POSTGRESQL})
  void theNetworkTimeout(Database db) throws Exception {
    Items.create(db, 4);
    Wire wire = Wire.unfused(db);
    Sql.update(wire.connection, Items.ADD, 1, 4);
    wire.connection.setNetworkTimeout(Runnable::run, LIMIT_SECONDS * 1000);

    assertOutlasts(db, wire, () -> inPendingBatches(wire.connection, 0));
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, POSTGRESQL})
  void aRowThatStaysHeldFailsTheBatchAsTheVendors(Database db) throws Exception {
    Items.create(db, 3);
    hold(db, 2);
    Wire wire = limited(db, 1);

    List<String> failures = new ArrayList<>();
    for (Connection app : List.of(wire.vendor(), wire.connection)) {
      failures.add(
          Items.describe(
              catchThrowableOfType(
                  SQLException.class,
                  () -> Sql.batch(app, Items.ADD_UNSORTABLE, Items.ones(3, 2, 1)))));
      app.rollback();
    }

    assertThat(wire.locks()).hasSize(1);
    assertThat(failures.get(1)).isEqualTo(failures.get(0));
  }

  @DatabaseTest(MARIADB)
  void aQueryTimeoutThatTheDriverAppliesToEachEntry(Database db) throws Exception {
    Items.create(db, 3);
    Wire wire = Wire.unfused(db);
    PreparedStatement statement = wire.connection.prepareStatement(Items.ADD_UNSORTABLE);
    statement.setQueryTimeout(LIMIT_SECONDS);
    for (int id = 3; id > 0; id--) {
      Items.add(statement, 1, id);
    }

    assertOutlasts(db, wire, statement::executeBatch);
  }

  @DatabaseTest(POSTGRESQL)
  void anAdministratorsCancelIsNotTakenForTheLimit(Database db) throws Exception {
    Items.create(db, 4);
    hold(db, 2);
    Wire wire = limited(db, 600);
    Sql.update(wire.connection, Items.ADD, 1, 4);

    Background<int[]> batch =
        Background.call(
            () -> Sql.batch(wire.connection, Items.ADD_UNSORTABLE, Items.ones(3, 2, 1)));
    db.awaitBlocked(wire.vendor());
    db.run("SELECT pg_cancel_backend(" + db.sessionId(wire.vendor()) + ")");

    assertThat(((SQLException) batch.failure()).getSQLState()).isEqualTo("57014");
    wire.connection.commit();
    assertThat(db.numbers("SELECT n FROM item")).containsOnly(0L);
  }

  /** Frees rows 3, 2 and 1 in turn, which is the order of the writes. */
  private static void assertOutlasts(Database db, Wire wire, Writes writes) throws Exception {
    List<Connection> holders = List.of(hold(db, 3), hold(db, 2), hold(db, 1));
    Background<Boolean> sent = Background.run(writes::send);
    db.awaitBlocked(wire.vendor());
    for (Connection holder : holders) {
      Thread.sleep(HELD_MILLIS);
      holder.commit();
    }
    sent.join();
    wire.connection.commit();

    assertThat(wire.locks()).hasSize(1);
    assertThat(db.numbers("SELECT n FROM item WHERE id <= 3")).containsExactly(1L, 1L, 1L);
  }

  private static void inPendingBatches(Connection app, int timeout) throws SQLException {
    List<PreparedStatement> statements = new ArrayList<>();
    for (int id = 3; id > 0; id--) {
      PreparedStatement statement = app.prepareStatement(Items.ADD);
      statement.setQueryTimeout(timeout);
      BatchExecution.add(statement, 1, id);
      statements.add(statement);
    }
    assertThat(BatchExecution.flush(statements)).hasSize(3).containsOnly(new int[] {1});
  }

  private static Wire limited(Database db, int seconds) throws SQLException {
    Wire wire = Wire.unfused(db);
    Sql.run(
        wire.connection,
        db.target() == POSTGRESQL
            ? "SET statement_timeout = '" + seconds + "s'"
            : "SET max_statement_time = " + seconds);
    wire.connection.commit();
    return wire;
  }

  private static Connection hold(Database db, int id) throws SQLException {
    Connection holder = db.vendorTransaction();
    Sql.update(holder, Items.ADD, 0, id);
    return holder;
  }
}
