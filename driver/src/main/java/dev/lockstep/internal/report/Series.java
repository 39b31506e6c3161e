package dev.lockstep.internal.report;

import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** The running value of one figure, for one table or all, and for one value of its tag. */
public final class Series {
  private final Metric figure;
  private final @Nullable String table;
  private final String label;
  private final LongAdder count = new LongAdder();
  private final LongAdder nanos = new LongAdder();

  Series(Metric figure, @Nullable String table, String label) {
    this.figure = figure;
    this.table = table;
    this.label = label;
  }

  public Metric figure() {
    return figure;
  }

  /** Null for the total. */
  public @Nullable String table() {
    return table;
  }

  /** The value of the figure's tag; empty if it has none. */
  public String label() {
    return label;
  }

  public long count() {
    return count.sum();
  }

  public long nanos() {
    return nanos.sum();
  }

  void add(long amount) {
    count.add(amount);
  }

  void time(long duration) {
    count.increment();
    nanos.add(duration);
  }
}
