package dev.lockstep.it.gate;

import static dev.lockstep.it.gate.Gates.gatedItems;
import static dev.lockstep.it.gate.Gates.holder;
import static dev.lockstep.it.gate.Gates.increment;
import static dev.lockstep.it.gate.Gates.isClosed;
import static dev.lockstep.it.gate.Gates.items;
import static dev.lockstep.it.gate.Gates.otherHost;
import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.LockstepDataSource;
import dev.lockstep.it.support.Await;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.List;
import javax.sql.DataSource;

/** A turn, and its advisory lock, last exactly as long as the transaction. */
class ReleaseTest {
  private interface Ending {
    void end(Connection connection) throws SQLException;
  }

  @DatabaseTest(except = DM8)
  void everyEndOfATransactionReleases(Database plain) throws Exception {
    Database db = gatedItems(plain);
    List<Ending> endings =
        List.of(
            Connection::commit,
            Connection::rollback,
            connection -> connection.setAutoCommit(true),
            Connection::close,
            connection -> {
              assertThatThrownBy(() -> Sql.run(connection, "INSERT INTO item VALUES (1, 0)"))
                  .isInstanceOf(SQLException.class);
              connection.rollback();
            });
    for (Ending ending : endings) {
      Connection holder = holder(db);
      assertThat(isClosed(db)).isTrue();

      ending.end(holder);

      assertThat(db.advisoryLocks()).as("ending %d", endings.indexOf(ending)).isEmpty();
      assertThat(isClosed(db)).as("ending %d", endings.indexOf(ending)).isFalse();
    }
    assertThat(items(db)).containsExactly(2L, 0L, 0L);
  }

  @DatabaseTest(except = DM8)
  void aCommitSentAsTextReleases(Database plain) throws Exception {
    Database db = gatedItems(plain);
    for (String ending : List.of("COMMIT", "ROLLBACK")) {
      Sql.run(holder(db), ending);

      assertThat(db.advisoryLocks()).isEmpty();
      assertThat(isClosed(db)).isFalse();
    }
    assertThat(items(db)).containsExactly(1L, 0L, 0L);
  }

  @DatabaseTest(except = {H2, DM8})
  void abortReleases(Database plain) throws Exception {
    Database db = gatedItems(plain);

    holder(db).abort(Runnable::run);

    Await.until("the server to drop the session", () -> db.advisoryLocks().isEmpty());
    assertThat(isClosed(db)).isFalse();
  }

  /** PostgreSQL drops the advisory lock with the savepoint, so it has to be taken again. */
  @DatabaseTest(except = {H2, DM8})
  void aWriteAfterARollbackToASavepointIsStillGated(Database plain) throws Exception {
    Database db = gatedItems(plain);
    Connection app = db.lockstepTransaction();
    Savepoint start = app.setSavepoint();
    Sql.run(app, increment("item", 1));
    app.rollback(start);

    Sql.run(app, increment("item", 2));

    assertThat(isClosed(otherHost(db))).isTrue();
    app.commit();
    assertThat(db.advisoryLocks()).isEmpty();
    assertThat(items(db)).containsExactly(0L, 1L, 0L);
  }

  @DatabaseTest({MARIADB_CJ, MYSQL})
  void aCommitRefusedForAnOpenStreamLeavesNoLock(Database plain) throws Exception {
    Database db = gatedItems(plain);
    Connection holder = holder(db);
    try (Statement statement = holder.createStatement()) {
      statement.setFetchSize(Integer.MIN_VALUE);
      assertThat(statement.executeQuery("SELECT * FROM note").next()).isTrue();
      assertThatThrownBy(holder::commit).hasMessageContaining("Streaming");
    }

    holder.rollback();

    assertThat(db.advisoryLocks()).isEmpty();
  }

  @DatabaseTest
  void aConnectionReturnedToThePoolInMidTransactionReleases(Database plain) throws Exception {
    Database db = gatedItems(plain);
    System.setProperty("lockstep.table.item.gate", "items");
    DataSource overPool;
    try {
      overPool = LockstepDataSource.wrap(db.vendorPool(1));
      overPool.getConnection().close();
    } finally {
      System.clearProperty("lockstep.table.item.gate");
    }
    for (DataSource pool : List.of(db.lockstepPool(1), overPool)) {
      try (Connection borrowed = pool.getConnection()) {
        borrowed.setAutoCommit(false);
        Sql.run(borrowed, increment("item", 1));
        assertThat(isClosed(db)).isTrue();
      }

      assertThat(db.advisoryLocks()).isEmpty();
      assertThat(isClosed(db)).isFalse();
    }
    assertThat(items(db)).containsExactly(0L, 0L, 0L);
  }

  /** These drivers close a connection that has been collected, which ends its transaction. */
  @DatabaseTest({MARIADB_CJ, MYSQL, POSTGRESQL})
  void aDroppedConnectionIsNotKeptAlive(Database plain) throws Exception {
    Database db = gatedItems(plain);
    writeAndDrop(db);

    Await.until(
        "the vendor's driver to close the connection",
        () -> {
          System.gc();
          return !db.isLocked("item", "id = 1") && db.advisoryLocks().isEmpty();
        });

    assertThat(isClosed(db)).isFalse();
    Connection holder = holder(db);
    Connection app = db.lockstepTransaction();
    Statement statement = app.createStatement();
    statement.setQueryTimeout(1);
    assertThatThrownBy(() -> statement.execute(increment("item", 2)))
        .as("the thread that dropped it waits its turn again")
        .isInstanceOf(SQLTimeoutException.class);
    holder.commit();
    assertThat(items(db)).containsExactly(1L, 0L, 0L);
  }

  private static void writeAndDrop(Database db) throws SQLException {
    Connection dropped = DriverManager.getConnection(db.lockstepUrl(), db.user(), db.password());
    dropped.setAutoCommit(false);
    Sql.run(dropped, increment("item", 1));
  }
}
