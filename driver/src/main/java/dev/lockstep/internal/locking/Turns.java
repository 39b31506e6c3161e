package dev.lockstep.internal.locking;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.locking.ServerNamedLocks.Answer;
import dev.lockstep.internal.query.CallDeadline;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * The turns that one connection's transaction holds: at learned and named gates, for learned keys
 * and for parents. Each is a name with a queue in this process, and where hosts share it an
 * advisory lock too. All of them end with the transaction.
 */
public final class Turns {
  /** What an exception says of a wait that was ended. */
  public static final String ACTIVITY = "waiting for its turn at a Lockstep gate";

  /** How often the first in the queue checks that the holder's connection is alive. */
  private static final long CHECK_HOLDER = TimeUnit.MILLISECONDS.toNanos(250);

  /** How often one that waits for a learned turn checks whether it still should. */
  private static final long CHECK_PATIENCE = TimeUnit.MILLISECONDS.toNanos(20);

  private static final long WAIT_WITH_LOCKS = TimeUnit.SECONDS.toNanos(1);

  /**
   * The wait of one that holds another parent. Two that take them in opposite orders wait this out
   * every time, and all who want either parent queue behind them.
   */
  private static final long WAIT_WITH_A_PARENT = TimeUnit.MILLISECONDS.toNanos(50);

  /** So many other hosts are taken to be ahead, since their queues cannot be seen. */
  private static final int HOSTS_AHEAD = 3;

  private final Transaction transaction;
  private long gateWait;
  private long waitedWithLocks;
  private final ServerNamedLocks server;
  private final NamedLockOwner owner = new NamedLockOwner(this);

  public Turns(Transaction transaction, Settings settings) {
    gateWait = settings.gateWait().toNanos();
    this.transaction = transaction;
    server = new ServerNamedLocks(transaction);
  }

  /** Takes new settings, between transactions. */
  public void use(Settings settings) {
    gateWait = settings.gateWait().toNanos();
  }

  /** Notes that this thread runs the transaction. */
  public void running() {
    if (!transaction.autoCommit()) {
      owner.onThisThread();
    }
  }

  /**
   * Whether this thread has another transaction open that holds locks, as under REQUIRES_NEW, in
   * any database. No server can see that the other waits for this one, so a wait here could hang
   * both.
   */
  public boolean threadHoldsLocksElsewhere() {
    return owner.threadHasOther(
        other -> (other.transaction.holdsLocks() || other.count() > 0) && other.isConnected());
  }

  /** A pool may close the vendor's connection, and tell Lockstep nothing. */
  private boolean isConnected() {
    try {
      return !transaction.sql().connection().isClosed();
    } catch (SQLException broken) {
      return false;
    }
  }

  /** How many named locks the transaction holds. */
  public int count() {
    return owner.requests.size();
  }

  /** Whether the transaction holds this lock, and no rollback can have taken it away. */
  public boolean holds(String name) {
    LockRequest request = owner.requests.get(name);
    return request != null
        && (!request.onServer
            || !server.endWithTransaction()
            || request.generation == transaction.generation());
  }

  /**
   * Takes a gate's lock, waiting until the deadline at most; one that has passed makes it only try.
   * The lock covers this process only if asking the server would take the transaction's snapshot.
   *
   * <p>A holder that has kept someone waiting for all of {@code gate-wait} is overtaken by the rest
   * too. It may be waiting for them, and each would wait as long in vain. A holder on another host
   * cannot be overtaken, so each does wait that long for it.
   */
  public boolean takeAtGate(String name, long deadline) throws SQLException {
    return take(name, deadline, true);
  }

  /**
   * Takes a parent's turn across hosts, for a caller that queries the server in any case.
   *
   * <p>The server cannot see a cycle that runs through a turn. So a transaction that holds row
   * locks has only {@link #WAIT_WITH_LOCKS} for all of its turns, and then goes on to wait for
   * rows.
   */
  public boolean takeForParent(String name, long deadline, boolean holdsAParent)
      throws SQLException {
    if (!transaction.holdsLocks()) {
      return take(name, deadline, false);
    }
    long start = System.nanoTime();
    long most =
        Math.min(
            WAIT_WITH_LOCKS - waitedWithLocks, holdsAParent ? WAIT_WITH_A_PARENT : Long.MAX_VALUE);
    try {
      return take(name, start + Math.min(deadline - start, most), false);
    } finally {
      waitedWithLocks += System.nanoTime() - start;
    }
  }

  private boolean take(String name, long deadline, boolean atGate) throws SQLException {
    if (holds(name)) {
      return true;
    }

    LockRequest request = request(name, gateWait);
    boolean taken = false;
    try {
      taken =
          waitInProcess(name, request, deadline, atGate)
              && waitOnServer(name, request, deadline, atGate);
      return taken;
    } finally {
      if (!taken) {
        withdraw(name);
      }
    }
  }

