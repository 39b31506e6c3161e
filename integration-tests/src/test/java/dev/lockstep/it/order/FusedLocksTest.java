package dev.lockstep.it.order;

import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Engine;
import dev.lockstep.it.support.Sql;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A fused batch locks in key order, and locks nothing else, whatever its key and its size. */
class FusedLocksTest {
  /** A table's key, and the values of its nth row in key order. */
  private record Keys(
      String definition, List<String> columns, IntFunction<List<Object>> nth, boolean postgres) {
    String where(int row) {
      List<Object> values = nth.apply(row);
      return Items.join(
          columns.size(), " AND ", i -> columns.get(i - 1) + " = " + literal(values.get(i - 1)));
    }

    String row(int row) {
      return nth.apply(row).stream()
          .map(FusedLocksTest::literal)
          .collect(Collectors.joining(", ", "(", ", " + row + ", 0)"));
    }
  }

  private static final List<Keys> KEYS =
      List.of(
          new Keys("a BIGINT", List.of("a"), row -> List.of((long) row), true),
          new Keys(
              "a VARCHAR(36)",
              List.of("a"),
              row -> List.of(new UUID((long) row << 52, row).toString()),
              true),
          // Java puts upper case first, and the index does not.
          new Keys(
              "a VARCHAR(9)",
              List.of("a"),
              row -> List.of((row < 20 ? "Z" : "a") + (1000 + row)),
              true),
          // Java puts those with the highest bit first, and the index puts them last.
          new Keys(
              "a BINARY(16)",
              List.of("a"),
              row -> List.of(ByteBuffer.allocate(16).putLong(row - 20).array()),
              false),
          new Keys(
              "a INT, b VARCHAR(9)",
              List.of("a", "b"),
              row -> List.of(row / 50, "k" + (1000 + row)),
              true));

