package dev.lockstep.spring;

import dev.lockstep.internal.metrics.Counter;
import dev.lockstep.internal.metrics.Metric;
import dev.lockstep.internal.metrics.Metrics;
import dev.lockstep.internal.view.Mode;
import dev.lockstep.internal.view.Status;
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
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.DefaultSingletonBeanRegistry;

/**
 * Shows each of Lockstep's counters and gauges as a meter. Those of a table have names of their
 * own, so that no sum over a name counts anything twice.
 */
final class Meters implements MeterBinder {
  private static final String BEAN = "lockstepMeters";

  private final List<Consumer<Counter>> listeners = new CopyOnWriteArrayList<>();

  /** Adds the bean that Boot binds to each of its meter registries. */
  static void addTo(ConfigurableListableBeanFactory beans) {
    if (!beans.containsLocalBean(BEAN) && beans instanceof DefaultSingletonBeanRegistry) {
      Meters meters = new Meters();
      beans.registerSingleton(BEAN, meters);
      ((DefaultSingletonBeanRegistry) beans).registerDisposableBean(BEAN, meters::close);
    }
  }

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

    Gauge.builder("lockstep.config.bad", Status::badConfigGauge)
        .description("1 while the file that lockstep.config names has a mistake or is missing")
        .register(registry);
    for (Mode mode : Mode.values()) {
      Gauge.builder("lockstep.mode", () -> Status.modeGauge(mode))
          .tag("mode", mode.label())
          .description("1 while a data source runs in this mode")
          .register(registry);
    }
  }

  /** Lets go of the registries, since Lockstep may outlive their context. */
  private void close() {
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
    String about = metric.description;
    if (metric.kind == Metric.Kind.TIME) {
      FunctionTimer.builder(name, counter, Counter::count, Counter::nanos, TimeUnit.NANOSECONDS)
          .tags(tags)
          .description(about)
          .register(registry);
    } else if (metric.kind == Metric.Kind.LEVEL) {
      Gauge.builder(name, counter, Counter::count).tags(tags).description(about).register(registry);
    } else {
      FunctionCounter.builder(name, counter, Counter::count)
          .tags(tags)
          .description(about)
          .register(registry);
    }
  }
}
