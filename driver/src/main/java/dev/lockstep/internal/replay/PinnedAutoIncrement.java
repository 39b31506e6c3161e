package dev.lockstep.internal.replay;

import dev.lockstep.internal.dialect.Cleanup;
import dev.lockstep.internal.dialect.NextKey;
import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.query.Work;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.sql.InsertText;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Invocation;
import dev.lockstep.internal.statement.Result;
import dev.lockstep.internal.transaction.Refusal;
import dev.lockstep.internal.transaction.Transaction;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/**
 * Makes an INSERT take the auto-increment keys that it took the first time. A rollback does not
 * give them back, so nobody else can have them.
 */
final class PinnedAutoIncrement {
  private final Transaction transaction;
  private final NextKey nextKey;
  private final ShownKeys shown;
  private final TableFacts facts;

  PinnedAutoIncrement(Transaction transaction, NextKey nextKey, ShownKeys shown, TableFacts facts) {
    this.transaction = transaction;
    this.nextKey = nextKey;
    this.shown = shown;
    this.facts = facts;
  }

  /**
   * One call for each entry, since a batch's keys need not follow each other; none if it drew none.
   */
  List<Call> pin(Call call) throws SQLException, Refused {
    Column column = null;
    for (Column each : facts.columns()) {
      column = each.is(Column.Mark.DRAWS_ON_ZERO) ? each : column;
    }
    String source =
        column != null && shown.has(column.name()) ? column.name() : ShownKeys.AUTO_INCREMENT;
    if (column == null || !shown.has(source)) {
      return List.of();
    }
    List<BoundStatement> inserts = BoundStatement.of(call.entries());
    long rows = 0;
    long drawing = 0;
    for (BoundStatement insert : inserts) {
      rows += insert.target().insertRows().size();
      drawing += Defaults.rowsThatDraw(insert, column, facts);
    }
    if (drawing == 0) {
      return List.of();
    }
    // A given key among drawn ones moves the counter, and an upsert's rows may each be an old one.
    for (Shape shape : call.shapes()) {
      if (drawing < rows
          || shape.readsOtherRows()
          || !InsertText.returnsOnlyColumns(shape)
          || (shape.kind() == Shape.Kind.UPSERT && rows > 1)) {
        throw new Refused(Refusal.GENERATED_KEY);
      }
    }
    List<Call> calls = new ArrayList<>();
    int row = 0;
    for (int i = 0; i < inserts.size(); i++) {
      BigInteger key = new BigDecimal(shown.get(source, row)).toBigInteger();
      if (key.signum() <= 0
          || (inserts.get(i).shape().kind() == Shape.Kind.UPSERT
              && exists(inserts.get(i), column, key))) {
        return List.of();
      }
      calls.add(
          call.withEntries(List.of(call.entries().get(i)))
              .around(method -> withKey(method, key, call.isBatch())));
      row += inserts.get(i).target().insertRows().size();
    }
    return calls;
  }

  /** The transaction's own rows have been rolled back, so a row with this key is an old one. */
  private boolean exists(BoundStatement upsert, Column column, BigInteger key) throws SQLException {
    Query query =
        new Query(
            "SELECT 1 FROM "
                + upsert.target().table().sql()
                + " WHERE "
                + column.sql()
                + " = "
                + key
                + " LIMIT 1");
    return transaction.sql().first(query, row -> true) != null;
  }

  /** Nothing comes between setting the key, the vendor's method and clearing it. */
  private Invocation withKey(Invocation method, BigInteger key, boolean check) {
    return (statement, sql) -> {
      Work<Result> insert =
          () -> {
            try {
              nextKey.set(key);
              return method.on(statement, sql);
            } catch (SQLException e) {
              transaction.guard().examine(e);
              throw e;
            }
          };
      Result result = Cleanup.after(insert, nextKey::clear);
      if (check) {
        checkTaken(statement, key);
      }
      return result;
    };
  }

  /** A trigger that inserts before the row takes the key itself. */
  private static void checkTaken(Statement statement, BigInteger key) throws SQLException {
    try (ResultSet keys = statement.getGeneratedKeys()) {
      if (!keys.next() || !key.toString().equals(keys.getString(1))) {
        throw new SQLException("A row of the batch did not get the key that it had");
      }
    }
  }
}
