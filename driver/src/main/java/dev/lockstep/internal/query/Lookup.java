package dev.lockstep.internal.query;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Work against the database that may find nothing. */
@FunctionalInterface
public interface Lookup<T> {
  @Nullable T run() throws SQLException;
}
