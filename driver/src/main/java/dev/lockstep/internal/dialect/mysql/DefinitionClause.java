package dev.lockstep.internal.dialect.mysql;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A stretch of SHOW CREATE TABLE's output, as tokens: words, strings, quoted names, commas, and
 * whole groups in parentheses. The server prints each keyword in one letter case, and a string or a
 * name keeps its quotes, so neither can pass for a keyword.
 */
final class DefinitionClause {
  /** The server escapes backslashes in strings whatever the session's mode. */
  private static final Pattern PIECE =
      Pattern.compile(
          "(?s)'(?:[^'\\\\]++|\\\\.?|'')*+'?|`(?:[^`]++|``)*+`?|\"(?:[^\"]++|\"\")*+\"?"
              + "|[(),]|[^\\x00- (),=`\"']++");

  private final List<String> tokens;

  private DefinitionClause(List<String> tokens) {
    this.tokens = tokens;
  }

  static DefinitionClause of(String text) {
    List<String> tokens = new ArrayList<>();
    int start = 0;
    int depth = 0;
    for (Matcher piece = PIECE.matcher(text); piece.find(); ) {
      char first = text.charAt(piece.start());
      start = depth == 0 ? piece.start() : start;
      depth = Math.max(0, depth + (first == '(' ? 1 : first == ')' ? -1 : 0));
      if (depth == 0) {
        tokens.add(text.substring(start, piece.end()));
      }
    }
    if (depth > 0) {
      tokens.add(text.substring(start));
    }
    return new DefinitionClause(tokens);
  }

  /** The token at this place; empty if there is none. */
  String get(int place) {
    return place >= 0 && place < tokens.size() ? tokens.get(place) : "";
  }

  boolean has(String... words) {
    return Collections.indexOfSubList(tokens, List.of(words)) >= 0;
  }

  /** What follows these words; empty if they are not there. */
  DefinitionClause after(String... words) {
    int place = Collections.indexOfSubList(tokens, List.of(words));
    return new DefinitionClause(
        place < 0 ? List.of() : tokens.subList(place + words.length, tokens.size()));
  }

  /** The items, between commas, of the first group in parentheses. */
  List<DefinitionClause> items() {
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

  static boolean isGroup(String token) {
    return token.startsWith("(");
  }

  static boolean isName(String token) {
    return token.startsWith("`") || token.startsWith("\"");
  }
}
