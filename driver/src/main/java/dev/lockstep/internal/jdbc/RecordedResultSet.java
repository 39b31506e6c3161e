package dev.lockstep.internal.jdbc;

import static dev.lockstep.internal.replay.Getter.NONE;

import dev.lockstep.internal.replay.Getter;
import dev.lockstep.internal.replay.ResultRecording;
import dev.lockstep.internal.statement.ByteSpool;
import dev.lockstep.internal.statement.HeapAllowance;
import dev.lockstep.internal.statement.TextSpool;
import dev.lockstep.internal.statement.Values;
import java.io.InputStream;
import java.io.Reader;
import java.math.BigDecimal;
import java.net.URL;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Date;
import java.sql.NClob;
import java.sql.Ref;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.RowId;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Time;
import java.sql.Timestamp;
import java.util.Calendar;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A result set in a transaction that may be replayed: all that it shows is noted. */
final class RecordedResultSet extends LockstepResultSet {
  private final ResultRecording recording;

  RecordedResultSet(
      LockstepConnection connection,
      LockstepStatement statement,
      ResultSet original,
      ResultRecording recording) {
    super(connection, statement, original);
    this.recording = recording;
  }

  @Override
  ResultSet delegate() {
    ResultSet current = recording.current();
    return current == null ? original : current;
  }

  @Override
  public boolean next() throws SQLException {
    return moved(recording.next(original));
  }

  @Override
  public void close() throws SQLException {
    try {
      recording.close();
    } catch (SQLException e) {
      connection.session.failed();
      throw e;
    } finally {
      super.close();
    }
  }

  /** The original's, which stays usable however many replays follow. */
  @Override
  public ResultSetMetaData getMetaData() throws SQLException {
    return original.getMetaData();
  }

  @Override
  public boolean absolute(int row) throws SQLException {
    return Objects.requireNonNull(read((r, c, x) -> r.absolute(x), NONE, row));
  }

  @Override
  public void afterLast() throws SQLException {
    read(
        (r, c, x) -> {
          r.afterLast();
          return null;
        },
        NONE,
        NONE);
  }

  @Override
  public void beforeFirst() throws SQLException {
    read(
        (r, c, x) -> {
          r.beforeFirst();
          return null;
        },
        NONE,
        NONE);
  }

  @Override
  public boolean first() throws SQLException {
    return primitive((r, c, x) -> r.first(), NONE);
  }

  @Override
  public @Nullable Array getArray(int column) throws SQLException {
    return read((r, c, x) -> r.getArray(c), column, NONE);
  }

  @Override
  public @Nullable Array getArray(String label) throws SQLException {
    return read((r, c, x) -> r.getArray(c), label, NONE);
  }

  @Override
  public @Nullable InputStream getAsciiStream(int column) throws SQLException {
    return bytes((r, c, room) -> spool(r.getAsciiStream(c), room), column);
  }

  @Override
  public @Nullable InputStream getAsciiStream(String label) throws SQLException {
    return bytes((r, c, room) -> spool(r.getAsciiStream(c), room), label);
  }

  @Override
  public @Nullable BigDecimal getBigDecimal(int column) throws SQLException {
    return read((r, c, x) -> r.getBigDecimal(c), column, NONE);
  }

  @Override
  public @Nullable BigDecimal getBigDecimal(String label) throws SQLException {
    return read((r, c, x) -> r.getBigDecimal(c), label, NONE);
  }

  @SuppressWarnings("deprecation")
  @Override
  public @Nullable BigDecimal getBigDecimal(int column, int scale) throws SQLException {
    return read((r, c, x) -> r.getBigDecimal(c, x), column, scale);
  }

  @SuppressWarnings("deprecation")
  @Override
  public @Nullable BigDecimal getBigDecimal(String label, int scale) throws SQLException {
    return read((r, c, x) -> r.getBigDecimal(c, x), label, scale);
  }

  @Override
  public @Nullable InputStream getBinaryStream(int column) throws SQLException {
    return bytes((r, c, room) -> spool(r.getBinaryStream(c), room), column);
  }

