package dev.lockstep.internal.recipe;

import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.locking.Key;
import dev.lockstep.internal.locking.NamedLocks;
import dev.lockstep.internal.locking.RowLocks;
import dev.lockstep.internal.locking.RowLocks.IfHeld;
import dev.lockstep.internal.transaction.Listener;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Takes one call's parent rows. A row that exists is locked. For one that does not, transactions
 * take a named lock for its key, so nothing is inserted.
 */
final class ParentLocks {
  /** PostgreSQL's advisory locks share one small table among all sessions. */
  private static final int MAX_NAMED_LOCKS = 256;

  /**
   * The server cannot see a cycle that runs through a named lock. So a transaction that holds locks
   * waits only this long before it waits for the row instead.
   */
  private static final long BEFORE_ROW_WAIT = TimeUnit.SECONDS.toNanos(1);

  /** With no row to wait for, it goes on without the named lock after this long. */
  private static final long MISSING_ROW_WAIT = TimeUnit.SECONDS.toNanos(5);

  private final Transaction transaction;
  private final Listener listener;
  private final NamedLocks namedLocks;
  private final PlainReads reads;
  private final List<ParentRows> parents;
  private final long deadline;

  /** False under REQUIRES_NEW: a wait for what the suspended transaction holds would never end. */
  private final boolean mayWait;

  ParentLocks(
      Transaction transaction,
      Listener listener,
      Duration wait,
      NamedLocks namedLocks,
      PlainReads reads,
      List<ParentRows> parents) {
    this.transaction = transaction;
    this.listener = listener;
    this.namedLocks = namedLocks;
    this.reads = reads;
    this.parents = parents;
    mayWait = !namedLocks.threadHoldsLocksElsewhere();
    deadline = System.nanoTime() + (mayWait ? wait.toNanos() : 0);
  }

  void lock() throws SQLException {
    if (transaction.isolation().extraLockMayFail()) {
      takeOnlyNamedLocks();
    } else if (transaction.dialect().has(Trait.GAP_LOCKS)) {
      lockWithoutGaps();
    } else if (transaction.untouched() && transaction.dialect().queriesTakeSnapshot()) {
      lockBeforeSnapshot();
    } else {
      for (ParentRows rows : parents) {
        lockRowsOrNames(rows);
      }
    }
    transaction.tookLocks();
    for (ParentRows rows : parents) {
      rows.keys().forEach(key -> transaction.held().lockedParent(rows.lockName(key)));
    }
  }

  /** The parent may have changed since the snapshot, so its row is left alone. */
  private void takeOnlyNamedLocks() throws SQLException {
    long until = missingRowDeadline();
    for (ParentRows rows : parents) {
      skipped(rows, "only a turn was taken, since " + PlainReads.MAY_HAVE_CHANGED);
      for (Key key : rows.keys()) {
        takeNamedLock(rows, key, until);
      }
    }
  }

  /**
   * On InnoDB, locking a missing row locks a gap, and the application's upserts would deadlock on
   * that. Whether a row exists cannot always be read, and a snapshot may be out of date, so every
   * transaction takes the named lock, and the row as well if it is seen to exist.
   */
  private void lockWithoutGaps() throws SQLException {
    List<BitSet> stillHeld = new ArrayList<>();
    for (ParentRows rows : parents) {
      stillHeld.add(takeNamedLocks(rows));
    }
    List<BitSet> toLock = new ArrayList<>();
    for (int i = 0; i < parents.size(); i++) {
      BitSet existing = existing(parents.get(i));
      if (existing == null) {
        skipped(parents.get(i), "only a turn was taken, since " + PlainReads.TOO_EARLY);
      }
      // If the named lock stayed busy, wait for the row: there the server can see a deadlock.
      toLock.add(existing != null ? existing : mayWait ? stillHeld.get(i) : new BitSet());
    }
    reads.finish();
    for (int i = 0; i < parents.size(); i++) {
      ParentRows rows = parents.get(i);
      List<Key> keys = rows.keys();
      List<Key> some = toLock.get(i).stream().mapToObj(keys::get).collect(Collectors.toList());
      lockRows(rows, some, false);
      long until = within(BEFORE_ROW_WAIT);
      for (int late : stillHeld.get(i).stream().filter(toLock.get(i)::get).toArray()) {
        takeNamedLock(rows, keys.get(late), until);
      }
    }
  }

