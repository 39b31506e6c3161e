package dev.lockstep.internal.sql;

import dev.lockstep.internal.dialect.dameng.DamengSyntax;
import dev.lockstep.internal.dialect.h2.H2Syntax;
import dev.lockstep.internal.dialect.mysql.MySqlSyntax;
import dev.lockstep.internal.dialect.postgresql.PostgresSyntax;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** The table of statements and expected facts in {@code examples.txt}, which explains its form. */
final class Examples {
  record Example(Syntax syntax, String sql, Map<String, String> facts) {
    @Override
    public String toString() {
      return syntax + ": " + sql;
    }
  }

  static final Syntax MYSQL = MySqlSyntax.of(true, false);
  static final Syntax POSTGRESQL = PostgresSyntax.of(false);
  static final Syntax H2 = H2Syntax.of();
  static final Syntax DAMENG = DamengSyntax.of(false);
  static final Map<Character, Syntax> SYNTAXES =
      new TreeMap<>(
          Map.of(
              'M', MYSQL,
              'A', MySqlSyntax.of(false, true),
              'P', POSTGRESQL,
              'H', H2,
              'D', DAMENG));

  private Examples() {}

  static List<Example> all() {
    List<String> lines =
        new BufferedReader(
                new InputStreamReader(
                    Examples.class.getResourceAsStream("examples.txt"), StandardCharsets.UTF_8))
            .lines()
            .filter(line -> !line.isBlank() && !line.startsWith("#"))
            .toList();
    List<Example> examples = new ArrayList<>();
    Map<String, String> facts = null;
    for (String line : lines) {
      if (line.startsWith("=> ")) {
        facts = new LinkedHashMap<>();
        for (String fact : line.substring(3).split(" \\| ", -1)) {
          String[] pair = fact.split(": ", 2);
          facts.put(pair[0], pair[1]);
        }
      } else {
        String[] parts = line.split(" +", 2);
        String sql = parts[1].replace('↵', '\n').replace('␍', '\r');
        for (char flavor : parts[0].replace("*", "MPHD").toCharArray()) {
          examples.add(new Example(SYNTAXES.get(flavor), sql, facts));
        }
      }
    }
    return examples;
  }

  /** Renders every fact about a script, those of a statement being about its first. */
  static Map<String, String> factsOf(Script script) {
    ParsedStatement parsed = script.statements().get(0);
    Shape shape = parsed.shape();
    Map<String, Object> facts = new HashMap<>();
    facts.put("kinds", script.statements().stream().map(p -> p.shape().kind()).toList());
    facts.put("kind", shape.kind());
    facts.put("understood", shape.understood());
    facts.put("text", shape.text());
    facts.put("purity", shape.purity());
    facts.put("tables", shape.tables());
    facts.put("written", shape.written());
    facts.put("locked", shape.locked());
    facts.put("others", shape.readsOtherRows());
    facts.put("rows", shape.returnsRows());
    facts.put("nowait", shape.neverWaits());
    facts.put("explicit lock", shape.locksExplicitly());
    facts.put("draw", shape.isSequenceDraw());
    List<Slot> slots = IntStream.range(0, parsed.slotCount()).mapToObj(parsed::slot).toList();
    facts.put("slots", slots.stream().map(Slot::literalSql).toList());
    facts.put("values", Arrays.deepToString(slots.stream().map(Slot::literalValue).toArray()));
    Target target = shape.target();
    facts.put("target", target == null ? "none" : target.fromSql());
    facts.put("equal", Map.of());
    if (target != null) {
      facts.put("qualifier", target.qualifier());
      facts.put("limited", target.limited());
      facts.put("ignores", target.ignoresErrors());
      facts.put("replaces", target.replaces());
      facts.put("set", target.assignments());
      facts.put("insert", target.insertColumns() + " " + target.insertRows());
      facts.put("conflict", target.conflictColumns());
      Condition where = target.where();
      facts.put("where", where == null ? "none" : where.sql());
      if (where != null) {
        facts.put("equal", where.equalities());
        facts.put("only", where.onlyEqualities());
        facts.put("columns", where.columns());
        facts.put("subquery", where.hasSubquery());
        facts.put("where purity", where.purity());
        facts.put("a,b", where.choices(Set.of("a", "b")).stream().map(TreeMap::new).toList());
      }
    }
    Map<String, String> rendered = new HashMap<>();
    facts.forEach((name, value) -> rendered.put(name, value.toString()));
    return rendered;
  }
}
