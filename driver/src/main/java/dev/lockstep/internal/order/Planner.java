package dev.lockstep.internal.order;

import dev.lockstep.internal.config.TableSettings;
import dev.lockstep.internal.dialect.ArrayWrites;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.locking.Key;
import dev.lockstep.internal.locking.KeyOrder;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Entry;
import dev.lockstep.internal.transaction.HeldLocks;
import dev.lockstep.internal.transaction.Tactic;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Chooses the tactic for one call: the first of {@link #TACTICS} that applies. */
final class Planner {
  @FunctionalInterface
  private interface Choice {
    /** Null if it does not apply. */
    @Nullable Plan of(Planner planner) throws SQLException;
  }

  private static final List<Choice> TACTICS =
      List.of(
          Planner::pass, // It is no keyed write, or Order is off.
          Planner::lockRun, // MyBatis is about to send more batches for the table.
          Planner::passLoneEntry,
          Planner::fuse, // One statement locks in key order, and writes in the given order.
          Planner::fuseSorted, // The entries commute, and one statement can take them as arrays.
          Planner::lockFew, // For a few unfused entries, a query costs less than a check.
          Planner::sort, // The entries commute.
          Planner::lockAhead); // A query locks in key order, and the entries follow as given.

  /**
   * The check before a sort takes InnoDB up to six queries, and locking this many rows takes less.
   */
  private static final int FEW = 8;

  private final KeyedBatch batch;
  private Sorter sorter;
  private final PendingBatches pending;
  private final Transaction transaction;
  private final Call call;
  private final HeldLocks held;

  /** Whether an earlier batch of the same run has locked the rows. */
  private final boolean lockedAhead;

  /** False in a replay, and once the batch's one {@link Fuser} has been asked for. */
  private boolean mayFuse;

  private @Nullable Fuser fuser;

  /**
   * Whether a fused statement was undone, perhaps at a time limit that a lock query would meet too.
   */
  private boolean undone;

  /** Whether the fuser's reading has found the table to differ from the batch's facts. */
  private boolean outdated;

  /** The settings are those of the first table that the call writes. */
  Planner(
      Transaction transaction,
      Call call,
      TableSettings settings,
      PendingBatches pending,
      boolean firstRun) {
    this.transaction = transaction;
    this.call = call;
    this.pending = pending;
    held = transaction.held();
    lockedAhead = held.notLockedAhead(call.entries()).isEmpty();
    batch = new KeyedBatch(transaction, call, settings);
    batch.unseen = firstRun && !lockedAhead;
    sorter = new Sorter(batch);
    mayFuse = firstRun;
  }

  Plan plan() throws SQLException {
    Plan plan = null;
    for (int i = 0; plan == null; i++) {
      plan = TACTICS.get(i).of(this);
      if (outdated) {
        return planUnfused();
      }
    }
    plan.samples =
        plan.tactic != Tactic.PASS || plan.reason.equals(Plan.FIXED) ? batch.samples : List.of();
    if (plan.tactic != Tactic.FUSE) {
      plan.fusion = fuseForSpeed(plan);
    }
    return plan;
  }

  /**
   * Plans again, after a plan to fuse has been undone or given up. That may have shown newer facts.
   */
  Plan planUnfused() throws SQLException {
    mayFuse = false;
    undone = true;
    outdated = false;
    fuser = null;
    sorter = new Sorter(batch);
    TableFacts facts = transaction.catalog().facts(batch.table());
    if (facts != null) {
      batch.revise(facts);
    }
    return plan();
  }

  private @Nullable Plan pass() {
    String never = Rules.neverKeyed(batch.shape());
    if (never != null) {
      return Plan.pass(never);
    } else if (!batch.settings.enabled() || !batch.settings.order()) {
      return Plan.pass("order is switched off for the table");
    } else if (call.is(Call.Flag.OPAQUE) || call.entries().isEmpty()) {
      return Plan.pass("Lockstep cannot be sure what the vendor's driver will send");
    } else if (transaction.autoCommit() && !DriverRules.holdsManyLocks(call, batch.dialect)) {
      return Plan.pass("in autocommit the vendor's driver commits each entry by itself");
    }
    return null;
  }

  private @Nullable Plan lockRun() throws SQLException {
    List<List<Entry>> followers = call.followers();
    Plan run = Plan.lockAhead("an earlier batch of the same run locked its rows", null);
    if (!lockedAhead) {
      followers =
          call.isBatch() && followers.isEmpty()
              ? pending.followers(call, batch.writes, held)
              : followers;
      if (followers.isEmpty()) {
        return null;
      }
      List<Entry> entries = new ArrayList<>(call.entries());
      followers.forEach(entries::addAll);
      run =
          LockAhead.plan(
              batch,
              BoundStatement.of(entries),
              "more batches for the table are pending on the connection");
    }
    if (run.tactic == Tactic.PASS) {
      pending.clear();
      return null;
    }
    // Only sorting orders the rows that do not exist yet.
    boolean sorts =
        batch.upserts() && !call.isSingleStatement() && !(lockedAhead && held.foundEveryRow());
    Plan sorted = sorts ? sorter.plan() : null;
    Arrangement arrangement = sorted == null ? null : sorted.arrangement;
    Plan plan = new Plan(run.tactic, run.reason, arrangement, run.locks, followers);
    plan.sortCheck = sorted == null ? null : sorted.sortCheck;
    return plan;
  }

  private @Nullable Plan passLoneEntry() {
    return call.isSingleStatement() ? Plan.pass("it has a lone entry") : null;
  }

  private @Nullable Plan fuse() throws SQLException {
    List<Key> keys =
        mayFuse
                && batch.dialect.has(Trait.FUSES)
                && call.count() <= FusedSql.MAX_ENTRIES
                && Fuser.suits(batch)
            ? batch.keys()
            : null;
    if (keys == null || batch.isHeld(keys)) {
      return null;
    }
    KeyOrder order = batch.lockOrder();
    Fuser able = order.hasTies() || (order.isAscending() && !Fuser.isFaster(call)) ? null : fuser();
    Fusion fusion = able == null ? null : able.asGiven();
    if (able == null || fusion == null || !fusion.isOneStatement()) {
      return null;
    } else if (batch.comesInFixedOrder(keys, order)) {
      return Plan.pass(Plan.FIXED);
    }
    LockAhead first = new LockAhead(transaction, able.toLockFirst(), batch.writes, false);
    first.sort();
    return first.ended != null ? null : Plan.fuse(fusion, first.rows == 0 ? null : first);
  }

  private @Nullable Plan fuseSorted() throws SQLException {
    ArrayWrites server = mayFuse && call.isPreparedBatch() ? batch.dialect.arrayWrites() : null;
    Plan sort = server != null && Fuser.suits(batch) ? sorter.unchecked() : null;
    Arrangement sorted = sort == null ? null : sort.arrangement;
    if (server == null || sorted == null || sorted.isAsGiven()) {
      return null;
    }
    ArrayWrite write = ArrayWrite.of(batch, server, sorted);
    return write == null ? null : Plan.fuse(write, sorted);
  }

  private @Nullable Plan lockFew() throws SQLException {
    boolean few =
        call.count() <= FEW
            && !undone
            && batch.dialect.has(Trait.FUSES)
            && Fuser.suits(batch)
            && batch.verdict().unlockable == null
            && batch.keys() != null;
    // Entries in key order need no check, and repeats may be collapsed.
    return few
            && !batch.lockOrder().isAscending()
            && !batch.lockOrder().hasTies()
            && fuser() == null
        ? LockAhead.plan(
            batch, batch.statements(), "a few rows are locked sooner than their table is checked")
        : null;
  }

  private @Nullable Plan sort() throws SQLException {
    return sorter.plan();
  }

  private Plan lockAhead() throws SQLException {
    return LockAhead.plan(batch, batch.statements(), sorter.obstacle);
  }

  /** Where the plan sees to the order of the locks, a few statements still beat many. */
  private @Nullable Fusion fuseForSpeed(Plan plan) throws SQLException {
    Arrangement sorted = plan.arrangement;
    boolean ordered = plan.tactic != Tactic.PASS || plan.reason.equals(Plan.HELD);
    boolean pays = Fuser.isFaster(call) || plan.movesEntries();
    Fuser able = ordered && pays ? fuser() : null;
    return able == null ? null : sorted == null ? able.asGiven() : able.sorted(sorted);
  }

  private @Nullable Fuser fuser() throws SQLException {
    if (mayFuse) {
      mayFuse = false;
      if (batch.dialect.has(Trait.FUSES) && Fuser.suits(batch)) {
        fuser = Fuser.of(batch);
        outdated = !batch.writes.id(batch.shape()).equals(transaction.catalog().id(batch.table()));
      }
    }
    return fuser != null && fuser.isCurrent() ? fuser : null;
  }
}
