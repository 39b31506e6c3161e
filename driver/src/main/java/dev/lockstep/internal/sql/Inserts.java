package dev.lockstep.internal.sql;

import dev.lockstep.internal.sql.Assignment.Source;
import dev.lockstep.internal.sql.Syntax.Flavor;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the target of INSERT with its upsert clauses, of REPLACE, and of H2's MERGE with KEY. */
final class Inserts {
  private final Cursor cursor;
  private final TableReference table;
  private final Target.Facts target;

  /** The name by which the update half knows the row that was to be inserted. */
  private String rowAlias = "";

  private List<String> columnAliases = List.of();

  private Inserts(Span statement) {
    cursor = new Cursor(statement.from(1));
    boolean ignores = Targets.skipModifiers(cursor);
    cursor.accept("INTO");
    table = TableReference.read(cursor, true);
    target = table.newTarget();
    target.ignoresErrors = ignores;
    target.replaces = statement.has(0, "REPLACE");
  }

  static Target.Facts read(Span statement) {
    return new Inserts(statement).read(statement.has(0, "MERGE"));
  }

  private Target.Facts read(boolean merges) {
    if (cursor.peek().is("(")) {
      target.insertColumns = SetLists.columns(cursor.group(), table);
    }
    if (merges && cursor.accept("KEY")) {
      target.conflictColumns = SetLists.columns(cursor.group(), table);
    }
    if (merges && target.insertColumns.isEmpty()) {
      throw new Unreadable("an update of unnamed columns");
    }
    cursor.accept("OVERRIDING", "SYSTEM", "VALUE");
    rows();
    if (!merges) {
      target.firstSlotAfterRows = cursor.rest().firstSlot();
    }
    if (merges || target.replaces) {
      target.insertColumns.forEach(
          column -> target.assignments.put(column, Assignment.INSERTED_VALUE));
    }
    if (cursor.accept("AS")) {
      rowAlias = cursor.name().folded();
      columnAliases = cursor.peek().is("(") ? SetLists.columns(cursor.group(), table) : List.of();
    }
    if (cursor.accept("ON", "DUPLICATE", "KEY", "UPDATE")) {
      SetLists.read(cursor.takeClause(), table, this::classify, target.assignments);
    } else if (cursor.accept("ON", "CONFLICT")) {
      onConflict();
    }
    if (!cursor.atEnd() && !cursor.accept("RETURNING") && !cursor.accept("RETURN")) {
      throw new Unreadable("another clause");
    }
    return target;
  }

  private void rows() {
    if (cursor.accept("DEFAULT", "VALUES")) {
      target.insertRows.add(List.of());
    } else if (cursor.accept("SET")) {
      Span rest = cursor.rest();
      Span list = cursor.take(Math.min(Keywords.nextClause(rest), rest.find("AS")));
      Map<String, Assignment> row = new LinkedHashMap<>();
      SetLists.read(list, table, (column, value) -> Assignment.EXPRESSION, row);
      row.replaceAll(
          (column, value) ->
              value.source() == Source.INSERTED_VALUE ? Assignment.EXPRESSION : value);
      target.insertColumns = List.copyOf(row.keySet());
      target.insertRows.add(List.copyOf(row.values()));
    } else if (cursor.accept("VALUES") || cursor.accept("VALUE")) {
      do {
        cursor.accept("ROW");
        target.insertRows.add(row(cursor.group()));
      } while (cursor.accept(","));
    } else {
      throw new Unreadable("rows from a query");
    }
  }

  private List<Assignment> row(Span values) {
    List<Assignment> row = new ArrayList<>();
    values.items().forEach(value -> row.add(Operands.assignment(value)));
    int width =
        target.insertRows.isEmpty() ? target.insertColumns.size() : target.insertRows.get(0).size();
    if (values.startsQuery() || (width > 0 && row.size() != width)) {
      throw new Unreadable("not one value for each column");
    }
    return List.copyOf(row);
  }

  private void onConflict() {
    rowAlias = "excluded";
    if (cursor.peek().is("(")) {
      Span arbiter = cursor.group();
      if (arbiter.items().stream().allMatch(item -> item.size() == 1)) {
        target.conflictColumns = SetLists.columns(arbiter, table);
      }
    }
    cursor.takeUntil(Set.of("DO"));
    if (!cursor.accept("DO", "NOTHING")) {
      cursor.expect("DO", "UPDATE", "SET");
      SetLists.read(cursor.takeClause(), table, this::classify, target.assignments);
      if (cursor.accept("WHERE")) {
        cursor.takeClause();
      }
    }
  }

  private Assignment classify(String column, Span value) {
    return column.equals(insertedColumn(value.unwrapped()))
        ? Assignment.INSERTED_VALUE
        : Assignment.EXPRESSION;
  }

  /** Returns the column whose would-be inserted value an expression is, if it is one. */
  private @Nullable String insertedColumn(Span value) {
    boolean valuesFunction =
        (value.has(0, "VALUES") || value.has(0, "VALUE")) && value.flavor() != Flavor.POSTGRESQL;
    if (valuesFunction && value.from(1).isParenthesised()) {
      return table.column(value.inside(1));
    }
    List<Name> name = TableReference.dottedName(value);
    if (name.size() != 2 || !name.get(0).folded().equals(rowAlias)) {
      return null;
    }
    if (columnAliases.isEmpty()) {
      return name.get(1).folded();
    }
    int position = columnAliases.indexOf(name.get(1).folded());
    return position >= 0 && position < target.insertColumns.size()
        ? target.insertColumns.get(position)
        : null;
  }
}
