package dev.lockstep.internal.gate;

import dev.lockstep.internal.config.Suggestions;
import dev.lockstep.internal.learning.Governor;
import dev.lockstep.internal.learning.Rule;
import dev.lockstep.internal.log.Log;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Says what has been learned, and what has been dropped. */
final class RuleLog {
  private static final Log log = Log.of("gate");

  private RuleLog() {}

  static void learned(Rule rule) {
    log.info(
        "Lockstep has learned from a deadlock on "
            + tables(rule)
            + ": transactions there now wait "
            + (rule.gate ? "for each other" : "for others with the same keys")
            + (rule.acrossHosts ? ", on all hosts" : ", in this process")
            + ", for as long as that costs little.");
  }

  /** Says once that this wait of the rule has been found too costly. */
  static void anyDrop(Rule rule, Governor governor) {
    if (!governor.claimDrop()) {
      return;
    }
    List<String> names = names(rule);
    StringBuilder text =
        new StringBuilder(
            String.format(
                Locale.ROOT,
                "Lockstep has dropped its learned %s on %s: a commit took %.1f times as long with it. Deadlocks that cannot be replayed will reach the application.",
                governor.isGate ? "gate" : "wait for keys",
                tables(rule),
                governor.cost()));
    if (!names.isEmpty()) {
      text.append("\n  To rule them out whatever it costs, allow one writer at a time:");
      names.forEach(
          table ->
              text.append("\n    ")
                  .append(Suggestions.line(table, "gate", Suggestions.gateName(names.get(0)))));
    }
    log.info(text.toString());
  }

  private static String tables(Rule rule) {
    return names(rule).isEmpty() ? "the tables of a routine" : String.join(", ", names(rule));
  }

  private static List<String> names(Rule rule) {
    return rule.tables.stream()
        .map(Rule::simpleName)
        .filter(table -> !table.equals(Rule.UNKNOWN_TABLES))
        .distinct()
        .collect(Collectors.toList());
  }
}
