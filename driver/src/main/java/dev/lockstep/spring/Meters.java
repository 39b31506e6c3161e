package dev.lockstep.spring;

import dev.lockstep.internal.report.Metric;
import dev.lockstep.internal.report.Monitoring;
import dev.lockstep.internal.report.Series;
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
 * Shows each of Lockstep's series as a meter. Those of a table have names of their own, so that no
 * sum over a name counts anything twice.
 */
final class Meters implements MeterBinder {
  private final List<Consumer<Series>> listeners = new CopyOnWriteArrayList<>();

  @Override
  public void bindTo(MeterRegistry registry) {
    Set<Series> bound = ConcurrentHashMap.newKeySet();
    Consumer<Series> listener =
        series -> {
          if (bound.add(series)) {
            register(series, registry);
          }
        };
    listeners.add(listener);
    Monitoring.subscribe(listener);
  }

  /** Lets go of the registries, since Lockstep may outlive their context. */
  void close() {
    listeners.forEach(Monitoring::unsubscribe);
    listeners.clear();
  }

  private static void register(Series series, MeterRegistry registry) {
    Metric figure = series.figure();
    String table = series.table();
    String name = (table == null ? "lockstep." : "lockstep.table.") + figure.key();
    Tags tags = table == null ? Tags.empty() : Tags.of("table", table);
    if (!figure.tag().isEmpty()) {
      tags = tags.and(figure.tag(), series.label());
    }
    if (figure.kind() == Metric.Kind.TIME) {
      FunctionTimer.builder(name, series, Series::count, Series::nanos, TimeUnit.NANOSECONDS)
          .tags(tags)
          .description(figure.description())
          .register(registry);
    } else if (figure.kind() == Metric.Kind.LEVEL) {
      Gauge.builder(name, series, Series::count)
          .tags(tags)
          .description(figure.description())
          .register(registry);
    } else {
      FunctionCounter.builder(name, series, Series::count)
          .tags(tags)
          .description(figure.description())
          .register(registry);
    }
  }
}
