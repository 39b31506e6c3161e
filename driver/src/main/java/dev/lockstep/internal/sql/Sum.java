package dev.lockstep.internal.sql;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Columns and values, each added or subtracted, as in {@code stock - reserved - ?}. Immutable. */
public final class Sum {
  private static final Set<String> NULL_DEFAULTS = Token.keys("COALESCE IFNULL NVL");

  /** Each column, with its sign. */
  public final Map<String, Integer> columns = new LinkedHashMap<>();

  /** Each value's slot, with its sign. */
  public final Map<Integer, Integer> slots = new LinkedHashMap<>();

  /** For an inequality, whether the sum must be more than zero, and not just zero or more. */
  public final boolean strict;

  private Sum(boolean strict) {
    this.strict = strict;
  }

  /** Null if the expression is of another form, or names a column twice. */
  static @Nullable Sum of(Span expression, Target target) {
    Sum sum = new Sum(false);
    return sum.add(expression, 1, target) ? sum : null;
  }

  /** The sum that an inequality keeps from being negative; null if the term is of another form. */
  static @Nullable Sum ofInequality(Span term, Target target) {
    int at = term.findAny(Set.of("<", "<=", ">", ">="));
    String sign = term.get(at).key;
    int left = sign.startsWith(">") ? 1 : -1;
    Sum sum = new Sum(sign.length() == 1);
    return sum.add(term.slice(0, at), left, target) && sum.add(term.from(at + 1), -left, target)
        ? sum
        : null;
  }

  private boolean add(Span expression, int sign, Target target) {
    Span s = expression.unwrapped();
    Operand operand = Operand.of(s);
    String column = target.column(withoutDefault(s));
    if (operand != null) {
      return slots.put(operand.slot(), sign) == null;
    } else if (column != null) {
      return columns.put(column, sign) == null;
    }
    int start = 0;
    int partSign = sign;
    for (int i = 0; i < s.size(); i = s.after(i)) {
      if (s.has(i, "+") || s.has(i, "-")) {
        if (i > start && !add(s.slice(start, i), partSign, target)) {
          return false;
        }
        // With no term before it, as in "stock + -3", the sign adds to the one before.
        partSign = (i > start ? sign : partSign) * (s.has(i, "+") ? 1 : -1);
        start = i + 1;
      }
    }
    return start > 0 && add(s.from(start), partSign, target);
  }

  /** Takes {@code COALESCE(sold, 0)} for {@code sold}. */
  private static Span withoutDefault(Span s) {
    List<Span> arguments =
        s.get(0).in(NULL_DEFAULTS) && s.from(1).isParenthesised() ? s.inside(1).items() : List.of();
    return arguments.size() == 2 && Operand.of(arguments.get(1)) != null ? arguments.get(0) : s;
  }
}
