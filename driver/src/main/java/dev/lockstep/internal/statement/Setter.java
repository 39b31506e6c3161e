package dev.lockstep.internal.statement;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The setter that the application called, with all but the index and the value fixed. */
@FunctionalInterface
public interface Setter<T> {
  void set(PreparedStatement statement, int index, @Nullable T value) throws SQLException;
}
