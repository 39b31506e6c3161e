package dev.lockstep.order;

import dev.lockstep.call.Step;
import dev.lockstep.catalog.TableFacts;
import dev.lockstep.context.Context;
import dev.lockstep.dialect.Failure;
import dev.lockstep.key.Key;
import dev.lockstep.key.KeyOrder;
import dev.lockstep.key.RowLocks;
import dev.lockstep.own.Lookup;
import dev.lockstep.sql.Condition;
import dev.lockstep.sql.Shape;
import java.sql.SQLException;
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
  private int rows;
  private @Nullable String ended;

  /** Takes steps up to the first that is anything but a keyed write whose row may be locked. */
  LockAhead(List<Step> steps, Writes writes) throws SQLException {
    for (int i = 0; i < steps.size() && ended == null; i++) {
      ended = add(steps.get(i), writes);
    }
  }

  int rows() {
    return rows;
  }

  /** Why the run ended before its last step; null if it did not. */
  @Nullable String ended() {
    return ended;
  }

  /** Puts each table's rows in order. It is part of planning, whose faults fail no statement. */
  void order(Context context) throws SQLException {
    for (Map.Entry<TableFacts, RowLocks> table : tables.entrySet()) {
      orders.put(table.getKey(), table.getValue().order(context));
    }
  }

  /** If the server rejects a query, the writes just take their own locks. */
  void lock(Context context, Subtransactions subtransactions) throws SQLException {
    for (Map.Entry<TableFacts, RowLocks> table : tables.entrySet()) {
      RowLocks locks = table.getValue();
      // Whether an UPDATE changes a unique column depends on its values. On PostgreSQL the stronger
      // lock would wait for every transaction that has inserted a child of the row.
      if (!updated.contains(table.getKey())) {
        locks.keyChanges();
      }
      KeyOrder order = Objects.requireNonNull(orders.get(table.getKey()));
      Lookup<Integer> lock = () -> locks.lock(context, order, RowLocks.IfHeld.WAIT);
      if (context.transaction().untouched() || subtransactions.take()) {
        context.transaction().quietly(lock);
      } else if (rehearse(context, lock)) {
        lock.run();
      }
      context.transaction().tookLocks();
    }
  }

  /** Tries the queries under a savepoint that is rolled back, which PostgreSQL then forgets. */
  private static boolean rehearse(Context context, Lookup<Integer> lock) throws SQLException {
    UndoPoint point = UndoPoint.trySet(context, "rehearsal");
    if (point == null) {
      return false;
    }
    boolean works = false;
    try {
      lock.run();
      works = true;
    } catch (SQLException | RuntimeException e) {
      if (e instanceof SQLException && context.classify((SQLException) e) != Failure.ORDINARY) {
        throw e;
      }
    }
    point.rollBack(null);
    point.release();
    return works;
  }

  private @Nullable String add(Step step, Writes writes) throws SQLException {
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
    TableFacts facts = writes.facts(step.shape());
    tables
        .computeIfAbsent(facts, unused -> new RowLocks(step.target().table(), facts.key()))
        .add(key, verdict.locksByWhere ? step : null);
    if (step.shape().kind() != Shape.Kind.DELETE) {
      updated.add(facts);
    }
    rows++;
    return null;
  }
}
