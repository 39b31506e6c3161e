package dev.lockstep.internal.order;

import dev.lockstep.internal.dialect.DdlWatches;
import dev.lockstep.internal.schema.Undo;

/**
 * One of a session's {@link DdlWatches}. One that serves a {@link FuseCheck} also keeps what was
 * read of its table after it had started, which holds for as long as it passes its checks. Times
 * are those of {@link System#nanoTime}.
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

  /** Whether its reading or its pause has run out, or it has had neither. */
  boolean isDue(long now) {
    return now - expiry >= 0;
  }
}
