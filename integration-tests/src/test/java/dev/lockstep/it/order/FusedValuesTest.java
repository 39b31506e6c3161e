package dev.lockstep.it.order;

import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import dev.lockstep.it.support.Target;
import java.io.ByteArrayInputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.Date;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TimeZone;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A fused batch leaves the vendor's rows, counts, warnings and errors, for every column type,
 * setter, literal and driver mode. {@code -Dfuse.thinning=1 -Dfuse.share=1} runs every pair in
 * every mode. An emulated MySQL then needs {@code -Djunit.jupiter.execution.timeout.mode=disabled}.
 */
class FusedValuesTest {
  private static final int ROWS = 6;

  /** One in so many of the pairs that are not meant for each other is run. */
  private static final int SHARE = Integer.getInteger("fuse.share", 30);

  private static final String INTS =
      "tinyint,smallint,mediumint,int,int unsigned,bigint,bigint unsigned";
  private static final String DECIMALS = "decimal(10;2),decimal(65;30),decimal(20;0)";
  private static final String FLOATS = "float,double,float(10;2),double(20;4)";
  private static final String NUMBERS = INTS + "," + DECIMALS + "," + FLOATS;
  private static final String TEXTS =
      "char(40),varchar(40),varchar(40) charset latin1,varchar(40) charset utf8mb3,"
          + "varchar(40) collate utf8mb4_bin,tinytext,text,mediumtext,longtext";
  private static final String BYTES = "binary(16),varbinary(16),tinyblob,blob,mediumblob,longblob";
  private static final String TIMES =
      "date,datetime,datetime(3),datetime(6),timestamp null,timestamp(6) null,time,time(6)";
  private static final String CHOICES = "enum('2';'1';'b'),set('2';'1';'b')";
  private static final String OTHERS = "bit(1),bit(16),json,year,int not null default 0," + CHOICES;

  private interface Binder {
    void bind(PreparedStatement statement, int index, Object value) throws SQLException;
  }

  /** Stands for literals in a plain statement's texts. */
  private static final Binder AS_WRITTEN = (statement, index, value) -> {};

  /** Values for the rows in turn, and the types of the columns that they are meant for. */
  private record Values(String name, String types, Binder binder, List<?> values) {
    Values(String name, String types, Binder binder, Object... values) {
      this(name, types, binder, Arrays.asList(values));
    }
  }

