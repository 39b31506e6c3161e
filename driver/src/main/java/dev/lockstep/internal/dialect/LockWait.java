package dev.lockstep.internal.dialect;

import dev.lockstep.internal.query.CallDeadline;
import java.sql.SQLException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** One bounded wait for an advisory lock. */
public final class LockWait {
  private static final String ACTIVITY = "waiting for an advisory lock";
  private static final long SHORTEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(1);
  private static final long LONGEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(20);

  private final CallDeadline deadline;
  private final long start = System.nanoTime();
  private final long nanos;

  public LockWait(CallDeadline deadline, long nanos) {
    this.deadline = deadline;
    this.nanos = nanos;
  }

  public long nanosLeft() {
    return Math.max(0, nanos - (System.nanoTime() - start));
  }

  /** Returns whether time is left, and throws if the caller no longer wants to wait. */
  public boolean goesOn() throws SQLException {
    if (nanosLeft() == 0) {
      return false;
    }
    deadline.check(ACTIVITY);
    return true;
  }

  /**
   * Sleeps before the next poll, for a tenth of the time waited so far. The length is jittered, or
   * polls could keep step with a busy holder and always miss.
   *
   * @return false if no time was left
   */
  public boolean pause() throws SQLException {
    if (!goesOn()) {
      return false;
    }
    long pause = Math.max(SHORTEST_PAUSE, Math.min(LONGEST_PAUSE, (nanos - nanosLeft()) / 10));
    long jittered = ThreadLocalRandom.current().nextLong(pause / 2, pause);
    deadline.sleep(Math.min(jittered, nanosLeft()), ACTIVITY);
    return true;
  }
}
