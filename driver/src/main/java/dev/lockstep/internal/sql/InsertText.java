package dev.lockstep.internal.sql;

import java.util.List;

/** Writes an INSERT again, with values for columns that it left to their defaults. */
public final class InsertText {
  /** Gives the SQL for each value, in the order in which the new text holds them. */
  public interface Values {
    String slot(int index);

    /** For a column, by its place in the new list, that this row left out or gave as DEFAULT. */
    String instead(int row, int column);
  }

  private final Values values;
  private final StringBuilder text = new StringBuilder();

  private InsertText(Values values) {
    this.values = values;
  }

  /**
   * Rewrites an INSERT that has a {@linkplain Shape#target target}.
   *
   * @param columns the quoted names of the columns that its rows give, and then of those to add
   */
  public static String rewrite(Shape insert, List<String> columns, Values values) {
    Span s = insert.tokens();
    int rows = s.find("VALUES");
    int head = Math.min(s.find("("), Math.min(s.find("OVERRIDING"), s.find("DEFAULT", "VALUES")));
    InsertText out = new InsertText(values);
    out.copy(s.slice(0, Math.min(head, rows)));
    out.text
        .append(" (")
        .append(String.join(", ", columns))
        .append(") OVERRIDING SYSTEM VALUE VALUES ");
    Cursor cursor = new Cursor(s, rows + 1);
    int row = 0;
    do {
      cursor.accept("ROW");
      List<Span> given = s.has(rows - 1, "DEFAULT") ? List.of() : cursor.group().items();
      out.text.append(row == 0 ? "(" : ", (");
      for (int column = 0; column < columns.size(); column++) {
        out.text.append(column == 0 ? "" : ", ");
        Span value = column < given.size() ? given.get(column) : null;
        if (value == null
            || (value.unwrapped().size() == 1 && value.unwrapped().has(0, "DEFAULT"))) {
          out.text.append(values.instead(row, column));
        } else {
          out.copy(value);
        }
      }
      out.text.append(") ");
      row++;
    } while (cursor.accept(","));
    out.copy(cursor.rest());
    return out.text.toString();
  }

  /** Whether each column of its results is the table's column of that name. */
  public static boolean returnsOnlyColumns(Shape insert) {
    Span s = insert.tokens();
    return s.from(s.find("RETURNING") + 1).items().stream()
        .allMatch(
            item ->
                !item.dottedName().isEmpty()
                    || (item.size() <= 3 && item.has(item.size() - 1, "*")));
  }

  private void copy(Span span) {
    Fragment fragment = span.fragment();
    int[] slots = fragment.slots();
    for (int i = 0; i < slots.length; i++) {
      text.append(fragment.texts().get(i)).append(values.slot(slots[i]));
    }
    text.append(fragment.texts().get(slots.length));
  }
}
