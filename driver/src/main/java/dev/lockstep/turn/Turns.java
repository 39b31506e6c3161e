package dev.lockstep.turn;

import dev.lockstep.context.Context;
import dev.lockstep.dialect.AdvisoryLocks;
import dev.lockstep.dialect.Failure;
import dev.lockstep.dialect.Trait;
import dev.lockstep.log.Log;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The turns that one connection's transaction holds. All of them end with it. */
public final class Turns {
  private static final Log log = Log.of("gate");
  private static final String ACTIVITY = "waiting for its turn at a Lockstep gate";
  private static final String ABORTED = "25P02";

  /** How often the first in line checks that the holder's connection is alive. */
  private static final long CHECK_HOLDER = TimeUnit.MILLISECONDS.toNanos(250);

  /** How long a server that refused advisory locks is not asked again. */
  private static final long REFUSAL_LASTS = TimeUnit.MINUTES.toNanos(1);

  /**
   * The transactions that hold locks, by the thread that last ran them. Lists are never changed.
   */
  private static final ConcurrentMap<Thread, List<Turns>> byThread = new ConcurrentHashMap<>();

  private final Context context;
  private final Map<String, Ticket> tickets = new HashMap<>();
  private final Set<String> claims = ConcurrentHashMap.newKeySet(0);
  private @Nullable Thread thread;
  private boolean askedServer;
  private long refusedUntil = System.nanoTime();

  public Turns(Context context) {
    this.context = context;
  }

  /** Notes that this thread runs the transaction, and is about to take locks in it. */
  @SuppressWarnings("ReferenceEquality") // Threads are compared by identity.
  public void locking() {
    Thread current = Thread.currentThread();
    if (thread != current && !context.transaction().autoCommit()) {
      leaveThread();
      thread = current;
      byThread.merge(current, List.of(this), Turns::concat);
    }
  }

  /**
   * Whether this thread has another transaction open that holds locks, as under REQUIRES_NEW. The
   * server cannot see that this one holds that one up, so a wait here could hang both.
   */
  public boolean threadHoldsLocksElsewhere() {
    return onThisThread(other -> true);
  }

  /** Notes a name that the transaction has locked by some means, for {@link #threadHasClaimed}. */
  public void claim(String name) {
    claims.add(name);
  }

  /** Whether another transaction of this thread has claimed the name. */
  public boolean threadHasClaimed(String name) {
    return onThisThread(other -> other.claims.contains(name));
  }

  /** How many turns the transaction holds. */
  public int count() {
    return tickets.size();
  }

  /** Whether the transaction holds this turn, and no rollback can have taken it away. */
  public boolean holds(String name) {
    Ticket ticket = tickets.get(name);
    return ticket != null
        && (!ticket.onServer
            || !context.has(Trait.FAILURE_ABORTS)
            || ticket.generation == context.transaction().generation());
  }

  /**
   * Takes a turn, waiting until the deadline at most; one that has passed makes it only try. The
   * turn covers this process only if asking the server would take the transaction's snapshot.
   *
   * @param width how many may hold the turn at once; more than one covers this process only
   */
  public boolean takeBeforeSnapshot(String name, int width, long deadline) throws SQLException {
    return take(name, width, deadline, true);
  }

  /** Takes a turn across hosts, for a caller that queries the server in any case. */
  public boolean take(String name, long deadline) throws SQLException {
    return take(name, 1, deadline, false);
  }

  private boolean take(String name, int width, long deadline, boolean spareSnapshot)
      throws SQLException {
    if (holds(name)) {
      return true;
    }
    Ticket ticket =
        tickets.computeIfAbsent(
            name, unused -> new Ticket(context.dialect().server() + "/" + name, width, this));
    boolean taken = false;
    try {
      AdvisoryLocks server = width == 1 ? server(spareSnapshot) : null;
      taken =
          waitInProcess(name, ticket, server, deadline)
              && (server == null || waitOnServer(name, ticket, server, deadline));
      return taken;
    } finally {
      if (!taken) {
        tickets.remove(name);
        ticket.leave();
      }
    }
  }

