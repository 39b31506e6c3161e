package dev.lockstep.it.order;

import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import dev.lockstep.it.support.Target;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.Stream;

/** Every tactic takes one table's locks in one order, whatever the key, the setter and the SQL. */
class LockOrderTest {
  private static final List<String> BY_ID = List.of("id = 1", "id = 2", "id = 3");

  @FunctionalInterface
  private interface Binder {
    void bind(PreparedStatement statement, int index) throws SQLException;
  }

  /** Three keys from low to high, as literals and as bound. */
  private record Keys(String type, List<String> literals, List<Binder> binders) {}

  private enum Way {
    SORT,
    LOCK_AHEAD,
    UPSERT,
    /** Whatever the default settings choose, which is to fuse where that can be done. */
    DEFAULT
  }

  @DatabaseTest(except = DM8)
  void sortsEveryKeyType(Database db) throws Exception {
    checkKeyTypes(db, Way.SORT);
  }

  @DatabaseTest(except = {H2, DM8})
  void fusesOrSortsEveryKeyTypeInTheSameOrder(Database db) throws Exception {
    checkKeyTypes(db, Way.DEFAULT);
  }

  @DatabaseTest(except = DM8)
  void locksEveryKeyTypeAheadInTheSameOrder(Database db) throws Exception {
    checkKeyTypes(db, Way.LOCK_AHEAD);
  }

  @DatabaseTest(except = DM8)
  void sortsUpsertsOfEveryKeyTypeInTheSameOrder(Database db) throws Exception {
    checkKeyTypes(db, Way.UPSERT);
  }

  @DatabaseTest(except = DM8)
  void ordersCompositeKeysAsThePrimaryKeyListsThem(Database db) throws Exception {
    LockOrder order = new LockOrder(db);
    Connection admin = db.vendor();
    for (Way way : Way.values()) {
      String table = "wide_" + way;
      Sql.run(
          admin,
          "CREATE TABLE "
              + table
              + " (c DATE, b VARCHAR(9), a INT, d BIGINT, n INT, PRIMARY KEY (a, b, c, d))",
          "INSERT INTO "
              + table
              + " VALUES (DATE '2024-03-03', 'z', 1, 9, 0), (DATE '2024-03-02', 'm', 2, 8, 0), (DATE '2024-03-03', 'm', 2, 7, 0)");
      List<String> rows =
          List.of(
              "a = 1 AND b = 'z' AND c = DATE '2024-03-03' AND d = 9",
              "a = 2 AND b = 'm' AND c = DATE '2024-03-02' AND d = 8",
              "a = 2 AND b = 'm' AND c = DATE '2024-03-03' AND d = 7");
      String sql = write(db, way, table, List.of("d", "c", "b", "a"));
      LocalDate second = LocalDate.of(2024, 3, 2);
      List<List<Object>> entries =
          List.of(
              List.of(7, second.plusDays(1), "m", 2),
              List.of(8L, second, "m", 2L),
              List.of(9, second.plusDays(1), "z", 1));
      add(order, db, way, table, table, rows, app -> Sql.batch(app, sql, entries));
    }
    order.check();
  }

