package dev.lockstep.internal.learning;

import dev.lockstep.internal.trace.Timing;
import java.util.concurrent.TimeUnit;

/** What one wait has cost one code path. Its {@link Governor}'s lock guards it. */
final class PathAccount {
  /** The most credit, in transactions' worth of time. */
  static final double STAKE = 40;

  /** The first lease is so many stakes, and each is so many times the last. */
  static final double LEASE_GROWTH = 4;

  static final double FIRST_LEASE = LEASE_GROWTH * STAKE;

  /** However much a storm has made the lease grow, it runs out after this long. */
  private static final long LONGEST_LEASE = TimeUnit.MINUTES.toNanos(1);

  /** The same for a wait that may be doubling the time, when nothing shows that it is needed. */
  private static final long LONGEST_BLIND_LEASE = TimeUnit.SECONDS.toNanos(10);

  final Timing without;
  final Timing with = new Timing();

  /** The same as {@link #with}, less the waits. */
  final Timing own = new Timing();

  double credit = STAKE;

  /** The time that it has lost since its credit was last full, in nanoseconds. */
  double debt;

  double leaseUsed;

  /** How many more have lately deadlocked without the wait than its timing accounts for. */
  double surge;

  boolean spared;

  /** From when it may be asked to take turns again. */
  long sparedUntil;

  boolean victim;

  /** Whether it has met a deadlock without the wait, which even a short timing then shows. */
  boolean lostWithout;

  /** When it last had none of the lease used. */
  private long leaseBegan;

  PathAccount(Timing without) {
    this.without = without;
  }

  /**
   * The time for a commit without the wait. A path's own time shows when all has slowed down, and
   * stands in until it has run often without, or has lost. Its first few transactions are slow for
   * other reasons.
   *
   * <p>That timing ended with a deadlock, whose stall may be most of it. So if the wait more than
   * doubles the own time, the rest counts for as little as chance allows: about a quarter, if it
   * all came at once. Those that would queue together count as one sample, since they stall
   * together. In a storm the timing errs the other way, because the wait came on before the rows
   * were crowded.
   */
  double usual(boolean storm) {
    double added =
        lostWithout || without.count() >= STAKE ? Math.max(0, without.mean() - own.mean()) : 0;
    if (storm) {
      return (own.mean() + added) * without.mostTriesPerCommit();
    }
    double together = Math.max(0, with.mean() / Math.max(1, own.mean()) - 1 - Governor.MOST);
    double chance = without.error() * Math.sqrt(together) / Math.max(1, added);
    return (own.mean() + added / Math.pow(1 + chance, 2)) * without.triesPerCommit();
  }

  double cost(boolean storm) {
    return with.perCommit() / usual(storm);
  }

  /**
   * Takes the share of its allowance that a transaction has left, and the time that it has lost.
   */
  void pay(double gain, double lost) {
    credit = Math.min(STAKE, credit + gain);
    debt = credit == STAKE ? 0 : Math.max(0, debt + lost);
  }

  void startAfresh() {
    credit = STAKE;
    debt = 0;
    leaseUsed = 0;
  }

  /** Returns whether the lease has run out. */
  boolean useLease(double amount, double lease, boolean blind, long now) {
    leaseBegan = leaseUsed == 0 ? now : leaseBegan;
    leaseUsed = Math.max(0, leaseUsed + amount);
    return leaseUsed > lease
        || (leaseUsed > FIRST_LEASE && now - leaseBegan > LONGEST_LEASE)
        || (blind && leaseUsed > STAKE && now - leaseBegan > LONGEST_BLIND_LEASE);
  }
}
