package dev.lockstep.internal.dialect;

import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.ColumnType;
import dev.lockstep.internal.schema.ColumnType.Family;
import dev.lockstep.internal.schema.TableFacts;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A table's facts while they are being read. Columns go by the catalog's own spelling. */
public final class TableDraft {
  private final Map<String, DraftColumn> columns = new LinkedHashMap<>();
  private final Set<TableFacts.Mark> marks = EnumSet.noneOf(TableFacts.Mark.class);
  private List<String> key = List.of();

  /** Set when an index or a key names an unknown column: it is hidden, or DDL is under way. */
  private boolean inconsistent;

  /** Facts with nothing but one mark, for a table that is not worth reading further. */
  public static TableFacts only(TableFacts.Mark mark) {
    return new TableFacts(List.of(), List.of(), Set.of(mark));
  }

  public void add(String column, String sql, ColumnType type) {
    columns.put(column, new DraftColumn(sql, type));
  }

  public Set<String> columns() {
    return columns.keySet();
  }

  public void mark(TableFacts.Mark mark) {
    marks.add(mark);
  }

  public void markIf(boolean condition, TableFacts.Mark mark) {
    if (condition) {
      mark(mark);
    }
  }

  public void mark(String column, Column.Mark mark) {
    entry(column).marks.add(mark);
  }

  public void markIf(boolean condition, String column, Column.Mark mark) {
    if (condition) {
      mark(column, mark);
    }
  }

  /** Marks every column that the expression may read. */
  public void markInputs(@Nullable String expression, Column.Mark mark) {
    columns().forEach(column -> markIf(Expressions.mayRead(expression, column), column, mark));
  }

  public void generated(String column, @Nullable String expression) {
    mark(column, Column.Mark.GENERATED);
    entry(column).expression = expression;
  }

  /** Says that the server cannot compare the column as its index does. */
  public void incomparable(String column) {
    entry(column).type = ColumnType.of(Family.OTHER, 0, null);
  }

  public void key(Collection<String> columns) {
    key = List.copyOf(columns);
    key.forEach(column -> mark(column, Column.Mark.UNIQUE));
  }

  public List<String> key() {
    return key;
  }

  /** Returns the facts, or null if what was read does not add up. */
  public @Nullable TableFacts finish() {
    if (inconsistent || columns.isEmpty()) {
      return null;
    }
    spreadToInputs(Column.Mark.UNIQUE);
    spreadToInputs(Column.Mark.REFERENCED);
    spreadToInputs(Column.Mark.INDEXED);
    Map<String, Column> built = new LinkedHashMap<>();
    columns.forEach((name, e) -> built.put(name, new Column(name, e.sql, e.type, e.marks)));
    List<Column> keyColumns = key.stream().map(built::get).collect(Collectors.toList());
    return new TableFacts(new ArrayList<>(built.values()), keyColumns, marks);
  }

  /** Passes a mark from generated columns to their inputs, which may be generated in turn. */
  private void spreadToInputs(Column.Mark mark) {
    Set<DraftColumn> spread = new HashSet<>();
    for (boolean again = true; again; ) {
      again = false;
      for (DraftColumn entry : columns.values()) {
        if (entry.marks.containsAll(Set.of(mark, Column.Mark.GENERATED)) && spread.add(entry)) {
          markInputs(entry.expression, mark);
          again = true;
        }
      }
    }
  }

  private DraftColumn entry(String column) {
    DraftColumn entry = columns.get(column);
    inconsistent |= entry == null;
    return entry != null ? entry : new DraftColumn(column, NumberTypes.UNLIMITED);
  }

  private static final class DraftColumn {
    final String sql;
    final Set<Column.Mark> marks = EnumSet.noneOf(Column.Mark.class);
    ColumnType type;
    @Nullable String expression;

    DraftColumn(String sql, ColumnType type) {
      this.sql = sql;
      this.type = type;
    }
  }
}
