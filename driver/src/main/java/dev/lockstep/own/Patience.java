package dev.lockstep.own;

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
public final class Patience {
  private final Thread thread = Thread.currentThread();
  private final long deadline;
  private final boolean timed;
  private volatile boolean cancelled;
  private volatile boolean closed;
  private volatile @Nullable Statement running;

  /** Starts the clock; zero seconds means no timeout, as in JDBC. */
  public Patience(int timeoutSeconds) {
    timed = timeoutSeconds > 0;
    deadline = timed ? System.nanoTime() + TimeUnit.SECONDS.toNanos(timeoutSeconds) : 0;
  }

  /** Ends the wait, and cancels any statement that Lockstep is running for the call. */
  public void cancel() throws SQLException {
    cancelled = true;
    LockSupport.unpark(thread);
    Statement statement = running;
    if (statement != null) {
      try {
        statement.cancel();
      } catch (SQLException e) {
        if (!statement.isClosed()) {
          throw e;
        }
      }
    }
  }

  /** Ends the wait because the connection or the statement is being closed. */
  public void close() {
    closed = true;
    LockSupport.unpark(thread);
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

  /** Runs work on a statement of Lockstep's, under what is left of the timeout and the cancel. */
  public <T extends @Nullable Object> T watch(Statement statement, Work<T> work)
      throws SQLException {
    if (timed) {
      statement.setQueryTimeout(
          (int) Math.max(1, TimeUnit.NANOSECONDS.toSeconds(nanosLeft() + 999_999_999)));
    }
    Statement outer = running;
    running = statement;
    try {
      if (cancelled) {
        check("Lockstep prepared the statement");
      }
      return work.run();
    } finally {
      running = outer;
    }
  }

  private long nanosLeft() {
    return timed ? deadline - System.nanoTime() : Long.MAX_VALUE;
  }
}
