package dev.lockstep.internal.learning;

import static dev.lockstep.internal.learning.PathAccount.FIRST_LEASE;
import static dev.lockstep.internal.learning.PathAccount.LEASE_GROWTH;
import static dev.lockstep.internal.learning.PathAccount.STAKE;

import dev.lockstep.internal.trace.CodePath;
import dev.lockstep.internal.trace.DatabaseHistory;
import dev.lockstep.internal.trace.KeyFlow;
import dev.lockstep.internal.trace.Timing;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/**
 * Keeps a learned wait on while a commit takes little longer with it than without. It looks at
 * outcomes alone, and is told the time.
 *
 * <p>Each code path is allowed its time for a commit without the wait, and a tenth more, and
 * another tenth for each percent of transactions that the wait saves from failing; never more than
 * double. A transaction that waited adds to its path's credit what it left of that allowance, or
 * takes what it overran. A path that spends its credit is spared for a while, if it has never lost
 * a deadlock. Otherwise the wait is dropped as too costly. The load may just have risen, so the
 * paths are then measured afresh. A deadlock brings the wait back if its cost fits the allowance by
 * then, or once so much work has run that the time which it lost no longer matters.
 *
 * <p>A wait that is on hides whether it is still needed. So a path's time spent waiting, beyond a
 * tenth, also uses up a lease. Then the wait is dropped until the next deadlock, with a longer
 * lease if that comes soon. The lease is used slowly, or not at all, only if more have failed than
 * chance explains, and enough to justify the waits.
 */
public final class Governor {
  /** What every wait may cost, as a share of the transaction. */
  private static final double FREE = 0.1;

  /** What more it may cost for each share of transactions that it saves. */
  private static final double PRICE = 10;

  /** The most that it may cost. */
  static final double MOST = 1;

  /** The share of transactions that {@code prevent} is presumed to save, at least. */
  private static final double PRESUMED_SAVING = 0.02;

  /** The share of all time that may go on trying again a wait that was too costly. */
  private static final double TRIALS = 0.02;

  /** How many transactions' weight is left to a timing that is to be measured afresh. */
  private static final double FEW = 8;

  /** How many transactions make a fair measurement. */
  private static final double MEASURED = 3 * STAKE;

  /** Whether the wait is on, and if not, why. */
  public enum State {
    ON,
    /** No deadlock has called for it since it was made, or since its lease ran out. */
    IDLE,
    TOO_COSTLY
  }

  /** Whether its wait is a gate, and not one for keys. */
  public final boolean isGate;

  private final Map<Timing, PathAccount> paths = new LinkedHashMap<>();
  private volatile State state = State.IDLE;
  private volatile long stalledUntil;
  private volatile long unprovenUntil;
  private boolean presumed;
  private double lease = FIRST_LEASE;

  /**
   * Whether the wait has lapsed since opposite orders were last seen, and so was needed without.
   */
  private boolean ordersMislead;

  /** How much of the paths' debts has been made up for since the wait was last on. */
  private double repaid;

  private double allowance;

  /** The same by the fewest failures that may be usual. A few could have come by chance. */
  private double provenAllowance;

  private boolean storm;

  /** Working the allowance out takes a step for each path, so it is done once in as many ends. */
  private int endsUntilReview;

  /** How many have gone without the wait since it was on, or since {@link #claimDrop} looked. */
  private long passedSinceReview;

  private boolean dropTold;

  Governor(boolean isGate, long now) {
    this.isGate = isGate;
    stalledUntil = now;
    unprovenUntil = now;
  }

  /** The path's transactions against which it judges its wait. */
  public Timing baseline(CodePath path) {
    return isGate ? path.withoutGate : path.withoutTurn;
  }

  public State state() {
    return state;
  }

  /**
   * Until when the server may still be resolving deadlocks. It may take a second over each, and
   * whoever waits for their rows is slow through no fault of a turn.
   */
  public long stalledUntil() {
    return stalledUntil;
  }

  /** Whether transactions that took no turn may still have held rows at this time. */
  public boolean isUnproven(long time) {
    return time - unprovenUntil < 0;
  }

  /** Whether the wait has cost a path, which has never lost a deadlock, too much. */
  public synchronized boolean spares(Timing without) {
    PathAccount path = paths.get(without);
    return path != null && path.spared;
  }

