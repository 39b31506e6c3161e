package dev.lockstep.internal.report;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.config.Suggestions;
import dev.lockstep.internal.config.TableSettings;
import dev.lockstep.internal.diagnosis.Participant;
import dev.lockstep.internal.trace.PathId;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a user can set about a deadlock. The lines are what Lockstep learns by itself, so those of
 * different deadlocks and hosts never conflict.
 */
final class Advice {
  /** What a setting accepts as the name of a table. */
  private static final Pattern NAME =
      Pattern.compile("(?!\\s)[^.,()\\[\\]`'\"*<>\\p{Cntrl}]+(?<!\\s)");

  private final Settings settings;

  Advice(Settings settings) {
    this.settings = settings;
  }

  /** A line for each of the victim's tables that lacks {@code prevent}, and would obey it. */
  List<String> preventLines(Participant victim) {
    List<String> tables = new ArrayList<>(victim.tables);
    // Code that only inserts takes no turn until it has lost a deadlock itself.
    tables.removeIf(victim::onlyInserts);
    return tables.stream()
        .filter(table -> NAME.matcher(table).matches() && wouldObey(settings.table(null, table)))
        .map(table -> Suggestions.line(table, "prevent", "true"))
        .collect(Collectors.toList());
  }

  /** The {@code @Transactional} method that {@code rerun} could take; or nothing. */
  String methodToRerun(@Nullable PathId path) {
    String method = path == null ? "" : path.runningMethod();
    return settings.rerun().stream().anyMatch(pattern -> pattern.matches(method)) ? "" : method;
  }

  private static boolean wouldObey(TableSettings table) {
    return table.allowsTurns() && !table.prevent() && table.gate().name() == null;
  }
}