  /**
   * Takes learned turns in the order of their names, and returns whether it got them all in time.
   * Those in the process come first, so that hosts cannot wait for each other in a circle.
   */
  public boolean takeLearned(SortedSet<String> names, boolean acrossHosts, Patience patience)
      throws SQLException {
    for (String name : names) {
      LockRequest request = request(name, patience.allowance());
      if (!request.admitted && !awaitLearned(name, request, patience)) {
        return false;
      }
    }
    List<String> missing = new ArrayList<>(acrossHosts ? names : Set.of());
    missing.removeIf(name -> request(name, 0).onServer && holds(name));
    if (missing.isEmpty()) {
      return true;
    }
    try {
      long left =
          patience.lasts()
              ? patience.deadline(System.nanoTime(), HOSTS_AHEAD * patience.allowance())
                  - System.nanoTime()
              : 0;
      Answer answer = server.ask(missing, Math.max(0, left), true);
      missing.forEach(name -> noteAnswer(request(name, 0), answer));
      return answer != Answer.BUSY;
    } catch (SQLException e) {
      if (!Thread.currentThread().isInterrupted()
          || transaction.dialect().classify(e) != Failure.CANCELLED) {
        throw e;
      }
      checkWanted();
      return false;
    }
  }

  /** Whether another transaction has stopped waiting for one of these turns. */
  public boolean wasOvertaken() {
    return owner.requests.values().stream().anyMatch(request -> request.overtaken);
  }

  private boolean awaitLearned(String name, LockRequest request, Patience patience)
      throws SQLException {
    boolean inTime = false;
    try {
      long from = System.nanoTime();
      long ahead = request.allowanceAhead();
      for (long left = patience.deadline(from, ahead) - System.nanoTime();
          !request.admitted && left > 0 && patience.lasts();
          left = patience.deadline(from, ahead) - System.nanoTime()) {
        LockSupport.parkNanos(this, Math.min(left, CHECK_PATIENCE));
        checkWanted();
      }
      inTime = request.admitted;
      return inTime;
    } finally {
      if (!inTime) {
        request.overtakeOverdue();
      }
      if (!request.admitted) {
        withdraw(name);
      }
    }
  }

  /** An interrupt would not have failed the vendor's call, but a cancel or a close would. */
  private void checkWanted() throws SQLException {
    CallDeadline deadline = transaction.sql().deadline();
    if (deadline.isCancelled() || deadline.isClosed()) {
      deadline.check(ACTIVITY);
    }
  }

  private LockRequest request(String name, long allowance) {
    return owner.requests.computeIfAbsent(
        name,
        unused -> new LockRequest(transaction.dialect().server() + "/" + name, owner, allowance));
  }

  private void withdraw(String name) {
    Objects.requireNonNull(owner.requests.remove(name)).leave();
  }

  private void noteAnswer(LockRequest request, Answer answer) {
    request.generation = transaction.generation();
    request.onServer = answer == Answer.GOT && !transaction.autoCommit();
  }

  /**
   * Releases them all. The server's locks go first, so that the next in the queue finds them free.
   */
  public void release() {
    waitedWithLocks = 0;
    try {
      server.release();
    } finally {
      owner.leaveAll();
    }
  }

  private boolean waitInProcess(String name, LockRequest request, long deadline, boolean atGate)
      throws SQLException {
    long start = System.nanoTime();
    while (!request.admitted) {
      long left = deadline - System.nanoTime();
      if (left <= 0) {
        if (atGate && deadline - start > 0) {
          request.overtakeOverdue();
        }
        return false;
      }
      transaction.sql().deadline().park(Math.min(left, CHECK_HOLDER), ACTIVITY);
      LockRequest holder = request.blocker;
      if (holder != null && isGone(name, holder, atGate)) {
        holder.leave();
      }
    }
    return true;
  }

  /** A holder does not learn that it was killed until its next statement, but its lock is free. */
  private boolean isGone(String name, LockRequest holder, boolean atGate) throws SQLException {
    Turns other = holder.owner.get();
    return other == null
        || !other.isConnected()
        || (holder.onServer && server.ask(List.of(name), 0, atGate) == Answer.GOT);
  }

  private boolean waitOnServer(String name, LockRequest request, long deadline, boolean atGate)
      throws SQLException {
    LockRequest overtaken = request.overtook;
    long left = Math.max(0, deadline - System.nanoTime());
    Answer answer = server.ask(List.of(name), overtaken == null ? left : 0, atGate);
    if (answer == Answer.GOT && overtaken != null) {
      overtaken.leave();
    }
    noteAnswer(request, answer);
    return answer != Answer.BUSY || overtaken != null;
  }
}
