package dev.lockstep.internal.report;

import dev.lockstep.internal.log.Faults;
import dev.lockstep.internal.log.Log;
import dev.lockstep.internal.metrics.Metrics;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One pattern of failure. It is diagnosed once, and logged once for each way that it ends, so that
 * a deadlock which was replayed at first still gets its warning when it reaches the application.
 */
final class Incident {
  private static final Log log = Log.of("report");

  final String title;
  final AtomicLong times = new AtomicLong();

  /** The report below its headline. A repeat can end before the first has been diagnosed. */
  private final CompletableFuture<String> details = new CompletableFuture<>();

  /** Whether the details may quote values, and so are for the log alone. */
  volatile boolean showsValues;

  private final @Nullable String table;
  private final AtomicBoolean claimed = new AtomicBoolean();
  private final Set<String> outcomes = ConcurrentHashMap.newKeySet();

  Incident(@Nullable String table, String title) {
    this.table = table;
    this.title = title;
  }

  /** Takes the details from its first caller. */
  void explainOnce(Supplier<String> explanation) {
    if (claimed.compareAndSet(false, true)) {
      Faults.guard(() -> details.complete(explanation.get()));
      // After a fault the headline is still worth logging.
      details.complete("");
    }
  }

  /** Logs a new outcome: now, or on the thread that completes the details. */
  @SuppressWarnings("FutureReturnValueIgnored") // The guard reports any failure.
  void ended(String outcome, boolean warning, String headline) {
    if (outcomes.add(outcome)) {
      details.thenAccept(text -> Faults.guard(() -> write(warning, headline, text)));
    }
  }

  private void write(boolean warning, String headline, String text) {
    String report = headline + text;
    String shown =
        showsValues
            ? headline + "\n  With lockstep.log-values, the rest is only in the log."
            : report;
    Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    Metrics.SHARED.addReport(table, () -> now + " (count " + times + ") " + shown);
    String repeats = "\n  This has happened " + times + " times; the details are of the first.";
    Consumer<String> logger = warning ? log::warn : log::info;
    logger.accept(times.get() == 1 ? report : report + repeats);
  }
}
