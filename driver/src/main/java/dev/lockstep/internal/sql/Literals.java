package dev.lockstep.internal.sql;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads number and string literals, and gives their values where those are certain. */
final class Literals {
  private static final Set<String> INTRODUCERS =
      Token.keys(
          "_BINARY _UTF8 _UTF8MB3 _UTF8MB4 _LATIN1 _ASCII _GBK _GB2312 _GB18030 _BIG5 _UCS2 _UTF16 _UTF32");
  private static final Pattern RADIX_NUMBER = Pattern.compile("0[xX][0-9a-fA-F]+|0[bB][01]+");
  private static final Pattern HEX_DIGITS = Pattern.compile("[0-9a-fA-F]*");

  private final Chars chars;
  private final Syntax syntax;

  Literals(Chars chars, Syntax syntax) {
    this.chars = chars;
    this.syntax = syntax;
  }

  /** Reads the literal that starts here. If none does, returns null and stays in place. */
  @Nullable Slot read(boolean signed) {
    int start = chars.at;
    char c = chars.peek(0);
    int sign = signed && (c == '-' || c == '+') ? 1 : 0;
    Slot literal;
    if (Chars.isDigit(chars.peek(sign + (chars.peek(sign) == '.' ? 1 : 0)))) {
      chars.at += sign;
      literal = number(start);
    } else if (opensString(c)) {
      literal = string(start, syntax.has(Rule.BACKSLASH_ESCAPES), true);
    } else if (c == '$') {
      literal = dollarQuoted(start);
    } else {
      literal = prefixed(start);
    }
    if (literal == null) {
      chars.at = start;
    }
    return literal;
  }

  private boolean opensString(char c) {
    return c == '\'' || (c == '"' && syntax.has(Rule.DOUBLE_QUOTED_STRINGS));
  }

  private @Nullable Slot number(int start) {
    int unsigned = chars.at;
    skipDigits();
    boolean whole = chars.peek(0) != '.';
    if (!whole) {
      chars.at++;
      skipDigits();
    }
    int exponent = chars.peek(1) == '-' || chars.peek(1) == '+' ? 2 : 1;
    boolean exact = "eE".indexOf(chars.peek(0)) < 0 || !Chars.isDigit(chars.peek(exponent));
    if (!exact) {
      chars.at += exponent;
      skipDigits();
    }
    if (!chars.isWordPart(chars.peek(0))) {
      String sql = chars.since(start);
      return Slot.ofLiteral(
          sql, exact && sql.length() <= Limits.NUMBER_CHARS ? new BigDecimal(sql) : null);
    }
    chars.skipWord();
    if (RADIX_NUMBER.matcher(chars.since(unsigned)).matches()) {
      return Slot.ofLiteral(chars.since(start), null);
    }
    Unreadable.when(
        !whole || !exact || !syntax.has(Rule.NAMES_START_WITH_DIGITS), "a malformed number");
    return null;
  }

  private void skipDigits() {
    while (Chars.isDigit(chars.peek(0))) {
      chars.at++;
    }
  }

  private @Nullable Slot prefixed(int start) {
    char first = chars.peek(0);
    if (first == '_' && syntax.has(Rule.CHARSET_INTRODUCERS)) {
      return introduced(start);
    }
    if ("uU".indexOf(first) >= 0
        && chars.peek(1) == '&'
        && chars.peek(2) == '\''
        && !syntax.has(Rule.NO_UNICODE_ESCAPES)) {
      chars.at += 2;
      return string(start, false, false);
    }
    if (chars.peek(1) != '\'') {
      return null;
    }
    chars.at++;
    switch (Character.toUpperCase(first)) {
      case 'N':
        return string(start, syntax.has(Rule.BACKSLASH_ESCAPES), true);

      case 'E':
        return syntax.has(Rule.E_STRINGS)
            ? string(start, syntax.has(Rule.BACKSLASH_ESCAPES_IN_E_STRINGS), false)
            : null;

      case 'X':
        return hex(start);

      case 'B':
        chars.skipQuoted(false);
        return Slot.ofLiteral(chars.since(start), null);

      case 'Q':
        return syntax.has(Rule.Q_STRINGS) ? alternativelyQuoted(start) : null;
      default:
        return null;
    }
  }

