package dev.lockstep.internal.order;

import dev.lockstep.internal.cache.BoundedCache;
import dev.lockstep.internal.schema.Catalog;
import dev.lockstep.internal.schema.TableId;
import dev.lockstep.internal.schema.Undo;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Whether a table's triggers let its UPDATEs, or its DELETEs, be fused. They do not if a rollback
 * would keep one of their effects, or if they could {@linkplain Catalog#triggersAllowFusing tell
 * one statement from many}. The process shares the last answer, but only to spare itself a refusal:
 * what allows fusing is a {@link FuseCheck}.
 */
final class FusedTable {
  /** Privileges and the session's settings bear on an answer too, so it is not kept for longer. */
  static final long MAX_AGE = TimeUnit.SECONDS.toNanos(30);

  private static final int MAX_TABLES = 10_000;

  private static final BoundedCache<List<Object>, FusedTable> tables =
      new BoundedCache<>(MAX_TABLES);

  final TableId id;

  private volatile Undo undo = Undo.INCOMPLETE;
  private volatile long expiry = System.nanoTime();
  private volatile long ddlSeen;
  private volatile boolean stopped;

  private FusedTable(TableId id) {
    this.id = id;
  }

  static FusedTable of(KeyedBatch batch) throws SQLException {
    TableId id = batch.writes.id(batch.shape());
    List<Object> key = List.of(batch.dialect.server(), id, batch.shape().kind());
    FusedTable known = tables.get(key);
    return known != null ? known : tables.add(key, new FusedTable(id));
  }

  /** Asks the server. The answer is also INCOMPLETE where triggers rule fusing out otherwise. */
  Undo read(KeyedBatch batch) throws SQLException {
    long ddlCount = Catalog.ddlCount();
    Catalog catalog = batch.transaction.catalog();
    Undo found = Objects.requireNonNullElse(catalog.undo(batch.table(), id), Undo.INCOMPLETE);
    if (found != Undo.PLAIN
        && found != Undo.INCOMPLETE
        && !catalog.triggersAllowFusing(batch.table(), id, batch.facts(), batch.shape().kind())) {
      found = Undo.INCOMPLETE;
    }
    undo = found;
    ddlSeen = ddlCount;
    expiry = System.nanoTime() + MAX_AGE;
    return found;
  }

  /** The last answer on any connection; null if it is old, or the process has run DDL since. */
  @Nullable Undo lastRead() {
    if (stopped) {
      return Undo.INCOMPLETE;
    }
    return ddlSeen == Catalog.ddlCount() && System.nanoTime() - expiry < 0 ? undo : null;
  }

  /** Notes that a rollback has kept a write after all. */
  void stop() {
    stopped = true;
  }
}
