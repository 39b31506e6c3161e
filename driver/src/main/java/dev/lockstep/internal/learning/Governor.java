package dev.lockstep.internal.learning;

import dev.lockstep.internal.trace.DatabaseHistory;
import dev.lockstep.internal.trace.KeyFlow;
import dev.lockstep.internal.trace.Timing;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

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
 * lease if that comes soon. The lease is used slowly where the order of the transactions' locks
 * cannot be seen. While they are seen to lock rows in opposite orders, it is used only if the
 * failures so far do not justify the waits.
 */
public final class Governor {
  /** What every wait may cost, as a share of the transaction. */
  private static final double FREE = 0.1;

  /** What more it may cost for each share of transactions that it saves. */
  private static final double PRICE = 10;

  /** The most that it may cost. */
  private static final double MOST = 1;

  /** The share of transactions that {@code prevent} is presumed to save, at least. */
  private static final double PRESUMED_SAVING = 0.02;

  /** The most credit, in transactions' worth of time. */
  private static final double STAKE = 40;

  /** The first lease is so many stakes, and each is so many times the last. */
  private static final double LEASE_GROWTH = 4;

  private static final double FIRST_LEASE = LEASE_GROWTH * STAKE;

  /** However much a storm has made the lease grow, it runs out after this long. */
  private static final long LONGEST_LEASE = TimeUnit.MINUTES.toNanos(1);

  /** The share of all time that may go on trying again a wait that was too costly. */
  private static final double TRIALS = 0.02;

  /** How many transactions' weight is left to a timing that is to be measured afresh. */
  private static final double FEW = 8;

  private static final int MAX_PATHS = DatabaseHistory.MAX_PATHS;

  /** Whether the wait is on, and if not, why. */
  public enum State {
    ON,
    /** No deadlock has called for it since it was made, or since its lease ran out. */
    IDLE,
    TOO_COSTLY
  }

  /** One code path's transactions. */
  private static final class Path {
    final Timing without;
    final Timing with = new Timing();

    /** The same as {@link #with}, less the waits. */
    final Timing own = new Timing();

    double credit = STAKE;

    /** The time that it has lost since its credit was last full, in nanoseconds. */
    double debt;

    double leaseUsed;

    /** When it last had none of the lease used. */
    long leaseBegan;

    boolean spared;

    /** From when it may be asked to take turns again. */
    long sparedUntil;

    boolean victim;

    Path(Timing without) {
      this.without = without;
    }

    /**
     * A path's own time shows when all has slowed down, and stands in until it has run often
     * without, or has lost. Its first few transactions are slow for other reasons.
     */
    double usual() {
      double before = victim || without.count() >= STAKE ? without.mean() : 0;
      return Math.max(before, own.mean()) * without.triesPerCommit();
    }

    double cost() {
      return with.perCommit() / usual();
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
    boolean useLease(double amount, double lease, long now) {
      leaseBegan = leaseUsed == 0 ? now : leaseBegan;
      leaseUsed = Math.max(0, leaseUsed + amount);
      return leaseUsed > lease || (leaseUsed > FIRST_LEASE && now - leaseBegan > LONGEST_LEASE);
    }
  }

  private final Map<Timing, Path> paths = new LinkedHashMap<>();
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

  /** Working the allowance out takes a step for each path, so it is done once in as many ends. */
  private int endsUntilReview;

  Governor(long now) {
    stalledUntil = now;
    unprovenUntil = now;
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
    Path path = paths.get(without);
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
    for (Path path : paths.values()) {
      // It may be the other side, which the server never picks.
      if (hadTurn && path.spared && overBy - path.sparedUntil > 0) {
        path.spared = false;
        path.startAfresh();
        path.with.outdate(FEW);
      }
    }
    if (state != State.ON && !isKnownToBeTooCostly()) {
      state = State.ON;
      boolean trial = costsTooMuch();
      for (Path path : served()) {
        path.startAfresh();
        if (trial) {
          path.with.outdate(FEW);
        }
      }
      repaid = 0;
      endsUntilReview = 0;
    }
  }

