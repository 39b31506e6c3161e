package dev.lockstep.internal.sql;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a write does to the columns of rows that exist, and what it asks of them. Immutable. */
public final class ColumnWrites {
  /** How a column gets its new value. */
  public enum Form {
    /** A value is added to it, or taken from it. */
    ADDS,
    /** It is set to the server's present time. */
    CLOCK,
    /** It is set to a value. */
    VALUE,
    OTHER
  }

  /** One assignment. */
  public static final class Change {
    public final String column;
    public final Form form;

    /** The slot of the amount or the value. */
    public final int slot;

    /** One if the amount is added, and minus one if it is taken. */
    public final int sign;

    private Change(String column, Form form, int slot, int sign) {
      this.column = column;
      this.form = form;
      this.slot = slot;
      this.sign = sign;
    }
  }

  public final List<TableName> tables;

  /** Whether it may delete rows, or set columns that are not among its changes. */
  public final boolean anyColumn;

  public final List<Change> changes = new ArrayList<>();

  /** The inequalities that an UPDATE's WHERE joins by AND. */
  public final List<Sum> bounds = new ArrayList<>();

  /** The columns that its WHERE tests in any other way. */
  public final Set<String> tested = new HashSet<>();

  ColumnWrites(Shape shape) {
    tables = shape.written();
    Target target = shape.unconfirmed().target;
    anyColumn = target == null || target.replaces() || shape.kind() == Shape.Kind.DELETE;
    if (target != null && !anyColumn) {
      read(shape.tokens(), target, shape.kind() == Shape.Kind.UPDATE);
    }
  }

  /** Whether it adds to a column that one of its inequalities names. */
  public boolean mayBeGuarded() {
    return changes.stream()
        .anyMatch(
            change ->
                change.form == Form.ADDS
                    && bounds.stream().anyMatch(bound -> bound.columns.containsKey(change.column)));
  }

  /** How many tables, columns and values it holds. */
  public int size() {
    int inBounds = bounds.stream().mapToInt(sum -> sum.columns.size() + sum.slots.size()).sum();
    return tables.size() + changes.size() + tested.size() + inBounds;
  }

  private void read(Span s, Target target, boolean update) {
    Map<String, Change> known = new HashMap<>();
    for (Span item :
        update ? new Cursor(s, s.find("SET") + 1).takeClause().items() : List.<Span>of()) {
      int equals = item.find("=");
      String column = target.column(item.slice(0, equals));
      if (column != null) {
        known.merge(
            column, change(column, item.from(equals + 1), target), (one, two) -> other(column));
      }
    }
    target
        .assignments()
        .forEach(
            (column, assignment) -> {
              if (!assignment.equals(Assignment.UNCHANGED)) {
                changes.add(known.getOrDefault(column, other(column)));
              }
            });
    if (update && target.where() != null) {
      for (Span term : Conditions.terms(new Cursor(s, s.find("WHERE") + 1).takeClause())) {
        Sum bound = Sum.ofInequality(term, target);
        if (bound != null) {
          bounds.add(bound);
        } else {
          tested.addAll(Conditions.columns(term, target));
        }
      }
    }
  }

  private static Change change(String column, Span value, Target target) {
    Operand operand = Operand.of(value);
    Sum sum = Sum.of(value, target);
    if (operand != null) {
      return new Change(column, Form.VALUE, operand.slot(), 1);
    } else if (Clock.is(value)) {
      return new Change(column, Form.CLOCK, -1, 1);
    } else if (sum == null || !sum.columns.equals(Map.of(column, 1)) || sum.slots.size() != 1) {
      return other(column);
    }
    Map.Entry<Integer, Integer> amount = sum.slots.entrySet().iterator().next();
    return new Change(column, Form.ADDS, amount.getKey(), amount.getValue());
  }

  private static Change other(String column) {
    return new Change(column, Form.OTHER, -1, 1);
  }
}
