package dev.lockstep.internal.dialect;

import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.ColumnType;
import dev.lockstep.internal.schema.TableFacts;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A table's facts while they are being read. Columns go by the catalog's own spelling. */
public final class TableDraft {
  private final Map<String, Column> columns = new LinkedHashMap<>();
  private final Map<String, @Nullable String> generated = new HashMap<>();
  private final Set<TableFacts.Mark> marks = EnumSet.noneOf(TableFacts.Mark.class);
  private List<String> key = List.of();

  /** Set when an index or a key names an unknown column: it is hidden, or DDL is under way. */
  private boolean inconsistent;

  /** Facts with nothing but one mark, for a table that is not worth reading further. */
  public static TableFacts only(TableFacts.Mark mark) {
    return new TableFacts(List.of(), List.of(), Set.of(mark));
  }

  public void add(String column, String sql, ColumnType type) {
    columns.put(column, new Column(column, sql, type, Set.of()));
  }

  public boolean has(String column) {
    return columns.containsKey(column);
  }

  public void markIf(boolean condition, TableFacts.Mark mark) {
    if (condition) {
      marks.add(mark);
    }
  }

  public void mark(String column, Column.Mark mark) {
    inconsistent |= columns.computeIfPresent(column, (name, known) -> known.with(mark)) == null;
  }

  public void markIf(boolean condition, String column, Column.Mark mark) {
    if (condition) {
      mark(column, mark);
    }
  }

  /** Marks every column that the expression may read. */
  public void markInputs(@Nullable String expression, Column.Mark mark) {
    columns.replaceAll((name, c) -> Expressions.mayRead(expression, name) ? c.with(mark) : c);
  }

  /** Marks what a default does. See {@link Expressions#drawsValue} for {@code fixed}. */
  public void defaultsTo(String column, @Nullable String expression, Pattern... fixed) {
    markIf(Expressions.drawsValue(expression, fixed), column, Column.Mark.DRAWS_VALUE);
    markIf(Expressions.onlyGenerates(expression, fixed), column, Column.Mark.PINNABLE);
    markIf(Expressions.readsLastDraw(expression), column, Column.Mark.READS_LAST_DRAW);
  }

  /** Marks a column that draws its value when it is left out, or given zero or null. */
  public void autoIncrementIf(boolean condition, String column) {
    markIf(condition, column, Column.Mark.DRAWS_VALUE);
    markIf(condition, column, Column.Mark.DRAWS_ON_ZERO);
    markIf(condition, column, Column.Mark.PINNABLE);
  }

  public void generated(String column, @Nullable String expression) {
    mark(column, Column.Mark.GENERATED);
    generated.put(column, expression);
  }

  /** Says that the server cannot compare the column as its index does. */
  public void incomparable(String column) {
    columns.computeIfPresent(column, (name, known) -> known.as(ColumnType.UNKNOWN));
  }

  public void key(Collection<String> columns) {
    key = List.copyOf(columns);
    key.forEach(column -> mark(column, Column.Mark.UNIQUE));
  }

  /** Returns the facts, or null if what was read does not add up. */
  public @Nullable TableFacts finish() {
    if (inconsistent || columns.isEmpty()) {
      return null;
    }
    spreadToInputs(Column.Mark.UNIQUE);
    spreadToInputs(Column.Mark.REFERENCED);
    spreadToInputs(Column.Mark.INDEXED);
    List<Column> keyColumns = key.stream().map(columns::get).collect(Collectors.toList());
    return new TableFacts(List.copyOf(columns.values()), keyColumns, marks);
  }

  /** Passes a mark from generated columns to their inputs, which may be generated in turn. */
  private void spreadToInputs(Column.Mark mark) {
    Set<String> spread = new HashSet<>();
    for (int before = -1; before < spread.size(); ) {
      before = spread.size();
      for (String name : generated.keySet()) {
        if (Objects.requireNonNull(columns.get(name)).is(mark) && spread.add(name)) {
          markInputs(generated.get(name), mark);
        }
      }
    }
  }
}
