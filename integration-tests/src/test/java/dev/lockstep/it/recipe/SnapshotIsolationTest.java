package dev.lockstep.it.recipe;

import static dev.lockstep.it.recipe.Waits.finish;
import static dev.lockstep.it.recipe.Waits.untilQueued;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static java.sql.Connection.TRANSACTION_READ_COMMITTED;
import static java.sql.Connection.TRANSACTION_REPEATABLE_READ;
import static java.sql.Connection.TRANSACTION_SERIALIZABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;

/** Where a lock on a row that changed since the snapshot fails, no recipe adds such a failure. */
class SnapshotIsolationTest {
  private static final String PARENT = "table.line.parent=orders(order_id)";
  private static final String LOCK_LOADED = "table.line.lock-loaded=true";
  private static final String READ = "SELECT id, n FROM line";
  private static final String WRITE = "UPDATE line SET n = n + 1 WHERE id = ?";
  private static final String CHANGE_ORDER = "UPDATE orders SET n = n + 1 WHERE id = 1";

  private Database db;

  @BeforeEach
  void createTables(Database database) throws SQLException {
    db = database;
    db.run(
        "CREATE TABLE orders (id INT PRIMARY KEY, n INT NOT NULL)",
        "CREATE TABLE line (id INT PRIMARY KEY, order_id INT, n INT NOT NULL)",
        "CREATE INDEX of_order ON line (order_id)",
        "CREATE TABLE audit (n INT)",
        "INSERT INTO orders VALUES (1, 0), (2, 0)",
        "INSERT INTO line VALUES (11, 1, 0), (12, 1, 0), (21, 2, 0)");
  }

  private Connection isolated(Connection connection) throws SQLException {
    connection.setTransactionIsolation(TRANSACTION_REPEATABLE_READ);
    if (db.target().isInnoDb()) {
      Sql.run(connection, "SET innodb_snapshot_isolation = ON");
    }
    connection.setAutoCommit(false);
    return connection;
  }

  private List<Connection> vendorAndLockstep(String... settings) throws SQLException {
    return List.of(isolated(db.vendor()), isolated(db.withSettings(settings).lockstep()));
  }

  /** Order 1's turn stays taken, and one who gives up waiting for it would go on to the row. */
  private List<Connection> vendorAndLockstepWithoutATurn() throws Exception {
    Connection holder = isolated(db.withSettings(PARENT).lockstep());
    Background.run(
            () ->
                Sql.run(
                    holder,
                    "INSERT INTO audit VALUES (0)",
                    "UPDATE line SET n = n WHERE id = 12 AND order_id = 1"))
        .join();
    assertThat(db.advisoryLocks()).hasSize(1);
    return vendorAndLockstep(PARENT, "gate-wait=10ms");
  }

