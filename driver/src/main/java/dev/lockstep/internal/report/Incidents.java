package dev.lockstep.internal.report;

import dev.lockstep.internal.log.Log;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Tells one database's new patterns of failure from its repeats, a period at a time. */
final class Incidents {
  private static final Log log = Log.of("report");

  static final int MAX_PATTERNS = 50;
  static final Duration PERIOD = Duration.ofMinutes(10);

  private final LongSupplier clock;
  private final ReentrantLock lock = new ReentrantLock();
  private final Map<List<?>, Incident> patterns = new LinkedHashMap<>();
  private long periodBegan;
  private long unreported;

  Incidents(LongSupplier clock) {
    this.clock = clock;
  }

  /** A pattern is the same code failing on the same tables, whatever its exact SQL. */
  @Nullable Incident count(Loss loss, String what, boolean showsValues) {
    String table = loss.table();
    List<?> pattern =
        Arrays.asList(
            what,
            table,
            loss.site,
            loss.victim.gateway(),
            Set.copyOf(loss.victim.tables),
            loss.statements.stream().map(statement -> statement.kind).collect(Collectors.toSet()),
            showsValues);
    return count(pattern, table, what + ReportText.on(table) + " at " + loss.site);
  }

  /** Returns the pattern's incident; null if the period has no room for another. */
  @Nullable Incident count(List<?> pattern, @Nullable String table, String title) {
    String summary = "";
    Incident incident;
    boolean filled;
    lock.lock();
    try {
      long now = clock.getAsLong();
      if (patterns.isEmpty() || now - periodBegan >= PERIOD.toNanos()) {
        summary = endPeriod();
        periodBegan = now;
      }
      incident =
          patterns.size() < MAX_PATTERNS
              ? patterns.computeIfAbsent(pattern, unused -> new Incident(table, title))
              : patterns.get(pattern);
      if (incident != null) {
        incident.count();
      }
      filled = incident == null && ++unreported == 1;
    } finally {
      lock.unlock();
    }
    if (!summary.isEmpty()) {
      log.info("Counts since the last reports:" + summary);
    }
    if (filled) {
      log.warn(
          "Lockstep has reported "
              + MAX_PATTERNS
              + " patterns of deadlock or lock wait timeout within "
              + PERIOD.toMinutes()
              + " minutes. For the rest of that time, new ones are only counted.");
    }
    return incident;
  }

  private String endPeriod() {
    StringBuilder summary = new StringBuilder();
    for (Incident incident : patterns.values()) {
      if (incident.times() > 1) {
        summary.append("\n  ").append(incident.times()).append(" times: ").append(incident.title);
      }
    }
    if (unreported > 0) {
      summary.append("\n  ").append(unreported).append(" of other patterns");
    }
    patterns.clear();
    unreported = 0;
    return summary.toString();
  }
}
