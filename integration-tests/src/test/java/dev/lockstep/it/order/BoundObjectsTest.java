package dev.lockstep.it.order;

import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.Date;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.List;
import java.util.SplittableRandom;
import java.util.TimeZone;

/** NULLs, dates and arrays are sent as the vendor's driver would. */
class BoundObjectsTest {
  private static final int ROWS = 12;

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL, POSTGRESQL})
  void aSortedBatchOfEntitiesLeavesTheVendorsRows(Database db) throws SQLException {
    createEntities(db, 100);
    Wire wire = new Wire(db, false, "fuse=false");
    Calendar utc = Calendar.getInstance(TimeZone.getTimeZone("UTC"));

    List<List<String>> rows = new ArrayList<>();
    for (Connection connection : List.of(db.vendorTransaction(), wire.connection)) {
      try (PreparedStatement statement =
          connection.prepareStatement(
              "UPDATE item SET note = ?, at = ?, zoned = ?, moment = ?, day = ?, b = ? WHERE id = ?")) {
        for (int i = 0; i < 100; i++) {
          Instant at = Instant.ofEpochSecond(1_700_000_000 + 86_400L * i);
          if (i % 3 == 0) {
            statement.setNull(1, Types.VARCHAR);
            statement.setTimestamp(2, Timestamp.from(at));
          } else {
            statement.setString(1, "note " + i);
            statement.setNull(2, Types.OTHER);
          }
          statement.setTimestamp(3, Timestamp.from(at), utc);
          int type = db.target().isInnoDb() ? Types.TIMESTAMP : Types.TIMESTAMP_WITH_TIMEZONE;
          OffsetDateTime moment = at.atOffset(ZoneOffset.UTC);
          statement.setObject(4, db.target().isInnoDb() ? moment.toLocalDateTime() : moment, type);
          statement.setDate(5, new Date(at.toEpochMilli()));
          statement.setBytes(6, new byte[] {(byte) i});
          statement.setInt(7, 1 + i * 37 % 100);
          statement.addBatch();
        }
        assertThat(statement.executeBatch()).hasSize(100).containsOnly(1);
      }
      rows.add(entities(db, connection));
      connection.rollback();
    }

    assertThat(rows.get(1)).isEqualTo(rows.get(0));
    assertThat(wire.sorted()).isTrue();
  }

  /** Drivers differ in when they read a mutable object: when it is set, added, or sent. */
  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL, POSTGRESQL})
  void anObjectThatChangesIsSentAsTheVendorSendsIt(Database db) throws SQLException {
    createEntities(db, ROWS);
    List<String> options =
        db.target().isInnoDb()
            ? List.of(
                "useServerPrepStmts=false",
                "useServerPrepStmts=true",
                "rewriteBatchedStatements=true")
            : List.of("prepareThreshold=5");
    for (String option : options) {
      Connection vendor = db.withOptions(option).vendorTransaction();
      Connection lockstep = db.withOptions(option).lockstepTransaction();
      for (int seed = 0; seed < (db.target().isEmulated() ? 15 : 150); seed++) {
        assertThat(afterChanges(db, lockstep, seed))
            .as("seed %d with %s", seed, option)
            .isEqualTo(afterChanges(db, vendor, seed));
      }
    }
  }

  /** MariaDB's driver reads a calendar when the statement runs, and the others when it is set. */
  @DatabaseTest({MARIADB_CJ, MARIADB, POSTGRESQL})
  void aReusedCalendarGivesTheVendorsRows(Database db) throws SQLException {
    db.run(
        "CREATE TABLE zoned (id INT PRIMARY KEY, at %s)"
            .formatted(db.target().isInnoDb() ? "DATETIME" : "TIMESTAMP"),
        "INSERT INTO zoned (id) VALUES (1), (2), (3), (4)");
    Connection vendor = db.vendorTransaction();
    Wire wire = new Wire(db, false, "fuse=false");
    for (boolean rezones : List.of(false, true)) {
      wire.clear();

      assertThat(afterReusingACalendar(wire.connection, rezones))
          .isEqualTo(afterReusingACalendar(vendor, rezones));
      assertThat(wire.sorted()).isEqualTo(!rezones || db.target() != MARIADB);
    }
  }

  private static List<String> afterReusingACalendar(Connection connection, boolean rezones)
      throws SQLException {
    Calendar calendar = Calendar.getInstance(TimeZone.getTimeZone("GMT+1"));
    try (PreparedStatement statement =
        connection.prepareStatement("UPDATE zoned SET at = ? WHERE id = ?")) {
      for (int id = 4; id > 1; id--) {
        calendar.setTimeZone(TimeZone.getTimeZone("GMT+" + (rezones ? id : 1)));
        statement.setTimestamp(1, new Timestamp(1_700_000_000_000L), calendar);
        statement.setInt(2, id);
        statement.addBatch();
      }
      statement.executeBatch();
      calendar.setTimeZone(TimeZone.getTimeZone("GMT+9"));
      statement.setInt(2, 1);
      statement.executeUpdate();
    }
    List<String> rows = Sql.strings(connection, "SELECT * FROM zoned ORDER BY id");
    connection.rollback();
    return rows;
  }

  /** Sets new and old objects, and now and then changes one, or changes it back. */
  @SuppressWarnings("JavaUtilDate") // Changing one is the point.
  private static List<String> afterChanges(Database db, Connection connection, int seed)
      throws SQLException {
    SplittableRandom random = new SplittableRandom(seed);
    List<Runnable> changes = new ArrayList<>();
    List<String> answers = new ArrayList<>();
    try (PreparedStatement statement =
        connection.prepareStatement("UPDATE item SET at = ?, day = ?, b = ? WHERE id = ?")) {
      for (int step = 0; step < ROWS; step++) {
        if (step == 0 || random.nextInt(4) > 0) {
          long millis = 1_700_000_000_000L + 86_400_000L * step;
          Timestamp at = new Timestamp(millis);
          Date day = new Date(millis);
          byte[] bytes = {(byte) step};
          switch (seed % 3) {
            case 0 -> {
              statement.setTimestamp(1, at);
              statement.setDate(2, day);
              statement.setBytes(3, bytes);
            }
            case 1 -> {
              statement.setTimestamp(1, at, Calendar.getInstance(TimeZone.getTimeZone("GMT+3")));
              statement.setObject(2, day, Types.DATE);
              statement.setObject(3, bytes, Types.VARBINARY);
            }
            default -> {
              statement.setObject(1, at);
              statement.setObject(2, day);
              statement.setObject(3, bytes);
            }
          }
          int which = seed / 3 % 3;
          changes.add(
              () -> {
                at.setTime(at.getTime() ^ (which == 0 ? 1L << 35 : 0));
                day.setTime(day.getTime() ^ (which == 1 ? 1L << 35 : 0));
                bytes[0] = (byte) (bytes[0] ^ (which == 2 ? 64 : 0));
              });
        }
        statement.setInt(4, 1 + step * 5 % ROWS);
        changeNowAndThen(changes, random);
        switch (step == ROWS - 1 ? 0 : random.nextInt(30)) {
          case 0 -> {
            answers.add(Arrays.toString(statement.executeBatch()));
            changeNowAndThen(changes, random);
            answers.add("" + statement.executeUpdate());
          }
          case 1 -> answers.add("" + statement.toString().contains("item"));
          case 2 -> statement.clearBatch();
          default -> statement.addBatch();
        }
        changeNowAndThen(changes, random);
      }
    }
    answers.addAll(entities(db, connection));
    connection.rollback();
    return answers;
  }

  private static void changeNowAndThen(List<Runnable> changes, SplittableRandom random) {
    if (random.nextInt(10) == 0) {
      changes.get(Math.max(0, changes.size() - 1 - random.nextInt(5) / 2)).run();
    }
  }

  /** Connector/J copies the array as each entry is added, so only the middle one has the change. */
  @DatabaseTest({MARIADB_CJ, MARIADB, POSTGRESQL})
  void aBufferThatIsRefilledAndPutBackIsSentAsTheVendorSendsIt(Database db) throws SQLException {
    createEntities(db, 3);
    List<List<String>> rows = new ArrayList<>();
    for (Connection connection : List.of(db.vendorTransaction(), db.lockstepTransaction())) {
      try (PreparedStatement statement =
          connection.prepareStatement("UPDATE item SET b = ? WHERE id = ?")) {
        byte[] buffer = {1};
        statement.setBytes(1, buffer);
        for (int id = 3; id > 0; id--) {
          buffer[0] = (byte) (id % 2);
          statement.setInt(2, id);
          statement.addBatch();
        }
        statement.executeBatch();
      }
      rows.add(entities(db, connection));
      connection.rollback();
    }
    assertThat(rows.get(1)).isEqualTo(rows.get(0));
  }

  @DatabaseTest(POSTGRESQL)
  void aNullGetsTheVendorsTypeWhateverIsSetAroundIt(Database db) throws SQLException {
    createEntities(db, 20);
    Connection vendor = db.vendorTransaction();
    Connection lockstep = db.lockstepTransaction();
    for (int seed = 0; seed < 600; seed++) {
      assertThat(typesSent(lockstep, seed)).as("seed %d", seed).isEqualTo(typesSent(vendor, seed));
    }
  }

  private static List<String> typesSent(Connection connection, int seed) throws SQLException {
    SplittableRandom random = new SplittableRandom(seed);
    // Each seed favours two of the setters, as applications do.
    int[] usual = {random.nextInt(7), random.nextInt(7)};
    try (PreparedStatement statement =
        connection.prepareStatement(
            "UPDATE item SET note = pg_typeof(COALESCE(?, NULL))::text WHERE id = ?")) {
      for (int id = 1; id <= 20; id++) {
        boolean clears = random.nextInt(25) == 0;
        if (clears) {
          statement.clearParameters();
        }
        for (int sets = random.nextInt(3) + (id == 1 || clears ? 1 : 0); sets > 0; sets--) {
          switch (random.nextInt(6) == 0 ? random.nextInt(7) : usual[random.nextInt(2)]) {
            case 0 -> statement.setInt(1, id);
            case 1 -> statement.setString(1, "a");
            case 2 -> statement.setObject(1, (long) id);
            case 3 -> statement.setObject(1, null);
            case 4 -> statement.setNull(1, Types.OTHER);
            case 5 -> statement.setNull(1, Types.NUMERIC);
            default -> statement.setTimestamp(1, new Timestamp(id));
          }
        }
        statement.setInt(2, id);
        statement.addBatch();
        switch (id == 20 ? 0 : random.nextInt(25)) {
          case 0 -> statement.executeBatch();
          case 1 -> statement.clearBatch();
          default -> {}
        }
      }
    }
    List<String> types = Sql.strings(connection, "SELECT id, note FROM item ORDER BY id");
    connection.rollback();
    return types;
  }

  private static void createEntities(Database db, int rows) throws SQLException {
    db.run(
        "CREATE TABLE item (id INT PRIMARY KEY, note VARCHAR(40), day DATE, b %s, at %s, zoned %<s, moment %<s)"
            .formatted(
                db.target().isInnoDb() ? "VARBINARY(9)" : "BYTEA",
                db.target().isInnoDb() ? "DATETIME" : "TIMESTAMP"),
        "INSERT INTO item (id) VALUES " + Items.join(rows, ",", "(%d)"::formatted));
  }

  private static List<String> entities(Database db, Connection connection) throws SQLException {
    String hex = db.target().isInnoDb() ? "HEX(b)" : "encode(b, 'hex')";
    return Sql.strings(
        connection, "SELECT id, note, day, at, zoned, moment, " + hex + " FROM item ORDER BY id");
  }
}
