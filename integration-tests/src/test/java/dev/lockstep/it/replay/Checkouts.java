package dev.lockstep.it.replay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.lockstep.internal.transaction.Refusal;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.Engine;
import dev.lockstep.it.support.GeneratedKeys;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A staged checkout of products 1 and 2, which loses to a buyer of 4 of each in the other order.
 * Each product starts with a stock of 10 and a price of 5.
 */
final class Checkouts {
  static final String READ = "SELECT * FROM product WHERE id IN (1, 2) ORDER BY id";
  static final String TAKE =
      "UPDATE product SET stock = stock - ?, sold = sold + ?, updated_at = now() WHERE id = ? AND stock >= ?";

  /** What the application does at one step. */
  interface Step {
    void run(Connection app) throws SQLException;
  }

  private static final AtomicInteger PATHS = new AtomicInteger();

  private final Database db;
  private final Connection winner;
  private int path;

  Step read;
  Step first;
  Step second;
  Step rest;
  String winnersWrite;

  Checkouts(Database db) throws SQLException {
    this.db = db;
    db.run(
        "CREATE TABLE product (id INT PRIMARY KEY, price INT, stock INT, sold INT, version INT, weight DECIMAL(9, 2), updated_at TIMESTAMP NULL"
            + (db.target().isInnoDb()
                ? ", seen TIMESTAMP(6) NULL ON UPDATE CURRENT_TIMESTAMP(6))"
                : ")"),
        "INSERT INTO product (id) VALUES (1), (2)",
        "CREATE TABLE purchase (id " + GeneratedKeys.column(db) + ", total INT)",
        "CREATE TABLE coupon (code INT UNIQUE)",
        "CREATE TABLE line (product_id INT, FOREIGN KEY (product_id) REFERENCES product (id))");
    winner = db.vendorTransaction();
    usual();
  }

  /** Starts a new code path, which is the guarded checkout until the test changes a step. */
  Checkouts usual() {
    path = PATHS.incrementAndGet();
    read = app -> Sql.rows(app, READ);
    first = app -> take(app, 1);
    second = app -> take(app, 2);
    rest = app -> Sql.update(app, "INSERT INTO purchase (total) VALUES (?)", 30);
    winnersWrite = "stock = stock - 4, sold = sold + 4, updated_at = '2020-01-01 00:00:00'";
    return this;
  }

  Checkouts reading(String query) {
    read = app -> Sql.rows(app, query);
    return this;
  }

  /** Sends this for each product, in place of the guarded UPDATE. Its one parameter is the id. */
  Checkouts writing(String update) {
    first = app -> Sql.update(app, update, 1);
    second = app -> Sql.update(app, update, 2);
    return this;
  }

  static void take(Connection app, int id) throws SQLException {
    assertThat(Sql.update(app, TAKE, 3, 3, id, 3)).isEqualTo(1);
  }

  /** MariaDB 11.8 would fail the waiting transaction, and so is set as earlier releases are. */
  static Connection open(Database db, boolean lockstep) throws SQLException {
    Connection app = lockstep ? db.withSettings("gate=off").lockstep() : db.vendor();
    if (db.target().engine() == Engine.MARIADB) {
      Sql.run(app, "SET innodb_snapshot_isolation = OFF");
    }
    app.setAutoCommit(false);
    return app;
  }

  /** Commits the code path once, with nobody else about. */
  Checkouts runAlone(Connection app) throws SQLException {
    reset();
    begin(app);
    first.run(app);
    second.run(app);
    rest.run(app);
    app.commit();
    return this;
  }

  /** Runs it up to the deadlock, and returns what that threw, if anything. */
  Throwable lose(Connection app) throws Exception {
    reset();
    db.favour(winner);
    Sql.run(winner, "UPDATE product SET " + winnersWrite + " WHERE id = 2");
    begin(app);
    first.run(app);
    Background<Boolean> winning =
        Background.run(
            () -> {
              Sql.run(winner, "UPDATE product SET " + winnersWrite + " WHERE id = 1");
              winner.commit();
            });
    db.awaitBlocked(winner);
    Throwable failure = catchThrowable(() -> second.run(app));
    if (failure != null) {
      // Whatever still stands would show in the rows.
      var unused = catchThrowable(app::commit);
      app.rollback();
    }
    winning.join();
    return failure;
  }

  void assertHealed(Connection app) throws Exception {
    assertThat(lose(app)).isNull();
    rest.run(app);
    app.commit();
    assertThat(db.numbers("SELECT stock FROM product")).containsExactly(3L, 3L);
    assertThat(db.number("SELECT COUNT(*) FROM purchase WHERE total = 30")).isEqualTo(1);
  }

  void assertRefused(Connection app, Refusal reason) throws Exception {
    Duel.assertRefused(lose(app), reason);
    assertOnlyWinner();
  }

  void assertOnlyWinner() throws SQLException {
    String rows = "SELECT id, price, stock, sold, version, weight FROM product ORDER BY id";
    List<String> found = db.strings(rows);
    assertThat(db.number("SELECT COUNT(*) FROM purchase")).isZero();
    reset();
    db.run("UPDATE product SET " + winnersWrite);
    assertThat(found).isEqualTo(db.strings(rows));
  }

  private void begin(Connection app) throws SQLException {
    // A code path is known by its first statement.
    Sql.rows(app, "SELECT 1 FROM coupon c" + path + " WHERE code < 0");
    read.run(app);
  }

  private void reset() throws SQLException {
    db.run(
        "DELETE FROM line",
        "DELETE FROM purchase",
        "DELETE FROM coupon",
        "UPDATE product SET price = 5, stock = 10, sold = 0, version = 0, weight = 10, updated_at = NULL");
  }
}
