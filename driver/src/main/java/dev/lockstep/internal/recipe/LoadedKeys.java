package dev.lockstep.internal.recipe;

import dev.lockstep.internal.locking.Key;
import dev.lockstep.internal.locking.KeyOperands;
import dev.lockstep.internal.locking.KeyOrder;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.ColumnType;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.sql.Condition;
import dev.lockstep.internal.sql.Operand;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.sql.Target;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.trace.FetchedRows;
import dev.lockstep.internal.trace.KeyFlow;
import dev.lockstep.internal.trace.Trace;
import dev.lockstep.internal.trace.TracedStatement;
import dev.lockstep.internal.transaction.Transaction;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the primary keys of the rows of one table that a transaction has loaded. */
final class LoadedKeys {
  private final Transaction transaction;
  private final TableName table;
  private final TableFacts facts;
  private final List<String> keyNames;
  private final List<Key> keys = new ArrayList<>();

  LoadedKeys(Transaction transaction, TableName table, TableFacts facts) {
    this.transaction = transaction;
    this.table = table;
    this.facts = facts;
    keyNames = KeyOperands.names(facts.key());
  }

  /**
   * Until its code path has been seen to lock the table, every read of it counts. After that only
   * those reads count, of any table, whose values the path goes on to lock.
   *
   * @param write a call whose own rows must be among them, or they would be locked out of order
   */
  List<Key> of(Trace trace, @Nullable Call write) throws SQLException {
    KeyFlow flow = trace.path.samples.flow();
    String name = table.simpleName();
    for (TracedStatement read : trace.plainReads()) {
      List<KeyFlow.Source> sources = new ArrayList<>(flow.likelySources(name));
      sources.removeIf(source -> !source.isOf(read));
      if (read.table != null && read.table.simpleName().equals(name)) {
        if ((flow.spelling(name) == null || !sources.isEmpty()) && isThisTable(read.table)) {
          read.loadedRows().forEach(row -> add(row, keyNames));
        }
      } else if (keyNames.size() == 1 && flow.locksBy(name, keyNames.get(0))) {
        sources.forEach(
            source -> read.loadedRows().forEach(row -> add(row, List.of(source.column))));
      }
    }
    keys.removeIf(
        key ->
            keyNames.size() == 1
                && flow.locksBy(name, keyNames.get(0))
                && flow.onlyReads(name, Objects.requireNonNull(key.object(0))));
    for (BoundStatement statement :
        write == null || keys.isEmpty()
            ? List.<BoundStatement>of()
            : BoundStatement.of(write.entries())) {
      Target target = statement.shape().target();
      Condition where = target == null || !target.table().equals(table) ? null : target.where();
      for (Map<String, Operand> choice :
          where == null ? List.<Map<String, Operand>>of() : where.choices(Set.copyOf(keyNames))) {
        addValues(
            keyNames.stream()
                .map(column -> statement.object(Objects.requireNonNull(choice.get(column)).slot()))
                .collect(Collectors.toList()));
      }
    }
    return keys;
  }

  private boolean isThisTable(TableName other) throws SQLException {
    return other.equals(table)
        || Objects.equals(transaction.catalog().id(other), transaction.catalog().id(table));
  }

  private void add(Map<String, Object> row, List<String> columns) {
    addValues(
        columns.stream()
            .map(column -> row.getOrDefault(column, row.get(FetchedRows.PREFIX + column)))
            .collect(Collectors.toList()));
  }

  /** Adds the key, if each value can be compared with its column as it is. */
  private void addValues(List<@Nullable Object> given) {
    List<Object> values = new ArrayList<>();
    for (Column column : facts.key()) {
      Object value = given.get(values.size());
      value = value == null ? null : asTypeOf(column, value);
      if (value == null) {
        return;
      }
      values.add(value);
    }
    Key key = Key.found(values);
    if (KeyOrder.namesOneRow(key, facts.key())) {
      keys.add(key);
    }
  }

  /** An application may read a key as text, and bind it with a cast or a type that is not kept. */
  private static @Nullable Object asTypeOf(Column column, Object value) {
    ColumnType.Family family = column.type().family();
    try {
      if (value instanceof String && family == ColumnType.Family.UUID) {
        return UUID.fromString((String) value);
      } else if (family == ColumnType.Family.NUMBER
          && column.type().scale() == 0
          && !(value instanceof Integer || value instanceof Long)) {
        return Long.valueOf(value.toString());
      }
      return value;
    } catch (IllegalArgumentException otherType) {
      return value instanceof BigDecimal ? value : null;
    }
  }
}
