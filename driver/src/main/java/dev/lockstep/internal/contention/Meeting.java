package dev.lockstep.internal.contention;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Two kinds that have deadlocked, or one with itself, and the cures that they have been given. */
public final class Meeting {
  /** The longest that a server is expected to take over a deadlock. */
  static final long LONGEST_STALL = TimeUnit.SECONDS.toNanos(2);

  /** Past this many, further schemas share what is known of the risk. */
  private static final int MAX_SCHEMAS = 256;

  /**
   * So many deadlocks are put down to a kind's not having committed yet, which shows what it locks.
   */
  private static final int MAX_EXCUSES = 2;

  /** So many deadlocks in spite of a turn for keys are put down to a host that has yet to learn. */
  private static final int MAX_LOST_TO_STRANGERS = 3;

  public final TransactionKind one;
  public final TransactionKind other;

  /** The tables that both sides had locked, in the order of their names. */
  public final List<String> tables;

  private final Map<List<Object>, Risk> risks = new ConcurrentHashMap<>();
  private final AtomicBoolean closed = new AtomicBoolean();
  private final AtomicBoolean advised = new AtomicBoolean();
  private volatile boolean locksLoaded;
  private volatile @Nullable TurnValues turnValues;
  private volatile boolean gated;
  private volatile boolean acrossHosts;
  private volatile boolean cameBack;
  private volatile @Nullable Cure latest;
  private boolean triedLockingLoaded;
  private boolean otherHostHadItsChance;
  private boolean unreported;
  private int excuses;
  private int lostToStrangers;

  /** When it was given its latest cure. */
  volatile long changed;

  /** Until when the losers of its last deadlock may be holding up others. */
  volatile long unsettledUntil = System.nanoTime();

  /** The keys of the rows that are locked ahead; null if there are none, or too many. */
  volatile @Nullable PossibleKeys keysLockedAhead;

  Meeting(TransactionKind one, TransactionKind other, List<String> tables) {
    this.one = one;
    this.other = other;
    this.tables = tables;
  }

  public boolean locksLoaded() {
    return locksLoaded;
  }

  /** Whether a transaction that began with a cure has lost the deadlock again. */
  boolean cameBack() {
    return cameBack;
  }

  /** The one value that its transactions take turns for; null if there is none. */
  public @Nullable Subject subject() {
    TurnValues values = turnValues;
    return values instanceof Subject ? (Subject) values : null;
  }

  /** Null unless they take turns. */
  @Nullable TurnValues turnValues() {
    return turnValues;
  }

  public boolean isGated() {
    return gated;
  }

  /** Whether it has been lost to a transaction that was not found in this process. */
  public boolean isAcrossHosts() {
    return acrossHosts;
  }

  /** Returns true to the one caller that should say what would make its turn permanent. */
  public boolean claimAdvice() {
    return !advised.get() && !advised.getAndSet(true);
  }

  /** Notes whether waiting at its gate pays now, and returns whether that is news. */
  public boolean setClosed(boolean now) {
    return closed.getAndSet(now) != now;
  }

  /** The kind that one of its two must beware of. */
  TransactionKind partnerOf(TransactionKind kind) {
    return kind.root.equals(one) ? other : one;
  }

  Risk risk(Cure cure, String schema) {
    List<Object> key = List.of(cure, schema);
    Risk known = risks.get(key);
    return known != null
        ? known
        : risks.computeIfAbsent(
            risks.size() < MAX_SCHEMAS ? key : List.of(cure), unused -> new Risk());
  }

