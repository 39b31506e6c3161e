package dev.lockstep.it.replay;

import static dev.lockstep.it.support.Target.DM8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Deadlocks;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;

/**
 * Draws pairs of small transactions and stages their deadlock. Where Lockstep heals one, the rows
 * and all that both sides saw must be those of a schedule that runs on the vendor's driver.
 *
 * <p>{@code -Dit.pairs} sets how many.
 */
class RandomPairsTest {
  private static final long SEED = Long.getLong("it.seed", 1);

  private static final List<String> READS =
      List.of(
          "SELECT * FROM product WHERE id IN (1, 2)",
          "SELECT * FROM product WHERE id IN (1, 2) ORDER BY id",
          "SELECT stock FROM product WHERE id = 2",
          "SELECT id, price FROM product",
          "SELECT price AS stock FROM product WHERE id = 1",
          "SELECT SUM(stock) FROM product",
          "SELECT stock, version FROM product WHERE id = 1");

  /** These leave the sum and the check to the database. Each takes an amount and an id. */
  private static final List<String> GUARDED =
      List.of(
          "stock = stock - %d, sold = sold + %1$d WHERE id = %d AND stock >= %1$d",
          "stock = stock - %d WHERE id = %d AND stock - %1$d >= 0",
          "stock = stock - %d, version = version + 1 WHERE id = %d AND stock >= %1$d");

  private static final List<String> OTHERS =
      List.of(
          "stock = stock + %d WHERE id = %d",
          "price = price + %d WHERE id = %d",
          "stock = stock - %d, version = version + 1 WHERE id = %d AND stock >= %1$d AND version = 0");

  /** These trust what was read. The third value is the number that was read last. */
  private static final List<String> TRUSTING =
      List.of(
          "stock = %3$d - %1$d WHERE id = %2$d",
          "stock = stock - %d WHERE id = %d",
          "stock = stock - 1 - %d WHERE id = %d AND stock > 0",
          "stock = stock - %d WHERE id = %d AND stock > 0");

  private record Step(String sql, int amount, int id) {}

  /**
   * Reads, then its first row, then its second, and perhaps one step more. A buyer also inserts an
   * order before its first write, and a line before each.
   */
  private static final class Side {
    final List<Step> steps = new ArrayList<>();
    final List<Object> seen = new ArrayList<>();
    final String name;
    final boolean buys;
    long last;

    Side(String name, int firstRow, boolean buys, Random random) {
      this.name = name;
      this.buys = buys;
      steps.add(new Step(pick(READS, random), 0, 0));
      steps.add(write(firstRow, random));
      steps.add(write(3 - firstRow, random));
      int more = random.nextInt(5);
      if (more < 2) {
        steps.add(
            more == 0 ? new Step(pick(READS, random), 0, 0) : write(1 + random.nextInt(2), random));
      }
    }

    static Step write(int id, Random random) {
      int sort = random.nextInt(10);
      return new Step(
          pick(sort < 8 ? GUARDED : sort < 9 ? OTHERS : TRUSTING, random),
          2 + random.nextInt(3),
          id);
    }

    void run(Connection connection, int from, int to) throws SQLException {
      if (from == 0) {
        seen.clear();
      }
      for (int place = from; place < Math.min(to, steps.size()); place++) {
        Step step = steps.get(place);
        if (buys && place == 1) {
          seen.add(Sql.update(connection, "INSERT INTO purchase VALUES (?)", name));
        }
        if (buys && step.id != 0) {
          seen.add(
              Sql.update(connection, "INSERT INTO line VALUES (?, ?, ?)", name, place, step.id));
        }
        if (step.id == 0) {
          List<String> rows =
              new ArrayList<>(
                  Sql.strings(
                      connection, step.sql.replace("FROM product", "FROM product " + name)));
          Collections.sort(rows);
          seen.add(rows);
          last = Long.parseLong(rows.get(0).split("\\|", -1)[0]);
        } else {
          seen.add(
              Sql.update(
                  connection,
                  "UPDATE product SET " + step.sql.formatted(step.amount, step.id, last)));
        }
      }
    }

