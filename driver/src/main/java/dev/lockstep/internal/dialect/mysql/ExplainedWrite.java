package dev.lockstep.internal.dialect.mysql;

import dev.lockstep.internal.dialect.Identifiers;
import dev.lockstep.internal.query.QueryRunner;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.schema.TableId;
import dev.lockstep.internal.sql.Shape;
import java.sql.SQLException;
import java.util.Set;

/**
 * A write that is only explained. The server still opens and locks every table that its triggers
 * and their routines name, whatever their conditions. No trigger fires, and no snapshot starts.
 */
final class ExplainedWrite {
  /** For the table, and for the column. */
  private static final Set<Integer> DENIED = Set.of(1142, 1143);

  final String text;

  /** The kind is INSERT, UPDATE or DELETE. */
  ExplainedWrite(TableId table, TableFacts facts, Shape.Kind kind) {
    this(table, facts, kind, "0");
  }

  /** The same with the WHERE of an UPDATE or a DELETE. */
  ExplainedWrite(TableId table, TableFacts facts, Shape.Kind kind, String where) {
    String name = Identifiers.backquote(table.schema(), table.name());
    if (kind == Shape.Kind.DELETE) {
      text = "EXPLAIN DELETE FROM " + name + " WHERE " + where;
    } else if (kind == Shape.Kind.UPDATE) {
      text = "EXPLAIN UPDATE " + name + " SET " + writable(facts) + " = NULL WHERE " + where;
    } else {
      text = "EXPLAIN INSERT INTO " + name + " (" + writable(facts) + ") VALUES (NULL)";
    }
  }

  /** Returns false for a write that the user may not make. */
  boolean send(QueryRunner sql) throws SQLException {
    try {
      sql.runUnprepared(text);
      return true;
    } catch (SQLException e) {
      if (!DENIED.contains(e.getErrorCode())) {
        throw e;
      }
      return false;
    }
  }

  /** If all columns are generated, the server refuses the one that this returns. */
  private static String writable(TableFacts facts) {
    String name = "";
    for (Column column : facts.columns()) {
      name = column.sql();
      if (!column.is(Column.Mark.GENERATED)) {
        break;
      }
    }
    return name;
  }
}