  private static List<Values> values() {
    Binder object = PreparedStatement::setObject;
    Binder string = (s, i, v) -> s.setString(i, (String) v);
    Binder decimal = (s, i, v) -> s.setBigDecimal(i, new BigDecimal((String) v));
    Binder real = (s, i, v) -> s.setDouble(i, (Double) v);
    Binder time = (s, i, v) -> s.setTimestamp(i, Timestamp.valueOf((String) v));
    Calendar zone = Calendar.getInstance(TimeZone.getTimeZone("Asia/Kolkata"));
    Object[] moments = {
      "2024-02-29 23:59:59.9999996",
      "2001-01-01 00:00:00",
      "2030-06-07 08:09:10.4995",
      null,
      "2020-01-01 10:00:00.5"
    };
    String wide = "bigint,bigint unsigned,decimal(65;30),decimal(20;0),double,float";
    return List.of(
        new Values(
            "byte", NUMBERS, (s, i, v) -> s.setByte(i, ((Integer) v).byteValue()), 1, 100, 0),
        new Values(
            "short",
            "smallint,bit(16)",
            (s, i, v) -> s.setShort(i, ((Integer) v).shortValue()),
            1,
            300,
            null),
        new Values(
            "int",
            NUMBERS + ",int not null default 0",
            (s, i, v) -> s.setInt(i, (Integer) v),
            -1,
            2,
            null,
            70),
        new Values(
            "long",
            wide,
            (s, i, v) -> s.setLong(i, (Long) v),
            Long.MAX_VALUE - 9,
            9007199254740993L,
            1L),
        new Values("signs", wide, object, Long.MIN_VALUE + 9, Long.MAX_VALUE - 9, -1, null),
        new Values(
            "boolean",
            "tinyint,bit(1),bit(16)",
            (s, i, v) -> s.setBoolean(i, (Boolean) v),
            true,
            false,
            null),
        new Values("big", wide, object, BigInteger.TEN.pow(18), BigInteger.ONE),
        new Values("unsigned", wide, decimal, "18446744073709551610", "9223372036854775808", "1"),
        new Values("both", wide, decimal, "18446744073709551610", "-5", "1"),
        new Values("decimal", NUMBERS, decimal, "1.5", "2", "0E-8", "1E+1", "99.99", null),
        new Values("rounded", NUMBERS, decimal, "1.005", "2.5", "0.4999"),
        new Values("long decimal", wide, decimal, "1E-30", "123456789012345678901234567890.1", "7"),
        new Values("exact", NUMBERS, object, 1, 2L, new BigDecimal("2.50"), true, (short) 9, null),
        new Values(
            "typed",
            "int,decimal(10;2)",
            (s, i, v) -> s.setObject(i, v, Types.DECIMAL),
            new BigDecimal("1.25"),
            BigDecimal.TEN),
        new Values("double", NUMBERS, real, 2.5, 3.5, 0.0, -0.0, 1.25, null),
        new Values("digits", NUMBERS, real, 0.1 + 0.2, 1.005, 0.0012345678901234567, 99.0),
        new Values("exponent", FLOATS + "," + DECIMALS, real, 1e-7, 0.1 + 0.2, 2.5e7, 1.005, -0.0),
        new Values("float", NUMBERS, (s, i, v) -> s.setFloat(i, (Float) v), 1.1f, 2.5f, 1.005f),
        new Values("floats", FLOATS, object, 1.1f, 1.6777216e7f, 1e-9f),
        new Values("mixed", "double,decimal(65;30),bigint", object, 9007199254740993L, 1e10, "3"),
        new Values("text", TEXTS, string, "a'b\\c\"", "é ", "", null, "?", "\0\n"),
        new Values("emoji", TEXTS, object, "😀", "ß", "中"),
        new Values(
            "too long", "char(40),varchar(40)", string, "x".repeat(41), "y" + " ".repeat(50), "z"),
        new Values("national", TEXTS, (s, i, v) -> s.setNString(i, (String) v), "é", "b"),
        new Values(
            "two setters",
            TEXTS,
            (s, i, v) -> s.setObject(i, v, v.equals("é") ? Types.NVARCHAR : Types.VARCHAR),
            "é",
            "ü"),
        new Values("choice", CHOICES, string, "1", "2", "b", null),
        new Values("index", CHOICES + ",year,varchar(40)", object, 1, 2, 0),
        new Values("json", "json,text", string, "{\"a\": [1, 2.50]}", "\"s\"", "null", null, "1"),
        new Values("not json", "json", string, "abc", "1"),
        new Values("time text", TIMES, string, "2020-01-02 03:04:05.678", "2021-01-01", null),
        new Values("date text", TIMES, string, "2020-01-02", "20210101"),
        new Values("uuid", "char(40),uuid", object, new UUID(1, 2), new UUID(-1, 5), null),
        new Values(
            "uuid text", "uuid", string, new UUID(1, 2).toString(), new UUID(3, 5).toString()),
        new Values(
            "bytes",
            BYTES,
            (s, i, v) -> s.setBytes(i, (byte[]) v),
            new byte[] {0, -1, 39, 92},
            new byte[0],
            new byte[] {65},
            null),
        new Values(
            "stream",
            "blob",
            (s, i, v) -> s.setBinaryStream(i, new ByteArrayInputStream((byte[]) v)),
            new byte[] {-1},
            new byte[] {1}),
        new Values("timestamp", TIMES, time, moments),
        new Values(
            "zoned",
            TIMES,
            (s, i, v) -> s.setTimestamp(i, Timestamp.valueOf((String) v), zone),
            moments),
        new Values(
            "date",
            TIMES,
            (s, i, v) -> s.setDate(i, Date.valueOf((String) v)),
            "2020-02-29",
            "1999-12-31",
            null),
        new Values(
            "time",
            "time,time(6)",
            (s, i, v) -> s.setTime(i, new Time((Integer) v)),
            1_500,
            86_399_999,
            0),
        new Values(
            "local",
            TIMES,
            object,
            LocalDateTime.of(2020, 1, 2, 3, 4, 5, 999_999_600),
            LocalDateTime.of(2021, 1, 1, 0, 0),
            null),
        new Values("local date", TIMES, object, LocalDate.of(2020, 1, 2), LocalDate.of(2021, 1, 1)),
        new Values(
            "local time",
            "time,time(6)",
            object,
            LocalTime.of(1, 2, 3, 500_000_000),
            LocalTime.MIDNIGHT),
        new Values(
            "offset",
            TIMES,
            object,
            OffsetDateTime.parse("2020-01-02T03:04:05.5+05:30"),
            OffsetDateTime.parse("2021-01-01T00:00Z")),
        new Values(
            "instant",
            "datetime(6),timestamp null",
            object,
            Instant.ofEpochSecond(1_700_000_000, 5_000),
            Instant.ofEpochSecond(86_400)),
        new Values("same", "int,varchar(40),year," + CHOICES, object, 2),
        new Values(
            "nulls", "int,text,int not null default 0,timestamp null", object, (Object) null));
  }

