package dev.lockstep.internal.recipe;

import dev.lockstep.internal.config.Parent;
import dev.lockstep.internal.config.TableSettings;
import dev.lockstep.internal.locking.Key;
import dev.lockstep.internal.locking.KeyOperands;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.sql.Assignment;
import dev.lockstep.internal.sql.Condition;
import dev.lockstep.internal.sql.Operand;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.sql.Target;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.transaction.SkippedRecipes;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds the parent rows of one call: from its statements where they say, and else by reading.
 *
 * <p>The recipe is skipped for joins, INSERT … SELECT, NOWAIT, SKIP LOCKED, computed keys, and a
 * LIMIT that would need a read.
 */
final class ParentKeys {
  static final String RECIPE = "parent";
  private static final int MAX_DEPTH = 16;

  private final Transaction transaction;
  private final PlainReads reads;
  private final Map<String, ParentRows> parents = new LinkedHashMap<>();

  ParentKeys(Transaction transaction, PlainReads reads) {
    this.transaction = transaction;
    this.reads = reads;
  }

  static @Nullable Parent parentOf(TableName table, Transaction transaction) throws SQLException {
    TableSettings settings = transaction.catalog().settings(table);
    return settings.enabled() ? settings.parent() : null;
  }

  /** Returns the rows, the topmost table first. */
  List<ParentRows> find(List<BoundStatement> statements, Predicate<TableName> isParent)
      throws SQLException {
    Map<TableName, List<BoundStatement>> byTable = new LinkedHashMap<>();
    for (BoundStatement statement : statements) {
      for (TableName table : statement.shape().locked()) {
        byTable.computeIfAbsent(table, unused -> new ArrayList<>()).add(statement);
      }
    }
    for (Map.Entry<TableName, List<BoundStatement>> entry : byTable.entrySet()) {
      TableName table = entry.getKey();
      int depth = addParents(table, entry.getValue());
      // A write to the parent takes the named lock too, or it could deadlock with the holder.
      ParentTable self = isParent.test(table) ? ParentTable.of(transaction, table) : null;
      if (self != null) {
        ParentRows rows = rowsOf(self, depth);
        keysOf(table, self.facts, entry.getValue(), self.key, false).forEach(rows::add);
      }
    }
    List<ParentRows> ordered = new ArrayList<>(parents.values());
    ordered.sort(
        Comparator.<ParentRows>comparingInt(rows -> rows.depth)
            .thenComparing(rows -> rows.table.label));
    return ordered;
  }

  /** Returns how many parents stand above the table. */
  private int addParents(TableName table, List<BoundStatement> statements) throws SQLException {
    Parent setting = parentOf(table, transaction);
    if (setting == null) {
      return 0;
    }
    TableFacts facts = transaction.catalog().facts(table);
    try {
      ParentTable parent = facts == null ? null : ParentTable.named(transaction, setting, table);
      if (facts == null || parent == null) {
        skipped(table, "the catalog could not be read");
        return 0;
      }
      List<Key> keys =
          keysOf(table, facts, statements, ParentTable.columns(setting, table, facts), true);
      return 1 + addWithAncestors(parent, keys, 0);
    } catch (WrongParent wrong) {
      skipped(table, wrong);
      return 0;
    }
  }

  private int addWithAncestors(ParentTable table, List<Key> keys, int level) throws SQLException {
    ParentRows rows = rowsOf(table, 0);
    List<Key> added = new ArrayList<>(keys);
    added.removeIf(key -> !rows.add(key));
    Parent setting = parentOf(table.name, transaction);
    ParentTable above;
    List<Column> columns;
    try {
      above = setting == null ? null : ParentTable.named(transaction, setting, table.name);
      if (setting == null || above == null) {
        return 0;
      } else if (level == MAX_DEPTH) {
        throw new WrongParent(setting, "the parents form a cycle");
      }
      columns = ParentTable.columns(setting, table.name, table.facts);
    } catch (WrongParent wrong) {
      skipped(table.name, wrong);
      return 0;
    }
    List<Key> found =
        table.key.containsAll(columns)
            ? project(added, table.key, columns)
            : reads.find(table, added, columns);
    if (found == null) {
      skipped(table.name, reads.whyNot());
    }
    rows.depth = 1 + addWithAncestors(above, found == null ? List.of() : found, level + 1);
    return rows.depth;
  }

  private static List<Key> project(List<Key> keys, List<Column> from, List<Column> to) {
    int[] parts = to.stream().mapToInt(from::indexOf).toArray();
    return keys.stream().map(key -> Key.parts(key, parts)).collect(Collectors.toList());
  }

  private ParentRows rowsOf(ParentTable table, int depth) {
    ParentRows rows = parents.computeIfAbsent(table.label, unused -> new ParentRows(table));
    rows.depth = Math.max(rows.depth, depth);
    return rows;
  }

  /** The values that these columns have, or will have, in the rows that the statements lock. */
  private List<Key> keysOf(
      TableName table,
      TableFacts facts,
      List<BoundStatement> statements,
      List<Column> columns,
      boolean required)
      throws SQLException {
    List<String> names = KeyOperands.names(columns);
    List<Key> keys = new ArrayList<>();
    List<BoundStatement> toLookUp = new ArrayList<>();
    boolean complete = true;
    for (BoundStatement statement : statements) {
      Target target = statement.shape().target();
      if (target == null || !target.table().equals(table) || statement.shape().neverWaits()) {
        complete = false;
      } else if (!target.insertRows().isEmpty()) {
        complete &= addInserted(statement, facts, names, keys);
      } else if (!addNamed(statement, names, keys)) {
        complete &= PlainReads.canFind(statement) && toLookUp.add(statement);
      }
    }
    List<Key> found = reads.find(toLookUp, columns);
    if (required && found == null) {
      skipped(table, reads.whyNot());
    } else if (required && !complete) {
      skipped(table, "the statement does not say which rows it locks, or must not wait");
    }
    keys.addAll(found == null ? List.of() : found);
    return keys;
  }

  private static boolean addInserted(
      BoundStatement statement, TableFacts facts, List<String> names, List<Key> keys) {
    boolean complete = true;
    for (int row = 0; row < statement.target().insertRows().size(); row++) {
      List<Operand> operands =
          KeyOperands.assignedBy(KeyOperands.insertedRow(statement.target(), row, facts), names);
      complete &= operands != null && keys.add(Key.of(statement, operands));
    }
    return complete;
  }

  /** Returns whether the WHERE names the values. A row that moves needs its new parent as well. */
  private static boolean addNamed(BoundStatement statement, List<String> names, List<Key> keys) {
    Map<String, Assignment> assignments = statement.target().assignments();
    List<Operand> moved = KeyOperands.assignedBy(assignments, names);
    if (moved != null) {
      keys.add(Key.of(statement, moved));
    }
    Condition where = statement.target().where();
    List<Map<String, Operand>> choices =
        where == null ? List.of() : where.choices(Set.copyOf(names));
    for (Map<String, Operand> choice : choices) {
      List<Operand> operands = KeyOperands.pick(names, choice::get);
      if (operands != null) {
        keys.add(Key.of(statement, operands));
      }
    }
    return !choices.isEmpty();
  }

  private void skipped(TableName table, WrongParent wrong) {
    wrong.logOnce(transaction.dialect().server());
    skipped(table, "the setting is wrong");
  }

  private void skipped(TableName table, String reason) {
    SkippedRecipes.note(transaction, table, RECIPE, reason);
  }
}
