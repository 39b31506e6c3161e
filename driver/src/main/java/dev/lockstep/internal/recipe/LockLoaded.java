package dev.lockstep.internal.recipe;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.config.TableSettings;
import dev.lockstep.internal.contention.Cure;
import dev.lockstep.internal.contention.LoadedRows;
import dev.lockstep.internal.contention.LoadedTable;
import dev.lockstep.internal.contention.RecordedStatement;
import dev.lockstep.internal.contention.TransactionRecord;
import dev.lockstep.internal.dialect.LockQueries;
import dev.lockstep.internal.locking.GuardedLocks;
import dev.lockstep.internal.locking.Key;
import dev.lockstep.internal.locking.KeyOperands;
import dev.lockstep.internal.locking.RowLocks;
import dev.lockstep.internal.log.Faults;
import dev.lockstep.internal.order.SingleUpdate;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Result;
import dev.lockstep.internal.statement.Stage;
import dev.lockstep.internal.statement.VendorStatement;
import dev.lockstep.internal.transaction.ForeignKeys;
import dev.lockstep.internal.transaction.Listener;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The stage that locks the rows which a transaction has loaded and will go on to lock: in key
 * order, just before its first lock on their table. It acts for a kind that has deadlocked, and on
 * tables with {@code lock-loaded=true}.
 */
public final class LockLoaded implements Stage {
  /**
   * Each insert of a child, and each rollback to a savepoint, calls for a pass over all the loaded
   * rows. A long transaction is given only so many.
   */
  private static final int MAX_PASSES = 32;

  private final Transaction transaction;
  private final Settings settings;
  private final Listener listener;
  private final Stage next;

  /** The tables that have been seen to, and the keys locked, until the next rollback or commit. */
  private final Set<String> done = new HashSet<>();

  private final Set<String> begun = new HashSet<>();
  private final Set<String> lockedKeys = new HashSet<>();
  private long generation = -1;

  public LockLoaded(Transaction transaction, Settings settings, Listener listener, Stage next) {
    this.transaction = transaction;
    this.settings = settings;
    this.listener = listener;
    this.next = next;
  }

