package dev.lockstep.internal.report;

import dev.lockstep.internal.cache.BoundedCache;
import dev.lockstep.internal.diagnosis.FailedCall;
import dev.lockstep.internal.log.Log;
import dev.lockstep.internal.trace.DatabaseHistory;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Remembers what has been reported of one database, so that repeats are only counted. */
final class Incidents {
  private static final Log log = Log.of("report");

  static final int MAX_PATTERNS = 50;
  static final Duration PERIOD = Duration.ofMinutes(10);

  private static final BoundedCache<String, Incidents> databases =
      new BoundedCache<>(DatabaseHistory.MAX_DATABASES);

  private final LongSupplier clock;
  private final Map<List<?>, Incident> patterns = new LinkedHashMap<>();
  private long periodBegan;
  private long unreported;

  Incidents(LongSupplier clock) {
    this.clock = clock;
  }

  static Incidents of(String server) {
    Incidents known = databases.get(server);
    return known != null ? known : databases.add(server, new Incidents(System::nanoTime));
  }

  /** A pattern is the same code failing on the same tables, whatever its exact SQL. */
  @Nullable Incident count(FailedCall failed, String what, boolean showsValues) {
    List<?> pattern =
        Arrays.asList(
            what,
            failed.table,
            failed.site,
            failed.victim.tables.stream().findFirst(),
            Set.copyOf(failed.victim.tables),
            failed.statements.stream().map(statement -> statement.kind).collect(Collectors.toSet()),
            showsValues);
    String title =
        what.toLowerCase(Locale.ROOT) + ReportText.on(failed.table) + " at " + failed.site;
    Incident incident = count(pattern, failed.table, title);
    if (incident != null) {
      incident.showsValues = showsValues;
    }
    return incident;
  }

  /** Returns the pattern's incident; null if the period has no room for another. */
  @Nullable Incident count(List<?> pattern, @Nullable String table, String title) {
    String summary = "";
    Incident incident;
    boolean filled;
    synchronized (patterns) {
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
        incident.times.incrementAndGet();
      }
      filled = incident == null && ++unreported == 1;
    }
    if (!summary.isEmpty()) {
      log.info("Counts since the last reports:" + summary);
    }
    if (filled) {
      log.warn(
          String.format(
              "Lockstep has reported %s patterns of deadlock or lock wait timeout within %s minutes."
                  + " For the rest of that time, new ones are only counted.",
              MAX_PATTERNS, PERIOD.toMinutes()));
    }
    return incident;
  }

  private String endPeriod() {
    StringBuilder summary = new StringBuilder();
    for (Incident incident : patterns.values()) {
      if (incident.times.get() > 1) {
        summary.append("\n  ").append(incident.times).append(" times: ").append(incident.title);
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
