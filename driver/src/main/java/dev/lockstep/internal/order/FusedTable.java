package dev.lockstep.internal.order;

import dev.lockstep.internal.cache.BoundedCache;
import dev.lockstep.internal.schema.TableId;
import dev.lockstep.internal.schema.Undo;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.transaction.Transaction;
import dev.lockstep.internal.transaction.UndoPoint;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Whether a fused write to one table can be undone, as far as the process knows. It cannot if a
 * trigger writes outside the transaction, to a MyISAM table or a variable.
 */
final class FusedTable {
  private static final int MAX_TABLES = 10_000;

  /** Triggers are not part of a table's id, so they are read again after this. */
  private static final long MAX_AGE = TimeUnit.SECONDS.toNanos(30);

  private static final BoundedCache<List<Object>, FusedTable> tables =
      new BoundedCache<>(MAX_TABLES);

  final TableId id;

  private volatile Undo undo = Undo.INCOMPLETE;
  private volatile long expiry = System.nanoTime();
  private volatile boolean probed;
  private volatile boolean stopped;

  private FusedTable(TableId id) {
    this.id = id;
  }

  /** Null if the table's batches must not be fused. Now and then it asks the server. */
  static @Nullable FusedTable of(Transaction transaction, TableName name, TableId id)
      throws SQLException {
    List<Object> key = List.of(transaction.dialect().server(), id);
    FusedTable known = tables.get(key);
    FusedTable table = known != null ? known : tables.add(key, new FusedTable(id));
    if (!table.stopped && System.nanoTime() - table.expiry >= 0) {
      table.undo =
          Objects.requireNonNullElse(transaction.catalog().undo(name, id), Undo.INCOMPLETE);
      table.probed = false;
      table.expiry = System.nanoTime() + MAX_AGE;
    }
    return table.stopped || table.undo == Undo.INCOMPLETE ? null : table;
  }

  /**
   * After a fused write that stands, asks the server whether triggers that the user cannot read
   * have written outside the transaction. So fusing can stop before a batch has to be undone.
   */
  void probe(Transaction transaction) throws SQLException {
    if (undo == Undo.HIDDEN && !probed) {
      probed = true;
      UndoPoint point = UndoPoint.trySet(transaction, "probe");
      if (point == null || point.findsLastingWrite()) {
        stop();
      }
    }
  }

  void stop() {
    stopped = true;
  }
}
