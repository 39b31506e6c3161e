package dev.lockstep.it.traffic;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.GeneratedKeys;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Kinds of transaction that deadlock and cannot be replayed. A number decides each one's rows, and
 * each adds one to their counters, so the final rows show which committed.
 */
public enum Traffic implements Scenario {
  CHECKOUT("Checkout", 120, 3) {
    @Override
    public void run(Connection connection, int number) throws SQLException {
      checkOut(connection, ids(number), number);
    }
  },

  SMALL_SHOP("The same, with 20 products", 20, 3) {
    @Override
    public void run(Connection connection, int number) throws SQLException {
      checkOut(connection, ids(number), number);
    }
  },

  BY_CATEGORY("Query by category, then update each row", 60, 3) {
    @Override
    public List<Long> ids(int number) {
      long first = 1 + 3 * new SplittableRandom(number).nextLong(20);
      return shuffled(List.of(first, first + 1, first + 2), number);
    }

    @Override
    public void run(Connection connection, int number) throws SQLException {
      List<List<@Nullable Object>> rows =
          Sql.rows(
              connection,
              "SELECT n, id FROM item WHERE category = ?",
              category(ids(number).get(0)));
      pause(20);
      for (List<@Nullable Object> row : shuffled(rows, number)) {
        Sql.update(connection, INCREMENT, row.get(1));
        pause(1);
      }
    }
  },

  ORDER_AND_LINES("An order and its lines, in either order", 100, 1) {
    @Override
    public void run(Connection connection, int number) throws SQLException {
      long id = ids(number).get(0);
      Sql.rows(connection, "SELECT id, n FROM item WHERE id = ?", id);
      List<String> writes =
          shuffled(List.of(INCREMENT, "UPDATE part SET n = n + 1 WHERE item_id = ?"), number);
      Sql.update(connection, writes.get(0), id);
      pause(10);
      Sql.update(connection, writes.get(1), id);
    }
  },

  TOPIC("Reply to a topic, then update it", 50, 1) {
    @Override
    public void run(Connection connection, int number) throws SQLException {
      long id = ids(number).get(0);
      Sql.rows(connection, "SELECT n FROM item WHERE id = ?", id);
      pause(5);
      Sql.update(connection, "INSERT INTO purchase_line (item_id) VALUES (?)", id);
      pause(1);
      Sql.update(connection, INCREMENT, id);
    }
  },

  BY_UNIQUE_CODE("Load rows, then batch them by a unique column", 60, 6) {
    /** Lists of two to six. */
    @Override
    public List<Long> ids(int number) {
      return super.ids(number).subList(0, 2 + Math.floorMod(number, 5));
    }

    @Override
    public void run(Connection connection, int number) throws SQLException {
      List<Long> ids = ids(number);
      String marks = String.join(", ", Collections.nCopies(ids.size(), "?"));
      List<List<@Nullable Object>> rows =
          Sql.rows(
              connection, "SELECT code, n FROM item WHERE id IN (" + marks + ")", ids.toArray());
      pause(10);
      List<List<@Nullable Object>> codes =
          shuffled(rows, number).stream().map(row -> row.subList(0, 1)).toList();
      Sql.batch(connection, "UPDATE item SET n = n + 1 WHERE code = ?", codes);
      pause(2);
    }
  },

  ATTRIBUTES("Replace a member's attributes", 50, 1) {
    @Override
    public void run(Connection connection, int number) throws SQLException {
      long member = ids(number).get(0);
      // On PostgreSQL a DELETE that had to wait does not see the row that took the old one's place.
      String insert =
          "INSERT INTO attribute (item_id, name, writer) VALUES (?, ?, ?)"
              + (connection.getMetaData().getDatabaseProductName().equals("PostgreSQL")
                  ? " ON CONFLICT (item_id, name) DO UPDATE SET writer = excluded.writer"
                  : "");
      List<List<@Nullable Object>> rows =
          Sql.rows(connection, "SELECT name, writer FROM attribute WHERE item_id = ?", member);
      pause(5);
      for (List<@Nullable Object> row : shuffled(rows, number)) {
        Sql.update(
            connection, "DELETE FROM attribute WHERE item_id = ? AND name = ?", member, row.get(0));
        Sql.update(connection, insert, member, row.get(0), number);
        pause(1);
      }
    }

    /** Each member's attributes are all there, and of one writer, who wrote that member. */
    @Override
    public void check(Database db, Collection<Integer> committed) throws SQLException {
      require(db.number("SELECT COUNT(*) FROM attribute") == 3L * rows());
      List<String> found =
          db.strings("SELECT DISTINCT item_id, writer FROM attribute WHERE writer IS NOT NULL");
      Set<String> possible =
          committed.stream()
              .map(number -> ids(number).get(0) + "|" + number)
              .collect(Collectors.toSet());
      require(
          possible.containsAll(found)
              && found.size() == committed.stream().map(this::ids).distinct().count());
    }
  },

  TRANSFER("Read two accounts, then update their balances", 25, 2) {
    @Override
    public void run(Connection connection, int number) throws SQLException {
      for (long id : ids(number)) {
        Sql.rows(
            connection,
            "SELECT a.name, b.n FROM account a JOIN item b ON b.id = a.id WHERE a.id = ?",
            id);
      }
      pause(5);
      for (long id : ids(number)) {
        Sql.update(connection, INCREMENT, id);
        pause(2);
      }
    }
  },

