package dev.lockstep.internal.metrics;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The counters of one table, or of the total. Each is made when it is first needed. */
final class CounterSet {
  /** Past this many values of one tag, the rest are counted as "other". */
  static final int MAX_LABELS = 40;

  private final @Nullable String table;
  private final Metrics metrics;
  private final Map<Metric, Map<String, Counter>> counters = new ConcurrentHashMap<>();

  CounterSet(@Nullable String table, Metrics metrics) {
    this.table = table;
    this.metrics = metrics;
  }

  Counter counter(Metric metric, String label) {
    Counter known = counters.getOrDefault(metric, Map.of()).get(label);
    if (known != null) {
      return known;
    }
    Map<String, Counter> byLabel =
        counters.computeIfAbsent(metric, unused -> new ConcurrentHashMap<>());
    Counter fresh = new Counter(metric, table, byLabel.size() < MAX_LABELS ? label : "other");
    known = byLabel.putIfAbsent(fresh.label, fresh);
    if (known == null) {
      metrics.announce(fresh);
    }
    return known == null ? fresh : known;
  }

  Stream<Counter> of(Metric metric) {
    return counters.getOrDefault(metric, Map.of()).values().stream();
  }

  void forEach(Consumer<Counter> action) {
    counters.values().forEach(byLabel -> byLabel.values().forEach(action));
  }

  List<String> latestReports() {
    return metrics.latestReports(table);
  }
}
