package dev.lockstep.internal.recipe;

import dev.lockstep.internal.config.TableSettings;
import dev.lockstep.internal.locking.GuardedLocks;
import dev.lockstep.internal.locking.Key;
import dev.lockstep.internal.locking.KeyOperands;
import dev.lockstep.internal.locking.RowLocks;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.schema.TableFacts.Mark;
import dev.lockstep.internal.sql.Condition;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.sql.Target;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.transaction.Listener;
import dev.lockstep.internal.transaction.Transaction;
import dev.lockstep.internal.transaction.UndoPoint;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The {@code resolve-keys} recipe for one call: finds its rows, then locks them by primary key. */
final class ResolvedKeys {
  static final String RECIPE = "resolve-keys";

  private final Transaction transaction;
  private final Listener listener;
  private final List<RowLocks> tables = new ArrayList<>();

  /** Finds the keys, and takes no lock. */
  ResolvedKeys(
      Transaction transaction, Listener listener, List<BoundStatement> steps, PlainReads reads)
      throws SQLException {
    this.transaction = transaction;
    this.listener = listener;
    Map<TableName, List<BoundStatement>> byTable = new LinkedHashMap<>();
    for (BoundStatement step : steps) {
      if (appliesTo(step.shape(), transaction)) {
        byTable.computeIfAbsent(step.target().table(), unused -> new ArrayList<>()).add(step);
      }
    }
    for (Map.Entry<TableName, List<BoundStatement>> table : byTable.entrySet()) {
      resolve(table.getKey(), table.getValue(), reads);
    }
  }

  static boolean appliesTo(Shape shape, Transaction transaction) throws SQLException {
    Target target = shape.target();
    if (target == null
        || (shape.kind() != Shape.Kind.UPDATE && shape.kind() != Shape.Kind.DELETE)) {
      return false;
    }
    TableSettings settings = transaction.catalog().settings(target.table());
    return settings.enabled() && settings.resolveKeys();
  }

  void lock() throws SQLException {
    Deque<UndoPoint> open = new ArrayDeque<>();
    for (RowLocks locks : tables) {
      GuardedLocks.take(transaction, locks, locks.order(transaction), false, false, open);
      GuardedLocks.release(open);
    }
  }

  private void resolve(TableName table, List<BoundStatement> steps, PlainReads reads)
      throws SQLException {
    TableFacts facts = transaction.catalog().facts(table);
    if (facts == null
        || facts.key().isEmpty()
        || facts.is(Mark.NOT_TRANSACTIONAL)
        || facts.is(Mark.CANNOT_LOCK)) {
      listener.recipeSkipped(
          table, RECIPE, "the table has no primary key by which its rows can be locked");
      return;
    }
    List<String> key = KeyOperands.names(facts.key());
    if (steps.stream().allMatch(step -> KeyOperands.fixedBy(step.target().where(), key) != null)
        || isOrderedAlready(steps, facts.key())) {
      return;
    }
    if (!steps.stream().allMatch(PlainReads::canFind)) {
      listener.recipeSkipped(table, RECIPE, "its WHERE cannot be run a second time");
      return;
    } else if (!reads.allowed()) {
      listener.recipeSkipped(table, RECIPE, Recipes.SNAPSHOT);
      return;
    }
    List<Key> keys = reads.find(steps, facts.key());
    if (keys == null) {
      listener.recipeSkipped(table, RECIPE, Recipes.TOO_MANY);
    } else if (!keys.isEmpty()) {
      RowLocks locks = new RowLocks(table, facts);
      keys.forEach(found -> locks.add(found, null));
      if (steps.stream().anyMatch(step -> step.shape().kind() == Shape.Kind.DELETE)) {
        locks.keyChanges();
      }
      tables.add(locks);
    }
  }

  /** InnoDB walks a lone IN list of primary keys in the index's order, which may be Java's. */
  private boolean isOrderedAlready(List<BoundStatement> steps, List<Column> columns) {
    List<String> key = KeyOperands.names(columns);
    Condition where = steps.get(0).target().where();
    return steps.size() == 1
        && where != null
        && transaction.dialect().lockQueries().locksAsItReads()
        && columns.stream().allMatch(column -> column.type().sortsAsInJava())
        && key.containsAll(where.columns())
        && !where.choices(Set.copyOf(key)).isEmpty();
  }
}
