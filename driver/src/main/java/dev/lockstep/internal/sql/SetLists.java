package dev.lockstep.internal.sql;

import dev.lockstep.internal.sql.Assignment.Source;
import dev.lockstep.internal.sql.Syntax.Flavor;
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
      TableReference table,
      BiFunction<String, Span, Assignment> others,
      Map<String, Assignment> assignments) {
    if (list.isEmpty()) {
      throw new Unreadable("expected an assignment");
    }
    for (Span item : list.items()) {
      int equals = item.findAny(ASSIGNS);
      Span left = item.slice(0, equals);
      Span value = item.from(equals + 1);
      if (value.isEmpty()) {
        throw new Unreadable("expected a value");
      }
      for (Span place : Conditions.tuple(left)) {
        Span whole = wholeColumn(place);
        String column = column(whole, table);
        Assignment assignment =
            whole.size() < left.size() ? Assignment.EXPRESSION : Operands.assignment(value);
        if (assignment.source() == Source.EXPRESSION && whole.size() == left.size()) {
          assignment =
              column.equals(table.column(value))
                  ? Assignment.UNCHANGED
                  : others.apply(column, value);
        }
        assignments.merge(column, assignment, (first, second) -> Assignment.EXPRESSION);
      }
    }
  }

  /** Drops a subscript, or a field: here PostgreSQL reads {@code a.b} as field b of column a. */
  private static Span wholeColumn(Span place) {
    return place.slice(0, place.flavor() == Flavor.POSTGRESQL ? 1 : place.find("["));
  }

  static String column(Span span, TableReference table) {
    // Where only a column can stand, even a word such as USER is one.
    String column =
        span.size() == 1 && span.get(0).isName() ? span.get(0).name().folded() : table.column(span);
    if (column == null) {
      throw new Unreadable("expected a column");
    }
    return column;
  }

  /** Reads a list of whole columns, each named once. */
  static List<String> columns(Span list, TableReference table) {
    Set<String> columns = new LinkedHashSet<>();
    for (Span item : list.items()) {
      if (wholeColumn(item).size() < item.size() || !columns.add(column(item, table))) {
        throw new Unreadable("expected distinct columns");
      }
    }
    return List.copyOf(columns);
  }
}
