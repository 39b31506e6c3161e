package dev.lockstep.internal.dialect;

import dev.lockstep.internal.query.Work;
import java.sql.SQLException;

/** Runs work and then a clean-up, whose own failure must not hide the work's. */
@FunctionalInterface
public interface Cleanup {
  void run() throws SQLException;

  static <T> T after(Work<T> work, Cleanup cleanup) throws SQLException {
    T result;
    try {
      result = work.run();
    } catch (SQLException | RuntimeException e) {
      try {
        cleanup.run();
      } catch (SQLException alsoFailed) {
        e.addSuppressed(alsoFailed);
      }
      throw e;
    }
    cleanup.run();
    return result;
  }
}
