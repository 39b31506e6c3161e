package dev.lockstep.internal.replay;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.config.TableSettings;
import dev.lockstep.internal.schema.Catalog;
import dev.lockstep.internal.schema.TableId;
import dev.lockstep.internal.schema.Undo;
import dev.lockstep.internal.sql.ParsedStatement;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Entry;
import dev.lockstep.internal.statement.Value;
import dev.lockstep.internal.transaction.Refusal;
import dev.lockstep.internal.transaction.Repeatability;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What keeps a transaction from being replayed. */
public final class Eligibility {
  private Eligibility() {}

  /**
   * What can be told of a call without the server or JSqlParser; null if nothing stands in the way.
   */
  public static @Nullable Refusal of(Call call, Settings settings) {
    for (Shape shape : call.shapes()) {
      Refusal refusal = Repeatability.unconfirmed(shape);
      if (refusal != null || isSwitchedOff(shape, settings)) {
        return refusal == null ? Refusal.SWITCHED_OFF : refusal;
      }
    }
    if (call.is(Call.Flag.OPAQUE)) {
      return Refusal.OPAQUE_STATEMENT;
    } else if (call.is(Call.Flag.UPDATABLE)) {
      return Refusal.UPDATABLE_RESULT;
    } else if (call.outgrown()) {
      return Refusal.TOO_LARGE;
    }
    if (call.repeatable()) {
      return null;
    }
    return call.entries().stream().anyMatch(Eligibility::holdsTooMuch)
        ? Refusal.TOO_LARGE
        : Refusal.UNCOPYABLE_VALUE;
  }

  /** Has JSqlParser confirm statements that were recorded at the lexer's word. */
  static void confirm(Collection<Shape> shapes) throws Refused {
    for (Shape shape : shapes) {
      if (shape.kind() != Shape.Kind.SHOW && !shape.understood()) {
        throw new Refused(Refusal.NOT_UNDERSTOOD);
      }
    }
  }

  private static boolean holdsTooMuch(Entry entry) {
    int slots = entry.statements().stream().mapToInt(ParsedStatement::slotCount).sum();
    for (int parameter = 1; parameter <= slots; parameter++) {
      Value value = entry.value(parameter);
      if (value != null && value.tooLarge()) {
        return true;
      }
    }
    return false;
  }

  private static boolean isSwitchedOff(Shape shape, Settings settings) {
    for (TableName table : shape.written()) {
      // Where the schema decides, it is looked up only if there is a deadlock.
      boolean settled =
          table.schemaName() != null || !settings.hasSchemaOverrides(table.simpleName());
      if (settled && !retries(settings.table(table.schemaName(), table.simpleName()))) {
        return true;
      }
    }
    return false;
  }

  /**
   * Checks every table that the statements name. The catalog is asked afresh, and only after a
   * deadlock: a transaction that meets none pays nothing, and no stale fact can double a write.
   *
   * @return the tables whose writes may reach others that the text does not name
   */
  static Map<TableName, Undo> checkTables(
      Collection<Shape> shapes, Catalog catalog, Settings settings) throws SQLException, Refused {
    Map<TableName, Boolean> written = new LinkedHashMap<>();
    boolean writes = false;
    for (Shape shape : shapes) {
      shape.tables().forEach(table -> written.putIfAbsent(table, false));
      shape.written().forEach(table -> written.put(table, true));
      writes |= !shape.written().isEmpty();
    }
    if (!writes && !retries(settings.defaults())) {
      throw new Refused(Refusal.SWITCHED_OFF);
    }
    Map<TableName, Undo> indirect = new HashMap<>();
    for (Map.Entry<TableName, Boolean> table : written.entrySet()) {
      TableId id = catalog.freshId(table.getKey());
      if (id != null && id.temporary()) {
        throw new Refused(Refusal.TEMPORARY_TABLE);
      }
      Undo undo =
          table.getValue() ? checkWritten(table.getKey(), id, catalog, settings) : Undo.PLAIN;
      if (undo != Undo.PLAIN) {
        indirect.put(table.getKey(), undo);
      }
    }
    return indirect;
  }

  private static Undo checkWritten(
      TableName name, @Nullable TableId id, Catalog catalog, Settings settings)
      throws SQLException, Refused {
    Undo undo = id == null ? null : catalog.undo(name, id);
    if (id == null || undo == null) {
      throw new Refused(Refusal.UNKNOWN_TABLE);
    } else if (undo == Undo.INCOMPLETE) {
      throw new Refused(Refusal.NOT_TRANSACTIONAL);
    } else if (!retries(
        settings.table(id.schema().toLowerCase(Locale.ROOT), id.name().toLowerCase(Locale.ROOT)))) {
      throw new Refused(Refusal.SWITCHED_OFF);
    }
    return undo;
  }

  private static boolean retries(TableSettings settings) {
    return settings.enabled() && settings.retry();
  }
}
