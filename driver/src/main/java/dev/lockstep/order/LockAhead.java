package dev.lockstep.order;

import dev.lockstep.call.Step;
import dev.lockstep.catalog.TableFacts;
import dev.lockstep.context.Context;
import dev.lockstep.key.Key;
import dev.lockstep.key.RowLocks;
import dev.lockstep.sql.Condition;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The rows that a run of keyed writes will lock, table by table in the order they are named. */
final class LockAhead {
  private final Map<TableFacts, RowLocks> tables = new LinkedHashMap<>();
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

  /** If the server rejects a query, the writes just take their own locks. */
  void lock(Context context) throws SQLException {
    for (RowLocks locks : tables.values()) {
      var order = locks.order(context);
      context.transaction().quietly(() -> locks.lock(context, order, false));
      context.transaction().tookLocks();
    }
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
    RowLocks locks =
        tables.computeIfAbsent(
            writes.facts(step.shape()), facts -> new RowLocks(step.target().table(), facts.key()));
    locks.add(key, verdict.locksByWhere ? step : null);
    if (verdict.keyChanges) {
      locks.keyChanges();
    }
    rows++;
    return null;
  }
}
