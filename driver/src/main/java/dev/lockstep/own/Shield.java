package dev.lockstep.own;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Keeps a failure of Lockstep's own queries from the application and from its transaction. */
public interface Shield {
  /**
   * Returns the work's result, or null if it failed by its own fault. Failures that the
   * application's statement would have met too, such as a deadlock or a timeout, are thrown, and so
   * is any that may have cost the transaction.
   */
  <T> @Nullable T quietly(Lookup<T> work) throws SQLException;
}
