package dev.lockstep.internal.sql;

import dev.lockstep.internal.sql.Syntax.Flavor;
import java.util.regex.Pattern;

/** A position in SQL text, and each flavor's rules for blanks, comments, words and quotes. */
final class Chars {
  /** Hints that change what a statement does, not only how it is run. */
  private static final Pattern MEANINGFUL_HINT =
      Pattern.compile("SET_VAR|DUPKEY|'", Pattern.CASE_INSENSITIVE);

  private final String sql;
  private final Flavor flavor;
  int at;

  Chars(String sql, Flavor flavor) {
    this.sql = sql;
    this.flavor = flavor;
  }

  boolean atEnd() {
    return at >= sql.length();
  }

  /** Returns the character at an offset from here, or NUL past the end. */
  char peek(int offset) {
    return at + offset < sql.length() ? sql.charAt(at + offset) : '\0';
  }

  boolean startsWith(String text) {
    return sql.startsWith(text, at);
  }

  String since(int start) {
    return sql.substring(start, at);
  }

  static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }

  boolean isSpace(char c) {
    return c == ' '
        || (c >= '\t' && c <= '\r')
        || (flavor == Flavor.H2 && (Character.isSpaceChar(c) || (c > 0 && c < ' ')));
  }

  boolean isWordPart(char c) {
    if (c >= 0x80) {
      // MySQL and PostgreSQL take anything beyond ASCII for a letter, even a wide space.
      return flavor == Flavor.MYSQL
          || flavor == Flavor.POSTGRESQL
          || Character.isLetterOrDigit(c)
          || Character.isSurrogate(c);
    }
    return Character.isLetterOrDigit(c)
        || c == '_'
        || c == '$'
        || (c == '#' && flavor == Flavor.DAMENG);
  }

  /** Skips white space and comments, and returns whether there were any. */
  boolean skipBlanks() {
    int start = at;
    while (!atEnd()) {
      char c = peek(0);
      if (isSpace(c)) {
        at++;
      } else if (c == '/' && peek(1) == '*') {
        skipBlockComment();
      } else if (startsLineComment(c)) {
        skipLine();
      } else {
        break;
      }
    }
    return at > start;
  }

  private boolean startsLineComment(char c) {
    boolean dashes = c == '-' && peek(1) == '-';
    if (flavor == Flavor.MYSQL) {
      return c == '#' || (dashes && (peek(2) <= ' ' || peek(2) == 0x7f));
    }
    boolean slashes = c == '/' && peek(1) == '/';
    if (slashes && flavor == Flavor.DAMENG) {
      throw new Unreadable("what may or may not be a comment");
    }
    return dashes || (slashes && flavor == Flavor.H2);
  }

  private void skipLine() {
    for (; !atEnd() && peek(0) != '\n'; at++) {
      if (peek(0) == '\r' && (flavor == Flavor.POSTGRESQL || flavor == Flavor.H2)) {
        return;
      }
      // MySQL's drivers end a comment at a lone carriage return, but the server does not.
      if (peek(0) == '\0' || (peek(0) == '\r' && peek(1) != '\n')) {
        throw new Unreadable("a comment with no certain end");
      }
    }
  }

  private void skipBlockComment() {
    if (flavor == Flavor.MYSQL && (startsWith("/*!") || startsWith("/*M!"))) {
      throw new Unreadable("an executable comment");
    }
    int start = at;
    boolean hint = peek(2) == '+' && (flavor == Flavor.MYSQL || flavor == Flavor.DAMENG);
    at += 2;
    for (int depth = 1; depth > 0; ) {
      if (atEnd() || (flavor == Flavor.DAMENG && startsWith("/*"))) {
        throw new Unreadable("a comment with no certain end");
      } else if (startsWith("*/")) {
        depth--;
        at += 2;
      } else if (flavor != Flavor.MYSQL && startsWith("/*")) {
        depth++;
        at += 2;
      } else {
        at++;
      }
    }
    if (hint && MEANINGFUL_HINT.matcher(since(start)).find()) {
      throw new Unreadable("a hint that changes the statement");
    }
  }

  /** Skips from an opening quote to just past the closing one. */
  void skipQuoted(boolean backslashEscapes) {
    char quote = peek(0);
    at++;
    while (peek(0) != quote || peek(1) == quote) {
      if (atEnd()) {
        throw new Unreadable("an unclosed quote");
      }
      at += peek(0) == quote || (backslashEscapes && peek(0) == '\\') ? 2 : 1;
    }
    at++;
  }

  void skipPast(String end) {
    int found = sql.indexOf(end, at);
    if (found < 0) {
      throw new Unreadable("an unclosed quote");
    }
    at = found + end.length();
  }
}
