package dev.lockstep.internal.order;

import dev.lockstep.internal.locking.GuardedLocks;
import dev.lockstep.internal.locking.Key;
import dev.lockstep.internal.locking.KeyOrder;
import dev.lockstep.internal.locking.RowLocks;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.sql.Condition;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.transaction.Transaction;
import dev.lockstep.internal.transaction.UndoPoint;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rows that a run of keyed writes will lock, table by table in the order they are named. */
final class LockAhead {
  private final Map<TableFacts, RowLocks> tables = new LinkedHashMap<>();
  private final Set<TableFacts> updated = new HashSet<>();
  private final Map<TableFacts, KeyOrder> orders = new HashMap<>();
  private final Deque<UndoPoint> savepoints = new ArrayDeque<>();
  private int rows;
  private int held;
  private @Nullable String ended;

  /** Takes steps up to the first that is anything but a keyed write whose row may be locked. */
  LockAhead(List<BoundStatement> steps, Writes writes) throws SQLException {
    for (int i = 0; i < steps.size() && ended == null; i++) {
      ended = add(steps.get(i), writes);
    }
  }

  /** How many rows there are to lock. */
  int rows() {
    return rows;
  }

  /** Whether it left out rows that the transaction has locked already. */
  boolean someHeld() {
    return held > 0;
  }

  /** Why the run ended before its last step; null if it did not. */
  @Nullable String ended() {
    return ended;
  }

  /** Each table's rows, as the steps name them. */
  Map<TableFacts, RowLocks> tables() {
    return tables;
  }

  /** Puts a table's rows in order. It is part of planning, whose faults fail no statement. */
  KeyOrder order(TableFacts table, Transaction transaction) throws SQLException {
    KeyOrder order = Objects.requireNonNull(tables.get(table)).order(transaction);
    orders.put(table, order);
    return order;
  }

  /** Returns false if it had to give up, and leave the writes to take their own locks. */
  boolean lock(Transaction transaction, boolean laterCalls, boolean timed) throws SQLException {
    for (Map.Entry<TableFacts, RowLocks> table : tables.entrySet()) {
      RowLocks locks = table.getValue();
      // Whether an UPDATE changes a unique column depends on its values. On PostgreSQL the stronger
      // lock would wait for every transaction that has inserted a child of the row.
      if (!updated.contains(table.getKey())) {
        locks.keyChanges();
      }
      if (!GuardedLocks.take(
          transaction,
          locks,
          Objects.requireNonNull(orders.get(table.getKey())),
          laterCalls,
          timed,
          savepoints)) {
        return false;
      }
      transaction.held().lockedAhead(locks.table());
    }
    return true;
  }

  /** Ends the savepoints that the rows were locked under, if there are any. */
  void release() throws SQLException {
    GuardedLocks.release(savepoints);
  }

  private @Nullable String add(BoundStatement step, Writes writes) throws SQLException {
    Verdict verdict = writes.verdict(step.shape());
    if (verdict.unlockable != null) {
      return verdict.unlockable;
    }
    Key key = writes.key(step);
    if (key == null) {
      return "a key's type makes the server compare every row";
    }
    Condition where = step.target().where();
    boolean canBind = where == null || !verdict.locksByWhere || step.canAppend(where.sql());
    for (int part = 0; part < verdict.key.size(); part++) {
      canBind &= key.canAppend(part);
    }
    if (!canBind) {
      return "a value in its WHERE is missing or cannot be copied";
    }
    if (writes.isHeld(step, key)) {
      held++;
      return null;
    }
    TableFacts facts = writes.facts(step.shape());
    tables
        .computeIfAbsent(facts, unused -> new RowLocks(step.target().table(), facts))
        .add(key, verdict.locksByWhere ? step : null);
    if (step.shape().kind() != Shape.Kind.DELETE) {
      updated.add(facts);
    }
    rows++;
    return null;
  }
}
