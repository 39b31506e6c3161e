package dev.lockstep.internal.sql;

import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Recognises the expressions that are just a value. */
final class Operands {
  private static final Set<String> TYPED_LITERALS = Token.keys("DATE TIME TIMESTAMP UUID");
  private static final Set<String> SECOND_TYPE_WORDS = Token.keys("PRECISION VARYING INT INTEGER");
  private static final Set<String> CONSTANTS = Token.keys("NULL TRUE FALSE");
  private static final Map<String, String> ESCAPED_TYPES =
      Map.of("D", "date", "T", "time", "TS", "timestamp");

  private Operands() {}

  /** Returns the operand that the whole span is, if it is one. */
  static @Nullable Operand of(Span span) {
    if (span.slotCount() != 1) {
      return null;
    }
    Span s = span.unwrapped();
    String type = castType(s);
    return type == null && !isSlot(s) ? null : new Operand(span.firstSlot(), span.fragment(), type);
  }

  /** Classes a value that refers to no column in any way that matters. */
  static Assignment assignment(Span span) {
    Operand operand = of(span);
    if (operand != null) {
      return Assignment.of(operand);
    }
    Span s = span.unwrapped();
    if (s.size() == 1 && s.get(0).in(CONSTANTS)) {
      return Assignment.CONSTANT;
    }
    return s.size() == 1 && s.has(0, "DEFAULT") ? Assignment.DEFAULT : Assignment.EXPRESSION;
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

  private static @Nullable String castType(Span s) {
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
    Cursor cursor = new Cursor(s);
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
