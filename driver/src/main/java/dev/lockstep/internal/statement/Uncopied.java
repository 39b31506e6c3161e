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

  private Parameter once;
  private boolean tooLarge;
  private long readAhead;
  private @Nullable SQLException readFailure;

  <T> Uncopied(T object, Setter<T> setter) {
    once = (statement, index) -> setter.set(statement, index, object);
  }

  /** A stream holds the bytes that were read before it proved too long. */
  static <T> Value tooLarge(T object, Setter<T> setter, long readAhead) {
    Uncopied value = new Uncopied(object, setter);
    value.tooLarge = true;
    value.readAhead = readAhead;
    return value;
  }

  static <T> Value unreadable(T object, Setter<T> setter, Exception failure) {
    Uncopied value = new Uncopied(object, setter);
    value.readFailure = failure instanceof SQLException ? (SQLException) failure : null;
    return value;
  }

  @Override
  public void bind(PreparedStatement statement, int index) throws SQLException {
    Parameter parameter = once;
    once = SPENT;
    parameter.bind(statement, index);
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