  @DatabaseTest(except = DM8)
  void ordersEverySpellingOfAKeyedWrite(Database db) throws Exception {
    boolean innoDb = db.target().isInnoDb();
    String schema = innoDb ? db.name() : "public";
    List<String> updates =
        new ArrayList<>(
            List.of(
                "update @ set n=n+1# where ID=?",
                "UPDATE ~@~ SET ~n~ = 1# WHERE ~@~.~id~ = ?",
                "UPDATE " + schema + ".@ SET n = 1# WHERE " + schema + ".@.id = ?",
                "UPDATE @ x SET n = 1# WHERE x.id = ?",
                "UPDATE @ AS x SET n = 1# WHERE (? = x.id) AND x.n >= 0",
                "/* hint */ UPDATE @ -- why; not?\n SET n = 1#\n\n\n\nWHERE /* key */ id = ? ",
                "UPDATE @ SET n = 1# WHERE n = 0 AND id = ? AND (code > 0 OR code IS NULL) AND n IN (0, 1)",
                "UPDATE @ SET n = COALESCE(NULL, ABS(n))# WHERE id = CAST(? AS "
                    + (innoDb ? "SIGNED)" : "BIGINT)")));
    if (!innoDb) {
      updates.add("UPDATE @ SET n = 1# WHERE id = ?::int");
    }
    List<String> texts =
        new ArrayList<>(
            List.of("DELETE FROM @ WHERE id = ?", "DELETE FROM @ WHERE id = ? AND n = 0"));
    updates.forEach(
        sql -> texts.addAll(List.of(sql.replace("#", ""), sql.replace("#", ", code = code"))));
    LockOrder order = new LockOrder(db);
    Connection admin = db.vendor();
    for (int i = 0; i < texts.size(); i++) {
      String table = "s" + i;
      createThree(admin, table, "id");
      String text = texts.get(i).replace("@", table).replace("~", innoDb ? "`" : "\"");
      String sql = db.target() == H2 && text.contains("\"") ? text.toUpperCase(Locale.ROOT) : text;
      order.add(
          sql,
          table,
          BY_ID,
          sql.toLowerCase(Locale.ROOT).contains("code = code"),
          app -> descending(app, sql));
      createThree(admin, "f" + table, "id");
      String same =
          sql.replaceAll("(?i)\\b" + table + "\\b", db.target() == H2 ? "FS" + i : "f" + table);
      order.add(new Wire(db, false), same, "f" + table, BY_ID, app -> descending(app, same));
    }
    for (String table : List.of("订单", "库存")) {
      createThree(admin, table, "编号");
      boolean ahead = table.equals("库存");
      String sql =
          "UPDATE "
              + table
              + " 表 SET n = 1"
              + (ahead ? ", code = code" : "")
              + " WHERE 表.编号 = ? AND n = 0";
      order.add(
          sql, table, List.of("编号 = 1", "编号 = 2", "编号 = 3"), ahead, app -> descending(app, sql));
    }
    order.check();
  }

  @DatabaseTest(except = DM8)
  void ordersEveryWayOfSendingManyWrites(Database plain) throws Exception {
    Database db = Items.joining(plain);
    Connection admin = db.vendor();
    for (String table : List.of("big", "lit", "joined", "pending", "returns", "mixed", "merged")) {
      Sql.run(
          admin,
          "CREATE TABLE " + table + " (id INT PRIMARY KEY, n INT)",
          "INSERT INTO " + table + " VALUES (1, 0), (2, 0), (3, 0)");
    }
    LockOrder order = new LockOrder(db);
    order.add(
        "executeLargeBatch",
        "big",
        BY_ID,
        false,
        app ->
            fill(app.prepareStatement("UPDATE big SET n = 1 WHERE id = ?"), 3, 2, 1)
                .executeLargeBatch());
    order.add(
        "literals",
        "lit",
        BY_ID,
        false,
        app -> {
          Statement statement = app.createStatement();
          statement.addBatch("UPDATE lit SET n = 1 WHERE id = 3");
          statement.addBatch("DELETE FROM lit WHERE id = 2");
          statement.addBatch("UPDATE lit SET n = n + 1 WHERE id = 1 AND n = 0");
          statement.executeBatch();
        });
    order.add(
        "joined",
        "joined",
        BY_ID,
        true,
        app -> Sql.update(app, "UPDATE joined SET n = 1 WHERE id = ?;".repeat(3), 3, 2, 1));
    order.add(
        "joined, some with more terms",
        "mixed",
        BY_ID,
        true,
        app ->
            Sql.run(
                app,
                "UPDATE mixed SET n = 1 WHERE id = 3; UPDATE mixed m SET n = 1 WHERE m.id = 2 AND m.n = 0; DELETE FROM mixed WHERE id = 1"));
    order.add(
        "pending",
        "pending",
        BY_ID,
        true,
        app -> {
          PreparedStatement first =
              fill(app.prepareStatement("UPDATE pending SET n = 1 WHERE id = ?"), 3);
          PreparedStatement second = app.prepareStatement("UPDATE pending SET n = 2 WHERE id = ?");
          BatchExecution.filling(() -> fill(second, 2, 1));
          BatchExecution.flush(List.of(first, second));
        });
    order.add(
        "generated keys",
        "returns",
        BY_ID,
        true,
        app ->
            fill(
                    app.prepareStatement(
                        "UPDATE returns SET n = 1 WHERE id = ?", Statement.RETURN_GENERATED_KEYS),
                    3,
                    2,
                    1)
                .executeBatch());
    if (!db.target().isInnoDb()) {
      order.add(
          "MERGE",
          "merged",
          BY_ID,
          false,
          app -> Sql.batch(app, Items.merge("merged"), Items.ones(3, 2, 1)));
    }
    order.check();
  }

