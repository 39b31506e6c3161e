package dev.lockstep.internal.query;

import java.sql.PreparedStatement;
import java.sql.SQLException;

/** A value that knows how to bind itself. */
@FunctionalInterface
public interface Parameter {
  void bind(PreparedStatement statement, int index) throws SQLException;
}
