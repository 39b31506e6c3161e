package dev.lockstep.recipe;

import dev.lockstep.context.Context;
import dev.lockstep.dialect.Failure;
import dev.lockstep.dialect.Trait;
import dev.lockstep.key.Key;
import dev.lockstep.key.KeyOrder;
import dev.lockstep.key.RowLocks;
import dev.lockstep.turn.Turns;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Takes one call's parent rows. A row that exists is locked. For one that does not, transactions
 * take a turn named after its key, so nothing is inserted.
 */
final class ParentLocks {
  /** PostgreSQL's advisory locks share one small table among all sessions. */
  private static final int MAX_TURNS = 256;

  /** How long a transaction that holds locks waits where the server cannot see a deadlock. */
  private static final long UNSEEN_WAIT = TimeUnit.SECONDS.toNanos(1);

  private final Context context;
  private final Turns turns;
  private final PlainReads reads;
  private final List<ParentRows> parents;
  private final long deadline;

  ParentLocks(Context context, Turns turns, PlainReads reads, List<ParentRows> parents) {
    this.context = context;
    this.turns = turns;
    this.reads = reads;
    this.parents = parents;
    deadline = System.nanoTime() + context.settings().gateWait().toNanos();
  }

  void lock() throws SQLException {
    if (context.has(Trait.GAP_LOCKS)) {
      lockWithoutGaps();
    } else if (context.transaction().untouched() && context.dialect().queriesTakeSnapshot()) {
      lockBeforeSnapshot();
    } else {
      for (ParentRows rows : parents) {
        lockOrTakeTurns(rows);
      }
    }
    context.transaction().tookLocks();
  }

  /**
   * On InnoDB, locking a missing row locks a gap, and the application's upserts would deadlock on
   * that. Whether a row exists cannot always be read, and a snapshot may be out of date, so every
   * transaction takes the turn, and the row as well if it is seen to exist.
   */
  private void lockWithoutGaps() throws SQLException {
    for (ParentRows rows : parents) {
      BitSet existing = context.transaction().holdsLocks() ? existing(rows) : null;
      List<Key> keys = rows.keys();
      long brief = Math.min(deadline - System.nanoTime(), UNSEEN_WAIT) + System.nanoTime();
      for (int i = 0; i < keys.size(); i++) {
        takeTurn(rows, keys.get(i), existing != null && existing.get(i) ? brief : deadline);
      }
    }
    List<List<Key>> present = new ArrayList<>();
    for (ParentRows rows : parents) {
      BitSet existing = existing(rows);
      List<Key> keys = rows.keys();
      List<Key> found = new ArrayList<>();
      if (existing != null) {
        existing.stream().forEach(i -> found.add(keys.get(i)));
      }
      present.add(found);
    }
    reads.finish();
    for (int i = 0; i < parents.size(); i++) {
      lockRows(parents.get(i), present.get(i), false);
    }
  }

  /**
   * Where the query that waits has already taken the snapshot, the transaction would not see what
   * it waited for. So it waits, rolls back, and starts again until it gets the rows at once.
   */
  private void lockBeforeSnapshot() throws SQLException {
    boolean atOnce = true;
    while (System.nanoTime() - deadline < 0) {
      context.transaction().rollBack();
      try {
        if (lockAll(atOnce) && atOnce) {
          return;
        }
      } catch (SQLException e) {
        Failure failure = context.classify(e);
        if (failure != Failure.CONFLICT && !(atOnce && failure == Failure.LOCK_TIMEOUT)) {
          throw e;
        }
      }
      atOnce = !atOnce;
    }
    context.transaction().rollBack();
    lockAll(false);
  }

  private boolean lockAll(boolean atOnce) throws SQLException {
    for (ParentRows rows : parents) {
      for (Key key : rows.keys()) {
        if (!takeTurn(rows, key, atOnce ? System.nanoTime() : deadline) && atOnce) {
          return false;
        }
      }
      lockRows(rows, rows.keys(), atOnce);
    }
    return true;
  }

  /** Goes through the keys in order, locking those that exist together. */
  private void lockOrTakeTurns(ParentRows rows) throws SQLException {
    List<Key> keys = rows.keys();
    BitSet existing = keys.size() > 1 ? existing(rows) : null;
    for (int from = 0, to; from < keys.size(); from = to) {
      to = existing == null ? from + 1 : Math.max(from + 1, existing.nextClearBit(from));
      List<Key> some = keys.subList(from, to);
      if (lockRows(rows, some, false) == 0 && some.size() == 1) {
        takeTurn(rows, some.get(0), deadline);
        // Whoever had the turn may have inserted the row.
        lockRows(rows, some, false);
      }
    }
  }

  private boolean takeTurn(ParentRows rows, Key key, long until) throws SQLException {
    String name = rows.turn(key);
    if (turns.count() >= MAX_TURNS && !turns.holds(name)) {
      return true;
    }
    return turns.take(name, until);
  }

  private @Nullable BitSet existing(ParentRows rows) throws SQLException {
    return reads.existing(rows.table.name, rows.table.key(), rows.keys());
  }

  private int lockRows(ParentRows rows, List<Key> keys, boolean noWait) throws SQLException {
    if (keys.isEmpty()) {
      return 0;
    }
    RowLocks locks = new RowLocks(rows.table.name, rows.table.key());
    keys.forEach(key -> locks.add(key, null));
    KeyOrder order = locks.order(context);
    Integer found = context.transaction().quietly(() -> locks.lock(context, order, noWait));
    if (found == null) {
      context
          .observer()
          .recipeSkipped(
              rows.table.name,
              ParentKeys.RECIPE,
              "the server would not lock the row, so only a turn was taken");
      return 0;
    } else if (found > 0) {
      context.transaction().tookLocks();
    }
    return found;
  }
}