  private @Nullable Slot introduced(int start) {
    chars.skipWord();
    if (!INTRODUCERS.contains(chars.since(start).toUpperCase(Locale.ROOT))) {
      return null;
    }
    skipSpaces();
    return chars.peek(0) == '_' || read(false) == null
        ? null
        : Slot.ofLiteral(chars.since(start), null);
  }

  private void skipSpaces() {
    while (chars.isSpace(chars.peek(0))) {
      chars.at++;
    }
  }

  /** Reads a string and those next to it, which the server joins into one. */
  private Slot string(int start, boolean backslashEscapes, boolean plain) {
    StringBuilder value = new StringBuilder();
    boolean certain = plain;
    int end;
    do {
      int open = chars.at;
      chars.skipQuoted(backslashEscapes);
      certain &= unquote(chars.since(open), backslashEscapes, value);
      end = chars.at;
      skipSpaces();
    } while (opensString(chars.peek(0)));
    chars.at = end;
    return Slot.ofLiteral(chars.since(start), certain ? value.toString() : null);
  }

  /** Appends the value of a quoted string, and returns whether it is certain. */
  private boolean unquote(String quoted, boolean backslashEscapes, StringBuilder value) {
    for (int i = 1; i < quoted.length() - 1; i++) {
      char c = quoted.charAt(i);
      if (c == quoted.charAt(0)) {
        i++;
      } else if (c == '\\' && backslashEscapes) {
        if (!syntax.has(Rule.ONE_CHARACTER_ESCAPES)) {
          return false;
        }
        c = quoted.charAt(++i);
        int control = "0bnrtZ".indexOf(c);
        if (control >= 0) {
          c = "\0\b\n\r\t\032".charAt(control);
        } else if (c == '%' || c == '_') {
          value.append('\\');
        }
      }
      value.append(c);
    }
    return true;
  }

  private Slot hex(int start) {
    chars.skipQuoted(false);
    String sql = chars.since(start);
    String digits = sql.substring(2, sql.length() - 1);
    if (!syntax.has(Rule.HEX_IS_BYTES)
        || digits.length() % 2 != 0
        || !HEX_DIGITS.matcher(digits).matches()) {
      return Slot.ofLiteral(sql, null);
    }
    byte[] bytes = new byte[digits.length() / 2];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) Integer.parseInt(digits, 2 * i, 2 * i + 2, 16);
    }
    return Slot.ofLiteral(sql, bytes);
  }

  private @Nullable Slot dollarQuoted(int start) {
    chars.at++;
    boolean tagged = syntax.has(Rule.TAGGED_DOLLAR_STRINGS) && !Chars.isDigit(chars.peek(0));
    while (tagged && chars.peek(0) != '$' && chars.isWordPart(chars.peek(0))) {
      chars.at++;
    }
    if (chars.peek(0) != '$' || !syntax.has(Rule.DOLLAR_STRINGS)) {
      return null;
    }
    chars.at++;
    String tag = chars.since(start);
    chars.skipPast(tag);
    String sql = chars.since(start);
    return Slot.ofLiteral(sql, sql.substring(tag.length(), sql.length() - tag.length()));
  }

  private Slot alternativelyQuoted(int start) {
    char open = chars.peek(1);
    int bracket = "([{<".indexOf(open);
    chars.at += 2;
    chars.skipPast((bracket < 0 ? open : ")]}>".charAt(bracket)) + "'");
    String sql = chars.since(start);
    return Slot.ofLiteral(sql, sql.substring(3, sql.length() - 2));
  }
}
