package dev.lockstep.internal.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.dialect.postgresql.PostgresSyntax;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SelectListTest {
  private static SelectList of(String sql) {
    return Script.of(sql, PostgresSyntax.of(false)).shapes().get(0).selectList();
  }

  private static String describe(SelectList.Item item) {
    String tables = item.tables.stream().map(TableName::simpleName).collect(joining("/"));
    return tables.isEmpty() ? "computed" : tables + "." + (item.column == null ? "*" : item.column);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT * FROM a                                      | a.*
          SELECT x AS y, y x FROM a                            | a.x a.y
          SELECT p.*, q.x, x FROM a p JOIN b q ON p.id = q.id  | a.* b.x a/b.x
          SELECT a.x FROM a b, b a                             | b.x
          SELECT "s"."a"."x", "s"."a".* FROM "s"."a"           | a.x a.*
          SELECT x + 0, -x, x::text, SUM(x), x ISNULL FROM a   | computed computed computed computed computed
          SELECT (SELECT x FROM b) x, 2 * x FROM a             | computed computed
          SELECT DISTINCT x FROM a                             | ''
          SELECT x FROM a GROUP BY x                           | ''
          SELECT x FROM a UNION SELECT y FROM a                | ''
          SELECT x FROM (SELECT y AS x FROM a) a               | ''
          SELECT x FROM a AS a (y, x)                          | ''
          WITH a AS (SELECT y AS x FROM b) SELECT x FROM a     | ''
          SELECT x FROM a FOR UPDATE                           | ''
          SELECT 1                                             | ''
          """)
  void tellsWhereEachColumnComesFrom(String sql, String origins) {
    assertThat(of(sql).items.stream().map(SelectListTest::describe).collect(joining(" ")))
        .isEqualTo(origins);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT x, lower(y) FROM a WHERE id IN (?, ?) | true
          SELECT x, COUNT(*) FROM a GROUP BY x         | true
          SELECT x FROM a ORDER BY x                   | false
          SELECT x FROM a LIMIT 2                      | false
          SELECT x FROM a FETCH FIRST 2 ROWS ONLY      | false
          SELECT SUM(x) OVER () FROM a                 | false
          SELECT unnest(x) FROM a                      | false
          SELECT x FROM generate_series(1, 3) x        | false
          SELECT x FROM a UNION ALL SELECT x FROM b    | false
          """)
  void tellsWhetherNobodyAskedForAnOrder(String sql, boolean unordered) {
    assertThat(of(sql).unordered).isEqualTo(unordered);
  }
}
