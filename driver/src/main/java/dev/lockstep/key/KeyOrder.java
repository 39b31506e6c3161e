package dev.lockstep.key;

import dev.lockstep.catalog.Column;
import dev.lockstep.catalog.ColumnType;
import dev.lockstep.context.Context;
import dev.lockstep.dialect.Dialect;
import dev.lockstep.own.Query;
import dev.lockstep.value.Copies;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Some keys of one table, in the table's key order.
 *
 * <p>Java places a column's values where it is sure how the server compares them. Otherwise the
 * server ranks them, in one query that reads no table: that covers every collation, time zone and
 * conversion. Failing both, the order is approximate, which will do for locking but not for
 * sorting.
 */
public final class KeyOrder {
  /** Has the server rank values; null if it cannot. */
  @FunctionalInterface
  interface Ranker {
    int @Nullable [] rank(List<Consumer<Query>> values) throws SQLException;
  }

  private final Object[][] positions;
  private final boolean exact;
  private final int[] rows;

  private KeyOrder(Object[][] positions, boolean exact, int count) {
    this.positions = positions;
    this.exact = exact;
    Integer[] sorted = new Integer[count];
    Arrays.setAll(sorted, row -> row);
    Arrays.sort(sorted, this::compare);
    rows = new int[count];
    Arrays.setAll(rows, i -> sorted[i]);
  }

  /** Orders keys on this connection. */
  public static KeyOrder of(List<Key> keys, List<Column> columns, Context context)
      throws SQLException {
    return of(
        keys,
        columns,
        values -> context.transaction().quietly(() -> context.dialect().rank(values)));
  }

  static KeyOrder of(List<Key> keys, List<Column> columns, Ranker ranker) throws SQLException {
    Object[][] positions = new Object[columns.size()][];
    boolean exact = true;
    for (int part = 0; part < positions.length; part++) {
      ColumnType type = columns.get(part).type();
      Object[] placed = inJava(keys, part, type);
      if (placed == null && keys.size() > 1) {
        placed = onServer(keys, part, type, ranker);
      }
      exact &= placed != null;
      positions[part] = placed != null ? placed : approximately(keys, part, type);
    }
    return new KeyOrder(positions, exact, keys.size());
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
      text.append('/')
          .append(
              Positions.spell(Positions.approximate(columns.get(part).type(), key.object(part))));
    }
    return text.toString();
  }

  /** Whether a part of the key is null or zero, for which a server may draw a value. */
  public static boolean isNullOrZero(Key key, int part, Column column) {
    Object position = Positions.exact(column.type(), key, part);
    return position == null || position.equals(Positions.NULL) || position.equals(0L);
  }

  /** Whether any two keys that can name one row are sure to tie. */
  public boolean exact() {
    return exact;
  }

  /**
   * The keys' indexes, in order; keys that tie keep their places. The caller must not change it.
   */
  public int[] rows() {
    return rows;
  }

  public boolean tie(int a, int b) {
    return compare(a, b) == 0;
  }

  private int compare(int a, int b) {
    for (Object[] column : positions) {
      int order = Positions.compare(column[a], column[b]);
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }

  private static Object @Nullable [] inJava(List<Key> keys, int part, ColumnType type) {
    Object[] placed = new Object[keys.size()];
    for (int row = 0; row < placed.length; row++) {
      Object position = Positions.exact(type, keys.get(row), part);
      if (position == null) {
        return null;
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
      if (!canRank(key, part, type) || values.size() > Dialect.MAX_RANKED) {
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
    }
    int[] ranks =
        values.size() > Dialect.MAX_RANKED
            ? null
            : values.size() == 1 ? new int[1] : ranker.rank(values);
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
            || !Positions.isText(type.family())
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

  private static Object[] approximately(List<Key> keys, int part, ColumnType type) {
    Object[] placed = new Object[keys.size()];
    Arrays.setAll(placed, row -> Positions.approximate(type, keys.get(row).object(part)));
    return placed;
  }
}
