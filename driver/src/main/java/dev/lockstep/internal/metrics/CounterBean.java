package dev.lockstep.internal.metrics;

import java.util.Comparator;
import java.util.Map;
import java.util.function.Predicate;
import javax.management.Descriptor;
import javax.management.ImmutableDescriptor;
import javax.management.openmbean.ArrayType;
import javax.management.openmbean.CompositeDataSupport;
import javax.management.openmbean.CompositeType;
import javax.management.openmbean.OpenDataException;
import javax.management.openmbean.OpenType;
import javax.management.openmbean.SimpleType;
import javax.management.openmbean.TabularData;
import javax.management.openmbean.TabularDataSupport;
import javax.management.openmbean.TabularType;

/** Shows a set of counters as an MXBean would. */
final class CounterBean extends ReadOnlyBean {
  private static final String MAP = "java.util.Map<java.lang.String, java.lang.Long>";
  private static final String[] ROW = {"key", "value"};

  private final CounterSet counters;

  CounterBean(CounterSet counters) throws OpenDataException {
    super("Lockstep's metrics", new ImmutableDescriptor("mxbean=true", "immutableInfo=true"));
    this.counters = counters;
    count(
        "BatchesSorted", Metric.BATCHES, tactic -> tactic.equals("sort") || tactic.equals("fuse"));
    count("BatchesLockedAhead", Metric.BATCHES, "lock_ahead"::equals);
    count("BatchesPassed", Metric.PASSED);
    byLabel("PassedByReason", Metric.PASSED);
    count("BatchesFused", Metric.FUSED);
    count("EntriesCollapsed", Metric.COLLAPSED);
    byLabel("RecipesSkipped", Metric.RECIPES_SKIPPED);
    count("Deadlocks", Metric.DEADLOCKS);
    count("DeadlocksHealed", Metric.HEALED);
    count("DeadlocksRerun", Metric.RERUN);
    count("DeadlocksSurfaced", Metric.SURFACED);
    byLabel("SurfacedByReason", Metric.SURFACED);
    byLabel("ObservedByOutcome", Metric.OBSERVED);
    count("SerializationFailures", Metric.SERIALIZATION_FAILURES);
    count("SerializationFailuresHealed", Metric.SERIALIZATION_HEALED);
    count("SerializationFailuresRerun", Metric.SERIALIZATION_RERUN);
    count("SerializationFailuresSurfaced", Metric.SERIALIZATION_SURFACED);
    count("LockTimeouts", Metric.LOCK_TIMEOUTS);
    byLabel("CuresLearned", Metric.LEARNED);
    byLabel("CuresApplied", Metric.CURES);
    count("GatesClosed", Metric.GATES_CLOSED);
    count("GateWaits", Metric.GATE_WAITS);
    millis("GateWaitMillis", Metric.GATE_WAITS);
    count("GateMisses", Metric.GATE_MISSES);
    count("Transactions", Metric.TRANSACTIONS);
    millis("TransactionMillis", Metric.TRANSACTIONS);
    Getter reports = () -> counters.latestReports().toArray(new String[0]);
    add(
        "LatestReports",
        "java.util.List<java.lang.String>",
        ArrayType.getArrayType(SimpleType.STRING),
        reports);
  }

  private void count(String name, Metric metric) {
    count(name, metric, label -> true);
  }

  private void count(String name, Metric metric, Predicate<String> labels) {
    Getter sum =
        () ->
            counters
                .of(metric)
                .filter(each -> labels.test(each.label))
                .mapToLong(Counter::count)
                .sum();
    add(name, "long", SimpleType.LONG, sum);
  }

  private void millis(String name, Metric metric) {
    Getter sum = () -> counters.of(metric).mapToLong(Counter::nanos).sum() / 1e6;
    add(name, "double", SimpleType.DOUBLE, sum);
  }

  private void byLabel(String name, Metric metric) throws OpenDataException {
    OpenType<?>[] columns = {SimpleType.STRING, SimpleType.LONG};
    CompositeType row = new CompositeType(MAP, MAP, ROW, ROW, columns);
    TabularType type = new TabularType(MAP, MAP, row, new String[] {"key"});
    Getter rows =
        () -> {
          TabularData table = new TabularDataSupport(type);
          for (Counter each :
              counters
                  .of(metric)
                  .sorted(Comparator.comparing(counter -> counter.label))
                  .toArray(Counter[]::new)) {
            table.put(new CompositeDataSupport(row, ROW, new Object[] {each.label, each.count()}));
          }
          return table;
        };
    add(name, MAP, type, rows);
  }

  private void add(String name, String javaType, OpenType<?> open, Getter getter) {
    Descriptor types = new ImmutableDescriptor(Map.of("openType", open, "originalType", javaType));
    String type = open instanceof SimpleType ? javaType : open.getClassName();
    attribute(name, type, types, getter);
  }
}
