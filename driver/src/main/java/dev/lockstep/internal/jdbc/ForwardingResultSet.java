package dev.lockstep.internal.jdbc;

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
import java.sql.SQLType;
import java.sql.SQLWarning;
import java.sql.SQLXML;
import java.sql.Time;
import java.sql.Timestamp;
import java.util.Calendar;
import org.jspecify.annotations.Nullable;

abstract class ForwardingResultSet implements ResultSet {
  abstract ResultSet delegate();

  @Override
  public boolean absolute(int row) throws SQLException {
    return delegate().absolute(row);
  }

  @Override
  public void afterLast() throws SQLException {
    delegate().afterLast();
  }

  @Override
  public void beforeFirst() throws SQLException {
    delegate().beforeFirst();
  }

  @Override
  public void cancelRowUpdates() throws SQLException {
    delegate().cancelRowUpdates();
  }

  @Override
  public void clearWarnings() throws SQLException {
    delegate().clearWarnings();
  }

  @Override
  public int findColumn(String label) throws SQLException {
    return delegate().findColumn(label);
  }

  @Override
  public boolean first() throws SQLException {
    return delegate().first();
  }

  @Override
  public @Nullable Array getArray(int column) throws SQLException {
    return delegate().getArray(column);
  }

  @Override
  public @Nullable Array getArray(String label) throws SQLException {
    return delegate().getArray(label);
  }

  @Override
  public @Nullable InputStream getAsciiStream(int column) throws SQLException {
    return delegate().getAsciiStream(column);
  }

  @Override
  public @Nullable InputStream getAsciiStream(String label) throws SQLException {
    return delegate().getAsciiStream(label);
  }

  @Override
  public @Nullable BigDecimal getBigDecimal(int column) throws SQLException {
    return delegate().getBigDecimal(column);
  }

  @Override
  public @Nullable BigDecimal getBigDecimal(String label) throws SQLException {
    return delegate().getBigDecimal(label);
  }

  @SuppressWarnings("deprecation")
  @Override
  public @Nullable BigDecimal getBigDecimal(int column, int scale) throws SQLException {
    return delegate().getBigDecimal(column, scale);
  }

  @SuppressWarnings("deprecation")
  @Override
  public @Nullable BigDecimal getBigDecimal(String label, int scale) throws SQLException {
    return delegate().getBigDecimal(label, scale);
  }

  @Override
  public @Nullable InputStream getBinaryStream(int column) throws SQLException {
    return delegate().getBinaryStream(column);
  }

  @Override
  public @Nullable InputStream getBinaryStream(String label) throws SQLException {
    return delegate().getBinaryStream(label);
  }

  @Override
  public @Nullable Blob getBlob(int column) throws SQLException {
    return delegate().getBlob(column);
  }

  @Override
  public @Nullable Blob getBlob(String label) throws SQLException {
    return delegate().getBlob(label);
  }

  @Override
  public boolean getBoolean(int column) throws SQLException {
    return delegate().getBoolean(column);
  }

  @Override
  public boolean getBoolean(String label) throws SQLException {
    return delegate().getBoolean(label);
  }

  @Override
  public byte getByte(int column) throws SQLException {
    return delegate().getByte(column);
  }

  @Override
  public byte getByte(String label) throws SQLException {
    return delegate().getByte(label);
  }

  @Override
  public byte @Nullable [] getBytes(int column) throws SQLException {
    return delegate().getBytes(column);
  }

  @Override
  public byte @Nullable [] getBytes(String label) throws SQLException {
    return delegate().getBytes(label);
  }

  @Override
  public @Nullable Reader getCharacterStream(int column) throws SQLException {
    return delegate().getCharacterStream(column);
  }

  @Override
  public @Nullable Reader getCharacterStream(String label) throws SQLException {
    return delegate().getCharacterStream(label);
  }

  @Override
  public @Nullable Clob getClob(int column) throws SQLException {
    return delegate().getClob(column);
  }