  @Override
  public @Nullable InputStream getBinaryStream(String label) throws SQLException {
    return bytes((r, c, room) -> spool(r.getBinaryStream(c), room), label);
  }

  @Override
  public @Nullable Blob getBlob(int column) throws SQLException {
    return read((r, c, x) -> r.getBlob(c), column, NONE);
  }

  @Override
  public @Nullable Blob getBlob(String label) throws SQLException {
    return read((r, c, x) -> r.getBlob(c), label, NONE);
  }

  @Override
  public boolean getBoolean(int column) throws SQLException {
    return primitive((r, c, x) -> r.getBoolean(c), column);
  }

  @Override
  public boolean getBoolean(String label) throws SQLException {
    return primitive((r, c, x) -> r.getBoolean(c), label);
  }

  @Override
  public byte getByte(int column) throws SQLException {
    return primitive((r, c, x) -> r.getByte(c), column);
  }

  @Override
  public byte getByte(String label) throws SQLException {
    return primitive((r, c, x) -> r.getByte(c), label);
  }

  @Override
  public byte @Nullable [] getBytes(int column) throws SQLException {
    return read((r, c, x) -> r.getBytes(c), column, NONE);
  }

  @Override
  public byte @Nullable [] getBytes(String label) throws SQLException {
    return read((r, c, x) -> r.getBytes(c), label, NONE);
  }

  @Override
  public @Nullable Reader getCharacterStream(int column) throws SQLException {
    return text((r, c, room) -> spool(r.getCharacterStream(c), room), column);
  }

  @Override
  public @Nullable Reader getCharacterStream(String label) throws SQLException {
    return text((r, c, room) -> spool(r.getCharacterStream(c), room), label);
  }

  @Override
  public @Nullable Clob getClob(int column) throws SQLException {
    return read((r, c, x) -> r.getClob(c), column, NONE);
  }

  @Override
  public @Nullable Clob getClob(String label) throws SQLException {
    return read((r, c, x) -> r.getClob(c), label, NONE);
  }

  @Override
  public @Nullable Date getDate(int column) throws SQLException {
    return read((r, c, x) -> r.getDate(c), column, NONE);
  }

  @Override
  public @Nullable Date getDate(String label) throws SQLException {
    return read((r, c, x) -> r.getDate(c), label, NONE);
  }

  @Override
  public @Nullable Date getDate(int column, @Nullable Calendar calendar) throws SQLException {
    return read((r, c, zone) -> r.getDate(c, zone.calendar), column, new CalendarKey(calendar));
  }

  @Override
  public @Nullable Date getDate(String label, @Nullable Calendar calendar) throws SQLException {
    return read((r, c, zone) -> r.getDate(c, zone.calendar), label, new CalendarKey(calendar));
  }

  @Override
  public double getDouble(int column) throws SQLException {
    return primitive((r, c, x) -> r.getDouble(c), column);
  }

  @Override
  public double getDouble(String label) throws SQLException {
    return primitive((r, c, x) -> r.getDouble(c), label);
  }

  @Override
  public float getFloat(int column) throws SQLException {
    return primitive((r, c, x) -> r.getFloat(c), column);
  }

  @Override
  public float getFloat(String label) throws SQLException {
    return primitive((r, c, x) -> r.getFloat(c), label);
  }

  @Override
  public int getInt(int column) throws SQLException {
    return (int) whole((r, c) -> r.getInt(c), column);
  }

  @Override
  public int getInt(String label) throws SQLException {
    return (int) whole((r, c) -> r.getInt(c), label);
  }

  @Override
  public long getLong(int column) throws SQLException {
    return whole((r, c) -> r.getLong(c), column);
  }

  @Override
  public long getLong(String label) throws SQLException {
    return whole((r, c) -> r.getLong(c), label);
  }

  @Override
  public @Nullable Reader getNCharacterStream(int column) throws SQLException {
    return text((r, c, room) -> spool(r.getNCharacterStream(c), room), column);
  }

  @Override
  public @Nullable Reader getNCharacterStream(String label) throws SQLException {
    return text((r, c, room) -> spool(r.getNCharacterStream(c), room), label);
  }

