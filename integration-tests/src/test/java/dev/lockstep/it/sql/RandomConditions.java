package dev.lockstep.it.sql;

import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes WHERE clauses that lean on precedence, quoting and comments. Many are not valid SQL. */
final class RandomConditions {
  private static final List<String> TERMS =
      List.of(
          "id = $v",
          "id = $v",
          "id = $v",
          "$v = t.id",
          "id IN ($v)",
          "id IN ($v, $v)",
          "(id, a) = ($v, $v)",
          "(a, id) IN (($v, $v), ($v, $v))",
          "a = $v",
          "a <> $v",
          "a > $v",
          "s <> $s",
          "s <> $s",
          "a IN ($v, b)",
          "b IS NOT NULL",
          "($c)",
          "($c)",
          "NOT $c",
          "a BETWEEN $v AND $v",
          "CASE WHEN $c THEN 1 ELSE 0 END = $v",
          "EXISTS (SELECT 1 FROM t u WHERE $c)");
  private static final List<String> ODD_TERMS =
      List.of(
          "a BETWEEN $v AND $c",
          "$c IS NULL",
          "$c IS NOT TRUE",
          "$c = FALSE",
          "$v = $c",
          "! $c",
          "BINARY $c",
          "id = $v + 1",
          "id = $v--1",
          "id = $v - -1",
          "id = $v || $v",
          "id = $v $v",
          "id NOT IN ($v)",
          "id = (SELECT $v)",
          "\"id\" = $v",
          "`id` = $v",
          "@x := $c",
          "end = $v",
          "offset = $v",
          "CASE WHEN end AND $c AND a THEN 0 ELSE 1 END",
          "CURRENT_DATE + INTERVAL $c DAY",
          "a IS DISTINCT FROM $c",
          "id = $v /*! OR a = 1 */",
          "id = $v /*M! OR a = 1 */",
          "s <> 'a\\' OR a = 1 -- '\n",
          "s <> \"a\\\" OR a = 1 -- \"\n",
          "s <> E'\\' OR a = 1 -- '\n");
  private static final List<String> VALUES =
      List.of("?", "?", "?", "1", "2", "3", "-1", "'2'", "(?)", "CAST(? AS INTEGER)", "2.0");
  private static final List<String> ODD_VALUES =
      List.of("?::int", "1e0", "0x02", "'' '1'", "''\n'1'", "+ 1", "N'1'", "$$1$$");
  private static final List<String> STRINGS =
      List.of("'x'", "' OR a = 1 -- '", "'''; ?'", "'/*'", "'*/'");
  private static final List<String> CONNECTIVES =
      List.of("OR", "OR", "XOR", "||", "&&", "=", "AND NOT");
  private static final List<String> BLANKS =
      List.of(
          "\n\n\n",
          "\t",
          "/**/",
          " /* ' OR 1=1 */ ",
          " -- OR a = 1\n",
          " # OR a = 1\n",
          " // OR a = 1\n",
          " --x\r OR a = 1\n",
          " /* /* */ OR a = 1 -- */\n",
          " /*+ x */ ",
          "\u3000",
          "");
  private static final Pattern HOLE = Pattern.compile("\\$[cvs]| ");

  private final Random random;

  RandomConditions(long seed) {
    this.random = new Random(seed);
  }

  String next() {
    return condition(0);
  }

  private String condition(int depth) {
    StringBuilder sql = new StringBuilder(term(depth));
    for (int more = random.nextInt(depth == 0 ? 3 : 2); more > 0; more--) {
      sql.append(blank())
          .append(oneIn(5) ? pick(CONNECTIVES) : "AND")
          .append(blank())
          .append(term(depth));
    }
    return sql.toString();
  }

  private String term(int depth) {
    String form = depth > 2 ? TERMS.get(0) : pick(oneIn(5) ? ODD_TERMS : TERMS);
    return HOLE.matcher(form)
        .replaceAll(
            hole ->
                Matcher.quoteReplacement(
                    switch (hole.group()) {
                      case "$c" -> condition(depth + 1);
                      case "$v" -> pick(oneIn(15) ? ODD_VALUES : VALUES);
                      case "$s" -> pick(STRINGS);
                      default -> blank();
                    }));
  }

  private String blank() {
    return oneIn(20) ? pick(BLANKS) : " ";
  }

  private boolean oneIn(int n) {
    return random.nextInt(n) == 0;
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
