package dev.lockstep.internal.order;

import dev.lockstep.internal.dialect.DdlWatches;
import dev.lockstep.internal.schema.Undo;

/**
 * One of a session's {@link DdlWatches}, and what was read of its table after it had started. That
 * holds for as long as the watch passes its checks. Times are those of {@link System#nanoTime}.
 */
final class Watch {
  /** A watch that fails sooner has cost more than it saved. */
  private static final int PASSES_THAT_PAY = 4;

  final String name;

  /** Whether the server has it, as far as is known. */
  boolean running;

  /** What {@link FusedTable#read} last found. */
  Undo undo = Undo.INCOMPLETE;

  long lastUse;
  long passes;

  private long expiry;

  Watch(String name, long now) {
    this.name = name;
    expiry = now;
  }

  boolean isIdle(long now) {
    return now - lastUse >= FusedTable.MAX_AGE;
  }

  boolean hasPaid() {
    return passes >= PASSES_THAT_PAY;
  }

  void noteStart() {
    running = true;
    passes = 0;
  }

  void noteReading(Undo found, long now) {
    undo = found;
    expiry = now + FusedTable.MAX_AGE;
  }

  /** Keeps it from being started again for a while. */
  void pause(long now) {
    noteReading(Undo.INCOMPLETE, now);
  }

  void dropReading(long now) {
    undo = Undo.INCOMPLETE;
    expiry = now;
  }

  /** Whether the table must be read again. */
  boolean isDue(long now) {
    return now - expiry >= 0;
  }
}
