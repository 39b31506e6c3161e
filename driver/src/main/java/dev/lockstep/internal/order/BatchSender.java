package dev.lockstep.internal.order;

import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Entry;
import dev.lockstep.internal.transaction.Context;
import dev.lockstep.internal.transaction.UndoPoint;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sends one call inside a transaction.
 *
 * <p>Callers read a failed batch's counts to learn what was applied, and drivers disagree on both.
 * So a batch that was changed and then fails is undone and run as the caller gave it, and the
 * vendor's driver tells its own story.
 */
final class BatchSender {
  private final Context context;
  private final Subtransactions subtransactions;
  private final Call call;
  private final Statement statement;

  BatchSender(Context context, Subtransactions subtransactions, Call call, Statement statement) {
    this.subtransactions = subtransactions;
    this.context = context;
    this.call = call;
    this.statement = statement;
  }

  /** Sends the call untouched, watching for a rollback that its exception would hide. */
  Object asGiven(boolean loaded) throws SQLException {
    UndoPoint witness = mayHideRollback() ? witness() : null;
    try {
      return call.send(statement, loaded);
    } catch (SQLException e) {
      Failure failure = context.classify(e);
      if (witness != null && failure.compareTo(Failure.CONFLICT) > 0) {
        try {
          witness.checkStillThere(e);
        } catch (SQLException hidden) {
          throw call.nothingApplied(hidden);
        }
      }
      throw e;
    }
  }

  /** Sends the call untouched, under a savepoint that keeps its failure from aborting the rest. */
  Object sparingTheTransaction(boolean loaded) throws SQLException {
    UndoPoint undo = witness();
    if (undo == null) {
      return call.send(statement, loaded);
    }
    try {
      Object result = call.send(statement, loaded);
      undo.release();
      return result;
    } catch (SQLException e) {
      undo(undo, e, false);
      throw e;
    }
  }

  /** Sends the batch as arranged; with {@code isolate}, entries fail one by one. */
  Object arranged(Arrangement arrangement, boolean isolate, boolean loaded) throws SQLException {
    boolean first = context.transaction().untouched() && !isolate;
    // PostgreSQL fails the whole batch anyway: its savepoint only makes the exception the vendor's.
    boolean abortSuffices =
        !first && !isolate && !context.has(Trait.AUTOSAVE) && !subtransactions.take();
    UndoPoint undo = first ? UndoPoint.start(context) : abortSuffices ? null : witness();
    if (undo == null && !abortSuffices) {
      return call.send(statement, loaded);
    }
    long[] counts = new long[call.count()];
    IsolatedFailures isolation =
        new IsolatedFailures(context, call, counts, piece -> send(piece, counts));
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
      return asGiven(false);
    }
    if (undo != null) {
      try {
        undo.release();
      } catch (SQLException e) {
        // Only PostgreSQL is sent anything, and there this failure has aborted the transaction.
        throw call.nothingApplied(e);
      }
    }
    isolation.throwIfAnyFailed();
    arrangement.complete(counts);
    return counts;
  }

  private void send(int[] piece, long[] counts) throws SQLException {
    List<Entry> entries = new ArrayList<>(piece.length);
    for (int index : piece) {
      entries.add(call.entries().get(index));
    }
    context.sql().deadline().checkCancelled("Lockstep sent the batch");
    long[] sent = call.send(statement, entries);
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
    Failure failure = context.classify(e);
    boolean staysAborted =
        context.has(Trait.FAILURE_ABORTS)
            && (undo == null || failure != Failure.ORDINARY)
            && (!context.has(Trait.AUTOSAVE) || isAborted());
    if (staysAborted && inPieces) {
      // The failure may not be the server's, and earlier pieces must not stand.
      context.transaction().abort();
    }
    if (failure == Failure.DEADLOCK) {
      context.transaction().noteDeadlock(e);
    }
    if (undo == null || staysAborted || failure == Failure.CONNECTION_LOST) {
      throw call.nothingApplied(e);
    }
    boolean serverRolledBack =
        (failure == Failure.DEADLOCK || failure == Failure.CONFLICT)
            && !context.has(Trait.DEADLOCK_UNDOES_STATEMENT)
            && !context.has(Trait.FAILURE_ABORTS);
    boolean mayRunAgain;
    try {
      if (serverRolledBack) {
        // Some drivers go on with the batch in a new transaction.
        context.transaction().rollBack();
      } else {
        undo.rollBack(e);
        undo.release();
      }
      mayRunAgain = failure == Failure.ORDINARY && !Reruns.leftTrace(context, call);
    } catch (SQLException worse) {
      throw call.nothingApplied(worse);
    }
    if (!mayRunAgain) {
      throw call.nothingApplied(e);
    }
  }

  /** With {@code autosave=conservative}, pgjdbc recovers from few failures. */
  private boolean isAborted() {
    try {
      context.sql().execute("SELECT 1");
      return false;
    } catch (SQLException aborted) {
      return true;
    }
  }

  private @Nullable UndoPoint witness() throws SQLException {
    try {
      return UndoPoint.trySet(context, "batch");
    } catch (SQLException e) {
      throw call.nothingApplied(e);
    }
  }

  /** Only DML is watched: DDL or a procedure may commit, which also ends a savepoint. */
  private boolean mayHideRollback() {
    if (call.count() < 2
        || !context.has(Trait.HIDES_ROLLBACK)
        || context.transaction().autoCommit()) {
      return false;
    }
    return call.shapes().stream().allMatch(Shape::understood);
  }
}
