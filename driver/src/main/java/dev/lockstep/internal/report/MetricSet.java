package dev.lockstep.internal.report;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The series of one table, or of the total. Each is made when it is first needed. */
final class MetricSet implements MetricsMXBean {
  /** Past this many values of one tag, the rest are counted as "other". */
  static final int MAX_LABELS = 40;

  private final @Nullable String table;
  private final Metrics metrics;
  private final Map<Metric, Map<String, Series>> series = new ConcurrentHashMap<>();

  MetricSet(@Nullable String table, Metrics metrics) {
    this.table = table;
    this.metrics = metrics;
  }

  void time(Metric figure, long nanos) {
    series(figure, "").time(nanos);
  }

  Series series(Metric figure, String label) {
    Series known = labelled(figure).get(label);
    if (known != null) {
      return known;
    }
    Map<String, Series> byLabel =
        series.computeIfAbsent(figure, unused -> new ConcurrentHashMap<>());
    Series fresh = new Series(figure, table, byLabel.size() < MAX_LABELS ? label : "other");
    known = byLabel.putIfAbsent(fresh.label(), fresh);
    if (known == null) {
      metrics.announce(fresh);
    }
    return known == null ? fresh : known;
  }

  void forEach(Consumer<Series> action) {
    series.values().forEach(byLabel -> byLabel.values().forEach(action));
  }

  @Override
  public long getBatchesSorted() {
    return counts(Metric.BATCHES).getOrDefault("sort", 0L);
  }

  @Override
  public long getBatchesLockedAhead() {
    return counts(Metric.BATCHES).getOrDefault("lock_ahead", 0L);
  }

  @Override
  public long getBatchesPassed() {
    return sum(Metric.PASSED);
  }

  @Override
  public Map<String, Long> getPassedByReason() {
    return counts(Metric.PASSED);
  }

  @Override
  public long getEntriesCollapsed() {
    return sum(Metric.COLLAPSED);
  }

  @Override
  public Map<String, Long> getRecipesSkipped() {
    return counts(Metric.RECIPES_SKIPPED);
  }

  @Override
  public long getDeadlocks() {
    return sum(Metric.DEADLOCKS);
  }

  @Override
  public long getDeadlocksHealed() {
    return sum(Metric.HEALED);
  }

  @Override
  public long getDeadlocksSurfaced() {
    return sum(Metric.SURFACED);
  }

  @Override
  public Map<String, Long> getSurfacedByReason() {
    return counts(Metric.SURFACED);
  }

  @Override
  public long getLockTimeouts() {
    return sum(Metric.LOCK_TIMEOUTS);
  }

  @Override
  public long getGatesClosed() {
    return sum(Metric.GATES_CLOSED);
  }

  @Override
  public long getGateWaits() {
    return sum(Metric.GATE_WAITS);
  }

  @Override
  public double getGateWaitMillis() {
    return millis(Metric.GATE_WAITS);
  }

  @Override
  public long getGateMisses() {
    return sum(Metric.GATE_MISSES);
  }

  @Override
  public long getTransactions() {
    return sum(Metric.TRANSACTIONS);
  }

  @Override
  public double getTransactionMillis() {
    return millis(Metric.TRANSACTIONS);
  }

  @Override
  public List<String> getLatestReports() {
    return metrics.latestReports(table);
  }

  private Map<String, Series> labelled(Metric figure) {
    return series.getOrDefault(figure, Map.of());
  }

  private long sum(Metric figure) {
    return labelled(figure).values().stream().mapToLong(Series::count).sum();
  }

  private double millis(Metric figure) {
    return labelled(figure).values().stream().mapToLong(Series::nanos).sum() / 1e6;
  }

  private Map<String, Long> counts(Metric figure) {
    Map<String, Long> counts = new TreeMap<>();
    labelled(figure).forEach((label, each) -> counts.put(label, each.count()));
    return counts;
  }
}
