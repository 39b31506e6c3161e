package dev.lockstep.internal.transaction;

import dev.lockstep.internal.dialect.AdvisoryLocks;
import dev.lockstep.internal.log.Log;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Releases advisory locks while the connection is still on the session that holds them, where a
 * commit or a rollback through JDBC may move it to another. The transaction takes no more row locks
 * by then, so whoever gets its turn that little early cannot deadlock with it.
 */
public final class SessionLocks {
  private static final Log log = Log.of("gate");

  private final Transaction transaction;
  private @Nullable AdvisoryLocks held;

  SessionLocks(Transaction transaction) {
    this.transaction = transaction;
  }

  /** Notes that the session is about to be asked for one of these locks. */
  public void asking(AdvisoryLocks locks) {
    if (transaction.dialect().mayChangeSession()) {
      held = locks;
    }
  }

  /** For a transaction whose work is to stand. Throws a failure that may have cost it that work. */
  public void releaseOrFail() throws SQLException {
    AdvisoryLocks locks = held;
    if (locks != null) {
      transaction.quietly(() -> release(locks));
    }
  }

  /** For a transaction that has ended, or is about to be rolled back. */
  public void release() {
    // Galera may refuse the first try, to tell of an abort that no longer matters.
    for (int tries = 0; held != null && tries < 2; tries++) {
      try {
        release(held);
      } catch (SQLException e) {
        log.debug("Advisory locks could not be released: SQLState " + e.getSQLState());
      }
    }
  }

  private boolean release(AdvisoryLocks locks) throws SQLException {
    locks.releaseAll();
    held = null;
    return true;
  }
}
