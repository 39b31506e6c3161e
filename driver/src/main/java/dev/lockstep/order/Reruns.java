package dev.lockstep.order;

import dev.lockstep.call.Call;
import dev.lockstep.catalog.Catalog;
import dev.lockstep.catalog.TableFacts;
import dev.lockstep.catalog.TableFacts.Mark;
import dev.lockstep.catalog.TableId;
import dev.lockstep.catalog.Undo;
import dev.lockstep.context.Context;
import dev.lockstep.sql.Purity;
import dev.lockstep.sql.Shape;
import dev.lockstep.sql.TableName;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Set;

/** Tells whether a call can be undone and run again with no trace of the first run. */
final class Reruns {
  private Reruns() {}

  static boolean harmless(Context context, Call call) throws SQLException {
    Set<TableName> written = new HashSet<>();
    for (Shape shape : call.shapes()) {
      if (!shape.understood() || shape.purity().compareTo(Purity.VARYING) > 0) {
        return false;
      }
      written.addAll(shape.written());
    }
    for (TableName table : written) {
      if (!undone(context.catalog(), table)) {
        return false;
      }
    }
    return call.repeatable();
  }

  private static boolean undone(Catalog catalog, TableName table) throws SQLException {
    TableFacts facts = catalog.facts(table);
    TableId id = catalog.id(table);
    if (facts == null || id == null || facts.is(Mark.NOT_TRANSACTIONAL)) {
      return false;
    } else if (!facts.is(Mark.TRIGGERS) && !facts.is(Mark.VIEW)) {
      return true;
    }
    Undo undo = catalog.undo(id);
    return undo != null && undo != Undo.INCOMPLETE;
  }
}
