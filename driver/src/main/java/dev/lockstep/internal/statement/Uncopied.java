package dev.lockstep.internal.statement;

import dev.lockstep.internal.query.Parameter;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A value that could not be copied. It is bound once, for the application, and then let go. */
final class Uncopied extends Value {
  private static final Parameter SPENT =
      (statement, index) -> {
        throw new SQLException("This value cannot be bound again");
      };

  private final boolean tooLarge;
  private final long readAhead;
  private final @Nullable SQLException readFailure;
  private Parameter once;

  private <T> Uncopied(
      T object,
      Setter<T> setter,
      boolean tooLarge,
      long readAhead,
      @Nullable SQLException readFailure) {
    this.tooLarge = tooLarge;
    this.readAhead = readAhead;
    this.readFailure = readFailure;
    once = (statement, index) -> setter.set(statement, index, object);
  }

  static <T> Value asGiven(T object, Setter<T> setter) {
    return new Uncopied(object, setter, false, 0, null);
  }

  /** A stream holds the bytes that were read before it proved too long. */
  static <T> Value tooLarge(T object, Setter<T> setter, long readAhead) {
    return new Uncopied(object, setter, true, readAhead, null);
  }

  static <T> Value unreadable(T object, Setter<T> setter, Exception failure) {
    return new Uncopied(
        object, setter, false, 0, failure instanceof SQLException ? (SQLException) failure : null);
  }

  @Override
  public void bind(PreparedStatement statement, int index) throws SQLException {
    Parameter parameter = once;
    once = SPENT;
    parameter.bind(statement, index);
  }

  @Override
  public Object object() {
    return this;
  }

  @Override
  public long size() {
    return 48 + readAhead;
  }

  @Override
  public long givenSize() {
    return readAhead;
  }

  @Override
  public @Nullable SQLException readFailure() {
    return readFailure;
  }

  @Override
  public boolean tooLarge() {
    return tooLarge;
  }

  @Override
  public boolean repeatable() {
    return false;
  }
}
