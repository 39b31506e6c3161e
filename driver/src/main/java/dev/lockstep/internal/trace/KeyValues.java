package dev.lockstep.internal.trace;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Which values are worth remembering as possible keys, and how they compare. */
public final class KeyValues {
  private static final int MAX_TEXT = 128;
  private static final int MAX_BYTES = 32;

  private KeyValues() {}

  /** A small copy that will not change; null if the value is no likely key. */
  public static @Nullable Object keep(@Nullable Object value) {
    if (value instanceof Long || value instanceof Integer) {
      return value;
    } else if (value instanceof String) {
      return ((String) value).length() <= MAX_TEXT ? value : null;
    } else if (value instanceof byte[]) {
      return ((byte[]) value).length <= MAX_BYTES ? ((byte[]) value).clone() : null;
    } else if (value instanceof BigDecimal) {
      BigDecimal number = (BigDecimal) value;
      return number.precision() + Math.abs((long) number.scale()) <= MAX_TEXT ? value : null;
    } else if (value instanceof BigInteger) {
      return keep(new BigDecimal((BigInteger) value));
    } else if (value instanceof java.sql.Date) {
      return new java.sql.Date(((java.sql.Date) value).getTime());
    }
    boolean small =
        value instanceof Short
            || value instanceof Byte
            || value instanceof UUID
            || value instanceof LocalDate
            || value instanceof LocalDateTime;
    return small ? value : null;
  }

  /** About how many bytes of heap a kept value takes, with the reference to it. */
  static int size(@Nullable Object kept) {
    return kept instanceof String
        ? 48 + 2 * ((String) kept).length()
        : kept instanceof Long || kept instanceof Integer ? 24 : 64;
  }

  /** The same text for a key whichever type carries it, on every host. */
  public static String spell(Object kept) {
    if (kept instanceof BigDecimal) {
      return ((BigDecimal) kept).stripTrailingZeros().toPlainString();
    }
    return kept instanceof byte[] ? Arrays.toString((byte[]) kept) : kept.toString();
  }

  /** Spells these columns of a row; null if it lacks one. */
  private static @Nullable String spell(Map<String, Object> row, Collection<String> columns) {
    StringBuilder text = new StringBuilder();
    for (String column : columns) {
      Object value = row.get(column);
      if (value == null) {
        return null;
      }
      text.append(spell(value)).append('\0');
    }
    return text.toString();
  }

  /** The distinct spellings of these columns among the rows that have them. */
  static Set<String> distinct(List<Map<String, Object>> rows, Collection<String> columns) {
    Set<String> spellings = new HashSet<>();
    for (Map<String, Object> row : rows) {
      String spelling = spell(row, columns);
      if (spelling != null) {
        spellings.add(spelling);
      }
    }
    return spellings;
  }
}
