package dev.lockstep.internal.order;

import dev.lockstep.internal.config.TableSettings;
import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.locking.Key;
import dev.lockstep.internal.locking.KeyOperands;
import dev.lockstep.internal.locking.KeyOrder;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One call as the planner's tactics see it. What several of them need is worked out once. */
final class KeyedBatch {
  final Transaction transaction;
  final Dialect dialect;
  final Call call;

  /** Those of the first table that the call writes. */
  final TableSettings settings;

  final Writes writes;

  /** What the tables' {@link GivenOrder}s have noted of it. */
  final List<GivenOrder.Sample> samples = new ArrayList<>(1);

  /** Whether those have yet to see its keys. */
  boolean unseen;

  private @Nullable List<BoundStatement> statements;
  private @Nullable List<Key> keys;
  private @Nullable KeyOrder lockOrder;

  KeyedBatch(Transaction transaction, Call call, TableSettings settings) {
    this.transaction = transaction;
    this.call = call;
    this.settings = settings;
    dialect = transaction.dialect();
    writes = new Writes(transaction);
  }

  List<BoundStatement> statements() {
    if (statements == null) {
      statements = BoundStatement.of(call.entries());
    }
    return statements;
  }

  /** Its first statement, which {@link #verdict}, {@link #table} and {@link #facts} are about. */
  Shape shape() {
    return call.shapes().get(0);
  }

  Verdict verdict() throws SQLException {
    return writes.verdict(shape());
  }

  TableName table() {
    return Objects.requireNonNull(shape().target()).table();
  }

  TableFacts facts() {
    return writes.facts(shape());
  }

  FusedStatement fusedStatement() {
    return FusedStatement.of(dialect.server(), shape(), KeyOperands.names(facts().key()));
  }

  boolean upserts() {
    return call.shapes().stream().anyMatch(shape -> shape.kind() == Shape.Kind.UPSERT);
  }

  /** Judges it again by newer facts of its table. */
  void revise(TableFacts current) {
    writes.revise(current);
    keys = null;
    lockOrder = null;
  }

  /** The keys of statements that are all keyed; null if one's values do not name one row. */
  @Nullable List<Key> keys() throws SQLException {
    if (keys == null) {
      List<Key> found = new ArrayList<>(statements().size());
      for (BoundStatement statement : statements()) {
        Key key = writes.key(statement);
        if (key == null) {
          return null;
        }
        found.add(key);
      }
      keys = found;
    }
    return keys;
  }

  /** The order in which those keys are to be locked. */
  KeyOrder lockOrder() throws SQLException {
    if (lockOrder == null) {
      lockOrder =
          KeyOrder.forLocking(
              Objects.requireNonNull(keys()), facts().key(), KeyOrder.ranker(transaction));
    }
    return lockOrder;
  }

  /** Whether the transaction has locked all its rows, but for one at most. */
  boolean isHeld(List<Key> keys) {
    int toLock = 0;
    for (int i = 0; i < keys.size() && toLock < 2; i++) {
      toLock += writes.isHeld(statements().get(i), keys.get(i)) ? 0 : 1;
    }
    return toLock < 2;
  }

  /** Shows the keys to their table's {@link GivenOrder}, and returns whether that is fixed. */
  boolean comesInFixedOrder(List<Key> keys, KeyOrder order) {
    boolean fixed = comesInFixedOrder(table(), facts(), keys, order);
    unseen = false;
    return fixed;
  }

  /** The same for one of several tables. The caller clears {@link #unseen} after the last. */
  boolean comesInFixedOrder(TableName table, TableFacts facts, List<Key> keys, KeyOrder order) {
    GivenOrder given = GivenOrder.of(dialect.server(), table);
    if (unseen) {
      long[] hashes = new long[keys.size()];
      Arrays.setAll(hashes, i -> KeyOrder.hash(keys.get(i), facts.key()));
      GivenOrder.Sample sample =
          given.arrived(facts.key(), hashes, order.isAscending(), order.isDescending());
      if (sample != null) {
        samples.add(sample);
      }
    }
    return given.isFixed();
  }
}