  /** Ends every turn. The server's locks go first, so that the next in line finds them free. */
  public void release() {
    try {
      AdvisoryLocks server = askedServer ? context.dialect().advisoryLocks() : null;
      if (server != null) {
        server.releaseAll();
        askedServer = false;
      }
    } catch (SQLException e) {
      // A dead connection has lost its locks; a live one is asked again at its next release.
      log.debug("Advisory locks could not be released: SQLState " + e.getSQLState());
    } finally {
      if (!tickets.isEmpty()) {
        tickets.values().forEach(Ticket::leave);
        tickets.clear();
      }
      claims.clear();
      leaveThread();
    }
  }

  private boolean waitInProcess(
      String name, Ticket ticket, @Nullable AdvisoryLocks server, long deadline)
      throws SQLException {
    while (!ticket.admitted()) {
      long left = deadline - System.nanoTime();
      if (left <= 0) {
        return false;
      }
      context.sql().patience().park(Math.min(left, CHECK_HOLDER), ACTIVITY);
      Ticket holder = ticket.blocker();
      if (holder != null && isGone(name, holder, server)) {
        holder.leave();
      }
    }
    return true;
  }

  /**
   * A holder does not learn that it was killed until it next speaks, but its lock is free at once.
   */
  private boolean isGone(String name, Ticket holder, @Nullable AdvisoryLocks server)
      throws SQLException {
    if (holder.owner.context.sql().connection().isClosed()) {
      return true;
    }
    return holder.onServer && server != null && Boolean.TRUE.equals(ask(name, server, 0));
  }

  private boolean waitOnServer(String name, Ticket ticket, AdvisoryLocks server, long deadline)
      throws SQLException {
    Boolean taken = ask(name, server, Math.max(0, deadline - System.nanoTime()));
    if (taken == null) {
      return true;
    }
    ticket.generation = context.transaction().generation();
    ticket.onServer = taken && !context.transaction().autoCommit();
    return taken;
  }

  /** Returns whether the server's lock was got, or null if the server will not say. */
  private @Nullable Boolean ask(String name, AdvisoryLocks server, long nanos) throws SQLException {
    askedServer = true;
    try {
      if (context.transaction().autoCommit()) {
        // Releasing a lock after the statement would clear its warnings and its ROW_COUNT().
        long start = System.nanoTime();
        server.waitUntilFree(name, nanos);
        return nanos > 0 && System.nanoTime() - start < nanos;
      }
      boolean taken =
          Boolean.TRUE.equals(context.transaction().shielded(() -> server.take(name, nanos)));
      if (taken && context.has(Trait.FAILURE_ABORTS)) {
        context.transaction().touch();
      }
      return taken;
    } catch (SQLException e) {
      refused(e);
      return null;
    }
  }

  private @Nullable AdvisoryLocks server(boolean spareSnapshot) throws SQLException {
    AdvisoryLocks server = context.dialect().advisoryLocks();
    try {
      return server != null
              && System.nanoTime() - refusedUntil >= 0
              && (!spareSnapshot || server.usable())
          ? server
          : null;
    } catch (SQLException e) {
      refused(e);
      return null;
    }
  }

  private void refused(SQLException e) throws SQLException {
    if (context.classify(e) != Failure.ORDINARY) {
      throw e;
    } else if (ABORTED.equals(e.getSQLState())) {
      return;
    }
    refusedUntil = System.nanoTime() + REFUSAL_LASTS;
    if (log.once(context.dialect().server())) {
      log.warn(
          "The server refused an advisory lock (SQLState "
              + e.getSQLState()
              + ", code "
              + e.getErrorCode()
              + "), so gates cover this process only. Let the user call GET_LOCK, or pg_try_advisory_xact_lock, for hosts to share them.");
    }
  }

  private boolean onThisThread(Predicate<Turns> test) {
    for (Turns other : byThread.getOrDefault(Thread.currentThread(), List.of())) {
      if (!other.equals(this)
          && other.context.dialect().server().equals(context.dialect().server())
          && test.test(other)) {
        return true;
      }
    }
    return false;
  }

  private void leaveThread() {
    if (thread != null) {
      byThread.computeIfPresent(thread, (unused, all) -> without(all));
      thread = null;
    }
  }

  private @Nullable List<Turns> without(List<Turns> all) {
    if (all.size() == 1) {
      return null;
    }
    List<Turns> rest = new ArrayList<>(all);
    rest.remove(this);
    return rest;
  }

  private static List<Turns> concat(List<Turns> first, List<Turns> second) {
    List<Turns> all = new ArrayList<>(first);
    all.addAll(second);
    return all;
  }
}
