package dev.lockstep.internal.jdbc;

import dev.lockstep.internal.trace.FetchedRows;
import dev.lockstep.internal.transaction.Refusal;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A result set that leads back to Lockstep's statement, and is otherwise the vendor's. */
class LockstepResultSet extends ForwardingResultSet {
  final LockstepConnection connection;
  final ResultSet original;

  /**
   * Told of each value that the application takes and that may be a key; null once it has enough.
   */
  @Nullable FetchedRows fetched;

  private @Nullable LockstepStatement statement;

  /** The statement is null for a result set that no statement of the application's made. */
  LockstepResultSet(
      LockstepConnection connection, @Nullable LockstepStatement statement, ResultSet original) {
    this.connection = connection;
    this.statement = statement;
    this.original = original;
  }

  @Override
  ResultSet delegate() {
    return original;
  }

  @Override
  public @Nullable Statement getStatement() throws SQLException {
    Statement vendors = original.getStatement();
    if (statement == null && vendors != null) {
      statement = connection.wrap(vendors);
    }
    return statement;
  }

  @Override
  public boolean next() throws SQLException {
    try {
      return moved(original.next());
    } catch (SQLException e) {
      if (statement != null) {
        statement.fetchFailed(e);
      }
      throw e;
    }
  }

  @Override
  public void close() throws SQLException {
    try {
      original.close();
    } catch (SQLException e) {
      // Closing drains a streamed result, and may be the first to hear of a deadlock.
      connection.session.failed();
      throw e;
    }
    if (statement != null) {
      statement.resultClosed(this);
    }
  }

  @Override
  public void updateRow() throws SQLException {
    writable().updateRow();
  }

  @Override
  public void insertRow() throws SQLException {
    writable().insertRow();
  }

  @Override
  public void deleteRow() throws SQLException {
    writable().deleteRow();
  }

  @Override
  public void refreshRow() throws SQLException {
    writable().refreshRow();
  }

  @Override
  public <T> T unwrap(Class<T> type) throws SQLException {
    return Unwrapping.unwrap(
        this, delegate(), type, statement == null ? connection::unwrapped : statement::unwrapped);
  }

  @Override
  public boolean isWrapperFor(Class<?> type) throws SQLException {
    return Unwrapping.isWrapperFor(this, delegate(), type);
  }

  @Override
  public @Nullable Object getObject(int column) throws SQLException {
    return connection.wrapValue(saw(column, delegate().getObject(column)));
  }

  @Override
  public @Nullable Object getObject(String label) throws SQLException {
    return connection.wrapValue(saw(label, delegate().getObject(label)));
  }

  @Override
  public <T> @Nullable T getObject(int column, Class<T> type) throws SQLException {
    return connection.wrapValue(saw(column, delegate().getObject(column, type)), type);
  }

  @Override
  public @Nullable Object getObject(int column, Map<String, Class<?>> types) throws SQLException {
    return connection.wrapValue(delegate().getObject(column, types));
  }

  @Override
  public <T> @Nullable T getObject(String label, Class<T> type) throws SQLException {
    return connection.wrapValue(saw(label, delegate().getObject(label, type)), type);
  }

  @Override
  public @Nullable Object getObject(String label, Map<String, Class<?>> types) throws SQLException {
    return connection.wrapValue(delegate().getObject(label, types));
  }

  @Override
  public long getLong(int column) throws SQLException {
    long value = original.getLong(column);
    sawWhole(column, value);
    return value;
  }

  @Override
  public long getLong(String label) throws SQLException {
    long value = original.getLong(label);
    sawWhole(label, value);
    return value;
  }

  @Override
  public int getInt(int column) throws SQLException {
    int value = original.getInt(column);
    sawWhole(column, value);
    return value;
  }

  @Override
  public int getInt(String label) throws SQLException {
    int value = original.getInt(label);
    sawWhole(label, value);
    return value;
  }

  @Override
  public @Nullable String getString(int column) throws SQLException {
    return saw(column, original.getString(column));
  }

  @Override
  public @Nullable String getString(String label) throws SQLException {
    return saw(label, original.getString(label));
  }

  @Override
  public @Nullable BigDecimal getBigDecimal(int column) throws SQLException {
    return saw(column, original.getBigDecimal(column));
  }

  @Override
  public @Nullable BigDecimal getBigDecimal(String label) throws SQLException {
    return saw(label, original.getBigDecimal(label));
  }

  @Override
  public byte @Nullable [] getBytes(int column) throws SQLException {
    return saw(column, original.getBytes(column));
  }

  @Override
  public byte @Nullable [] getBytes(String label) throws SQLException {
    return saw(label, original.getBytes(label));
  }

  final boolean moved(boolean more) {
    if (more && fetched != null && !fetched.nextRow()) {
      fetched = null;
    }
    return more;
  }

  /** The column is a number or a label; anything else belongs to a method that reads no column. */
  final <T> @Nullable T saw(Object column, @Nullable T value) throws SQLException {
    FetchedRows rows = fetched;
    if (rows != null && (column instanceof Integer || column instanceof String)) {
      if (rows.add(column, value) && rows.needsNames && column instanceof Integer) {
        rows.add(original.getMetaData().getColumnName((Integer) column), value);
      }
    }
    return value;
  }

  final void sawWhole(Object column, long value) throws SQLException {
    if (fetched != null) {
      saw(column, value);
    }
  }

  /** The driver runs SQL of its own for these, perhaps in a later transaction than the query's. */
  private ResultSet writable() throws SQLException {
    connection.session.unseenWork(Refusal.UPDATABLE_RESULT);
    return delegate();
  }
}
