package dev.lockstep.it.dialect;

import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.schema.ColumnType;
import dev.lockstep.internal.schema.ColumnType.Family;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;

/** The families of key columns, and the server's ranking of their values. */
class KeyTypesTest {
  private Database db;
  private Session session;
  private int tables;

  @BeforeEach
  void connect(Database db) throws SQLException {
    this.db = db;
    session = Session.on(db.vendor());
  }

  @DatabaseTest(except = DM8)
  void readsTheCommonTypes() throws SQLException {
    assertRange("SMALLINT", "-32768", "32767", 0);
    assertRange("INT", "-2147483648", "2147483647", 0);
    assertRange("BIGINT", "-9223372036854775808", "9223372036854775807", 0);
    assertRange("DECIMAL(5, 2)", "-999.99", "999.99", 2);
    Family text = db.target().isInnoDb() ? Family.COLLATED_TEXT : Family.TEXT;
    assertSized("VARCHAR(7)", text, 7, false);
    assertSized("CHAR(4)", text, 4, true);
    assertThat(type("DATE").family()).isEqualTo(Family.DATE);
    assertThat(type(dateTime() + "(3)"))
        .returns(Family.TIMESTAMP, ColumnType::family)
        .returns(3, ColumnType::scale);
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void readsMySqlsTypes() throws SQLException {
    assertRange("TINYINT(1)", "-128", "127", 0);
    assertRange("MEDIUMINT UNSIGNED", "0", "16777215", 0);
    assertRange("BIGINT UNSIGNED", "0", "18446744073709551615", 0);
    assertSized("BINARY(16)", Family.BINARY, 16, true);
    assertSized("VARBINARY(9)", Family.BINARY, 9, false);
    db.run("CREATE TABLE prefixed (id VARCHAR(20), PRIMARY KEY (id(3)))");
    List<ColumnType> opaque = new ArrayList<>(List.of(session.keyType("prefixed")));
    for (String type : List.of("ENUM('b', 'a')", "SET('b', 'a')", "BIT(3)", "FLOAT", "YEAR")) {
      opaque.add(type(type));
    }
    assertThat(opaque).allMatch(type -> type.family() == Family.OTHER && type.rankSql() == null);
  }

  @DatabaseTest(POSTGRESQL)
  void readsPostgresTypes() throws SQLException {
    assertRange("NUMERIC(2, -3)", "-99000", "99000", -3);
    assertThat(type("NUMERIC").max()).isNull();
    assertThat(type("TEXT COLLATE \"C\""))
        .returns(Family.TEXT, ColumnType::family)
        .returns(null, ColumnType::rankSql);
    assertThat(type("TIMESTAMP").scale()).isEqualTo(6);
    assertThat(type("BYTEA").family()).isEqualTo(Family.BINARY);
    assertThat(type("UUID").family()).isEqualTo(Family.UUID);
    assertThat(type("TIMESTAMPTZ").family()).isEqualTo(Family.OTHER);
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void ranksTextByItsCollation() throws SQLException {
    String loose = table("VARCHAR(700) COLLATE utf8mb4_general_ci");
    String exact = table("VARCHAR(9) COLLATE utf8mb4_bin");
    String latin = table("CHAR(3) CHARACTER SET latin1");
    String stem = "订".repeat(699);

    for (Session mode : preparedBothWays()) {
      assertThat(mode.rank(loose, "b", "ABC ", "abc", "é", "e", "abcd", "订单", "b'\\"))
          .containsExactly(3, 1, 1, 5, 5, 2, 6, 4);
      assertThat(mode.rank(loose, "a", stem + "b", stem + "a", stem + "B"))
          .containsExactly(1, 3, 2, 3);
      assertThat(mode.rank(exact, "b", "a", "B", "a ")).containsExactly(3, 2, 1, 2);
      // Storing cuts the text short.
      assertThat(mode.rank(latin, "abcd", "abce", "É", "e")).containsExactly(1, 1, 2, 2);
    }
    // It turns what latin1 lacks into question marks, which MySQL refuses to do for a parameter.
    assertThat(session.rank(latin, "abcd", "abce", "订", "单")).containsExactly(2, 2, 1, 1);
  }

  @DatabaseTest({MARIADB, MARIADB_CJ})
  void onlyCharDropsSpacesUnderACollationThatDoesNotPad() throws SQLException {
    assertThat(session.rank(table("CHAR(3) COLLATE utf8mb4_nopad_bin"), "a ", "a"))
        .containsExactly(1, 1);
    assertThat(session.rank(table("VARCHAR(3) COLLATE utf8mb4_nopad_bin"), "a ", "a"))
        .containsExactly(2, 1);
  }

  @DatabaseTest(except = DM8)
  void ranksTimesAsTheyAreStored() throws SQLException {
    Object[] times = {"2020-01-01 00:00:01.6", "2020-01-01 00:00:02", "2020-01-01 00:00:01.2"};
    assertRanksAsStored(dateTime() + "(0)", times);
    assertRanksAsStored(dateTime() + "(1)", times);
    assertRanksAsStored("TIMESTAMP(0)", times);
    assertRanksAsStored("TIMESTAMP(3)", times);
    assertRanksAsStored("TIME(0)", "10:00:01.6", "10:00:02", "09:00:00", "10:00:01");
    assertRanksAsStored(
        "TIME(3)",
        LocalTime.of(10, 0, 1, 600_000_000),
        "10:00:01.6",
        LocalTime.of(9, 0),
        "10:00:01");
    assertRanksAsStored(
        "DATE", "2020-10-01", "2020-9-1", "2020-09-01", LocalDateTime.of(2020, 9, 1, 10, 0));
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, POSTGRESQL, H2})
  void ranksUuidsInTheOrderOfTheIndex() throws SQLException {
    assertRanksAsStored(
        "UUID",
        "ffffffff-0000-1000-8000-000000000001",
        "00000000-0000-1000-8000-000000000002",
        "FFFFFFFF-0000-1000-8000-000000000001",
        "80000000-0000-4000-8000-000000000000",
        "7fffffff-ffff-7000-8000-000000000003");
  }

  @DatabaseTest(except = DM8)
  void ranksBytes() throws SQLException {
    Object[] values = {new byte[] {1}, new byte[] {-1, 2}, new byte[] {1, 0}, new byte[] {-1, 1}};
    if (db.target() == POSTGRESQL) {
      assertRanksAsStored("BYTEA", values);
    } else {
      assertRanksAsStored("BINARY(2)", values);
      assertRanksAsStored("VARBINARY(2)", values);
    }
  }

  @DatabaseTest(POSTGRESQL)
  void ranksPostgresOwnTypes() throws SQLException {
    db.run(
        "CREATE SCHEMA aside",
        "CREATE EXTENSION citext SCHEMA aside",
        "CREATE TYPE aside.mood AS ENUM ('sad', 'fine', 'glad')",
        "CREATE COLLATION aside.loose (provider = icu, locale = 'und-u-ks-level1',"
            + " deterministic = false)");

    assertThat(type("aside.citext").family()).isEqualTo(Family.COLLATED_TEXT);
    assertThat(type("TEXT COLLATE aside.loose").family()).isEqualTo(Family.COLLATED_TEXT);
    assertThat(session.rank(table("aside.citext"), "b", "A", "a")).containsExactly(2, 1, 1);
    assertRanksAsStored("VARCHAR(5) COLLATE aside.loose", "f", "É", "e", "a");
    assertRanksAsStored("aside.mood", "glad", "sad", "fine", "sad");
    assertRanksAsStored("BOOL", "t", "no", "true");
    assertRanksAsStored("INET", "10.0.0.10", "10.0.0.9", "10.0.0.9/32");
    assertRanksAsStored(
        "TIMESTAMPTZ(0)", "2020-01-01 12:00+02", "2020-01-01 10:00Z", "2020-01-01 09:00Z");
  }

  @DatabaseTest(H2)
  void textOnH2IsExactOnlyWithNoCollation() throws SQLException {
    db.run("SET COLLATION ENGLISH STRENGTH PRIMARY");
    assertThat(type("VARCHAR(5)").family()).isEqualTo(Family.COLLATED_TEXT);
    assertRanksAsStored("VARCHAR(5)", "f", "É", "e", "a");
  }

  @DatabaseTest(H2)
  void textOnH2MayIgnoreCase() throws SQLException {
    db.run("SET IGNORECASE TRUE");
    assertThat(type("VARCHAR(5)").family()).isEqualTo(Family.COLLATED_TEXT);
    assertRanksAsStored("VARCHAR(5)", "b", "A", "a", "B");
  }

  @DatabaseTest(except = DM8)
  void ranksTwentyThousandValuesAndNoMore() throws SQLException {
    String table = table("DATE");
    LocalDate last = LocalDate.of(2060, 1, 1);
    Object[] days = IntStream.range(0, 20_001).mapToObj(last::minusDays).toArray();

    for (Session mode : preparedBothWays()) {
      assertThat(mode.rank(table, Arrays.copyOf(days, 20_000)))
          .isEqualTo(IntStream.range(0, 20_000).map(i -> 20_000 - i).toArray());
    }
    assertThat(session.rank(table)).isEmpty();
    assertThat(session.rank(table, last)).containsExactly(1);
    assertRefused(table, days);
    assertRefused(table, last, "no date");
  }

  /** The judge is the server: it stores the values in such a column, and ranks what it stored. */
  private void assertRanksAsStored(String type, Object... values) throws SQLException {
    String table = table(type);
    String stored = table + "_stored";
    db.run("CREATE TABLE %s (place INT, id %s)".formatted(stored, type));
    try (Connection writer =
        (db.target() == POSTGRESQL ? db.withOptions("stringtype=unspecified") : db).vendor()) {
      for (int i = 0; i < values.length; i++) {
        Sql.update(writer, "INSERT INTO " + stored + " VALUES (?, ?)", i, values[i]);
      }
    }
    int[] expected =
        db
            .numbers("SELECT DENSE_RANK() OVER (ORDER BY id) FROM " + stored + " ORDER BY place")
            .stream()
            .mapToInt(Long::intValue)
            .toArray();
    for (Session mode : preparedBothWays()) {
      assertThat(mode.rank(table, values)).as(type).isEqualTo(expected);
    }
  }

  private void assertRefused(String table, Object... values) {
    SQLException failure =
        catchThrowableOfType(SQLException.class, () -> session.rank(table, values));
    assertThat(session.dialect().classify(failure)).isEqualTo(Failure.ORDINARY);
  }

  private List<Session> preparedBothWays() throws SQLException {
    return db.target().isInnoDb()
        ? List.of(session, Session.on(db.withOptions("useServerPrepStmts=true").vendor()))
        : List.of(session);
  }

  private void assertRange(String sql, String min, String max, int scale) throws SQLException {
    ColumnType type = type(sql);
    assertThat(type.family()).isEqualTo(Family.NUMBER);
    assertThat(type.min()).isEqualByComparingTo(min);
    assertThat(type.max()).isEqualByComparingTo(max);
    assertThat(type.scale()).isEqualTo(scale);
  }

  private void assertSized(String sql, Family family, long length, boolean padded)
      throws SQLException {
    assertThat(type(sql))
        .returns(family, ColumnType::family)
        .returns(length, ColumnType::length)
        .returns(padded, ColumnType::padded);
  }

  private String dateTime() {
    return db.target().isInnoDb() ? "DATETIME" : "TIMESTAMP";
  }

  private ColumnType type(String sql) throws SQLException {
    return session.keyType(table(sql));
  }

  private String table(String keyType) throws SQLException {
    String name = "t" + tables++;
    session.run("CREATE TABLE %s (id %s PRIMARY KEY)".formatted(name, keyType));
    return name;
  }
}
