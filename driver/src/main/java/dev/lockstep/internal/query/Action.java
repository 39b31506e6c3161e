package dev.lockstep.internal.query;

import java.sql.SQLException;

/** Work against the database that gives no result. */
@FunctionalInterface
public interface Action {
  void run() throws SQLException;
}
