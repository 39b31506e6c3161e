package dev.lockstep.internal.order;

import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.query.Work;
import dev.lockstep.internal.schema.Undo;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Result;
import dev.lockstep.internal.statement.VendorStatement;
import dev.lockstep.internal.transaction.Repeatability;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;

/** Runs an autocommit call in a short transaction, so that locks taken for it last to its end. */
public final class ShortTransaction {
  private final Transaction transaction;
  private final Call call;
  private final VendorStatement statement;

  /** Once it has committed, a failure is thrown as it is and nothing runs again. */
  private boolean committed;

  public ShortTransaction(Transaction transaction, Call call, VendorStatement statement) {
    this.transaction = transaction;
    this.call = call;
    this.statement = statement;
  }

  /** Whether the application could not tell that there was a transaction, even on a failure. */
  public boolean invisible() throws SQLException {
    if (call.shapes().stream().anyMatch(Shape::returnsRows)
        && statement.jdbc().getFetchSize() != 0) {
      return false;
    }
    return call.isSingleStatement()
        ? call.shapes().get(0).understood()
        : Repeatability.of(call, transaction.catalog()) != Undo.INCOMPLETE;
  }

  public Result run(Work<Result> work) throws SQLException {
    try {
      transaction.beginShort();
    } catch (SQLException e) {
      throw call.nothingApplied(e);
    }
    SQLException failure;
    try {
      return runAndCommit(work);
    } catch (SQLException e) {
      if (committed) {
        throw e;
      }
      failure = e;
    } catch (RuntimeException | Error e) {
      rollBack(e, true);
      throw e;
    }
    boolean mayRunAgain =
        transaction.guard().examine(failure) == Failure.ORDINARY
            && !call.isSingleStatement()
            && !leavesTrace();
    if (!rollBack(failure, !mayRunAgain) || !mayRunAgain) {
      throw call.nothingApplied(failure);
    }
    // What a failure in autocommit leaves applied is for the vendor's driver to say.
    statement.unload();
    return statement.send(call);
  }

  private boolean leavesTrace() {
    try {
      return !transaction.dialect().wouldUndoAll()
          && Repeatability.mayHaveLeftTrace(call, transaction.catalog());
    } catch (SQLException unknown) {
      return true;
    }
  }

  private Result runAndCommit(Work<Result> work) throws SQLException {
    Result result;
    try {
      result = work.run();
    } catch (IsolatedFailures.SomeFailed e) {
      commit();
      throw e;
    }
    commit();
    return result;
  }

  private void commit() throws SQLException {
    if (transaction.dialect().has(Trait.WARNINGS_ON_DEMAND)) {
      statement.holdWarnings();
    }
    transaction.dialect().commit();
    committed = true;
    try {
      transaction.endShort(false);
    } catch (SQLException e) {
      abandon(e);
      throw e;
    }
  }

  /** Returns whether the connection is back in autocommit with nothing applied. */
  private boolean rollBack(Throwable failure, boolean forGood) {
    try {
      transaction.dialect().rollBack();
      transaction.endShort(forGood);
      return true;
    } catch (SQLException e) {
      failure.addSuppressed(e);
      abandon(failure);
      return false;
    }
  }

  /** Left out of autocommit, the connection would silently lose the application's next writes. */
  private void abandon(Throwable failure) {
    try {
      transaction.sql().connection().close();
    } catch (SQLException e) {
      failure.addSuppressed(e);
    }
  }
}