    void finish(Connection connection, int from) throws SQLException {
      run(connection, from, steps.size());
      connection.commit();
    }
  }

  @DatabaseTest(except = DM8)
  void whatIsHealedIsAScheduleOfTheVendors(Database db) throws Exception {
    db.run(
        "CREATE TABLE product (id INT PRIMARY KEY, price INT, stock INT, sold INT, version INT)",
        "INSERT INTO product (id) VALUES (1), (2)",
        "CREATE TABLE purchase (buyer VARCHAR(12) PRIMARY KEY)",
        "CREATE TABLE line (buyer VARCHAR(12), place INT, product_id INT, FOREIGN KEY (product_id) REFERENCES product (id))");
    Connection app = Checkouts.open(db, true);
    Connection vendor = Checkouts.open(db, false);
    Connection winner = Checkouts.open(db, false);
    int pairs = Integer.getInteger("it.pairs", db.target().isEmulated() ? 15 : 40);
    int waited = 0;
    int refused = 0;
    for (int pair = 0; pair < pairs; pair++) {
      Random random = new Random(new SplittableRandom(SEED * 1000 + pair).nextLong());
      Side victim = new Side("v" + pair, 1, pair % 2 == 1, random);
      Side other = new Side("w", 2, pair % 4 >= 2, random);
      String description = "pair " + pair + ": " + victim.steps + " loses to " + other.steps;
      int stock = random.nextBoolean() ? 6 : 20;
      reset(db, 20);
      victim.run(app, 0, 3 + random.nextInt(2));
      app.commit();

      reset(db, stock);
      boolean healed = collide(db, victim, app, other, winner);
      List<Object> outcome =
          List.of(rows(db), List.copyOf(other.seen), healed ? List.copyOf(victim.seen) : "");

      reset(db, stock);
      other.finish(winner, 0);
      if (healed) {
        victim.finish(vendor, 0);
      }
      if (!outcome.equals(List.of(rows(db), other.seen, healed ? victim.seen : ""))) {
        // It is not as if the victim had run second, so it must have read, and then waited.
        reset(db, stock);
        victim.run(vendor, 0, 1);
        other.finish(winner, 0);
        victim.finish(vendor, 1);
        assertThat(outcome).as(description).isEqualTo(List.of(rows(db), other.seen, victim.seen));
        assertThat(victim.steps).as(description).noneMatch(step -> TRUSTING.contains(step.sql));
        waited++;
      }
      refused += healed ? 0 : 1;
    }
    assertThat(waited).as("healed with a counter moved").isPositive();
    assertThat(refused).isPositive();
  }

  /** Returns whether the victim committed. */
  private static boolean collide(
      Database db, Side victim, Connection app, Side other, Connection winner) throws Exception {
    db.favour(winner);
    other.run(winner, 0, 2);
    victim.run(app, 0, 2);
    Background<Boolean> winning = Background.run(() -> other.finish(winner, 2));
    db.awaitBlocked(winner);
    Throwable failure = catchThrowable(() -> victim.finish(app, 2));
    app.rollback();
    winning.join();
    assertThat(failure == null || Deadlocks.isDeadlock(failure)).as("%s", failure).isTrue();
    return failure == null;
  }

  private static List<List<String>> rows(Database db) throws SQLException {
    return List.of(
        db.strings("SELECT id, price, stock, sold, version FROM product ORDER BY id"),
        db.strings("SELECT buyer FROM purchase ORDER BY buyer"),
        db.strings("SELECT buyer, place, product_id FROM line ORDER BY buyer, place"));
  }

  private static void reset(Database db, int stock) throws SQLException {
    db.run(
        "DELETE FROM line",
        "DELETE FROM purchase",
        "UPDATE product SET price = 5, stock = " + stock + ", sold = 0, version = 0");
  }

  private static String pick(List<String> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }
}
