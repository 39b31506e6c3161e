package dev.lockstep.internal.replay;

import dev.lockstep.internal.sql.ColumnWrites;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.Sum;
import dev.lockstep.internal.statement.BoundStatement;
import dev.lockstep.internal.statement.Times;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import org.jspecify.annotations.Nullable;

/**
 * One write statement of a code path, and what its values have shown of each column that it sets.
 */
final class WriteUse {
  /** Something that an execution has done to a column. */
  enum Seen {
    /** It took an amount, under a guard that covers that amount. */
    TOOK_GUARDED,
    /** The same with a guard such as {@code stock > 0}, which covers only a whole number. */
    TOOK_GUARDED_IF_WHOLE,
    TOOK_UNGUARDED,
    ADDED_GUARDED,
    ADDED_GUARDED_IF_WHOLE,
    ADDED_UNGUARDED,
    /** It set a value that is not the present time. */
    OVERWROTE
  }

  private static final int MAX_SCALE = 100;

  final ColumnWrites writes;
  final boolean mayBeGuarded;
  private final boolean adds;

  /** For each of the changes, in their order. */
  private final List<Set<Seen>> seen = new ArrayList<>();

  WriteUse(Shape shape) {
    writes = shape.columnWrites();
    mayBeGuarded = writes.mayBeGuarded();
    adds = writes.changes.stream().anyMatch(change -> change.form == ColumnWrites.Form.ADDS);
    for (ColumnWrites.Change change : writes.changes) {
      boolean overwrites =
          change.form == ColumnWrites.Form.OTHER
              || (change.form == ColumnWrites.Form.VALUE && !adds);
      seen.add(new CopyOnWriteArraySet<>(overwrites ? Set.of(Seen.OVERWROTE) : Set.of()));
    }
  }

  /** Whether there is anything to learn from its values. */
  boolean needsValues() {
    return adds;
  }

  Set<Seen> seen(int change) {
    return seen.get(change);
  }

  void note(BoundStatement write, ColumnWrites own) {
    for (int i = 0; i < seen.size(); i++) {
      ColumnWrites.Change change = own.changes.get(i);
      if (change.form == ColumnWrites.Form.VALUE && !Times.isPresent(write.object(change.slot))) {
        seen.get(i).add(Seen.OVERWROTE);
      } else if (change.form == ColumnWrites.Form.ADDS) {
        BigDecimal amount = number(write, change.slot, change.sign);
        if (amount == null || amount.signum() != 0) {
          seen.get(i)
              .add(
                  amount == null
                      ? Seen.OVERWROTE
                      : judge(change.column, amount, own.bounds, write));
        }
      }
    }
  }

  private static Seen judge(
      String column, BigDecimal change, List<Sum> bounds, BoundStatement write) {
    boolean takes = change.signum() < 0;
    boolean ifWhole = false;
    for (Sum bound : bounds) {
      // The inequality must stand against the change: a floor for taking, a ceiling for adding.
      if (bound.columns.getOrDefault(column, 0) != -change.signum()) {
        continue;
      }
      BigDecimal margin = margin(bound, change.abs(), takes, write);
      if (margin.compareTo(change.abs()) >= 0) {
        return takes ? Seen.TOOK_GUARDED : Seen.ADDED_GUARDED;
      }
      ifWhole |=
          bound.strict
              && margin.setScale(0, RoundingMode.FLOOR).add(BigDecimal.ONE).compareTo(change.abs())
                  >= 0;
    }
    if (takes) {
      return ifWhole ? Seen.TOOK_GUARDED_IF_WHOLE : Seen.TOOK_UNGUARDED;
    }
    return ifWhole ? Seen.ADDED_GUARDED_IF_WHOLE : Seen.ADDED_UNGUARDED;
  }

  /**
   * How much room the inequality is known to demand. That is the amount, if it subtracts the amount
   * itself; or, for a floor under the column alone, the floor's height.
   */
  private static BigDecimal margin(
      Sum bound, BigDecimal amount, boolean floor, BoundStatement write) {
    BigDecimal height = BigDecimal.ZERO;
    boolean known = floor && bound.columns.size() == 1;
    for (Map.Entry<Integer, Integer> slot : bound.slots.entrySet()) {
      BigDecimal subtracted = number(write, slot.getKey(), -slot.getValue());
      if (subtracted != null && subtracted.compareTo(amount) == 0) {
        return amount;
      }
      known &= subtracted != null;
      height = subtracted == null ? height : height.add(subtracted);
    }
    return known ? height.max(BigDecimal.ZERO) : BigDecimal.ZERO;
  }

  /** Null unless the slot holds a number of an ordinary size, which the server gets as it is. */
  private static @Nullable BigDecimal number(BoundStatement write, int slot, int sign) {
    Object value = write.object(slot);
    if (!(value instanceof Number)
        || !write.plain(slot)
        || !Double.isFinite(((Number) value).doubleValue())) {
      return null;
    }
    BigDecimal number =
        value instanceof BigDecimal
            ? (BigDecimal) value
            : value instanceof Integer || value instanceof Long
                ? BigDecimal.valueOf(((Number) value).longValue())
                : BigDecimal.valueOf(((Number) value).doubleValue());
    return Math.abs(number.scale()) > MAX_SCALE ? null : sign < 0 ? number.negate() : number;
  }
}
