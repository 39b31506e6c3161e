package dev.lockstep.internal.order;

import dev.lockstep.internal.transaction.Tactic;
import org.jspecify.annotations.Nullable;

/** What will be done with one call, and why. */
final class Plan {
  final Tactic tactic;
  final String reason;
  final @Nullable Arrangement arrangement;
  final @Nullable LockAhead locks;

  private Plan(
      Tactic tactic, String reason, @Nullable Arrangement arrangement, @Nullable LockAhead locks) {
    this.tactic = tactic;
    this.reason = reason;
    this.arrangement = arrangement;
    this.locks = locks;
  }

  static Plan pass(String reason) {
    return new Plan(Tactic.PASS, reason, null, null);
  }

  static Plan sort(Arrangement arrangement) {
    return new Plan(Tactic.SORT, "its entries commute", arrangement, null);
  }

  /** Returns this plan with the entries arranged as the other has them. */
  Plan arrangedAs(Plan other) {
    return new Plan(tactic, reason, other.arrangement, locks);
  }

  /** With no locks, an earlier call has taken them. */
  static Plan lockAhead(String reason, @Nullable LockAhead locks) {
    return new Plan(Tactic.LOCK_AHEAD, reason, null, locks);
  }
}