  @Override
  public Result run(Call call, VendorStatement statement) throws SQLException {
    TransactionRecord record = transaction.recorder().record();
    if (record != null
        && (settings.hasLockLoaded() || record.kind.locksLoaded())
        && applies(call)) {
      try {
        lockFor(call, record);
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
        && call.count() > 0
        && !call.is(Call.Flag.OPAQUE)
        && !call.locked().isEmpty()
        && call.shapes().stream().noneMatch(Shape::neverWaits)
        && call.understood();
  }

  private void lockFor(Call call, TransactionRecord record) throws SQLException {
    if (generation != transaction.generation()) {
      done.clear();
      begun.clear();
      lockedKeys.clear();
    }
    try {
      boolean cured = record.kind.locksLoaded();
      LoadedRows loaded = new LoadedRows(record);
      for (LoadedTable table : loaded.tables()) {
        boolean byChildren = !table.onlyUpdates || !letsChildrenBy();
        boolean due = isDue(call, table.name, cured, byChildren, record);
        if (due && isNeededMeanwhile(table.name, byChildren, table.deletes, record)) {
          table.giveUp();
        } else if (due) {
          lock(call, table.name, loaded.keys(table), table, record);
        }
      }
      // Until a kind has committed once, the setting takes every row that it read to be wanted.
      for (TableName table :
          settings.hasLockLoaded() && !loaded.isLearned()
              ? loaded.readTables()
              : Set.<TableName>of()) {
        TableFacts facts =
            isDue(call, table, false, !letsChildrenBy(), record)
                    && !isNeededMeanwhile(table, !letsChildrenBy(), false, record)
                ? transaction.catalog().facts(table)
                : null;
        if (facts != null && !facts.key().isEmpty()) {
          lock(call, table, loaded.everyRead(table, KeyOperands.names(facts.key())), null, record);
        }
      }
    } finally {
      generation = transaction.generation();
    }
  }

  /** Whether the call locks the table: by itself, or by inserting a child of one of its rows. */
  private boolean isDue(
      Call call, TableName table, boolean cured, boolean byChildren, TransactionRecord record)
      throws SQLException {
    if (done.contains(table.simpleName())) {
      return false;
    }
    TableSettings ofTable = transaction.catalog().settings(table);
    if (!ofTable.enabled() || !(ofTable.lockLoaded() || (cured && ofTable.order()))) {
      return false;
    } else if (locksOn(call, table).findAny().isPresent()) {
      return record.passes++ < 2 * MAX_PASSES;
    }
    for (Shape shape :
        byChildren && record.passes < MAX_PASSES ? call.shapes() : List.<Shape>of()) {
      boolean inserts = shape.kind() == Shape.Kind.INSERT || shape.kind() == Shape.Kind.UPSERT;
      for (TableName child : inserts ? shape.written() : List.<TableName>of()) {
        if (isChild(child, table)) {
          record.passes++;
          return true;
        }
      }
    }
    return false;
  }

  /** Whether the kind's inner work may want a row that would be locked sooner than it is now. */
  private boolean isNeededMeanwhile(
      TableName table, boolean byChildren, boolean deletes, TransactionRecord record)
      throws SQLException {
    for (Map.Entry<TableName, TableName> pair : record.kind.innerWork.tables()) {
      if (reaches(pair.getKey(), table, byChildren)
          && reaches(pair.getValue(), table, deletes || !letsChildrenBy())) {
        return true;
      }
    }
    return false;
  }

  private boolean reaches(TableName locked, TableName table, boolean asChild) throws SQLException {
    return locked.simpleName().equals(table.simpleName()) || (asChild && isChild(locked, table));
  }

  /** Whether an update has a weaker lock than a delete, which the check of a foreign key passes. */
  private boolean letsChildrenBy() {
    LockQueries queries = transaction.dialect().lockQueries();
    return !queries.lockClause(false, false).equals(queries.lockClause(true, false));
  }

  private boolean isChild(TableName child, TableName parent) throws SQLException {
    return ForeignKeys.of(child, transaction).stream()
        .anyMatch(key -> key.refersTo(parent.simpleName()));
  }

  private static Stream<Shape> locksOn(Call call, TableName table) {
    return call.shapes().stream()
        .filter(
            shape ->
                shape.kind() != Shape.Kind.INSERT
                    && shape.locked().stream()
                        .anyMatch(locked -> locked.simpleName().equals(table.simpleName())));
  }

  /** {@code learned} is null where the rows are given by their primary keys, on a guess. */
  private void lock(
      Call call,
      TableName table,
      List<Map<String, Object>> loaded,
      @Nullable LoadedTable learned,
      TransactionRecord record)
      throws SQLException {
    boolean direct = locksOn(call, table).anyMatch(shape -> !shape.locksShared());
    List<Map<String, Object>> rows = new ArrayList<>(loaded);
    if (direct) {
      // After a shared lock more rows may yet be loaded, but not after this.
      done.add(table.simpleName());
      rows.addAll(namedBy(record.describe(call), table));
    }
    TableFacts facts = rows.isEmpty() ? null : transaction.catalog().facts(table);
    if (facts == null
        || facts.key().isEmpty()
        || facts.is(TableFacts.Mark.NOT_TRANSACTIONAL)
        || facts.is(TableFacts.Mark.VIEW)
        || facts.is(TableFacts.Mark.CANNOT_LOCK)) {
      return;
    }
    LoadedKeyLookup lookup = new LoadedKeyLookup(transaction, table, facts, learned);
    RowLocks locks = new RowLocks(transaction, table, facts);
    locks.keyChanges = learned != null && learned.deletes;
    rows.removeIf(row -> !lockedKeys.add(table.simpleName() + lookup.spell(row)));
    if (rows.size() > (direct ? 1 : 0) && locksHelp(record)) {
      lookup.addTo(locks, rows);
      if (lookup.isTooWide() && direct && learned != null) {
        learned.giveUp();
        return;
      }
    }
    if (locks.keys.size() > (direct ? 1 : 0)) {
      locks.sort();
      if (learned != null && comesInOrder(call, locks, learned, record)) {
        record.ordersUnaided(table.simpleName());
        return;
      }
      // Rows that were locked in several goes are in no order, and the gate must count that risk.
      record.lockedAhead(table.simpleName(), begun.add(table.simpleName()));
      GuardedLocks guarded = new GuardedLocks(transaction, true, call.spec().timeout() > 0);
      guarded.take(locks);
      guarded.release();
      transaction.held().lockedAhead(table, true);
      listener.cured(table.simpleName(), Cure.LOCK_LOADED);
    }
  }

  /**
   * Whether the call updates the first of just two rows, and the next lock will be on the second,
   * as in half of all transfers. A query would then add nothing but a wait.
   */
  private boolean comesInOrder(
      Call call, RowLocks locks, LoadedTable learned, TransactionRecord record)
      throws SQLException {
    // Code that keeps no order has less time to come between locks that are taken at once.
    if (locks.keys.size() != 2
        || !learned.updatesInOneRun
        || record.kind.hasLostWithCure()
        || transaction.catalog().settings(locks.table).lockLoaded()) {
      return false;
    }
    Key row = SingleUpdate.rowOf(call, transaction);
    return row != null && call.locked().contains(locks.table) && locks.startsWith(row);
  }

  private static List<Map<String, Object>> namedBy(List<RecordedStatement> call, TableName table) {
    List<Map<String, Object>> rows = new ArrayList<>();
    for (RecordedStatement statement : call) {
      if (statement.locksOldRows()
          && !statement.shared
          && statement.tableName().equals(table.simpleName())) {
        rows.addAll(statement.namedRows());
      }
    }
    return rows;
  }

  private boolean locksHelp(TransactionRecord record) throws SQLException {
    boolean helps = transaction.isolation().lockingAheadHelps();
    record.kind.locksHelp = helps;
    return helps;
  }
}
