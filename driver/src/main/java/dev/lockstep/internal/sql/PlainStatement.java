package dev.lockstep.internal.sql;

import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Recognises the plainest statements on one table as well formed: most batches, and the reads
 * before them. That spares a JVM's first batch the loading of JSqlParser, during which its
 * transaction may hold locks.
 */
final class PlainStatement {
  private static final int MAX_TOKENS = 1_000;

  /**
   * One character stands for each token: a name is n, and these stand for themselves or as listed.
   */
  private static final Map<String, String> LETTERS =
      Map.of(
          "UPDATE", "U", "DELETE", "D", "FROM", "F", "SET", "S", "WHERE", "W", "AND", "A", "IS",
          "I", "NOT", "X", "NULL", "0", "SELECT", "Q");

  private static final Set<String> SYMBOLS = Token.keys(". , = + - *");
  private static final Set<String> COMPARISONS = Token.keys("< <= > >= <> !=");

  /** Keywords that {@link Keywords#isAlias} would take for names. */
  private static final Set<String> RESERVED =
      Token.keys(
          "ABSENT ALL ANY AS BETWEEN BINARY BOTH CASE CHECK CONNECT_BY_ROOT CONSTRAINT CURRENT DISTINCT"
              + " DISTINCTROW ELSE END EXCEPT EXISTS FILE FOREIGN HIGH_PRIORITY ILIKE IN INTERSECT INTERVAL LATERAL"
              + " LIKE LOW_PRIORITY MINUS NOCYCLE ONLY OR OUTER PIVOT PRIOR QUALIFY ROW SELECT SOME SQL_CACHE"
              + " SQL_CALC_FOUND_ROWS SQL_NO_CACHE TABLESAMPLE THEN TRAILING UNBOUNDED UNIQUE UNKNOWN UNPIVOT WHEN"
              + " WINDOW WITH XMLSERIALIZE XOR");

  private static final String NAME = "n(?:\\.n)?+";
  private static final String OPERAND = "(?:" + NAME + "|[?0])";
  private static final String SUM = OPERAND + "(?:[-+*]" + OPERAND + ")*+";
  private static final String TEST = SUM + "(?:[=<]" + SUM + "|IX?0)";
  private static final String ASSIGNMENT = NAME + "=" + SUM;

  private static final Pattern PLAIN =
      Pattern.compile(
          "(?:U"
              + NAME
              + "n?S"
              + ASSIGNMENT
              + "(?:,"
              + ASSIGNMENT
              + ")*+|(?:D|Q(?:\\*|"
              + NAME
              + "(?:,"
              + NAME
              + ")*+))F"
              + NAME
              + "n?)W"
              + TEST
              + "(?:A"
              + TEST
              + ")*+");

  private PlainStatement() {}

  static boolean matches(Span statement) {
    if (statement.size() > MAX_TOKENS) {
      return false;
    }
    StringBuilder letters = new StringBuilder();
    for (int i = 0; i < statement.size(); i++) {
      letters.append(letter(statement.get(i)));
    }
    return PLAIN.matcher(letters).matches();
  }

  private static String letter(Token token) {
    if (token.isSlot() || token.is("TRUE") || token.is("FALSE")) {
      return "?";
    } else if (token.in(SYMBOLS)) {
      return token.key;
    } else if (token.in(COMPARISONS)) {
      return "<";
    }
    return LETTERS.getOrDefault(
        token.key, Keywords.isAlias(token) && !token.in(RESERVED) ? "n" : "#");
  }
}
