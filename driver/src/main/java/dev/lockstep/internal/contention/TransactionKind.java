package dev.lockstep.internal.contention;

import dev.lockstep.internal.log.LogText;
import dev.lockstep.internal.sql.TableName;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One code path, known by its first statement and by Spring's name for its transactions.
 *
 * <p>With no such name, one statement may start several paths. Each call site then has a kind of
 * its own below a common root. Deadlocks are remembered at the root, since the same code called
 * from elsewhere would lose them too, and a site takes part only while it behaves like that code.
 */
public final class TransactionKind {
  private static final int MAX_SITES = 32;
  private static final int MAX_MEETINGS = 8;
  private static final int MAX_TABLES = 32;

  /** So many first transactions of a root have their sites looked up, before there is a need. */
  private static final int EARLY = 8;

  /** How many transactions it takes for a habit to be given up. */
  private static final int HABIT = 4;

  /** So many overlaps in a row without risk show that it is not the code that deadlocks. */
  private static final int CALM = 32;

  /** After so many, its duration is not just that of a transaction that was held up. */
  private static final int TIMED = 8;

  private static final long ASSUMED_DURATION = TimeUnit.MILLISECONDS.toNanos(200);

  /** Spring's name for its transactions; or nothing. */
  public final String method;

  /** Its first statement, without values. */
  public final String firstStatement;

  /**
   * Whether its isolation lets locking a row sooner prevent a failure; null until that is asked.
   */
  public volatile @Nullable Boolean locksHelp;

  public final InnerWork innerWork;

  final List<Object> key;
  final TransactionKind root;
  final LoadedKeys loadedKeys = new LoadedKeys();

  private final List<Meeting> meetings;
  private final Map<Long, TransactionKind> sites = new ConcurrentHashMap<>(2);
  private final AtomicInteger started = new AtomicInteger();

  // What follows is a running estimate, in which a lost update does no harm.

  private volatile Set<String> tables = Set.of();
  private volatile List<TableName> gated = List.of();

  /** Above zero if it has lately come to a named gate more often than not. */
  private volatile int gatedHabit;

  /** The same for taking locks in a way that can deadlock. */
  private volatile int lockingHabit;

  /** At the root, how many have ended with no lock; negative once one has had any. */
  private final AtomicInteger onlyRead = new AtomicInteger();

  private volatile boolean hasDeadlocked;
  private volatile int calm;
  private volatile long duration = ASSUMED_DURATION;
  private volatile int timed;

  TransactionKind(List<Object> key, String method, String firstStatement) {
    this.key = key;
    this.method = method;
    this.firstStatement = firstStatement;
    root = this;
    meetings = new CopyOnWriteArrayList<>();
    innerWork = new InnerWork();
  }

  private TransactionKind(TransactionKind root) {
    this.root = root;
    key = root.key;
    method = root.method;
    firstStatement = root.firstStatement;
    meetings = root.meetings;
    innerWork = root.innerWork;
    duration = root.duration;
  }

  /** The kind of a transaction that starts now, on this thread. */
  TransactionKind atThisSite(boolean needed) {
    boolean early = started.get() < EARLY && started.incrementAndGet() <= EARLY;
    if (!method.isEmpty() || !(needed || early || !meetings.isEmpty())) {
      return this;
    }
    long site = CallSite.hash(4);
    return sites.size() < MAX_SITES
        ? sites.computeIfAbsent(site, unused -> new TransactionKind(this))
        : sites.getOrDefault(site, this);
  }

  /** Its Spring name if that is a method which this thread is in; otherwise nothing. */
  public String runningMethod() {
    return CallSite.isRunning(method) ? method : "";
  }

  /** Names its transactions, for a log. */
  public String describe() {
    return method.isEmpty()
        ? "transactions that start with [" + firstStatement + "]"
        : "transactions of " + LogText.shorten(method);
  }

  /** The deadlocks that it has been on either side of. */
  public List<Meeting> meetings() {
    return meetings;
  }

