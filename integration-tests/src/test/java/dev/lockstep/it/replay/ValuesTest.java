package dev.lockstep.it.replay;

import static dev.lockstep.it.replay.Duel.bump;
import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import dev.lockstep.it.support.Target;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.TimeZone;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.sql.rowset.serial.SerialBlob;
import javax.sql.rowset.serial.SerialClob;
import org.postgresql.util.PGobject;

/**
 * Each common kind of value is bound and read before a deadlock, and must come through a replay.
 */
class ValuesTest {
  private static final String TEXT = "naïve 死锁 😀 'quoted' \\";

  private interface Binder {
    void bind(PreparedStatement statement, int index) throws Exception;
  }

  private interface Getter {
    Object get(ResultSet row, int column) throws Exception;
  }

  private record Kind(String type, Binder binder, Getter getter) {}

  private static byte[] bytes() {
    return new byte[] {0, -1, 39, 92, 7};
  }

  private static Calendar tokyo() {
    return Calendar.getInstance(TimeZone.getTimeZone("Asia/Tokyo"));
  }

  private static Kind object(String type, Object value) {
    return new Kind(
        type, (s, i) -> s.setObject(i, value), (r, c) -> r.getObject(c, value.getClass()));
  }

  private static String text(Reader reader) throws IOException {
    StringWriter text = new StringWriter();
    reader.transferTo(text);
    return text.toString();
  }

