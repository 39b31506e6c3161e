package dev.lockstep.internal.jdbc;

import dev.lockstep.internal.transaction.Refusal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A result set that leads back to Lockstep's statement, and is otherwise the vendor's. */
class LockstepResultSet extends ForwardingResultSet {
  final LockstepConnection connection;
  final ResultSet original;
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
      return original.next();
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
    return connection.wrapValue(delegate().getObject(column));
  }

  @Override
  public @Nullable Object getObject(String label) throws SQLException {
    return connection.wrapValue(delegate().getObject(label));
  }

  @Override
  public <T> @Nullable T getObject(int column, Class<T> type) throws SQLException {
    return connection.wrapValue(delegate().getObject(column, type), type);
  }

  @Override
  public @Nullable Object getObject(int column, Map<String, Class<?>> types) throws SQLException {
    return connection.wrapValue(delegate().getObject(column, types));
  }

  @Override
  public <T> @Nullable T getObject(String label, Class<T> type) throws SQLException {
    return connection.wrapValue(delegate().getObject(label, type), type);
  }

  @Override
  public @Nullable Object getObject(String label, Map<String, Class<?>> types) throws SQLException {
    return connection.wrapValue(delegate().getObject(label, types));
  }

  /** The driver runs SQL of its own for these, perhaps in a later transaction than the query's. */
  private ResultSet writable() throws SQLException {
    connection.session.unseenWork(Refusal.UPDATABLE_RESULT);
    return delegate();
  }
}
