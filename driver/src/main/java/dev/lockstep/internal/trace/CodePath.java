package dev.lockstep.internal.trace;

import dev.lockstep.internal.diagnosis.CallSite;
import dev.lockstep.internal.diagnosis.LockSequence;
import dev.lockstep.internal.sql.TableName;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * What the traces of one code path have shown. Many threads update it without a common lock: each
 * field is an estimate, in which a lost update does no harm.
 */
public final class CodePath {
  /** The most that it keeps of each: tables, first locks and call sites. */
  private static final int MAX_KEPT = 32;

  /** How many transactions it takes to form or give up a habit. */
  private static final int HABIT = 4;

  /** One place in the application at which the path begins. */
  public static final class Site {
    private volatile List<TableName> gated = List.of();

    /** Above zero if it has lately come to a named gate more often than not. */
    private volatile int gatedHabit;

    /** The same for locking in a way that can deadlock. */
    private volatile int lockingHabit;

    public boolean goesOnToLock() {
      return lockingHabit > 0;
    }

    /** The tables behind named gates that it is expected to lock. */
    public List<TableName> expectedAtGates() {
      return gatedHabit > 0 ? gated : List.of();
    }

    /** Notes, as soon as it is known, that a transaction has come to these tables' named gates. */
    public void cameToGates(Collection<TableName> tablesSoFar) {
      gated = List.copyOf(tablesSoFar);
      gatedHabit = gatedHabit == 0 ? 1 : gatedHabit;
    }

    /** Notes at a transaction's end whether it had. */
    public void endedAtGates(boolean came) {
      if (!gated.isEmpty()) {
        gatedHabit = step(gatedHabit, came);
      }
    }

    private static int step(int habit, boolean did) {
      return Math.max(-HABIT, Math.min(HABIT, habit + (did ? 1 : -1)));
    }
  }

  public final PathId id;

  /** Its locking transactions that took no learned turn. */
  public final Timing withoutTurn = new Timing();

  /** Those that passed no learned gate, less any wait for keys. */
  public final Timing withoutGate = new Timing();

  /** How long it holds a learned turn. */
  public final Timing holding = new Timing();

  public final Samples samples = new Samples();

  /** Whether a replay of it was refused because a plain read had gone stale. */
  public volatile boolean readGoesStale;

  /**
   * Whether it may take a learned turn before a read, so that its call sites must be told apart.
   */
  public volatile boolean needsSites;

  private final Site anywhere = new Site();
  private final Map<Long, Site> sites = new ConcurrentHashMap<>(2);

  /** For each pattern of a first lock, whether a transaction that began so could deadlock. */
  private final Map<Long, Boolean> firstLocks = new ConcurrentHashMap<>(2);

  private final AtomicInteger started = new AtomicInteger();

  /** How many have ended with no lock; negative once one has had any. */
  private final AtomicInteger onlyRead = new AtomicInteger();

  private volatile Set<String> tables = Set.of();
  private volatile boolean locksUnknownTables;
  private volatile boolean canDeadlock;
  private volatile boolean victim;

  CodePath(PathId id) {
    this.id = id;
  }

  /** The names of the tables that it has been seen to lock, with no schema. */
  public Set<String> tables() {
    return tables;
  }

  /** Whether it calls a routine. */
  public boolean locksUnknownTables() {
    return locksUnknownTables;
  }

  /** Whether it has lost a deadlock. */
  public boolean isVictim() {
    return victim;
  }

  /** Whether it has been a victim, or takes several locks and does not only insert. */
  public boolean canDeadlock() {
    return canDeadlock;
  }

  /** The same for this transaction, which other code that starts alike may be running. */
  public boolean canDeadlock(Trace trace) {
    return trace.hasLocked()
        ? firstLocks.getOrDefault(trace.firstLock, canDeadlock)
        : trace.site.goesOnToLock();
  }

  /**
   * Looking at the stack costs as much as a fast query, so it is done only at first, or at need.
   */
  Site site(boolean needed) {
    boolean early = started.get() < 2 * HABIT && started.incrementAndGet() <= 2 * HABIT;
    if (!id.method.isEmpty() || !(needed || needsSites || early)) {
      return anywhere;
    }
    long site = CallSite.hash(4);
    return sites.size() < MAX_KEPT
        ? sites.computeIfAbsent(site, unused -> new Site())
        : sites.getOrDefault(site, anywhere);
  }

  /** Whether it has run several times, and has never been seen to lock a row or to wait for one. */
  boolean hasOnlyRead() {
    return onlyRead.get() == HABIT;
  }

  void locked() {
    if (onlyRead.get() >= 0) {
      onlyRead.set(-1);
    }
  }

  void lost(Trace trace) {
    locked();
    victim = true;
    trace.site.lockingHabit = Math.max(1, trace.site.lockingHabit);
    noteLocks(trace, true);
  }

  void ended(Trace trace) {
    boolean atRisk = trace.deadlocked || trace.takesSeveralLocks();
    int habit = Site.step(trace.site.lockingHabit, atRisk);
    if (habit != trace.site.lockingHabit) {
      trace.site.lockingHabit = habit;
    }
    if (trace.hasLocked()) {
      noteLocks(trace, atRisk);
      if (atRisk || trace.studied) {
        samples.add(trace);
      }
    } else if (!hasOnlyRead()) {
      onlyRead.updateAndGet(times -> times < 0 ? times : Math.min(HABIT, times + 1));
    }
  }

  private void noteLocks(Trace trace, boolean atRisk) {
    Boolean known = firstLocks.get(trace.firstLock);
    if (known == null ? firstLocks.size() < MAX_KEPT : atRisk && !known) {
      firstLocks.merge(trace.firstLock, atRisk, Boolean::logicalOr);
    }
    if (atRisk && !canDeadlock) {
      canDeadlock = true;
    }
    LockSequence locks = trace.sequence;
    if (locks != null && locks.callsRoutine() && !locksUnknownTables) {
      locksUnknownTables = true;
    }
    if (locks != null && !tables.containsAll(locks.tables) && tables.size() < MAX_KEPT) {
      Set<String> more = new HashSet<>(tables);
      more.addAll(locks.tables);
      tables = more;
    }
  }
}
