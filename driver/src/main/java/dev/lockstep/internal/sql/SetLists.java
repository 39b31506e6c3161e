package dev.lockstep.internal.sql;

import dev.lockstep.internal.sql.Assignment.Source;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;

/** Reads the assignments of an UPDATE, or of the update half of an upsert. */
final class SetLists {
  private static final Set<String> ASSIGNS = Token.keys("= :=");

  private SetLists() {}

  /**
   * Adds the assignments of a SET list to a map.
   *
   * @param others classes, given a column, the expressions that only the caller knows
   */
  static void read(
      Span list,
      Target target,
      BiFunction<String, Span, Assignment> others,
      Map<String, Assignment> assignments) {
    Unreadable.when(list.isEmpty(), "expected an assignment");
    for (Span item : list.items()) {
      int equals = item.findAny(ASSIGNS);
      Span left = item.slice(0, equals);
      Span value = item.from(equals + 1);
      Unreadable.when(value.isEmpty(), "expected a value");
      for (Span place : left.tuple()) {
        Span whole = wholeColumn(place);
        String column = column(whole, target);
        Assignment assignment = Assignment.EXPRESSION;
        if (whole.size() == left.size()) {
          assignment = Assignment.of(value);
          if (assignment.source() == Source.EXPRESSION) {
            boolean same = column.equals(target.column(value));
            assignment = same ? Assignment.UNCHANGED : others.apply(column, value);
          }
        }
        assignments.merge(column, assignment, (first, second) -> Assignment.EXPRESSION);
      }
    }
  }

  /** Drops a subscript, or a field. */
  private static Span wholeColumn(Span place) {
    return place.slice(0, place.follows(Rule.FIELD_ASSIGNMENTS) ? 1 : place.find("["));
  }

  private static String column(Span span, Target target) {
    // Where only a column can stand, even a word such as USER is one.
    String column =
        span.size() == 1 && span.get(0).isName()
            ? span.get(0).name().folded()
            : target.column(span);
    if (column == null) {
      throw new Unreadable("expected a column");
    }
    return column;
  }

  /** Reads a list of whole columns, each named once. */
  static List<String> columns(Span list, Target target) {
    Set<String> columns = new LinkedHashSet<>();
    for (Span item : list.items()) {
      Unreadable.when(
          wholeColumn(item).size() < item.size() || !columns.add(column(item, target)),
          "expected distinct columns");
    }
    return List.copyOf(columns);
  }
}
