package dev.lockstep.internal.sql;

import java.util.Arrays;
import java.util.Set;

/** One word, quoted name, symbol or slot. */
final class Token {
  enum Type {
    WORD,
    QUOTED,
    SYMBOL,
    SLOT,
    /** A length in a type such as {@code varchar(20)}: part of the shape, not a value. */
    LENGTH
  }

  /** Stands for what lies outside a span, so that looking there needs no bounds check. */
  static final Token NONE = new Token(Type.SYMBOL, "", "", false);

  final Type type;

  /** As written; {@code ?} for a slot. */
  final String sql;

  /** A symbol, or a word in upper case; empty for what can be neither keyword nor symbol. */
  final String key;

  /** Whether white space or a comment came before it, which can change its meaning. */
  final boolean spaced;

  Token(Type type, String sql, String key, boolean spaced) {
    this.type = type;
    this.sql = sql;
    this.key = key;
    this.spaced = spaced;
  }

  boolean is(String key) {
    return this.key.equals(key);
  }

  boolean in(Set<String> keys) {
    return keys.contains(key);
  }

  boolean isName() {
    return type == Type.WORD || type == Type.QUOTED;
  }

  boolean isSlot() {
    return type == Type.SLOT;
  }

  boolean opens() {
    return is("(") || is("[") || is("{");
  }

  boolean closes() {
    return is(")") || is("]") || is("}");
  }

  Name name() {
    if (type != Type.QUOTED) {
      return new Name(sql, sql);
    }
    String quote = sql.substring(0, 1);
    return new Name(sql.substring(1, sql.length() - 1).replace(quote + quote, quote), sql);
  }

  /** Returns the set of the words in a text, which keeps long lists of keys readable. */
  static Set<String> keys(String words) {
    return Set.copyOf(Arrays.asList(words.split(" ", -1)));
  }
}
