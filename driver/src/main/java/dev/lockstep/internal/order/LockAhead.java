package dev.lockstep.internal.order;

import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.locking.GuardedLocks;
import dev.lockstep.internal.locking.Key;
import dev.lockstep.internal.locking.KeyOrder;
import dev.lockstep.internal.locking.RowLocks;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.sql.Condition;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The rows that a run of keyed writes will lock, table by table in the order they are named. */
final class LockAhead {
  /** Each table's rows, in the order that the statements name them. */
  final Map<TableFacts, RowLocks> tables = new LinkedHashMap<>();

  /** How many rows there are to lock. */
  int rows;

  /** Whether it left out rows that the transaction has locked already. */
  boolean someHeld;

  /** Why the run ended before its last statement; null if it did not. */
  @Nullable String ended;

  private final Transaction transaction;
  private final boolean ignoresGaps;

  /** Takes statements up to the first that is not a keyed write whose row may be locked. */
  LockAhead(
      Transaction transaction, List<BoundStatement> statements, Writes writes, boolean ignoresGaps)
      throws SQLException {
    this.transaction = transaction;
    this.ignoresGaps = ignoresGaps;
    for (int i = 0; i < statements.size() && ended == null; i++) {
      ended = add(statements.get(i), writes);
    }
  }

  /** Plans to lock the statements' rows, which are not to be sorted for this reason; or to pass. */
  static Plan plan(KeyedBatch batch, List<BoundStatement> statements, String why)
      throws SQLException {
    Transaction transaction = batch.transaction;
    // A row that is there can be locked without its gap, and a plain read can tell.
    boolean readsFirst =
        batch.dialect.has(Trait.GAP_LOCKS)
            && statements.size() == batch.call.count()
            && batch.call.isPreparedBatch()
            && batch.upserts()
            && (transaction.autoCommit()
                || batch.dialect.readsFreely(transaction.hasSnapshot() || transaction.untouched()));
    LockAhead locks = new LockAhead(transaction, statements, batch.writes, readsFirst);
    String ended = locks.ended;
    if (locks.rows <= 1) {
      return Plan.pass(
          ended == null && locks.someHeld
              ? Plan.HELD
              : ended == null || ended.equals(why) ? why : why + ", and " + ended);
    }
    boolean fixed = false;
    boolean ascending = true;
    for (RowLocks rows : locks.tables.values()) {
      KeyOrder order = rows.sort();
      fixed |= batch.comesInFixedOrder(rows.table, rows.facts, rows.keys, order);
      ascending &= order.isAscending();
    }
    batch.unseen = false;
    if (fixed) {
      return Plan.pass(Plan.FIXED);
    } else if (readsFirst && ascending) {
      return Plan.pass("its entries are in key order");
    }
    return readsFirst && !locks.areAllThere()
        ? Plan.pass(why + ", and " + Rules.GAPS)
        : Plan.lockAhead(why, locks);
  }

  /** Sorts the rows. That is a part of planning, whose faults fail no statement. */
  void sort() throws SQLException {
    for (RowLocks table : tables.values()) {
      table.sort();
    }
  }

  /** Returns false if it had to give up, and leave the writes to take their locks. */
  boolean lock(GuardedLocks locks) throws SQLException {
    for (RowLocks table : tables.values()) {
      if (!locks.take(table)) {
        return false;
      }
      transaction
          .held()
          .lockedAhead(table.table, ended == null && table.found >= distinctKeys(table));
    }
    return true;
  }

  /** Whether a plain read finds every row, once they are sorted. */
  boolean areAllThere() throws SQLException {
    boolean there = true;
    for (RowLocks table : tables.values()) {
      Integer found = transaction.quietly(table::count);
      there &= found != null && found >= distinctKeys(table);
    }
    if (transaction.untouched() && !transaction.autoCommit()) {
      transaction.dialect().rollBack(); // The read must not start the snapshot.
    }
    return there;
  }

  private static long distinctKeys(RowLocks table) {
    List<Column> columns = table.facts.key();
    return table.keys.stream().mapToLong(key -> KeyOrder.hash(key, columns)).distinct().count();
  }

  private @Nullable String add(BoundStatement statement, Writes writes) throws SQLException {
    Verdict verdict = writes.verdict(statement.shape());
    if (verdict.unlockable != null && !(ignoresGaps && verdict.unlockable.equals(Rules.GAPS))) {
      return verdict.unlockable;
    }
    Key key = writes.key(statement);
    if (key == null) {
      return "a key's type makes the server compare every row";
    }
    Condition where = statement.target().where();
    boolean canBind = where == null || !verdict.locksByWhere || statement.canAppend(where.sql());
    for (int part = 0; part < verdict.key.size(); part++) {
      canBind &= key.canAppend(part);
    }
    if (!canBind) {
      return "a value in its WHERE is missing or cannot be copied";
    }
    if (writes.isHeld(statement, key)) {
      someHeld = true;
      return null;
    }
    RowLocks table =
        tables.computeIfAbsent(
            writes.facts(statement.shape()),
            facts -> new RowLocks(transaction, statement.target().table(), facts));
    // Whether an UPDATE changes a unique column depends on its values, and the stronger lock may
    // wait for every transaction that has inserted a child of the row. So only DELETEs get it.
    table.keyChanges =
        (table.keys.isEmpty() || table.keyChanges) && statement.shape().kind() == Shape.Kind.DELETE;
    table.add(key, verdict.locksByWhere ? statement : null);
    rows++;
    return null;
  }
}
