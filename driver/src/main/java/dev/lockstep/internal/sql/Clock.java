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
}
