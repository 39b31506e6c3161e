package dev.lockstep.internal.sql;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Reads tokens as the server would, and refuses text that two readers might read differently. */
final class Lexer {
  private static final Token SLOT = new Token(Token.Type.SLOT, "?", "", false);
  private static final Token SPACED_SLOT = new Token(Token.Type.SLOT, "?", "", true);
  private static final String PUNCTUATION = "(),;.[]{}";
  private static final String OPERATOR_CHARS = "+-*/<>=~!@#%^&|";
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
  private final Syntax syntax;
  private Token previous = Token.NONE;
  private int parameters;

  /** The value of the last slot token. */
  Slot slot = Slot.ofParameter(0);

  Lexer(String sql, Syntax syntax) {
    this.chars = new Chars(sql, syntax);
    this.literals = new Literals(chars, syntax);
    this.syntax = syntax;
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

  private Token read(boolean spaced) {
    char c = chars.peek(0);
    if (c == '?' && !(chars.peek(1) == '?' && syntax.has(Rule.CUSTOM_OPERATORS))) {
      Unreadable.when(Chars.isDigit(chars.peek(1)), "a numbered parameter");
      chars.at++;
      return slotToken(Slot.ofParameter(++parameters), spaced);
    }

    boolean qualifies = c == '.' && previous.isName() && !spaced;
    // After an operator, a sign surely belongs to the number that follows it.
    boolean signed = previous.type == Token.Type.SYMBOL && !previous.closes();
    Slot literal = qualifies ? null : literals.read(signed);
    if (literal != null) {
      return slotToken(literal, spaced);
    }
    if (c == '"' || (c == '`' && syntax.has(Rule.BACKQUOTED_NAMES))) {
      int start = chars.at;
      chars.skipQuoted(false);
      return new Token(Token.Type.QUOTED, chars.since(start), "", spaced);
    }
    if (chars.isWordPart(c)) {
      return word(spaced);
    }
    int punctuation = PUNCTUATION.indexOf(c);
    if (punctuation >= 0) {
      chars.at++;
      return PUNCTUATION_TOKENS[2 * punctuation + (spaced ? 1 : 0)];
    }
    String symbol = syntax.has(Rule.CUSTOM_OPERATORS) && c != ':' ? customOperator() : symbol();
    return new Token(Token.Type.SYMBOL, symbol, symbol, spaced || (c == '?' && previous.isSlot()));
  }

  private Token slotToken(Slot value, boolean spaced) {
    slot = value;
    // Two question marks side by side would read as the escaped operator ??.
    return spaced || previous.sql.endsWith("?") ? SPACED_SLOT : SLOT;
  }

  private Token word(boolean spaced) {
    int start = chars.at;
    Unreadable.when(
        chars.peek(0) == '$' && syntax.has(Rule.DOLLAR_PARAMETERS), "a numbered parameter");
    boolean ascii = true;
    while (chars.isWordPart(chars.peek(0))) {
      ascii &= chars.peek(0) < 0x80;
      chars.at++;
    }
    String word = chars.since(start);
    if (!syntax.has(Rule.NO_UNICODE_ESCAPES)
        && word.equalsIgnoreCase("U")
        && chars.startsWith("&\"")) {
      throw new Unreadable("a name with Unicode escapes");
    }
    // A part of a dotted name is never a keyword, nor is a word that merely upper-cases to one.
    boolean plain = ascii && !previous.is(".") && chars.peek(0) != '.';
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
    Unreadable.when("+-*/<>=~!@%^&|:".indexOf(c) < 0, "a stray character");
    Unreadable.when(
        c == ':' && syntax.has(Rule.NAMED_PARAMETERS) && chars.isWordPart(chars.peek(1)),
        "a named parameter");
    chars.at++;
    return String.valueOf(c);
  }

  /** Any run of operator characters is one operator, though only unusual ones end in a sign. */
  private String customOperator() {
    int start = chars.at;
    boolean unusual = false;
    while (!chars.startsWith("--") && !chars.startsWith("/*")) {
      if (chars.startsWith("??")) {
        unusual = true;
        chars.at += 2;
      } else if (OPERATOR_CHARS.indexOf(chars.peek(0)) >= 0) {
        unusual |= "~!@#%^&|".indexOf(chars.peek(0)) >= 0;
        chars.at++;
      } else {
        break;
      }
    }
    Unreadable.when(chars.at == start || chars.at - start > 63, "no operator");
    while (!unusual && chars.at > start + 1 && "+-".indexOf(chars.peek(-1)) >= 0) {
      chars.at--;
    }
    return chars.since(start);
  }
}
