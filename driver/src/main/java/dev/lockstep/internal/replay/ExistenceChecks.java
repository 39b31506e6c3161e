package dev.lockstep.internal.replay;

import dev.lockstep.internal.statement.Call;

/** Recognises a framework's query whose caller uses only whether it found a row. */
final class ExistenceChecks {
  private ExistenceChecks() {}

  /** Asked on the application's thread, during the call, for each call that is recorded. */
  static boolean isRunning(Call call) {
    return false;
  }
}