  private static void checkKeyTypes(Database db, Way way) throws Exception {
    LockOrder order = new LockOrder(db);
    Connection admin = db.vendor();
    List<Keys> all = keys(db.target());
    for (int i = 0; i < all.size(); i++) {
      Keys keys = all.get(i);
      String table = "k" + i;
      Sql.run(
          admin,
          "CREATE TABLE " + table + " (id " + keys.type + " PRIMARY KEY, n INT)",
          "INSERT INTO "
              + table
              + " VALUES "
              + Items.join(3, ",", row -> "(" + keys.literals.get(3 - row) + ", 0)"));
      String sql = write(db, way, table, List.of("id"));
      add(
          order,
          db,
          way,
          keys.type + " " + keys.literals,
          table,
          keys.literals.stream().map(key -> "id = " + key).toList(),
          app -> {
            try (PreparedStatement statement = app.prepareStatement(sql)) {
              for (int row = 2; row >= 0; row--) {
                keys.binders.get(row).bind(statement, 1);
                statement.addBatch();
              }
              assertThat(statement.executeBatch()).as(keys.type).hasSize(3).doesNotContain(0);
            }
          });
    }
    order.check();
    for (int i = 0; i < all.size(); i++) {
      assertThat(Sql.numbers(admin, "SELECT n FROM k" + i)).containsExactly(1L, 1L, 1L);
    }
  }

  private static void add(
      LockOrder order,
      Database db,
      Way way,
      String name,
      String table,
      List<String> rows,
      LockOrder.Write write)
      throws SQLException {
    if (way == Way.DEFAULT) {
      order.add(new Wire(db, false), name, table, rows, write);
    } else {
      order.add(name, table, rows, way == Way.LOCK_AHEAD, write);
    }
  }

  private static String write(Database db, Way way, String table, List<String> key) {
    if (way != Way.UPSERT) {
      // A random number makes the order matter.
      return "UPDATE "
          + table
          + " SET n = "
          + (way != Way.LOCK_AHEAD
              ? "1"
              : "1 + 0 * FLOOR(" + (db.target() == POSTGRESQL ? "RANDOM" : "RAND") + "())")
          + " WHERE "
          + String.join(" = ? AND ", key)
          + " = ?";
    }
    String columns = String.join(", ", key);
    String row =
        " INTO " + table + " (" + columns + ", n) VALUES (" + "?, ".repeat(key.size()) + "1)";
    return switch (db.target()) {
      case POSTGRESQL ->
          "INSERT"
              + row
              + " ON CONFLICT ("
              + columns
              + ") DO UPDATE SET n = excluded.n WHERE "
              + table
              + ".n < excluded.n";
      case H2 -> "MERGE" + row;
      default -> "INSERT" + row + " ON DUPLICATE KEY UPDATE n = VALUES(n)";
    };
  }

