package dev.lockstep.internal.replay;

import dev.lockstep.internal.locking.KeyOperands;
import dev.lockstep.internal.schema.Catalog;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.sql.Condition;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.Target;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Result;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Set;

/**
 * Tells whether a call that has just run is known to have found the rows of each of its entries.
 */
final class FoundRows {
  private FoundRows() {}

  /** Whether it has a guarded UPDATE, and may have missed a row. */
  static boolean mayHaveFailedAGuard(Call call, Statement statement, Result result, Catalog catalog)
      throws SQLException {
    return call.shapes().stream()
            .anyMatch(
                shape -> shape.kind() == Shape.Kind.UPDATE && shape.columnWrites().mayBeGuarded())
        && !byEveryEntry(call, statement, result, catalog);
  }

  /** It leaves the results as they are, for the application to read. */
  static boolean byEveryEntry(Call call, Statement statement, Result result, Catalog catalog)
      throws SQLException {
    if (call.shapes().stream()
        .allMatch(shape -> shape.kind() == Shape.Kind.INSERT && !shape.readsOtherRows())) {
      return true;
    }
    List<BoundStatement> sent = BoundStatement.of(call.entries());
    if (sent.size() != call.count()) {
      return false;
    } else if (result.counts.length == 0 && result.hasRows) {
      ResultSet rows = result.rows != null ? result.rows : statement.getResultSet();
      return rows != null
          && statement.getFetchSize() == 0
          && rows.isBeforeFirst()
          && rowsNamed(sent.get(0).shape(), catalog) == 1;
    }
    long[] counts =
        result.counts.length > 0 ? result.counts : new long[] {statement.getUpdateCount()};
    boolean found = counts.length == sent.size();
    for (int i = 0; found && i < counts.length; i++) {
      found = counts[i] >= rowsNamed(sent.get(i).shape(), catalog);
    }
    return found;
  }

  /** How many primary keys a write lists; one if it finds its rows in another way. */
  private static int rowsNamed(Shape shape, Catalog catalog) throws SQLException {
    Target target = shape.target();
    Condition where = target == null ? null : target.where();
    if (target == null || where == null || shape.namedRows().count() <= 1) {
      return 1;
    }
    TableFacts facts = catalog.facts(target.table());
    return facts == null
        ? 1
        : Math.max(1, where.choices(Set.copyOf(KeyOperands.names(facts.key()))).size());
  }
}
