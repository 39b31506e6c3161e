package dev.lockstep.internal.report;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.diagnosis.Participant;
import dev.lockstep.internal.trace.PathId;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a user can set about a deadlock. The lines are what Lockstep learns by itself, so those of
 * different deadlocks and hosts never conflict.
 */
final class Advice {
  private final Settings settings;

  Advice(Settings settings) {
    this.settings = settings;
  }

  /** The victim's tables on which {@code prevent} could help. */
  static List<String> tablesToPrevent(Participant victim) {
    List<String> tables = new ArrayList<>(victim.tables);
    // Code that only inserts takes no turn until it has lost a deadlock itself.
    tables.removeIf(victim::onlyInserts);
    return tables;
  }

  /** The {@code @Transactional} method that {@code rerun} could take; or nothing. */
  String methodToRerun(@Nullable PathId path) {
    String method = path == null ? "" : path.runningMethod();
    return settings.rerun().stream().anyMatch(pattern -> pattern.matches(method)) ? "" : method;
  }
}
