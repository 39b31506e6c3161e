package dev.lockstep.internal.contention;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** One transaction's place at an automatic gate, or in the queue for a value's turn. */
public final class Place {
  /** A wait is not weighed against a transaction as if that were shorter than this. */
  private static final long SHORT = TimeUnit.MILLISECONDS.toNanos(10);

  private static final double MOSTLY = 2.0 / 3;

  public final Meeting meeting;
  public final Cure cure;

  /** The values of a turn, in the order in which to take them; for a gate, one that is empty. */
  public final Set<String> values;

  /** Whether it is a turn for the one thing that the whole transaction concerns. */
  private final boolean forSubject;

  private final Risk risk;
  private final TransactionRecord owner;
  private final boolean pays;
  private final boolean waitsForAll;

  /** Whether every turn has lately been for this value, as for the only tenant or for a flag. */
  private final boolean onlyValue;

  /**
   * Those that it may collide with and that came first. Emptied at the end, so no chain is kept.
   */
  private volatile List<TransactionRecord> ahead;

  /** For those of them that are worth it. */
  private volatile Wait wait;

  private volatile boolean waited;
  private boolean inVain;
  private boolean otherHostAhead;

  Place(
      Meeting meeting,
      Cure cure,
      Set<String> values,
      TransactionRecord owner,
      String schema,
      List<TransactionRecord> ahead) {
    this.meeting = meeting;
    this.cure = cure;
    this.values = values;
    forSubject = cure == Cure.TURN && meeting.subject() != null;
    this.owner = owner;
    this.ahead = ahead;
    risk = meeting.risk(cure, schema);
    onlyValue = forSubject && risk.isOnlyValue(values.toString());
    boolean all =
        Math.max(1, cost(ahead)) <= risk.worthWaitingFor() || isCheap(ahead, risk.forOneKey);
    // Nearly every deadlock is of two that have two rows in common.
    List<TransactionRecord> awaited =
        all || !isForPossibleKeys() ? ahead : withTwoKeysInCommon(ahead);
    wait = new Wait(meeting, awaited);
    waitsForAll = all;
    pays = all || (!awaited.isEmpty() && isCheap(awaited, risk.forTwoKeys));
  }

  /** To wait for a long job costs as many of its own transactions as would fit in the time. */
  private long cost(List<TransactionRecord> others) {
    long own = Math.max(SHORT, owner.kind.duration());
    long cost = 0;
    for (TransactionRecord other : others) {
      cost += other.kind.isTimed() ? Math.max(1, other.kind.duration() / own) : 1;
    }
    return cost;
  }

  private boolean isCheap(List<TransactionRecord> others, NeedlessWaits needless) {
    return isForPossibleKeys() && cost(others) <= 2L * others.size() && needless.areFew();
  }

  private List<TransactionRecord> withTwoKeysInCommon(List<TransactionRecord> others) {
    List<TransactionRecord> close = new ArrayList<>(others);
    close.removeIf(
        other -> {
          Place place = other.placeAt(meeting, cure);
          return place != null && place.values.stream().filter(values::contains).count() < 2;
        });
    return close;
  }

  /** Whether waiting for those ahead costs less than the risk of running beside them. */
  public boolean pays() {
    return pays;
  }

  /**
   * Whether the server's locks can stand for it. They hold back all with a value in common, and
   * each takes a round trip.
   */
  public boolean suitsServer() {
    return waitsForAll && values.size() <= PossibleKeys.MAX_KEYS;
  }

  /** Whether waiting for even one would. */
  public boolean isClosed() {
    return risk.worthWaitingFor() >= 1;
  }

  public Wait inProcess() {
    return wait;
  }

  /** How long to wait for a holder on another host. */
  public long patienceWithOtherHosts() {
    return Wait.patience(
        meeting.partnerOf(owner.kind).equals(owner.kind.root)
            ? owner.kind
            : meeting.partnerOf(owner.kind));
  }

  /** How long the owner's kind runs. */
  public long duration() {
    return owner.kind.duration();
  }

  /** Notes the end of its wait. */
  public void waited(boolean gotTurn, boolean forOtherHost) {
    waited = true;
    inVain = !gotTurn || wait.passedAny();
    otherHostAhead = forOtherHost;
  }

  /** Whether it has waited, and not in vain. */
  public boolean wasAdmitted() {
    return waited && !inVain;
  }

  /** Whether that was for all of those ahead. */
  boolean hadTurn() {
    return wasAdmitted() && waitsForAll;
  }

  boolean isBehind(TransactionRecord other) {
    return ahead.contains(other);
  }

  /** Counts a deadlock that its transaction has lost. */
  void lost(double cost, boolean explained) {
    if (hadTurn() && !explained && meeting.isAcrossHosts()) {
      risk.lostInSpiteOfTurn();
    } else {
      risk.lost(cost, explained || (forSubject && !onlyValue), owner.began);
    }
    forgetOthers();
  }

  /** Counts how its transaction would have fared, had it run beside those ahead. */
  void passed() {
    List<TransactionRecord> others = ahead;
    forgetOthers();
    if (isForPossibleKeys()) {
      risk.forOneKey.count(otherHostAhead ? 1 : needlessShare(others));
      // In a storm the longer queue would take this one's place, so only plain waste counts.
      risk.forTwoKeys.count(needlessShare(withTwoKeysInCommon(others)) > MOSTLY ? 1 : 0);
    }
    if (others.isEmpty() && !otherHostAhead) {
      return;
    }
    RowOrder own = owner.rowOrder();
    // A turn is for rows in common, which may deadlock in any order: a gap, or a shared lock.
    boolean atRisk =
        others.stream()
                .map(TransactionRecord::rowOrder)
                .anyMatch(forSubject ? own::mayCollideWith : own::isOpposite)
            || (forSubject && otherHostAhead && others.isEmpty() && !onlyValue);
    if (inVain && !atRisk) {
      risk.waitedInVain();
    } else {
      // What the shorter queue prevents is no reason to join the longer.
      risk.passed(atRisk && !(isForPossibleKeys() && risk.forTwoKeys.areFew()), waited);
    }
    owner.kind.overlapped(atRisk);
  }

  /** The share of its transaction that could have run beside one of these. */
  private double needlessShare(List<TransactionRecord> others) {
    if (others.isEmpty()) {
      return 0;
    }
    RowOrder own = owner.rowOrder();
    long now = System.nanoTime();
    return others.stream()
        .mapToDouble(other -> own.shareBefore(other.rowOrder(), now))
        .reduce(0, Math::max);
  }

  private void forgetOthers() {
    ahead = List.of();
    wait = new Wait(meeting, ahead);
  }

  private boolean isForPossibleKeys() {
    return cure == Cure.TURN && !forSubject;
  }
}
