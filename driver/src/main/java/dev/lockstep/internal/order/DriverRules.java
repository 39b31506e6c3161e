package dev.lockstep.internal.order;

import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.Trait;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.sql.Condition;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.Target;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Entry;
import dev.lockstep.internal.statement.Value;
import dev.lockstep.internal.statement.ValueKind;
import java.sql.Time;
import java.time.LocalTime;
import java.time.OffsetTime;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the vendor's driver, as it is set, does to a batch that Order must keep or work around. */
public final class DriverRules {
  static final String JOINED = "its statements are joined in one text";

  private DriverRules() {}

  /**
   * Whether the driver, in autocommit, holds the locks of many entries at once. If not, the batch
   * cannot deadlock, though one statement for all of it could.
   */
  public static boolean holdsManyLocks(Call call, Dialect dialect) {
    if (!call.isPreparedBatch()) {
      return dialect.has(Trait.AUTOCOMMIT_HOLDS_TEXTS);
    }
    Shape shape = call.shapes().get(0);
    Target target = shape.target();
    if (shape.kind() != Shape.Kind.UPSERT || target == null) {
      return dialect.has(Trait.AUTOCOMMIT_HOLDS_UPDATES);
    }
    boolean insertsOnly = target.replaces() || target.assignments().isEmpty();
    return dialect.has(Trait.AUTOCOMMIT_HOLDS_UPSERTS)
        || (insertsOnly && dialect.has(Trait.AUTOCOMMIT_HOLDS_INSERTS));
  }

  /**
   * Why the driver must get the entries of this keyed batch, in their order; null if it need not.
   */
  static @Nullable String whyAsGiven(KeyedBatch batch) {
    Call call = batch.call;
    if (!call.isBatch() || batch.statements().size() != call.count()) {
      return JOINED;
    } else if (call.is(Call.Flag.KEYS)) {
      return "generated keys were asked for";
    } else if (reportsKeysUnasked(batch)) {
      return "the vendor's driver keeps the generated keys of a plain statement's batch";
    } else if (!call.isPreparedBatch()
        && batch.dialect.mayJoinTexts(call.count())
        && call.entries().stream().anyMatch(LiteralTexts::mayHaveLineComment)) {
      return "the vendor's driver may join its texts, so that a line comment hides the later ones";
    }
    if (batch.dialect.has(Trait.PARAMETERS_KEEP_TYPES) && call.isPreparedBatch()) {
      if (mixesTypes(call, batch.facts())) {
        return "a parameter has values of several types, which the server converts by their order";
      } else if (batch.statements().stream().anyMatch(DriverRules::comparesTimeOfDay)) {
        return "its WHERE has a time of day, which the server may compare otherwise the first time";
      }
    }
    return call.repeatable() ? null : "a value cannot be copied";
  }

  private static boolean comparesTimeOfDay(BoundStatement statement) {
    Condition where = statement.target().where();
    return where != null
        && Arrays.stream(where.sql().slots())
            .mapToObj(statement::object)
            .anyMatch(
                value ->
                    value instanceof Time
                        || value instanceof LocalTime
                        || value instanceof OffsetTime);
  }

  private static boolean mixesTypes(Call call, TableFacts facts) {
    // For an unsigned column, a negative number is of another type than the rest.
    Shape shape = call.shapes().get(0);
    boolean unsigned =
        Objects.requireNonNull(shape.target()).assignments().keySet().stream()
            .map(facts::column)
            .map(column -> column == null ? null : column.type().min())
            .anyMatch(min -> min != null && min.signum() == 0);
    int slots = call.entries().get(0).statements().get(0).slotCount();
    for (int parameter = 1; parameter <= slots; parameter++) {
      Class<?> first = null;
      for (Entry entry : call.entries()) {
        Value value = entry.value(parameter);
        Object object = value == null ? null : value.object();
        if (value != null && object != null) {
          Class<?> type = ValueKind.of(value) == ValueKind.WHOLE ? Long.class : object.getClass();
          type =
              unsigned && object instanceof Number && ((Number) object).doubleValue() < 0
                  ? Number.class
                  : type;
          if (first != null && first != type) {
            return true;
          }
          first = type;
        }
      }
    }
    return false;
  }

  /** A driver that keeps generated keys unasked reports even a key that the statement gave. */
  private static boolean reportsKeysUnasked(KeyedBatch batch) {
    return batch.dialect.has(Trait.KEYS_UNASKED)
        && !batch.call.isPreparedBatch()
        && batch.upserts()
        && batch.facts().key().stream().anyMatch(column -> column.is(Column.Mark.DRAWS_ON_ZERO));
  }
}
