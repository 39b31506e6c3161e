package dev.lockstep.report;

import dev.lockstep.config.Settings;
import dev.lockstep.dialect.Dialect;
import dev.lockstep.event.Observer;
import dev.lockstep.own.OwnSql;
import java.util.function.Consumer;

/** Makes the observer of each connection, and gives access to what they all count. */
public final class Monitoring {
  private static final Ledger ledger = new Ledger();

  private Monitoring() {}

  /** Returns the observer of one connection. Sends no query. */
  public static Observer observe(OwnSql sql, Dialect dialect, Settings settings) {
    Guard.run(ledger::publish);
    return new Guard(new Watcher(sql, dialect, settings, ledger));
  }

  /** Gives the listener every series there is, and each new one. One may be given twice. */
  public static void subscribe(Consumer<Series> listener) {
    ledger.subscribe(listener);
  }

  public static void unsubscribe(Consumer<Series> listener) {
    ledger.unsubscribe(listener);
  }

  /** Unregisters the MBeans for good, so that the JVM holds nothing of this copy of Lockstep. */
  public static void shutdown() {
    Guard.run(ledger::withdraw);
  }
}
