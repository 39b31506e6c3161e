package dev.lockstep.internal.order;

import dev.lockstep.internal.schema.Undo;
import java.sql.SQLException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Makes sure that a batch is fused by the table's present definition and triggers, whatever other
 * processes have done. A new trigger would see one reading of the clock for all rows, and might
 * write what no rollback undoes. A new key or column type could change counts and values.
 *
 * <p>Reading a table takes as long as dozens of entries. So a connection starts a {@link Watch},
 * reads the table, and from then on only checks the watch before each batch.
 */
final class FuseCheck {
  /** A batch of this size repays a reading of its own. */
  private static final int LARGE = 50;

  private final KeyedBatch batch;
  private final FusedTable table;
  private final FusedStatement history;
  private final Watcher watcher;
  private final Watch watch;

  private FuseCheck(KeyedBatch batch, FusedTable table, FusedStatement history, Watcher watcher) {
    this.batch = batch;
    this.table = table;
    this.history = history;
    this.watcher = watcher;
    watch = watcher.watch;
  }

  /**
   * Null if the batch must not be fused.
   *
   * @param allowed judges what {@link FusedTable#read} finds
   */
  static @Nullable FuseCheck of(
      KeyedBatch batch, FusedTable table, FusedStatement history, Predicate<Undo> allowed)
      throws SQLException {
    Undo known = table.lastRead();
    if (known != null && !allowed.test(known)) {
      return null;
    }
    Watcher watcher = Watcher.of(batch, table, batch.call.count() >= LARGE);
    if (watcher == null) {
      return null;
    }
    FuseCheck check = new FuseCheck(batch, table, history, watcher);
    Watch watch = watcher.watch;
    if (watch.isDue(System.nanoTime())) {
      check.read();
    }
    return watch.running && allowed.test(watch.undo) ? check : null;
  }

  /** Call it right before the writes, and before their savepoint, which could undo its lock. */
  boolean passes() throws SQLException {
    if (isUnchanged()) {
      return true;
    }
    // The next plan gets the new facts.
    batch.transaction.catalog().isStill(batch.table(), table.id);
    return false;
  }

  /** The watch is checked first, so that DDL which waits for the table comes before the reading. */
  private void read() throws SQLException {
    // A reading that throws must not leave a running watch beside an older answer.
    watch.dropReading(System.nanoTime());
    boolean watched = (watch.running && isUnchanged()) || (watcher.start() && isUnchanged());
    boolean same = watched && batch.transaction.catalog().isStill(batch.table(), table.id);
    Undo found = same ? table.read(batch) : Undo.INCOMPLETE;
    watch.noteReading(found, System.nanoTime());
    if (found == Undo.INCOMPLETE) {
      watcher.stop();
    }
  }

  private boolean isUnchanged() throws SQLException {
    boolean unchanged = watcher.isUnchanged();
    if (!unchanged && !watch.hasPaid()) {
      history.missed();
    }
    return unchanged;
  }
}
