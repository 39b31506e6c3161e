package dev.lockstep.internal.locking;

import dev.lockstep.internal.query.Query;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.sql.Operand;
import dev.lockstep.internal.statement.BoundStatement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The values that name one row, by their place in the primary key. */
public interface Key {
  /** A key that a statement gives. */
  static Key of(BoundStatement step, List<Operand> operands) {
    return new GivenKey(step, operands);
  }

  /** A key that was read from the database. */
  static Key found(List<Object> values) {
    return new FoundKey(values);
  }

  /** The key made of these parts of another. */
  static Key parts(Key whole, int[] parts) {
    return new PartialKey(whole, parts);
  }

  /** The value before any cast: null for NULL, and of no known class if it is unknown. */
  @Nullable Object object(int part);

  /** Whether the driver sends the value as it is. */
  boolean plain(int part);

  @Nullable String castType(int part);

  /** Whether the statement stores this key, rather than only looking for it. */
  boolean stored();

  boolean canAppend(int part);

  void append(int part, Query query);

  /** Appends the test that these columns equal the key. */
  default void appendEquals(List<Column> columns, Query query) {
    for (int part = 0; part < columns.size(); part++) {
      append(part, query.append((part == 0 ? "" : " AND ") + columns.get(part).sql() + " = "));
    }
  }
}
