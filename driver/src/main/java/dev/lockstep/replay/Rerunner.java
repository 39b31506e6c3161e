package dev.lockstep.replay;

import dev.lockstep.call.Call;
import dev.lockstep.call.Stage;
import dev.lockstep.context.Context;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** Runs a call again, on a new statement, through the stages below Replay. */
final class Rerunner {
  private final Context context;
  private final Stage next;

  Rerunner(Context context, Stage next) {
    this.context = context;
    this.next = next;
  }

  Context context() {
    return context;
  }

  Statement open(Call call) throws SQLException {
    return call.spec().open(context.sql().connection());
  }

  Object run(Call call, Statement statement) throws SQLException {
    context.sql().patience().check(Recovery.ACTIVITY);
    return context
        .sql()
        .patience()
        .watch(statement, call.spec().timeout(), () -> next.run(call, statement, false));
  }

  /** Runs the call only to take its locks, which a cursor takes as its rows are fetched. */
  void takeLocksOf(Call call) throws SQLException {
    try (Statement statement = open(call)) {
      Object result = run(call, statement);
      ResultSet rows =
          result instanceof ResultSet
              ? (ResultSet) result
              : result.equals(true) ? statement.getResultSet() : null;
      while (rows != null && rows.next()) {
        context.sql().patience().checkCancelled(Recovery.ACTIVITY);
      }
    }
  }
}
