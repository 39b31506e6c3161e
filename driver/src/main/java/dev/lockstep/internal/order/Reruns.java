package dev.lockstep.internal.order;

import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.schema.Catalog;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.schema.TableFacts.Mark;
import dev.lockstep.internal.schema.TableId;
import dev.lockstep.internal.schema.Undo;
import dev.lockstep.internal.sql.Purity;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.transaction.Context;
import java.sql.SQLException;
import java.util.Objects;
import java.util.stream.Stream;

/** Tells whether a call can be undone and run again with no trace of the first run. */
final class Reruns {
  private Reruns() {}

  /** Whether it can, as far as can be told beforehand. After the undo, ask {@link #leftTrace}. */
  static boolean harmless(Context context, Call call) throws SQLException {
    return call.repeatable() && undo(context, call) != Undo.INCOMPLETE;
  }

  /**
   * Whether the rollback that has just run kept a write of a trigger that the user is not shown.
   */
  static boolean leftTrace(Context context, Call call) throws SQLException {
    return !context.dialect().undidAll(false) && undo(context, call).compareTo(Undo.HIDDEN) >= 0;
  }

  /** The same for a transaction that is to be given up. It may roll that back to find out. */
  static boolean wouldLeaveTrace(Context context, Call call) throws SQLException {
    if (!context.has(Trait.HIDES_ROLLBACK)) {
      return false;
    }
    context.sql().execute("ROLLBACK");
    return leftTrace(context, call);
  }

  private static Undo undo(Context context, Call call) throws SQLException {
    Undo worst = Undo.PLAIN;
    for (Shape shape : call.shapes()) {
      if (!shape.understood() || shape.purity().compareTo(Purity.VARYING) > 0) {
        return Undo.INCOMPLETE;
      }
      for (TableName table : shape.written()) {
        worst = worst.worst(undo(context.catalog(), table, shape));
      }
    }
    return worst;
  }

  private static Undo undo(Catalog catalog, TableName table, Shape write) throws SQLException {
    TableFacts facts = catalog.currentFacts(table, write);
    TableId id = catalog.id(table);
    if (id == null || (facts != null && facts.is(Mark.NOT_TRANSACTIONAL))) {
      return Undo.INCOMPLETE;
    } else if (facts != null
        && Stream.of(Mark.TRIGGERS, Mark.VIEW, Mark.UNVERIFIED).noneMatch(facts::is)
        && !facts.incomingKeysMatterTo(write)) {
      return Undo.PLAIN;
    }
    return Objects.requireNonNullElse(catalog.undo(table, id), Undo.INCOMPLETE);
  }
}
