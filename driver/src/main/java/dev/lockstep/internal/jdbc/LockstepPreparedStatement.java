package dev.lockstep.internal.jdbc;

import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.sql.Script;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Entry;
import dev.lockstep.internal.statement.HeapAllowance;
import dev.lockstep.internal.statement.Result;
import dev.lockstep.internal.statement.Setter;
import dev.lockstep.internal.statement.SetterWith;
import dev.lockstep.internal.statement.StatementSpec;
import dev.lockstep.internal.statement.Value;
import dev.lockstep.internal.statement.Values;
import dev.lockstep.internal.transaction.Refusal;
import java.io.InputStream;
import java.io.Reader;
import java.math.BigDecimal;
import java.net.URL;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Date;
import java.sql.JDBCType;
import java.sql.NClob;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.Ref;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.RowId;
import java.sql.SQLException;
import java.sql.SQLType;
import java.sql.SQLXML;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.util.Calendar;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A prepared statement. Each setter keeps the value with the way to bind it again. It binds the
 * vendor's statement at once, so errors come when they always did.
 */
class LockstepPreparedStatement extends LockstepStatement implements PreparedStatement {
  private final String sql;
  private @Nullable Script script;
  private final Bindings bound = new Bindings();

  /** An array may be a key, which ordering needs whether or not there can be a replay. */
  private final HeapAllowance forArray = bound::reserve;

  private final HeapAllowance forStream =
      bytes -> bytes <= retryRoom() - bound.size() && bound.reserve(bytes);

  LockstepPreparedStatement(
      LockstepConnection connection,
      PreparedStatement prepared,
      StatementSpec spec,
      Set<Call.Flag> flags,
      String sql) {
    super(connection, prepared, spec, flags);
    this.sql = sql;
  }

  @Override
  public boolean execute() throws SQLException {
    return run(bindings(), false, (s, q) -> Result.of(((PreparedStatement) s).execute())).hasRows;
  }

  @Override
  public ResultSet executeQuery() throws SQLException {
    return query(bindings(), (s, q) -> Result.of(((PreparedStatement) s).executeQuery()));
  }

  @Override
  public int executeUpdate() throws SQLException {
    return (int)
        run(bindings(), false, (s, q) -> Result.of(((PreparedStatement) s).executeUpdate()))
            .counts[0];
  }

  @Override
  public long executeLargeUpdate() throws SQLException {
    return run(bindings(), false, (s, q) -> Result.of(((PreparedStatement) s).executeLargeUpdate()))
        .counts[0];
  }

  @Override
  public void addBatch() throws SQLException {
    Entry entry = bindings();
    // What a driver sends for an object that has changed since it was set is for it to say.
    boolean intact = !changed(entry);
    prepared().addBatch();
    added(entry, intact);
  }

  @Override
  public void clearParameters() throws SQLException {

    prepared().clearParameters();
    bound.clear();
  }

  @Override
  public @Nullable ResultSetMetaData getMetaData() throws SQLException {

    return session.watchLookup(prepared()::getMetaData);
  }

  @Override
  public ParameterMetaData getParameterMetaData() throws SQLException {

    return session.watch(prepared()::getParameterMetaData);
  }

  @Override
  public void setArray(int index, @Nullable Array value) throws SQLException {
    bind(index, Values.array(value, forArray, PreparedStatement::setArray));
  }

  @Override
  public void setAsciiStream(int index, @Nullable InputStream value) throws SQLException {
    bindBytes(index, value, Values.TO_END, PreparedStatement::setAsciiStream);
  }

  @Override
  public void setAsciiStream(int index, @Nullable InputStream value, int length)
      throws SQLException {
    bindBytes(index, value, length, (s, i, v) -> s.setAsciiStream(i, v, length));
  }

  @Override
  public void setAsciiStream(int index, @Nullable InputStream value, long length)
      throws SQLException {
    bindBytes(index, value, length, (s, i, v) -> s.setAsciiStream(i, v, length));
  }

