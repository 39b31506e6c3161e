package dev.lockstep.internal.order;

import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.dialect.Undone;
import dev.lockstep.internal.locking.GuardedLocks;
import dev.lockstep.internal.query.Action;
import dev.lockstep.internal.query.Lookup;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.query.Work;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Entry;
import dev.lockstep.internal.statement.Result;
import dev.lockstep.internal.statement.VendorStatement;
import dev.lockstep.internal.transaction.Repeatability;
import dev.lockstep.internal.transaction.Tactic;
import dev.lockstep.internal.transaction.Transaction;
import dev.lockstep.internal.transaction.UndoPoint;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Carries out the plan for one call, inside a transaction.
 *
 * <p>Callers read a failed batch's counts to learn what was applied, and drivers disagree on both.
 * So a batch that was changed and then fails is undone and run as the caller gave it, and the
 * vendor's driver reports the failure itself.
 */
final class BatchSender {
  private final Transaction transaction;
  private final Dialect dialect;
  private final Call call;
  private final VendorStatement statement;

  /** Whether the transaction may have written before this call. */
  private final boolean followsWrites;

  /** Whether the batch has run as fused statements. */
  boolean fused;

  /** True once a {@link SortCheck} has passed, since a table with triggers is never sorted. */
  private boolean firesNoTrigger;

  BatchSender(Transaction transaction, Call call, VendorStatement statement) {
    dialect = transaction.dialect();
    this.transaction = transaction;
    this.call = call;
    this.statement = statement;
    followsWrites = transaction.holdsLocks();
  }

  /**
   * Takes the locks and sends the call. If locking fails, each pending batch is ordered alone.
   *
   * @param unfused makes the plan to follow if one to fuse falls short
   */
  Result carryOut(Plan plan, Work<Plan> unfused, Chunks chunks, PendingBatches pending)
      throws SQLException {
    LockAhead rows = plan.locks;
    if (rows == null) {
      return fuseOrSend(plan, plan.arrangement, unfused, chunks, pending);
    }
    GuardedLocks locks;
    boolean locked;
    try {
      locks =
          new GuardedLocks(
              transaction, !plan.followers.isEmpty(), statement.jdbc().getQueryTimeout() > 0);
      locked = rows.lock(locks);
      if (locked) {
        plan.followers.forEach(transaction.held()::lockedAhead);
      } else {
        pending.clear();
      }
      if (rows.ended != null) {
        // What follows the keyed writes may be anything, even the end of the transaction.
        locks.release();
      }
    } catch (SQLException e) {
      throw call.nothingApplied(e);
    }
    Result result =
        locked
            ? fuseOrSend(
                plan,
                transaction.held().foundEveryRow() ? null : plan.arrangement,
                unfused,
                chunks,
                pending)
            : sendUnfused(plan, plan.arrangement, chunks);
    orNothingApplied(locks::release);
    return result;
  }

  private Result fuseOrSend(
      Plan plan,
      @Nullable Arrangement sorted,
      Work<Plan> unfused,
      Chunks chunks,
      PendingBatches pending)
      throws SQLException {
    Fusion fusion = plan.fusion;
    ArrayWrite arrays = plan.arrays;
    boolean outdated = !maySort(plan) || (fusion != null && !passes(fusion::fitsTable));
    // A whole rollback would let go of the lock that keeps DDL away from a sorted batch.
    Result result =
        fusion != null && !outdated
            ? tryFused(fusion, plan.tactic == Tactic.FUSE)
            : arrays != null ? resultOrNothingApplied(() -> arrays.send(statement)) : null;
    if (result != null) {
      fused = true;
      return result;
    } else if (plan.tactic != Tactic.FUSE) {
      return sendUnfused(plan, sorted, chunks);
    }
    Plan next = Objects.requireNonNull(resultOrNothingApplied(unfused::run));
    // A locking query would run out of the same time limit.
    return fusion != null && fusion.late
        ? sendUnfused(next, next.arrangement, chunks)
        : carryOut(next, unfused, chunks, pending);
  }

  private boolean maySort(Plan plan) throws SQLException {
    SortCheck check = plan.sortCheck;
    firesNoTrigger = check != null && passes(check::passes);
    return check == null || firesNoTrigger;
  }

  private boolean passes(Lookup<Boolean> check) throws SQLException {
    return Boolean.TRUE.equals(resultOrNothingApplied(check));
  }