  /**
   * Notes a deadlock, which turns the wait on unless that is known to cost too much.
   *
   * @param overBy when the deadlocks that came with it should be over
   */
  synchronized void deadlocked(long overBy, boolean hadTurn) {
    stalledUntil = overBy - stalledUntil > 0 ? overBy : stalledUntil;
    unprovenUntil = hadTurn ? unprovenUntil : stalledUntil;
    for (PathAccount path : paths.values()) {
      // It may be the other side, which the server never picks.
      if (hadTurn && path.spared && overBy - path.sparedUntil > 0) {
        path.spared = false;
        path.startAfresh();
        path.with.outdate(FEW);
      }
    }
    if (state != State.ON && isKnownToBeTooCostly()) {
      state = State.TOO_COSTLY;
    } else if (state != State.ON) {
      state = State.ON;
      boolean trial = costsTooMuch();
      for (PathAccount path : served()) {
        path.startAfresh();
        if (trial) {
          path.with.outdate(FEW);
        }
      }
      repaid = 0;
      passedSinceReview = 0;
      endsUntilReview = 0;
    }
  }

  /**
   * Notes that the wait now covers more hosts. What it failed to prevent before says nothing of it.
   */
  synchronized void widened() {
    if (state == State.ON) {
      for (PathAccount path : served()) {
        path.with.forgetFailures();
        path.startAfresh();
      }
      endsUntilReview = 0;
    }
  }

  /** Notes that the setting says that there are deadlocks, so that there is no need to look. */
  public synchronized void presumeDeadlocks(boolean by) {
    presumed = by;
  }

  /**
   * Notes a transaction that took its turn. Returns whether that has turned the wait off.
   *
   * @param without the transactions of its code path that took none
   */
  public synchronized boolean ended(Timing without, Outcome outcome) {
    PathAccount path = account(without);
    if (outcome.ofVictim && !path.victim) {
      path.victim = true;
      path.startAfresh();
    }
    path.lostWithout = path.victim && (!presumed || without.deadlocks() > 0);
    if (--endsUntilReview < 0) {
      allowance = allowance(false);
      provenAllowance = allowance(true);
      storm = isStorm();
      endsUntilReview = paths.size() - 1;
    }
    double share = charge(path, outcome);
    // Sparing the only path that prevent serves would drop the wait without a word.
    path.spared = path.credit < 0 && !path.victim && !(presumed && served().equals(List.of(path)));
    path.sparedUntil = outcome.began + (long) (path.debt / TRIALS);
    return state == State.ON && drops(path, outcome, share);
  }

  /** Settles the path's credit. Returns the wait as a share of the transaction's own time. */
  private double charge(PathAccount path, Outcome outcome) {
    boolean stalled = (outcome.ofVictim || presumed) && outcome.began - stalledUntil < 0;
    double own = Math.max(1, outcome.took - outcome.waited);
    double usual = path.usual(false);
    path.own.add((stalled || outcome.overtaken) && usual > 0 ? Math.min(own, usual) : own);
    double allowed = path.usual(storm) * (1 + allowance);
    double counted = stalled ? Math.min((double) outcome.took, 2 * allowed) : outcome.took;
    path.with.add(counted, outcome.failed, outcome.deadlocked);
    double share = Math.min(outcome.waited / own, stalled ? 1 : Double.MAX_VALUE);
    double tries = path.with.triesPerCommit();
    double gain = 1 - counted * tries / allowed;
    if (share <= FREE) {
      path.pay(Math.max(FREE, gain), -Math.max(FREE, gain) * allowed);
    } else {
      path.pay(gain, outcome.took * tries - allowed);
    }
    return share;
  }

  /** Charges the lease, and turns the wait off if that or the credit has run out. */
  private boolean drops(PathAccount path, Outcome outcome, double share) {
    double doubt = doubt(path, outcome);
    boolean blind = doubt >= FREE && path.with.mean() > (1 + MOST) * path.own.mean();
    boolean lapsed =
        path.useLease(doubt == 0 ? -FREE : (share - FREE) * doubt, lease, blind, outcome.began);
    if (path.credit < 0 && !path.spared) {
      state = State.TOO_COSTLY;
      served().forEach(each -> each.without.outdate(FEW));
    } else if (lapsed) {
      // If its cost turns out not to be justified, all that it was lent has been lost.
      path.debt = Math.max(path.debt, path.leaseUsed * path.own.mean());
      state = isKnownToBeTooCostly() ? State.TOO_COSTLY : State.IDLE;
      // A slow spell of the server, which is long over, may be all that they show.
      served().forEach(each -> each.without.outdate(MEASURED));
    }
    lease *= path.leaseUsed > lease ? LEASE_GROWTH : 1;
    ordersMislead = (ordersMislead || lapsed) && outcome.orders != KeyFlow.Orders.OPPOSITE;
    return state != State.ON;
  }

