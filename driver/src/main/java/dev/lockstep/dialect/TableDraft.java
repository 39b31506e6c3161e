package dev.lockstep.dialect;

import dev.lockstep.catalog.Column;
import dev.lockstep.catalog.ColumnType;
import dev.lockstep.catalog.ColumnType.Family;
import dev.lockstep.catalog.TableFacts;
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
final class TableDraft {
  private final Map<String, Entry> columns = new LinkedHashMap<>();
  private final Set<TableFacts.Mark> marks = EnumSet.noneOf(TableFacts.Mark.class);
  private List<String> key = List.of();

  /** Set when an index or a key names an unknown column: it is hidden, or DDL is under way. */
  private boolean inconsistent;

  /** Facts with nothing but one mark, for a table that is not worth reading further. */
  static TableFacts only(TableFacts.Mark mark) {
    return new TableFacts(List.of(), List.of(), Set.of(mark));
  }

  void add(String column, String sql, ColumnType type) {
    columns.put(column, new Entry(sql, type));
  }

  Set<String> columns() {
    return columns.keySet();
  }

  void mark(TableFacts.Mark mark) {
    marks.add(mark);
  }

  void markIf(boolean condition, TableFacts.Mark mark) {
    if (condition) {
      mark(mark);
    }
  }

  void mark(String column, Column.Mark mark) {
    entry(column).marks.add(mark);
  }

  void markIf(boolean condition, String column, Column.Mark mark) {
    if (condition) {
      mark(column, mark);
    }
  }

  /** Marks every column that the expression may read. */
  void markInputs(@Nullable String expression, Column.Mark mark) {
    columns().forEach(column -> markIf(Expressions.mayRead(expression, column), column, mark));
  }

  void generated(String column, @Nullable String expression) {
    mark(column, Column.Mark.GENERATED);
    entry(column).expression = expression;
  }

  /** Says that the server cannot compare the column as its index does. */
  void incomparable(String column) {
    entry(column).type = ColumnType.of(Family.OTHER, 0, null);
  }

  void key(Collection<String> columns) {
    key = List.copyOf(columns);
    key.forEach(column -> mark(column, Column.Mark.UNIQUE));
  }

  List<String> key() {
    return key;
  }

  /** Returns the facts, or null if what was read does not add up. */
  @Nullable TableFacts finish() {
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
    Set<Entry> spread = new HashSet<>();
    for (boolean again = true; again; ) {
      again = false;
      for (Entry entry : columns.values()) {
        if (entry.marks.containsAll(Set.of(mark, Column.Mark.GENERATED)) && spread.add(entry)) {
          markInputs(entry.expression, mark);
          again = true;
        }
      }
    }
  }

  private Entry entry(String column) {
    Entry entry = columns.get(column);
    inconsistent |= entry == null;
    return entry != null ? entry : new Entry(column, Numbers.UNLIMITED);
  }

  private static final class Entry {
    final String sql;
    final Set<Column.Mark> marks = EnumSet.noneOf(Column.Mark.class);
    ColumnType type;
    @Nullable String expression;

    Entry(String sql, ColumnType type) {
      this.sql = sql;
      this.type = type;
    }
  }
}
