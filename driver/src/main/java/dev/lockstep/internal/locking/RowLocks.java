package dev.lockstep.internal.locking;

import dev.lockstep.internal.dialect.LockQueries;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.ColumnType;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.sql.Condition;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.sql.Target;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.transaction.Transaction;
import dev.lockstep.internal.transaction.UndoPoint;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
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

  /** Each lookup of a union opens the table once more. */
  private static final int LOOKUPS_PER_QUERY = 50;

  /** From this many keys, a query of their own is faster than their lookups in a union. */
  private static final int KEYS_WORTH_A_LIST = 8;

  /** Anything but names, values and comparisons: an operator, cast, pattern, call or query. */
  private static final Pattern COMPUTES =
      Pattern.compile(
          "(?i)[^\\p{L}\\w\\s.,\"?=<>!()]|\\b(I?LIKE|SIMILAR|ZONE|SELECT)\\b|(\\b(?!(AND|OR|NOT|IN)\\b)\\w+|\")\\s*\\(");

  public final TableName table;
  public final TableFacts facts;

  /** The keys, as they were added. */
  public final List<Key> keys = new ArrayList<>();

  /** Whether to take the lock that a DELETE, or a change to a unique column, needs. */
  public boolean keyChanges;

  /** How many rows the last {@link #lock} found. */
  public int found;

  /** When to end each query; or zero. With under a second, it waits for one row at a time. */
  int answerMillis;

  private final Transaction transaction;
  private final LockQueries queries;
  private final List<Column> columns;
  private final List<@Nullable BoundStatement> filters = new ArrayList<>();

  /** The keys' indexes in key order. A place is an index into this. */
  private int[] rows = {};

  public RowLocks(Transaction transaction, TableName table, TableFacts facts) {
    this.transaction = transaction;
    queries = transaction.dialect().lockQueries();
    this.table = table;
    this.facts = facts;
    columns = facts.key();
  }

  /** Adds the row with this key; with a filter, only if it meets that statement's WHERE. */
  public void add(Key key, @Nullable BoundStatement filter) {
    keys.add(key);
    filters.add(filter);
  }

  /** Sorts the keys, which may take a query. Call it after adding and before locking. */
  public KeyOrder sort() throws SQLException {
    KeyOrder order = KeyOrder.forLocking(keys, columns, KeyOrder.ranker(transaction));
    rows = order.rows;
    return order;
  }

  /** Locks the rows and returns how many it found. The caller guards the transaction. */
  public int lock(IfHeld ifHeld) throws SQLException {
    String clause = queries.lockClause(keyChanges, ifHeld == IfHeld.FAIL);
    found = run(clause + (ifHeld == IfHeld.SKIP ? " SKIP LOCKED" : ""));
    return found;
  }

  /** Counts the rows with a plain read. */
  public int count() throws SQLException {
    return run("");
  }

  /**
   * Locks the rows outside the savepoint. Each query is first sent under it with LIMIT 0, in the
   * same round trip, so that the server checks it and its values.
   */
  void checkAndLock(UndoPoint point) throws SQLException {
    String clause = queries.lockClause(keyChanges, false);
    found =
        run(
            "",
            query ->
                transaction
                    .sql()
                    .countAll(
                        point
                            .around(new Query("").append(query).append("LIMIT 0 " + clause))
                            .append(query)
                            .append(clause)));
  }

  /**
   * Whether queries that the server has {@linkplain #checkAndLock checked} cannot fail on what a
   * row holds.
   */
  boolean onlyCompares() {
    return filters.stream()
        .filter(Objects::nonNull)
        .map(filter -> Objects.requireNonNull(filter.target().where()))
        .distinct()
        .allMatch(RowLocks::onlyCompares);
  }

  public static boolean onlyCompares(Condition where) {
    return where.onlyEqualities() || !COMPUTES.matcher(where.sql().toString()).find();
  }

  private interface Sender {
    int rowsOf(Query query) throws SQLException;
  }

  private int run(String clause) throws SQLException {
    return run(clause, query -> transaction.sql().count(query, answerMillis / 1000));
  }

  private int run(String clause, Sender sender) throws SQLException {
    boolean singly = answerMillis > 0 && answerMillis < 1000;
    boolean sorts = columns.stream().allMatch(column -> column.type().sortsAsInJava());
    Column other = queries.locksAsItReads() ? columnOutsideKey() : null;
    // A range is locked in the index's order, and a part of a composite key may be scanned whole.
    boolean lookups = queries.locksAsItReads() && (!sorts || other == null || columns.size() > 1);
    boolean many = transaction.dialect().has(Trait.LOCKS_IN_QUERY_ORDER) && !singly;
    Class<?> type = columns.size() == 1 ? commonType() : null;
    boolean listable = columns.size() == 1 && (type != null || !queries.locksAsItReads());
    boolean array = Long.class.equals(type) && transaction.dialect().has(Trait.ARRAYS_FOR_LISTS);
    int count = 0;
    for (int from = 0, to; from < keys.size(); from = to) {
      Query query = new Query("");
      int run = lookups && other != null && type != null ? endOfRun(from) : from;
      boolean ranged = run - from >= KEYS_WORTH_A_LIST;
      if ((lookups && !ranged) || !many || from == rows.length - 1) {
        int end = Math.min(rows.length, from + (many ? LOOKUPS_PER_QUERY : 1));
        to = appendLookups(from, end, other, clause, query);
      } else {
        Target target = firstTarget(from);
        boolean list = target == null && listable;
        int most = list && (sorts || ranged) ? KEYS_PER_QUERY : CONDITIONS_PER_QUERY;
        int end = Math.min(ranged ? run : rows.length, from + most);
        appendFrom(other, target, query.append(queries.select()));
        to = list ? appendList(from, end, array, query) : appendTerms(from, end, target, query);
        if (to - from > 1 && !ranged) {
          appendOrder(from, to, sorts, target, query);
        }
        query.append(" " + clause);
      }
      count += sender.rowsOf(query);
    }
    return count;
  }

  /** The place after the keys from here on that one scan of the index would lock in order. */
  private int endOfRun(int from) {
    int end = Math.min(rows.length, from + KEYS_PER_QUERY);
    int to = from + 1;
    while (to < end && IndexOrder.ascends(keys.get(rows[to - 1]), keys.get(rows[to]), facts)) {
      to++;
    }
    return to;
  }

  /**
   * Where the key holds all that a query reads, MySQL may scan the index and lock every row,
   * whatever the hint. So the query reads one more column, a small one if there is any.
   */
  private @Nullable Column columnOutsideKey() {
    Column found = null;
    for (Column column : facts.columns()) {
      if (columns.contains(column) || column.is(Column.Mark.GENERATED)) {
        continue;
      } else if (column.type().family() == ColumnType.Family.NUMBER) {
        return column;
      }
      found = found == null ? column : found;
    }
    return found;
  }

  private void appendFrom(@Nullable Column other, @Nullable Target target, Query query) {
    query.append(other == null ? " 1" : " " + other.sql() + " IS NULL");
    String from = target == null ? table.sql() : target.fromSql();
    query.append(" FROM " + from + " " + queries.primaryKeyHint() + " WHERE ");
  }

  /** Appends a union that finds each row as its write will. Returns the place after the last. */
  private int appendLookups(int from, int end, @Nullable Column other, String clause, Query query) {
    boolean union = end - from > 1;
    // Equalities are looked up before ranges, so one query has only one kind.
    boolean ranges =
        other != null && IntStream.range(from, end).anyMatch(i -> filters.get(rows[i]) != null);
    int to = from;
    do {
      query.append(to > from ? ") UNION ALL (SELECT" : (union ? "(" : "") + queries.select());
      if (ranges) {
        appendFrom(other, target(rows[to]), query);
        appendRangeOfOne(rows[to], query);
      } else {
        appendFrom(null, target(rows[to]), query);
        appendCondition(rows[to], query);
      }
      query.append(" " + clause);
    } while (++to < end && !query.isFull());
    query.append(union ? ")" : "");
    return to;
  }

  /** Where the server would sort the keys otherwise than Java, each is given its place. */
  private void appendOrder(int from, int to, boolean sorts, @Nullable Target target, Query query) {
    if (sorts) {
      String qualifier = target == null ? table.sql() : target.qualifier();
      for (int part = 0; part < columns.size(); part++) {
        query.append((part == 0 ? " ORDER BY " : ", ") + qualifier + "." + columns.get(part).sql());
      }
      return;
    }
    query.append(" ORDER BY CASE");
    for (int place = from; place < to; place++) {
      keys.get(rows[place]).appendEquals(columns, query.append(" WHEN "));
      query.append(" THEN " + (place - from));
    }
    query.append(" END");
  }

  /**
   * Under READ COMMITTED, InnoDB lets go of a row that the WHERE rejects if it was found in a
   * range, as a write finds it, but not if it was found by equalities. So the key is given as a
   * range, and the WHERE is put where the optimizer cannot use it.
   */
  private void appendRangeOfOne(int row, Query query) {
    for (int part = 0; part < columns.size(); part++) {
      for (String bound : List.of(" >= ", " <= ")) {
        keys.get(row).append(part, query.append(columns.get(part).sql() + bound));
        query.append(" AND ");
      }
    }
    appendCondition(row, query.append("CASE WHEN "));
    query.append(" THEN 1 END = 1");
  }

  private void appendCondition(int row, Query query) {
    BoundStatement filter = filters.get(row);
    if (filter == null) {
      keys.get(row).appendEquals(columns, query);
    } else {
      filter.append(Objects.requireNonNull(filter.target().where()).sql(), query);
    }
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
  private int appendList(int from, int end, boolean array, Query query) {
    int to = from;
    while (to < end && filters.get(rows[to]) == null) {
      to++;
    }
    query.append(columns.get(0).sql());
    if (array) {
      long[] numbers = Arrays.stream(rows, from, to).mapToLong(this::wholeNumber).toArray();
      query.append(" = ANY (").append((statement, index) -> statement.setObject(index, numbers));
    } else {
      for (int i = from; i < to; i++) {
        keys.get(rows[i]).append(0, query.append(i == from ? " IN (" : ", "));
      }
    }
    query.append(")");
    return to;
  }

  private long wholeNumber(int row) {
    return ((Number) Objects.requireNonNull(keys.get(row).object(0))).longValue();
  }

  /** Does as {@link #appendList}, with one OR term for each row. */
  private int appendTerms(int from, int end, @Nullable Target target, Query query) {
    int to = from;
    do {
      query.append(to == from ? "(" : ") OR (");
      appendCondition(rows[to], query);
    } while (++to < end && !query.isFull() && fits(target(rows[to]), target));
    query.append(")");
    return to;
  }

  private @Nullable Target target(int row) {
    BoundStatement filter = filters.get(row);
    return filter == null ? null : filter.target();
  }

  /** The first filter's target among the rows that one query could hold; null if none has one. */
  private @Nullable Target firstTarget(int from) {
    for (int i = from; i < Math.min(rows.length, from + CONDITIONS_PER_QUERY); i++) {
      if (filters.get(rows[i]) != null) {
        return target(rows[i]);
      }
    }
    return null;
  }

  /** A bare key can be tested under any FROM, and a filter only under its statement's. */
  private static boolean fits(@Nullable Target filter, @Nullable Target query) {
    return filter == null || (query != null && filter.fromSql().equals(query.fromSql()));
  }
}
