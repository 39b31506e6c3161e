package dev.lockstep.replay;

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
}
