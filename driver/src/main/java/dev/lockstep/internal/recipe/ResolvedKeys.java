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
import dev.lockstep.internal.transaction.SkippedRecipes;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The {@code resolve-keys} recipe for one call: finds its rows, then locks them by primary key. */
final class ResolvedKeys {
  static final String RECIPE = "resolve-keys";

  private final Transaction transaction;

  private final List<RowLocks> tables = new ArrayList<>();

  /** Finds the keys, and takes no lock. */
  ResolvedKeys(Transaction transaction, List<BoundStatement> statements, PlainReads reads)
      throws SQLException {
    this.transaction = transaction;

    Map<TableName, List<BoundStatement>> byTable = new LinkedHashMap<>();
    for (BoundStatement statement : statements) {
      if (appliesTo(statement.shape(), transaction)) {
        byTable
            .computeIfAbsent(statement.target().table(), unused -> new ArrayList<>())
            .add(statement);
      }
    }
    for (Map.Entry<TableName, List<BoundStatement>> table : byTable.entrySet()) {
      String obstacle = resolve(table.getKey(), table.getValue(), reads);
      if (obstacle != null) {
        SkippedRecipes.note(transaction, table.getKey(), RECIPE, obstacle);
      }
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
    for (RowLocks rows : tables) {
      rows.sort();
      GuardedLocks locks = new GuardedLocks(transaction, false, false);
      locks.take(rows);
      locks.release();
    }
  }

  /** Returns why the recipe must be skipped, or null. */
  private @Nullable String resolve(
      TableName table, List<BoundStatement> statements, PlainReads reads) throws SQLException {
    TableFacts facts = transaction.catalog().facts(table);
    if (facts == null
        || facts.key().isEmpty()
        || facts.is(Mark.NOT_TRANSACTIONAL)
        || facts.is(Mark.CANNOT_LOCK)) {
      return "the table has no primary key by which its rows can be locked";
    }
    List<String> key = KeyOperands.names(facts.key());
    if (statements.stream()
            .allMatch(statement -> KeyOperands.fixedBy(statement.target().where(), key) != null)
        || isOrderedAlready(statements, facts.key())) {
      return null;
    } else if (!statements.stream().allMatch(PlainReads::canFind)) {
      return "its WHERE cannot be run a second time";
    } else if (transaction.isolation().extraLockMayFail()) {
      return PlainReads.MAY_HAVE_CHANGED;
    }
    List<Key> keys = reads.find(statements, facts.key());
    if (keys == null) {
      return reads.whyNot();
    } else if (!keys.isEmpty()) {
      RowLocks rows = new RowLocks(transaction, table, facts);
      keys.forEach(found -> rows.add(found, null));
      rows.keyChanges =
          statements.stream().anyMatch(statement -> statement.shape().kind() == Shape.Kind.DELETE);
      tables.add(rows);
    }
    return null;
  }

  /** InnoDB walks a lone IN list of primary keys in the index's order, which may be Java's. */
  private boolean isOrderedAlready(List<BoundStatement> statements, List<Column> columns) {
    List<String> key = KeyOperands.names(columns);
    Condition where = statements.get(0).target().where();
    return statements.size() == 1
        && where != null
        && transaction.dialect().lockQueries().locksAsItReads()
        && columns.stream().allMatch(column -> column.type().sortsAsInJava())
        && key.containsAll(where.columns())
        && !where.choices(Set.copyOf(key)).isEmpty();
  }
}
