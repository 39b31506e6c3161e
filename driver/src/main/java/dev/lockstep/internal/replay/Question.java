package dev.lockstep.internal.replay;

import java.sql.SQLException;
import java.sql.Statement;

/** A method by which the application asks a statement about its last execution. */
@FunctionalInterface
public interface Question<T> {
  T on(Statement statement) throws SQLException;
}
