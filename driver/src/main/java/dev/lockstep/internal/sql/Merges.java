package dev.lockstep.internal.sql;

import dev.lockstep.internal.sql.Assignment.Source;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads the target of a MERGE that is an upsert: one row of values, matched by equalities. */
final class Merges {
  private final Span statement;
  private final Cursor cursor;

  private final Target target;
  private final Map<String, Assignment> source = new HashMap<>();
  private final Map<String, Assignment> matchedBy = new LinkedHashMap<>();
  private final Map<String, Assignment> inserted = new LinkedHashMap<>();
  private String sourceAlias = "";

  Merges(Span statement) {
    this.statement = statement;
    cursor = new Cursor(statement, 0);
    cursor.expect("MERGE", "INTO");
    target = new Target(cursor, false);
  }

  Target read() {
    require(!statement.contains("DELETE"));
    cursor.expect("USING");
    source();
    cursor.expect("ON");
    Conditions.terms(takeToNextAction()).forEach(this::matchTerm);
    List<Span> setLists = new ArrayList<>();
    while (!cursor.atEnd()) {
      cursor.expect("WHEN");
      action(takeToNextAction(), setLists);
    }
    if (inserted.isEmpty()) {
      inserted.putAll(matchedBy);
    }
    matchedBy.forEach((column, value) -> require(isInserted(column, value)));
    setLists.forEach(list -> SetLists.read(list, target, this::classify, target.assignments));
    target.conflictColumns = List.copyOf(matchedBy.keySet());
    target.insertColumns = List.copyOf(inserted.keySet());
    target.insertRows.add(List.copyOf(inserted.values()));
    return target;
  }

  private Span takeToNextAction() {
    Span rest = cursor.rest();
    return cursor.take(rest.find(i -> Keywords.startsMergeAction(statement, cursor.at + i)));
  }

  private void source() {
    List<Span> values = new ArrayList<>();
    List<String> names = new ArrayList<>();
    if (!cursor.accept("DUAL")) {
      Cursor query = new Cursor(cursor.group().unwrapped(), 0);
      if (query.accept("VALUES")) {
        values.addAll(query.group().items());
      } else {
        query.expect("SELECT");
        query.takeClause().items().forEach(item -> selectItem(item, values, names));
        query.accept("FROM", "DUAL");
      }
      require(query.atEnd());
    }
    if (cursor.accept("AS") || Keywords.isAlias(cursor.peek())) {
      sourceAlias = cursor.name().folded();
    }
    List<String> columns = cursor.peek().is("(") ? SetLists.columns(cursor.group(), target) : names;
    require(columns.size() == values.size());
    for (int i = 0; i < values.size(); i++) {
      Assignment value = Assignment.of(values.get(i));
      require(value.source() == Source.OPERAND || value.source() == Source.CONSTANT);
      require(source.put(columns.get(i), value) == null);
    }
  }

  private static void selectItem(Span item, List<Span> values, List<String> names) {
    int last = item.size() - 1;
    if (last > 0 && item.get(last).isName() && Operand.of(item) == null) {
      require(!item.has(last, "ISNULL") && !item.has(last, "NOTNULL"));
      names.add(item.get(last).name().folded());
      values.add(item.slice(0, item.has(last - 1, "AS") ? last - 1 : last));
    } else {
      values.add(item);
    }
  }

  private void matchTerm(Span term) {
    int equals = term.find("=");
    Span left = term.slice(0, equals);
    Span right = term.from(equals + 1);
    boolean reversed = value(left).operand() != null;
    String column = target.column(reversed ? right : left);
    Assignment value = value(reversed ? left : right);
    require(
        value.operand() != null && value(reversed ? right : left).source() == Source.EXPRESSION);
    if (column == null || matchedBy.put(column, value) != null) {
      throw new Unreadable("not matched by distinct columns");
    }
  }

  private void action(Span action, List<Span> setLists) {
    require(!action.has(action.find("MATCHED") + 1, "BY", "SOURCE"));
    Cursor update = new Cursor(action.from(action.find("THEN", "UPDATE", "SET")), 0);
    Cursor insert = new Cursor(action.from(action.find("THEN", "INSERT")), 0);
    if (update.accept("THEN", "UPDATE", "SET")) {
      setLists.add(update.takeClause());
      target.limited |= action.has(0, "MATCHED", "AND") || !update.atEnd();
    } else if (insert.accept("THEN", "INSERT")) {
      List<String> columns = SetLists.columns(insert.group(), target);
      insert.expect("VALUES");
      List<Span> values = insert.group().items();
      require(inserted.isEmpty() && !columns.isEmpty() && columns.size() == values.size());
      for (int i = 0; i < values.size(); i++) {
        inserted.put(columns.get(i), value(values.get(i)));
      }
    } else {
      require(action.contains("THEN", "DO", "NOTHING"));
    }
  }

  /** Classes an expression, looking through a source column to its value. */
  private Assignment value(Span span) {
    List<Name> name = span.dottedName();
    if (name.size() == 1 || (name.size() == 2 && name.get(0).folded().equals(sourceAlias))) {
      return source.getOrDefault(name.get(name.size() - 1).folded(), Assignment.EXPRESSION);
    }
    return Assignment.of(span);
  }

  private Assignment classify(String column, Span span) {
    Assignment value = value(span);
    return isInserted(column, value) ? Assignment.INSERTED_VALUE : value;
  }

  private boolean isInserted(String column, Assignment value) {
    return value.operand() != null && value.equals(inserted.get(column));
  }

  private static void require(boolean condition) {
    Unreadable.when(!condition, "not an upsert of one row");
  }
}
