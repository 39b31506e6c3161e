package dev.lockstep.internal.trace;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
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
}