  @Override
  public @Nullable Clob getClob(String label) throws SQLException {
    return delegate().getClob(label);
  }

  @Override
  public int getConcurrency() throws SQLException {
    return delegate().getConcurrency();
  }

  @Override
  public @Nullable String getCursorName() throws SQLException {
    return delegate().getCursorName();
  }

  @Override
  public @Nullable Date getDate(int column) throws SQLException {
    return delegate().getDate(column);
  }

  @Override
  public @Nullable Date getDate(String label) throws SQLException {
    return delegate().getDate(label);
  }

  @Override
  public @Nullable Date getDate(int column, @Nullable Calendar calendar) throws SQLException {
    return delegate().getDate(column, calendar);
  }

  @Override
  public @Nullable Date getDate(String label, @Nullable Calendar calendar) throws SQLException {
    return delegate().getDate(label, calendar);
  }

  @Override
  public double getDouble(int column) throws SQLException {
    return delegate().getDouble(column);
  }

  @Override
  public double getDouble(String label) throws SQLException {
    return delegate().getDouble(label);
  }

  @Override
  public int getFetchDirection() throws SQLException {
    return delegate().getFetchDirection();
  }

  @Override
  public int getFetchSize() throws SQLException {
    return delegate().getFetchSize();
  }

  @Override
  public float getFloat(int column) throws SQLException {
    return delegate().getFloat(column);
  }

  @Override
  public float getFloat(String label) throws SQLException {
    return delegate().getFloat(label);
  }

  @Override
  public int getHoldability() throws SQLException {
    return delegate().getHoldability();
  }

  @Override
  public int getInt(int column) throws SQLException {
    return delegate().getInt(column);
  }

  @Override
  public int getInt(String label) throws SQLException {
    return delegate().getInt(label);
  }

  @Override
  public long getLong(int column) throws SQLException {
    return delegate().getLong(column);
  }

  @Override
  public long getLong(String label) throws SQLException {
    return delegate().getLong(label);
  }

  @Override
  public ResultSetMetaData getMetaData() throws SQLException {
    return delegate().getMetaData();
  }

  @Override
  public @Nullable Reader getNCharacterStream(int column) throws SQLException {
    return delegate().getNCharacterStream(column);
  }

  @Override
  public @Nullable Reader getNCharacterStream(String label) throws SQLException {
    return delegate().getNCharacterStream(label);
  }

  @Override
  public @Nullable NClob getNClob(int column) throws SQLException {
    return delegate().getNClob(column);
  }

  @Override
  public @Nullable NClob getNClob(String label) throws SQLException {
    return delegate().getNClob(label);
  }

  @Override
  public @Nullable String getNString(int column) throws SQLException {
    return delegate().getNString(column);
  }

  @Override
  public @Nullable String getNString(String label) throws SQLException {
    return delegate().getNString(label);
  }

  @Override
  public @Nullable Ref getRef(int column) throws SQLException {
    return delegate().getRef(column);
  }

  @Override
  public @Nullable Ref getRef(String label) throws SQLException {
    return delegate().getRef(label);
  }

  @Override
  public int getRow() throws SQLException {
    return delegate().getRow();
  }

  @Override
  public @Nullable RowId getRowId(int column) throws SQLException {
    return delegate().getRowId(column);
  }

  @Override
  public @Nullable RowId getRowId(String label) throws SQLException {
    return delegate().getRowId(label);
  }

  @Override
  public @Nullable SQLXML getSQLXML(int column) throws SQLException {
    return delegate().getSQLXML(column);
  }

  @Override
  public @Nullable SQLXML getSQLXML(String label) throws SQLException {
    return delegate().getSQLXML(label);
  }

  @Override
  public short getShort(int column) throws SQLException {
    return delegate().getShort(column);
  }

  @Override
  public short getShort(String label) throws SQLException {
    return delegate().getShort(label);
  }

  @Override
  public @Nullable String getString(int column) throws SQLException {
    return delegate().getString(column);
  }

  @Override
  public @Nullable String getString(String label) throws SQLException {
    return delegate().getString(label);
  }

