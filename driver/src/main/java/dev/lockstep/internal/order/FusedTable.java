package dev.lockstep.internal.order;

import dev.lockstep.internal.cache.BoundedCache;
import dev.lockstep.internal.schema.TableId;
import dev.lockstep.internal.schema.Undo;
import dev.lockstep.internal.statement.VendorStatement;
import dev.lockstep.internal.transaction.Transaction;
import dev.lockstep.internal.transaction.UndoPoint;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/**
 * Whether a fused UPDATE or DELETE of one table can be undone, as far as the process knows. It
 * cannot if a trigger writes outside the transaction, to a MyISAM table or a variable.
 *
 * <p>Where the user cannot read the triggers, the first batch is sent unfused. The server is then
 * asked whether a rollback would keep anything, and is asked again now and then.
 */
final class FusedTable {
  private static final int MAX_TABLES = 10_000;

  /** Triggers are not part of a table's id, so they are looked at again after this. */
  private static final long MAX_AGE = TimeUnit.SECONDS.toNanos(30);

  private static final BoundedCache<List<Object>, FusedTable> tables =
      new BoundedCache<>(MAX_TABLES);

  final TableId id;

  private volatile Undo undo = Undo.INCOMPLETE;
  private volatile long expiry = System.nanoTime();
  private volatile boolean probeDue;
  private volatile boolean probedClean;
  private volatile boolean stopped;

  private FusedTable(TableId id) {
    this.id = id;
  }

  /** Now and then it asks the server. */
  static FusedTable of(KeyedBatch batch) throws SQLException {
    TableId id = batch.writes.id(batch.shape());
    List<Object> key = List.of(batch.dialect.server(), id, batch.shape().kind());
    FusedTable known = tables.get(key);
    FusedTable table = known != null ? known : tables.add(key, new FusedTable(id));
    if (!table.stopped && System.nanoTime() - table.expiry >= 0) {
      table.undo =
          Objects.requireNonNullElse(
              batch.transaction.catalog().undo(batch.table(), id), Undo.INCOMPLETE);
      table.probeDue = table.undo == Undo.HIDDEN;
      table.expiry = System.nanoTime() + MAX_AGE;
    }
    return table;
  }

  /** No probe shows whether a hidden trigger changes the variables that a session uses. */
  boolean mayFuse(boolean usesVariables) {
    Undo known = undo;
    return !stopped
        && known != Undo.INCOMPLETE
        && (known != Undo.HIDDEN || (probedClean && !usesVariables));
  }

  boolean mayHaveTriggers() {
    return undo != Undo.PLAIN;
  }

  /**
   * Call it after a batch has run, fused or not. Only one that found a row has fired the triggers.
   */
  void probeIfDue(Transaction transaction, VendorStatement statement, long[] counts)
      throws SQLException {
    if (probeDue && Arrays.stream(counts).anyMatch(count -> count > 0)) {
      probeDue = false;
      statement.holdWarnings();
      UndoPoint point = UndoPoint.trySet(transaction, "probe");
      probedClean =
          point != null && Boolean.FALSE.equals(transaction.quietly(point::findsLastingWrite));
    }
  }

  /** Notes that a rollback has kept a write after all. */
  void stop() {
    stopped = true;
  }
}
