package dev.lockstep.internal.risk;

import dev.lockstep.internal.schema.ForeignKey;
import dev.lockstep.internal.trace.KeyValues;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The rows of a table that have some values in some columns. It is never shown. Immutable. */
final class Row {
  private static final Pattern DIGITS = Pattern.compile("\\d+");

  private static final Pattern UUID_TEXT =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  /** The ways in which code or a server may have sorted keys. The first is Java's own. */
  private static final List<Comparator<Object>> VALUE_ORDERS =
      List.of(Row::compareAsJava, Row::compareAsServer, Row::compareAsNumbers);

  final String table;

  private final Map<String, Object> values;
  private final Map<String, String> spelled = new HashMap<>();

  private Row(String table, Map<String, Object> values) {
    this.table = table;
    this.values = values;
    values.forEach((column, value) -> spelled.put(column, KeyValues.spell(value)));
  }

  /** Null if there are no columns, or the value of one is not known. */
  static @Nullable Row of(String table, List<String> columns, Map<String, Object> given) {
    return of(table, columns, columns, given);
  }

  /** The row that a child's values refer to; null likewise. */
  static @Nullable Row parent(ForeignKey key, Map<String, Object> child) {
    return of(key.parent.toLowerCase(Locale.ROOT), key.parentColumns, key.columns, child);
  }

  private static @Nullable Row of(
      String table, List<String> columns, List<String> sources, Map<String, Object> given) {
    Map<String, Object> values = new HashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      Object value = given.get(sources.get(i));
      if (value == null) {
        return null;
      }
      values.put(columns.get(i), value);
    }
    return values.isEmpty() ? null : new Row(table, values);
  }

  /** Every ascending order of rows with these columns that sorted code may be keeping to. */
  static List<Comparator<Row>> orders(List<String> columns) {
    List<Comparator<Row>> orders = new ArrayList<>();
    for (int first = 0; first < columns.size(); first++) {
      for (Comparator<Object> byValue : VALUE_ORDERS) {
        Comparator<Row> order = by(columns.get(first), byValue);
        for (int i = 1; i < columns.size(); i++) {
          order = order.thenComparing(by(columns.get((first + i) % columns.size()), byValue));
        }
        orders.add(order);
      }
    }
    return orders;
  }

  private static Comparator<Row> by(String column, Comparator<Object> byValue) {
    return Comparator.comparing(row -> Objects.requireNonNull(row.values.get(column)), byValue);
  }

  private static int compareAsJava(Object one, Object other) {
    if (one instanceof Number && other instanceof Number) {
      return new BigDecimal(one.toString()).compareTo(new BigDecimal(other.toString()));
    } else if (one instanceof UUID && other instanceof UUID) {
      return ((UUID) one).compareTo((UUID) other);
    } else if (one instanceof byte[] && other instanceof byte[]) {
      return Arrays.compareUnsigned((byte[]) one, (byte[]) other);
    }
    return KeyValues.spell(one).compareTo(KeyValues.spell(other));
  }

  /** Text without regard to case, and UUIDs as unsigned. */
  private static int compareAsServer(Object one, Object other) {
    return one instanceof String || one instanceof UUID
        ? one.toString().compareToIgnoreCase(KeyValues.spell(other))
        : compareAsJava(one, other);
  }

  /** Code may sort numbers or UUIDs, and then bind them as text or bytes. */
  private static int compareAsNumbers(Object one, Object other) {
    return compareAsJava(decoded(one), decoded(other));
  }

  private static Object decoded(Object value) {
    if (value instanceof byte[] && ((byte[]) value).length == 2 * Long.BYTES) {
      ByteBuffer bytes = ByteBuffer.wrap((byte[]) value);
      return new UUID(bytes.getLong(), bytes.getLong());
    } else if (value instanceof String && UUID_TEXT.matcher((String) value).matches()) {
      return UUID.fromString((String) value);
    }
    return value instanceof String && DIGITS.matcher((String) value).matches()
        ? new BigDecimal((String) value)
        : value;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Row
        && table.equals(((Row) other).table)
        && spelled.equals(((Row) other).spelled);
  }

  @Override
  public int hashCode() {
    return 31 * table.hashCode() + spelled.hashCode();
  }
}
