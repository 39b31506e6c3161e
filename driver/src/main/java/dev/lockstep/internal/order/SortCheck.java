package dev.lockstep.internal.order;

import dev.lockstep.internal.schema.Catalog;
import dev.lockstep.internal.sql.Shape;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes sure that the facts which allowed a sort still hold when its entries are sent. A trigger or
 * a unique index that another process has just added would show the change of order.
 *
 * <p>Mostly the query that reads the facts locks the table until then. That lock is lost in
 * autocommit, and on MySQL to the rollback that drops the query's snapshot. Then a {@link Watch}
 * that is older than the query takes the lock again, or else the query is repeated.
 */
final class SortCheck {
  private final KeyedBatch batch;
  private final Catalog catalog;
  private final @Nullable Watcher watcher;

  /** If false, the watch only saves a query. */
  private final boolean needsWatch;

  /** Whether the watch started before the last query. */
  private boolean watchIsOlder;

  private boolean failed;

  private SortCheck(KeyedBatch batch, @Nullable Watcher watcher, boolean needsWatch) {
    this.needsWatch = needsWatch;
    this.batch = batch;
    this.watcher = watcher;
    catalog = batch.transaction.catalog();
    watchIsOlder = watcher != null && watcher.watch.running;
  }

  /**
   * For a batch that has just been given {@link Catalog#currentFacts}. Null if it could never pass.
   */
  static @Nullable SortCheck of(KeyedBatch batch) throws SQLException {
    Catalog catalog = batch.transaction.catalog();
    if (!batch.transaction.autoCommit() && catalog.checkHolds(batch.table())) {
      return new SortCheck(batch, null, false);
    }
    boolean needsWatch = catalog.checkRollsBack();
    Shape shape = batch.shape();
    Watcher watcher = Watcher.of(batch, List.of(batch.writes.id(shape), shape.kind()), needsWatch);
    SortCheck check = new SortCheck(batch, watcher, needsWatch);
    return check.startWatch() || !needsWatch ? check : null;
  }

  /**
   * Call it right before the writes, and before their savepoint, which could undo its lock. While
   * that lock holds, calling it again costs nothing.
   */
  boolean passes() throws SQLException {
    failed = failed || !(isConfirmed() || isConfirmedAfresh());
    return !failed;
  }

  private boolean isConfirmed() throws SQLException {
    return catalog.checkHolds(batch.table()) || (watchIsOlder && watchConfirms());
  }

  private boolean isConfirmedAfresh() throws SQLException {
    watchIsOlder = needsWatch && startWatch();
    return batch.facts().equals(catalog.currentFacts(batch.table(), batch.call.shapes()))
        && isConfirmed();
  }

  private boolean startWatch() throws SQLException {
    return watcher != null && watcher.start();
  }

  private boolean watchConfirms() throws SQLException {
    if (watcher == null || !watcher.watch.running) {
      return false;
    } else if (watcher.isUnchanged()) {
      catalog.confirmCheck(batch.table());
      return true;
    } else if (!needsWatch && !watcher.watch.hasPaid()) {
      watcher.watch.pause(System.nanoTime());
    }
    return false;
  }
}
