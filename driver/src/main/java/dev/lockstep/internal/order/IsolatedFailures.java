package dev.lockstep.internal.order;

import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.transaction.Repeatability;
import dev.lockstep.internal.transaction.Transaction;
import dev.lockstep.internal.transaction.UndoPoint;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The {@code isolate-failures} recipe: a piece that fails is undone and sent entry by entry. */
final class IsolatedFailures {
  /** Sends some entries and notes their counts. */
  @FunctionalInterface
  interface Sender {
    void send(int[] entries) throws SQLException;
  }

  /** Some entries failed and all the others stand. */
  static final class SomeFailed extends BatchUpdateException {
    private static final long serialVersionUID = 1L;

    SomeFailed(String message, SQLException first, long[] counts) {
      super(message, first.getSQLState(), first.getErrorCode(), counts, first);
    }
  }

  private final Transaction transaction;
  private final Call call;
  private final long[] counts;
  private final Sender sender;
  private final SortedMap<Integer, SQLException> failures = new TreeMap<>();

  IsolatedFailures(Transaction transaction, Call call, long[] counts, Sender sender) {
    this.transaction = transaction;
    this.call = call;
    this.counts = counts;
    this.sender = sender;
  }

  /** Throws only what is no entry's fault, such as a deadlock. */
  void send(Arrangement arrangement) throws SQLException {
    // The statement keeps only its last batch's generated keys, so they need the batch whole.
    boolean whole = Chunks.keepsKeys(transaction, call);
    if (whole && attempt(Arrangement.asGiven(call.count()).pieces().get(0), true) == null) {
      return;
    }
    for (int[] piece : arrangement.pieces()) {
      if (piece.length == 1 || attempt(piece, true) != null) {
        oneByOne(piece);
      }
    }
    if (whole && failures.isEmpty()) {
      throw new SQLException("The batch failed whole but not in pieces");
    }
  }

  /** Chains each failed entry's exception, in the caller's order. */
  void throwIfAnyFailed() throws SQLException {
    if (failures.isEmpty()) {
      return;
    }
    SQLException first = failures.values().iterator().next();
    String message =
        failures.size()
            + " of "
            + counts.length
            + " batch entries failed, and the others were applied. The first, at index "
            + failures.firstKey()
            + ": "
            + first.getMessage();
    SQLException exception = new SomeFailed(message, first, counts);
    SQLException tail = exception;
    for (SQLException failure : failures.values()) {
      tail.setNextException(failure);
      tail = failure;
    }
    throw exception;
  }

  private void oneByOne(int[] piece) throws SQLException {
    for (int entry : piece) {
      // Elsewhere a single statement that fails undoes itself.
      SQLException failure =
          attempt(new int[] {entry}, transaction.dialect().has(Trait.FAILURE_ABORTS));
      if (failure != null) {
        counts[entry] = Statement.EXECUTE_FAILED;
        failures.put(entry, ownException(failure));
      }
    }
  }

  private @Nullable SQLException attempt(int[] entries, boolean savepoint) throws SQLException {
    UndoPoint undo = savepoint ? UndoPoint.set(transaction, "piece") : null;
    SQLException failure = null;
    try {
      sender.send(entries);
    } catch (SQLException e) {
      if (transaction.dialect().classify(e) != Failure.ORDINARY) {
        throw e;
      }
      failure = e;
    }
    if (undo != null) {
      if (failure != null) {
        undo.rollBack(failure);
        if (!transaction.dialect().undidAll(false)
            && Repeatability.mayHaveLeftTrace(call, transaction.catalog())) {
          throw failure;
        }
      }
      undo.release();
    }
    return failure;
  }

  /** The entry's own exception, without the wrapping of its batch of one. */
  private static SQLException ownException(SQLException failure) {
    if (!(failure instanceof BatchUpdateException)) {
      return failure;
    }
    SQLException own = failure;
    if (failure.getNextException() != null) {
      own = failure.getNextException();
    }
    while (own instanceof BatchUpdateException && own.getCause() instanceof SQLException) {
      own = (SQLException) own.getCause();
    }
    return own;
  }
}