  /** Returns null if the statements were not sent, or were undone, so that the entries must run. */
  private @Nullable Result tryFused(Fusion fusion, boolean restartable) throws SQLException {
    boolean first = restartable && transaction.untouched();
    UndoPoint undo = first ? UndoPoint.start(transaction) : savepoint();
    try {
      // After an earlier write that lasts, the server could not tell whether the batch has made
      // one.
      if (undo == null || (followsWrites && !first && undo.findsLastingWrite())) {
        return null;
      }
      statement.prepareToSkip(call);
    } catch (SQLException e) {
      throw call.nothingApplied(e);
    }
    boolean whole;
    try {
      whole = fusion.send(call, statement);
    } catch (SQLException e) {
      rollBack(undo, e, true);
      orNothingApplied(() -> checkUndone(fusion, e));
      return null;
    }
    if (whole) {
      return fusion.finish(call, statement);
    }
    orNothingApplied(
        () -> {
          undo.rollBack(null);
          checkUndone(fusion, null);
        });
    return null;
  }

  /**
   * Throws if a trigger's write may have outlived the rollback, since the entries would repeat it.
   */
  private void checkUndone(Fusion fusion, @Nullable SQLException failure) throws SQLException {
    if (rollbackLeftTrace()) {
      throw fusion.leftTrace(failure);
    }
  }

  /** The check comes last, since a failed lock or an undone fusion may have freed the table. */
  private Result sendUnfused(Plan plan, @Nullable Arrangement wanted, Chunks chunks)
      throws SQLException {
    Arrangement sorted = maySort(plan) ? wanted : null;
    if (chunks.failsWhole && dialect.has(Trait.FAILURE_ABORTS)) {
      return underSavepoint();
    } else if (sorted == null && chunks.size == 0 && !chunks.isolate) {
      return asGiven();
    }
    Arrangement arrangement =
        (sorted == null ? Arrangement.asGiven(call.count()) : sorted).inChunksOf(chunks.size);
    return arrangement.isAsGiven() && !chunks.isolate
        ? asGiven()
        : arranged(arrangement, chunks.isolate);
  }

  /** Sends the call untouched, watching for a rollback that its exception would hide. */
  Result asGiven() throws SQLException {
    // Only DML is watched: DDL or a procedure may commit, which also ends a savepoint.
    boolean watch =
        call.count() > 1
            && dialect.has(Trait.HIDES_ROLLBACK)
            && !transaction.autoCommit()
            && call.understood();
    UndoPoint savepoint = watch ? savepoint() : null;
    boolean doubtful = savepoint != null && mayLoseAbort();
    Result result;
    try {
      result = statement.send(call);
    } catch (SQLException e) {
      if (savepoint != null && dialect.classify(e).compareTo(Failure.CONFLICT) > 0) {
        orNothingApplied(() -> savepoint.checkStillThere(e));
      }
      throw e;
    }
    if (savepoint != null && doubtful) {
      checkNoAbortWasLost(savepoint);
    }
    return result;
  }

  /** Asked before the batch, whose warnings the question would clear. */
  private boolean mayLoseAbort() throws SQLException {
    try {
      return call.isPreparedBatch() && dialect.mayLoseAbortInBatch();
    } catch (SQLException e) {
      throw call.nothingApplied(e);
    }
  }

  private void checkNoAbortWasLost(UndoPoint savepoint) throws SQLException {
    orNothingApplied(
        () -> {
          statement.holdWarnings();
          savepoint.checkNoAbortWasLost();
        });
  }

  /** Sends the call untouched, under a savepoint that keeps its failure from aborting the rest. */
  private Result underSavepoint() throws SQLException {
    UndoPoint undo = savepoint();
    if (undo == null) {
      return statement.send(call);
    }
    try {
      Result result = statement.send(call);
      undo.release();
      return result;
    } catch (SQLException e) {
      undo(undo, e, false);
      throw e;
    }
  }

  /** Sends the batch as arranged; with {@code isolate}, entries fail one by one. */
  private Result arranged(Arrangement arrangement, boolean isolate) throws SQLException {
    boolean doubtful = mayLoseAbort();
    boolean first = transaction.untouched() && !isolate && !doubtful;
    // Where a failure aborts it all anyway, a savepoint only makes the exception the vendor's.
    boolean abortSuffices =
        !first
            && !isolate
            && !dialect.has(Trait.AUTOSAVE)
            && !transaction.held().takeSavepoint(dialect.savepointBudget());
    UndoPoint undo = first ? UndoPoint.start(transaction) : abortSuffices ? null : savepoint();
    if (undo == null && !abortSuffices) {
      return statement.send(call);
    }
    long[] counts = new long[call.count()];
    IsolatedFailures isolation = new IsolatedFailures(transaction, call, this, counts);
    try {
      if (isolate) {
        // Good chunks stand from here on, so no question to the catalog may end with a rollback.
        transaction.touch();
        isolation.send(arrangement);
      } else {
        for (int[] chunk : arrangement.chunks) {
          send(chunk, counts);
        }
      }
    } catch (SQLException e) {
      undo(undo, e, isolate || arrangement.chunks.size() > 1);
      return asGiven();
    }
    if (undo != null && doubtful) {
      checkNoAbortWasLost(undo);
    } else if (undo != null) {
      // A release is sent only where a failure aborts the transaction, so nothing would stand.
      orNothingApplied(undo::release);
    }
    isolation.throwIfAnyFailed();
    arrangement.complete(counts);
    return Result.of(counts);
  }

