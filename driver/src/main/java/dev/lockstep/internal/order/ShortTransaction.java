package dev.lockstep.internal.order;

import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.query.Work;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.transaction.Context;
import java.sql.SQLException;
import java.sql.Statement;

/** Runs an autocommit call in a short transaction, so that locks taken for it last to its end. */
public final class ShortTransaction {
  private final Context context;
  private final Call call;
  private final Statement statement;

  public ShortTransaction(Context context, Call call, Statement statement) {
    this.context = context;
    this.call = call;
    this.statement = statement;
  }

  /** Whether the application could not tell that there was a transaction, even on a failure. */
  public boolean invisible() throws SQLException {
    if (call.shapes().stream().anyMatch(Shape::returnsRows) && statement.getFetchSize() != 0) {
      return false;
    }
    return isAtomic() ? call.shapes().get(0).understood() : Reruns.harmless(context, call);
  }

  public Object run(Work<Object> work) throws SQLException {
    try {
      context.transaction().beginOwn();
    } catch (SQLException e) {
      throw call.nothingApplied(e);
    }
    SQLException failure;
    try {
      return runAndCommit(work);
    } catch (Committed e) {
      throw e.failure;
    } catch (SQLException e) {
      failure = e;
    } catch (RuntimeException | Error e) {
      rollBack(e);
      throw e;
    }
    Failure kind = context.classify(failure);
    if (kind == Failure.DEADLOCK) {
      context.transaction().noteDeadlock(failure);
    }
    boolean mayRunAgain = !isAtomic() && kind == Failure.ORDINARY && !leavesTrace();
    if (!rollBack(failure) || !mayRunAgain) {
      throw call.nothingApplied(failure);
    }
    // What a failure in autocommit leaves applied is for the vendor's driver to say.
    context.transaction().begin(true, true);
    return call.send(statement, false);
  }

  private boolean leavesTrace() {
    try {
      return Reruns.wouldLeaveTrace(context, call);
    } catch (SQLException unknown) {
      return true;
    }
  }

  private Object runAndCommit(Work<Object> work) throws SQLException, Committed {
    Object result;
    try {
      result = work.run();
    } catch (IsolatedFailures.SomeFailed e) {
      commit();
      throw new Committed(e);
    }
    commit();
    return result;
  }

  private void commit() throws SQLException, Committed {
    if (context.has(Trait.HIDES_ROLLBACK)) {
      // MySQL's drivers fetch warnings on demand, and the commit clears them.
      call.warnings(statement.getWarnings());
    }
    context.sql().connection().commit();
    try {
      context.transaction().endOwn(false);
    } catch (SQLException e) {
      abandon(e);
      throw new Committed(e);
    }
  }

  /** Returns whether the connection is back in autocommit with nothing applied. */
  private boolean rollBack(Throwable failure) {
    try {
      context.sql().connection().rollback();
      context.transaction().endOwn(true);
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
      context.sql().connection().close();
    } catch (SQLException e) {
      failure.addSuppressed(e);
    }
  }

  private boolean isAtomic() {
    return call.isSingleStatement();
  }

  /** Carries a failure that came with or after the commit, so that nothing is run again. */
  private static final class Committed extends Exception {
    private static final long serialVersionUID = 1L;

    private final SQLException failure;

    Committed(SQLException failure) {
      super(null, null, false, false);
      this.failure = failure;
    }
  }
}