  @Override
  public @Nullable Time getTime(int column) throws SQLException {
    return delegate().getTime(column);
  }

  @Override
  public @Nullable Time getTime(String label) throws SQLException {
    return delegate().getTime(label);
  }

  @Override
  public @Nullable Time getTime(int column, @Nullable Calendar calendar) throws SQLException {
    return delegate().getTime(column, calendar);
  }

  @Override
  public @Nullable Time getTime(String label, @Nullable Calendar calendar) throws SQLException {
    return delegate().getTime(label, calendar);
  }

  @Override
  public @Nullable Timestamp getTimestamp(int column) throws SQLException {
    return delegate().getTimestamp(column);
  }

  @Override
  public @Nullable Timestamp getTimestamp(String label) throws SQLException {
    return delegate().getTimestamp(label);
  }

  @Override
  public @Nullable Timestamp getTimestamp(int column, @Nullable Calendar calendar)
      throws SQLException {
    return delegate().getTimestamp(column, calendar);
  }

  @Override
  public @Nullable Timestamp getTimestamp(String label, @Nullable Calendar calendar)
      throws SQLException {
    return delegate().getTimestamp(label, calendar);
  }

  @Override
  public int getType() throws SQLException {
    return delegate().getType();
  }

  @Override
  public @Nullable URL getURL(int column) throws SQLException {
    return delegate().getURL(column);
  }

  @Override
  public @Nullable URL getURL(String label) throws SQLException {
    return delegate().getURL(label);
  }

  @SuppressWarnings("deprecation")
  @Override
  public @Nullable InputStream getUnicodeStream(int column) throws SQLException {
    return delegate().getUnicodeStream(column);
  }

  @SuppressWarnings("deprecation")
  @Override
  public @Nullable InputStream getUnicodeStream(String label) throws SQLException {
    return delegate().getUnicodeStream(label);
  }

  @Override
  public @Nullable SQLWarning getWarnings() throws SQLException {
    return delegate().getWarnings();
  }

  @Override
  public boolean isAfterLast() throws SQLException {
    return delegate().isAfterLast();
  }

  @Override
  public boolean isBeforeFirst() throws SQLException {
    return delegate().isBeforeFirst();
  }

  @Override
  public boolean isClosed() throws SQLException {
    return delegate().isClosed();
  }

  @Override
  public boolean isFirst() throws SQLException {
    return delegate().isFirst();
  }

  @Override
  public boolean isLast() throws SQLException {
    return delegate().isLast();
  }

  @Override
  public boolean last() throws SQLException {
    return delegate().last();
  }

  @Override
  public void moveToCurrentRow() throws SQLException {
    delegate().moveToCurrentRow();
  }

  @Override
  public void moveToInsertRow() throws SQLException {
    delegate().moveToInsertRow();
  }

  @Override
  public boolean previous() throws SQLException {
    return delegate().previous();
  }

  @Override
  public boolean relative(int rows) throws SQLException {
    return delegate().relative(rows);
  }

  @Override
  public boolean rowDeleted() throws SQLException {
    return delegate().rowDeleted();
  }

  @Override
  public boolean rowInserted() throws SQLException {
    return delegate().rowInserted();
  }

  @Override
  public boolean rowUpdated() throws SQLException {
    return delegate().rowUpdated();
  }

  @Override
  public void setFetchDirection(int direction) throws SQLException {
    delegate().setFetchDirection(direction);
  }

  @Override
  public void setFetchSize(int rows) throws SQLException {
    delegate().setFetchSize(rows);
  }

  @Override
  public void updateArray(int column, @Nullable Array value) throws SQLException {
    delegate().updateArray(column, value);
  }

  @Override
  public void updateArray(String label, @Nullable Array value) throws SQLException {
    delegate().updateArray(label, value);
  }

  @Override
  public void updateAsciiStream(int column, @Nullable InputStream value) throws SQLException {
    delegate().updateAsciiStream(column, value);
  }

