package dev.lockstep.internal.sql;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Steps through the statements of a text, giving the normalised form and the slots of each. */
final class Splitter {
  private static final Set<String> SIZED_TYPES =
      Token.keys(
          "CHAR CHARACTER VARCHAR VARCHAR2 NCHAR NVARCHAR BPCHAR VARYING BINARY VARBINARY BIT VARBIT DEC DECIMAL NUMERIC NUMBER FLOAT TIME TIMETZ TIMESTAMP TIMESTAMPTZ DATETIME");

  private final Lexer lexer;
  private final Syntax syntax;
  final List<Token> tokens = new ArrayList<>();
  final List<Slot> slots = new ArrayList<>();
  private int slotsRead;

  Splitter(String sql, Syntax syntax) {
    this.lexer = new Lexer(sql, syntax);
    this.syntax = syntax;
  }

  /** Moves to the next statement, and returns whether there is one. */
  boolean next() {
    tokens.clear();
    slots.clear();
    int depth = 0;
    boolean block = false;
    for (Token token = lexer.next(); token != null; token = lexer.next()) {
      depth += token.opens() ? 1 : token.closes() ? -1 : 0;
      slotsRead += token.isSlot() ? 1 : 0;
      if (tokens.size() > Limits.TEXT_TOKENS
          || slotsRead > Limits.TEXT_SLOTS
          || depth > Limits.TEXT_DEPTH) {
        throw new Unreadable("too large");
      }
      if (token.is(";") && !block) {
        if (tokens.isEmpty()) {
          continue;
        }
        // The semicolons of a routine's body end no statement, and its own end is hard to find.
        block = depth != 0 || Kinds.opensBlock(tokens, syntax);
        if (!block) {
          break;
        }
      }
      add(token);
    }
    return !tokens.isEmpty();
  }

  private void add(Token token) {
    if (!token.isSlot()) {
      tokens.add(token);
    } else if (lexer.slot.literalValue() instanceof BigDecimal && expectsLength()) {
      tokens.add(new Token(Token.Type.LENGTH, lexer.slot.literalSql(), "", token.spaced));
    } else {
      tokens.add(token);
      slots.add(lexer.slot);
    }
  }

  private boolean expectsLength() {
    if (back(1).is(",")) {
      return back(2).type == Token.Type.LENGTH;
    }
    Token beforeType = back(back(2).is("VARYING") ? 4 : 3);
    return back(1).is("(")
        && back(2).in(SIZED_TYPES)
        && (beforeType.is("::") || beforeType.is("AS"));
  }

  private Token back(int distance) {
    return distance > tokens.size() ? Token.NONE : tokens.get(tokens.size() - distance);
  }

  String text() {
    StringBuilder text = new StringBuilder();
    for (Token token : tokens) {
      text.append(token.spaced && text.length() > 0 ? " " : "").append(token.sql);
    }
    return text.toString();
  }
}
