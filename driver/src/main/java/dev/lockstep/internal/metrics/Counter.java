package dev.lockstep.internal.metrics;

import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** The running value of one metric, for one table or all, and for one value of its tag. */
public final class Counter {
  public final Metric metric;

  /** Null for the total. */
  public final @Nullable String table;

  /** The value of the metric's tag; empty if it has none. */
  public final String label;

  private final LongAdder count = new LongAdder();
  private final LongAdder nanos = new LongAdder();

  Counter(Metric metric, @Nullable String table, String label) {
    this.metric = metric;
    this.table = table;
    this.label = label;
  }

  public long count() {
    return count.sum();
  }

  public long nanos() {
    return nanos.sum();
  }

  void add(long amount) {
    if (metric.kind == Metric.Kind.TIME) {
      count.increment();
      nanos.add(amount);
    } else {
      count.add(amount);
    }
  }
}
