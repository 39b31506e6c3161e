package dev.lockstep.internal.recipe;

import dev.lockstep.internal.config.TableSettings;
import dev.lockstep.internal.dialect.LockQueries;
import dev.lockstep.internal.locking.GuardedLocks;
import dev.lockstep.internal.locking.Key;
import dev.lockstep.internal.locking.KeyOrder;
import dev.lockstep.internal.locking.RowLocks;
import dev.lockstep.internal.log.Faults;
import dev.lockstep.internal.metrics.Metric;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.schema.TableFacts.Mark;
import dev.lockstep.internal.schema.TableId;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Result;
import dev.lockstep.internal.statement.Stage;
import dev.lockstep.internal.statement.VendorStatement;
import dev.lockstep.internal.trace.Trace;
import dev.lockstep.internal.transaction.ForeignKeys;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The stage for {@code lock-loaded}: locks the rows that a transaction has loaded, by primary key
 * and in key order, just before its first lock on their table.
 */
public final class LockLoaded implements Stage {
  /**
   * Each insert of a child, and each rollback to a savepoint, calls for a pass over all the loaded
   * rows. A long transaction is given only so many.
   */
  private static final int MAX_PASSES = 64;

  private final Transaction transaction;
  private final Stage next;

  /** The tables that have been seen to, and the keys locked, until the next rollback or commit. */
  private final Set<TableId> done = new HashSet<>();

  private final Set<List<Object>> lockedKeys = new HashSet<>();
  private long generation = -1;
  private @Nullable Trace counted;
  private int passes;

  public LockLoaded(Transaction transaction, Stage next) {
    this.transaction = transaction;
    this.next = next;
  }

  @Override
  public Result run(Call call, VendorStatement statement) throws SQLException {
    Trace trace = transaction.recorder().trace();
    if (trace != null && applies(call)) {
      try {
        lockFor(call, trace);
      } catch (SQLException e) {
        throw call.nothingApplied(e);
      } catch (RuntimeException fault) {
        Faults.note(fault);
      }
    }
    return next.run(call, statement);
  }

  private boolean applies(Call call) {
    return !transaction.autoCommit()
        && transaction.hasSnapshot()
        && call.count() > 0
        && !call.is(Call.Flag.OPAQUE)
        && !call.locked().isEmpty()
        && call.shapes().stream().noneMatch(Shape::neverWaits)
        && call.understood();
  }

  private void lockFor(Call call, Trace trace) throws SQLException {
    passes = trace.equals(counted) ? passes : 0;
    counted = trace;
    if (generation != transaction.generation()) {
      done.clear();
      lockedKeys.clear();
    }
    try {
      for (Shape shape : passes < MAX_PASSES ? call.shapes() : List.<Shape>of()) {
        for (TableName table : shape.locked()) {
          if (shape.kind() != Shape.Kind.INSERT) {
            lock(table, shape, !shape.locksShared(), call, trace);
          }
          // Where the check of a foreign key blocks an update, a child's insert is the first lock.
          for (TableName parent :
              shape.inserts() && !letsChildrenBy() ? parents(table, trace) : List.<TableName>of()) {
            lock(parent, shape, false, call, trace);
          }
        }
      }
    } finally {
      generation = transaction.generation();
    }
  }

  /** The child's parents that have the setting, as this transaction names them. */
  private List<TableName> parents(TableName child, Trace trace) throws SQLException {
    List<TableName> parents = new ArrayList<>();
    Set<String> names = new LinkedHashSet<>(trace.path.tables());
    trace.plainReads().stream()
        .filter(read -> read.table != null)
        .forEach(read -> names.add(Objects.requireNonNull(read.table).simpleName()));
    for (String name : names) {
      TableName parent = trace.spelling(name);
      parent = parent == null ? trace.path.samples.flow().spelling(name) : parent;
      if (parent != null
          && hasSetting(parent)
          && Objects.equals(parent.schemaName(), child.schemaName())
          && ForeignKeys.of(child, transaction).stream().anyMatch(key -> key.refersTo(name))) {
        parents.add(parent);
      }
    }
    return parents;
  }

  private boolean hasSetting(TableName table) throws SQLException {
    TableSettings settings = transaction.catalog().settings(table);
    return settings.enabled() && settings.lockLoaded();
  }

  /** Whether an update has a weaker lock than a delete, which the check of a foreign key passes. */
  private boolean letsChildrenBy() {
    LockQueries queries = transaction.dialect().lockQueries();
    return !queries.lockClause(false, false).equals(queries.lockClause(true, false));
  }

  /** After a shared lock more rows may yet be loaded, but not after a {@code direct} one. */
  private void lock(TableName table, Shape shape, boolean direct, Call call, Trace trace)
      throws SQLException {
    TableId id = hasSetting(table) ? transaction.catalog().id(table) : null;
    TableFacts facts = id == null || done.contains(id) ? null : transaction.catalog().facts(table);
    if (id == null
        || facts == null
        || facts.key().isEmpty()
        || Stream.of(Mark.NOT_TRANSACTIONAL, Mark.VIEW, Mark.CANNOT_LOCK).anyMatch(facts::is)) {
      return;
    }
    passes++;
    trace.studied = true;
    if (direct) {
      done.add(id);
    }
    List<Key> keys = new LoadedKeys(transaction, table, facts).of(trace, direct ? call : null);
    keys.removeIf(key -> !lockedKeys.add(List.of(id, KeyOrder.spell(key, facts.key()))));
    if (keys.size() > (direct ? 1 : 0) && transaction.isolation().lockingAheadHelps()) {
      RowLocks locks = new RowLocks(transaction, table, facts);
      locks.keyChanges = shape.kind() == Shape.Kind.DELETE;
      keys.forEach(key -> locks.add(key, null));
      locks.sort();
      GuardedLocks guarded = new GuardedLocks(transaction, true, call.spec().timeout() > 0);
      guarded.take(locks);
      guarded.release();
      transaction.held().lockedAhead(table, true);
      Metric.CURES.count(table.simpleName(), "lock_loaded");
    }
  }
}
