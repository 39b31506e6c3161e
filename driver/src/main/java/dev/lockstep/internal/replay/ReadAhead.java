package dev.lockstep.internal.replay;

import dev.lockstep.internal.statement.HeapAllowance;
import dev.lockstep.internal.statement.Reservation;

/** The heap that a getter takes while it reads a stream or a LOB whole, to digest it. */
final class ReadAhead implements HeapAllowance {
  private final Journal journal;
  private final Reservation reservation = new Reservation();

  ReadAhead(Journal journal) {
    this.journal = journal;
  }

  @Override
  public boolean holds(long bytes) {
    // Making a copy takes more than keeping it.
    return journal.recording() && bytes <= journal.valueLimit() && reservation.resize(2 * bytes);
  }

  /** The getter has returned, and what it read is the application's. */
  void release() {
    reservation.release();
  }
}
