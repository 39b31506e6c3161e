package dev.lockstep.internal.locking;

import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.ColumnType;
import dev.lockstep.internal.statement.Copies;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Some keys of one table, in the table's key order. That is Java's order, which is also that of
 * code sorted by hand and of Hibernate's {@code order_updates}.
 *
 * <p>Keys that name one row must keep their places, and only the server may know which do. Java
 * compares a column's values where it is sure how the server would. Otherwise the server ranks
 * them, in one query that reads no table: that covers every collation, time zone and conversion.
 * Failing both, the order will do for locking but not for sorting.
 */
public final class KeyOrder {
  /** Has the server rank values; null if it cannot. */
  @FunctionalInterface
  public interface Ranker {
    int @Nullable [] rank(List<Consumer<Query>> values) throws SQLException;
  }

  /** By column and key: what the keys are ordered by. */
  private final Object[][] positions;

  /** The keys' indexes, in order; keys that tie keep their places. Nobody may change it. */
  public final int[] rows;

  /** Whether an order for sorting is sure to keep the places of keys that can name one row. */
  public final boolean exact;

  private KeyOrder(Object[][] positions, boolean exact) {
    this.positions = positions;
    this.exact = exact;
    rows = sorted(positions);
  }

  public static Ranker ranker(Transaction transaction) {
    return values -> transaction.quietly(() -> transaction.dialect().rank(values));
  }

  /** Orders keys for locking their rows, where it does not matter which of them are equal. */
  public static KeyOrder forLocking(List<Key> keys, List<Column> columns, Ranker ranker)
      throws SQLException {
    Object[][] positions = new Object[columns.size()][];
    boolean exact = true;
    for (int part = 0; part < positions.length; part++) {
      ColumnType type = columns.get(part).type();
      Object[] compared = type.sortsAsInJava() ? compared(keys, part, type, ranker) : null;
      exact &= compared != null || !type.sortsAsInJava();
      positions[part] = compared != null ? compared : naturally(keys, part, type);
    }
    return new KeyOrder(positions, exact);
  }

  /** Turns the order for locking these keys into one for sorting their entries. */
  public KeyOrder sortable(List<Key> keys, List<Column> columns, Ranker ranker)
      throws SQLException {
    if (!exact
        || columns.stream().allMatch(column -> column.type().sortsAsInJava())
        || isStrictlyAscending()) {
      return this;
    }
    Object[][] identities = positions.clone();
    for (int part = 0; part < identities.length; part++) {
      ColumnType type = columns.get(part).type();
      Object[] compared =
          type.sortsAsInJava() ? identities[part] : compared(keys, part, type, ranker);
      if (compared == null) {
        return new KeyOrder(positions, false);
      }
      identities[part] = compared;
    }
    return joining(identities);
  }

  /** Moves the keys that name one row, such as a and A, to the place of the least of them. */
  private KeyOrder joining(Object[][] identities) {
    Map<Integer, Integer> least = new TreeMap<>((a, b) -> compare(identities, a, b));
    boolean moved = false;
    Object[][] joined = new Object[positions.length][rows.length];
    for (int row : rows) {
      int first = least.computeIfAbsent(row, unused -> row);
      moved |= first != row;
      for (int part = 0; part < joined.length; part++) {
        joined[part][row] = positions[part][first];
      }
    }
    return moved ? new KeyOrder(joined, true) : this;
  }

  /** A number that equal keys share, and others hardly ever. */
  public static long hash(Key key, List<Column> columns) {
    long hash = 0;
    for (int part = 0; part < columns.size(); part++) {
      Object position = Positions.natural(columns.get(part).type(), key.object(part));
      if (position instanceof Long) {
        hash = mix(hash, (Long) position);
      } else {
        String text = Positions.spell(position);
        for (int i = 0; i < text.length(); i++) {
          hash = mix(hash, text.charAt(i));
        }
      }
    }
    return hash;
  }

  private static long mix(long hash, long value) {
    long product = (hash + value + 1) * 0x9E3779B97F4A7C15L;
    return product ^ (product >>> 32);
  }

  /** Whether the key names at most one row: on MySQL the number 0 equals almost any text. */
  public static boolean namesOneRow(Key key, List<Column> columns) {
    for (int part = 0; part < columns.size(); part++) {
      if (Positions.convertsColumn(columns.get(part).type(), key, part)) {
        return false;
      }
    }
    return true;
  }

  /** Spells a key alike on every host. Keys that differ only in case or accents may share it. */
  public static String spell(Key key, List<Column> columns) {
    StringBuilder text = new StringBuilder();
    for (int part = 0; part < columns.size(); part++) {
      Object position = Positions.approximate(columns.get(part).type(), key.object(part));
      text.append('/').append(Positions.spell(position));
    }
    return text.toString();
  }

  /** Whether a part of the key is null or zero, for which a server may draw a value. */
  public static boolean isNullOrZero(Key key, int part, Column column) {
    Object position = Positions.exact(column.type(), key, part);
    return position == null || position.equals(Positions.NULL) || position.equals(0L);
  }