  @Override
  public void updateAsciiStream(String label, @Nullable InputStream value) throws SQLException {
    delegate().updateAsciiStream(label, value);
  }

  @Override
  public void updateAsciiStream(int column, @Nullable InputStream value, int length)
      throws SQLException {
    delegate().updateAsciiStream(column, value, length);
  }

  @Override
  public void updateAsciiStream(int column, @Nullable InputStream value, long length)
      throws SQLException {
    delegate().updateAsciiStream(column, value, length);
  }

  @Override
  public void updateAsciiStream(String label, @Nullable InputStream value, int length)
      throws SQLException {
    delegate().updateAsciiStream(label, value, length);
  }

  @Override
  public void updateAsciiStream(String label, @Nullable InputStream value, long length)
      throws SQLException {
    delegate().updateAsciiStream(label, value, length);
  }

  @Override
  public void updateBigDecimal(int column, @Nullable BigDecimal value) throws SQLException {
    delegate().updateBigDecimal(column, value);
  }

  @Override
  public void updateBigDecimal(String label, @Nullable BigDecimal value) throws SQLException {
    delegate().updateBigDecimal(label, value);
  }

  @Override
  public void updateBinaryStream(int column, @Nullable InputStream value) throws SQLException {
    delegate().updateBinaryStream(column, value);
  }

  @Override
  public void updateBinaryStream(String label, @Nullable InputStream value) throws SQLException {
    delegate().updateBinaryStream(label, value);
  }

  @Override
  public void updateBinaryStream(int column, @Nullable InputStream value, int length)
      throws SQLException {
    delegate().updateBinaryStream(column, value, length);
  }

  @Override
  public void updateBinaryStream(int column, @Nullable InputStream value, long length)
      throws SQLException {
    delegate().updateBinaryStream(column, value, length);
  }

  @Override
  public void updateBinaryStream(String label, @Nullable InputStream value, int length)
      throws SQLException {
    delegate().updateBinaryStream(label, value, length);
  }

  @Override
  public void updateBinaryStream(String label, @Nullable InputStream value, long length)
      throws SQLException {
    delegate().updateBinaryStream(label, value, length);
  }

  @Override
  public void updateBlob(int column, @Nullable InputStream value) throws SQLException {
    delegate().updateBlob(column, value);
  }

  @Override
  public void updateBlob(int column, @Nullable Blob value) throws SQLException {
    delegate().updateBlob(column, value);
  }

  @Override
  public void updateBlob(String label, @Nullable InputStream value) throws SQLException {
    delegate().updateBlob(label, value);
  }

  @Override
  public void updateBlob(String label, @Nullable Blob value) throws SQLException {
    delegate().updateBlob(label, value);
  }

  @Override
  public void updateBlob(int column, @Nullable InputStream value, long length) throws SQLException {
    delegate().updateBlob(column, value, length);
  }

  @Override
  public void updateBlob(String label, @Nullable InputStream value, long length)
      throws SQLException {
    delegate().updateBlob(label, value, length);
  }

  @Override
  public void updateBoolean(int column, boolean value) throws SQLException {
    delegate().updateBoolean(column, value);
  }

  @Override
  public void updateBoolean(String label, boolean value) throws SQLException {
    delegate().updateBoolean(label, value);
  }

  @Override
  public void updateByte(int column, byte value) throws SQLException {
    delegate().updateByte(column, value);
  }

  @Override
  public void updateByte(String label, byte value) throws SQLException {
    delegate().updateByte(label, value);
  }

  @Override
  public void updateBytes(int column, byte @Nullable [] value) throws SQLException {
    delegate().updateBytes(column, value);
  }

  @Override
  public void updateBytes(String label, byte @Nullable [] value) throws SQLException {
    delegate().updateBytes(label, value);
  }

  @Override
  public void updateCharacterStream(int column, @Nullable Reader value) throws SQLException {
    delegate().updateCharacterStream(column, value);
  }

  @Override
  public void updateCharacterStream(String label, @Nullable Reader value) throws SQLException {
    delegate().updateCharacterStream(label, value);
  }

