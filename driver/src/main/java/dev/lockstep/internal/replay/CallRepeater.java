package dev.lockstep.internal.replay;

import dev.lockstep.internal.dialect.LockQueries;
import dev.lockstep.internal.query.CallDeadline;
import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.sql.Target;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Result;
import dev.lockstep.internal.statement.Stage;
import dev.lockstep.internal.statement.VendorStatement;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Runs a call again, on a new statement, through the stages below Replay. */
final class CallRepeater {
  private final Transaction transaction;
  private final Stage next;
  private @Nullable Leeway leeway;

  CallRepeater(Transaction transaction, Stage next) {
    this.transaction = transaction;
    this.next = next;
  }

  Transaction transaction() {
    return transaction;
  }

  /** What may differ in the replay that is under way. */
  Leeway leeway() {
    return Objects.requireNonNull(leeway);
  }

  /** The same repeater, for one transaction's replay. */
  CallRepeater with(Leeway allowed) {
    CallRepeater repeater = new CallRepeater(transaction, next);
    repeater.leeway = allowed;
    return repeater;
  }

  VendorStatement open(Call call) throws SQLException {
    return transaction.open(call.spec());
  }

  Result run(Call call, VendorStatement statement) throws SQLException {
    CallDeadline deadline = transaction.sql().deadline();
    deadline.check(Replayer.ACTIVITY);
    return deadline.watch(statement.jdbc(), call.spec().timeout(), () -> next.run(call, statement));
  }

  /** Runs the call only to take its locks, which a cursor takes as its rows are fetched. */
  void takeLocksOf(Call call) throws SQLException {
    VendorStatement statement = open(call);
    try {
      Result result = run(call, statement);
      ResultSet rows =
          result.rows == null && result.hasRows ? statement.jdbc().getResultSet() : result.rows;
      while (rows != null && rows.next()) {
        transaction.sql().deadline().checkCancelled(Replayer.ACTIVITY);
      }
    } finally {
      statement.jdbc().close();
    }
  }

  /** Whether a locking read can find the rows of each of the call's statements. */
  static boolean canLockByReading(Call call) {
    for (BoundStatement step : BoundStatement.of(call.entries())) {
      Target target = step.shape().target();
      if (target == null
          || target.where() == null
          || !target.canBeFound()
          || step.shape().returnsRows()) {
        return false;
      }
    }
    return true;
  }

  /** Takes the locks of the call's writes without making them, so that no trigger fires. */
  void lockByReading(Call call) throws SQLException {
    LockQueries queries = transaction.dialect().lockQueries();
    for (BoundStatement step : BoundStatement.of(call.entries())) {
      Query query = new Query(queries.select() + " * FROM " + step.target().fromSql() + " WHERE ");
      step.append(Objects.requireNonNull(step.target().where()).sql(), query);
      transaction.sql().query(query.append(" " + queries.lockClause(true, false)), row -> true);
    }
  }
}
