package dev.lockstep.internal.report;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.transaction.Listener;
import java.util.function.Consumer;

/** Makes the observer of each connection, and gives access to what they all count. */
public final class Monitoring {
  private static final Metrics metrics = new Metrics();

  private Monitoring() {}

  /** Returns the observer of one connection. Sends no query. */
  public static Listener observe(QueryRunner sql, Dialect dialect, Settings settings) {
    GuardedListener.run(metrics::publish);
    return new GuardedListener(new Reporter(sql, dialect, settings, metrics));
  }

  /** Gives the listener every series there is, and each new one. One may be given twice. */
  public static void subscribe(Consumer<Series> listener) {
    metrics.subscribe(listener);
  }

  public static void unsubscribe(Consumer<Series> listener) {
    metrics.unsubscribe(listener);
  }

  /** Unregisters the MBeans for good, so that the JVM holds nothing of this copy of Lockstep. */
  public static void shutdown() {
    GuardedListener.run(metrics::withdraw);
  }
}
