package dev.lockstep.internal.view;

import static java.util.stream.Collectors.toList;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.config.TableSettings;
import dev.lockstep.internal.learning.GovernedRule;
import dev.lockstep.internal.learning.Governor;
import dev.lockstep.internal.learning.Rule;
import dev.lockstep.internal.learning.RuleBook;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** Describes each learned rule. */
final class RuleRecords {
  private RuleRecords() {}

  /** In the order of their tables. A rule that none of the settings allow is switched off. */
  static List<Map<String, Object>> under(List<Settings> inUse) {
    return RuleBook.allRules().stream()
        .sorted(Comparator.comparing(governed -> governed.rule().tables.first()))
        .map(governed -> describe(governed, inUse))
        .collect(toList());
  }

  private static Map<String, Object> describe(GovernedRule governed, List<Settings> inUse) {
    Rule rule = governed.rule();
    Governor governor =
        Objects.requireNonNullElse(governed.inForce(), rule.gate ? governed.gate : governed.keys);
    String state = governor.state().name().toLowerCase(Locale.ROOT).replace('_', ' ');
    boolean allowed = inUse.stream().anyMatch(settings -> allows(settings, rule));

    Map<String, Object> record = new LinkedHashMap<>();
    record.put("tables", List.copyOf(rule.tables));
    record.put("waitsFor", governor.isGate ? "gate" : "same keys");
    record.put("acrossHosts", rule.acrossHosts);
    record.put("source", rule.presumed ? "prevent" : "deadlock");
    record.put("state", allowed ? state : "switched off");
    double cost = governor.cost();
    if (cost > 0) {
      record.put("cost", Math.round(cost * 100) / 100.0);
    }
    return record;
  }

  private static boolean allows(Settings settings, Rule rule) {
    List<TableSettings> tables =
        rule.tables.stream().map(table -> Rule.settings(table, settings)).collect(toList());
    return Mode.of(settings) == Mode.ON
        && tables.stream().allMatch(TableSettings::allowsTurns)
        && (!rule.presumed || tables.stream().anyMatch(TableSettings::prevent));
  }
}
