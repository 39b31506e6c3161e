package dev.lockstep.internal.jdbc;

import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.StatementSpec;
import java.sql.CallableStatement;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A callable statement. It has named and OUT parameters, so it is never ordered or replayed. */
final class LockstepCallableStatement extends ForwardingCallableStatement {
  LockstepCallableStatement(
      LockstepConnection connection, CallableStatement callable, StatementSpec spec, String sql) {
    super(connection, callable, spec, Set.of(Call.Flag.OPAQUE), sql);
  }

  @Override
  public @Nullable Object getObject(int index) throws SQLException {
    return connection.wrapValue(callable.getObject(index));
  }

  @Override
  public @Nullable Object getObject(String name) throws SQLException {
    return connection.wrapValue(callable.getObject(name));
  }

  @Override
  public <T> @Nullable T getObject(int index, Class<T> type) throws SQLException {
    return connection.wrapValue(callable.getObject(index, type), type);
  }

  @Override
  public @Nullable Object getObject(int index, Map<String, Class<?>> types) throws SQLException {
    return connection.wrapValue(callable.getObject(index, types));
  }

  @Override
  public <T> @Nullable T getObject(String name, Class<T> type) throws SQLException {
    return connection.wrapValue(callable.getObject(name, type), type);
  }

  @Override
  public @Nullable Object getObject(String name, Map<String, Class<?>> types) throws SQLException {
    return connection.wrapValue(callable.getObject(name, types));
  }
}
