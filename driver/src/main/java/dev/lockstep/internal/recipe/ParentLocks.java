package dev.lockstep.internal.recipe;

import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.locking.Key;
import dev.lockstep.internal.locking.RowLocks;
import dev.lockstep.internal.locking.RowLocks.IfHeld;
import dev.lockstep.internal.locking.Turns;
import dev.lockstep.internal.transaction.SkippedRecipes;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Takes one call's parent rows. A row that exists is locked. For one that does not, transactions
 * take a named lock for its key, so nothing is inserted.
 */
final class ParentLocks {
  /** PostgreSQL's advisory locks share one small table among all sessions. */
  private static final int MAX_NAMED_LOCKS = 256;

  private final Transaction transaction;
  private final Turns turns;
  private final PlainReads reads;
  private final List<ParentRows> parents;
  private final long deadline;

  /** False under REQUIRES_NEW: a wait for what the suspended transaction holds would never end. */
  private final boolean mayWait;

  private boolean holdsAParent;

  ParentLocks(
      Transaction transaction,
      Duration wait,
      Turns turns,
      PlainReads reads,
      List<ParentRows> parents) {
    this.transaction = transaction;
    this.turns = turns;
    this.reads = reads;
    this.parents = parents;
    holdsAParent = transaction.held().hasParents();
    mayWait = !turns.threadHoldsLocksElsewhere();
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

    for (ParentRows rows : parents) {
      skipped(rows, "only a turn was taken, since " + PlainReads.MAY_HAVE_CHANGED);
      for (Key key : rows.keys()) {
        takeNamedLock(rows, key, deadline);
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

      for (int late : stillHeld.get(i).stream().filter(toLock.get(i)::get).toArray()) {
        takeNamedLock(rows, keys.get(late), deadline);
      }
    }
  }

  /** Returns the keys whose named locks others still hold. */
  private BitSet takeNamedLocks(ParentRows rows) throws SQLException {
    List<Key> keys = rows.keys();
    BitSet stillHeld = new BitSet();
    for (int i = 0; i < keys.size(); i++) {
      stillHeld.set(i, !takeNamedLock(rows, keys.get(i), deadline));
    }
    return stillHeld;
  }

  private void skipped(ParentRows rows, String reason) {
    SkippedRecipes.note(transaction, rows.table.name, ParentKeys.RECIPE, reason);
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
        takeNamedLock(rows, some.get(0), deadline);
        // Whoever held the named lock may have inserted the row.
        lockRows(rows, some, false);
      }
    }
  }

  private boolean takeNamedLock(ParentRows rows, Key key, long until) throws SQLException {
    String name = rows.lockName(key);
    boolean tooMany = turns.count() >= MAX_NAMED_LOCKS && !turns.holds(name);
    return tooMany || turns.takeForParent(name, until, holdsAParent);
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
      holdsAParent = true;
      transaction.tookLocks();
    }
    return found;
  }
}
