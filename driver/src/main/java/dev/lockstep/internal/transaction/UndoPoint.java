package dev.lockstep.internal.transaction;

import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.query.Action;
import dev.lockstep.internal.query.Query;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A point in the transaction to go back to. Savepoints are sent as text, because a driver may skip
 * a rollback to one when it believes that no transaction is open, which is just the case that must
 * be noticed.
 */
public final class UndoPoint {
  private final Transaction transaction;
  private final Dialect dialect;

  /** Null at the very start of a transaction, where a plain rollback saves the round trip. */
  private final @Nullable String savepoint;

  private UndoPoint(Transaction transaction, @Nullable String savepoint) {
    this.transaction = transaction;
    this.savepoint = savepoint;
    dialect = transaction.dialect();
  }

  public static UndoPoint start(Transaction transaction) {
    return new UndoPoint(transaction, null);
  }

  /** One that is not set yet. */
  public static UndoPoint named(Transaction transaction, String name) {
    return new UndoPoint(transaction, "SAVEPOINT lockstep_" + name);
  }

  public static UndoPoint set(Transaction transaction, String name) throws SQLException {
    UndoPoint point = named(transaction, name);
    point.set();
    if (point.dialect.has(Trait.AUTOSAVE)) {
      // Such a driver may release the savepoint at once with its own. Then this fails.
      point.goBack();
    }
    return point;
  }

  void set() throws SQLException {
    transaction.sql().execute(Objects.requireNonNull(savepoint));
  }

  /** What sets it, at the start of a text of several commands. */
  public String asFirstCommand() {
    return savepoint == null ? "" : savepoint + "; ";
  }

  /** Starts a text that sets it, runs the query and releases it. */
  public Query around(Query query) {
    return new Query(asFirstCommand()).append(query).append("; RELEASE " + savepoint + "; ");
  }

  /** Goes back to it after such a text has failed. False if the failure came after its release. */
  public boolean tryToLeave() throws SQLException {
    try {
      transaction.sql().execute("ROLLBACK TO " + savepoint + "; RELEASE " + savepoint);
      return true;
    } catch (SQLException gone) {
      if (dialect.classify(gone) != Failure.ORDINARY) {
        throw gone;
      }
      return false;
    }
  }

  /** Returns null if the server will not set one, as MariaDB will not once Aria is involved. */
  public static @Nullable UndoPoint trySet(Transaction transaction, String name)
      throws SQLException {
    Dialect dialect = transaction.dialect();
    if (dialect.has(Trait.FAILURE_MAY_ROLL_BACK)) {
      // Only a savepoint could show that the failure has left the transaction whole.
      return set(transaction, name);
    } else if (!dialect.has(Trait.FAILURE_ABORTS)) {
      return transaction.quietly(() -> set(transaction, name));
    }
    // If the failure has aborted the transaction, the application's statement will say so.
    try {
      return set(transaction, name);
    } catch (SQLException e) {
      if (dialect.classify(e) != Failure.ORDINARY) {
        throw e;
      }
      return null;
    }
  }

  /** Undoes what followed this point. Throws if the failure hid a rollback of the transaction. */
  public void rollBack(@Nullable SQLException failure) throws SQLException {
    if (savepoint == null) {
      goBack();
    } else {
      orReportRollback(this::goBack, failure);
    }
  }

  /**
   * Goes back to a savepoint, and returns whether the server warns that the transaction has made a
   * write which no rollback undoes. It warns of those before the savepoint too.
   */
  public boolean findsLastingWrite() throws SQLException {
    return transaction.sql().warns("ROLLBACK TO " + Objects.requireNonNull(savepoint));
  }

  /** Undoes nothing. Throws if the failure hid a rollback of the transaction. */
  public void checkStillThere(SQLException failure) throws SQLException {
    orReportRollback(this::sendRelease, failure);
  }

  /** The same after a batch that succeeded; see {@link Dialect#mayLoseAbortInBatch}. */
  public void checkNoAbortWasLost() throws SQLException {
    try {
      sendRelease();
    } catch (SQLException vanished) {
      if (dialect.classify(vanished) != Failure.ORDINARY) {
        throw vanished;
      }
      // The batch has run in a new transaction.
      transaction.rollBack();
      throw new SQLTransactionRollbackException(
          "The server rolled the whole transaction back as this batch began, and did not report it."
              + " Nothing of the transaction stands: run it again.",
          "40001",
          dialect.deadlockCode());
    }
  }

  /** Where a savepoint bounds an abort, those of one name nest. Elsewhere the next replaces it. */
  public void release() throws SQLException {
    if (savepoint != null && dialect.has(Trait.FAILURE_ABORTS)) {
      sendRelease();
    }
  }

  private void sendRelease() throws SQLException {
    transaction.sql().execute("RELEASE " + savepoint);
  }

  void goBack() throws SQLException {
    if (savepoint == null) {
      transaction.rollBack();
    } else {
      transaction.sql().execute("ROLLBACK TO " + savepoint);
    }
  }

  private void orReportRollback(Action onSavepoint, @Nullable SQLException failure)
      throws SQLException {
    try {
      onSavepoint.run();
    } catch (SQLException vanished) {
      if (dialect.classify(vanished) == Failure.CONNECTION_LOST) {
        throw vanished;
      }
      // The driver may have run the rest of the batch in a new transaction.
      transaction.rollBack();
      if (failure != null && dialect.confirmsDeadlock(failure)) {
        throw failure;
      } else if (dialect.classify(vanished) == Failure.DEADLOCK) {
        throw vanished; // Galera has aborted the transaction since.
      }
      boolean hidDeadlock =
          failure != null
              && dialect.has(Trait.HIDES_ROLLBACK)
              && dialect.classify(failure) == Failure.ORDINARY;
      throw new SQLTransactionRollbackException(
          "The server rolled the whole transaction back during this batch, and the vendor's driver"
              + " reported another error. Nothing of the transaction stands: run it again.",
          hidDeadlock ? "40001" : "40000",
          hidDeadlock ? dialect.deadlockCode() : 0,
          failure);
    }
  }
}
