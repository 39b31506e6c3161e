package dev.lockstep.internal.replay;

import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.dialect.Undone;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.transaction.Refusal;
import dev.lockstep.internal.transaction.Transaction;
import java.lang.ref.WeakReference;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** What must hold of a transaction, at the moment of its failure, for a replay to begin. */
final class Preconditions {
  private final Journal journal;
  private final Transaction transaction;

  Preconditions(Journal journal) {
    this.journal = journal;
    transaction = journal.transaction();
  }

  /** {@code call} is null if the commit failed; {@code reading} is a result whose fetch did. */
  void check(@Nullable Call call, @Nullable ResultRecording reading) throws Refused {
    Refusal refusal = journal.refusal();
    if (refusal != null) {
      throw new Refused(refusal);
    }
    Eligibility.confirm(journal.shapes());
    if (call != null && call.count() > 0) {
      Eligibility.confirm(call.shapes());
    }
    if (transaction.autoCommit()) {
      if (!isAtomic(call)) {
        throw new Refused(Refusal.PARTLY_COMMITTED);
      }
    } else if (transaction.dialect().undoneBy(Failure.DEADLOCK) == Undone.SINCE_SAVEPOINT
        && (transaction.dialect().has(Trait.AUTOSAVE)
            || (call != null && !journal.savepoints().isEmpty()))) {
      throw new Refused(Refusal.LIVE_SAVEPOINT);
    }
    for (Execution execution : journal.executions()) {
      if (execution.gaveLock(reading)) {
        throw new Refused(Refusal.EXPLICIT_LOCK);
      }
    }
    try {
      if (hasOpenCursor(reading)) {
        throw new Refused(Refusal.OPEN_CURSOR);
      }
    } catch (SQLException e) {
      throw new Refused(Refusal.OPEN_CURSOR, e);
    }
  }

  private boolean hasOpenCursor(@Nullable ResultRecording except) throws SQLException {
    for (Execution execution : journal.executions()) {
      if (execution.hasOpenCursor(except)) {
        return true;
      }
    }
    for (WeakReference<Statement> draw : journal.streamedDraws()) {
      Statement statement = draw.get();
      ResultSet rows = statement == null || statement.isClosed() ? null : statement.getResultSet();
      if (rows != null && !rows.isClosed()) {
        return true;
      }
    }
    return false;
  }

  /** Whether an autocommit call that failed has surely committed nothing. */
  boolean isAtomic(@Nullable Call call) {
    return transaction.shortWasUndone() || (call != null && call.isSingleStatement());
  }
}