  private static Values literals(String name, String types, String... literals) {
    return new Values(name, types, AS_WRITTEN, Arrays.asList(literals));
  }

  private static List<Values> literals() {
    String wide = "bigint,bigint unsigned,decimal(65;30),decimal(20;0),double,float";
    String some = "int,decimal(65;30),double,varchar(40),varbinary(16),bit(16)";
    return List.of(
        literals("int", NUMBERS + ",bit(16)", "1", "+2", "007", "70", "-0"),
        literals("negative", NUMBERS, "-1", "2", "-70"),
        literals("long", wide, "9223372036854775800", "9007199254740993", "1"),
        literals("signs", wide, "-9223372036854775808", "9223372036854775807", "-1"),
        literals("unsigned", wide, "18446744073709551610", "9223372036854775808", "1"),
        literals("both", wide, "18446744073709551610", "-5", "1"),
        literals("huge", wide, "18446744073709551616", "-9223372036854775809", "1"),
        literals("decimal", NUMBERS, "1.5", "2", ".25", "3.", "99.99", "0.00000000"),
        literals("rounded", NUMBERS, "1.005", "2.5", "0.4999"),
        literals("long decimal", wide, "0." + "0".repeat(29) + "1", "9".repeat(30) + ".1", "7"),
        literals("too long", wide, "0." + "1".repeat(40), "0".repeat(60) + "1", "9".repeat(50)),
        literals("exponent", NUMBERS, "2.5E0", "1e-7", "3.0000000000000004E-1", "-0e0", "1.005e+0"),
        literals("some exponents", wide, "9007199254740993", "1e0", "0.1234567890123456789"),
        literals("number or text", some, "1", "'2'", "3.5"),
        literals("number text", some, "'1'", "'2.5'", "'1e1'"),
        literals("text", TEXTS, "'a\\'b\\\\c\"'", "'é '", "''", "'?'", "'\\0\\n\\%'", "'it''s'"),
        literals("quotes", TEXTS, "\"a\"", "'b' 'c'", "'-- #;/*'"),
        literals("emoji", TEXTS, "'😀'", "'ß'", "'中'"),
        literals("cut", "char(40),varchar(40)", "'y" + " ".repeat(50) + "'", "'z'"),
        literals("national", TEXTS, "N'é'", "n'b'"),
        literals("some national", TEXTS, "N'é'", "'😀'"),
        literals("introduced", TEXTS, "_latin1'é'", "_utf8mb4'é'", "_binary'a'"),
        literals("one introduced", "text,blob", "_latin1'é'"),
        literals("choice", CHOICES, "'1'", "'2'", "'b'"),
        literals("index", CHOICES + ",year,varchar(40)", "1", "2", "0"),
        literals(
            "json", "json,text", "'{\"a\": [1, 2.50]}'", "'\"s\"'", "'{\"d\": \"{d ''x''}\"}'"),
        literals("time text", TIMES, "'2020-01-02 03:04:05.678'", "'2021-01-01'", "'20220101'"),
        literals("time number", TIMES, "20200102", "20210101030405"),
        literals("uuid", "uuid", "'" + new UUID(1, 2) + "'", "'" + new UUID(3, 5) + "'"),
        literals("bytes", BYTES + ",int,text", "X'00FF275C'", "x''", "X'41'"),
        literals("bytes or text", BYTES + ",text", "X'E9'", "'é'"),
        literals("hex", some, "0x41", "0x3132"),
        literals("hex or number", some, "0x31", "1"),
        literals("bits", some, "b'1'", "b'110001'"),
        literals("one hex", some, "0x31"),
        literals(
            "timestamp",
            TIMES,
            "TIMESTAMP '2024-02-29 23:59:59.999999'",
            "TIMESTAMP '2001-01-01 00:00:00'",
            "TIMESTAMP '2030-06-07 08:09:10.4995'"),
        literals("date", TIMES + ",int,text", "DATE '2020-02-29'", "DATE '1999-12-31'"),
        literals("time", TIMES, "TIME '01:02:03.5'", "TIME '-100:00:00'"),
        literals("ts", TIMES, "{ts '2020-01-02 03:04:05.678'}", "{ts '2021-01-01 00:00:00'}"),
        literals("d", TIMES, "{d '2020-01-02'}", "{d '2021-1-1'}"),
        literals("t", "time,time(6)", "{t '01:02:03'}", "{t '23:00:00'}"),
        literals("nulls", "int,text,int not null default 0,timestamp null", "NULL"),
        literals("some nulls", "int,int not null default 0", "NULL", "1", "2"),
        literals("defaults", "int,int not null default 0,timestamp null", "DEFAULT"),
        literals("some defaults", "int,int not null default 0", "DEFAULT", "1", "2"),
        literals("booleans", "tinyint,bit(1)", "TRUE", "FALSE"));
  }

