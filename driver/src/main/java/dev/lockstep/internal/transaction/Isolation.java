package dev.lockstep.internal.transaction;

import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.sql.Purity;
import dev.lockstep.internal.sql.Reading;
import dev.lockstep.internal.sql.Shape;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * What a connection's isolation does to row locks. The server is asked only when an answer is first
 * needed, and again after the session has changed. On PostgreSQL an aborted transaction cannot ask.
 */
public final class Isolation {
  private final Transaction transaction;
  private @Nullable Boolean locksFail;
  private @Nullable Boolean readsLock;

  /** Whether a statement of this transaction may have read without locking. */
  private boolean mayHaveRead;

  Isolation(Transaction transaction) {
    this.transaction = transaction;
  }

  /**
   * Whether a lock on a row that changed since the snapshot fails, as it does above READ COMMITTED
   * on PostgreSQL, and on MariaDB with {@code innodb_snapshot_isolation}.
   */
  public boolean locksFailOnChangedRows() throws SQLException {
    transaction.confirmSession();
    if (locksFail == null) {
      locksFail = transaction.dialect().locksFailOnChangedRows();
    }
    return locksFail;
  }

  /**
   * Whether it could fail the transaction to lock now a row that its statement would leave alone.
   * On InnoDB a transaction that has only written has no snapshot, unless its reads would lock.
   */
  public boolean extraLockMayFail() throws SQLException {
    return (mayHaveSnapshot() || readsLock()) && locksFailOnChangedRows();
  }

  /**
   * Whether locking rows that have been read, ahead of their writes, can prevent a failure. It
   * cannot if the read has locked them already, or if whoever waits for a row then fails.
   */
  public boolean lockingAheadHelps() throws SQLException {
    return !readsLock() && !locksFailOnChangedRows();
  }

  void sessionChanged() {
    locksFail = null;
    readsLock = null;
  }

  /** {@code seen} is false if the transaction may have done anything already. */
  void restart(boolean seen) {
    mayHaveRead = !seen;
  }

  void sent(Shape shape) {
    mayHaveRead = mayHaveRead || mayRead(shape);
  }

  /** InnoDB locks whatever a write reads, in its subqueries and triggers too. */
  private static boolean mayRead(Shape shape) {
    switch (shape.kind()) {
      case INSERT:
      case UPSERT:
      case UPDATE:
      case DELETE:
        return false;
      case SELECT:
        Reading reading = shape.unconfirmed();
        return (!shape.mayLock() && !shape.tables().isEmpty())
            || !reading.understood
            || reading.readsOtherRows
            || reading.purity == Purity.UNKNOWN;
      default:
        return true;
    }
  }

  private boolean mayHaveSnapshot() {
    return transaction.dialect().has(Trait.GAP_LOCKS) ? mayHaveRead : !transaction.untouched();
  }

  /** Whether plain reads lock their rows, as they do at SERIALIZABLE on InnoDB. */
  public boolean readsLock() throws SQLException {
    transaction.confirmSession();
    if (readsLock == null) {
      readsLock = !transaction.dialect().readsFreely(true);
    }
    return readsLock;
  }
}
