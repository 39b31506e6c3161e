package dev.lockstep.it.traffic;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Transactions that deadlock on rows which nothing names before their first lock. */
public enum HiddenKeys implements Scenario {
  CONSUMERS("Claim four messages with SKIP LOCKED, then lock their parents") {
    @Override
    public void createTables(Database db) throws SQLException {
      super.createTables(db);
      SplittableRandom random = new SplittableRandom(1);
      db.run(
          "CREATE TABLE message (id INT PRIMARY KEY, item_id BIGINT, n BIGINT)",
          IntStream.range(0, 1_000)
              .mapToObj(id -> "(%d, %d, 0)".formatted(id, random.nextInt(1, 11)))
              .collect(Collectors.joining(", ", "INSERT INTO message VALUES ", "")));
    }

    @Override
    void run(Connection connection, int number) throws SQLException {
      for (List<@Nullable Object> message :
          Sql.rows(
              connection,
              "SELECT id, item_id FROM message WHERE id >= ? ORDER BY id LIMIT 4 FOR UPDATE SKIP LOCKED",
              new SplittableRandom(number).nextInt(900))) {
        Traffic.lockEach(
            connection, List.of(((Number) Objects.requireNonNull(message.get(1))).longValue()), 1);
        Sql.update(connection, "UPDATE message SET n = n + 1 WHERE id = ?", message.get(0));
      }
    }

    @Override
    public void check(Database db, Collection<Integer> committed) throws SQLException {
      Traffic.require(
          total(db) == 4L * committed.size()
              && db.number(
                      "SELECT COUNT(*) FROM item i WHERE n <> (SELECT COALESCE(SUM(n), 0) FROM message WHERE item_id = i.id)")
                  == 0);
    }
  },

  TRIGGER_AND_FUNCTION("A trigger and a function write two counters in opposite orders") {
    @Override
    public void createTables(Database db) throws SQLException {
      super.createTables(db);
      boolean innoDb = db.target().isInnoDb();
      String both =
          "BEGIN UPDATE item SET n = n + 1 WHERE id = %d; "
              + (innoDb ? "DO SLEEP" : "PERFORM pg_sleep")
              + "(0.002); UPDATE item SET n = n + 1 WHERE id = %d; %s END";
      if (innoDb) {
        db.run(
            "DROP FUNCTION IF EXISTS settle",
            "CREATE TRIGGER counts AFTER UPDATE ON account FOR EACH ROW "
                + both.formatted(1, 2, ""),
            "CREATE FUNCTION settle() RETURNS INT DETERMINISTIC "
                + both.formatted(2, 1, "RETURN 1;"));
      } else {
        String function = "CREATE OR REPLACE FUNCTION %s() RETURNS %s LANGUAGE plpgsql AS $$ %s $$";
        db.run(
            function.formatted("counts", "trigger", both.formatted(1, 2, "RETURN NULL;")),
            function.formatted("settle", "INT", both.formatted(2, 1, "RETURN 1;")),
            "CREATE TRIGGER counts AFTER UPDATE ON account FOR EACH ROW EXECUTE PROCEDURE counts()");
      }
    }

    @Override
    void run(Connection connection, int number) throws SQLException {
      if (number % 2 == 0) {
        Sql.update(
            connection,
            "UPDATE account SET name = ? WHERE id = ?",
            "n" + number,
            two(number).get(0));
      } else {
        Sql.rows(connection, "SELECT settle()");
      }
    }
  },

  CATALOGUE("Read which names a catalogue has, then upsert the rest") {
    @Override
    void run(Connection connection, int number) throws SQLException {
      List<String> wanted = names(number);
      List<String> present =
          Sql.strings(
              connection,
              "SELECT name FROM attribute WHERE item_id = 0 AND name IN (?, ?, ?, ?)",
              wanted.toArray());
      String upsert =
          "INSERT INTO attribute (item_id, name, writer) VALUES (0, ?, ?) "
              + (isPostgres(connection)
                  ? "ON CONFLICT (item_id, name) DO UPDATE SET writer = excluded.writer"
                  : "ON DUPLICATE KEY UPDATE writer = VALUES(writer)");
      Traffic.pause(5);
      for (String name : wanted) {
        if (!present.contains(name)) {
          Sql.update(connection, upsert, name, number);
          Traffic.pause(2);
        }
      }
    }

    /** Neighbours want some of the same names. */
    private List<String> names(int number) {
      return new SplittableRandom(number)
          .ints(2 * number, 2 * number + 40)
          .distinct()
          .limit(4)
          .mapToObj(name -> "name " + name)
          .toList();
    }

    @Override
    public void check(Database db, Collection<Integer> committed) throws SQLException {
      Traffic.require(
          Set.copyOf(db.strings("SELECT name FROM attribute WHERE item_id = 0"))
              .equals(
                  committed.stream()
                      .flatMap(number -> names(number).stream())
                      .collect(Collectors.toSet())));
    }
  },

  JOINED_UPDATES("Joined UPDATEs by a column with no index") {
    @Override
    public void createTables(Database db) throws SQLException {
      super.createTables(db);
      db.run("UPDATE account SET name = CONCAT('a', id)");
    }

    @Override
    void run(Connection connection, int number) throws SQLException {
      String update =
          isPostgres(connection)
              ? "UPDATE item i SET n = n + 1 FROM account a WHERE a.id = i.id AND a.name = ?"
              : "UPDATE item i JOIN account a ON a.id = i.id SET i.n = i.n + 1 WHERE a.name = ?";
      List<Long> ids = two(number);
      Sql.rows(connection, "SELECT id, name FROM account WHERE id IN (?, ?)", ids.toArray());
      Traffic.pause(5);
      for (long id : ids) {
        Sql.update(connection, update, "a" + id);
        Traffic.pause(1);
      }
    }
  };

  private static final int ITEMS = 20;

  private final String title;

  HiddenKeys(String title) {
    this.title = title;
  }

  @Override
  public String title() {
    return title;
  }

  @Override
  public void createTables(Database db) throws SQLException {
    db.run("DROP TABLE IF EXISTS message");
    TrafficTables.create(db, ITEMS);
  }

  @Override
  public Transactions open(DataSource pool) {
    return Transactions.of(pool, this::run);
  }

  @Override
  public void check(Database db, Collection<Integer> committed) throws SQLException {
    Traffic.require(total(db) == 2L * committed.size());
  }

  abstract void run(Connection connection, int number) throws SQLException;

  static long total(Database db) throws SQLException {
    return db.number("SELECT SUM(n) FROM item");
  }

  static List<Long> two(int number) {
    return new SplittableRandom(number).longs(1, ITEMS + 1L).distinct().limit(2).boxed().toList();
  }

  static boolean isPostgres(Connection connection) throws SQLException {
    return connection.getMetaData().getDatabaseProductName().equals("PostgreSQL");
  }
}
