package dev.lockstep.internal.trace;

import dev.lockstep.internal.sql.NamedRows;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One statement of a transaction, or a batch of it, with the values that name its rows. */
public final class TracedStatement {
  /** The table whose rows it names; null if that is not known. */
  public final @Nullable TableName table;

  final long pattern;
  final List<TableName> locked;
  final boolean mayLock;

  /** Whether it is a plain INSERT, which locks old rows only in passing. */
  final boolean onlyInserts;

  final List<String> columns;

  /** The number of its call within the transaction. */
  final int call;

  /** A value that is no likely key is null. */
  final List<@Nullable Object[]> values = new ArrayList<>(1);

  @Nullable FetchedRows fetched;

  TracedStatement(Shape shape, int call) {
    NamedRows named = shape.namedRows();
    this.call = call;
    table = named.table;
    columns = named.columns;
    locked = shape.locked();
    mayLock = Trace.mayLock(shape);
    onlyInserts = shape.kind() == Shape.Kind.INSERT;
    pattern = shape.pattern();
  }

  /** The name, in lower case, of the table whose rows it names; or nothing. */
  String tableName() {
    return table == null ? "" : table.simpleName();
  }

  boolean locksOldRows() {
    return mayLock && !onlyInserts;
  }

  /**
   * The spelled values of each column: its parameters first, and then its results, if asked for.
   */
  Map<String, Set<String>> spelled(boolean withResults) {
    Map<String, Set<String>> spelled = new LinkedHashMap<>();
    List<Map<String, Object>> rows = namedRows();
    rows.addAll(withResults && fetched != null ? fetched.rows() : List.of());
    for (Map<String, Object> row : rows) {
      row.forEach(
          (column, value) ->
              spelled
                  .computeIfAbsent(column, unused -> new HashSet<>())
                  .add(KeyValues.spell(value)));
    }
    return spelled;
  }

  /** The rows that its parameters name, by column. */
  public List<Map<String, Object>> namedRows() {
    List<Map<String, Object>> rows = new ArrayList<>(values.size());
    for (@Nullable Object[] given : values) {
      Map<String, Object> row = new LinkedHashMap<>();
      for (int i = 0; i < given.length; i++) {
        Object value = given[i];
        if (value != null) {
          row.put(columns.get(i), value);
        }
      }
      rows.add(row);
    }
    return rows;
  }

  /** The rows that it has told the application of. A key that a query did not find is left out. */
  public List<Map<String, Object>> loadedRows() {
    List<Map<String, Object>> named = namedRows();
    FetchedRows results = fetched;
    if (results == null) {
      return mayLock ? named : List.of();
    }
    List<Map<String, Object>> rows = results.rows();
    if (rows.isEmpty() && mayLock) {
      return named;
    } else if (named.size() == 1) {
      rows.forEach(row -> row.putAll(named.get(0)));
    } else if (!named.isEmpty()) {
      // Whatever the list does not vary, such as a tenant, holds for every row.
      Map<String, Object> common = new HashMap<>(named.get(0));
      Map<String, Set<String>> spelled = spelled(false);
      common.keySet().removeIf(column -> spelled.getOrDefault(column, Set.of()).size() > 1);
      rows.forEach(row -> row.putAll(common));
      if (rows.size() >= values.stream().map(TracedStatement::spell).distinct().count()) {
        rows.addAll(named);
      }
    }
    return rows;
  }

  private static List<String> spell(@Nullable Object[] row) {
    List<String> spelled = new ArrayList<>();
    for (Object value : row) {
      spelled.add(value == null ? "" : KeyValues.spell(value));
    }
    return spelled;
  }
}
