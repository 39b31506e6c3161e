package dev.lockstep.report;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The series of one table, or of the total. Each is made when it is first needed. */
final class Figures implements FiguresMXBean {
  /** Past this many values of one tag, the rest are counted as "other". */
  static final int MAX_LABELS = 40;

  private final @Nullable String table;
  private final Ledger ledger;
  private final Map<Figure, Map<String, Series>> series = new ConcurrentHashMap<>();

  Figures(@Nullable String table, Ledger ledger) {
    this.table = table;
    this.ledger = ledger;
  }

  void time(Figure figure, long nanos) {
    series(figure, "").time(nanos);
  }

  Series series(Figure figure, String label) {
    Series known = labelled(figure).get(label);
    if (known != null) {
      return known;
    }
    Map<String, Series> byLabel =
        series.computeIfAbsent(figure, unused -> new ConcurrentHashMap<>());
    Series fresh = new Series(figure, table, byLabel.size() < MAX_LABELS ? label : "other");
    known = byLabel.putIfAbsent(fresh.label(), fresh);
    if (known == null) {
      ledger.announce(fresh);
    }
    return known == null ? fresh : known;
  }

  void forEach(Consumer<Series> action) {
    series.values().forEach(byLabel -> byLabel.values().forEach(action));
  }

  @Override
  public long getBatchesSorted() {
    return counts(Figure.BATCHES).getOrDefault("sort", 0L);
  }

  @Override
  public long getBatchesLockedAhead() {
    return counts(Figure.BATCHES).getOrDefault("lock_ahead", 0L);
  }

  @Override
  public long getBatchesPassed() {
    return sum(Figure.PASSED);
  }

  @Override
  public Map<String, Long> getPassedByReason() {
    return counts(Figure.PASSED);
  }

  @Override
  public long getEntriesCollapsed() {
    return sum(Figure.COLLAPSED);
  }

  @Override
  public Map<String, Long> getRecipesSkipped() {
    return counts(Figure.RECIPES_SKIPPED);
  }

  @Override
  public long getDeadlocks() {
    return sum(Figure.DEADLOCKS);
  }

  @Override
  public long getDeadlocksHealed() {
    return sum(Figure.HEALED);
  }

  @Override
  public long getDeadlocksSurfaced() {
    return sum(Figure.SURFACED);
  }

  @Override
  public Map<String, Long> getSurfacedByReason() {
    return counts(Figure.SURFACED);
  }

  @Override
  public long getLockTimeouts() {
    return sum(Figure.LOCK_TIMEOUTS);
  }

  @Override
  public long getGatesClosed() {
    return sum(Figure.GATES_CLOSED);
  }

  @Override
  public long getGateWaits() {
    return sum(Figure.GATE_WAITS);
  }

  @Override
  public double getGateWaitMillis() {
    return millis(Figure.GATE_WAITS);
  }

  @Override
  public long getGateMisses() {
    return sum(Figure.GATE_MISSES);
  }

  @Override
  public long getTransactions() {
    return sum(Figure.TRANSACTIONS);
  }

  @Override
  public double getTransactionMillis() {
    return millis(Figure.TRANSACTIONS);
  }

  @Override
  public List<String> getLatestReports() {
    return ledger.latestReports(table);
  }

  private Map<String, Series> labelled(Figure figure) {
    return series.getOrDefault(figure, Map.of());
  }

  private long sum(Figure figure) {
    return labelled(figure).values().stream().mapToLong(Series::count).sum();
  }

  private double millis(Figure figure) {
    return labelled(figure).values().stream().mapToLong(Series::nanos).sum() / 1e6;
  }

  private Map<String, Long> counts(Figure figure) {
    Map<String, Long> counts = new TreeMap<>();
    labelled(figure).forEach((label, each) -> counts.put(label, each.count()));
    return counts;
  }
}