  /** Sends these of the entries, and notes their counts. */
  void send(int[] chunk, long[] counts) throws SQLException {
    List<Entry> entries = new ArrayList<>(chunk.length);
    for (int index : chunk) {
      entries.add(call.entries().get(index));
    }
    transaction.sql().deadline().checkCancelled("Lockstep sent the batch");
    // Rows of VALUES are merged in one form, however few they are.
    boolean alike =
        !call.isPreparedBatch()
            || dialect.encodesAlike(call.count(), entries.size())
            || entries.get(0).statement(0).isMergeable();
    long[] sent = alike ? statement.send(call, entries) : sendAsPartOfMany(entries);
    if (sent.length != chunk.length) {
      throw new SQLException(
          "The vendor's driver gave " + sent.length + " counts for " + chunk.length + " entries");
    }
    for (int i = 0; i < chunk.length; i++) {
      counts[chunk[i]] = sent[i];
    }
  }

  /** In the form that the driver gives to a few entries, 0.1 * 3 may be another number. */
  private long[] sendAsPartOfMany(List<Entry> entries) throws SQLException {
    statement.skipBatch(call, -1);
    QueryRunner sql = transaction.sql();
    VendorStatement few = dialect.openForFewEntries(() -> transaction.open(call.spec()));
    try (Statement other = few.jdbc()) {
      return sql.deadline().watch(other, call.spec().timeout(), () -> few.send(call, entries));
    }
  }

  /** Undoes the changed batch. Returns only if it may now run as it was given. */
  private void undo(@Nullable UndoPoint undo, SQLException e, boolean inChunks)
      throws SQLException {
    rollBack(undo, e, inChunks);
    orNothingApplied(
        () -> {
          if (rollbackLeftTrace()) {
            throw e;
          }
        });
  }

  /** Goes back to the point after a failure. Returns only if that was an ordinary one. */
  private void rollBack(@Nullable UndoPoint undo, SQLException e, boolean inChunks)
      throws SQLException {
    Failure failure = transaction.guard().examine(e);
    Undone undone = dialect.undoneBy(failure);
    boolean staysAborted =
        undone == Undone.SINCE_SAVEPOINT
            && (undo == null || failure != Failure.ORDINARY)
            && (!dialect.has(Trait.AUTOSAVE) || transaction.isAborted());
    if (staysAborted && inChunks) {
      // The failure may not be the server's, and earlier chunks must not stand.
      transaction.abort();
    }
    if (undo == null || staysAborted || failure == Failure.CONNECTION_LOST) {
      throw call.nothingApplied(e);
    }
    try {
      if (undone == Undone.TRANSACTION) {
        // Some drivers go on with the batch in a new transaction.
        transaction.rollBack();
      } else {
        undo.rollBack(e);
        undo.release();
      }
      if (failure == Failure.ORDINARY) {
        return;
      }
    } catch (SQLException worse) {
      throw call.nothingApplied(worse);
    }
    throw call.nothingApplied(e);
  }

  /** Whether the rollback that has just run may have kept a write of a hidden trigger. */
  boolean rollbackLeftTrace() throws SQLException {
    return !firesNoTrigger
        && !dialect.undidAll(false)
        && Repeatability.mayHaveLeftTrace(call, transaction.catalog());
  }

  private @Nullable UndoPoint savepoint() throws SQLException {
    try {
      return UndoPoint.trySet(transaction, "batch");
    } catch (SQLException e) {
      throw call.nothingApplied(e);
    }
  }

  private void orNothingApplied(Action action) throws SQLException {
    try {
      action.run();
    } catch (SQLException e) {
      throw call.nothingApplied(e);
    }
  }

  private <T> @Nullable T resultOrNothingApplied(Lookup<T> work) throws SQLException {
    try {
      return work.run();
    } catch (SQLException e) {
      throw call.nothingApplied(e);
    }
  }
}
