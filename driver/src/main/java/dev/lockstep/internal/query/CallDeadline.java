package dev.lockstep.internal.query;

import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * How long one call of the application may be kept waiting. Interrupt, cancel, close and the query
 * timeout each end a wait at once.
 */
public final class CallDeadline {
  private final Thread thread = Thread.currentThread();
  private final long deadline;
  private final boolean timed;
  private volatile boolean cancelled;
  private volatile boolean closed;
  private volatile @Nullable Statement running;

  /** Starts the clock; zero seconds means no timeout, as in JDBC. */
  public CallDeadline(int timeoutSeconds) {
    timed = timeoutSeconds > 0;
    deadline = timed ? System.nanoTime() + TimeUnit.SECONDS.toNanos(timeoutSeconds) : 0;
  }

  /** Ends the wait. Returns whether that cancelled a running statement of Lockstep's. */
  public boolean cancel() throws SQLException {
    cancelled = true;
    LockSupport.unpark(thread);
    Statement statement = running;
    if (statement != null) {
      try {
        statement.cancel();
      } catch (SQLException | RuntimeException e) {
        // It may have ended and been closed meanwhile. Connector/J then fails on a null field.
        if (statement.equals(running)) {
          throw e;
        }
      }
    }
    return statement != null;
  }

  /** Ends the wait because the connection is being closed. */
  public void close() {
    closed = true;
    LockSupport.unpark(thread);
  }

  public boolean isClosed() {
    return closed;
  }

  /** Throws if the caller no longer wants to wait. An interrupt stays set. */
  public void check(String activity) throws SQLException {
    if (closed) {
      throw new SQLNonTransientConnectionException("Closed while " + activity, "08003");
    }
    if (cancelled || thread.isInterrupted()) {
      throw new SQLException(
          (cancelled ? "Cancelled" : "Interrupted") + " while " + activity, "57014");
    }
    if (nanosLeft() <= 0) {
      throw new SQLTimeoutException("The query timeout passed while " + activity, "57014");
    }
  }

  /** Throws if the call was cancelled. Like a driver, it ignores an interrupt. */
  public void checkCancelled(String activity) throws SQLException {
    if (cancelled) {
      check(activity);
    }
  }

  /** Waits at most this long; an unpark ends the wait early. */
  public void park(long nanos, String activity) throws SQLException {
    check(activity);
    LockSupport.parkNanos(this, Math.min(nanos, nanosLeft()));
    check(activity);
  }

  /** Waits this long. */
  public void sleep(long nanos, String activity) throws SQLException {
    long end = System.nanoTime() + nanos;
    for (long left = nanos; left > 0; left = end - System.nanoTime()) {
      park(left, activity);
    }
  }

  /**
   * Runs work on a statement of Lockstep's, under the cancel and what is left of the timeout.
   *
   * @param fallbackTimeout the seconds that the work may take if the call has no timeout, or zero
   */
  public <T> T watch(Statement statement, int fallbackTimeout, Work<T> work) throws SQLException {
    int seconds =
        timed
            ? (int) Math.max(1, TimeUnit.NANOSECONDS.toSeconds(nanosLeft() + 999_999_999))
            : fallbackTimeout;
    // H2 keeps one timeout for the whole connection, so it has to be put back.
    int before = seconds == 0 ? 0 : statement.getQueryTimeout();
    if (seconds != before) {
      statement.setQueryTimeout(seconds);
    }
    Statement outer = running;
    running = statement;
    try {
      checkCancelled("Lockstep prepared the statement");
      return work.run();
    } finally {
      running = outer;
      if (seconds != before && !statement.isClosed()) {
        statement.setQueryTimeout(before);
      }
    }
  }

  /** Notes that a statement which is being watched has been closed for another. */
  public void replaced(Statement old, Statement next) {
    if (old.equals(running)) {
      running = next;
    }
  }

  private long nanosLeft() {
    return timed ? deadline - System.nanoTime() : Long.MAX_VALUE;
  }

  public boolean isCancelled() {
    return cancelled;
  }

  /** Whether the query timeout, and nothing else, has ended the call's wait. */
  public boolean hasExpired() {
    return !closed && !cancelled && !thread.isInterrupted() && nanosLeft() <= 0;
  }
}
