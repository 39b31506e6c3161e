package dev.lockstep.internal.transaction;

import dev.lockstep.internal.schema.Catalog;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.schema.TableFacts.Mark;
import dev.lockstep.internal.schema.TableId;
import dev.lockstep.internal.schema.Undo;
import dev.lockstep.internal.sql.Purity;
import dev.lockstep.internal.sql.Reading;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.Call;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells whether work can be undone and run again with no trace of its first run. */
public final class Repeatability {
  private Repeatability() {}

  /** Why the statement's text rules that out; null if it does not. */
  public static @Nullable Refusal of(Shape shape) {
    return shape.unconfirmed().understood && !shape.understood()
        ? Refusal.NOT_UNDERSTOOD
        : unconfirmed(shape);
  }

  /** The same by the lexer's word alone: a refusal is final, but null proves nothing. */
  public static @Nullable Refusal unconfirmed(Shape shape) {
    switch (shape.kind()) {
      case DDL:
        return Refusal.DDL;
      case TEMPORARY_DDL:
        return Refusal.TEMPORARY_TABLE;
      case TRANSACTION_CONTROL:
        return Refusal.TEXT_CONTROL;
      case SESSION:
      case USE:
        return Refusal.SESSION_STATE;
      case CALL:
        return Refusal.PROCEDURE;
      case SHOW:
        return null;
      default:
    }
    Reading reading = shape.unconfirmed();
    if (!reading.understood) {
      return Refusal.NOT_UNDERSTOOD;
    } else if (reading.purity == Purity.SESSION) {
      return Refusal.SESSION_STATE;
    }
    return reading.purity == Purity.UNKNOWN ? Refusal.PROCEDURE : null;
  }

  /**
   * How completely a rollback undoes a call, if it can be sent again at all. It asks the server no
   * more than it must, since the call has not failed yet.
   */
  public static Undo of(Call call, Catalog catalog) throws SQLException {
    Map<TableName, List<Shape>> writes = new LinkedHashMap<>();
    for (Shape shape : call.shapes()) {
      if (!call.repeatable() || !shape.understood() || of(shape) != null) {
        return Undo.INCOMPLETE;
      }
      for (TableName table : shape.written()) {
        writes.computeIfAbsent(table, none -> new ArrayList<>()).add(shape);
      }
    }
    Undo worst = Undo.PLAIN;
    for (Map.Entry<TableName, List<Shape>> table : writes.entrySet()) {
      worst = worst.worst(of(table.getKey(), table.getValue(), catalog));
    }
    return worst;
  }

  private static Undo of(TableName table, List<Shape> writes, Catalog catalog) throws SQLException {
    TableFacts facts = catalog.currentFacts(table, writes);
    TableId id = catalog.id(table);
    if (id == null || (facts != null && facts.is(Mark.NOT_TRANSACTIONAL))) {
      return Undo.INCOMPLETE;
    } else if (facts != null
        && Stream.of(Mark.TRIGGERS, Mark.RUNS_CODE, Mark.VIEW, Mark.UNVERIFIED).noneMatch(facts::is)
        && writes.stream().noneMatch(facts::incomingKeysMatterTo)) {
      return Undo.PLAIN;
    }
    return Objects.requireNonNullElse(catalog.undo(table, id), Undo.INCOMPLETE);
  }

  /**
   * Whether a write that the server kept at a rollback may be one of the call's hidden triggers'.
   */
  public static boolean mayHaveLeftTrace(Call call, Catalog catalog) throws SQLException {
    return of(call, catalog).compareTo(Undo.HIDDEN) >= 0;
  }
}
