package dev.lockstep.internal.report;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** All the figures and the latest reports. A table past the bounds counts only in the total. */
final class Metrics {
  static final int MAX_TABLES = 200;

  /** The room beyond {@link #MAX_TABLES} is kept for tables that deadlock or need care. */
  static final int MAX_WITH_TROUBLED = 300;

  static final int MAX_REPORTS = 20;

  private static final class Report {
    final Instant time = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    final Incident incident;
    final String text;

    Report(Incident incident, String text) {
      this.incident = incident;
      this.text = text;
    }
  }

  private final List<Consumer<Series>> listeners = new CopyOnWriteArrayList<>();
  private final Map<String, MetricSet> tables = new ConcurrentHashMap<>();
  private final Deque<Report> reports = new ArrayDeque<>();
  private final MetricSet total = new MetricSet(null, this);

  /** Made on first use, inside the guard: a trimmed JVM may have no JMX. */
  private @Nullable MBeans beans;

  private final ReentrantLock beansLock = new ReentrantLock();
  private volatile boolean published;

  Metrics() {
    // A monitor that has never seen a counter at zero would miss its first step.
    for (Metric figure : Metric.values()) {
      if (figure.tag().isEmpty()) {
        total.series(figure, "");
      }
    }
  }

  MetricSet total() {
    return total;
  }

  @Nullable MetricSet table(String name) {
    return table(name, MAX_TABLES);
  }

  @Nullable MetricSet troubledTable(String name) {
    return table(name, MAX_WITH_TROUBLED);
  }

  private @Nullable MetricSet table(String name, int room) {
    MetricSet known = tables.get(name);
    if (known != null || tables.size() >= room) {
      return known;
    }
    MetricSet fresh = new MetricSet(name, this);
    known = tables.putIfAbsent(name, fresh);
    if (known == null) {
      GuardedListener.run(() -> withBeans(registered -> registered.addTable(name, fresh)));
    }
    return known == null ? fresh : known;
  }

  void add(String table, Metric figure, String label, long amount) {
    add(table(table), figure, label, amount);
  }

  void addTrouble(@Nullable String table, Metric figure, String label) {
    add(table == null ? null : troubledTable(table), figure, label, 1);
  }

  private void add(@Nullable MetricSet table, Metric figure, String label, long amount) {
    total.series(figure, label).add(amount);
    if (table != null) {
      table.series(figure, label).add(amount);
    }
  }

  void reported(Incident incident, String text) {
    synchronized (reports) {
      reports.addFirst(new Report(incident, text));
      if (reports.size() > MAX_REPORTS) {
        reports.removeLast();
      }
    }
  }

  List<String> latestReports(@Nullable String table) {
    synchronized (reports) {
      return reports.stream()
          .filter(report -> table == null || table.equals(report.incident.table))
          .map(report -> report.time + " (count " + report.incident.times() + ") " + report.text)
          .collect(Collectors.toList());
    }
  }

  void subscribe(Consumer<Series> listener) {
    listeners.add(listener);
    total.forEach(listener);
    tables.values().forEach(figures -> figures.forEach(listener));
  }

  void unsubscribe(Consumer<Series> listener) {
    listeners.remove(listener);
  }

  void announce(Series series) {
    listeners.forEach(listener -> GuardedListener.run(() -> listener.accept(series)));
  }

  /** Registers the MBean of the total, the first time that it is called. */
  void publish() {
    if (published) {
      return;
    }
    beansLock.lock();
    try {
      if (!published) {
        beans = new MBeans(total);
      }
    } finally {
      published = true;
      beansLock.unlock();
    }
  }

  /** Unregisters every MBean, and registers none from now on. */
  void withdraw() {
    beansLock.lock();
    try {
      published = true;
      withBeans(MBeans::unregister);
    } finally {
      beans = null;
      beansLock.unlock();
    }
  }

  private void withBeans(Consumer<MBeans> action) {
    beansLock.lock();
    try {
      if (beans != null) {
        action.accept(beans);
      }
    } finally {
      beansLock.unlock();
    }
  }
}
