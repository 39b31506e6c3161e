package dev.lockstep.internal.diagnosis;

import java.util.List;
import java.util.function.LongFunction;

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
   * @param sessions gives the latest transactions of a session of this process
   * @param showValues whether the server's account may quote values
   */
  default Diagnosis diagnose(
      FailedCall failed, LongFunction<List<LockSequence>> sessions, boolean showValues) {
    Cycle cycle = new Cycle(failed, sessions, ServerAccount.NONE, false);
    return new Diagnosis(cycle, SequenceAnalysis.cause(failed, cycle));
  }

  /** Notes that up to now this connection may have lost deadlocks, those of replays included. */
  default void deadlockOver() {}
}
