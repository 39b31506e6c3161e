package dev.lockstep.spring;

import dev.lockstep.internal.metrics.Counter;
import dev.lockstep.internal.metrics.Metric;
import dev.lockstep.internal.metrics.Metrics;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Shows each of Lockstep's counters as a meter. Those of a table have names of their own, so that
 * no sum over a name counts anything twice.
 */
final class Meters implements MeterBinder {
  private final List<Consumer<Counter>> listeners = new CopyOnWriteArrayList<>();

  @Override
  public void bindTo(MeterRegistry registry) {
    Set<Counter> bound = ConcurrentHashMap.newKeySet();
    Consumer<Counter> listener =
        counter -> {
          if (bound.add(counter)) {
            register(counter, registry);
          }
        };
    listeners.add(listener);
    Metrics.SHARED.subscribe(listener);
  }

  /** Lets go of the registries, since Lockstep may outlive their context. */
  void close() {
    listeners.forEach(Metrics.SHARED::unsubscribe);
    listeners.clear();
  }

  private static void register(Counter counter, MeterRegistry registry) {
    Metric metric = counter.metric;
    String table = counter.table;
    String name = (table == null ? "lockstep." : "lockstep.table.") + metric.key;
    Tags tags = table == null ? Tags.empty() : Tags.of("table", table);
    if (!metric.tag.isEmpty()) {
      tags = tags.and(metric.tag, counter.label);
    }
    if (metric.kind == Metric.Kind.TIME) {
      FunctionTimer.builder(name, counter, Counter::count, Counter::nanos, TimeUnit.NANOSECONDS)
          .tags(tags)
          .description(metric.description)
          .register(registry);
    } else if (metric.kind == Metric.Kind.LEVEL) {
      Gauge.builder(name, counter, Counter::count)
          .tags(tags)
          .description(metric.description)
          .register(registry);
    } else {
      FunctionCounter.builder(name, counter, Counter::count)
          .tags(tags)
          .description(metric.description)
          .register(registry);
    }
  }
}
