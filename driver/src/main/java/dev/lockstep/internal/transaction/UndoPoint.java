package dev.lockstep.internal.transaction;

import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.Trait;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import org.jspecify.annotations.Nullable;

/**
 * A point in the transaction to go back to. Savepoints are sent as text, because MariaDB's driver
 * skips a rollback to one when it believes that no transaction is open, which is just the case that
 * must be noticed.
 */
public final class UndoPoint {
  private static final int MYSQL_DEADLOCK = 1213;

  private final Context context;

  /** Null at the very start of a transaction, where a plain rollback saves the round trip. */
  private final @Nullable String savepoint;

  private UndoPoint(Context context, @Nullable String savepoint) {
    this.context = context;
    this.savepoint = savepoint;
  }

  public static UndoPoint start(Context context) {
    return new UndoPoint(context, null);
  }

  public static UndoPoint set(Context context, String name) throws SQLException {
    UndoPoint point = new UndoPoint(context, "SAVEPOINT lockstep_" + name);
    context.sql().execute("SAVEPOINT lockstep_" + name);
    if (context.has(Trait.AUTOSAVE)) {
      // With cleanupSavepoints, an older pgjdbc releases the savepoint at once. Then this fails.
      context.sql().execute("ROLLBACK TO SAVEPOINT lockstep_" + name);
    }
    return point;
  }

  /** Returns null if the server will not set one, as MariaDB will not once Aria is involved. */
  public static @Nullable UndoPoint trySet(Context context, String name) throws SQLException {
    if (context.has(Trait.FAILURE_MAY_ROLL_BACK)) {
      // Only a savepoint could show that the failure has left the transaction whole.
      return set(context, name);
    } else if (!context.has(Trait.FAILURE_ABORTS)) {
      return context.transaction().quietly(() -> set(context, name));
    }
    // If the failure has aborted the transaction, the application's statement will say so.
    try {
      return set(context, name);
    } catch (SQLException e) {
      if (context.classify(e) != Failure.ORDINARY) {
        throw e;
      }
      return null;
    }
  }

  /** Undoes what followed this point. Throws if the failure hid a rollback of the transaction. */
  public void rollBack(@Nullable SQLException failure) throws SQLException {
    if (savepoint == null) {
      context.transaction().rollBack();
    } else {
      reach("ROLLBACK TO " + savepoint, failure);
    }
  }

  /** Undoes nothing. Throws if the failure hid a rollback of the transaction. */
  public void checkStillThere(SQLException failure) throws SQLException {
    if (savepoint != null && context.has(Trait.HIDES_ROLLBACK)) {
      reach("RELEASE " + savepoint, failure);
    }
  }

  /** PostgreSQL nests savepoints of one name. Elsewhere the next one replaces this one. */
  public void release() throws SQLException {
    if (savepoint != null && context.has(Trait.FAILURE_ABORTS)) {
      context.sql().execute("RELEASE " + savepoint);
    }
  }

  private void reach(String sql, @Nullable SQLException failure) throws SQLException {
    try {
      context.sql().execute(sql);
    } catch (SQLException vanished) {
      if (context.classify(vanished) == Failure.CONNECTION_LOST) {
        throw vanished;
      }
      // The driver may have run the rest of the batch in a new transaction.
      context.transaction().rollBack();
      boolean hidDeadlock =
          failure != null
              && context.has(Trait.HIDES_ROLLBACK)
              && context.classify(failure) == Failure.ORDINARY;
      throw new SQLTransactionRollbackException(
          "The server rolled the whole transaction back during this batch, and the vendor's driver"
              + " reported another error. Nothing of the transaction stands: run it again.",
          hidDeadlock ? "40001" : "40000",
          hidDeadlock ? MYSQL_DEADLOCK : 0,
          failure);
    }
  }
}