  /** Whether any of them has given it the cure of locking what it loaded. */
  public boolean locksLoaded() {
    return !meetings.isEmpty() && meetings.stream().anyMatch(Meeting::locksLoaded);
  }

  /** Whether it has lost a deadlock again in spite of a cure. */
  public boolean hasLostWithCure() {
    return meetings.stream().anyMatch(Meeting::cameBack);
  }

  /** Past the bound, the oldest meeting is forgotten on this side. */
  void add(Meeting meeting) {
    if (!meetings.contains(meeting)) {
      meetings.add(meeting);
    }
    if (meetings.size() > MAX_MEETINGS) {
      meetings.remove(0);
    }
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

  /**
   * Whether its transactions should wait on account of a meeting.
   *
   * @param locking whether the transaction at hand is about to lock, which otherwise is a guess
   */
  boolean takesPartIn(Meeting meeting, boolean locking) {
    if (!hasDeadlocked
        && (calm >= CALM || (timed > 0 && Collections.disjoint(tables, meeting.tables)))) {
      return false;
    }
    return lockingHabit > 0 || (locking && (hasDeadlocked || lockingHabit == 0));
  }

  void deadlocked() {
    hasDeadlocked = true;
    lockingHabit = Math.max(lockingHabit, 1);
  }

  /** Notes how a transaction fared that ran beside others of a kind that this one has met. */
  void overlapped(boolean atRisk) {
    calm = atRisk ? 0 : Math.min(CALM, calm + 1);
  }

  /** Whether it has run several times, and has never been seen to lock a row or to wait for one. */
  boolean hasOnlyRead() {
    return root.onlyRead.get() == HABIT;
  }

  /** Notes that it may deadlock. */
  void locked() {
    if (root.onlyRead.get() >= 0) {
      root.onlyRead.set(-1);
    }
  }

  /** Learns from a transaction that has ended. */
  void ended(TransactionRecord record, long now) {
    LockSequence sequence = record.sequence;
    if (sequence != null) {
      innerWork.countTransaction();
    } else if (!hasOnlyRead()) {
      root.onlyRead.updateAndGet(times -> times < 0 ? times : Math.min(HABIT, times + 1));
    }
    int habit =
        step(lockingHabit, sequence != null && (record.deadlocked || record.takesSeveralSteps()));
    if (habit != lockingHabit) {
      lockingHabit = habit;
    }
    for (LockSequence.Item step = sequence == null ? null : sequence.first;
        step != null;
        step = step.next) {
      if (!tables.containsAll(step.statement.tables) && tables.size() < MAX_TABLES) {
        Set<String> more = new HashSet<>(tables);
        more.addAll(step.statement.tables);
        tables = more;
      }
    }
    // One that idled or was held up must not make others wait longer for the next.
    if (sequence != null && record.committed && !record.deadlocked) {
      long took = now - record.running - record.waitedMidway;
      duration = timed == 0 ? took : (3 * duration + Math.min(took, 2 * duration)) / 4;
      timed = Math.min(TIMED, timed + 1);
    }
  }

  /** Learns from a commit which loaded rows it locks. The first to tell teaches the root too. */
  void committed(TransactionRecord record, boolean lockedBySetting) {
    loadedKeys.committed(record, lockedBySetting || locksLoaded());
    if ((record.deadlocked || meetings.isEmpty()) && !root.loadedKeys.isConfirmed()) {
      root.loadedKeys.study(record);
    }
  }

  /** A site goes by its root's until it has committed. */
  LoadedKeys loadedKeysInForce() {
    return loadedKeys.isConfirmed() ? loadedKeys : root.loadedKeys;
  }

  /** How long its transactions run, waits at gates aside. */
  long duration() {
    return duration;
  }

  /** Whether that is more than a guess. */
  boolean isTimed() {
    return timed > 0;
  }

  boolean isWellTimed() {
    return timed == TIMED;
  }

  private static int step(int habit, boolean did) {
    return Math.max(-HABIT, Math.min(HABIT, habit + (did ? 1 : -1)));
  }
}