  private static List<Kind> kinds(Target target) throws SQLException {
    boolean pg = target == POSTGRESQL;
    String binary = pg ? "BYTEA" : "BLOB";
    String clob = target == H2 ? "CLOB" : "TEXT";
    String stamp = target.isInnoDb() ? "DATETIME(6)" : "TIMESTAMP(6)";
    Timestamp moment = Timestamp.valueOf("2024-02-29 12:34:56.789012");
    Getter stream = (r, c) -> r.getBinaryStream(c).readAllBytes();
    Getter reader = (r, c) -> text(r.getCharacterStream(c));
    List<Kind> kinds = new ArrayList<>();
    Collections.addAll(
        kinds,
        new Kind("BOOLEAN", (s, i) -> s.setBoolean(i, true), ResultSet::getBoolean),
        new Kind("SMALLINT", (s, i) -> s.setByte(i, (byte) -3), ResultSet::getByte),
        new Kind("SMALLINT", (s, i) -> s.setShort(i, (short) 300), ResultSet::getShort),
        new Kind("BIGINT", (s, i) -> s.setLong(i, Long.MIN_VALUE), ResultSet::getLong),
        new Kind("REAL", (s, i) -> s.setFloat(i, 1.5f), ResultSet::getFloat),
        new Kind("DOUBLE PRECISION", (s, i) -> s.setDouble(i, 0.1), ResultSet::getDouble),
        new Kind(
            "DECIMAL(30, 4)",
            (s, i) -> s.setBigDecimal(i, new BigDecimal("-12.3400")),
            ResultSet::getBigDecimal),
        new Kind(
            "INT", (s, i) -> s.setNull(i, Types.INTEGER), (r, c) -> r.getInt(c) + "" + r.wasNull()),
        new Kind("INT", (s, i) -> s.setObject(i, "42", Types.INTEGER), ResultSet::getInt),
        new Kind("VARCHAR(50)", (s, i) -> s.setString(i, TEXT), ResultSet::getString),
        new Kind(
            "DATE",
            (s, i) -> s.setDate(i, java.sql.Date.valueOf("2024-02-29")),
            ResultSet::getDate),
        new Kind("TIME", (s, i) -> s.setTime(i, Time.valueOf("12:34:56")), ResultSet::getTime),
        new Kind(stamp, (s, i) -> s.setTimestamp(i, moment), ResultSet::getTimestamp),
        new Kind(
            stamp,
            (s, i) -> s.setTimestamp(i, moment, tokyo()),
            (r, c) -> r.getTimestamp(c, tokyo())),
        object("DATE", LocalDate.of(2024, 2, 29)),
        object("TIME", LocalTime.of(1, 2, 3)),
        object(stamp, moment.toLocalDateTime()),
        object(
            target.isInnoDb() ? stamp : "TIMESTAMP WITH TIME ZONE",
            moment.toInstant().atOffset(ZoneOffset.ofHours(9))),
        new Kind(binary, (s, i) -> s.setBytes(i, bytes()), ResultSet::getBytes),
        new Kind(binary, (s, i) -> s.setBinaryStream(i, new ByteArrayInputStream(bytes())), stream),
        new Kind(
            binary, (s, i) -> s.setBinaryStream(i, new ByteArrayInputStream(bytes()), 3), stream),
        new Kind(clob, (s, i) -> s.setCharacterStream(i, new StringReader(TEXT)), reader),
        new Kind(clob, (s, i) -> s.setCharacterStream(i, new StringReader(TEXT), 4), reader),
        new Kind(
            clob,
            (s, i) -> s.setAsciiStream(i, new ByteArrayInputStream(new byte[] {65, 66}), 2),
            (r, c) -> r.getAsciiStream(c).readAllBytes()));
    if (!pg) {
      Getter blob = (r, c) -> r.getBlob(c).getBinaryStream().readAllBytes();
      Getter lob = (r, c) -> text(r.getClob(c).getCharacterStream());
      Collections.addAll(
          kinds,
          new Kind(binary, (s, i) -> s.setBlob(i, new SerialBlob(bytes())), blob),
          new Kind(
              binary, (s, i) -> s.setBlob(i, s.getConnection().createBlob()), ResultSet::getBytes),
          new Kind(binary, (s, i) -> s.setBlob(i, new ByteArrayInputStream(bytes()), 5L), blob),
          new Kind(clob, (s, i) -> s.setClob(i, fill(s.getConnection().createClob())), lob),
          new Kind(
              clob, (s, i) -> s.setClob(i, s.getConnection().createClob()), ResultSet::getString),
          new Kind(clob, (s, i) -> s.setObject(i, fill(s.getConnection().createClob())), lob),
          new Kind(clob, (s, i) -> s.setClob(i, new SerialClob("plain".toCharArray())), lob),
          new Kind(clob, (s, i) -> s.setClob(i, new StringReader(TEXT)), lob),
          new Kind(
              clob,
              (s, i) -> s.setNClob(i, fill(s.getConnection().createNClob())),
              ResultSet::getNString),
          new Kind("JSON", (s, i) -> s.setString(i, "{\"a\": 1}"), ResultSet::getString));
    }
    if (!target.isInnoDb()) {
      Getter array = (r, c) -> r.getArray(c).getArray();
      Collections.addAll(
          kinds,
          object("UUID", new UUID(-1, 2)),
          new Kind(
              "INT ARRAY",
              (s, i) ->
                  s.setArray(
                      i, s.getConnection().createArrayOf("integer", new Integer[] {1, null})),
              array),
          new Kind("VARCHAR ARRAY", (s, i) -> s.setObject(i, new String[] {TEXT, ""}), array));
    }
    if (pg) {
      PGobject json = new PGobject();
      json.setType("jsonb");
      json.setValue("{\"a\": 1}");
      kinds.add(new Kind("JSONB", (s, i) -> s.setObject(i, json), ResultSet::getObject));
    }
    return kinds;
  }

  private static <T extends Clob> T fill(T clob) throws SQLException {
    clob.setString(1, "naïve 死锁");
    return clob;
  }

  private static void insert(Connection connection, int id, List<Kind> kinds, boolean asBatch)
      throws Exception {
    String sql = "INSERT INTO wide VALUES (" + id + ", ?".repeat(kinds.size()) + ")";
    try (PreparedStatement insert = connection.prepareStatement(sql)) {
      for (int i = 0; i < kinds.size(); i++) {
        kinds.get(i).binder.bind(insert, i + 1);
      }
      if (asBatch) {
        insert.addBatch();
        insert.executeBatch();
      } else {
        insert.execute();
      }
    }
  }

