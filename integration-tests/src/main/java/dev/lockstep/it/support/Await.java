package dev.lockstep.it.support;

import java.sql.SQLException;
import java.time.Duration;

/** Polls for a state that nothing announces. */
public final class Await {
  /** Long enough for a loaded machine; only a failing test waits it out. */
  public static final Duration PATIENCE = Duration.ofSeconds(30);

  private Await() {}

  /** A condition that may ask a server. */
  @FunctionalInterface
  public interface Condition {
    boolean holds() throws SQLException;
  }

  public static void until(String what, Condition condition) throws SQLException {
    until(what, PATIENCE, condition);
  }

  public static void until(String what, Duration limit, Condition condition) throws SQLException {
    long start = System.nanoTime();
    while (!condition.holds()) {
      if (System.nanoTime() - start > limit.toNanos()) {
        throw new AssertionError("Waited " + limit.toMillis() + " ms for " + what);
      }
      pause(Duration.ofMillis(5));
    }
  }

  static void pause(Duration duration) {
    try {
      Thread.sleep(duration.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while waiting", e);
    }
  }
}