  /** One part of every key, if it is a number whose positions are all whole; otherwise null. */
  public long @Nullable [] wholeNumbers(int part) {
    long[] numbers = new long[rows.length];
    for (int row = 0; row < numbers.length; row++) {
      Object position = positions[part][row];
      if (!exact || !(position instanceof Long)) {
        return null;
      }
      numbers[row] = (Long) position;
    }
    return numbers;
  }

  public boolean tie(int a, int b) {
    return compare(positions, a, b) == 0;
  }

  /** For each key, the first of the keys that tie with it, which may be itself. */
  public int[] firstsOfTies() {
    int[] firsts = new int[rows.length];
    for (int i = 0; i < rows.length; i++) {
      firsts[rows[i]] = i > 0 && tie(rows[i - 1], rows[i]) ? firsts[rows[i - 1]] : rows[i];
    }
    return firsts;
  }

  /** Whether some keys may name one row. */
  public boolean hasTies() {
    for (int i = 1; i < rows.length; i++) {
      if (tie(rows[i - 1], rows[i])) {
        return true;
      }
    }
    return false;
  }

  /** Whether the keys were given in order. */
  public boolean isAscending() {
    for (int i = 0; i < rows.length; i++) {
      if (rows[i] != i) {
        return false;
      }
    }
    return true;
  }

  /** Whether the keys were given from high to low. */
  public boolean isDescending() {
    for (int i = 1; i < rows.length; i++) {
      if (compare(positions, i - 1, i) < 0) {
        return false;
      }
    }
    return !isAscending();
  }

  /** Then no entry moves, whichever keys the server holds equal. */
  private boolean isStrictlyAscending() {
    return IntStream.range(1, rows.length).allMatch(i -> compare(positions, i - 1, i) < 0);
  }

  private static int[] sorted(Object[][] positions) {
    int[] rows = new int[positions[0].length];
    boolean inOrder = true;
    for (int row = 1; row < rows.length; row++) {
      rows[row] = row;
      inOrder = inOrder && compare(positions, row - 1, row) <= 0;
    }
    if (!inOrder) {
      Integer[] sorted = new Integer[rows.length];
      Arrays.setAll(sorted, row -> row);
      Arrays.sort(sorted, (a, b) -> compare(positions, a, b));
      Arrays.setAll(rows, place -> sorted[place]);
    }
    return rows;
  }

  private static int compare(Object[][] positions, int a, int b) {
    for (Object[] column : positions) {
      int order = Positions.compare(column[a], column[b]);
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }

  /** Positions that are equal where the server holds the values equal; null if that is unknown. */
  private static Object @Nullable [] compared(
      List<Key> keys, int part, ColumnType type, Ranker ranker) throws SQLException {

    Object[] placed = new Object[keys.size()];
    for (int row = 0; row < placed.length; row++) {
      Object position = Positions.exact(type, keys.get(row), part);
      if (position == null) {
        return keys.size() > 1 ? onServer(keys, part, type, ranker) : null;
      }
      placed[row] = position;
    }
    return placed;
  }

  private static Object @Nullable [] onServer(
      List<Key> keys, int part, ColumnType type, Ranker ranker) throws SQLException {
    String template = type.rankSql();
    if (template == null) {
      return null;
    }
    int hole = template.indexOf(ColumnType.VALUE);
    String before = template.substring(0, hole);
    String after = template.substring(hole + 1);
    List<Consumer<Query>> values = new ArrayList<>();
    Map<Object, Integer> seen = new HashMap<>();
    int[] valueOfRow = new int[keys.size()];
    for (int row = 0; row < valueOfRow.length; row++) {
      Key key = keys.get(row);
      if (!canRank(key, part, type)) {
        return null;
      }
      valueOfRow[row] = seen.computeIfAbsent(identity(key, part), unused -> values.size());
      if (valueOfRow[row] == values.size()) {
        values.add(
            query -> {
              key.append(part, query.append(before));
              query.append(after);
            });
      }
      if (values.size() > Dialect.MAX_RANKED) {
        return null;
      }
    }
    int[] ranks = values.size() == 1 ? new int[1] : ranker.rank(values);
    if (ranks == null) {
      return null;
    }
    Object[] placed = new Object[valueOfRow.length];
    Arrays.setAll(placed, row -> (long) ranks[valueOfRow[row]]);
    return placed;
  }

  private static boolean canRank(Key key, int part, ColumnType type) {
    String cast = key.castType(part);
    boolean comparedAsColumn =
        key.stored()
            || !type.isText()
            || (key.plain(part) && (cast == null || Casts.keepsCollation(cast)));
    return comparedAsColumn && key.canAppend(part);
  }

  /** Equal for values that are sent alike, so that each is ranked once. */
  private static Object identity(Key key, int part) {
    Object value = key.object(part);
    if (value != null && key.plain(part) && (Copies.isImmutable(value) || value instanceof Date)) {
      return Arrays.asList(value.getClass(), value, key.castType(part));
    }
    return new Object();
  }

  private static Object[] naturally(List<Key> keys, int part, ColumnType type) {
    Object[] placed = new Object[keys.size()];
    Arrays.setAll(placed, row -> Positions.natural(type, keys.get(row).object(part)));
    return placed;
  }
}
