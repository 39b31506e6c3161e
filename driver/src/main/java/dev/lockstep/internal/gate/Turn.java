package dev.lockstep.internal.gate;

import dev.lockstep.internal.learning.GovernedRule;
import dev.lockstep.internal.learning.Governor;
import dev.lockstep.internal.learning.Learner;
import dev.lockstep.internal.locking.Patience;
import dev.lockstep.internal.locking.Turns;
import dev.lockstep.internal.trace.CodePath;
import dev.lockstep.internal.trace.Timing;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;

/** One transaction's learned turn: what it waits for, how patiently, and how that went. */
final class Turn implements Patience {
  /** A transaction is waited for so many times as long as its code usually holds a turn. */
  private static final int USUAL_TIMES = 3;

  /** Added to each wait, for a pause of the JVM or the network. */
  private static final long SLACK = TimeUnit.MILLISECONDS.toNanos(50);

  private static final long LONGEST = TimeUnit.SECONDS.toNanos(1);

  /** The most that is added for a server that is still resolving deadlocks. */
  static final long LONGEST_STALL = TimeUnit.SECONDS.toNanos(5);

  final SortedSet<String> names = new TreeSet<>();

  /** Each rule that it serves, with the governor of the wait that was on. */
  final Map<GovernedRule, Governor> rules = new LinkedHashMap<>();

  boolean acrossHosts;

  /** Whether it got every name in time. */
  boolean admitted;

  long admittedAt;

  private final CodePath path;
  private final SessionLimits session;
  private long began;
  private long longest;

  Turn(CodePath path, SessionLimits session) {
    this.path = path;
    this.session = session;
  }

  /** Waits at most this long, or less. Returns how long it took. */
  long take(Turns turns, long most) throws SQLException {
    began = System.nanoTime();
    longest = most;
    admitted = turns.takeLearned(names, acrossHosts, this);
    admittedAt = System.nanoTime();
    return admittedAt - began;
  }

  boolean isGate() {
    return rules.values().stream().anyMatch(governor -> governor.isGate);
  }

  /** Whether a deadlock of its transaction would show that the turn is not enough. */
  Learner.Turn proof() {
    if (!admitted) {
      return Learner.Turn.NONE;
    } else if (rules.values().stream().anyMatch(governor -> governor.isUnproven(admittedAt))) {
      return Learner.Turn.UNPROVEN;
    }
    return acrossHosts ? Learner.Turn.ON_ALL_HOSTS : Learner.Turn.IN_PROCESS;
  }

  @Override
  public long allowance() {
    Timing known = path.holding.count() > 0 ? path.holding : path.withoutTurn;
    return Math.min(LONGEST, (long) (USUAL_TIMES * known.mean()));
  }

  /**
   * PostgreSQL takes a second over each deadlock. Code that deadlocks would then be waiting for
   * rows in any case, and by passing the queue would begin the next deadlock, without end.
   */
  @Override
  public long deadline(long from, long allowanceAhead) throws SQLException {
    long stall = path.isVictim() && session.findsDeadlocksLate() ? stallLeft(began) : 0;
    long wanted = Math.min(stall + LONGEST, Math.max(stall, from - began) + allowanceAhead + SLACK);
    return began + Math.min(wanted, Math.min(longest, session.longestWait()));
  }

  /**
   * A queue whose rule has only lapsed is served to its end. Let go at once, it would lose all its
   * transactions to find out what one deadlock shows.
   */
  @Override
  public boolean lasts() {
    return !Thread.currentThread().isInterrupted()
        && rules.values().stream()
            .anyMatch(governor -> governor.state() != Governor.State.TOO_COSTLY);
  }

  /** For how long after this time the server may be resolving deadlocks. */
  long stallLeft(long time) {
    long left = 0;
    for (Governor governor : rules.values()) {
      left = Math.max(left, governor.stalledUntil() - time);
    }
    return left;
  }
}