  private List<Long> lines() throws SQLException {
    return db.numbers("SELECT n FROM line ORDER BY id");
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, POSTGRESQL, H2})
  void theServerFailsALockOnAChangedRow() throws Exception {
    Connection vendor = isolated(db.vendor());
    Sql.rows(vendor, "SELECT n FROM orders");
    db.run(CHANGE_ORDER);

    assertThatThrownBy(() -> Sql.rows(vendor, "SELECT n FROM orders WHERE id = 1 FOR UPDATE"))
        .isInstanceOfSatisfying(
            SQLException.class,
            e -> assertThat(e.getErrorCode() == 1020 || "40001".equals(e.getSQLState())).isTrue());
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, POSTGRESQL, H2})
  void aParentThatChangedAfterAReadFailsNothing() throws Exception {
    List<String> reads = List.of(READ, "SELECT l.n FROM line l JOIN orders o ON o.id = l.order_id");
    for (Connection app : vendorAndLockstep(PARENT)) {
      for (String read : reads) {
        Sql.rows(app, read);
        db.run(CHANGE_ORDER);
        Sql.update(app, WRITE, 11);
        app.commit();
      }
    }
    assertThat(lines()).containsExactly(4L, 0L, 0L);
  }

  @DatabaseTest({MARIADB, MARIADB_CJ})
  void norAfterAReadInsideAnotherStatement() throws Exception {
    db.run(
        "CREATE PROCEDURE look() SELECT COUNT(*) INTO @lines FROM line",
        "CREATE FUNCTION counted() RETURNS INT READS SQL DATA RETURN (SELECT COUNT(*) FROM line)");
    List<String> reads =
        List.of(
            "CALL look()",
            "SELECT counted()",
            "SELECT (SELECT COUNT(*) FROM line) FROM orders WHERE id = 2 FOR UPDATE",
            "SELECT (SELECT MAX(n) FROM orders WHERE id = 2) FROM orders WHERE id = 2 FOR UPDATE");
    for (Connection app : vendorAndLockstepWithoutATurn()) {
      for (String read : reads) {
        Sql.run(app, read);
        db.run(CHANGE_ORDER);
        Sql.run(app, "UPDATE line SET n = n + 1 WHERE id = 11 AND order_id = 1");
        app.commit();
      }
    }
    assertThat(lines()).containsExactly(8L, 0L, 0L);
  }

  /** There the lock on the parent would itself start the snapshot, before it waited. */
  @DatabaseTest({MARIADB, MARIADB_CJ})
  void norAtSerializable() throws Exception {
    for (Connection app : vendorAndLockstepWithoutATurn()) {
      app.setTransactionIsolation(TRANSACTION_SERIALIZABLE);
      Sql.run(app, "INSERT INTO audit VALUES (1)");
      db.run(CHANGE_ORDER);
      Sql.run(app, "UPDATE line SET n = n + 1 WHERE id = 11 AND order_id = 1");
      app.commit();
    }
    assertThat(lines()).containsExactly(2L, 0L, 0L);
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, POSTGRESQL, H2})
  void workOnOneOrderStillTakesTurnsAfterARead() throws Exception {
    Connection holder = isolated(db.withSettings(PARENT).lockstep());
    Connection waiter = isolated(db.withSettings(PARENT).lockstep());
    Sql.rows(holder, READ);
    Sql.update(holder, WRITE, 11);

    Background<Boolean> queued =
        finish(
            waiter,
            () -> {
              Sql.rows(waiter, READ);
              Sql.update(waiter, WRITE, 12);
            });
    untilQueued(db, waiter, queued);
    holder.commit();

    assertThat(queued.join()).isFalse();
    assertThat(lines()).containsExactly(1L, 1L, 0L);
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, POSTGRESQL, H2})
  void aFirstStatementStillLocksTheParent() throws Exception {
    Connection app = isolated(db.withSettings(PARENT).lockstep());
    Sql.rows(app, READ);
    app.commit();
    db.run(CHANGE_ORDER);

    Sql.update(app, WRITE, 11);

    assertThat(db.isLocked("orders", "id = 1")).isTrue();
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, POSTGRESQL, H2})
  void aLoadedRowThatChangedAndIsNotWrittenFailsNothing() throws Exception {
    for (Connection app : vendorAndLockstep(LOCK_LOADED)) {
      Sql.rows(app, READ);
      db.run("UPDATE line SET n = n + 10 WHERE id = 21");
      Sql.update(app, WRITE, 12);
      Sql.update(app, WRITE, 11);
      app.commit();
    }
    assertThat(lines()).containsExactly(2L, 2L, 20L);
  }

  @DatabaseTest({MARIADB, MARIADB_CJ})
  void aRowThatNoLongerMatchesIsNotResolved() throws Exception {
    db.run("INSERT INTO line SELECT seq, seq, 0 FROM seq_100_to_400", "ANALYZE TABLE line");
    for (Connection app : vendorAndLockstep("table.line.resolve-keys=true")) {
      db.run("UPDATE line SET order_id = 1 WHERE id = 12");
      Sql.rows(app, READ);
      db.run("UPDATE line SET order_id = 500 WHERE id = 12");
      assertThat(Sql.update(app, "UPDATE line SET n = n + 1 WHERE order_id = ?", 1)).isOne();
      app.commit();
    }
    assertThat(lines()).startsWith(2L, 0L, 0L);
  }

  /** One code path on one connection, so that no answer may be kept for either. */
  @DatabaseTest({MARIADB, MARIADB_CJ, POSTGRESQL})
  void lockLoadedFollowsTheSession() throws Exception {
    Connection app = isolated(db.withSettings(LOCK_LOADED).lockstep());
    assertThat(locksAhead(app)).isFalse();
    app.setTransactionIsolation(TRANSACTION_READ_COMMITTED);
    assertThat(locksAhead(app)).isTrue();
    app.setTransactionIsolation(TRANSACTION_REPEATABLE_READ);
    assertThat(locksAhead(app)).isFalse();
    if (db.target().isInnoDb()) {
      for (boolean on : List.of(false, true)) {
        Sql.run(app, "SET innodb_snapshot_isolation = " + on);
        app.commit();
        assertThat(locksAhead(app)).isEqualTo(!on);
      }
    }
  }

  private boolean locksAhead(Connection app) throws SQLException {
    Sql.rows(app, "SELECT id, n FROM line WHERE order_id = 1");
    Sql.update(app, WRITE, 12);
    boolean locked = db.isLocked("line", "id = 11");
    Sql.update(app, WRITE, 11);
    app.commit();
    return locked;
  }
}
