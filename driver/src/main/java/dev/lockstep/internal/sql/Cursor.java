package dev.lockstep.internal.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Reads a span from left to right. What it expects and does not find makes the span unreadable. */
final class Cursor {
  private final Span span;
  int at;

  Cursor(Span span, int at) {
    this.span = span;
    this.at = at;
  }

  boolean atEnd() {
    return at >= span.size();
  }

  Token peek() {
    return span.get(at);
  }

  /** Returns what is left, without moving. */
  Span rest() {
    return span.from(at);
  }

  /** Moves past these keys if they come next, and returns whether they did. */
  boolean accept(String... keys) {
    boolean found = span.has(at, keys);
    at += found ? keys.length : 0;
    return found;
  }

  void expect(String... keys) {
    if (!accept(keys)) {
      throw new Unreadable("expected " + String.join(" ", keys));
    }
  }

  /** Moves past one token, or one group in brackets. */
  void skip() {
    at = span.after(at);
  }

  void skipAll(Set<String> keys) {
    while (peek().in(keys)) {
      at++;
    }
  }

  /** Moves past RETURNING, and refuses any other clause. */
  void expectEndOrReturning() {
    Unreadable.when(!atEnd() && !accept("RETURNING") && !accept("RETURN"), "another clause");
  }

  Span take(int count) {
    Span taken = span.slice(at, at + count);
    at += taken.size();
    return taken;
  }

  /** Takes an expression or a list, up to the start of the next clause. */
  Span takeClause() {
    return take(Keywords.nextClause(rest()));
  }

  /** Takes a group in parentheses, and returns its inside. */
  Span group() {
    Unreadable.when(!peek().is("("), "expected a parenthesis");
    Span inside = span.inside(at);
    skip();
    return inside;
  }

  Name name() {
    Unreadable.when(!peek().isName(), "expected a name");
    return span.get(at++).name();
  }

  TableName tableName() {
    List<Name> parts = new ArrayList<>();
    do {
      parts.add(name());
    } while (accept("."));
    Unreadable.when(
        parts.size() > 3 || parts.stream().anyMatch(part -> part.text().isEmpty()),
        "not a table name");
    return new TableName(parts);
  }
}
