package dev.lockstep.internal.metrics;

import dev.lockstep.internal.log.Faults;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import javax.management.MBeanServerFactory;
import org.jspecify.annotations.Nullable;

/** All the counters and the latest reports. A table past the bounds counts only in the total. */
public final class Metrics {
  /** Those of this copy of Lockstep. */
  public static final Metrics SHARED = new Metrics();

  static final int MAX_TABLES = 200;

  /** The room beyond {@link #MAX_TABLES} is kept for metrics that are not routine. */
  static final int MAX_WITH_TROUBLED = 300;

  static final int MAX_REPORTS = 20;

  /** Published with the counters. */
  public final Switch mainSwitch = new Switch();

  public final Suspects suspects = new Suspects();

  private static final long LONGEST_DEFERRAL = TimeUnit.SECONDS.toNanos(5);

  final CounterSet total = new CounterSet(null, this);
  private final Map<String, CounterSet> tables = new ConcurrentHashMap<>();
  private final List<Consumer<Counter>> listeners = new CopyOnWriteArrayList<>();

  /** Each report's table and text, newest first. */
  private final Deque<Map.Entry<@Nullable String, Supplier<String>>> reports = new ArrayDeque<>();

  /** Made on first use, inside the guard: a trimmed JVM may have no JMX. */
  private @Nullable MBeans beans;

  /** By type, the MBeans of other packages. */
  private final Map<String, Supplier<ReadOnlyBean>> otherBeans = new HashMap<>();

  private final ReentrantLock beansLock = new ReentrantLock();
  private volatile boolean published;

  /** Whether the MBeans have been put off, and since when. */
  private volatile boolean deferred;

  private volatile long deferredAt;
  private volatile boolean batched;

  public Metrics() {
    // A monitor that has never seen a counter at zero would miss its first step.
    for (Metric metric : Metric.values()) {
      if (metric.tag.isEmpty()) {
        total.counter(metric, "");
      }
    }
    // Alerts watch this one, so it starts with its commonest reason.
    total.counter(Metric.SURFACED, "result_differed");
  }

  /**
   * Adds to the total and to the table. For a timed metric the amount is one event's nanoseconds.
   */
  public void add(Metric metric, @Nullable String table, String label, long amount) {
    if (deferred) {
      // A batch holds locks, so its MBeans wait for the end of its transaction.
      if (metric == Metric.BATCHES) {
        batched = true;
      }
      if (!metric.isRoutine() || (batched && metric == Metric.TRANSACTIONS)) {
        publishDeferred();
      }
    }
    total.counter(metric, label).add(amount);
    if (table != null) {
      addToTable(metric, table, label, amount);
    }
  }

  /**
   * Notes a new connection. Starting JMX costs more than the rest of a first connection, so unless
   * it is running the MBeans wait for a second one, which a pool opens in the background, or for
   * something worth watching.
   */
  public void connected() {
    if (!published) {
      withBeans(
          () -> {
            boolean second = deferred;
            deferredAt = System.nanoTime();
            deferred = true;
            if (second || !MBeanServerFactory.findMBeanServer(null).isEmpty()) {
              publishDeferred();
            }
          });
    }
  }

  /** Notes that a transaction begins, so that a program with one connection gets its MBeans too. */
  public void inUse(long now) {
    if (deferred && now - deferredAt > LONGEST_DEFERRAL) {
      publishDeferred();
    }
  }

  private void publishDeferred() {
    deferred = false;
    publish();
    withBeans(
        () -> {
          if (beans != null) {
            tables.forEach(beans::addTable);
          }
        });
  }

  /** Leaves the total alone, for an event that counts under several tables. */
  public void addToTable(Metric metric, String table, String label, long amount) {
    CounterSet counters = tables.get(table);
    if (counters == null && tables.size() < (metric.isRoutine() ? MAX_TABLES : MAX_WITH_TROUBLED)) {
      CounterSet fresh = new CounterSet(table, this);
      if (tables.putIfAbsent(table, fresh) == null) {
        withBeans(
            () -> {
              if (beans != null) {
                beans.addTable(table, fresh);
              }
            });
      }
      counters = tables.get(table);
    }
    if (counters != null) {
      counters.counter(metric, label).add(amount);
    }
  }

  /** The text is asked for at each reading, since it holds a count of repeats. */
  public void addReport(@Nullable String table, Supplier<String> text) {
    synchronized (reports) {
      reports.addFirst(new AbstractMap.SimpleImmutableEntry<>(table, text));
      if (reports.size() > MAX_REPORTS) {
        reports.removeLast();
      }
    }
  }

  /** Newest first; those of every table if none is given. */
  public List<String> latestReports(@Nullable String table) {
    synchronized (reports) {
      return reports.stream()
          .filter(report -> table == null || table.equals(report.getKey()))
          .map(report -> report.getValue().get())
          .collect(Collectors.toList());
    }
  }

  /** Gives the listener every counter there is, and each new one. One may be given twice. */
  public void subscribe(Consumer<Counter> listener) {
    listeners.add(listener);
    total.forEach(listener);
    tables.values().forEach(counters -> counters.forEach(listener));
  }

  public void unsubscribe(Consumer<Counter> listener) {
    listeners.remove(listener);
  }

  void announce(Counter counter) {
    listeners.forEach(listener -> Faults.guard(() -> listener.accept(counter)));
  }

  /** Registers the MBeans of the total and the switch, the first time that it is called. */
  public void publish() {
    if (!published) {
      withBeans(
          () -> {
            if (!published) {
              published = true;
              MBeans fresh = new MBeans(total, mainSwitch);
              beans = fresh;
              otherBeans.forEach((type, bean) -> fresh.add(type, bean.get()));
            }
          });
    }
  }

  /** Registers one more MBean with the others, or at once if they are there. */
  public void addBean(String type, Supplier<ReadOnlyBean> bean) {
    withBeans(
        () -> {
          otherBeans.put(type, bean);
          if (beans != null) {
            beans.add(type, bean.get());
          }
        });
  }

  /** Unregisters every MBean for good, so that the JVM holds nothing of this copy of Lockstep. */
  public void withdraw() {
    withBeans(
        () -> {
          MBeans registered = beans;
          published = true;
          beans = null;
          if (registered != null) {
            registered.unregister();
          }
        });
  }

  private void withBeans(Runnable action) {
    beansLock.lock();
    try {
      Faults.guard(action);
    } finally {
      beansLock.unlock();
    }
  }
}
