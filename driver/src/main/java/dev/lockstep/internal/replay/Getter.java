package dev.lockstep.internal.replay;

import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * A method of a result set that shows the application something. It must capture nothing, so that
 * the same call is the same object on every row.
 */
@FunctionalInterface
public interface Getter<A, B, T> {
  /** Stands for an argument that the method does not have. */
  Object NONE = new Object();

  @Nullable T get(ResultSet results, A first, B second) throws SQLException;

  /** A getter of a whole number: the commonest kind, and worth sparing the boxing. */
  @FunctionalInterface
  interface OfLong<A> extends Getter<A, Object, Long> {
    long getLong(ResultSet results, A column) throws SQLException;

    @Override
    default Long get(ResultSet results, A column, Object none) throws SQLException {
      return getLong(results, column);
    }
  }
}