  @Override
  public @Nullable NClob getNClob(int column) throws SQLException {
    return read((r, c, x) -> r.getNClob(c), column, NONE);
  }

  @Override
  public @Nullable NClob getNClob(String label) throws SQLException {
    return read((r, c, x) -> r.getNClob(c), label, NONE);
  }

  @Override
  public @Nullable String getNString(int column) throws SQLException {
    return read((r, c, x) -> r.getNString(c), column, NONE);
  }

  @Override
  public @Nullable String getNString(String label) throws SQLException {
    return read((r, c, x) -> r.getNString(c), label, NONE);
  }

  @Override
  public @Nullable Object getObject(int column) throws SQLException {
    return connection.wrapValue(read((r, c, x) -> r.getObject(c), column, NONE));
  }

  @Override
  public @Nullable Object getObject(String label) throws SQLException {
    return connection.wrapValue(read((r, c, x) -> r.getObject(c), label, NONE));
  }

  @Override
  public <T> @Nullable T getObject(int column, Class<T> type) throws SQLException {
    return connection.wrapValue(read((r, c, x) -> r.getObject(c, x), column, type), type);
  }

  @Override
  public @Nullable Object getObject(int column, Map<String, Class<?>> types) throws SQLException {
    return connection.wrapValue(read((r, c, x) -> r.getObject(c, x), column, types));
  }

  @Override
  public <T> @Nullable T getObject(String label, Class<T> type) throws SQLException {
    return connection.wrapValue(read((r, c, x) -> r.getObject(c, x), label, type), type);
  }

  @Override
  public @Nullable Object getObject(String label, Map<String, Class<?>> types) throws SQLException {
    return connection.wrapValue(read((r, c, x) -> r.getObject(c, x), label, types));
  }

  @Override
  public @Nullable Ref getRef(int column) throws SQLException {
    return read((r, c, x) -> r.getRef(c), column, NONE);
  }

  @Override
  public @Nullable Ref getRef(String label) throws SQLException {
    return read((r, c, x) -> r.getRef(c), label, NONE);
  }

  @Override
  public int getRow() throws SQLException {
    return primitive((r, c, x) -> r.getRow(), NONE);
  }

  @Override
  public @Nullable RowId getRowId(int column) throws SQLException {
    return read((r, c, x) -> r.getRowId(c), column, NONE);
  }

  @Override
  public @Nullable RowId getRowId(String label) throws SQLException {
    return read((r, c, x) -> r.getRowId(c), label, NONE);
  }

  @Override
  public @Nullable SQLXML getSQLXML(int column) throws SQLException {
    return read((r, c, x) -> r.getSQLXML(c), column, NONE);
  }

  @Override
  public @Nullable SQLXML getSQLXML(String label) throws SQLException {
    return read((r, c, x) -> r.getSQLXML(c), label, NONE);
  }

  @Override
  public short getShort(int column) throws SQLException {
    return primitive((r, c, x) -> r.getShort(c), column);
  }

  @Override
  public short getShort(String label) throws SQLException {
    return primitive((r, c, x) -> r.getShort(c), label);
  }

  @Override
  public @Nullable String getString(int column) throws SQLException {
    return read((r, c, x) -> r.getString(c), column, NONE);
  }

  @Override
  public @Nullable String getString(String label) throws SQLException {
    return read((r, c, x) -> r.getString(c), label, NONE);
  }

  @Override
  public @Nullable Time getTime(int column) throws SQLException {
    return read((r, c, x) -> r.getTime(c), column, NONE);
  }

  @Override
  public @Nullable Time getTime(String label) throws SQLException {
    return read((r, c, x) -> r.getTime(c), label, NONE);
  }

  @Override
  public @Nullable Time getTime(int column, @Nullable Calendar calendar) throws SQLException {
    return read((r, c, zone) -> r.getTime(c, zone.calendar), column, new CalendarKey(calendar));
  }

  @Override
  public @Nullable Time getTime(String label, @Nullable Calendar calendar) throws SQLException {
    return read((r, c, zone) -> r.getTime(c, zone.calendar), label, new CalendarKey(calendar));
  }

