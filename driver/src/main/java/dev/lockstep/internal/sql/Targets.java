package dev.lockstep.internal.sql;

import dev.lockstep.internal.sql.Syntax.Flavor;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the target of a statement. Whatever strays from the forms known here has none. */
final class Targets {
  private static final Set<String> LIMITS = Token.keys("LIMIT FETCH OFFSET {");
  private static final Set<String> ROW_COMBINERS =
      Token.keys("UNION EXCEPT INTERSECT MINUS GROUP HAVING CONNECT QUALIFY");
  private static final Set<String> CONNECTIVES =
      Token.keys("AND OR XOR NOT = < > <= >= <> != + - * /");
  private static final Set<String> KEY_ALIASES = Token.keys("_rowid _rowid_");

  private Targets() {}

  static @Nullable Target of(Span statement, Purities purities) {
    for (int i = 0; i < statement.size(); i++) {
      // Under these names a statement can test or change the key without naming it.
      if (statement.get(i).isName() && KEY_ALIASES.contains(statement.get(i).name().folded())) {
        return null;
      }
    }
    try {
      return new Target(read(statement, purities));
    } catch (Unreadable e) {
      return null;
    }
  }

  private static Target.Facts read(Span statement, Purities purities) {
    switch (statement.get(0).key) {
      case "UPDATE":
      case "DELETE":
        return write(statement, purities);
      case "SELECT":
        return lockingRead(statement, purities);
      case "INSERT":
      case "REPLACE":
        return Inserts.read(statement);
      case "MERGE":
        return statement.contains("USING") ? Merges.read(statement) : Inserts.read(statement);
      default:
        throw new Unreadable("no single table");
    }
  }

  /** Moves past what may stand between a verb and its table; returns whether IGNORE was there. */
  static boolean skipModifiers(Cursor cursor) {
    if (cursor.rest().flavor() == Flavor.MYSQL) {
      boolean ignores = false;
      while (cursor.peek().in(Keywords.WRITE_MODIFIERS)
          || cursor.peek().is("IGNORE")
          || (cursor.peek().is("QUICK")
              && !cursor.rest().has(1, "SET")
              && !cursor.rest().has(1, "("))) {
        ignores |= cursor.peek().is("IGNORE");
        cursor.skip();
      }
      return ignores;
    }
    if (startsTop(cursor.rest())) {
      cursor.take(2);
    }
    return cursor.rest().flavor() == Flavor.H2 && cursor.accept("IGNORE");
  }

  private static boolean startsTop(Span s) {
    return s.has(0, "TOP") && s.get(1).isSlot();
  }

  private static Target.Facts write(Span statement, Purities purities) {
    Cursor cursor = new Cursor(statement.from(1));
    boolean ignores = skipModifiers(cursor);
    boolean updates = statement.has(0, "UPDATE");
    // Hibernate writes DELETE x FROM t x even for one table.
    Name deleted = !updates && cursor.rest().has(1, "FROM") ? cursor.name() : null;
    if (!updates) {
      cursor.accept("FROM");
    }
    TableReference table = TableReference.read(cursor, false);
    if (deleted != null && !table.isCalled(deleted)) {
      throw new Unreadable("not the rows of that table");
    }
    Target.Facts target = table.newTarget();
    target.ignoresErrors = ignores;
    if (updates) {
      cursor.expect("SET");
      SetLists.read(
          cursor.takeClause(), table, (column, value) -> Assignment.EXPRESSION, target.assignments);
    }
    target.where = where(cursor, table, purities);
    target.limited = startsTop(statement.from(1)) || statement.mentions("ROWNUM");
    if (cursor.peek().in(LIMITS) || cursor.peek().is("ORDER")) {
      target.limited = true;
    } else if (!cursor.atEnd() && !cursor.accept("RETURNING") && !cursor.accept("RETURN")) {
      throw new Unreadable("another clause");
    }
    return target;
  }

  private static Target.Facts lockingRead(Span statement, Purities purities) {
    int from = statement.size();
    boolean locks = false;
    for (int i = 0; i < statement.size(); i = statement.after(i)) {
      from = Keywords.isFrom(statement, i) ? Math.min(from, i) : from;
      locks |= Keywords.startsLock(statement, i);
      if (statement.get(i).in(ROW_COMBINERS)) {
        throw new Unreadable("not the rows of one table");
      }
    }
    if (!locks) {
      throw new Unreadable("a plain read");
    }
    Cursor cursor = new Cursor(statement.from(from + 1));
    TableReference table = TableReference.read(cursor, false);
    Target.Facts target = table.newTarget();
    target.where = where(cursor, table, purities);
    Span tail = cursor.rest();
    if (!Keywords.startsLock(tail, 0)
        && !tail.get(0).in(LIMITS)
        && !tail.has(0, "ORDER")
        && !tail.has(0, "INTO")) {
      throw new Unreadable("another clause");
    }
    target.limited =
        tail.findAny(LIMITS) < tail.size()
            || statement.slice(0, from).contains("TOP")
            || statement.mentions("ROWNUM");
    return target;
  }

  private static @Nullable Condition where(Cursor cursor, TableReference table, Purities purities) {
    if (!cursor.accept("WHERE")) {
      return null;
    }
    Span where = cursor.takeClause();
    // Either would show that the word taken for the next clause was the name of a column.
    if (where.isEmpty()
        || where.get(where.size() - 1).in(CONNECTIVES)
        || cursor.rest().contains("OR")) {
      throw new Unreadable("a condition with no certain end");
    }
    return Conditions.of(where, table, purities);
  }
}