  @Override
  public void setBigDecimal(int index, @Nullable BigDecimal value) throws SQLException {
    bind(index, Value.of(value, PreparedStatement::setBigDecimal));
  }

  @Override
  public void setBinaryStream(int index, @Nullable InputStream value) throws SQLException {
    bindBytes(index, value, Values.TO_END, PreparedStatement::setBinaryStream);
  }

  @Override
  public void setBinaryStream(int index, @Nullable InputStream value, int length)
      throws SQLException {
    bindBytes(index, value, length, (s, i, v) -> s.setBinaryStream(i, v, length));
  }

  @Override
  public void setBinaryStream(int index, @Nullable InputStream value, long length)
      throws SQLException {
    bindBytes(index, value, length, (s, i, v) -> s.setBinaryStream(i, v, length));
  }

  @Override
  public void setBlob(int index, @Nullable InputStream value) throws SQLException {
    bindBlob(index, value, Values.TO_END, PreparedStatement::setBlob);
  }

  @Override
  public void setBlob(int index, @Nullable Blob value) throws SQLException {
    if (!boundOnServer(index, value, PreparedStatement::setBlob)) {
      bind(index, Values.blob(value, forStream, PreparedStatement::setBlob));
    }
  }

  @Override
  public void setBlob(int index, @Nullable InputStream value, long length) throws SQLException {
    bindBlob(index, value, length, (s, i, v) -> s.setBlob(i, v, length));
  }

  @Override
  public void setBoolean(int index, boolean value) throws SQLException {
    bind(index, Value.of(value, PreparedStatement::setBoolean));
  }

  @Override
  public void setByte(int index, byte value) throws SQLException {
    bind(index, Value.of(value, PreparedStatement::setByte));
  }

  @Override
  public void setBytes(int index, byte @Nullable [] value) throws SQLException {
    bind(index, Values.copied(value, forArray, PreparedStatement::setBytes));
  }

  @Override
  public void setCharacterStream(int index, @Nullable Reader value) throws SQLException {
    bindText(index, value, Values.TO_END, PreparedStatement::setCharacterStream);
  }

  @Override
  public void setCharacterStream(int index, @Nullable Reader value, int length)
      throws SQLException {
    bindText(index, value, length, (s, i, v) -> s.setCharacterStream(i, v, length));
  }

  @Override
  public void setCharacterStream(int index, @Nullable Reader value, long length)
      throws SQLException {
    bindText(index, value, length, (s, i, v) -> s.setCharacterStream(i, v, length));
  }

  @Override
  public void setClob(int index, @Nullable Reader value) throws SQLException {
    bindClob(index, value, Values.TO_END, PreparedStatement::setClob);
  }

  @Override
  public void setClob(int index, @Nullable Clob value) throws SQLException {
    if (!boundOnServer(index, value, PreparedStatement::setClob)) {
      bind(index, Values.clob(value, forStream, PreparedStatement::setClob));
    }
  }

  @Override
  public void setClob(int index, @Nullable Reader value, long length) throws SQLException {
    bindClob(index, value, length, (s, i, v) -> s.setClob(i, v, length));
  }

  @Override
  public void setDate(int index, @Nullable Date value) throws SQLException {
    bind(index, Values.copied(value, PreparedStatement::setDate));
  }

  @Override
  public void setDate(int index, @Nullable Date value, @Nullable Calendar calendar)
      throws SQLException {
    bind(index, zoned(value, calendar, PreparedStatement::setDate));
  }

  @Override
  public void setDouble(int index, double value) throws SQLException {
    bind(index, Value.of(value, PreparedStatement::setDouble));
  }

  @Override
  public void setFloat(int index, float value) throws SQLException {
    bind(index, Value.of(value, PreparedStatement::setFloat));
  }

  @Override
  public void setInt(int index, int value) throws SQLException {
    bind(index, Value.of(value, PreparedStatement::setInt));
  }

  @Override
  public void setLong(int index, long value) throws SQLException {
    bind(index, Value.of(value, PreparedStatement::setLong));
  }