  private static List<Keys> keys(Target target) {
    boolean postgres = target == POSTGRESQL;
    boolean innoDb = target.isInnoDb();
    String timestamp = innoDb ? "DATETIME(3)" : "TIMESTAMP(3)";
    List<String> uuids =
        Stream.of("f", "1", "7")
            .map(digit -> digit.repeat(8) + "-0000-4000-8000-" + digit.repeat(12))
            .toList();
    List<String> uuidLiterals = uuids.stream().map(uuid -> "'" + uuid + "'").toList();
    List<String> days = List.of("DATE '1999-12-31'", "DATE '2024-02-09'", "DATE '2024-10-01'");
    List<String> moments =
        List.of(
            "TIMESTAMP '2024-01-01 09:00:00'",
            "TIMESTAMP '2024-01-01 10:00:00'",
            "TIMESTAMP '2024-01-02 08:00:00'");
    Calendar calendar = Calendar.getInstance();
    List<Keys> keys =
        new ArrayList<>(
            List.of(
                keys(
                    "INT",
                    List.of("-5", "9", "10"),
                    (s, i) -> s.setByte(i, (byte) -5),
                    (s, i) -> s.setShort(i, (short) 9),
                    (s, i) -> s.setInt(i, 10)),
                keys(
                    "BIGINT",
                    List.of("9", "9007199254740992", "9007199254740993"),
                    object(BigInteger.valueOf(9)),
                    (s, i) -> s.setBigDecimal(i, new BigDecimal("9007199254740992")),
                    (s, i) -> s.setLong(i, 9007199254740993L)),
                keys(
                    "BIGINT",
                    List.of("9", "10", "100"),
                    (s, i) -> s.setObject(i, 9, Types.BIGINT),
                    (s, i) -> s.setDouble(i, 10),
                    (s, i) -> s.setObject(i, 100L, Types.INTEGER)),
                keys(
                    "DECIMAL(9, 2)",
                    List.of("-1.5", "2", "10.25"),
                    object(new BigDecimal("-1.500")),
                    object(2),
                    (s, i) -> s.setBigDecimal(i, new BigDecimal("10.25"))),
                keys(
                    "VARCHAR(9)",
                    List.of("'a10'", "'a9'", "'中'"),
                    (s, i) -> s.setString(i, "a10"),
                    (s, i) -> s.setObject(i, "a9", Types.VARCHAR),
                    object("中")),
                keys(
                    "CHAR(5)",
                    List.of("'a'", "'ab'", "'b'"),
                    object("a"),
                    object("ab"),
                    object("b")),
                keys(
                    innoDb ? "BINARY(16)" : "UUID",
                    innoDb
                        ? uuidLiterals.stream().map(uuid -> "X" + uuid.replace("-", "")).toList()
                        : uuidLiterals,
                    innoDb ? bytes(uuids.get(0)) : object(UUID.fromString(uuids.get(0))),
                    innoDb
                        ? bytes(uuids.get(1))
                        : (s, i) ->
                            s.setObject(i, uuids.get(1), postgres ? Types.OTHER : Types.VARCHAR),
                    innoDb ? bytes(uuids.get(2)) : object(UUID.fromString(uuids.get(2)))),
                keys(
                    postgres ? "BYTEA" : "VARBINARY(4)",
                    Stream.of("01", "7f00", "80")
                        .map(hex -> postgres ? "'\\x" + hex + "'" : "X'" + hex + "'")
                        .toList(),
                    (s, i) -> s.setBytes(i, new byte[] {1}),
                    object(new byte[] {127, 0}),
                    (s, i) -> s.setBytes(i, new byte[] {-128})),
                keys(
                    "DATE",
                    days,
                    object(LocalDate.of(1999, 12, 31)),
                    object(LocalDate.of(2024, 2, 9)),
                    object(LocalDate.of(2024, 10, 1))),
                keys(
                    "DATE",
                    days,
                    (s, i) -> s.setDate(i, java.sql.Date.valueOf("1999-12-31")),
                    object(LocalDate.of(2024, 2, 9)),
                    (s, i) -> s.setDate(i, java.sql.Date.valueOf("2024-10-01"), calendar)),
                keys(
                    timestamp,
                    moments,
                    (s, i) -> s.setTimestamp(i, Timestamp.valueOf("2024-01-01 09:00:00"), calendar),
                    object(LocalDateTime.of(2024, 1, 1, 10, 0)),
                    (s, i) -> s.setTimestamp(i, Timestamp.valueOf("2024-01-02 08:00:00"))),
                keys(
                    "TIME",
                    List.of("TIME '09:00:00'", "TIME '10:00:00'", "TIME '23:00:00'"),
                    (s, i) -> s.setTime(i, Time.valueOf("09:00:00")),
                    object(LocalTime.of(10, 0)),
                    object(LocalTime.of(23, 0)))));
    if (innoDb) {
      keys.add(
          keys(
              "BIGINT UNSIGNED",
              List.of("9", "10", "18446744073709551615"),
              (s, i) -> s.setString(i, "9"),
              (s, i) -> s.setFloat(i, 10),
              object(new BigDecimal("18446744073709551615"))));
      keys.add(
          keys(
              "VARCHAR(9) COLLATE utf8mb4_general_ci",
              List.of("'Z'", "'a'", "'É'"),
              object("Z"),
              object("a "),
              (s, i) -> s.setNString(i, "e")));
    } else {
      OffsetDateTime noon = OffsetDateTime.of(2024, 1, 1, 12, 0, 0, 0, ZoneOffset.UTC);
      keys.add(
          keys(
              "TIMESTAMP WITH TIME ZONE",
              Stream.of(12, 13, 14)
                  .map(hour -> "TIMESTAMP WITH TIME ZONE '2024-01-01 " + hour + ":00:00+00'")
                  .toList(),
              object(noon.withOffsetSameInstant(ZoneOffset.ofHours(9))),
              object(noon.plusHours(1)),
              object(noon.plusHours(2).withOffsetSameInstant(ZoneOffset.ofHours(-9)))));
      // By UTF-16 units, whatever the collation and the code points say.
      keys.add(
          keys(
              postgres ? "TEXT COLLATE \"und-x-icu\"" : "VARCHAR(9)",
              List.of("'Z'", "'😀'", "'ｚ'"),
              object("Z"),
              object("😀"),
              object("ｚ")));
    }
    if (innoDb && target != MYSQL) {
      keys.add(
          keys(
              "UUID",
              uuidLiterals,
              object(uuids.get(0)),
              object(uuids.get(1)),
              object(uuids.get(2))));
    }
    return keys;
  }

  private static Keys keys(String type, List<String> literals, Binder... binders) {
    return new Keys(type, literals, List.of(binders));
  }

  private static Binder bytes(String uuid) {
    return object(HexFormat.of().parseHex(uuid.replace("-", "")));
  }

  private static Binder object(Object value) {
    return (statement, index) -> statement.setObject(index, value);
  }

  private static void createThree(Connection admin, String table, String key) throws SQLException {
    Sql.run(
        admin,
        "CREATE TABLE " + table + " (" + key + " INT PRIMARY KEY, n INT, code INT UNIQUE)",
        "INSERT INTO " + table + " VALUES (3, 0, 1), (2, 0, 2), (1, 0, 3)");
  }

  private static void descending(Connection app, String sql) throws SQLException {
    assertThat(fill(app.prepareStatement(sql), 3, 2, 1).executeBatch())
        .as(sql)
        .containsExactly(1, 1, 1);
  }

  private static PreparedStatement fill(PreparedStatement statement, int... ids)
      throws SQLException {
    for (int id : ids) {
      Items.add(statement, id);
    }
    return statement;
  }
}
