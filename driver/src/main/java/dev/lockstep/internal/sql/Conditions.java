package dev.lockstep.internal.sql;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads a WHERE clause. A term counts only if it matches a known form to its last token. */
final class Conditions {
  private static final Set<String> LOOSER_THAN_AND = Token.keys("OR XOR := ,");
  private static final Set<String> NEVER_COLUMNS =
      Token.keys("AND OR NOT IN IS NULL LIKE CASE WHEN ELSE SELECT FROM WHERE AS");

  /** These change whenever any column of the row does. */
  private static final Set<String> ROW_VERSIONS =
      Token.keys("xmin xmax cmin cmax ctid ora_rowscn trxid");

  private Conditions() {}

  /** Splits a condition into terms that must all hold. When in doubt, it is one term. */
  static List<Span> terms(Span condition) {
    Span s = condition.unwrapped();
    List<Span> parts = s.startsQuery() ? List.of() : splitAtAnd(s);
    if (parts.size() < 2) {
      return List.of(s);
    }
    List<Span> terms = new ArrayList<>();
    parts.forEach(part -> terms.addAll(terms(part)));
    return terms;
  }

  /** Returns no parts if anything binds more loosely than AND. */
  private static List<Span> splitAtAnd(Span s) {
    boolean symbols = s.follows(Rule.LOGICAL_SYMBOLS);
    boolean hasCase = s.contains("CASE");
    List<Span> parts = new ArrayList<>();
    int start = 0;
    int openCases = 0;
    int openBetweens = 0;
    int openIntervals = 0;
    for (int i = 0; i < s.size(); i = s.after(i)) {
      Token token = s.get(i);
      if (hasCase && (token.is("CASE") || token.is("END"))) {
        openCases += token.is("CASE") ? 1 : -1;
        if (openCases < 0) {
          return List.of(); // Some END was the name of a column.
        }
      }
      if (openCases > 0) {
        continue;
      }
      if (token.in(LOOSER_THAN_AND) || (symbols && token.is("||"))) {
        return List.of();
      } else if (token.is("BETWEEN")) {
        openBetweens++;
      } else if (token.is("INTERVAL") && s.follows(Rule.INTERVAL_EXPRESSIONS)) {
        openIntervals++;
      } else if (openIntervals > 0) {
        openIntervals -=
            token.in(Keywords.INTERVAL_UNITS) && Keywords.endsOperand(s.get(i - 1)) ? 1 : 0;
      } else if (token.is("AND") && openBetweens > 0) {
        openBetweens--;
      } else if (token.is("AND") || (symbols && token.is("&&"))) {
        parts.add(s.slice(start, i));
        start = i + 1;
      }
    }
    parts.add(s.from(start));
    return parts;
  }

  /** Returns the rows of values for which alone a term holds, or none if it is of another form. */
  static List<Map<String, Operand>> allowedRows(Span term, Target target) {
    int equals = term.find("=");
    if (equals < term.size()) {
      Span left = term.slice(0, equals);
      Span right = term.from(equals + 1);
      List<Map<String, Operand>> rows = match(left, List.of(right), target);
      return rows.isEmpty() ? match(right, List.of(left), target) : rows;
    }
    int in = term.find("IN");
    return term.from(in + 1).isParenthesised()
        ? match(term.slice(0, in), term.inside(in + 1).items(), target)
        : List.of();
  }

  private static List<Map<String, Operand>> match(Span left, List<Span> rights, Target target) {
    List<String> columns = new ArrayList<>();
    for (Span item : left.tuple()) {
      String column = target.column(item);
      if (column == null) {
        return List.of();
      }
      columns.add(column);
    }
    if (columns.isEmpty() || new HashSet<>(columns).size() < columns.size()) {
      return List.of();
    }
    List<Map<String, Operand>> rows = new ArrayList<>();
    for (Span right : rights) {
      List<Span> values = right.tuple();
      if (values.size() != columns.size()) {
        return List.of();
      }
      Map<String, Operand> row = new LinkedHashMap<>(2 * values.size());
      for (int i = 0; i < values.size(); i++) {
        Operand operand = Operand.of(values.get(i));
        if (operand == null) {
          return List.of();
        }
        row.put(columns.get(i), operand);
      }
      rows.add(row.size() == 1 ? Map.copyOf(row) : row);
    }
    return rows;
  }

  static Set<String> columns(Span where, Target target) {
    Set<String> columns = new LinkedHashSet<>();
    for (int i = 0; i < where.size(); i++) {
      Token token = where.get(i);
      if (!token.isName() || token.in(NEVER_COLUMNS) || where.has(i, "ROW", "(")) {
        continue;
      }
      Name name = token.name();
      boolean qualifies = where.has(i + 1, ".") && where.get(i + 2).isName();
      if (!qualifies || !target.isCalled(name)) {
        columns.add(name.folded());
      }
      if ((!qualifies && target.isCalled(name)) || ROW_VERSIONS.contains(name.folded())) {
        columns.add("*");
      }
    }
    return columns;
  }
}
