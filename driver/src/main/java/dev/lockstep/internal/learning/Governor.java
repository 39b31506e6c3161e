package dev.lockstep.internal.learning;

import dev.lockstep.internal.trace.DatabaseHistory;
import dev.lockstep.internal.trace.KeyFlow;
import dev.lockstep.internal.trace.Timing;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Keeps a learned wait on while a commit takes little longer with it than without. It looks at
 * outcomes alone, and is told the time.
 *
 * <p>Each code path is allowed its time for a commit without the wait, and a tenth more, and
 * another tenth for each percent of transactions that the wait saves from failing; never more than
 * double. A transaction that waited adds to a credit what it left of that allowance, or takes what
 * it overran. When the credit is spent the wait is dropped as too costly. The load may just have
 * risen, so the paths are then measured afresh, and a deadlock brings it back if its cost fits the
 * allowance by then. A path that has never lost a deadlock has a credit of its own, and spending
 * that spares only this path.
 *
 * <p>A wait that is on hides whether it is still needed. So time spent waiting, beyond a tenth,
 * also uses up a lease. Then the wait is dropped until the next deadlock, with a longer lease if
 * that comes soon. The lease is not used up while transactions are seen to lock rows in opposite
 * orders, and slowly where their orders cannot be seen.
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

  /** A cost that was too high fades by this with each transaction, so that it is measured again. */
  private static final double FADING = 1 - 1.0 / 8192;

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
    boolean spared;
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
  }

  private final Map<Timing, Path> paths = new LinkedHashMap<>();
  private volatile State state = State.IDLE;
  private volatile long stalledUntil;
  private volatile long unprovenUntil;
  private boolean presumed;
  private double credit;
  private double lease = FIRST_LEASE;
  private double leaseLeft;

  /**
   * Whether the wait has lapsed since opposite orders were last seen, and so was needed without.
   */
  private boolean ordersMislead;

  /** How far the measured costs have faded since the wait was last on. */
  private double faded = 1;

  private double allowance;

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
    if (state != State.ON && !isKnownToBeTooCostly()) {
      state = State.ON;
      credit = STAKE;
      leaseLeft = lease;
      paths.values().forEach(path -> path.with.shorten(faded));
      faded = 1;
      endsUntilReview = 0;
    }
  }

  /**
   * Notes that the wait now covers more hosts. What it failed to prevent before says nothing of it.
   */
  synchronized void widened() {
    if (state == State.ON) {
      paths.values().forEach(path -> path.with.forgetFailures());
      credit = STAKE;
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
    path.victim = outcome.ofVictim;
    boolean bystander = !outcome.ofVictim && !presumed;
    boolean stalled = !bystander && outcome.began - stalledUntil < 0;
    double own = Math.max(1, outcome.took - outcome.waited);
    boolean heldUp = stalled || outcome.overtaken;
    path.own.add(heldUp && path.usual() > 0 ? Math.min(own, path.usual()) : own, false);
    if (--endsUntilReview < 0) {
      allowance = allowance();
      endsUntilReview = paths.size() - 1;
    }
    double allowed = path.usual() * (1 + allowance);
    double counted = stalled ? Math.min((double) outcome.took, 2 * allowed) : outcome.took;
    path.with.add(counted, outcome.failed);
    double share = Math.min(outcome.waited / own, stalled ? 1 : Double.MAX_VALUE);
    double gain = share <= FREE ? FREE : 1 - counted * path.with.triesPerCommit() / allowed;
    path.credit = Math.min(STAKE, path.credit + gain);
    path.spared = bystander && path.credit < 0;
    if (state != State.ON) {
      return false;
    }
    credit = bystander ? credit : Math.min(STAKE, credit + gain);
    leaseLeft = Math.min(lease, leaseLeft + FREE - share * doubt(outcome));
    if (credit < 0) {
      state = State.TOO_COSTLY;
      served().forEach(each -> each.without.outdate());
    } else if (leaseLeft < 0) {
      state = isKnownToBeTooCostly() ? State.TOO_COSTLY : State.IDLE;
    }
    lease *= leaseLeft < 0 ? LEASE_GROWTH : 1;
    ordersMislead = (ordersMislead || leaseLeft < 0) && outcome.orders != KeyFlow.Orders.OPPOSITE;
    return state != State.ON;
  }

  /** Notes a transaction that would have waited, had the wait been on. */
  public synchronized void passed() {
    faded *= FADING;
    // A deadlock that comes after more than a timing covers would look commoner than it is.
    lease = Math.max(FIRST_LEASE, lease * Timing.KEPT);
  }

  /** How many times as long a commit has taken with the wait as without; zero if not measured. */
  public synchronized double cost() {
    double sum = 0;
    double count = 0;
    for (Path path : served()) {
      sum += path.with.count() * path.with.perCommit() / path.usual();
      count += path.with.count();
    }
    return faded * sum / Math.max(1, count);
  }

  /** Whether that cost is more than the wait is allowed. */
  public synchronized boolean isKnownToBeTooCostly() {
    return cost() > 1 + allowance();
  }

  /** How much of a wait is charged to the lease. */
  private double doubt(Outcome outcome) {
    if (presumed || (!outcome.missed && outcome.orders == KeyFlow.Orders.OPPOSITE)) {
      return 0;
    }
    return outcome.missed || (outcome.orders == KeyFlow.Orders.COMPATIBLE && !ordersMislead)
        ? 1
        : FREE;
  }

  private double allowance() {
    double saved = failing(path -> path.without) - failing(path -> path.with);
    return Math.min(MOST, FREE + PRICE * Math.max(presumed ? PRESUMED_SAVING : 0, saved));
  }

  private double failing(Function<Path, Timing> timing) {
    double failures = 0;
    double count = 0;
    for (Path path : served()) {
      failures += timing.apply(path).failures();
      count += timing.apply(path).count();
    }
    return failures / Math.max(1, count);
  }

  private List<Path> served() {
    List<Path> served = new ArrayList<>(paths.values());
    served.removeIf(path -> path.spared);
    return served;
  }
}