  /**
   * Notes that the wait now covers more hosts. What it failed to prevent before says nothing of it.
   */
  synchronized void widened() {
    if (state == State.ON) {
      for (Path path : served()) {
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
    Path path = paths.computeIfAbsent(without, Path::new);
    if (paths.size() > MAX_PATHS) {
      paths.remove(paths.keySet().iterator().next());
    }
    if (outcome.ofVictim && !path.victim) {
      path.victim = true;
      path.startAfresh();
    }
    boolean bystander = !outcome.ofVictim && !presumed;
    boolean stalled = !bystander && outcome.began - stalledUntil < 0;
    double own = Math.max(1, outcome.took - outcome.waited);
    boolean heldUp = stalled || outcome.overtaken;
    path.own.add(heldUp && path.usual() > 0 ? Math.min(own, path.usual()) : own, false);
    if (--endsUntilReview < 0) {
      allowance = allowance(false);
      provenAllowance = allowance(true);
      endsUntilReview = paths.size() - 1;
    }
    double allowed = path.usual() * (1 + allowance);
    double counted = stalled ? Math.min((double) outcome.took, 2 * allowed) : outcome.took;
    path.with.add(counted, outcome.failed);
    double share = Math.min(outcome.waited / own, stalled ? 1 : Double.MAX_VALUE);
    double tries = path.with.triesPerCommit();
    double gain = 1 - counted * tries / allowed;
    if (share <= FREE) {
      path.pay(Math.max(FREE, gain), -Math.max(FREE, gain) * allowed);
    } else {
      path.pay(gain, outcome.took * tries - allowed);
    }
    // Sparing the only path that prevent serves would drop the wait without a word.
    path.spared = path.credit < 0 && !path.victim && !(presumed && served().equals(List.of(path)));
    path.sparedUntil = outcome.began + (long) (path.debt / TRIALS);
    if (state != State.ON) {
      return false;
    }
    double doubt = doubt(path, outcome);
    boolean lapsed =
        path.useLease(doubt == 0 ? -FREE : (share - FREE) * doubt, lease, outcome.began);
    if (path.credit < 0 && !path.spared) {
      state = State.TOO_COSTLY;
      served().forEach(each -> each.without.outdate(FEW));
    } else if (lapsed) {
      state = isKnownToBeTooCostly() ? State.TOO_COSTLY : State.IDLE;
      // A slow spell of the server, which is long over, may be all that they show.
      served().forEach(each -> each.without.outdate(3 * STAKE));
    }
    lease *= path.leaseUsed > lease ? LEASE_GROWTH : 1;
    ordersMislead = (ordersMislead || lapsed) && outcome.orders != KeyFlow.Orders.OPPOSITE;
    return state != State.ON;
  }

  /** Notes a transaction that would have waited, had the wait been on. */
  public synchronized void passed(Timing without, long took) {
    Path path = paths.get(without);
    if (path != null && !path.spared) {
      repaid += TRIALS * took;
      // A deadlock that comes after more than a timing covers would look commoner than it is.
      lease = Math.max(FIRST_LEASE, lease * Timing.KEPT);
      ordersMislead &= lease > FIRST_LEASE;
    }
  }

  /**
   * How many times as long a commit has taken with the wait as without; zero if not measured. If
   * some paths have spent their credit, it is theirs.
   */
  public synchronized double cost() {
    List<Path> judged = served();
    if (judged.stream().anyMatch(path -> path.credit < 0)) {
      judged.removeIf(path -> path.credit >= 0);
    }
    double sum = 0;
    double count = 0;
    for (Path path : judged) {
      sum += path.with.count() * path.cost();
      count += path.with.count();
    }
    return sum / Math.max(1, count);
  }

  /** Whether that cost is more than the wait is allowed, and it is too soon for another try. */
  public synchronized boolean isKnownToBeTooCostly() {
    return costsTooMuch() && served().stream().mapToDouble(path -> path.debt).sum() > repaid;
  }

  private boolean costsTooMuch() {
    return cost() > 1 + allowance(true);
  }

  /** How much of a wait, beyond what is free, is charged to the lease. */
  private double doubt(Path path, Outcome outcome) {
    boolean needed = !outcome.missed && outcome.orders == KeyFlow.Orders.OPPOSITE;
    if (presumed || (needed && path.with.mean() <= path.own.mean() * (1 + provenAllowance))) {
      return 0;
    } else if (needed && path.cost() <= 1 + provenAllowance) {
      return FREE * FREE; // That rests on how slow the path once was, which may have changed.
    }
    return outcome.missed || (outcome.orders == KeyFlow.Orders.COMPATIBLE && !ordersMislead)
        ? 1
        : FREE;
  }

  private double allowance(boolean proven) {
    double saved = failing(path -> path.without, proven) - failing(path -> path.with, false);
    return Math.min(MOST, FREE + PRICE * Math.max(presumed ? PRESUMED_SAVING : 0, saved));
  }

  /** The share that has failed, or {@code atLeast} that less one standard deviation. */
  private double failing(Function<Path, Timing> timing, boolean atLeast) {
    double failures = 0;
    double count = 0;
    for (Path path : served()) {
      failures += timing.apply(path).failures();
      count += timing.apply(path).count();
    }
    return (failures - (atLeast ? Math.sqrt(failures) : 0)) / Math.max(1, count);
  }

  private List<Path> served() {
    List<Path> served = new ArrayList<>(paths.values());
    served.removeIf(path -> path.spared);
    return served;
  }
}
