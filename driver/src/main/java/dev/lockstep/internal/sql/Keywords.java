package dev.lockstep.internal.sql;

import java.util.Set;

/** Keywords that more than one reader needs, and the points at which clauses begin. */
final class Keywords {

  static final Set<String> INTERVAL_UNITS =
      Token.keys(
          "MICROSECOND SECOND MINUTE HOUR DAY WEEK MONTH QUARTER YEAR SECOND_MICROSECOND MINUTE_MICROSECOND MINUTE_SECOND HOUR_MICROSECOND HOUR_SECOND HOUR_MINUTE DAY_MICROSECOND DAY_SECOND DAY_MINUTE DAY_HOUR YEAR_MONTH");

  /** After one of these an operand must follow, so the next word cannot start a clause. */
  private static final Set<String> OPERATORS =
      Token.keys(
          "AND OR XOR NOT LIKE ILIKE RLIKE REGEXP BETWEEN IN IS CASE WHEN THEN ELSE DIV MOD BINARY INTERVAL ESCAPE COLLATE DISTINCT FROM WHERE SET SELECT ON JOIN AS FOR BY");

  /** These start a clause wherever they stand. */
  private static final Set<String> RESERVED_CLAUSES =
      Token.keys("WHERE HAVING UNION INTO LIMIT FETCH");

  /** These may also be the name of a column. */
  private static final Set<String> OTHER_CLAUSES =
      Token.keys("RETURNING RETURN OFFSET EXCEPT INTERSECT MINUS WINDOW QUALIFY PROCEDURE");

  /** Those of them that {@link Rule#RESERVED_CLAUSE_WORDS} is about. */
  private static final Set<String> SOMETIMES_RESERVED =
      Token.keys("RETURNING OFFSET EXCEPT INTERSECT WINDOW");

  private static final Set<String> NOT_ALIASES =
      Token.keys(
          "SET WHERE USING FROM ON JOIN INNER LEFT RIGHT FULL CROSS NATURAL STRAIGHT_JOIN ORDER GROUP HAVING LIMIT OFFSET FETCH FOR LOCK UNION RETURNING RETURN INTO PARTITION USE FORCE IGNORE");

  private Keywords() {}

  static boolean isAlias(Token token) {
    return token.isName() && !token.in(NOT_ALIASES);
  }

  /** Returns the position of the next clause after an expression or a list, or else the size. */
  static int nextClause(Span s) {
    return s.find(i -> startsClause(s, i));
  }

  static boolean startsClause(Span s, int i) {
    Token token = s.get(i);
    Token before = s.get(i - 1);
    if (token.in(OTHER_CLAUSES)) {
      return s.follows(Rule.RESERVED_CLAUSE_WORDS)
          ? token.in(SOMETIMES_RESERVED)
          : endsOperand(before);
    }
    if (s.has(i + 1, "BY")) {
      // An index hint may say FOR ORDER BY.
      return (token.is("ORDER") || token.is("GROUP") || token.is("CONNECT")) && !before.is("FOR");
    }
    return token.in(RESERVED_CLAUSES)
        || isFrom(s, i)
        || startsLock(s, i)
        || s.has(i, "START", "WITH")
        || s.has(i, "LOG", "ERRORS")
        || s.has(i, "{", "LIMIT")
        || startsUpsert(s, i)
        || startsMergeAction(s, i);
  }

  static boolean endsOperand(Token token) {
    return token.isSlot() || token.closes() || (token.isName() && !token.in(OPERATORS));
  }

  static boolean isFrom(Span s, int i) {
    return s.has(i, "FROM") && !s.has(i - 2, "IS", "DISTINCT") && !s.has(i - 2, "NOT", "DISTINCT");
  }

  static boolean startsLock(Span s, int i) {
    return s.has(i, "FOR", "UPDATE")
        || s.has(i, "FOR", "SHARE")
        || s.has(i, "FOR", "NO", "KEY")
        || s.has(i, "FOR", "KEY", "SHARE")
        || s.has(i, "LOCK", "IN", "SHARE");
  }

  static boolean startsUpsert(Span s, int i) {
    return s.has(i, "ON", "DUPLICATE", "KEY")
        || s.has(i, "ON", "CONFLICT", "(")
        || s.has(i, "ON", "CONFLICT", "DO")
        || s.has(i, "ON", "CONFLICT", "ON");
  }

  static boolean startsMergeAction(Span s, int i) {
    int matched = s.has(i + 1, "NOT") ? i + 2 : i + 1;
    return s.has(i, "WHEN") && s.has(matched, "MATCHED") && s.has(0, "MERGE");
  }
}