  OPTIONAL_WRITES("Read four rows, then update some of them", 40, 4) {
    @Override
    public List<Long> ids(int number) {
      return shuffled(super.ids(number), number).subList(0, 2 + Math.floorMod(number, 2));
    }

    @Override
    public void run(Connection connection, int number) throws SQLException {
      for (long id : super.ids(number)) {
        Sql.rows(connection, "SELECT id, n FROM item WHERE id = ?", id);
      }
      pause(10);
      for (long id : ids(number)) {
        Sql.update(connection, INCREMENT, id);
        pause(3);
      }
    }
  },

  BY_RANGE("Read three members' attributes, then update a range of each", 40, 3) {
    @Override
    public void run(Connection connection, int number) throws SQLException {
      for (long id : ids(number)) {
        Sql.rows(connection, "SELECT name, writer FROM attribute WHERE item_id = ?", id);
      }
      pause(10);
      for (long id : ids(number)) {
        Sql.update(
            connection,
            "UPDATE attribute SET writer = COALESCE(writer, 0) + 1 WHERE item_id = ? AND name > 'd'",
            id);
        pause(3);
      }
    }

    @Override
    String counters() {
      return "SELECT COALESCE(SUM(writer), 0) FROM attribute WHERE item_id <= ? GROUP BY item_id ORDER BY item_id";
    }
  },

  BUSY_LOOP("A busy FOR UPDATE loop", 70, 3) {
    @Override
    public void run(Connection connection, int number) throws SQLException {
      lockEach(connection, ids(number), 7);
    }
  },

  STORM("A storm of FOR UPDATE loops", 40, 10) {
    @Override
    public void run(Connection connection, int number) throws SQLException {
      lockEach(connection, ids(number), 1);
    }
  };

  static final String INCREMENT = "UPDATE item SET n = n + 1 WHERE id = ?";

  private static volatile boolean pausing = true;

  private final String title;
  private final int rows;
  private final int rowsPerTransaction;

  Traffic(String title, int rows, int rowsPerTransaction) {
    this.title = title;
    this.rows = rows;
    this.rowsPerTransaction = rowsPerTransaction;
  }

  /** Runs the statements of one transaction; the caller commits. */
  public abstract void run(Connection connection, int number) throws SQLException;

  @Override
  public Transactions open(DataSource pool) {
    return Transactions.of(pool, this::run);
  }

  @Override
  public String title() {
    return title;
  }

  public int rows() {
    return rows;
  }

  /** The items of a transaction, in its order. */
  public List<Long> ids(int number) {
    return new SplittableRandom(number)
        .longs(1, rows + 1L)
        .distinct()
        .limit(rowsPerTransaction)
        .boxed()
        .toList();
  }

  @Override
  public void createTables(Database db) throws SQLException {
    TrafficTables.create(db, rows);
  }

  @Override
  public void check(Database db, Collection<Integer> committed) throws SQLException {
    long[] expected = new long[rows];
    committed.forEach(number -> ids(number).forEach(id -> expected[id.intValue() - 1]++));
    List<Long> counts = Arrays.stream(expected).boxed().toList();
    require(db.numbers(counters(), rows).equals(counts));
    if (this == CHECKOUT || this == SMALL_SHOP || this == TOPIC) {
      require(
          db.numbers(
                  "SELECT (SELECT COUNT(*) FROM purchase_line WHERE item_id = i.id) FROM item i ORDER BY id")
              .equals(counts));
    } else if (this == ORDER_AND_LINES) {
      require(
          db.number("SELECT COUNT(*) FROM part p JOIN item i ON i.id = p.item_id WHERE p.n <> i.n")
              == 0);
    }
  }

  /** A query for the counter of each item up to a given id. */
  String counters() {
    return "SELECT n FROM item WHERE id <= ? ORDER BY id";
  }

  public static long category(long id) {
    return 1000 + (id - 1) / 3;
  }

  private static void checkOut(Connection connection, List<Long> cart, int number)
      throws SQLException {
    for (long id : cart) {
      Sql.rows(connection, "SELECT id, n FROM item WHERE id = ?", id);
    }
    long order =
        GeneratedKeys.insert(connection, "INSERT INTO purchase (buyer) VALUES (?)", number);
    pause(15);
    for (long id : cart) {
      Sql.update(
          connection, "INSERT INTO purchase_line (purchase_id, item_id) VALUES (?, ?)", order, id);
      Sql.update(connection, INCREMENT, id);
      pause(1);
    }
  }

  /** Locks and increments each row in turn, with so many milliseconds of work on each. */
  public static void lockEach(Connection connection, List<Long> ids, int millis)
      throws SQLException {
    for (long id : ids) {
      long n = Sql.number(connection, "SELECT n FROM item WHERE id = ? FOR UPDATE", id);
      pause(millis);
      Sql.update(connection, "UPDATE item SET n = ? WHERE id = ?", n + 1, id);
    }
  }

  public static <T> List<T> shuffled(List<T> items, int number) {
    List<T> copy = new ArrayList<>(items);
    Collections.shuffle(copy, new Random(new SplittableRandom(~number).nextLong()));
    return copy;
  }

  /** Without pauses, a JVM compiles in seconds the code that would take it minutes. */
  public static void setPausing(boolean on) {
    pausing = on;
  }

  /** Stands for the application's own work. */
  public static void pause(int millis) {
    try {
      Thread.sleep(pausing ? millis : 0);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  static void require(boolean rowsAreRight) {
    if (!rowsAreRight) {
      throw new AssertionError("The final rows are wrong");
    }
  }

  /** Runs the traffic of a given name in each of several {@link Hosts}. */
  public static final class OnHost implements Hosts.Application {
    @Override
    public Transactions open(DataSource pool, String traffic) {
      return valueOf(traffic).open(pool);
    }
  }
}
