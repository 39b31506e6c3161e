package dev.lockstep.internal.sql;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Writes a statement in the form that JSqlParser is shown: on one line, without values, with
 * repeated list items left out, and with what it lacks replaced by something of the same grammar.
 * So none of its own lexer's quirks can apply, and a list of thousands costs it nothing.
 */
final class Outline {
  private static final String NAME = "x";
  private static final String VALUE = "'v'";
  private static final Set<String> SEPARATORS = Token.keys(", WHEN OR");
  private static final Set<String> KEPT_SYMBOLS = Token.keys(", . = < > <= >= <> != * :: : => ;");
  private static final Set<String> BEFORE_COUNT = Token.keys("WAIT TOP FIRST NEXT");
  private static final Set<String> CONSTANTS = Token.keys("NULL TRUE FALSE DEFAULT");
  private static final Set<String> INDEX_HINTS = Token.keys("USE FORCE IGNORE");
  private static final Set<String> BEFORE_TABLE = Token.keys("UPDATE FROM INTO JOIN USING");
  private static final Set<String> SELECT_MODIFIERS =
      Token.keys(
          "SQL_CALC_FOUND_ROWS SQL_NO_CACHE SQL_CACHE SQL_SMALL_RESULT SQL_BIG_RESULT SQL_BUFFER_RESULT HIGH_PRIORITY DISTINCTROW");

  /** Words that JSqlParser reserves, though some server takes them for names. */
  private static final Set<String> OFTEN_NAMES =
      Token.keys(
          "ABSENT CURRENT FORCE FULL MINUS NOCYCLE ONLY PIVOT PRIOR RETURNING TOP UNBOUNDED UNKNOWN UNPIVOT USE WINDOW");

  private static final Set<String> ALWAYS_NAMES =
      Token.keys(
          "APPROXIMATE CSV ERRORS EXCLUDES EXTEND FBV FINAL IMPORT INCLUDES OUTPUT PREFERRING PREWHERE RETURNS SAMPLE SCRIPT SEMI SETTINGS STATEMENT VERIFY");

  private static final Set<String> BEFORE_COLUMN = Token.keys(", SET WHERE AND OR");
  private static final Set<String> BEFORE_NAME =
      Token.keys(
          ", ( SELECT SET WHERE AND OR BY AS ON = < > <= >= <> != + - FROM UPDATE INTO JOIN");
  private static final Set<String> AFTER_NAME =
      Token.keys(
          ", ) = < > <= >= <> != + - FROM IS IN LIKE BETWEEN AND OR AS ASC DESC WHERE SET ORDER LIMIT VALUES");

  private final List<String> statements = new ArrayList<>();

  private Outline() {}

  /** Returns the outline of the statement, and that of each write nested in a FROM. */
  static List<String> of(Span statement) {
    Outline outline = new Outline();
    outline.statement(statement, 0);
    Unreadable.when(
        outline.statements.stream().mapToInt(String::length).sum() > Limits.PARSER_CHARS,
        "too long");
    return outline.statements;
  }

  private void statement(Span s, int depth) {
    int key = s.find("KEY", "(");
    if (s.follows(Rule.MERGE_WITH_KEY) && s.has(0, "MERGE") && !s.contains("WHEN")) {
      Span rows = s.from(s.after(key + 1));
      statements.add("INSERT " + level(s.slice(1, key), depth) + level(rows, depth));
    } else {
      statements.add(level(s, depth));
    }
  }

  private String level(Span s, int depth) {
    Unreadable.when(depth > Limits.PARSER_DEPTH, "too deep");
    StringBuilder out = new StringBuilder();
    String last = "";
    for (Span rest = s; !rest.isEmpty(); ) {
      int end = rest.after(0) + rest.from(rest.after(0)).find("UNION");
      String branch = branch(rest.slice(0, end), depth);
      out.append(branch.equals(last) ? "" : branch);
      last = branch;
      rest = rest.from(end);
    }
    return out.toString();
  }

  /** Writes one operand of a UNION, or a whole level that has none. */
  private String branch(Span s, int depth) {
    StringBuilder out = new StringBuilder();
    StringBuilder item = new StringBuilder();
    Set<String> rows = new HashSet<>();
    String last = "";
    for (int i = 0; i < s.size(); ) {
      i = write(s, i, item, depth);
      if (i >= s.size() || s.get(i).in(SEPARATORS)) {
        String text = item.toString();
        if (!text.equals(last) && (!text.startsWith(", (") || rows.add(text) || i >= s.size())) {
          out.append(text);
        }
        Unreadable.when(out.length() > Limits.PARSER_CHARS, "too long");
        last = text;
        item.setLength(0);
      }
    }
    return out.toString();
  }