  private static final List<String> WRITES =
      List.of(
          "UPDATE # SET n = n + 1 WHERE ",
          "UPDATE # SET n = n + 1 WHERE n = 0 AND ",
          "DELETE FROM # WHERE n = 0 AND ");

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL, POSTGRESQL})
  void itLocksInKeyOrderInOneStatementOrSeveral(Database db) throws Exception {
    Database user = db.withDmlAccount();
    for (int rows : List.of(3, 40, 300)) {
      LockOrder order = new LockOrder(db);
      Map<Wire, Boolean> fuses = new HashMap<>();
      for (Keys keys : keys(db)) {
        for (String write : WRITES) {
          String table =
              create(db, keys, "t" + rows + "_" + fuses.size(), IntStream.range(0, rows));
          Wire wire = new Wire(user, false);
          fuses.put(wire, isFused(db, write));
          warm(wire, write, table, keys, 0, 1);
          // The held row lies among the first, so that it also splits those that are locked ahead.
          List<String> probes = List.of(keys.where(0), keys.where(1), keys.where(rows - 1));
          order.add(
              wire,
              write + keys.definition + rows,
              table,
              probes,
              app -> send(app, write, table, keys, IntStream.range(0, rows)));
        }
      }
      order.check();
      for (Map.Entry<Wire, Boolean> one : fuses.entrySet()) {
        assertThat(one.getKey().fused() || !one.getValue()).as("%s", one.getKey().texts()).isTrue();
        one.getKey().connection.close();
      }
    }
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL, POSTGRESQL})
  void itLocksNoOtherRowAndNoGapOfATinyOrALargeTable(Database db) throws SQLException {
    Database user = db.withDmlAccount();
    Connection other = db.vendorTransaction();
    Sql.run(other, db.target().isInnoDb() ? "SET innodb_lock_wait_timeout = 1" : "SELECT 1");
    Wire wire = new Wire(user, false);
    int tables = 0;
    for (int rows : List.of(3, 5, 30, 140)) {
      for (Keys keys : keys(db)) {
        String table =
            create(db, keys, "t" + tables++, IntStream.range(0, rows).map(i -> 2 * i + 1));
        for (String write : WRITES) {
          warm(wire, write, table, keys, 1, 3);
          send(
              wire.connection,
              write,
              table,
              keys,
              IntStream.range(0, rows).filter(i -> i != 1).map(i -> 2 * i + 1));
          assertThat(wire.fused() || !isFused(db, write)).as("%s", wire.texts()).isTrue();
          assertThat(Sql.numbers(other, "SELECT place FROM " + table + " FOR UPDATE SKIP LOCKED"))
              .as("%s", wire.texts())
              .containsExactly(3L);
          // Any lookup of the first key of a page locks the gap before it, so only the ends are
          // tried.
          String gaps =
              Items.join(Math.min(rows, 30), ",", i -> keys.row(2 * i - 2))
                  + ","
                  + keys.row(2 * rows);
          assertThatCode(() -> Sql.run(other, "INSERT INTO " + table + " VALUES " + gaps))
              .as("%s", wire.texts())
              .doesNotThrowAnyException();
          other.rollback();
          wire.connection.rollback();
        }
      }
    }
  }

  /** Where Lockstep sends a lone statement, the server must order the keys as Java does. */
  @DatabaseTest({MARIADB, MYSQL})
  void itTrustsOnlyCollationsThatAgreeWithJava(Database db) throws SQLException {
    List<String> collations =
        db.strings(
            "SELECT collation_name FROM information_schema.collations WHERE collation_name RLIKE '^(utf8|ascii|latin1)'");
    List<String> keys =
        Stream.concat(
                "-0123456789abcdefghijklmnopqrstuvwxyz".chars().mapToObj(c -> "x" + (char) c),
                Stream.of("x", "xaa", "xch", "xll", "x-z", "xa-", "xa0"))
            .sorted()
            .toList();
    List<List<String>> entries =
        keys.stream().sorted(Comparator.reverseOrder()).map(List::of).toList();
    Wire wire = new Wire(db, false);
    List<String> trusted = new ArrayList<>();
    for (String collation : collations) {
      if (collation.matches(
              ".*_(bin|general|unicode|0900|uca1400|swedish|czech|danish|lithuanian)(_.*)?")
          && !collation.matches(".*_[a-z]{2,3}(_[a-z]+)?_0900.*")) {
        db.run(
            "CREATE TABLE "
                + collation
                + " (id VARCHAR(9) COLLATE "
                + collation
                + " PRIMARY KEY, n INT)",
            "INSERT IGNORE INTO "
                + collation
                + " VALUES "
                + Items.join(keys.size(), ",", i -> "('" + keys.get(i - 1) + "', 0)"));
        wire.clear();
        Sql.batch(wire.connection, "UPDATE " + collation + " SET n = 1 WHERE id = ?", entries);
        wire.connection.rollback();
        if (wire.fused() && wire.locks().isEmpty()) {
          trusted.add(collation);
          assertThat(db.strings("SELECT id FROM " + collation + " ORDER BY id"))
              .as(collation)
              .isEqualTo(keys);
        }
      }
    }
    assertThat(trusted)
        .contains("utf8mb4_bin", "utf8mb4_general_ci", "utf8mb4_unicode_ci", "latin1_swedish_ci")
        .doesNotContain("utf8mb4_czech_ci");
  }

  private static List<Keys> keys(Database db) {
    return KEYS.stream().filter(keys -> keys.postgres || db.target().isInnoDb()).toList();
  }

  /** MariaDB cannot be made to delete in the given order. */
  private static boolean isFused(Database db, String write) {
    return write.startsWith("UPDATE") || db.target().engine() != Engine.MARIADB;
  }

  /** The rows are stored from high to low, so that a scan of PostgreSQL's heap is out of order. */
  private static String create(Database db, Keys keys, String table, IntStream rows)
      throws SQLException {
    db.run(
        "CREATE TABLE %s (%s, place INT, n INT, PRIMARY KEY (%s))"
            .formatted(table, keys.definition, String.join(", ", keys.columns)),
        "INSERT INTO "
            + table
            + " VALUES "
            + rows.boxed()
                .sorted(Comparator.reverseOrder())
                .map(keys::row)
                .collect(Collectors.joining(",")),
        (db.target().isInnoDb() ? "ANALYZE TABLE " : "ANALYZE ") + table);
    return table;
  }

  /** Sends a batch, so that Lockstep has the table's facts. */
  private static void warm(Wire wire, String write, String table, Keys keys, int... rows)
      throws SQLException {
    send(wire.connection, write, table, keys, IntStream.of(rows));
    wire.connection.rollback();
    wire.clear();
  }

  private static void send(Connection app, String write, String table, Keys keys, IntStream rows)
      throws SQLException {
    String sql = write.replace("#", table) + String.join(" = ? AND ", keys.columns) + " = ?";
    assertThat(
            Sql.batch(
                app,
                sql,
                rows.boxed().sorted(Comparator.reverseOrder()).map(keys.nth::apply).toList()))
        .containsOnly(1);
  }

  private static String literal(Object value) {
    return value instanceof byte[] bytes
        ? "X'" + HexFormat.of().formatHex(bytes) + "'"
        : RandomTable.literal(value);
  }
}
