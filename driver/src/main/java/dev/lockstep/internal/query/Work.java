package dev.lockstep.internal.query;

import java.sql.SQLException;

/** Work against the database that gives a result. */
@FunctionalInterface
public interface Work<T> {
  T run() throws SQLException;
}
