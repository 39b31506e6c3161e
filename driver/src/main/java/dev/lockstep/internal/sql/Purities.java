package dev.lockstep.internal.sql;

import dev.lockstep.internal.sql.Syntax.Flavor;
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
      } else if (token.is("@") && s.flavor() != Flavor.POSTGRESQL) {
        // On DM8 it names a link to another database.
        purity = purity.worst(s.flavor() == Flavor.DAMENG ? Purity.UNKNOWN : Purity.SESSION);
      }
    }
    return purity;
  }

  private static Purity ofWord(Span s, int i) {
    Token token = s.get(i);
    if (token.in(SEQUENCE_POSITIONS) && s.has(i + 1, "VALUE", "FOR")) {
      return token.is("NEXT") ? Purity.VARYING : Purity.SESSION;
    }
    if (s.has(i - 1, ".") && s.flavor() != Flavor.POSTGRESQL) {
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
        || (token.is("KEY") && s.flavor() == Flavor.H2)) {
      return Purity.PURE;
    }
    Flavor flavor = s.flavor();
    Name name = token.name();
    boolean postgresql = flavor == Flavor.POSTGRESQL;
    boolean inCatalog =
        postgresql
            && !s.has(i - 3, ".")
            && s.get(i - 2).name().canonical(flavor).equals("pg_catalog");
    if (before.is(".") && !inCatalog) {
      return Purity.UNKNOWN;
    }
    if (name.quoted()
        ? !(postgresql && name.text().equals(name.folded()))
        : token.key.isEmpty() && !inCatalog) {
      return Purity.UNKNOWN;
    }
    if (flavor == Flavor.MYSQL && token.is("NEXTVAL")) {
      // MariaDB's takes a name. MySQL has none, and the one that people write updates a table.
      return s.get(i + 2).isName() && !s.has(i + 3, "(") ? Purity.VARYING : Purity.UNKNOWN;
    }
    return Functions.purityOf(name.folded(), flavor);
  }
}