  /** Takes the cheapest cure that would have prevented a deadlock, and has not failed to. */
  synchronized Lesson learn(TransactionRecord victim, OtherSide side, CureLimits limits) {
    TransactionRecord winner = side.record;
    // One that had its turn can have lost only to a transaction that knew nothing of it.
    boolean hadTurn = victim.places.stream().anyMatch(Place::hadTurn);
    boolean stranger = winner == null || (!side.certain && hadTurn);
    winner = stranger ? null : winner;
    boolean newlyAcross = stranger && !acrossHosts;
    acrossHosts |= stranger;
    cameBack |= latest != null && victim.began - changed >= 0;
    if (latest != null && (limits.observing || !hasFailed(victim, winner, newlyAcross))) {
      return lesson(victim, limits);
    }
    List<TransactionRecord> sides = winner == null ? List.of(victim) : List.of(victim, winner);
    PossibleKeys known = turnValues instanceof PossibleKeys ? (PossibleKeys) turnValues : null;
    // Where reads lock, a turn for what they have loaded comes too late.
    boolean inTime =
        limits.locksHelp || victim.statements().stream().allMatch(each -> each.mayLock);
    if (known != null
        && inTime
        && known.foresaw(sides, tables)
        && !(stranger && hadTurn && ++lostToStrangers > MAX_LOST_TO_STRANGERS)) {
      // Somebody went without a turn, and a gate would cost more and be passed all the sooner.
      return lesson(victim, limits);
    }
    Subject old = subject();
    boolean mayTakeTurns = limits.mayWait && known == null;
    Subject found = mayTakeTurns ? Subject.of(victim, winner) : null;
    // Turns for keys have other names, so the other host would no longer share a turn that fits.
    boolean keepsSubject = stranger && old != null && found != null;
    found = old == null || found == null ? found : old.revisedBy(found);
    PossibleKeys keys =
        mayTakeTurns && inTime && !keepsSubject ? PossibleKeys.of(sides, tables) : null;
    Cure cure = null;
    if (limits.mayLock && !triedLockingLoaded && lockingLoadedWouldDo(sides, found != null)) {
      cure = Cure.LOCK_LOADED;
      triedLockingLoaded = true;
      keysLockedAhead = keys;
      locksLoaded = true;
    } else if ((found != null || keys != null) && !gated) {
      cure = Cure.TURN;
      turnValues = found != null ? found : keys;
    } else if (limits.mayWait && !gated && !limits.early) {
      cure = Cure.GATE;
      gated = true;
      // Whatever rows turn out to be known in advance, locking them in order lowers the risk.
      locksLoaded |= limits.mayLock;
    }
    if (cure != null) {
      latest = cure;
      changed = System.nanoTime();
      otherHostHadItsChance = false;
      unreported = true;
    }
    return lesson(victim, limits);
  }

  private Lesson lesson(TransactionRecord victim, CureLimits limits) {
    boolean isNew = unreported;
    unreported &= limits.early;
    return new Lesson(this, latest, isNew, victim);
  }

  /** Whether the deadlock came although both sides had all the cures so far. */
  private boolean hasFailed(
      TransactionRecord victim, @Nullable TransactionRecord winner, boolean newlyAcross) {
    if (victim.began - changed < 0 || (winner != null && winner.began - changed < 0)) {
      return false;
    } else if (latest == Cure.LOCK_LOADED
        && !(victim.keysWereKnown && (winner == null || winner.keysWereKnown))
        && excuses++ < MAX_EXCUSES) {
      return false;
    } else if (winner == null && (newlyAcross || !otherHostHadItsChance)) {
      // The other host learns only from a deadlock that it loses.
      otherHostHadItsChance = true;
      return false;
    }
    return true;
  }

  private boolean lockingLoadedWouldDo(List<TransactionRecord> sides, boolean hasSubject) {
    Set<List<String>> orders = new HashSet<>();
    boolean helps = false;
    for (TransactionRecord side : sides) {
      LoadedKeys keys = side.kind.loadedKeysInForce();
      List<String> locked = side.lockedTables();
      locked.retainAll(tables);
      orders.add(locked);
      if (side.truncated
          || Boolean.FALSE.equals(side.kind.locksHelp)
          || !locked.stream().allMatch(keys::canBeOrdered)) {
        return false;
      }
      for (LoadedTable table : keys.helped()) {
        String name = table.name.simpleName();
        if ((hasSubject && table.isReplaced())
            || (tables.contains(name) && side.kind.innerWork.isOn(name))) {
          return false;
        }
        helps |= !side.isLockedInOrder(name);
      }
    }
    orders.remove(List.<String>of());
    return helps && orders.size() <= 1;
  }
}
