package dev.lockstep.internal.dialect;

import java.sql.SQLException;
import java.util.List;

/**
 * The server's named locks, as one connection takes them. Names are hashed with the database, so
 * they stay clear of other databases' and of the application's own.
 */
public interface AdvisoryLocks {
  /** The server's function that the user must be allowed to call. */
  String function();

  /** Whether any rollback, to a savepoint too, may drop a lock. If not, the session holds it. */
  boolean belongToTransaction();

  /** Whether asking now would leave the application's transaction as it is. */
  boolean usable() throws SQLException;

  /**
   * Takes the lock until {@link #releaseAll}. Waits in turn with other hosts for at most this long,
   * in a way that the call's deadline can end within a fraction of a second. Zero only tries.
   *
   * @return whether the lock is now held
   * @throws SQLException with an ordinary failure if the server refuses advisory locks
   */
  boolean take(String name, long waitNanos) throws SQLException;

  /** Takes locks in this order up to the first that is not free, and returns how many it took. */
  int takeFree(List<String> names) throws SQLException;

  /**
   * In autocommit, waits like {@link #take} until the lock is free, and holds nothing after.
   *
   * @return whether it was found free
   */
  boolean waitUntilFree(String name, long waitNanos) throws SQLException;

  /** Releases whatever the end of the transaction did not. Sends nothing if nothing is held. */
  void releaseAll() throws SQLException;
}
