package dev.lockstep.internal.sql;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Recognises a write that may only touch its rows: each column is set to itself, to a time, or to a
 * value that may be one. Applications use such a write as a lock.
 */
final class Touches {
  private final Span statement;
  private final @Nullable Target target;
  private final List<Integer> slots = new ArrayList<>();

  private Touches(Span statement, @Nullable Target target) {
    this.statement = statement;
    this.target = target;
  }

  /** The slots that must hold times for it to be a touch; null if it is none whatever they hold. */
  static @Nullable List<Integer> in(Span statement, @Nullable Target target) {
    Touches touches = new Touches(statement, target);
    return ExplicitLocks.hasSetList(statement, touches::setsOnlyTimes)
        ? List.copyOf(touches.slots)
        : null;
  }

  private boolean setsOnlyTimes(List<Span> items, Span head) {
    slots.clear();
    return items.stream()
        .allMatch(item -> ExplicitLocks.assignsItself(item, head) || mayBeTime(item));
  }

  private boolean mayBeTime(Span item) {
    int equals = item.find("=");
    Span value = item.from(equals + 1);
    Operand operand = Operand.of(value);
    String column = target == null ? null : target.column(item.slice(0, equals));
    Assignment assigned =
        target == null || column == null ? null : target.assignments().get(column);
    if (target != null
        && assigned != null
        && assigned.source() == Assignment.Source.INSERTED_VALUE) {
      int place = target.insertColumns().indexOf(column);
      if (place < 0
          || target.insertRows().isEmpty()
          || place >= target.insertRows().get(0).size()) {
        return false;
      }
      Assignment inserted = target.insertRows().get(0).get(place);
      operand = inserted.operand();
      if (operand == null) {
        return inserted.source() == Assignment.Source.EXPRESSION && Clock.isReadBy(statement);
      }
    }
    if (operand != null) {
      return slots.add(operand.slot());
    } else if (Clock.isReadBy(value) || (value.size() == 1 && value.has(0, "DEFAULT"))) {
      return true;
    }
    // A function of a time, such as to_timestamp(?), is taken for one.
    boolean converts = value.get(0).isName() && value.from(1).isParenthesised();
    return converts && value.get(2).isSlot() && slots.add(value.firstSlot());
  }
}
