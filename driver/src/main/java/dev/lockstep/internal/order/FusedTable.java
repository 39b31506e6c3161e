package dev.lockstep.internal.order;

import dev.lockstep.internal.cache.BoundedCache;
import dev.lockstep.internal.schema.Catalog;
import dev.lockstep.internal.schema.TableId;
import dev.lockstep.internal.schema.Undo;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/**
 * Whether a table's triggers let its UPDATEs, or its DELETEs, be fused, as far as the process
 * knows. They do not if a rollback would keep one of their effects, or if they could {@linkplain
 * Catalog#triggersAllowFusing tell one statement from many}.
 */
final class FusedTable {
  private static final int MAX_TABLES = 10_000;

  /**
   * Triggers are not part of a table's id, so they are looked at again after this, or after DDL.
   */
  private static final long MAX_AGE = TimeUnit.SECONDS.toNanos(30);

  private static final BoundedCache<List<Object>, FusedTable> tables =
      new BoundedCache<>(MAX_TABLES);

  final TableId id;

  /** Also INCOMPLETE where the triggers rule fusing out for another reason. */
  private volatile Undo undo = Undo.INCOMPLETE;

  private volatile long expiry = System.nanoTime();
  private volatile long ddlSeen;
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
    long ddlCount = Catalog.ddlCount();
    if (!table.stopped && (table.ddlSeen != ddlCount || System.nanoTime() - table.expiry >= 0)) {
      table.undo = read(batch, id);
      table.ddlSeen = ddlCount;
      table.expiry = System.nanoTime() + MAX_AGE;
    }
    return table;
  }

  private static Undo read(KeyedBatch batch, TableId id) throws SQLException {
    Catalog catalog = batch.transaction.catalog();
    Undo undo = Objects.requireNonNullElse(catalog.undo(batch.table(), id), Undo.INCOMPLETE);
    return undo == Undo.PLAIN
            || undo == Undo.INCOMPLETE
            || catalog.triggersAllowFusing(batch.table(), id, batch.facts(), batch.shape().kind())
        ? undo
        : Undo.INCOMPLETE;
  }

  /** Nothing shows whether a hidden trigger changes a session's variables or temporary tables. */
  boolean mayFuse(boolean sessionHasData) {
    Undo known = undo;
    return !stopped && known != Undo.INCOMPLETE && (known != Undo.HIDDEN || !sessionHasData);
  }

  boolean mayHaveTriggers() {
    return undo != Undo.PLAIN;
  }

  /** Notes that a rollback has kept a write after all. */
  void stop() {
    stopped = true;
  }
}
