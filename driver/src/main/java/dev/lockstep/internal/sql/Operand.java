package dev.lockstep.internal.sql;

import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One slot, perhaps in parentheses or cast to a type. */
public final class Operand {
  private static final Set<String> TYPED_LITERALS = Token.keys("DATE TIME TIMESTAMP UUID");
  private static final Set<String> SECOND_TYPE_WORDS = Token.keys("PRECISION VARYING INT INTEGER");
  private static final Map<String, String> ESCAPED_TYPES =
      Map.of("D", "date", "T", "time", "TS", "timestamp");

  private final int slot;
  private final Fragment sql;
  private final @Nullable String castType;

  private Operand(int slot, Fragment sql, @Nullable String castType) {
    this.slot = slot;
    this.sql = sql;
    this.castType = castType;
  }

  public int slot() {
    return slot;
  }

  public Fragment sql() {
    return sql;
  }

  /** Returns the type in lower case, with any length: {@code varchar(20)}. */
  public @Nullable String castType() {
    return castType;
  }

  @Override
  public String toString() {
    return "#" + slot + (castType == null ? "" : "::" + castType);
  }

  /** Returns the operand that the whole span is, if it is one. */
  static @Nullable Operand of(Span span) {
    if (span.slotCount() != 1) {
      return null;
    }
    Span s = span.unwrapped();
    String type = castTypeOf(s);
    return type == null && !isSlot(s) ? null : new Operand(span.firstSlot(), span.fragment(), type);
  }

  /** Returns the type of the inside of {@code {ts '..'}} and its like. */
  static @Nullable String escapedType(Span inside) {
    return inside.size() == 2 && inside.get(1).isSlot()
        ? ESCAPED_TYPES.get(inside.get(0).key)
        : null;
  }

  private static boolean isSlot(Span span) {
    Span s = span.unwrapped();
    return s.size() == 1 && s.get(0).isSlot();
  }

  private static @Nullable String castTypeOf(Span s) {
    if (s.size() == 2 && s.get(0).in(TYPED_LITERALS) && s.get(1).isSlot()) {
      return s.get(0).name().folded();
    }
    if (s.has(0, "{") && s.after(0) == s.size()) {
      return escapedType(s.inside(0));
    }
    if (s.has(0, "CAST") && s.from(1).isParenthesised()) {
      return typeAfter("AS", s.inside(1));
    }
    return typeAfter("::", s);
  }

  private static @Nullable String typeAfter(String keyword, Span s) {
    int at = s.after(0);
    return s.has(at, keyword) && isSlot(s.slice(0, at)) ? type(s.from(at + 1)) : null;
  }

  /** Returns the type that the whole span is, in one spelling whatever its spaces and case. */
  private static @Nullable String type(Span s) {
    Cursor cursor = new Cursor(s, 0);
    StringBuilder type = new StringBuilder();
    do {
      if (!cursor.peek().isName()) {
        return null;
      }
      type.append(type.length() == 0 ? "" : ".").append(cursor.name().sql());
    } while (cursor.accept("."));
    if (cursor.peek().in(SECOND_TYPE_WORDS)) {
      type.append(' ').append(cursor.name().sql());
    }
    if (cursor.peek().is("(")) {
      type.append('(').append(cursor.group().toString().replace(" ", "")).append(')');
    }
    type.append(cursor.accept("WITH", "TIME", "ZONE") ? " with time zone" : "");
    type.append(cursor.accept("WITHOUT", "TIME", "ZONE") ? " without time zone" : "");
    type.append(cursor.accept("[", "]") ? "[]" : "");
    return cursor.atEnd() ? type.toString().toLowerCase(Locale.ROOT) : null;
  }
}