  @Override
  public @Nullable Timestamp getTimestamp(int column) throws SQLException {
    return read((r, c, x) -> r.getTimestamp(c), column, NONE);
  }

  @Override
  public @Nullable Timestamp getTimestamp(String label) throws SQLException {
    return read((r, c, x) -> r.getTimestamp(c), label, NONE);
  }

  @Override
  public @Nullable Timestamp getTimestamp(int column, @Nullable Calendar calendar)
      throws SQLException {
    return read(
        (r, c, zone) -> r.getTimestamp(c, zone.calendar), column, new CalendarKey(calendar));
  }

  @Override
  public @Nullable Timestamp getTimestamp(String label, @Nullable Calendar calendar)
      throws SQLException {
    return read((r, c, zone) -> r.getTimestamp(c, zone.calendar), label, new CalendarKey(calendar));
  }

  @Override
  public @Nullable URL getURL(int column) throws SQLException {
    return read((r, c, x) -> r.getURL(c), column, NONE);
  }

  @Override
  public @Nullable URL getURL(String label) throws SQLException {
    return read((r, c, x) -> r.getURL(c), label, NONE);
  }

  @SuppressWarnings("deprecation")
  @Override
  public @Nullable InputStream getUnicodeStream(int column) throws SQLException {
    return bytes((r, c, room) -> spool(r.getUnicodeStream(c), room), column);
  }

  @SuppressWarnings("deprecation")
  @Override
  public @Nullable InputStream getUnicodeStream(String label) throws SQLException {
    return bytes((r, c, room) -> spool(r.getUnicodeStream(c), room), label);
  }

  @Override
  public boolean isAfterLast() throws SQLException {
    return primitive((r, c, x) -> r.isAfterLast(), NONE);
  }

  @Override
  public boolean isBeforeFirst() throws SQLException {
    return primitive((r, c, x) -> r.isBeforeFirst(), NONE);
  }

  @Override
  public boolean isFirst() throws SQLException {
    return primitive((r, c, x) -> r.isFirst(), NONE);
  }

  @Override
  public boolean isLast() throws SQLException {
    return primitive((r, c, x) -> r.isLast(), NONE);
  }

  @Override
  public boolean last() throws SQLException {
    return primitive((r, c, x) -> r.last(), NONE);
  }

  @Override
  public boolean previous() throws SQLException {
    return primitive((r, c, x) -> r.previous(), NONE);
  }

  @Override
  public boolean relative(int rows) throws SQLException {
    return Objects.requireNonNull(read((r, c, x) -> r.relative(x), NONE, rows));
  }

  @Override
  public boolean wasNull() throws SQLException {
    return primitive(ResultRecording.WAS_NULL, NONE);
  }

  private <A> long whole(Getter.OfLong<A> getter, A column) throws SQLException {
    long value = recording.readLong(original, getter, column);
    sawWhole(column, value);
    return value;
  }

  private <A, T> T primitive(Getter<A, Object, T> getter, A first) throws SQLException {
    return Objects.requireNonNull(read(getter, first, NONE));
  }

  private <A, B, T> @Nullable T read(Getter<A, B, T> getter, A first, B second)
      throws SQLException {
    return saw(first, recording.read(original, getter, first, second));
  }

  private <A> @Nullable InputStream bytes(Getter<A, HeapAllowance, ByteSpool> getter, A column)
      throws SQLException {
    ByteSpool spool = read(getter, column, recording.room());
    return spool == null ? null : spool.open();
  }

  private <A> @Nullable Reader text(Getter<A, HeapAllowance, TextSpool> getter, A column)
      throws SQLException {
    TextSpool spool = read(getter, column, recording.room());
    return spool == null ? null : spool.open();
  }

  private static @Nullable ByteSpool spool(@Nullable InputStream in, HeapAllowance room) {
    return in == null ? null : ByteSpool.read(in, Values.TO_END, room);
  }

  private static @Nullable TextSpool spool(@Nullable Reader in, HeapAllowance room) {
    return in == null ? null : TextSpool.read(in, Values.TO_END, room);
  }
}
