package dev.lockstep.internal.sql;

import dev.lockstep.internal.sql.Syntax.Flavor;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Reads tokens as the server would, and refuses text that two readers might read differently. */
final class Lexer {
  private static final Token SLOT = new Token(Token.Type.SLOT, "?", "", false);
  private static final Token SPACED_SLOT = new Token(Token.Type.SLOT, "?", "", true);
  private static final String PUNCTUATION = "(),;.[]{}";
  private static final String POSTGRESQL_OPERATOR = "+-*/<>=~!@#%^&|";
  private static final List<String> LONG_SYMBOLS =
      List.of(
          "<=>", "->>", "!~*", "->", "<=", ">=", "<>", "!=", "^=", "<<", ">>", "||", "&&", "::",
          ":=", "=>", "!~", "~*");

  /** Shared, since a long VALUES list is little else. */
  private static final Token[] PUNCTUATION_TOKENS = new Token[2 * PUNCTUATION.length()];

  static {
    for (int i = 0; i < PUNCTUATION_TOKENS.length; i++) {
      String symbol = PUNCTUATION.substring(i / 2, i / 2 + 1);
      PUNCTUATION_TOKENS[i] = new Token(Token.Type.SYMBOL, symbol, symbol, i % 2 == 1);
    }
  }

  private final Chars chars;
  private final Literals literals;
  private final Flavor flavor;
  private Token previous = Token.NONE;
  private Slot slot = Slot.ofParameter(0);
  private int parameters;

  Lexer(String sql, Syntax syntax) {
    this.chars = new Chars(sql, syntax.flavor);
    this.literals = new Literals(chars, syntax);
    this.flavor = syntax.flavor;
  }

  /** Returns the next token, or null at the end. */
  @Nullable Token next() {
    boolean spaced = chars.skipBlanks();
    if (chars.atEnd()) {
      return null;
    }
    previous = read(spaced);
    return previous;
  }

  /** Returns the value of the last slot token. */
  Slot slot() {
    return slot;
  }

  private Token read(boolean spaced) {
    char c = chars.peek(0);
    if (c == '?' && !(flavor == Flavor.POSTGRESQL && chars.peek(1) == '?')) {
      if (Chars.isDigit(chars.peek(1))) {
        throw new Unreadable("a numbered parameter");
      }
      chars.at++;
      return slotToken(Slot.ofParameter(++parameters), spaced);
    }
    boolean afterDot = previous.is(".");
    boolean qualifies = c == '.' && previous.isName() && !spaced;
    Slot literal = qualifies ? null : literals.read(expectsOperand());
    if (literal != null) {
      return slotToken(literal, spaced);
    }
    if (c == '"' || (c == '`' && (flavor == Flavor.MYSQL || flavor == Flavor.H2))) {
      int start = chars.at;
      chars.skipQuoted(false);
      return new Token(Token.Type.QUOTED, chars.since(start), "", spaced);
    }
    if (chars.isWordPart(c)) {
      return word(afterDot, spaced);
    }
    int punctuation = PUNCTUATION.indexOf(c);
    if (punctuation >= 0) {
      chars.at++;
      return PUNCTUATION_TOKENS[2 * punctuation + (spaced ? 1 : 0)];
    }
    String symbol = flavor == Flavor.POSTGRESQL && c != ':' ? postgresqlOperator() : symbol();
    return new Token(Token.Type.SYMBOL, symbol, symbol, spaced || (c == '?' && previous.isSlot()));
  }

  private Token slotToken(Slot value, boolean spaced) {
    slot = value;
    // Two question marks side by side would read as PostgreSQL's escaped operator.
    return spaced || previous.sql.endsWith("?") ? SPACED_SLOT : SLOT;
  }

  /** Returns whether a sign here surely belongs to the number after it. */
  private boolean expectsOperand() {
    return previous.type == Token.Type.SYMBOL && !previous.closes();
  }

  private Token word(boolean afterDot, boolean spaced) {
    int start = chars.at;
    if (chars.peek(0) == '$' && flavor == Flavor.POSTGRESQL) {
      throw new Unreadable("a numbered parameter");
    }
    boolean ascii = true;
    while (chars.isWordPart(chars.peek(0))) {
      ascii &= chars.peek(0) < 0x80;
      chars.at++;
    }
    String word = chars.since(start);
    if (flavor != Flavor.MYSQL && word.equalsIgnoreCase("U") && chars.startsWith("&\"")) {
      throw new Unreadable("a name with Unicode escapes");
    }
    // A part of a dotted name is never a keyword, nor is a word that merely upper-cases to one.
    boolean plain = ascii && !afterDot && chars.peek(0) != '.';
    return new Token(Token.Type.WORD, word, plain ? word.toUpperCase(Locale.ROOT) : "", spaced);
  }

  private String symbol() {
    for (String symbol : LONG_SYMBOLS) {
      if (chars.startsWith(symbol)) {
        chars.at += symbol.length();
        return symbol;
      }
    }
    char c = chars.peek(0);
    if ("+-*/<>=~!@%^&|:".indexOf(c) < 0) {
      throw new Unreadable("a stray character");
    }
    if (c == ':' && flavor == Flavor.DAMENG && chars.isWordPart(chars.peek(1))) {
      throw new Unreadable("a named parameter");
    }
    chars.at++;
    return String.valueOf(c);
  }

  /** Any run of operator characters is one operator, though only unusual ones end in a sign. */
  private String postgresqlOperator() {
    int start = chars.at;
    boolean unusual = false;
    while (!chars.startsWith("--") && !chars.startsWith("/*")) {
      if (chars.startsWith("??")) {
        unusual = true;
        chars.at += 2;
      } else if (POSTGRESQL_OPERATOR.indexOf(chars.peek(0)) >= 0) {
        unusual |= "~!@#%^&|".indexOf(chars.peek(0)) >= 0;
        chars.at++;
      } else {
        break;
      }
    }
    if (chars.at == start || chars.at - start > 63) {
      throw new Unreadable("no operator");
    }
    while (!unusual && chars.at > start + 1 && "+-".indexOf(chars.peek(-1)) >= 0) {
      chars.at--;
    }
    return chars.since(start);
  }
}
