package dev.lockstep.internal.learning;

import dev.lockstep.internal.cache.BoundedCache;
import dev.lockstep.internal.trace.CodePath;
import dev.lockstep.internal.trace.DatabaseHistory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The rules that this process has learned for one database. No two have a table in common. */
public final class RuleBook {
  /** Past this many, the one that has gone longest without a deadlock is forgotten. */
  private static final int MAX_RULES = 256;

  private static final BoundedCache<String, RuleBook> databases =
      new BoundedCache<>(DatabaseHistory.MAX_DATABASES);

  /** What a deadlock has changed. */
  public static final class Change {
    public final Rule rule;

    /** Whether transactions now wait in another way than under any earlier rule. */
    public final boolean isNew;

    /** How many more gates are on than before, by first table. That changes as a rule grows. */
    public final Map<String, Integer> gatesClosed;

    private Change(Rule rule, boolean isNew, Map<String, Integer> gatesClosed) {
      this.rule = rule;
      this.isNew = isNew;
      this.gatesClosed = gatesClosed;
    }
  }

  private volatile List<GovernedRule> rules = List.of();

  public static RuleBook of(String server) {
    RuleBook known = databases.get(server);
    return known != null ? known : databases.add(server, new RuleBook());
  }

  /** The rules of every database. */
  public static List<GovernedRule> allRules() {
    return databases.values().stream()
        .flatMap(book -> book.rules.stream())
        .collect(Collectors.toList());
  }

  public boolean isEmpty() {
    return rules.isEmpty();
  }

  /**
   * Whether this table, named as in {@link Rule#tables}, has a rule that all hosts take part in.
   */
  public boolean coversAllHosts(String table) {
    return rules.stream()
        .map(GovernedRule::rule)
        .anyMatch(rule -> rule.acrossHosts && rule.tables.contains(table));
  }

  /** The rules on tables with the names of those that the path locks, in whatever schema. */
  public List<GovernedRule> mayServe(CodePath path) {
    List<GovernedRule> found = new ArrayList<>(1);
    for (GovernedRule rule : path.canDeadlock() ? rules : List.<GovernedRule>of()) {
      if (rule.mayServe(path)) {
        found.add(rule);
      }
    }
    return found;
  }

  /** {@code overBy} is when the deadlocks that came with this one should be over. */
  public synchronized Change learn(Learner.Loss loss, long now, long overBy) {
    List<GovernedRule> present = new ArrayList<>(rules);
    present.removeIf(governed -> Collections.disjoint(governed.rule().tables, loss.tables));
    List<Rule> before = present.stream().map(GovernedRule::rule).collect(Collectors.toList());
    Rule next = Learner.next(before, loss);

    List<GovernedRule> after = new ArrayList<>(rules);
    after.removeAll(present);
    GovernedRule governed = present.isEmpty() ? new GovernedRule(next, now) : present.get(0);
    after.add(governed);
    Map<String, Integer> closed = new HashMap<>();
    countGates(closed, -1);
    governed.deadlocked(next, loss, overBy);
    rules = List.copyOf(after.subList(Math.max(0, after.size() - MAX_RULES), after.size()));
    countGates(closed, 1);
    closed.values().removeIf(change -> change == 0);
    return new Change(next, before.stream().noneMatch(next::actsLike), closed);
  }

  private void countGates(Map<String, Integer> byTable, int each) {
    for (GovernedRule governed : rules) {
      if (governed.gate.state() == Governor.State.ON) {
        byTable.merge(governed.rule().firstTable(), each, Integer::sum);
      }
    }
  }
}