  private static List<String> modes(Target target) {
    String lax = "sessionVariables=sql_mode=''&jdbcCompliantTruncation=false";
    String server = "useServerPrepStmts=true";
    return target == Target.MARIADB
        ? List.of(
            "",
            server,
            lax,
            "useAffectedRows=true",
            "rewriteBatchedStatements=true",
            "disablePipeline=true")
        : List.of(
            "",
            server,
            lax,
            "useAffectedRows=true",
            "rewriteBatchedStatements=true",
            server + "&rewriteBatchedStatements=true&cachePrepStmts=true",
            server + "&" + lax);
  }

  private final List<String> differences = new ArrayList<>();
  private final Set<String> fused = new TreeSet<>();
  private final Random random = new Random(1);
  private int cases;
  private boolean testsTerms = true;

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void nothingDiffersForAnyTypeSetterOrMode(Database db) throws SQLException {
    List<String> types = createTable(db);
    for (String mode : modes(db.target())) {
      // The other modes send values as one of these does.
      boolean main = mode.isEmpty() || mode.equals("useServerPrepStmts=true");
      int thinning =
          Integer.getInteger("fuse.thinning", (main ? 1 : 5) * (db.target().isEmulated() ? 4 : 1));
      sweep(db, mode, types, values(), thinning);
      if (db.target() == MYSQL && mode.contains("ServerPrep") && mode.contains("rewrite")) {
        assertThat(fused).as("fused in mode '%s'", mode).isEmpty();
      } else {
        assertThat(fused).as("fused in mode '%s'", mode).hasSizeGreaterThan(80 / thinning);
      }
      if (mode.isEmpty() && thinning == 1) {
        assertThat(fused)
            .contains(
                "int:int",
                "decimal:decimal(10;2)",
                "double:double",
                "double:decimal(10;2)",
                "boolean:bit(1)",
                "text:varchar(40)",
                "choice:enum('2';'1';'b')",
                "json:json",
                "bytes:blob",
                "timestamp:datetime(6)",
                "zoned:timestamp(6) null",
                "local date:date",
                "nulls:text")
            .doesNotContain("mixed:double", "exponent:decimal(65;30)", "stream:blob");
      }
    }
    assertThat(differences).isEmpty();
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void nothingDiffersForAnyLiteral(Database db) throws SQLException {
    List<String> types = createTable(db);
    for (String mode :
        List.of(
            "",
            "sessionVariables=sql_mode=''&jdbcCompliantTruncation=false",
            "sessionVariables=sql_mode='ANSI,TRADITIONAL'",
            "useAffectedRows=true",
            "useServerPrepStmts=true&rewriteBatchedStatements=true&useBulkStmts=true")) {
      int thinning =
          Integer.getInteger(
              "fuse.thinning", (mode.isEmpty() ? 1 : 5) * (db.target().isEmulated() ? 6 : 1));
      sweep(db, mode, types, literals(), thinning);
      assertThat(fused).as("fused in mode '%s'", mode).hasSizeGreaterThan(25 / thinning);
      if (mode.isEmpty() && thinning == 1) {
        assertThat(fused)
            .contains(
                "negative:int",
                "unsigned:bigint unsigned",
                "decimal:decimal(10;2)",
                "exponent:double",
                "text:varchar(40)",
                "one introduced:text",
                "json:json",
                "bytes:blob",
                "time text:datetime(6)",
                "timestamp:datetime(6)",
                "ts:timestamp(6) null",
                "date:date",
                "nulls:text")
            .doesNotContain(
                "some exponents:double",
                "too long:double",
                "number or text:varchar(40)",
                "some national:text",
                "introduced:text",
                "bytes:int",
                "hex:int",
                "bits:bit(16)");
        // MySQL warns of each N'…', and a warning is left to the vendor's driver.
        assertThat(fused.contains("national:text")).isEqualTo(db.target() != MYSQL);
      }
    }
    assertThat(differences).isEmpty();
  }

  /** This is why such a batch needs no check for DDL. Lockstep is shown a table of other types. */
  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void aColumnOfAnyTypeTakesWholeNumbersAndTextFromACaseAsItDoesDirectly(Database db)
      throws SQLException {
    List<String> types = createTable(db);
    Map<String, Set<String>> believed =
        Map.of(
            "bigint", Set.of("int", "signs", "boolean", "index", "time number"),
            "text", Set.of("text", "choice", "json", "time text", "uuid text", "number text"));
    for (String type : believed.keySet()) {
      db.run(
          "CREATE TABLE as_"
              + type
              + " (id INT PRIMARY KEY, n INT, "
              + Items.join(types.size(), ", ", i -> "c" + i + " " + type)
              + ")");
      for (String mode : List.of("useServerPrepStmts=false", "useServerPrepStmts=true")) {
        Connection vendor = db.withOptions(mode).vendorTransaction();
        Wire wire = new Wire(db.withOptions(mode), false);
        wire.rewrite(
            sql -> sql.contains("SHOW CREATE") ? sql.replace("`t`", "`as_" + type + "`") : sql);
        fused.clear();
        testsTerms = false;
        for (Values values : Stream.concat(values().stream(), literals().stream()).toList()) {
          for (int i = 0; i < types.size() && believed.get(type).contains(values.name); i++) {
            if (random.nextInt(
                    Integer.getInteger("fuse.thinning", db.target().isEmulated() ? 12 : 3))
                == 0) {
              compare(vendor, wire, mode, "c" + (i + 1), types.get(i), "?", values);
            }
          }
        }
        assertThat(fused).as("fused as %s with %s", type, mode).isNotEmpty();
      }
    }
    assertThat(differences).isEmpty();
  }

  /** Returns the types of its columns. */
  private static List<String> createTable(Database db) throws SQLException {
    String all = String.join(",", NUMBERS, TEXTS, BYTES, TIMES, OTHERS);
    List<String> types = List.of((all + (db.target() == MYSQL ? "" : ",uuid")).split(","));
    String columns =
        Items.join(types.size(), ", ", i -> "c" + i + " " + types.get(i - 1).replace(';', ','));
    db.run(
        "CREATE TABLE t (id INT PRIMARY KEY, n INT, " + columns + ") CHARSET utf8mb4",
        "INSERT INTO t (id, n) VALUES " + Items.join(ROWS, ",", id -> "(" + id + ", 0)"),
        "UPDATE t SET " + Items.join(NUMBERS.split(",").length, ", ", i -> "c" + i + " = 3"));
    return types;
  }

  private void sweep(Database db, String mode, List<String> types, List<Values> all, int thinning)
      throws SQLException {
    Database inMode = mode.isEmpty() ? db : db.withOptions(mode.split("&"));
    Connection vendor = inMode.vendorTransaction();
    Wire wire = new Wire(inMode, false);
    fused.clear();
    for (Values values : all) {
      for (int i = 0; i < types.size(); i++) {
        String type = types.get(i);
        boolean meant = List.of(values.types.split(",")).contains(type);
        if (random.nextInt(meant ? thinning : thinning * SHARE) > 0) {
          continue;
        }
        boolean numeric = List.of(NUMBERS.split(",")).contains(type);
        for (String form :
            numeric && meant ? List.of("?", "# + ?", "GREATEST(# * 2 - ?, 0)") : List.of("?")) {
          compare(vendor, wire, mode, "c" + (i + 1), type, form, values);
        }
      }
    }
  }

  private void compare(
      Connection vendor,
      Wire wire,
      String mode,
      String column,
      String type,
      String form,
      Values values)
      throws SQLException {
    // The alias gives each case a history of its own.
    String table = "UPDATE t " + (values.binder == AS_WRITTEN ? "b" : "a") + cases++;
    String write = table + " SET " + column + " = " + form.replace("#", column) + " WHERE id = ?";
    String test = table + " SET n = 1 WHERE " + column + " = ? AND id = ?";
    List<String> statements =
        form.equals("?") && testsTerms ? List.of(write, test) : List.of(write);
    wire.clear();
    List<Boolean> wasFused = new ArrayList<>();
    List<String> tried = new ArrayList<>();
    Runnable note =
        () -> {
          wasFused.add(wire.fused());
          tried.addAll(wire.fusedTexts());
          wire.clear();
        };
    List<String> actual = run(wire.connection, column, statements, values, note);
    // A statement that the server has prepared keeps state, which mere sorting could disturb.
    if (tried.isEmpty() && !mode.contains("ServerPrep")) {
      return;
    }
    List<String> expected = run(vendor, column, statements, values, () -> {});
    for (int i = 0; i < statements.size(); i++) {
      // The warnings of a batch that is only sorted follow the order in which it ran.
      if (!wasFused.get(i)) {
        expected.set(2 * i + 1, actual.get(2 * i + 1));
      }
    }
    if (wasFused.get(0)) {
      fused.add(values.name + ":" + type);
    }
    if (!actual.equals(expected)) {
      differences.add(
          "%n'%s' %s into %s as %s, fused %s%n  %s%n  %s"
              .formatted(mode, values.name, type, form, wasFused, expected, actual));
    }
  }

  private static List<String> run(
      Connection connection, String column, List<String> statements, Values values, Runnable after)
      throws SQLException {
    List<String> seen = new ArrayList<>();
    for (String sql : statements) {
      try (Statement statement =
          values.binder == AS_WRITTEN
              ? connection.createStatement()
              : connection.prepareStatement(sql)) {
        for (int id : new int[] {3, 1, 5, 2, 4, ROWS}) {
          add(statement, sql, values, id);
        }
        seen.add(Arrays.toString(statement.executeBatch()));
        seen.add(String.valueOf(statement.getWarnings()));
      } catch (SQLException e) {
        seen.addAll(List.of(Items.describe(e), ""));
      }
      after.run();
    }
    // A float is printed with fewer digits than it has.
    boolean numeric = Integer.parseInt(column.substring(1)) <= NUMBERS.split(",").length;
    String read =
        "SELECT n, HEX(CONCAT(#))" + (numeric ? ", CONCAT(# * 1e0)" : "") + " FROM t ORDER BY id";
    seen.add(Sql.strings(connection, read.replace("#", column)).toString());
    connection.rollback();
    return seen;
  }

  private static void add(Statement statement, String sql, Values values, int id)
      throws SQLException {
    Object value = values.values.get(id % values.values.size());
    if (values.binder == AS_WRITTEN) {
      statement.addBatch(Items.inline(sql, List.of(value, id)));
      return;
    }
    PreparedStatement prepared = (PreparedStatement) statement;
    if (value == null) {
      prepared.setNull(1, id % 2 == 0 ? Types.VARCHAR : Types.OTHER);
    } else {
      values.binder.bind(prepared, 1, value);
    }
    prepared.setInt(2, id);
    prepared.addBatch();
  }
}
