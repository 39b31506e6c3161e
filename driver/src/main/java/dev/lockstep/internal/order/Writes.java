package dev.lockstep.internal.order;

import dev.lockstep.internal.config.TableSettings;
import dev.lockstep.internal.locking.Key;
import dev.lockstep.internal.locking.KeyOperands;
import dev.lockstep.internal.locking.KeyOrder;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.schema.TableId;
import dev.lockstep.internal.sql.Condition;
import dev.lockstep.internal.sql.Operand;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.sql.Target;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The verdicts on the statements of one call, each looked up once. */
final class Writes {
  private final Transaction transaction;
  private final Map<Shape, Verdict> verdicts = new HashMap<>();
  private final Map<Shape, TableFacts> tables = new HashMap<>();
  private final Map<Shape, @Nullable TableId> ids = new HashMap<>();
  private final Map<Shape, Set<Long>> heldKeys = new HashMap<>();
  private @Nullable TableFacts current;

  Writes(Transaction transaction) {
    this.transaction = transaction;
  }

  /** Judges the statements again, which all write one table, by these newer facts of it. */
  void revise(TableFacts current) {
    this.current = current;
    verdicts.clear();
  }

  /**
   * Whether the transaction has locked the statement's row. An upsert's row may not have been
   * there.
   */
  boolean isHeld(BoundStatement statement, Key key) {
    return !key.stored() && wasReadForUpdate(statement, key);
  }

  boolean wasReadForUpdate(BoundStatement statement, Key key) {
    if (transaction.held().lockingReads().isEmpty()) {
      return false;
    }
    TableFacts facts = facts(statement.shape());
    Set<Long> keys =
        heldKeys.computeIfAbsent(
            statement.shape(), shape -> heldKeys(statement.target().table(), facts));
    return !keys.isEmpty() && keys.contains(KeyOrder.hash(key, facts.key()));
  }

  Verdict verdict(Shape shape) throws SQLException {
    Verdict verdict = verdicts.get(shape);
    if (verdict == null) {
      verdict = judge(shape);
      verdicts.put(shape, verdict);
    }
    return verdict;
  }

  /** The table of a statement whose verdict has a key. */
  TableFacts facts(Shape shape) {
    return Objects.requireNonNull(tables.get(shape));
  }

  /** The id that the table had when those facts were read. */
  TableId id(Shape shape) {
    return Objects.requireNonNull(ids.get(shape));
  }

  /** The statement's key; null if its values do not name one row. */
  @Nullable Key key(BoundStatement statement) throws SQLException {
    Key key = Key.of(statement, verdict(statement.shape()).key);
    return KeyOrder.namesOneRow(key, facts(statement.shape()).key()) ? key : null;
  }

  private Verdict judge(Shape shape) throws SQLException {
    String reason = Rules.neverKeyed(shape);
    if (reason != null) {
      return Verdict.notKeyed(reason);
    }
    Target target = Objects.requireNonNull(shape.target());
    TableSettings settings = transaction.catalog().settings(target.table());
    if (!settings.enabled() || !settings.order()) {
      return Verdict.notKeyed("order is switched off for the table");
    }
    ids.put(shape, transaction.catalog().id(target.table()));
    TableFacts facts = current != null ? current : transaction.catalog().facts(target.table());
    if (facts == null) {
      return Verdict.notKeyed("the table's catalog entry could not be read");
    }
    tables.put(shape, facts);
    return Rules.judge(shape, target, facts, transaction.dialect()::has);
  }

  /** The {@linkplain KeyOrder#hash hashes} of the keys that locking reads of the table named. */
  private Set<Long> heldKeys(TableName table, TableFacts facts) {
    Set<Long> keys = new HashSet<>();
    List<String> names = KeyOperands.names(facts.key());
    Set<String> columns = Set.copyOf(names);
    for (BoundStatement read : transaction.held().lockingReads()) {
      Condition where = Objects.requireNonNull(read.target().where());
      if (read.target().table().equals(table) && names.containsAll(where.columns())) {
        for (Map<String, Operand> choice : where.choices(columns)) {
          List<Operand> key = Objects.requireNonNull(KeyOperands.pick(names, choice::get));
          keys.add(KeyOrder.hash(Key.of(read, key), facts.key()));
        }
      }
    }
    return keys;
  }
}
