package dev.lockstep.internal.statement;

import java.sql.SQLException;
import java.sql.Statement;

/** The {@code execute} method that the application called, to be called on any like statement. */
@FunctionalInterface
public interface Invocation {
  /** A prepared statement and a batch ignore the text. */
  Result on(Statement statement, String sql) throws SQLException;
}
