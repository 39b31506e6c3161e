package dev.lockstep.internal.sql;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An UPDATE or DELETE by key, cut into the expressions that it is made of. Immutable. */
public final class WriteText {
  private static final Set<String> ARITHMETIC = Token.keys("+ - * ( ) , .");
  private static final Set<String> FUNCTIONS = Token.keys("ABS COALESCE GREATEST IFNULL LEAST");
  private static final Set<String> TEMPORALS = Token.keys("DATE TIME TIMESTAMP");
  private static final Set<String> TESTS =
      Token.keys("= <> != < <= > >= <=> AND OR NOT IS NULL IN BETWEEN TRUE FALSE");

  /** What an expression is made of, from least to most. */
  public enum Form {
    SLOT,
    /** A date or a time, as in {@code DATE '…'} or {@code {ts '…'}}. */
    TYPED_SLOT,
    /** Sums, products and choices among columns and values. */
    ARITHMETIC,
    /** Comparisons of those, but for LIKE, which depends on how a value is spelled. */
    TEST,
    OTHER
  }

  /** An assigned value, or a term of the WHERE. */
  public static final class Part {
    /** The assigned column's name, in lower case; null for a term. */
    public final @Nullable String assigned;

    public final Fragment sql;
    public final Form form;

    /** The type of a {@link Form#TYPED_SLOT}, in lower case; otherwise null. */
    public final @Nullable String slotType;

    /** The names that it reads. They are all columns, unless its form is {@link Form#OTHER}. */
    public final List<String> names;

    private Part(@Nullable String assigned, Span span) {
      this.assigned = assigned;
      sql = span.fragment();
      List<String> read = new ArrayList<>();
      boolean tests = false;
      boolean other = false;
      for (int i = 0; i < span.size(); i++) {
        Token token = span.get(i);
        if (token.in(TESTS)) {
          tests = true;
        } else if (token.isName() && span.has(i + 1, "(")) {
          other |= !token.in(FUNCTIONS);
        } else if (token.isName() && !span.has(i + 1, ".")) {
          // A word before a value, as in DATE '…' or INTERVAL ? DAY, is no column.
          other |= span.get(i + 1).isSlot() || token.in(span.syntax().valueWords);
          read.add(token.name().folded());
        } else {
          other |= !token.isName() && !token.isSlot() && !token.in(ARITHMETIC);
        }
      }
      slotType = temporalType(span);
      names = slotType == null ? List.copyOf(read) : List.of();
      boolean slot = span.unwrapped().size() == 1 && span.slotCount() == 1;
      Form computed = other ? Form.OTHER : tests ? Form.TEST : Form.ARITHMETIC;
      form = slot ? Form.SLOT : slotType != null ? Form.TYPED_SLOT : computed;
    }

    private static @Nullable String temporalType(Span span) {
      if (span.size() == 2 && span.get(0).in(TEMPORALS) && span.get(1).isSlot()) {
        return span.get(0).name().folded();
      }
      boolean escape = span.has(0, "{") && span.after(0) == span.size();
      return escape ? Operand.escapedType(span.inside(0)) : null;
    }
  }

  /** The assignments in their order, and then the terms but for the key's. */
  public final List<Part> parts;

  /** The whole SET list as it was written; null for a DELETE. */
  public final @Nullable Fragment assignments;

  private WriteText(List<Part> parts, @Nullable Fragment assignments) {
    this.assignments = assignments;
    this.parts = List.copyOf(parts);
  }

  /**
   * Cuts up a write whose WHERE equates the key's columns with slots; null if it has any extras,
   * such as IGNORE, LIMIT or RETURNING.
   */
  public static @Nullable WriteText of(Shape shape, List<String> key) {
    Target target = Objects.requireNonNull(shape.target());
    Span s = shape.tokens();
    Cursor cursor = new Cursor(s, 1);
    Targets.skipModifiers(cursor);
    if (target.limited() || shape.returnsRows() || cursor.rest().size() < s.size() - 1) {
      return null;
    }
    int where = s.find("WHERE");
    List<Part> parts = new ArrayList<>();
    Span assignments = shape.kind() == Shape.Kind.UPDATE ? s.slice(s.find("SET") + 1, where) : null;
    if (assignments != null) {
      for (Span item : assignments.items()) {
        int equals = item.find("=");
        String column = target.column(item.slice(0, equals));
        if (column == null) {
          return null;
        }
        parts.add(new Part(column, item.from(equals + 1)));
      }
    }
    Map<String, Operand> equalities = Objects.requireNonNull(target.where()).equalities();
    Set<String> missing = new HashSet<>(key);
    for (Span term : Conditions.terms(s.from(where + 1))) {
      List<Map<String, Operand>> rows = Conditions.allowedRows(term, target);
      if (rows.size() == 1 && givesKey(rows.get(0), missing, equalities)) {
        missing.removeAll(rows.get(0).keySet());
      } else {
        parts.add(new Part(null, term));
      }
    }
    return missing.isEmpty()
        ? new WriteText(parts, assignments == null ? null : assignments.fragment())
        : null;
  }

  private static boolean givesKey(
      Map<String, Operand> term, Set<String> key, Map<String, Operand> equalities) {
    for (Map.Entry<String, Operand> equality : term.entrySet()) {
      Operand used = equalities.get(equality.getKey());
      if (!key.contains(equality.getKey())
          || used == null
          || used.slot() != equality.getValue().slot()
          || used.castType() != null) {
        return false;
      }
    }
    return true;
  }
}
