package dev.lockstep.internal.learning;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Makes the next rule from a deadlock and the present rules. It starts with the cheapest wait that
 * the victim's trace allows, and climbs only when a victim had its turn and lost all the same:
 *
 * <pre>keys, in this process → keys, on all hosts → a gate</pre>
 */
public final class Learner {
  /** Other hosts learn only from their own losses, so the last step waits for so many. */
  private static final int LOSSES_BEFORE_GATE = 3;

  private static final int MAX_TABLES = 32;

  /** How much of a turn the victim had. */
  public enum Turn {
    /** It had none, or went on without, which proves nothing. */
    NONE,

    /**
     * It had one, but others that had none may still have held rows. That proves nothing either.
     */
    UNPROVEN,
    IN_PROCESS,
    ON_ALL_HOSTS,
    /** There was no victim: {@code prevent} presumes a loss to another host. */
    PRESUMED
  }

  /** What a victim's trace shows. Immutable. */
  public static final class Loss {
    final Set<String> tables;
    final boolean keysWereKnown;
    final Turn turn;

    /**
     * The tables are as in {@link Rule#tables}. The keys were known if one table's all were, before
     * any lock.
     */
    public Loss(Set<String> tables, boolean keysWereKnown, Turn turn) {
      this.tables = Set.copyOf(tables);
      this.keysWereKnown = keysWereKnown;
      this.turn = turn;
    }
  }

  private Learner() {}

  /** The one rule that takes the place of these, which are those on any of the victim's tables. */
  static Rule next(List<Rule> present, Loss loss) {
    Set<String> tables = new LinkedHashSet<>();
    present.forEach(rule -> tables.addAll(rule.tables));
    tables.addAll(loss.tables);
    int lost =
        present.stream().mapToInt(rule -> rule.lostWithTurn).max().orElse(0)
            + (loss.turn == Turn.ON_ALL_HOSTS ? 1 : 0);
    return new Rule(
        tables.stream().limit(MAX_TABLES).collect(Collectors.toList()),
        !loss.keysWereKnown
            || lost >= LOSSES_BEFORE_GATE
            || present.stream().anyMatch(rule -> rule.gate),
        (loss.turn != Turn.NONE && loss.turn != Turn.UNPROVEN)
            || present.stream().anyMatch(rule -> rule.acrossHosts),
        loss.turn == Turn.PRESUMED && present.stream().allMatch(rule -> rule.presumed),
        Math.min(lost, LOSSES_BEFORE_GATE));
  }
}
