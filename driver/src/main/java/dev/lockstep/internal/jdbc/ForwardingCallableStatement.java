package dev.lockstep.internal.jdbc;

import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.StatementSpec;
import java.io.InputStream;
import java.io.Reader;
import java.math.BigDecimal;
import java.net.URL;
import java.sql.Array;
import java.sql.Blob;
import java.sql.CallableStatement;
import java.sql.Clob;
import java.sql.Date;
import java.sql.NClob;
import java.sql.Ref;
import java.sql.RowId;
import java.sql.SQLException;
import java.sql.SQLType;
import java.sql.SQLXML;
import java.sql.Time;
import java.sql.Timestamp;
import java.util.Calendar;
import java.util.Set;
import org.jspecify.annotations.Nullable;

abstract class ForwardingCallableStatement extends LockstepPreparedStatement
    implements CallableStatement {
  final CallableStatement callable;

  ForwardingCallableStatement(
      LockstepConnection connection,
      CallableStatement callable,
      StatementSpec spec,
      Set<Call.Flag> flags,
      String sql) {
    super(connection, callable, spec, flags, sql);
    this.callable = callable;
  }

  @Override
  public @Nullable Array getArray(int index) throws SQLException {
    return callable.getArray(index);
  }

  @Override
  public @Nullable Array getArray(String name) throws SQLException {
    return callable.getArray(name);
  }

  @Override
  public @Nullable BigDecimal getBigDecimal(int index) throws SQLException {
    return callable.getBigDecimal(index);
  }

  @Override
  public @Nullable BigDecimal getBigDecimal(String name) throws SQLException {
    return callable.getBigDecimal(name);
  }

  @SuppressWarnings("deprecation")
  @Override
  public @Nullable BigDecimal getBigDecimal(int index, int scale) throws SQLException {
    return callable.getBigDecimal(index, scale);
  }

  @Override
  public @Nullable Blob getBlob(int index) throws SQLException {
    return callable.getBlob(index);
  }

  @Override
  public @Nullable Blob getBlob(String name) throws SQLException {
    return callable.getBlob(name);
  }

  @Override
  public boolean getBoolean(int index) throws SQLException {
    return callable.getBoolean(index);
  }

  @Override
  public boolean getBoolean(String name) throws SQLException {
    return callable.getBoolean(name);
  }

  @Override
  public byte getByte(int index) throws SQLException {
    return callable.getByte(index);
  }

  @Override
  public byte getByte(String name) throws SQLException {
    return callable.getByte(name);
  }

  @Override
  public byte @Nullable [] getBytes(int index) throws SQLException {
    return callable.getBytes(index);
  }

  @Override
  public byte @Nullable [] getBytes(String name) throws SQLException {
    return callable.getBytes(name);
  }

  @Override
  public @Nullable Reader getCharacterStream(int index) throws SQLException {
    return callable.getCharacterStream(index);
  }

  @Override
  public @Nullable Reader getCharacterStream(String name) throws SQLException {
    return callable.getCharacterStream(name);
  }

  @Override
  public @Nullable Clob getClob(int index) throws SQLException {
    return callable.getClob(index);
  }

  @Override
  public @Nullable Clob getClob(String name) throws SQLException {
    return callable.getClob(name);
  }

  @Override
  public @Nullable Date getDate(int index) throws SQLException {
    return callable.getDate(index);
  }

  @Override
  public @Nullable Date getDate(String name) throws SQLException {
    return callable.getDate(name);
  }

  @Override
  public @Nullable Date getDate(int index, @Nullable Calendar calendar) throws SQLException {
    return callable.getDate(index, calendar);
  }

  @Override
  public @Nullable Date getDate(String name, @Nullable Calendar calendar) throws SQLException {
    return callable.getDate(name, calendar);
  }

  @Override
  public double getDouble(int index) throws SQLException {
    return callable.getDouble(index);
  }

  @Override
  public double getDouble(String name) throws SQLException {
    return callable.getDouble(name);
  }

  @Override
  public float getFloat(int index) throws SQLException {
    return callable.getFloat(index);
  }

  @Override
  public float getFloat(String name) throws SQLException {
    return callable.getFloat(name);
  }

  @Override
  public int getInt(int index) throws SQLException {
    return callable.getInt(index);
  }

  @Override
  public int getInt(String name) throws SQLException {
    return callable.getInt(name);
  }

  @Override
  public long getLong(int index) throws SQLException {
    return callable.getLong(index);
  }

  @Override
  public long getLong(String name) throws SQLException {
    return callable.getLong(name);
  }

  @Override
  public @Nullable Reader getNCharacterStream(int index) throws SQLException {
    return callable.getNCharacterStream(index);
  }

  @Override
  public @Nullable Reader getNCharacterStream(String name) throws SQLException {
    return callable.getNCharacterStream(name);
  }

  @Override
  public @Nullable NClob getNClob(int index) throws SQLException {
    return callable.getNClob(index);
  }

  @Override
  public @Nullable NClob getNClob(String name) throws SQLException {
    return callable.getNClob(name);
  }

  @Override
  public @Nullable String getNString(int index) throws SQLException {
    return callable.getNString(index);
  }

  @Override
  public @Nullable String getNString(String name) throws SQLException {
    return callable.getNString(name);
  }

  @Override
  public @Nullable Ref getRef(int index) throws SQLException {
    return callable.getRef(index);
  }

  @Override
  public @Nullable Ref getRef(String name) throws SQLException {
    return callable.getRef(name);
  }

  @Override
  public @Nullable RowId getRowId(int index) throws SQLException {
    return callable.getRowId(index);
  }

  @Override
  public @Nullable RowId getRowId(String name) throws SQLException {
    return callable.getRowId(name);
  }

  @Override
  public @Nullable SQLXML getSQLXML(int index) throws SQLException {
    return callable.getSQLXML(index);
  }

  @Override
  public @Nullable SQLXML getSQLXML(String name) throws SQLException {
    return callable.getSQLXML(name);
  }

  @Override
  public short getShort(int index) throws SQLException {
    return callable.getShort(index);
  }

  @Override
  public short getShort(String name) throws SQLException {
    return callable.getShort(name);
  }

  @Override
  public @Nullable String getString(int index) throws SQLException {
    return callable.getString(index);
  }

  @Override
  public @Nullable String getString(String name) throws SQLException {
    return callable.getString(name);
  }

  @Override
  public @Nullable Time getTime(int index) throws SQLException {
    return callable.getTime(index);
  }

  @Override
  public @Nullable Time getTime(String name) throws SQLException {
    return callable.getTime(name);
  }

  @Override
  public @Nullable Time getTime(int index, @Nullable Calendar calendar) throws SQLException {
    return callable.getTime(index, calendar);
  }

  @Override
  public @Nullable Time getTime(String name, @Nullable Calendar calendar) throws SQLException {
    return callable.getTime(name, calendar);
  }

  @Override
  public @Nullable Timestamp getTimestamp(int index) throws SQLException {
    return callable.getTimestamp(index);
  }

  @Override
  public @Nullable Timestamp getTimestamp(String name) throws SQLException {
    return callable.getTimestamp(name);
  }

  @Override
  public @Nullable Timestamp getTimestamp(int index, @Nullable Calendar calendar)
      throws SQLException {
    return callable.getTimestamp(index, calendar);
  }

  @Override
  public @Nullable Timestamp getTimestamp(String name, @Nullable Calendar calendar)
      throws SQLException {
    return callable.getTimestamp(name, calendar);
  }

  @Override
  public @Nullable URL getURL(int index) throws SQLException {
    return callable.getURL(index);
  }

  @Override
  public @Nullable URL getURL(String name) throws SQLException {
    return callable.getURL(name);
  }

  @Override
  public void registerOutParameter(int index, int sqlType) throws SQLException {
    callable.registerOutParameter(index, sqlType);
  }

  @Override
  public void registerOutParameter(String name, int sqlType) throws SQLException {
    callable.registerOutParameter(name, sqlType);
  }

  @Override
  public void registerOutParameter(int index, SQLType sqlType) throws SQLException {
    callable.registerOutParameter(index, sqlType);
  }

  @Override
  public void registerOutParameter(String name, SQLType sqlType) throws SQLException {
    callable.registerOutParameter(name, sqlType);
  }

  @Override
  public void registerOutParameter(int index, int sqlType, int scale) throws SQLException {
    callable.registerOutParameter(index, sqlType, scale);
  }

  @Override
  public void registerOutParameter(int index, int sqlType, String typeName) throws SQLException {
    callable.registerOutParameter(index, sqlType, typeName);
  }

  @Override
  public void registerOutParameter(String name, int sqlType, int scale) throws SQLException {
    callable.registerOutParameter(name, sqlType, scale);
  }

  @Override
  public void registerOutParameter(String name, int sqlType, String typeName) throws SQLException {
    callable.registerOutParameter(name, sqlType, typeName);
  }

  @Override
  public void registerOutParameter(int index, SQLType sqlType, int scale) throws SQLException {
    callable.registerOutParameter(index, sqlType, scale);
  }

  @Override
  public void registerOutParameter(int index, SQLType sqlType, String typeName)
      throws SQLException {
    callable.registerOutParameter(index, sqlType, typeName);
  }

  @Override
  public void registerOutParameter(String name, SQLType sqlType, int scale) throws SQLException {
    callable.registerOutParameter(name, sqlType, scale);
  }

  @Override
  public void registerOutParameter(String name, SQLType sqlType, String typeName)
      throws SQLException {
    callable.registerOutParameter(name, sqlType, typeName);
  }

  @Override
  public void setAsciiStream(String name, @Nullable InputStream value) throws SQLException {
    callable.setAsciiStream(name, value);
  }

  @Override
  public void setAsciiStream(String name, @Nullable InputStream value, int length)
      throws SQLException {
    callable.setAsciiStream(name, value, length);
  }

  @Override
  public void setAsciiStream(String name, @Nullable InputStream value, long length)
      throws SQLException {
    callable.setAsciiStream(name, value, length);
  }

  @Override
  public void setBigDecimal(String name, @Nullable BigDecimal value) throws SQLException {
    callable.setBigDecimal(name, value);
  }

  @Override
  public void setBinaryStream(String name, @Nullable InputStream value) throws SQLException {
    callable.setBinaryStream(name, value);
  }

  @Override
  public void setBinaryStream(String name, @Nullable InputStream value, int length)
      throws SQLException {
    callable.setBinaryStream(name, value, length);
  }

  @Override
  public void setBinaryStream(String name, @Nullable InputStream value, long length)
      throws SQLException {
    callable.setBinaryStream(name, value, length);
  }

  @Override
  public void setBlob(String name, @Nullable InputStream value) throws SQLException {
    callable.setBlob(name, value);
  }

  @Override
  public void setBlob(String name, @Nullable Blob value) throws SQLException {
    callable.setBlob(name, value);
  }

  @Override
  public void setBlob(String name, @Nullable InputStream value, long length) throws SQLException {
    callable.setBlob(name, value, length);
  }

  @Override
  public void setBoolean(String name, boolean value) throws SQLException {
    callable.setBoolean(name, value);
  }

  @Override
  public void setByte(String name, byte value) throws SQLException {
    callable.setByte(name, value);
  }

  @Override
  public void setBytes(String name, byte @Nullable [] value) throws SQLException {
    callable.setBytes(name, value);
  }

  @Override
  public void setCharacterStream(String name, @Nullable Reader value) throws SQLException {
    callable.setCharacterStream(name, value);
  }

  @Override
  public void setCharacterStream(String name, @Nullable Reader value, int length)
      throws SQLException {
    callable.setCharacterStream(name, value, length);
  }

  @Override
  public void setCharacterStream(String name, @Nullable Reader value, long length)
      throws SQLException {
    callable.setCharacterStream(name, value, length);
  }

  @Override
  public void setClob(String name, @Nullable Reader value) throws SQLException {
    callable.setClob(name, value);
  }

  @Override
  public void setClob(String name, @Nullable Clob value) throws SQLException {
    callable.setClob(name, value);
  }

  @Override
  public void setClob(String name, @Nullable Reader value, long length) throws SQLException {
    callable.setClob(name, value, length);
  }

  @Override
  public void setDate(String name, @Nullable Date value) throws SQLException {
    callable.setDate(name, value);
  }

  @Override
  public void setDate(String name, @Nullable Date value, @Nullable Calendar calendar)
      throws SQLException {
    callable.setDate(name, value, calendar);
  }

  @Override
  public void setDouble(String name, double value) throws SQLException {
    callable.setDouble(name, value);
  }

  @Override
  public void setFloat(String name, float value) throws SQLException {
    callable.setFloat(name, value);
  }

  @Override
  public void setInt(String name, int value) throws SQLException {
    callable.setInt(name, value);
  }

  @Override
  public void setLong(String name, long value) throws SQLException {
    callable.setLong(name, value);
  }

  @Override
  public void setNCharacterStream(String name, @Nullable Reader value) throws SQLException {
    callable.setNCharacterStream(name, value);
  }

  @Override
  public void setNCharacterStream(String name, @Nullable Reader value, long length)
      throws SQLException {
    callable.setNCharacterStream(name, value, length);
  }

  @Override
  public void setNClob(String name, @Nullable Reader value) throws SQLException {
    callable.setNClob(name, value);
  }

  @Override
  public void setNClob(String name, @Nullable NClob value) throws SQLException {
    callable.setNClob(name, value);
  }

  @Override
  public void setNClob(String name, @Nullable Reader value, long length) throws SQLException {
    callable.setNClob(name, value, length);
  }

  @Override
  public void setNString(String name, @Nullable String value) throws SQLException {
    callable.setNString(name, value);
  }

  @Override
  public void setNull(String name, int sqlType) throws SQLException {
    callable.setNull(name, sqlType);
  }

  @Override
  public void setNull(String name, int sqlType, String typeName) throws SQLException {
    callable.setNull(name, sqlType, typeName);
  }

  @Override
  public void setObject(String name, @Nullable Object value) throws SQLException {
    callable.setObject(name, value);
  }

  @Override
  public void setObject(String name, @Nullable Object value, int sqlType) throws SQLException {
    callable.setObject(name, value, sqlType);
  }

  @Override
  public void setObject(String name, @Nullable Object value, SQLType sqlType) throws SQLException {
    callable.setObject(name, value, sqlType);
  }

  @Override
  public void setObject(String name, @Nullable Object value, int sqlType, int scale)
      throws SQLException {
    callable.setObject(name, value, sqlType, scale);
  }

  @Override
  public void setObject(String name, @Nullable Object value, SQLType sqlType, int scale)
      throws SQLException {
    callable.setObject(name, value, sqlType, scale);
  }

  @Override
  public void setRowId(String name, @Nullable RowId value) throws SQLException {
    callable.setRowId(name, value);
  }

  @Override
  public void setSQLXML(String name, @Nullable SQLXML value) throws SQLException {
    callable.setSQLXML(name, value);
  }

  @Override
  public void setShort(String name, short value) throws SQLException {
    callable.setShort(name, value);
  }

  @Override
  public void setString(String name, @Nullable String value) throws SQLException {
    callable.setString(name, value);
  }

  @Override
  public void setTime(String name, @Nullable Time value) throws SQLException {
    callable.setTime(name, value);
  }

  @Override
  public void setTime(String name, @Nullable Time value, @Nullable Calendar calendar)
      throws SQLException {
    callable.setTime(name, value, calendar);
  }

  @Override
  public void setTimestamp(String name, @Nullable Timestamp value) throws SQLException {
    callable.setTimestamp(name, value);
  }

  @Override
  public void setTimestamp(String name, @Nullable Timestamp value, @Nullable Calendar calendar)
      throws SQLException {
    callable.setTimestamp(name, value, calendar);
  }

  @Override
  public void setURL(String name, @Nullable URL value) throws SQLException {
    callable.setURL(name, value);
  }

  @Override
  public boolean wasNull() throws SQLException {
    return callable.wasNull();
  }
}
