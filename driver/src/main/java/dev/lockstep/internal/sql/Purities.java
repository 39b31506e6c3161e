package dev.lockstep.internal.sql;

import java.util.BitSet;
import java.util.Set;

/** Judges the purity of SQL by looking at every token, so that no call can hide in a clause. */
final class Purities {
  /** Keywords that a parenthesis may follow. */
  private static final Set<String> SYNTAX =
      Token.keys(
          "SELECT DISTINCT ALL ANY SOME FROM JOIN STRAIGHT_JOIN LATERAL ONLY ON USING WHERE HAVING BY GROUP LIMIT OFFSET UNION INTERSECT EXCEPT MINUS AS AND OR XOR NOT IN EXISTS BETWEEN LIKE ILIKE RLIKE REGEXP TO DIV CASE WHEN THEN ELSE FOR BOTH LEADING TRAILING VALUES SET UPDATE INSERT RETURNING TABLE ROW ARRAY INTERVAL BINARY OVERLAPS CUBE ROLLUP");

  /** Keywords that a parenthesis may follow, each after the token that makes it a keyword. */
  private static final Set<String> SYNTAX_PAIRS =
      Set.of(
          ") OVER",
          ") FILTER",
          ") AGAINST",
          ") KEEP",
          ") VALUE",
          ") KEY",
          "NULLS OVER",
          "ON CONFLICT",
          "USE INDEX",
          "USE KEY",
          "FORCE INDEX",
          "FORCE KEY",
          "IGNORE INDEX",
          "IGNORE KEY",
          "FETCH FIRST",
          "FETCH NEXT",
          "TIME ZONE",
          "GROUPING SETS",
          "MEMBER OF",
          "AS MATERIALIZED",
          "NOT MATERIALIZED",
          "CHARACTER VARYING",
          "BINARY VARYING",
          "BIT VARYING",
          "SELECT TOP");

  private static final Set<String> SEQUENCE_POSITIONS = Token.keys("NEXT PREVIOUS CURRENT");

  private final BitSet declaredNames;

  Purities(BitSet declaredNames) {
    this.declaredNames = declaredNames;
  }

  Purity of(Span s) {
    Purity purity = Purity.PURE;
    boolean assigning = false;
    for (int i = 0; i < s.size(); i++) {
      Token token = s.get(i);
      assigning |= token.is("SET") || token.is("UPDATE");
      if (token.is("DEFAULT") && (assigning || s.has(i + 1, "("))) {
        purity = purity.worst(Purity.VARYING);
      } else if (token.isName()) {
        purity = purity.worst(s.has(i + 1, "(") ? ofCall(s, i) : ofWord(s, i));
      } else if (token.is("@") && !s.follows(Rule.CUSTOM_OPERATORS)) {
        purity = purity.worst(s.follows(Rule.DATABASE_LINKS) ? Purity.UNKNOWN : Purity.SESSION);
      }
    }
    return purity;
  }

  private static Purity ofWord(Span s, int i) {
    Token token = s.get(i);
    if (token.in(SEQUENCE_POSITIONS) && s.has(i + 1, "VALUE", "FOR")) {
      return token.is("NEXT") ? Purity.VARYING : Purity.SESSION;
    }
    if (s.has(i - 1, ".") && !s.follows(Rule.NO_SEQUENCE_COLUMNS)) {
      String name = token.name().folded();
      return name.equals("nextval")
          ? Purity.VARYING
          : name.equals("currval") ? Purity.SESSION : Purity.PURE;
    }
    return token.is("SQL_CALC_FOUND_ROWS") ? Purity.SESSION : Purity.PURE;
  }

  private Purity ofCall(Span s, int i) {
    Token token = s.get(i);
    Token before = s.get(i - 1);
    if (token.in(SYNTAX)
        || s.has(i + 2, "+", ")") // The outer join mark
        || declaredNames.get(s.offset() + i)
        || before.is("AS")
        || before.is("::")
        || SYNTAX_PAIRS.contains(before.key + " " + token.key)
        || (token.is("KEY") && s.follows(Rule.MERGE_WITH_KEY))) {
      return Purity.PURE;
    }
    Syntax syntax = s.syntax();
    Name name = token.name();
    boolean inCatalog =
        !s.has(i - 3, ".") && s.get(i - 2).name().canonical(syntax).equals(syntax.builtInSchema);
    boolean spelledAsBuiltIn =
        name.quoted()
            ? syntax.has(Rule.LOWER_CASE_NAMES) && name.text().equals(name.folded())
            : !token.key.isEmpty() || inCatalog;
    if (!spelledAsBuiltIn || (before.is(".") && !inCatalog)) {
      return Purity.UNKNOWN;
    }
    if (token.is("NEXTVAL") && syntax.has(Rule.NEXTVAL_TAKES_NAME)) {
      return s.get(i + 2).isName() && !s.has(i + 3, "(") ? Purity.VARYING : Purity.UNKNOWN;
    }
    return syntax.functions.getOrDefault(name.folded(), Purity.UNKNOWN);
  }
}
