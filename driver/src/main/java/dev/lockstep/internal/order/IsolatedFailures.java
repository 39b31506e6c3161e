package dev.lockstep.internal.order;

import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.transaction.Transaction;
import dev.lockstep.internal.transaction.UndoPoint;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The {@code isolate-failures} recipe: a chunk that fails is undone and sent entry by entry. */
final class IsolatedFailures {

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
  private final BatchSender sender;
  private final SortedMap<Integer, SQLException> failures = new TreeMap<>();

  IsolatedFailures(Transaction transaction, Call call, BatchSender sender, long[] counts) {
    this.transaction = transaction;
    this.call = call;
    this.counts = counts;
    this.sender = sender;
  }

  /** Throws only what is no entry's fault, such as a deadlock. */
  void send(Arrangement arrangement) throws SQLException {
    // The statement keeps only its last batch's generated keys, so they need the batch whole.
    boolean whole = Chunks.keepsKeys(transaction, call);
    if (whole && attempt(IntStream.range(0, counts.length).toArray(), true) == null) {
      return;
    }
    for (int[] chunk : arrangement.chunks) {
      if (chunk.length == 1 || attempt(chunk, true) != null) {
        oneByOne(chunk);
      }
    }
    if (whole && failures.isEmpty()) {
      throw new SQLException("The batch failed whole but not in chunks");
    }
  }

  /** Chains each failed entry's exception, in the caller's order. */
  void throwIfAnyFailed() throws SQLException {
    if (failures.isEmpty()) {
      return;
    }
    SQLException first = failures.values().iterator().next();
    String summary = failures.size() + " of " + counts.length + " batch entries failed";
    String detail = "The first, at index " + failures.firstKey() + ": " + first.getMessage();
    SQLException exception =
        new SomeFailed(summary + ", and the others were applied. " + detail, first, counts);
    SQLException tail = exception;
    for (SQLException failure : failures.values()) {
      tail.setNextException(failure);
      tail = failure;
    }
    throw exception;
  }

  private void oneByOne(int[] chunk) throws SQLException {
    // Unless it aborts the transaction, a single statement that fails undoes itself.
    boolean savepoint = transaction.dialect().has(Trait.FAILURE_ABORTS);
    for (int entry : chunk) {
      SQLException failure = attempt(new int[] {entry}, savepoint);
      if (failure != null) {
        counts[entry] = Statement.EXECUTE_FAILED;
        failures.put(entry, unwrap(failure));
      }
    }
  }

  private @Nullable SQLException attempt(int[] entries, boolean savepoint) throws SQLException {
    UndoPoint undo = savepoint ? UndoPoint.set(transaction, "chunk") : null;
    SQLException failure = null;
    try {
      sender.send(entries, counts);
    } catch (SQLException e) {
      if (transaction.dialect().classify(e) != Failure.ORDINARY) {
        throw e;
      }
      failure = e;
    }
    if (undo != null) {
      if (failure != null) {
        undo.rollBack(failure);
        if (sender.rollbackLeftTrace()) {
          throw failure;
        }
      }
      undo.release();
    }
    return failure;
  }

  /** The entry's exception, without the wrapping of its batch of one. */
  private static SQLException unwrap(SQLException failure) {
    if (!(failure instanceof BatchUpdateException)) {
      return failure;
    }
    SQLException cause = Objects.requireNonNullElse(failure.getNextException(), failure);
    while (cause instanceof BatchUpdateException && cause.getCause() instanceof SQLException) {
      cause = (SQLException) cause.getCause();
    }
    return cause;
  }
}