  @Override
  public void setNCharacterStream(int index, @Nullable Reader value) throws SQLException {
    bindText(index, value, Values.TO_END, PreparedStatement::setNCharacterStream);
  }

  @Override
  public void setNCharacterStream(int index, @Nullable Reader value, long length)
      throws SQLException {
    bindText(index, value, length, (s, i, v) -> s.setNCharacterStream(i, v, length));
  }

  @Override
  public void setNClob(int index, @Nullable Reader value) throws SQLException {
    bindClob(index, value, Values.TO_END, PreparedStatement::setNClob);
  }

  @Override
  public void setNClob(int index, @Nullable NClob value) throws SQLException {
    if (!boundOnServer(index, value, PreparedStatement::setNClob)) {
      bind(index, Values.clob(value, forStream, (s, i, v) -> s.setNClob(i, (NClob) v)));
    }
  }

  @Override
  public void setNClob(int index, @Nullable Reader value, long length) throws SQLException {
    bindClob(index, value, length, (s, i, v) -> s.setNClob(i, v, length));
  }

  @Override
  public void setNString(int index, @Nullable String value) throws SQLException {
    bind(index, Value.of(value, PreparedStatement::setNString));
  }

  @Override
  public void setNull(int index, int sqlType) throws SQLException {
    bind(index, Value.of(null, SetterWith.type(sqlType, -1, (s, i, v) -> s.setNull(i, sqlType))));
  }

  @Override
  public void setNull(int index, int sqlType, String typeName) throws SQLException {
    bind(index, Value.of(null, (s, i, v) -> s.setNull(i, sqlType, typeName)));
  }

  @Override
  public void setObject(int index, @Nullable Object value) throws SQLException {
    if (!isLob(value, Types.OTHER) || !boundOnServer(index, value, PreparedStatement::setObject)) {
      bind(index, Values.object(value, roomFor(value), PreparedStatement::setObject));
    }
  }

  @Override
  public void setObject(int index, @Nullable Object value, int sqlType) throws SQLException {
    bindObject(index, value, sqlType, -1, (s, i, v) -> s.setObject(i, v, sqlType));
  }

  @Override
  public void setObject(int index, @Nullable Object value, SQLType sqlType) throws SQLException {
    bindObject(index, value, code(sqlType), -1, (s, i, v) -> s.setObject(i, v, sqlType));
  }

  @Override
  public void setObject(int index, @Nullable Object value, int sqlType, int scale)
      throws SQLException {
    bindObject(index, value, sqlType, scale, (s, i, v) -> s.setObject(i, v, sqlType, scale));
  }

  @Override
  public void setObject(int index, @Nullable Object value, SQLType sqlType, int scale)
      throws SQLException {
    bindObject(index, value, code(sqlType), scale, (s, i, v) -> s.setObject(i, v, sqlType, scale));
  }

  @Override
  public void setRef(int index, @Nullable Ref value) throws SQLException {
    bind(index, Values.uncopied(value, PreparedStatement::setRef));
  }

  @Override
  public void setRowId(int index, @Nullable RowId value) throws SQLException {
    bind(index, Values.uncopied(value, PreparedStatement::setRowId));
  }

  @Override
  public void setSQLXML(int index, @Nullable SQLXML value) throws SQLException {
    bind(index, Values.uncopied(value, PreparedStatement::setSQLXML));
  }

  @Override
  public void setShort(int index, short value) throws SQLException {
    bind(index, Value.of(value, PreparedStatement::setShort));
  }

  @Override
  public void setString(int index, @Nullable String value) throws SQLException {
    bind(index, Value.of(value, PreparedStatement::setString));
  }

  @Override
  public void setTime(int index, @Nullable Time value) throws SQLException {
    bind(index, Values.copied(value, PreparedStatement::setTime));
  }

  @Override
  public void setTime(int index, @Nullable Time value, @Nullable Calendar calendar)
      throws SQLException {
    bind(index, zoned(value, calendar, PreparedStatement::setTime));
  }

  @Override
  public void setTimestamp(int index, @Nullable Timestamp value) throws SQLException {
    bind(index, Values.copied(value, PreparedStatement::setTimestamp));
  }

