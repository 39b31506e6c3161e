package dev.lockstep.internal.dialect.mysql;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * A stretch of SHOW CREATE TABLE's output, as tokens: words, strings, quoted names, commas, and
 * whole groups in parentheses. The server prints each keyword in one letter case, and a string or a
 * name keeps its quotes, so neither can pass for a keyword.
 */
public final class DefinitionClause {
  private static final String QUOTES = "`\"'";

  private final List<String> tokens;

  private DefinitionClause(List<String> tokens) {
    this.tokens = tokens;
  }

  public static DefinitionClause of(String text) {
    List<String> tokens = new ArrayList<>();
    int at = 0;
    while (at < text.length()) {
      char first = text.charAt(at);
      if (first == '=' || first <= ' ') {
        at++;
      } else {
        int end = tokenEnd(text, at);
        tokens.add(text.substring(at, end));
        at = end;
      }
    }
    return new DefinitionClause(tokens);
  }

  /** The token at this place; empty if there is none. */
  public String get(int place) {
    return place >= 0 && place < tokens.size() ? tokens.get(place) : "";
  }

  public boolean has(String... words) {
    return Collections.indexOfSubList(tokens, List.of(words)) >= 0;
  }

  /** What follows these words; empty if they are not there. */
  public DefinitionClause after(String... words) {
    int place = Collections.indexOfSubList(tokens, List.of(words));
    return new DefinitionClause(
        place < 0 ? List.of() : tokens.subList(place + words.length, tokens.size()));
  }

  /** The items, between commas, of the first group in parentheses. */
  public List<DefinitionClause> items() {
    String group = tokens.stream().filter(DefinitionClause::isGroup).findFirst().orElse("()");
    List<String> inner = of(group.substring(1, group.length() - 1)).tokens;
    List<DefinitionClause> items = new ArrayList<>();
    int start = 0;
    for (int i = 0; i <= inner.size(); i++) {
      if (i == inner.size() || inner.get(i).equals(",")) {
        items.add(new DefinitionClause(inner.subList(start, i)));
        start = i + 1;
      }
    }
    return items;
  }

  public static boolean isGroup(String token) {
    return token.startsWith("(");
  }

  public static boolean isName(String token) {
    return token.startsWith("`") || token.startsWith("\"");
  }

  private static int tokenEnd(String text, int start) {
    char first = text.charAt(start);
    if (QUOTES.indexOf(first) >= 0) {
      return quoteEnd(text, start);
    }
    if (first == '(') {
      return groupEnd(text, start);
    }
    int at = start + 1;
    while (first != ',' && at < text.length() && !endsWord(text.charAt(at))) {
      at++;
    }
    return at;
  }

  private static boolean endsWord(char c) {
    return c <= ' ' || "(),=".indexOf(c) >= 0 || QUOTES.indexOf(c) >= 0;
  }

  private static int groupEnd(String text, int start) {
    int depth = 0;
    int at = start;
    do {
      char c = text.charAt(at);
      if (c == '(' || c == ')') {
        depth += c == '(' ? 1 : -1;
      }
      at = QUOTES.indexOf(c) >= 0 ? quoteEnd(text, at) : at + 1;
    } while (depth > 0 && at < text.length());
    return at;
  }

  /** The server escapes backslashes in strings whatever the session's mode. */
  private static int quoteEnd(String text, int start) {
    char quote = text.charAt(start);
    int at = start + 1;
    while (at < text.length()) {
      char c = text.charAt(at);
      boolean doubled = c == quote && at + 1 < text.length() && text.charAt(at + 1) == quote;
      if (c == quote && !doubled) {
        return at + 1;
      }
      at += (doubled || (c == '\\' && quote == '\'')) ? 2 : 1;
    }
    return text.length();
  }
}