  /** Writes what starts at a position, and returns the position after it. */
  private int write(Span s, int i, StringBuilder out, int depth) {
    Token token = s.get(i);
    int unknown = lengthOfWhatParserLacks(s, i);
    if (unknown > 0) {
      return i + unknown;
    }
    if (s.has(i, "LOCK", "IN", "SHARE", "MODE")) {
      out.append("FOR SHARE ");
      return i + 4;
    }
    if (s.has(i, "THEN", "DO", "NOTHING")) {
      out.append(s.has(i - 2, "NOT") ? "THEN INSERT VALUES ( 1 ) " : "THEN DELETE ");
      return i + 3;
    }
    if (TableScanner.startsDeltaTable(s, i)) {
      statement(s.inside(i + 2), depth + 1);
      out.append(NAME).append(' ');
      return s.after(i + 2);
    }
    if (token.is("{")) {
      out.append(jdbcEscape(s.inside(i), depth));
    } else if (s.has(i, "(", ")") && (s.has(i + 2, "VALUES") || s.has(i - 1, "VALUES"))) {
      out.append("( ").append(NAME).append(" )");
    } else if (token.opens()) {
      out.append(token.key + " " + level(s.inside(i), depth + 1) + (token.is("(") ? ")" : "]"));
    } else {
      out.append(single(s, i));
    }
    out.append(' ');
    return s.after(i);
  }

  /** Returns how many tokens from here are optional words that JSqlParser does not know. */
  private static int lengthOfWhatParserLacks(Span s, int i) {
    Token token = s.get(i);
    Token before = s.get(i - 1);
    if (s.has(i + 1, "TIME", "ZONE") && (token.is("WITH") || token.is("WITHOUT"))) {
      return 3;
    }
    if (s.has(i, "FORMAT", "JSON") && before.isSlot()) {
      return 2;
    }
    if (token.is("TOP") && (before.is("UPDATE") || before.is("DELETE")) && s.get(i + 1).isSlot()) {
      return 2;
    }
    if (s.has(i, "FETCH") && s.has(i + 4, "ONLY") && (s.has(0, "UPDATE") || s.has(0, "DELETE"))) {
      return 5;
    }
    if (token.in(INDEX_HINTS) && (s.has(i + 1, "INDEX") || s.has(i + 1, "KEY"))) {
      return s.after(i + s.from(i).find("(")) - i;
    }
    if (s.follows(Rule.SELECT_INTO_VARIABLES) && s.has(i, "INTO", "@")) {
      int end = i;
      while (s.has(end + 1, "@") && (end == i || s.has(end, ","))) {
        end += 3;
      }
      return end - i;
    }
    boolean lacks =
        s.has(i, "ROW", "(")
            || (token.is("-") && before.is("-"))
            || (token.is("BINARY")
                && s.follows(Rule.BINARY_OPERATOR)
                && !before.is("AS")
                && (s.get(i + 1).isName() || s.get(i + 1).isSlot()))
            || (token.is("LIKE") && before.is("SOUNDS"))
            || (token.is("@") && !s.follows(Rule.CUSTOM_OPERATORS))
            || (token.is("ONLY") && s.follows(Rule.ONLY_BEFORE_TABLE) && before.in(BEFORE_TABLE))
            || (token.in(SELECT_MODIFIERS) && s.follows(Rule.VERB_MODIFIERS));
    return lacks ? 1 : 0;
  }

  private String jdbcEscape(Span inside, int depth) {
    if (inside.has(0, "FN")) {
      return "( " + level(inside.from(1), depth + 1) + ")";
    }
    if (inside.has(0, "ESCAPE") || inside.has(0, "LIMIT")) {
      return level(inside, depth + 1);
    }
    Unreadable.when(Operand.escapedType(inside) == null, "an unknown JDBC escape");
    return VALUE;
  }

  private static String single(Span s, int i) {
    Token token = s.get(i);
    Token before = s.get(i - 1);
    Token after = s.get(i + 1);
    if (token.isSlot()) {
      Unreadable.when(before.isSlot(), "values side by side");
      return before.in(BEFORE_COUNT) ? "1" : VALUE;
    }
    if (token.type == Token.Type.LENGTH) {
      return "1";
    }
    if (s.has(i, "SOUNDS", "LIKE")) {
      return "LIKE";
    }
    if (s.follows(Rule.LOGICAL_SYMBOLS) && (token.is("&&") || token.is("||"))) {
      return "AND";
    }
    if (token.type == Token.Type.SYMBOL) {
      return token.in(KEPT_SYMBOLS) ? token.key : "+";
    }
    if (token.in(CONSTANTS) && (i == 0 || before.is(",")) && (i + 1 == s.size() || after.is(","))) {
      return VALUE;
    }
    if (token.in(Keywords.INTERVAL_UNITS) && token.key.contains("_")) {
      return "DAY";
    }
    if (before.in(BEFORE_COLUMN) && (after.is("=") || (before.is(",") && after.is(",")))) {
      return NAME;
    }
    boolean placedAsName =
        (i == 0 || before.in(BEFORE_NAME)) && (i + 1 == s.size() || after.in(AFTER_NAME));
    boolean plain =
        !token.key.isEmpty() && token.key.chars().allMatch(c -> c == '_' || Character.isLetter(c));
    return !plain
            || before.is("@")
            || token.in(ALWAYS_NAMES)
            || (placedAsName && token.in(OFTEN_NAMES))
        ? NAME
        : token.key;
  }
}