  /** Returns the keys whose named locks others still hold. */
  private BitSet takeNamedLocks(ParentRows rows) throws SQLException {
    boolean holdsLocks = transaction.holdsLocks();
    BitSet existing = holdsLocks ? existing(rows) : null;
    List<Key> keys = rows.keys();
    long forRow = holdsLocks ? within(BEFORE_ROW_WAIT) : deadline;
    long forMissing = missingRowDeadline();
    BitSet stillHeld = new BitSet();
    for (int i = 0; i < keys.size(); i++) {
      boolean missing = existing != null && !existing.get(i);
      stillHeld.set(i, !takeNamedLock(rows, keys.get(i), missing ? forMissing : forRow));
    }
    return stillHeld;
  }

  private long missingRowDeadline() {
    return transaction.holdsLocks() ? within(MISSING_ROW_WAIT) : deadline;
  }

  private long within(long nanos) {
    long now = System.nanoTime();
    return now + Math.min(deadline - now, nanos);
  }

  private void skipped(ParentRows rows, String reason) {
    listener.recipeSkipped(rows.table.name, ParentKeys.RECIPE, reason);
  }

  /**
   * Where the query that waits has already taken the snapshot, the transaction would not see what
   * it waited for. So it waits, rolls back, and starts again until it gets the rows at once.
   */
  private void lockBeforeSnapshot() throws SQLException {
    boolean atOnce = true;
    while (System.nanoTime() - deadline < 0) {
      transaction.rollBack();
      try {
        if (lockAll(atOnce) && atOnce) {
          return;
        }
      } catch (SQLException e) {
        Failure failure = transaction.dialect().classify(e);
        if (failure != Failure.CONFLICT && !(atOnce && failure == Failure.LOCK_TIMEOUT)) {
          throw e;
        }
      }
      atOnce = !atOnce;
    }
    transaction.rollBack();
    lockAll(false);
  }

  private boolean lockAll(boolean atOnce) throws SQLException {
    for (ParentRows rows : parents) {
      for (Key key : rows.keys()) {
        if (!takeNamedLock(rows, key, atOnce ? System.nanoTime() : deadline) && atOnce) {
          return false;
        }
      }
      lockRows(rows, rows.keys(), atOnce);
    }
    return true;
  }

  /** Goes through the keys in order, locking those that exist together. */
  private void lockRowsOrNames(ParentRows rows) throws SQLException {
    List<Key> keys = rows.keys();
    BitSet existing = keys.size() > 1 ? existing(rows) : null;
    for (int from = 0, to; from < keys.size(); from = to) {
      to = existing == null ? from + 1 : Math.max(from + 1, existing.nextClearBit(from));
      List<Key> some = keys.subList(from, to);
      if (lockRows(rows, some, false) == 0 && some.size() == 1) {
        takeNamedLock(rows, some.get(0), missingRowDeadline());
        // Whoever held the named lock may have inserted the row.
        lockRows(rows, some, false);
      }
    }
  }

  private boolean takeNamedLock(ParentRows rows, Key key, long until) throws SQLException {
    String name = rows.lockName(key);
    boolean tooMany = namedLocks.count() >= MAX_NAMED_LOCKS && !namedLocks.holds(name);
    return tooMany || namedLocks.take(name, until);
  }

  private @Nullable BitSet existing(ParentRows rows) throws SQLException {
    return reads.existing(rows.table, rows.keys());
  }

  private int lockRows(ParentRows rows, List<Key> keys, boolean noWait) throws SQLException {
    if (keys.isEmpty()) {
      return 0;
    }
    RowLocks locks = new RowLocks(transaction, rows.table.name, rows.table.facts);
    keys.forEach(key -> locks.add(key, null));
    locks.sort();
    IfHeld ifHeld = !mayWait ? IfHeld.SKIP : noWait ? IfHeld.FAIL : IfHeld.WAIT;
    Integer found = transaction.quietly(() -> locks.lock(ifHeld));
    if (found == null) {
      skipped(rows, "only a turn was taken, since the server would not lock the row");
      return 0;
    } else if (found > 0) {
      transaction.tookLocks();
    }
    return found;
  }
}
