package dev.lockstep.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.dialect.mysql.MySqlSyntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import net.sf.jsqlparser.parser.CCJSqlParserConstants;
import org.junit.jupiter.api.Test;

class PlainStatementTest {
  private static final Syntax SYNTAX = MySqlSyntax.of(true, false);

  private static final List<String> PLAIN =
      List.of(
          "UPDATE item SET n = n + ? WHERE id = ?",
          "SELECT i.id , n FROM item i WHERE i.id = ?",
          "update shop.item i set i.n = ? , note = NULL , v = v * 2 - 1 where i.id = ? and v >= ? and gone is not null",
          "DELETE FROM `item` WHERE id = 7 AND name <> 'a'");

  @Test
  void everydayStatementsNeedNoParser() {
    assertThat(PLAIN).allMatch(sql -> PlainStatement.matches(tokens(sql)));
  }

  @Test
  void whateverItAcceptsTheParserAcceptsToo() {
    List<String> words =
        List.of(
            "", "x", "?", ",", ".", "=", "+", "<", "NULL", "AND", "OR", "NOT", "IS", "SET", "WHERE",
            "FROM", "CASE", "SELECT", "LIMIT", "ORDER", "JOIN", "IN", "ON", "AS", "UNION");
    int accepted = 0;
    for (String sql : PLAIN) {
      List<String> parts = List.of(sql.split(" ", -1));
      for (int at = 0; at < parts.size(); at++) {
        for (String word : words) {
          for (String change : List.of(word, word + " " + parts.get(at))) {
            List<String> changed = new ArrayList<>(parts);
            changed.set(at, change);
            Span statement = tokens(String.join(" ", changed));
            if (PlainStatement.matches(statement)) {
              accepted++;
              assertThat(Grammar.accepts(statement)).as("%s", changed).isTrue();
            }
          }
        }
      }
    }
    assertThat(accepted).isBetween(50, 500);
  }

  @Test
  void soItTakesNoWordThatTheParserReservesForAName() {
    Set<String> reserved = new TreeSet<>();
    for (String image : CCJSqlParserConstants.tokenImage) {
      String word = image.replaceAll("^\"|\"$|^<K_|>$", "");
      for (String sql :
          List.of(
              "UPDATE # SET n = # WHERE ? = #",
              "UPDATE t # SET #.n = # + 1 WHERE # IS NULL AND n < #.n",
              "DELETE FROM # # WHERE t.# = ?",
              "SELECT # FROM t WHERE n = ?",
              "SELECT n, #.n FROM t # WHERE n = ?")) {
        if (word.matches("[A-Z_]+")
            && PlainStatement.matches(tokens(sql.replace("#", word)))
            && !Grammar.accepts(tokens(sql.replace("#", word)))) {
          reserved.add(word);
        }
      }
    }
    assertThat(reserved).isEmpty();
  }

  private static Span tokens(String sql) {
    return Script.of(sql, SYNTAX).statements().get(0).shape().tokens();
  }
}
