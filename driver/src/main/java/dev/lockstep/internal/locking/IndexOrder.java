package dev.lockstep.internal.locking;

import dev.lockstep.internal.schema.ColumnType;
import dev.lockstep.internal.schema.ColumnType.Family;
import dev.lockstep.internal.schema.TableFacts;
import org.jspecify.annotations.Nullable;

/**
 * Tells where InnoDB's index visits keys in the table's key order, which is Java's. One range scan
 * can lock such a run of keys. A wrong answer could cost a deadlock, but never a row.
 */
public final class IndexOrder {
  private IndexOrder() {}

  /** Whether a scan of the primary key is sure to come to one key before the other. */
  public static boolean ascends(Key first, Key second, TableFacts facts) {
    if (facts.is(TableFacts.Mark.UNORDERED_RANGES)) {
      return false;
    }
    for (int part = 0; part < facts.key().size(); part++) {
      ColumnType type = facts.key().get(part).type();
      Object a = indexed(type, first, part);
      Object b = indexed(type, second, part);
      if (a == null || b == null) {
        return false;
      }
      int order = Positions.compare(a, b);
      if (order != 0) {
        return order < 0
            && (!(a instanceof String)
                || (type.ordersAsciiPlainly() && differPlainly((String) a, (String) b)));
      }
    }
    return false;
  }

  /** The value as the index holds it; null if that is unknown. */
  private static @Nullable Object indexed(ColumnType type, Key key, int part) {
    if (type.family() == Family.NUMBER) {
      return Positions.exact(type, key, part);
    }
    Object value = key.object(part);
    boolean fits =
        type.isText()
            ? value instanceof String
            : type.family() == Family.BINARY && value instanceof byte[];
    return fits && key.plain(part) && key.castType(part) == null ? value : null;
  }

  /** Whether the texts first differ in digits, a hyphen, or letters of one case. */
  private static boolean differPlainly(String lower, String higher) {
    int at = 0;
    while (at < lower.length() && lower.charAt(at) == higher.charAt(at)) {
      at++;
    }
    char low = at < lower.length() ? lower.charAt(at) : '-';
    char high = higher.charAt(at);
    return (isPlain(low, 'a') && isPlain(high, 'a')) || (isPlain(low, 'A') && isPlain(high, 'A'));
  }

  private static boolean isPlain(char c, char firstLetter) {
    return c == '-' || (c >= '0' && c <= '9') || (c >= firstLetter && c < firstLetter + 26);
  }
}
