package dev.lockstep.internal.statement;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Date;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A value that may be mutable or converted. The vendor's driver gets the application's own object,
 * so one that reads it late behaves as it always did; {@link #changed} tells when that mattered.
 */
final class Copied<T> extends Value {
  private final T original;
  private final T copy;
  private final Setter<T> setter;
  private final boolean plain;

  /** Whether the application has changed the zone of a calendar that the driver holds with it. */
  private final BooleanSupplier rezoned;

  Copied(T original, T copy, Setter<T> setter, boolean plain, BooleanSupplier rezoned) {
    this.original = original;
    this.copy = copy;
    this.setter = setter;
    this.plain = plain;
    this.rezoned = rezoned;
  }

  @Override
  public void bindFirst(PreparedStatement statement, int index) throws SQLException {
    setter.set(statement, index, original);
  }

  @Override
  public void bind(PreparedStatement statement, int index) throws SQLException {
    // An application may bind a buffer once and refill it for each execution. A driver that reads
    // it late must be left holding that buffer, or it would send the same content ever after.
    boolean readLate = original instanceof byte[] || original instanceof Date;
    setter.set(statement, index, readLate && !changed() ? original : copy);
  }

  @Override
  public @Nullable Object object() {
    return copy;
  }

  @Override
  public long size() {
    // A setter that is not plain may hold a calendar.
    return (plain ? 64 : 640) + 2 * Copies.size(copy);
  }

  @Override
  public long copySize() {
    return copy.getClass().isArray() ? Copies.size(copy) : 0;
  }

  @Override
  public boolean changed() {
    return !Objects.deepEquals(original, copy) || rezoned.getAsBoolean();
  }

  @Override
  public boolean plain() {
    return plain;
  }

  @Override
  public Setter<?> setter() {
    return setter;
  }
}
