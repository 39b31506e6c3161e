package dev.lockstep.key;

import dev.lockstep.call.Step;
import dev.lockstep.catalog.Column;
import dev.lockstep.context.Context;
import dev.lockstep.dialect.LockQueries;
import dev.lockstep.dialect.Trait;
import dev.lockstep.own.Query;
import dev.lockstep.sql.TableName;
import dev.lockstep.sql.Target;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Rows of one table to be locked in key order. */
public final class RowLocks {
  /** What to do about a row that another transaction holds. */
  public enum IfHeld {
    WAIT,
    FAIL,
    SKIP
  }

  /** MariaDB turns an IN list of 1,000 into a subquery, which may scan and lock the whole table. */
  private static final int KEYS_PER_QUERY = 500;

  /** The server tests each row found against every OR term, so these lists are shorter. */
  private static final int CONDITIONS_PER_QUERY = 100;

  private final TableName table;
  private final List<Column> columns;
  private final List<Key> keys = new ArrayList<>();
  private final List<@Nullable Step> filters = new ArrayList<>();
  private boolean keyChanges;

  /** Starts an empty set of rows of the table with this primary key. */
  public RowLocks(TableName table, List<Column> columns) {
    this.table = table;
    this.columns = columns;
  }

  /** Adds the row with this key; with a step, only if it meets that step's whole WHERE. */
  public void add(Key key, @Nullable Step filter) {
    keys.add(key);
    filters.add(filter);
  }

  /** Asks for the lock that a DELETE, or a change to a unique column, needs. */
  public void keyChanges() {
    keyChanges = true;
  }

  /** Locks the rows and returns how many it found. The caller shields the transaction. */
  public int lock(Context context, KeyOrder order, IfHeld ifHeld) throws SQLException {
    int[] rows = order.rows();
    LockQueries dialect = context.dialect().lockQueries();
    Class<?> type = columns.size() == 1 ? commonType() : null;
    boolean listable = columns.size() == 1 && (type != null || !context.has(Trait.GAP_LOCKS));
    boolean array = Long.class.equals(type) && context.has(Trait.ARRAYS_FOR_LISTS);
    boolean many = context.has(Trait.LOCKS_IN_QUERY_ORDER);
    int found = 0;
    for (int from = 0, to; from < rows.length; from = to) {
      Target target = firstTarget(rows, from);
      boolean list = target == null && listable;
      int end =
          Math.min(rows.length, from + (!many ? 1 : list ? KEYS_PER_QUERY : CONDITIONS_PER_QUERY));
      Query query =
          new Query("SELECT 1 FROM ").append(target == null ? table.sql() : target.fromSql());
      query.append(" ").append(dialect.primaryKeyHint()).append(" WHERE ");
      to =
          list
              ? appendList(rows, from, end, array, query)
              : appendTerms(rows, from, end, target, query);
      String qualifier = target == null ? table.sql() : target.qualifier();
      for (int part = 0; part < columns.size() && to - from > 1; part++) {
        Column column = columns.get(part);
        query
            .append(part == 0 ? " ORDER BY " : ", ")
            .append(dialect.keyOrder(qualifier + "." + column.sql(), column));
      }
      query.append(" ").append(dialect.lockClause(keyChanges, ifHeld == IfHeld.FAIL));
      query.append(ifHeld == IfHeld.SKIP ? " SKIP LOCKED" : "");
      found += context.sql().query(query, row -> true).size();
    }
    return found;
  }

  public KeyOrder order(Context context) throws SQLException {
    return KeyOrder.of(keys, columns, context);
  }

  public int size() {
    return keys.size();
  }

  /** For an IN list of mixed types, as in (1, '2') or (1, 2.0), MariaDB locks the whole table. */
  private @Nullable Class<?> commonType() {
    Class<?> first = keys.isEmpty() ? null : sentAs(keys.get(0));
    return first != null && keys.stream().allMatch(key -> first.equals(sentAs(key))) ? first : null;
  }

  /** Null where the type that the server sees is not certain. */
  private static @Nullable Class<?> sentAs(Key key) {
    Object value = key.object(0);
    if (value == null || !key.plain(0) || key.castType(0) != null) {
      return null;
    } else if (Positions.isWhole(value)) {
      return Long.class;
    }
    return value instanceof String || value instanceof byte[] ? value.getClass() : null;
  }

  /** Appends bare keys as one list, and returns the place of the first row that it left out. */
  private int appendList(int[] rows, int from, int end, boolean array, Query query) {
    int to = from;
    while (to < end && filters.get(rows[to]) == null) {
      to++;
    }
    query.append(columns.get(0).sql());
    if (array) {
      long[] numbers = new long[to - from];
      Arrays.setAll(
          numbers,
          i -> ((Number) Objects.requireNonNull(keys.get(rows[from + i]).object(0))).longValue());
      query.append(" = ANY (").append((statement, index) -> statement.setObject(index, numbers));
    } else {
      for (int i = from; i < to; i++) {
        keys.get(rows[i]).append(0, query.append(i == from ? " IN (" : ", "));
      }
    }
    query.append(")");
    return to;
  }

  /** The same with one OR term for each row. */
  private int appendTerms(int[] rows, int from, int end, @Nullable Target target, Query query) {
    int to = from;
    do {
      query.append(to == from ? "(" : ") OR (");
      Step filter = filters.get(rows[to]);
      if (filter == null) {
        keys.get(rows[to]).appendEquals(columns, query);
      } else {
        filter.append(Objects.requireNonNull(filter.target().where()).sql(), query);
      }
    } while (++to < end && !query.isFull() && fits(target(rows[to]), target));
    query.append(")");
    return to;
  }

  private @Nullable Target target(int row) {
    Step filter = filters.get(row);
    return filter == null ? null : filter.target();
  }

  /** The first filter's target among the rows that one query could hold; null if none has one. */
  private @Nullable Target firstTarget(int[] rows, int from) {
    for (int i = from; i < Math.min(rows.length, from + CONDITIONS_PER_QUERY); i++) {
      if (filters.get(rows[i]) != null) {
        return target(rows[i]);
      }
    }
    return null;
  }

  /** A bare key can be tested under any FROM, and a filter only under its own. */
  private static boolean fits(@Nullable Target filter, @Nullable Target query) {
    return filter == null || (query != null && filter.fromSql().equals(query.fromSql()));
  }
}