  @Override
  public void updateCharacterStream(int column, @Nullable Reader value, int length)
      throws SQLException {
    delegate().updateCharacterStream(column, value, length);
  }

  @Override
  public void updateCharacterStream(int column, @Nullable Reader value, long length)
      throws SQLException {
    delegate().updateCharacterStream(column, value, length);
  }

  @Override
  public void updateCharacterStream(String label, @Nullable Reader value, int length)
      throws SQLException {
    delegate().updateCharacterStream(label, value, length);
  }

  @Override
  public void updateCharacterStream(String label, @Nullable Reader value, long length)
      throws SQLException {
    delegate().updateCharacterStream(label, value, length);
  }

  @Override
  public void updateClob(int column, @Nullable Reader value) throws SQLException {
    delegate().updateClob(column, value);
  }

  @Override
  public void updateClob(int column, @Nullable Clob value) throws SQLException {
    delegate().updateClob(column, value);
  }

  @Override
  public void updateClob(String label, @Nullable Reader value) throws SQLException {
    delegate().updateClob(label, value);
  }

  @Override
  public void updateClob(String label, @Nullable Clob value) throws SQLException {
    delegate().updateClob(label, value);
  }

  @Override
  public void updateClob(int column, @Nullable Reader value, long length) throws SQLException {
    delegate().updateClob(column, value, length);
  }

  @Override
  public void updateClob(String label, @Nullable Reader value, long length) throws SQLException {
    delegate().updateClob(label, value, length);
  }

  @Override
  public void updateDate(int column, @Nullable Date value) throws SQLException {
    delegate().updateDate(column, value);
  }

  @Override
  public void updateDate(String label, @Nullable Date value) throws SQLException {
    delegate().updateDate(label, value);
  }

  @Override
  public void updateDouble(int column, double value) throws SQLException {
    delegate().updateDouble(column, value);
  }

  @Override
  public void updateDouble(String label, double value) throws SQLException {
    delegate().updateDouble(label, value);
  }

  @Override
  public void updateFloat(int column, float value) throws SQLException {
    delegate().updateFloat(column, value);
  }

  @Override
  public void updateFloat(String label, float value) throws SQLException {
    delegate().updateFloat(label, value);
  }

  @Override
  public void updateInt(int column, int value) throws SQLException {
    delegate().updateInt(column, value);
  }

  @Override
  public void updateInt(String label, int value) throws SQLException {
    delegate().updateInt(label, value);
  }

  @Override
  public void updateLong(int column, long value) throws SQLException {
    delegate().updateLong(column, value);
  }

  @Override
  public void updateLong(String label, long value) throws SQLException {
    delegate().updateLong(label, value);
  }

  @Override
  public void updateNCharacterStream(int column, @Nullable Reader value) throws SQLException {
    delegate().updateNCharacterStream(column, value);
  }

  @Override
  public void updateNCharacterStream(String label, @Nullable Reader value) throws SQLException {
    delegate().updateNCharacterStream(label, value);
  }

  @Override
  public void updateNCharacterStream(int column, @Nullable Reader value, long length)
      throws SQLException {
    delegate().updateNCharacterStream(column, value, length);
  }

  @Override
  public void updateNCharacterStream(String label, @Nullable Reader value, long length)
      throws SQLException {
    delegate().updateNCharacterStream(label, value, length);
  }

  @Override
  public void updateNClob(int column, @Nullable Reader value) throws SQLException {
    delegate().updateNClob(column, value);
  }

  @Override
  public void updateNClob(int column, @Nullable NClob value) throws SQLException {
    delegate().updateNClob(column, value);
  }

  @Override
  public void updateNClob(String label, @Nullable Reader value) throws SQLException {
    delegate().updateNClob(label, value);
  }

  @Override
  public void updateNClob(String label, @Nullable NClob value) throws SQLException {
    delegate().updateNClob(label, value);
  }