  @Override
  public void setTimestamp(int index, @Nullable Timestamp value, @Nullable Calendar calendar)
      throws SQLException {
    bind(index, zoned(value, calendar, PreparedStatement::setTimestamp));
  }

  @Override
  public void setURL(int index, @Nullable URL value) throws SQLException {
    bind(index, Value.of(value, PreparedStatement::setURL));
  }

  @SuppressWarnings("deprecation")
  @Override
  public void setUnicodeStream(int index, @Nullable InputStream value, int length)
      throws SQLException {
    bindBytes(index, value, length, (s, i, v) -> s.setUnicodeStream(i, v, length));
  }

  @Override
  Entry bindings() throws SQLException {
    if (script == null) {
      script = session.analyse(sql);
    }
    return new Entry(sql, script, bound.toArray());
  }

  @Override
  void letGo() {
    super.letGo();

    bound.clear();
  }

  private <T> Value zoned(
      @Nullable T value, @Nullable Calendar calendar, Values.ZonedSetter<T> setter)
      throws SQLException {
    return calendar != null && session.has(Trait.HOLDS_CALENDARS)
        ? Values.zonedLate(value, calendar, setter)
        : Values.zoned(value, calendar, setter);
  }

  private HeapAllowance roomFor(@Nullable Object value) {
    return value instanceof Array || (value != null && value.getClass().isArray())
        ? forArray
        : forStream;
  }

  private void bindBytes(
      int index, @Nullable InputStream value, long length, Setter<InputStream> setter)
      throws SQLException {
    bind(index, Values.bytes(value, length, forStream, setter));
  }

  private void bindText(int index, @Nullable Reader value, long length, Setter<Reader> setter)
      throws SQLException {
    bind(index, Values.text(value, length, forStream, setter));
  }

  private void bindBlob(
      int index, @Nullable InputStream value, long length, Setter<InputStream> setter)
      throws SQLException {
    if (!boundOnServer(index, value, setter)) {
      bindBytes(index, value, length, setter);
    }
  }

  private void bindClob(int index, @Nullable Reader value, long length, Setter<Reader> setter)
      throws SQLException {
    if (!boundOnServer(index, value, setter)) {
      bindText(index, value, length, setter);
    }
  }

  private void bindObject(
      int index, @Nullable Object value, int sqlType, int scale, Setter<Object> setter)
      throws SQLException {
    if (!isLob(value, sqlType) || !boundOnServer(index, value, setter)) {
      Setter<Object> typed = SetterWith.type(sqlType, scale, setter);
      bind(index, Values.object(value, sqlType, scale, roomFor(value), typed));
    }
  }

  private PreparedStatement prepared() {
    return (PreparedStatement) delegate;
  }

  private void bind(int index, Value value) throws SQLException {
    try {
      SQLException failure = value.readFailure();
      if (failure != null) {
        session.checkHarmless(failure);
      }
      value.bindFirst(prepared(), index);
      bound.set(index, value);
    } finally {
      bound.settle();
    }
  }

  /** On PostgreSQL, setting a LOB writes it to the server, in the transaction, there and then. */
  private <T> boolean boundOnServer(int index, @Nullable T lob, Setter<T> setter)
      throws SQLException {
    boolean onServer = lob != null && session.has(Trait.LARGE_OBJECTS);
    if (onServer) {
      session.unseenWork(Refusal.UNCOPYABLE_VALUE);
      bind(index, Values.uncopied(lob, setter));
    }
    return onServer;
  }

  private static boolean isLob(@Nullable Object value, int sqlType) {
    return value instanceof Blob
        || value instanceof Clob
        || sqlType == Types.BLOB
        || sqlType == Types.CLOB
        || sqlType == Types.NCLOB;
  }

  /** A vendor's own type is one that Lockstep knows nothing of. */
  private static int code(SQLType sqlType) {
    return sqlType instanceof JDBCType ? sqlType.getVendorTypeNumber() : Types.JAVA_OBJECT;
  }
}
