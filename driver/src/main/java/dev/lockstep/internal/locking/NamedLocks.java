package dev.lockstep.internal.locking;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.locking.ServerNamedLocks.Answer;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;

/** The named locks that one connection's transaction holds. All of them end with it. */
public final class NamedLocks {
  /** What an exception says of a wait that was ended. */
  public static final String ACTIVITY = "waiting for its turn at a Lockstep gate";

  /** How often the first in the queue checks that the holder's connection is alive. */
  private static final long CHECK_HOLDER = TimeUnit.MILLISECONDS.toNanos(250);

  private final Transaction transaction;
  private long gateWait;
  private final ServerNamedLocks server;
  private final NamedLockOwner owner = new NamedLockOwner(this);

  public NamedLocks(Transaction transaction, Settings settings) {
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
    return owner.threadHasOther(other -> other.transaction.holdsLocks() || other.count() > 0);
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
   * too. It may be waiting for them, and each would wait as long in vain.
   */
  public boolean takeAtGate(String name, long deadline) throws SQLException {
    return take(name, deadline, true);
  }

  /** Takes a lock across hosts, for a caller that queries the server in any case. */
  public boolean take(String name, long deadline) throws SQLException {
    return take(name, deadline, false);
  }

  private boolean take(String name, long deadline, boolean atGate) throws SQLException {
    if (holds(name)) {
      return true;
    }
    String queue = transaction.dialect().server() + "/" + name;
    LockRequest request =
        owner.requests.computeIfAbsent(name, unused -> new LockRequest(queue, owner));
    boolean taken = false;
    try {
      taken =
          waitInProcess(name, request, deadline, atGate)
              && waitOnServer(name, request, deadline, atGate);
      return taken;
    } finally {
      if (!taken) {
        owner.requests.remove(name);
        request.leave();
      }
    }
  }

  /**
   * Releases them all. The server's locks go first, so that the next in the queue finds them free.
   */
  public void release() {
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
          request.overtakeHoldersOf(gateWait);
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
    NamedLocks other = holder.owner.get();
    return other == null
        || other.transaction.sql().connection().isClosed()
        || (holder.onServer && server.ask(name, 0, atGate) == Answer.GOT);
  }

  private boolean waitOnServer(String name, LockRequest request, long deadline, boolean atGate)
      throws SQLException {
    LockRequest overtaken = request.overtook;
    long left = Math.max(0, deadline - System.nanoTime());
    Answer answer = server.ask(name, overtaken == null ? left : 0, atGate);
    if (answer == Answer.GOT && overtaken != null) {
      overtaken.leave();
    }
    request.generation = transaction.generation();
    request.onServer = answer == Answer.GOT && !transaction.autoCommit();
    return answer != Answer.BUSY || overtaken != null;
  }
}