  @Override
  public void updateNClob(int column, @Nullable Reader value, long length) throws SQLException {
    delegate().updateNClob(column, value, length);
  }

  @Override
  public void updateNClob(String label, @Nullable Reader value, long length) throws SQLException {
    delegate().updateNClob(label, value, length);
  }

  @Override
  public void updateNString(int column, @Nullable String value) throws SQLException {
    delegate().updateNString(column, value);
  }

  @Override
  public void updateNString(String label, @Nullable String value) throws SQLException {
    delegate().updateNString(label, value);
  }

  @Override
  public void updateNull(int column) throws SQLException {
    delegate().updateNull(column);
  }

  @Override
  public void updateNull(String label) throws SQLException {
    delegate().updateNull(label);
  }

  @Override
  public void updateObject(int column, @Nullable Object value) throws SQLException {
    delegate().updateObject(column, value);
  }

  @Override
  public void updateObject(String label, @Nullable Object value) throws SQLException {
    delegate().updateObject(label, value);
  }

  @Override
  public void updateObject(int column, @Nullable Object value, int scale) throws SQLException {
    delegate().updateObject(column, value, scale);
  }

  @Override
  public void updateObject(String label, @Nullable Object value, int scale) throws SQLException {
    delegate().updateObject(label, value, scale);
  }

  @Override
  public void updateObject(int column, @Nullable Object value, SQLType sqlType)
      throws SQLException {
    delegate().updateObject(column, value, sqlType);
  }

  @Override
  public void updateObject(String label, @Nullable Object value, SQLType sqlType)
      throws SQLException {
    delegate().updateObject(label, value, sqlType);
  }

  @Override
  public void updateObject(int column, @Nullable Object value, SQLType sqlType, int scale)
      throws SQLException {
    delegate().updateObject(column, value, sqlType, scale);
  }

  @Override
  public void updateObject(String label, @Nullable Object value, SQLType sqlType, int scale)
      throws SQLException {
    delegate().updateObject(label, value, sqlType, scale);
  }

  @Override
  public void updateRef(int column, @Nullable Ref value) throws SQLException {
    delegate().updateRef(column, value);
  }

  @Override
  public void updateRef(String label, @Nullable Ref value) throws SQLException {
    delegate().updateRef(label, value);
  }

  @Override
  public void updateRowId(int column, @Nullable RowId value) throws SQLException {
    delegate().updateRowId(column, value);
  }

  @Override
  public void updateRowId(String label, @Nullable RowId value) throws SQLException {
    delegate().updateRowId(label, value);
  }

  @Override
  public void updateSQLXML(int column, @Nullable SQLXML value) throws SQLException {
    delegate().updateSQLXML(column, value);
  }

  @Override
  public void updateSQLXML(String label, @Nullable SQLXML value) throws SQLException {
    delegate().updateSQLXML(label, value);
  }

  @Override
  public void updateShort(int column, short value) throws SQLException {
    delegate().updateShort(column, value);
  }

  @Override
  public void updateShort(String label, short value) throws SQLException {
    delegate().updateShort(label, value);
  }

  @Override
  public void updateString(int column, @Nullable String value) throws SQLException {
    delegate().updateString(column, value);
  }

  @Override
  public void updateString(String label, @Nullable String value) throws SQLException {
    delegate().updateString(label, value);
  }

  @Override
  public void updateTime(int column, @Nullable Time value) throws SQLException {
    delegate().updateTime(column, value);
  }

  @Override
  public void updateTime(String label, @Nullable Time value) throws SQLException {
    delegate().updateTime(label, value);
  }

  @Override
  public void updateTimestamp(int column, @Nullable Timestamp value) throws SQLException {
    delegate().updateTimestamp(column, value);
  }

  @Override
  public void updateTimestamp(String label, @Nullable Timestamp value) throws SQLException {
    delegate().updateTimestamp(label, value);
  }

  @Override
  public boolean wasNull() throws SQLException {
    return delegate().wasNull();
  }

  @Override
  public String toString() {
    return delegate().toString();
  }
}
