package dev.lockstep.internal.statement;

import java.sql.SQLException;
import java.sql.Statement;

/** One stage of a call's way to the vendor's driver. */
@FunctionalInterface
public interface Stage {
  /**
   * Runs the call on the vendor's statement and returns what the vendor's method returns, with
   * batch counts as a {@code long[]}.
   *
   * @param loaded whether the statement already holds the call's values or batch
   */
  Object run(Call call, Statement statement, boolean loaded) throws SQLException;
}
