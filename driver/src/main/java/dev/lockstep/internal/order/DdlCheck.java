package dev.lockstep.internal.order;

import dev.lockstep.internal.dialect.DdlWatches;
import dev.lockstep.internal.schema.Undo;
import dev.lockstep.internal.transaction.Transaction;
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
final class DdlCheck {
  /** A batch of this size repays a reading of its own. */
  static final int LARGE = 50;

  private final KeyedBatch batch;
  private final Transaction transaction;
  private final DdlWatches server;
  private final FusedTable table;
  private final FusedStatement history;
  private final Watch watch;

  private DdlCheck(
      KeyedBatch batch, DdlWatches server, FusedTable table, FusedStatement history, Watch watch) {
    this.batch = batch;
    this.server = server;
    this.table = table;
    this.history = history;
    this.watch = watch;
    transaction = batch.transaction;
  }

  /**
   * Null if the batch must not be fused.
   *
   * @param allowed judges what {@link FusedTable#read} finds
   */
  static @Nullable DdlCheck of(
      KeyedBatch batch, FusedTable table, FusedStatement history, Predicate<Undo> allowed)
      throws SQLException {
    DdlWatches server = batch.dialect.ddlWatches();
    if (server == null) {
      return null;
    }
    boolean large = batch.call.count() >= LARGE;
    Undo known = table.lastRead();
    if (known != null && !allowed.test(known)) {
      return null;
    }
    long now = System.nanoTime();
    Watch watch =
        Watches.of(server).take(table, large, now, other -> stop(batch.transaction, server, other));
    if (watch == null) {
      return null;
    }
    DdlCheck check = new DdlCheck(batch, server, table, history, watch);
    if (watch.isDue(now)) {
      check.read();
    }
    return watch.running && allowed.test(watch.undo) ? check : null;
  }

  /** Call it right before the writes, and before their savepoint, which could undo its lock. */
  boolean passes() throws SQLException {
    if (isUnchanged()) {
      watch.passes++;
      return true;
    }
    // The next plan gets the new facts.
    transaction.catalog().isStill(batch.table(), table.id);
    return false;
  }

  /** The watch is checked first, so that DDL which waits for the table comes before the reading. */
  private void read() throws SQLException {
    // A reading that throws must not leave a running watch beside an older answer.
    watch.dropReading(System.nanoTime());
    boolean watched = (watch.running && isUnchanged()) || (start() && isUnchanged());
    boolean same = watched && transaction.catalog().isStill(batch.table(), table.id);
    Undo found = same ? table.read(batch) : Undo.INCOMPLETE;
    watch.noteReading(found, System.nanoTime());
    if (found == Undo.INCOMPLETE) {
      stop(transaction, server, watch);
    }
  }

  private boolean start() throws SQLException {
    Boolean started =
        transaction.quietly(
            () -> server.start(watch.name, table.id, batch.facts(), batch.shape().kind()));
    if (Boolean.TRUE.equals(started)) {
      watch.noteStart();
      return true;
    }
    return false;
  }

  /** A watch that has failed once would fail for good. */
  private boolean isUnchanged() throws SQLException {
    if (Boolean.TRUE.equals(transaction.quietly(() -> server.check(watch.name)))) {
      return true;
    } else if (!watch.hasPaid()) {
      history.missed();
    }
    watch.dropReading(System.nanoTime());
    stop(transaction, server, watch);
    return false;
  }

  private static void stop(Transaction transaction, DdlWatches server, Watch watch)
      throws SQLException {
    if (watch.running) {
      watch.running = false;
      transaction.quietly(
          () -> {
            server.stop(watch.name);
            return true;
          });
    }
  }
}