  /** Notes a transaction that would have waited, had the wait been on. */
  public synchronized void passed(Timing without, long took, boolean deadlocked) {
    // A victim that has yet to take a turn shows what the wait would save, too.
    PathAccount path = deadlocked && !paths.isEmpty() ? account(without) : paths.get(without);
    if (path == null || path.spared) {
      return;
    }
    passedSinceReview++;
    repaid += TRIALS * took;
    // A deadlock that comes after more than a timing covers would look commoner than it is.
    lease = Math.max(FIRST_LEASE, lease * Timing.KEPT);
    ordersMislead &= lease > FIRST_LEASE;
    double expected = FREE + 2 * without.deadlocks() / Math.max(1, without.count());
    path.surge = Math.max(0, path.surge + (deadlocked ? 1 : 0) - expected);
    if (path.surge > FEW) {
      // A storm has begun, which the calm before it would hide for hundreds of transactions.
      path.surge = 0;
      without.outdate(1);
    }
  }

  /**
   * How many times as long a commit has taken with the wait as without; zero if not measured. If
   * some paths have spent their credit, it is theirs.
   */
  public synchronized double cost() {
    List<PathAccount> judged = served();
    if (judged.stream().anyMatch(path -> path.credit < 0)) {
      judged.removeIf(path -> path.credit >= 0);
    }
    boolean inStorm = isStorm();
    double sum = 0;
    double count = 0;
    for (PathAccount path : judged) {
      sum += path.with.count() > 0 ? path.with.count() * path.cost(inStorm) : 0;
      count += path.with.count();
    }
    return sum / Math.max(1, count);
  }

  /**
   * Returns true to the one caller that should say that the wait has been dropped. That is once the
   * paths have been measured afresh, which often brings the wait back.
   */
  public synchronized boolean claimDrop() {
    if (dropTold || passedSinceReview < MEASURED) {
      return false;
    }
    passedSinceReview = 0;
    dropTold = state == State.TOO_COSTLY && isKnownToBeTooCostly();
    return dropTold;
  }

  /** Whether that cost is more than the wait is allowed, and it is too soon for another try. */
  private boolean isKnownToBeTooCostly() {
    return costsTooMuch() && served().stream().mapToDouble(path -> path.debt).sum() > repaid;
  }

  private boolean costsTooMuch() {
    return cost() > 1 + allowance(true);
  }

  /** How much of a wait, beyond what is free, is charged to the lease. */
  private double doubt(PathAccount path, Outcome outcome) {
    boolean needed = !outcome.missed && outcome.orders == KeyFlow.Orders.OPPOSITE;
    if (presumed || (needed && path.with.mean() <= path.own.mean() * (1 + provenAllowance))) {
      return 0;
    }
    boolean justified = path.cost(storm) <= 1 + provenAllowance;
    if (needed && justified) {
      return FREE * FREE; // That rests on how slow the path once was, which may have changed.
    } else if (!justified && !storm) {
      return 1;
    }
    return outcome.missed || (outcome.orders == KeyFlow.Orders.COMPATIBLE && !ordersMislead)
        ? 1
        : FREE;
  }

  private double allowance(boolean proven) {
    double saved =
        share(path -> path.without, Timing::failures, proven)
            - share(path -> path.with, Timing::failures, false);
    return Math.min(MOST, FREE + PRICE * Math.max(presumed ? PRESUMED_SAVING : 0, saved));
  }

  /** Whether so many deadlock without the wait that it may cost the most, and it cures most. */
  private boolean isStorm() {
    double before = share(path -> path.without, Timing::deadlocks, true);
    return FREE + PRICE * before >= MOST
        && share(path -> path.with, Timing::deadlocks, false) < before / 2;
  }

  /** Their share of the transactions, or {@code atLeast} that less one standard deviation. */
  private double share(
      Function<PathAccount, Timing> timing, ToDoubleFunction<Timing> which, boolean atLeast) {
    double some = 0;
    double count = 0;
    for (PathAccount path : served()) {
      some += which.applyAsDouble(timing.apply(path));
      count += timing.apply(path).count();
    }
    return (some - (atLeast ? Math.sqrt(some) : 0)) / Math.max(1, count);
  }

  private PathAccount account(Timing without) {
    PathAccount path = paths.computeIfAbsent(without, PathAccount::new);
    if (paths.size() > DatabaseHistory.MAX_PATHS) {
      paths.remove(paths.keySet().iterator().next());
    }
    return path;
  }

  private List<PathAccount> served() {
    List<PathAccount> served = new ArrayList<>(paths.values());
    served.removeIf(path -> path.spared);
    return served;
  }
}
