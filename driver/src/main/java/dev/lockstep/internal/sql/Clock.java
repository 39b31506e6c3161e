package dev.lockstep.internal.sql;

import java.util.Set;

/** Recognises SQL that reads the server's clock. */
final class Clock {
  private static final Set<String> WORDS =
      Token.keys(
          "NOW SYSDATE SYSTIMESTAMP GETDATE CURDATE CURTIME CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP LOCALTIME LOCALTIMESTAMP UTC_DATE UTC_TIME UTC_TIMESTAMP UNIX_TIMESTAMP CLOCK_TIMESTAMP STATEMENT_TIMESTAMP TRANSACTION_TIMESTAMP");

  private Clock() {}

  static boolean isReadBy(Span expression) {
    return expression.anywhere(i -> expression.get(i).in(WORDS));
  }

  /** Whether the expression is the present time and nothing else, as {@code now(6)} is. */
  static boolean is(Span expression) {
    Span s = expression.unwrapped();
    if (s.has(0, "CAST") && s.from(1).isParenthesised()) {
      return is(s.inside(1).slice(0, s.inside(1).find("AS")));
    }
    // The argument of any other is a precision.
    int most = s.has(0, "UNIX_TIMESTAMP") ? 3 : 4;
    boolean called = s.from(1).isParenthesised() && s.size() <= most && !s.get(2).isName();
    return s.get(0).in(WORDS) && (s.size() == 1 || called);
  }
}
