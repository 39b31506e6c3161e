package dev.lockstep.internal.replay;

import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.schema.TableFacts.Mark;
import dev.lockstep.internal.schema.TableId;
import dev.lockstep.internal.sql.SelectList;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.transaction.Refusal;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What may differ in the reads of one transaction when it is replayed: an order that nobody asked
 * for, and guarded counters. All that needs the catalog is found before the replay begins.
 *
 * <p>With a counter moved, the application gets what sorting by hand would have given it: it read,
 * and then waited for the winner. So the read must have come before any lock that the winner could
 * have needed, and waiting must not itself have failed the transaction.
 */
final class Leeway {
  private final Transaction transaction;
  private final PathMemory path;
  private final Set<Execution> unordered = new HashSet<>();

  /**
   * For each read whose counters may move, the table of each column of its result, and its name.
   */
  private final Map<Execution, List<Origin>> origins = new HashMap<>();

  private final Map<TableName, CounterTable> tables = new HashMap<>();
  private boolean movesSnapshot;

  /** One column of a result. */
  static final class Origin {
    private static final Origin COMPUTED = new Origin(null, "", false);

    private final @Nullable CounterTable table;
    private final String column;

    /** Whether a star gave it, so that the result must show it under this name. */
    private final boolean starred;

    private Origin(@Nullable CounterTable table, String column, boolean starred) {
      this.table = table;
      this.column = column;
      this.starred = starred;
    }

    void moved() {
      Objects.requireNonNull(table).moved.add(column);
    }
  }

  /** {@code failed} is the call that lost a deadlock; null if counters may not move. */
  Leeway(
      Transaction transaction, PathMemory path, List<Execution> executions, @Nullable Call failed)
      throws SQLException, Refused {
    this.transaction = transaction;
    this.path = path;
    boolean counters =
        failed != null && path.hasCounters() && waitingIsHarmless(failed) && writesOnlyBaseTables();
    for (Execution execution : executions) {
      // The rest would come from the replay, and so be newer than a counter read beside it.
      counters = counters && !execution.mayShowMoreOfPlainRead();
    }
    for (Execution execution : executions) {
      Shape shape = execution.call().shapes().get(0);
      counters = counters && locksNothingWanted(execution);
      boolean ordersRows =
          transaction.dialect().has(Trait.UPDATES_MOVE_ROWS)
              && execution.showedSeveralRows()
              && shape.selectList().unordered;
      boolean readsCounters =
          counters
              && shape.tables().stream()
                  .flatMap(table -> path.writesTo(table).stream())
                  .anyMatch(use -> use.mayBeGuarded);
      if (execution.keepsRows() && (ordersRows || readsCounters) && areBaseTables(shape.tables())) {
        if (ordersRows) {
          unordered.add(execution);
        }
        if (readsCounters) {
          origins.put(execution, origins(shape.selectList()));
        }
      }
    }
  }

  boolean isUnordered(Execution read) {
    return unordered.contains(read);
  }

  /** The columns of the read's result that may have moved, by their numbers. */
  Map<Integer, Origin> movable(Execution read, ResultSet results) throws SQLException {
    List<Origin> columns = origins.getOrDefault(read, List.of());
    Map<Integer, Origin> movable = new HashMap<>();
    ResultSetMetaData metaData = results.getMetaData();
    for (int number = 1;
        number <= columns.size() && columns.size() == metaData.getColumnCount();
        number++) {
      Origin origin = columns.get(number - 1);
      if (origin.starred && !origin.column.equalsIgnoreCase(metaData.getColumnLabel(number))) {
        return Map.of();
      } else if (origin.table != null && origin.table.mayMove().contains(origin.column)) {
        movable.put(number, origin);
      }
    }
    return movable;
  }

  /** Forgets what a rehearsal, or an attempt that failed, found changed. */
  void restart() {
    tables.values().forEach(table -> table.moved.clear());
  }

