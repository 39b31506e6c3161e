package dev.lockstep.internal.replay;

import dev.lockstep.internal.dialect.Cleanup;
import dev.lockstep.internal.dialect.Failure;
import dev.lockstep.internal.dialect.NextKey;
import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.query.Work;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.sql.Assignment;
import dev.lockstep.internal.sql.InsertText;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Entry;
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
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Makes an INSERT take the auto-increment keys that it took the first time. A rollback does not
 * give them back, so nobody else can have them.
 *
 * <p>The replay is refused if the rows come from a query or a multi-row upsert, if one call both
 * gives and draws keys, if RETURNING computes from them, or if a BEFORE trigger sets or takes the
 * key.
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

  /** One call an entry, as a batch's keys may have gaps; no calls if it drew no key. */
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
    boolean onZero = nextKey.drawsOnZero();
    long rows = 0;
    long drawing = 0;
    for (BoundStatement insert : inserts) {
      int place = Defaults.givenColumns(insert.target(), facts).indexOf(column.name());
      for (List<Assignment> values : insert.target().insertRows()) {
        rows++;
        drawing += Defaults.surelyDraws(values, place, insert, onZero) ? 1 : 0;
      }
    }
    if (drawing == 0) {
      return List.of();
    } else if (!nextKey.canBeSet()) {
      throw new Refused(Refusal.GENERATED_KEY);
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
    List<BigInteger> keys = new ArrayList<>();
    int row = 0;
    for (BoundStatement insert : inserts) {
      BigInteger key = new BigDecimal(shown.get(source, row)).toBigInteger();
      if (key.signum() <= 0
          || (insert.shape().kind() == Shape.Kind.UPSERT && exists(insert, column, key))) {
        return List.of();
      }
      keys.add(key);
      row += insert.target().insertRows().size();
    }
    return withKeys(call, keys);
  }

  private List<Call> withKeys(Call call, List<BigInteger> keys) throws SQLException {
    List<Call> calls = new ArrayList<>();
    for (BigInteger key : keys) {
      Call one = call.withEntries(List.of(call.entries().get(calls.size())));
      calls.add(one.around(method -> withKey(one, method, key, keys.size() > 1)));
    }
    // A batch that the driver rewrote left the session with another key than its last entry's.
    int end = keys.size() - 1;
    BigInteger last = end > 0 ? nextKey.last() : BigInteger.ZERO;
    if (keys.subList(0, end).contains(last)) {
      calls.set(end, calls.get(end).around(method -> leavingLast(method, last)));
    }
    return calls;
  }

  private Invocation leavingLast(Invocation method, BigInteger last) {
    return (statement, sql) -> {
      Result result = method.on(statement, sql);
      nextKey.setLast(last);
      return result;
    };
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

  /**
   * Nothing comes between setting the key, the vendor's method and clearing it.
   *
   * @param uncompared whether the replay will not compare the statement's own results
   */
  private Invocation withKey(Call call, Invocation method, BigInteger key, boolean uncompared) {
    return (statement, sql) -> {
      Work<Result> again =
          () -> {
            Entry.addAll(call.isBatch() ? call.entries() : List.of(), statement);
            return method.on(statement, sql);
          };
      AtomicBoolean mayRepeat = new AtomicBoolean();
      Work<Result> insert =
          () -> {
            try {
              nextKey.set(key);
              return method.on(statement, sql);
            } catch (SQLException e) {
              // Either failure ends this attempt. After a timeout it would only wait again.
              Failure failure = transaction.guard().examine(e);
              mayRepeat.set(failure == Failure.DEADLOCK || failure == Failure.ORDINARY);
              throw e;
            }
          };
      Result result = Cleanup.after(insert, () -> nextKey.clear(mayRepeat.get() ? again : null));
      // If the row did not draw the key, a row that one of its triggers inserts may have.
      if (!nextKey.last().equals(key) || (uncompared && !returned(statement, key))) {
        throw new SQLException("A row did not draw the key that it had");
      }
      return result;
    };
  }

  private static boolean returned(Statement statement, BigInteger key) throws SQLException {
    try (ResultSet keys = statement.getGeneratedKeys()) {
      return keys.next() && key.toString().equals(keys.getString(1));
    }
  }
}
