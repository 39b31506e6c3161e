package dev.lockstep.own;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Work against the database that gives a result. */
@FunctionalInterface
public interface Work<T extends @Nullable Object> {
  T run() throws SQLException;
}
