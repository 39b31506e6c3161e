package dev.lockstep.internal.locking;

import dev.lockstep.internal.dialect.AdvisoryLocks;
import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.LockWait;
import dev.lockstep.internal.log.Log;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/** The part of a named lock that hosts share: the server's advisory lock, where it can be had. */
final class ServerNamedLocks {
  /** What came of asking for a lock. */
  enum Answer {
    /** It is now held; in autocommit, it was free. */
    GOT,
    BUSY,
    /** The server will not say, so the lock covers this process only. */
    NONE
  }

  private static final Log log = Log.of("gate");

  /** How long a server that refused advisory locks is not asked again. */
  private static final long REFUSAL_LASTS = TimeUnit.MINUTES.toNanos(1);

  private final Transaction transaction;
  private boolean asked;
  private long refusedUntil = System.nanoTime();

  ServerNamedLocks(Transaction transaction) {
    this.transaction = transaction;
  }

  /**
   * Asks for locks in this order, and waits this long at most for them all.
   *
   * @param spareSnapshot whether to do without the lock sooner than take the transaction's snapshot
   */
  Answer ask(List<String> names, long nanos, boolean spareSnapshot) throws SQLException {
    AdvisoryLocks locks = transaction.dialect().advisoryLocks();
    try {
      if (locks == null
          || System.nanoTime() - refusedUntil < 0
          || (spareSnapshot && !locks.usable())) {
        return Answer.NONE;
      }
      asked = true;
      transaction.sessionLocks().asking(locks);
      return take(locks, names, nanos) ? Answer.GOT : Answer.BUSY;
    } catch (SQLException e) {
      refused(e, Objects.requireNonNull(locks));
      return Answer.NONE;
    }
  }

  /** Whether the locks cannot outlast the transaction, and any rollback may have dropped them. */
  boolean endWithTransaction() {
    AdvisoryLocks locks = transaction.dialect().advisoryLocks();
    return locks != null
        && (locks.belongToTransaction() || transaction.dialect().mayChangeSession());
  }

  void release() {
    try {
      AdvisoryLocks locks = asked ? transaction.dialect().advisoryLocks() : null;
      if (locks != null) {
        locks.releaseAll();
        asked = false;
      }
    } catch (SQLException e) {
      // A dead connection has lost its locks; a live one is asked again at its next release.
      log.debug("Advisory locks could not be released: SQLState " + e.getSQLState());
      Failure failure = transaction.dialect().classify(e);
      if (failure == Failure.DEADLOCK || failure == Failure.CONFLICT) {
        endConnection();
      }
    }
  }

  /**
   * The application closed its handle, the transaction went on, and now the server has rolled it
   * back. No call is left to report that, and what runs next on the connection must not commit.
   */
  private void endConnection() {
    log.warn(
        "The server rolled back a transaction while Lockstep released its turn. The connection has"
            + " been closed, so that no part of that transaction can commit. Run it again.");
    try {
      transaction.sql().connection().abort(Runnable::run);
    } catch (SQLException e) {
      log.warn("The connection could not be closed: SQLState " + e.getSQLState());
    }
  }

  private boolean take(AdvisoryLocks locks, List<String> names, long nanos) throws SQLException {
    if (transaction.autoCommit()) {
      return takeEach(locks, names, nanos);
    }
    boolean taken =
        Boolean.TRUE.equals(transaction.guard().run(() -> takeEach(locks, names, nanos)));
    if ((taken || names.size() > 1) && locks.belongToTransaction()) {
      transaction.touch();
    }
    return taken;
  }

  /** Those that are free share a round trip. */
  private boolean takeEach(AdvisoryLocks locks, List<String> names, long nanos)
      throws SQLException {
    LockWait wait = new LockWait(transaction.sql().deadline(), nanos);
    boolean autoCommit = transaction.autoCommit();
    for (int next = 0; next < names.size(); next++) {
      next +=
          names.size() - next > 1 && !autoCommit
              ? locks.takeFree(names.subList(next, names.size()))
              : 0;
      if (next < names.size()
          && !(autoCommit
              ? awaitFree(locks, names.get(next), wait.nanosLeft())
              : locks.take(names.get(next), wait.nanosLeft()))) {
        return false;
      }
    }
    return true;
  }

  /** Holds nothing after: a release behind the statement would clear its ROW_COUNT(). */
  private boolean awaitFree(AdvisoryLocks locks, String name, long nanos) throws SQLException {
    if (!endWithTransaction()) {
      return locks.waitUntilFree(name, nanos);
    }
    return locks.waitUntilFree(name, 0)
        || (nanos > 0 && queueInShortTransaction(locks, name, nanos));
  }

  /**
   * With such locks only a transaction keeps its place among the hosts. Mere polls would seldom
   * find a lock free that a busy host hands from thread to thread.
   */
  private boolean queueInShortTransaction(AdvisoryLocks locks, String name, long nanos)
      throws SQLException {
    transaction.beginShort();
    try {
      return locks.take(name, nanos);
    } finally {
      // A lost connection must fail with the exception that told of it.
      if (!transaction.sql().connection().isClosed()) {
        transaction.rollBack();
        transaction.endShort(false);
      }
    }
  }

  private void refused(SQLException e, AdvisoryLocks locks) throws SQLException {
    if (transaction.dialect().classify(e) != Failure.ORDINARY) {
      throw e;
    } else if (transaction.dialect().meansAborted(e)) {
      return;
    }
    refusedUntil = System.nanoTime() + REFUSAL_LASTS;
    if (log.once(transaction.dialect().server())) {
      log.warn(
          "The server refused an advisory lock (SQLState "
              + e.getSQLState()
              + ", code "
              + e.getErrorCode()
              + "), so gates cover this process only. For hosts to share them, let the user call "
              + locks.function()
              + ".");
    }
  }
}
