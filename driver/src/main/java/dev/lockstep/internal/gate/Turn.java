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
    longest = Math.min(most, LONGEST);
    admitted = turns.takeLearned(names, acrossHosts, this);
    admittedAt = System.nanoTime();
    return admittedAt - began;
  }

  /** Whether a deadlock of its transaction would show that the turn is not enough. */
  Learner.Turn proof() {
    if (!admitted || isSettling(began)) {
      return Learner.Turn.NONE;
    }
    return acrossHosts ? Learner.Turn.ON_ALL_HOSTS : Learner.Turn.IN_PROCESS;
  }

  @Override
  public long allowance() {
    Timing known = path.holding.count() > 0 ? path.holding : path.withoutTurn;
    return Math.min(LONGEST, (long) (USUAL_TIMES * known.mean()));
  }

  /** To pass one that is waiting out an earlier deadlock would only begin another. */
  @Override
  public long deadline(long allowanceAhead) throws SQLException {
    long now = System.nanoTime();
    long left = Math.min(longest, session.longestWait()) - (now - began);
    return now + (isSettling(began) ? left : Math.min(left, allowanceAhead + SLACK));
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

  private boolean isSettling(long time) {
    return rules.values().stream().anyMatch(governor -> governor.isSettling(time));
  }
}
