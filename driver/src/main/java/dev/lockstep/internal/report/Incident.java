package dev.lockstep.internal.report;

import dev.lockstep.internal.log.Log;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One pattern of failure. It is looked into once, and logged once for each way that it ends, so
 * that a deadlock which was healed at first still gets its warning when it reaches the application.
 */
final class Incident {
  private static final Log log = Log.of("report");

  final @Nullable String table;
  final String title;

  private final AtomicLong times = new AtomicLong();
  private final AtomicBoolean claimed = new AtomicBoolean();
  private final Set<String> outcomes = ConcurrentHashMap.newKeySet();

  /** A repeat can end while the first of its kind is still being looked into. */
  private final Queue<Consumer<String>> unlogged = new ConcurrentLinkedQueue<>();

  private volatile @Nullable String details;

  Incident(@Nullable String table, String title) {
    this.table = table;
    this.title = title;
  }

  void count() {
    times.incrementAndGet();
  }

  long times() {
    return times.get();
  }

  /** Returns true to the one caller that must look into it and call {@link #explained}. */
  boolean claim() {
    return claimed.compareAndSet(false, true);
  }

  void explained(String text) {
    details = text;
    flush();
  }

  void ended(String outcome, boolean warning, String headline, Metrics metrics) {
    if (outcomes.add(outcome)) {
      unlogged.add(text -> write(warning, headline + text, metrics));
      flush();
    }
  }

  private void flush() {
    String text = details;
    Consumer<String> report;
    while (text != null && (report = unlogged.poll()) != null) {
      report.accept(text);
    }
  }

  private void write(boolean warning, String report, Metrics metrics) {
    metrics.reported(this, report);
    String text =
        times() == 1
            ? report
            : report + "\n  This has happened " + times() + " times; the details are of the first.";
    if (warning) {
      log.warn(text);
    } else {
      log.info(text);
    }
  }
}
