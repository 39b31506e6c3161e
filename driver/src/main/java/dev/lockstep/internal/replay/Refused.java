package dev.lockstep.internal.replay;

import dev.lockstep.internal.transaction.Refusal;
import org.jspecify.annotations.Nullable;

/** Why a deadlock was not healed. The application finds it among the suppressed exceptions. */
final class Refused extends Exception {
  private static final long serialVersionUID = 1L;

  final Refusal refusal;

  Refused(Refusal refusal) {
    this(refusal, null);
  }

  Refused(Refusal refusal, @Nullable Throwable cause) {
    super("Lockstep did not replay the transaction: " + refusal.reason(), cause, false, false);
    this.refusal = refusal;
  }
}
