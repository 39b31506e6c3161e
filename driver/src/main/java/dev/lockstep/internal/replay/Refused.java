package dev.lockstep.internal.replay;

import dev.lockstep.internal.transaction.Refusal;
import org.jspecify.annotations.Nullable;

/** Why a transaction was not replayed. The application finds it among the suppressed exceptions. */
final class Refused extends Exception {
  private static final long serialVersionUID = 1L;

  final Refusal refusal;

  /** Whether it is a plain read that differed. */
  boolean staleRead;

  /** The refusal's reason, with any detail. It holds no values. */
  final String reason;

  Refused(Refusal refusal) {
    this(refusal, "", null);
  }

  Refused(Refusal refusal, String detail) {
    this(refusal, detail, null);
  }

  Refused(Refusal refusal, Throwable cause) {
    this(refusal, "", cause);
  }

  private Refused(Refusal refusal, String detail, @Nullable Throwable cause) {
    super(
        "Lockstep did not replay the transaction: " + refusal.reason() + detail,
        cause,
        false,
        false);
    this.refusal = refusal;
    reason = refusal.reason() + detail;
  }
}
