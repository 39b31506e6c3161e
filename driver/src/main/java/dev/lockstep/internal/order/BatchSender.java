package dev.lockstep.internal.order;

import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.dialect.Undone;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Entry;
import dev.lockstep.internal.statement.Result;
import dev.lockstep.internal.statement.VendorStatement;
import dev.lockstep.internal.transaction.Repeatability;
import dev.lockstep.internal.transaction.Transaction;
import dev.lockstep.internal.transaction.UndoPoint;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sends one call inside a transaction.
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

  BatchSender(Transaction transaction, Call call, VendorStatement statement) {
    dialect = transaction.dialect();
    this.transaction = transaction;
    this.call = call;
    this.statement = statement;
  }

  /** Sends the call untouched, watching for a rollback that its exception would hide. */
  Result asGiven() throws SQLException {
    UndoPoint savepoint = mayHideRollback() ? savepoint() : null;
    try {
      return statement.send(call);
    } catch (SQLException e) {
      Failure failure = dialect.classify(e);
      if (savepoint != null && failure.compareTo(Failure.CONFLICT) > 0) {
        try {
          savepoint.checkStillThere(e);
        } catch (SQLException hidden) {
          throw call.nothingApplied(hidden);
        }
      }
      throw e;
    }
  }

  /** Sends the call untouched, under a savepoint that keeps its failure from aborting the rest. */
  Result sparingTheTransaction() throws SQLException {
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
  Result arranged(Arrangement arrangement, boolean isolate) throws SQLException {
    boolean first = transaction.untouched() && !isolate;
    // Where a failure aborts the whole batch anyway, the savepoint only makes the exception the
    // vendor's.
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
    IsolatedFailures isolation =
        new IsolatedFailures(transaction, call, counts, piece -> send(piece, counts));
    try {
      if (isolate) {
        isolation.send(arrangement);
      } else {
        for (int[] piece : arrangement.pieces()) {
          send(piece, counts);
        }
      }
    } catch (SQLException e) {
      undo(undo, e, isolate || arrangement.pieces().size() > 1);
      return asGiven();
    }
    if (undo != null) {
      try {
        undo.release();
      } catch (SQLException e) {
        // A release is sent only where a failure aborts the transaction, so nothing stands.
        throw call.nothingApplied(e);
      }
    }
    isolation.throwIfAnyFailed();
    arrangement.complete(counts);
    return Result.of(counts);
  }

  private void send(int[] piece, long[] counts) throws SQLException {
    List<Entry> entries = new ArrayList<>(piece.length);
    for (int index : piece) {
      entries.add(call.entries().get(index));
    }
    transaction.sql().deadline().checkCancelled("Lockstep sent the batch");
    long[] sent = statement.send(call, entries);
    if (sent.length != piece.length) {
      throw new SQLException(
          "The vendor's driver gave " + sent.length + " counts for " + piece.length + " entries");
    }
    for (int i = 0; i < piece.length; i++) {
      counts[piece[i]] = sent[i];
    }
  }

  /** Undoes the changed batch. Returns only if it may now run as it was given. */
  private void undo(@Nullable UndoPoint undo, SQLException e, boolean inPieces)
      throws SQLException {
    Failure failure = transaction.guard().examine(e);
    Undone undone = dialect.undoneBy(failure);
    boolean staysAborted =
        undone == Undone.SINCE_SAVEPOINT
            && (undo == null || failure != Failure.ORDINARY)
            && (!dialect.has(Trait.AUTOSAVE) || isAborted());
    if (staysAborted && inPieces) {
      // The failure may not be the server's, and earlier pieces must not stand.
      transaction.abort();
    }

    if (undo == null || staysAborted || failure == Failure.CONNECTION_LOST) {
      throw call.nothingApplied(e);
    }
    boolean mayRunAgain;
    try {
      if (undone == Undone.TRANSACTION) {
        // Some drivers go on with the batch in a new transaction.
        transaction.rollBack();
      } else {
        undo.rollBack(e);
        undo.release();
      }
      mayRunAgain =
          failure == Failure.ORDINARY
              && (dialect.undidAll(false)
                  || !Repeatability.mayHaveLeftTrace(call, transaction.catalog()));
    } catch (SQLException worse) {
      throw call.nothingApplied(worse);
    }
    if (!mayRunAgain) {
      throw call.nothingApplied(e);
    }
  }

  /** A driver that sets savepoints itself may go back to them for only some failures. */
  private boolean isAborted() {
    try {
      transaction.sql().execute("SELECT 1");
      return false;
    } catch (SQLException aborted) {
      return true;
    }
  }

  private @Nullable UndoPoint savepoint() throws SQLException {
    try {
      return UndoPoint.trySet(transaction, "batch");
    } catch (SQLException e) {
      throw call.nothingApplied(e);
    }
  }

  /** Only DML is watched: DDL or a procedure may commit, which also ends a savepoint. */
  private boolean mayHideRollback() {
    if (call.count() < 2 || !dialect.has(Trait.HIDES_ROLLBACK) || transaction.autoCommit()) {
      return false;
    }
    return call.understood();
  }
}