  boolean anyMoved() {
    return tables.values().stream().anyMatch(table -> !table.moved.isEmpty());
  }

  /** Whether, with a counter moved, a plain read would show that the snapshot is not the first. */
  boolean movesSnapshot() {
    return movesSnapshot;
  }

  /** Whether the code path has still done nothing that trusts a column which moved. */
  boolean stillHolds() throws SQLException {
    return writesOnlyBaseTables()
        && tables.values().stream().allMatch(table -> table.mayMove().containsAll(table.moved));
  }

  private boolean waitingIsHarmless(Call failed) throws SQLException {
    int isolation = transaction.sql().connection().getTransactionIsolation();
    movesSnapshot = isolation > Connection.TRANSACTION_READ_COMMITTED;
    return isolation >= Connection.TRANSACTION_READ_COMMITTED
        && transaction.isolation().lockingAheadHelps()
        && !(movesSnapshot
            && (path.hasReadAfter(failed)
                || failed.shapes().stream().anyMatch(PathRun::readsPlainly)));
  }

  /**
   * True of a plain read, and of inserting rows that have no parent and only keys that are drawn.
   */
  private boolean locksNothingWanted(Execution execution) throws SQLException, Refused {
    Call call = execution.call();
    if (call.shapes().stream().noneMatch(Shape::mayLock)) {
      return true;
    } else if (!execution.isInsert
        || call.shapes().stream()
            .anyMatch(shape -> shape.kind() != Shape.Kind.INSERT || shape.readsOtherRows())) {
      return false;
    }
    TableName table = call.locked().get(0);
    TableFacts facts = transaction.catalog().freshFacts(table);
    TableId id = transaction.catalog().id(table);
    if (facts == null
        || id == null
        || Stream.of(Mark.TRIGGERS, Mark.VIEW, Mark.SECOND_UNIQUE).anyMatch(facts::is)
        || !List.of().equals(transaction.quietly(() -> transaction.dialect().foreignKeys(id)))) {
      return false;
    }
    for (BoundStatement insert : BoundStatement.of(call.entries())) {
      List<String> given = Defaults.givenColumns(insert.target(), facts);
      for (Column column : facts.columns()) {
        if (column.is(Column.Mark.UNIQUE)
            && (given.contains(column.name()) || !Defaults.mayUseSequence(column))) {
          return false;
        }
      }
    }
    return true;
  }

  /** A write to a view may set any table's column, under any name. */
  private boolean writesOnlyBaseTables() throws SQLException {
    return areBaseTables(path.changedTables());
  }

  private boolean areBaseTables(Collection<TableName> names) throws SQLException {
    for (TableName table : names) {
      TableFacts facts = transaction.catalog().facts(table);
      if (facts == null || facts.is(Mark.VIEW) || !facts.hasDistinctNames()) {
        return false;
      }
    }
    return true;
  }

  private List<Origin> origins(SelectList list) throws SQLException, Refused {
    List<Origin> columns = new ArrayList<>();
    for (SelectList.Item item : list.items) {
      List<Origin> found = new ArrayList<>();
      for (TableName name : item.tables) {
        CounterTable table = table(name);
        for (Column column : table.facts.columns()) {
          if (item.column == null
              ? !column.is(Column.Mark.INVISIBLE)
              : column.name().equals(item.column)) {
            found.add(new Origin(table, column.name(), item.column == null));
          }
        }
      }
      columns.addAll(item.column == null || found.size() == 1 ? found : List.of(Origin.COMPUTED));
    }
    return columns;
  }

  private CounterTable table(TableName name) throws SQLException, Refused {
    CounterTable table = tables.get(name);
    if (table == null) {
      TableFacts facts = transaction.catalog().facts(name);
      if (facts == null) {
        throw new Refused(Refusal.UNKNOWN_TABLE);
      }
      table = new CounterTable(path, name, facts, transaction.catalog());
      tables.put(name, table);
    }
    return table;
  }
}
