package dev.lockstep.internal.replay;

import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Result;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;

/** Tells whether a call that has just run is known to have found a row for each of its entries. */
final class FoundRows {
  private FoundRows() {}

  /** It leaves the results as they are, for the application to read. */
  static boolean byEveryEntry(Call call, Statement statement, Result result) throws SQLException {
    if (call.shapes().stream()
        .allMatch(shape -> shape.kind() == Shape.Kind.INSERT && !shape.readsOtherRows())) {
      return true;
    } else if (BoundStatement.of(call.entries()).size() != call.count()) {
      return false;
    } else if (result.counts.length > 0) {
      return Arrays.stream(result.counts).allMatch(count -> count > 0);
    } else if (!result.hasRows) {
      return statement.getUpdateCount() > 0;
    }
    ResultSet rows = result.rows != null ? result.rows : statement.getResultSet();
    return rows != null && statement.getFetchSize() == 0 && rows.isBeforeFirst();
  }
}
