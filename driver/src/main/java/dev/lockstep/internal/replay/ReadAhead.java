package dev.lockstep.internal.replay;

import dev.lockstep.internal.statement.HeapAllowance;
import dev.lockstep.internal.statement.Reservation;
import org.jspecify.annotations.Nullable;

/** The heap that a getter takes while it reads a stream or a LOB whole, to digest it. */
final class ReadAhead implements HeapAllowance {
  private final Journal journal;
  private @Nullable Reservation reservation;

  ReadAhead(Journal journal) {
    this.journal = journal;
  }

  @Override
  public boolean holds(long bytes) {
    if (!journal.recording() || bytes > journal.valueLimit()) {
      return false;
    }
    Reservation held = reservation;
    if (held == null) {
      held = new Reservation();
      reservation = held;
    }
    // Making a copy takes more than keeping it.
    return held.resize(2 * bytes);
  }

  /** The getter has returned, and what it read is the application's. */
  void release() {
    Reservation held = reservation;
    if (held != null) {
      reservation = null;
      held.release();
    }
  }
}