  private static Object[] read(Connection connection, int id, List<Kind> kinds) throws Exception {
    try (Statement query = connection.createStatement();
        ResultSet row = query.executeQuery("SELECT * FROM wide WHERE id = " + id)) {
      assertThat(row.next()).isTrue();
      Object[] values = new Object[kinds.size()];
      for (int i = 0; i < values.length; i++) {
        values[i] = kinds.get(i).getter.get(row, i + 2);
      }
      return values;
    }
  }

  @DatabaseTest(except = DM8)
  void valuesComeThroughAsOnTheVendorsDriver(Database db) throws Exception {
    List<Kind> kinds = kinds(db.target());
    db.run(
        IntStream.range(0, kinds.size())
            .mapToObj(i -> "c" + i + " " + kinds.get(i).type)
            .collect(Collectors.joining(", ", "CREATE TABLE wide (id INT PRIMARY KEY, ", ")")));
    Duel duel = new Duel(db);
    Connection vendor = db.vendor();
    insert(vendor, 0, kinds, false);
    Object[] expected = read(vendor, 0, kinds);

    Connection app = duel.app();
    duel.begin();
    insert(app, 1, kinds, false);
    insert(app, 2, kinds, true);
    assertThat(read(app, 1, kinds)).isEqualTo(expected);
    // Read with getObject, as JdbcTemplate does.
    assertThat(Sql.rows(app, "SELECT * FROM wide")).hasSize(3);
    bump(app, 1);
    duel.loseAndHeal(app);
    app.commit();

    assertThat(read(vendor, 1, kinds)).isEqualTo(expected);
    assertThat(read(vendor, 2, kinds)).isEqualTo(expected);
  }

  @DatabaseTest(except = DM8)
  void aBufferThatIsRefilledIsWrittenAsOnTheVendorsDriver(Database db) throws Exception {
    String binary = db.target() == POSTGRESQL ? "BYTEA" : "VARBINARY(9)";
    Duel duel = new Duel(db);
    db.run("ALTER TABLE item ADD body " + binary);
    Connection vendor = db.vendor();
    refill(vendor, Callable::call);
    List<List<Object>> expected = db.rows("SELECT body FROM item ORDER BY id");
    db.run("UPDATE item SET body = NULL");

    Connection app = duel.app();
    duel.begin();
    refill(app, duel::lose);
    app.commit();

    assertThat(db.rows("SELECT body FROM item ORDER BY id"))
        .usingRecursiveComparison()
        .isEqualTo(expected);
  }

  private interface Middle {
    Integer run(Callable<Integer> call) throws Exception;
  }

  private static void refill(Connection connection, Middle middle) throws Exception {
    try (PreparedStatement update =
        connection.prepareStatement("UPDATE item SET body = ? WHERE id = ?")) {
      byte[] buffer = {1};
      update.setBytes(1, buffer);
      update.setInt(2, 1);
      update.executeUpdate();
      buffer[0] = 3;
      update.setBytes(1, buffer);
      update.setInt(2, 3);
      middle.run(update::executeUpdate);
      buffer[0] = 5;
      update.setInt(2, 5);
      update.executeUpdate();
    }
  }

  @DatabaseTest(except = DM8)
  void aStreamPastTheLimitIsWrittenAndReadWhole(Database db) throws Exception {
    db.run("CREATE TABLE document (body " + (db.target() == POSTGRESQL ? "BYTEA" : "BLOB") + ")");
    byte[] body = new byte[50_000];
    new Random(1).nextBytes(body);
    Connection app = db.withSettings("retry-memory=16KB").lockstepTransaction();
    try (PreparedStatement insert = app.prepareStatement("INSERT INTO document VALUES (?)")) {
      insert.setBinaryStream(1, new ByteArrayInputStream(body));
      insert.execute();
    }
    app.commit();

    try (Statement query = app.createStatement();
        ResultSet row = query.executeQuery("SELECT body FROM document")) {
      assertThat(row.next()).isTrue();
      assertThat(row.getBinaryStream(1)).hasBinaryContent(body);
    }
  }
}
