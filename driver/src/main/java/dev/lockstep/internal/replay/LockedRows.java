package dev.lockstep.internal.replay;

import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Result;
import dev.lockstep.internal.statement.Times;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;

/**
 * Tells whether a call has taken an explicit lock on a row. Such a lock may guard something outside
 * the database, and a replay would let go of it without the application's knowing.
 */
public enum LockedRows {
  NONE,
  SOME,
  /** A streamed result does not say whether it has rows until the first is fetched. */
  IF_FETCHED;

  /** Judges by what the call returned, before the application has looked at it. */
  public static LockedRows of(Call call, Statement statement, Result result, Dialect dialect) {
    boolean locks = false;
    boolean countless = false;
    for (Shape shape : call.shapes()) {
      if (shape.unconfirmed().locksExplicitly || touches(shape, call)) {
        locks = true;
        // These count no row that they lock and leave as it is.
        countless |=
            shape.kind() == Shape.Kind.UPSERT
                || (shape.kind() != Shape.Kind.SELECT && dialect.has(Trait.COUNTS_CHANGED_ROWS));
      }
    }
    if (!locks) {
      return NONE;
    } else if (countless) {
      return SOME;
    } else if (result.counts.length > 0 && (call.isBatch() || call.isSingleStatement())) {
      return ifAny(Arrays.stream(result.counts).anyMatch(count -> count != 0));
    }
    try {
      return call.isSingleStatement() ? ofResult(statement, result, dialect) : SOME;
    } catch (SQLException unsupported) {
      // None of these questions reaches the server, so the transaction is as it was.
      return SOME;
    }
  }

  /** Whether one of the call's statements of this shape sets nothing but times. */
  private static boolean touches(Shape shape, Call call) {
    List<Integer> slots = shape.touchSlots();
    if (slots == null) {
      return false;
    }
    for (BoundStatement write : BoundStatement.of(call.entries())) {
      boolean times = write.shape().equals(shape);
      for (int i = 0; times && i < slots.size(); i++) {
        times = Times.isTime(write.object(slots.get(i)));
      }
      if (times) {
        return true;
      }
    }
    return false;
  }

  /** Whether a lone statement that gave no count has found rows. */
  public static LockedRows ofResult(Statement statement, Result result, Dialect dialect)
      throws SQLException {
    if (!result.hasRows) {
      return ifAny(statement.getUpdateCount() != 0);
    } else if (dialect.streams(statement)) {
      return IF_FETCHED;
    }
    ResultSet rows = result.rows != null ? result.rows : statement.getResultSet();
    return ifAny(rows == null || rows.isBeforeFirst());
  }

  private static LockedRows ifAny(boolean any) {
    return any ? SOME : NONE;
  }
}
