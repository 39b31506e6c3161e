package dev.lockstep.internal.statement;

import java.sql.SQLException;
import java.sql.Statement;

/** A method that the application called on a statement, to be called on any like it. */
@FunctionalInterface
public interface Invocation<T> {
  T on(Statement statement) throws SQLException;
}
