package dev.lockstep.internal.contention;

import java.util.List;

/** Diagnoses the deadlocks that one connection loses, with whatever its server can tell. */
public interface DeadlockLog {
  /** Stands for the id of a session that its driver does not tell. */
  long NO_SESSION = -1;

  /** For a server that tells nothing. */
  DeadlockLog NONE = new DeadlockLog() {};

  /** The id by which the server's account names this connection. Sends no query. */
  default long sessionId() {
    return NO_SESSION;
  }

  /**
   * Called before anything is rolled back. It may send queries that start no transaction.
   *
   * @param concurrent the other transactions that held locks while the call ran
   * @param showValues whether the server's account may quote values
   */
  default Diagnosis diagnose(FailedCall failed, List<LockSequence> concurrent, boolean showValues) {
    Cycle cycle = new Cycle(failed, concurrent, ServerAccount.NONE, false);
    return new Diagnosis(failed, cycle, SequenceAnalysis.cause(failed, cycle, false), null);
  }

  /** Notes that up to now this connection may have lost deadlocks, those of replays included. */
  default void deadlockOver() {}
}
