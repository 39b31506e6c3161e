package dev.lockstep.value;

import dev.lockstep.own.Parameter;
import java.sql.PreparedStatement;
import java.sql.SQLException;

/** A value that could not be copied. It is bound once, for the application, and then let go. */
final class Uncopied extends Value {
  private static final Parameter SPENT =
      (statement, index) -> {
        throw new SQLException("This value cannot be bound again");
      };

  private final boolean tooLarge;
  private Parameter once;

  <T> Uncopied(T object, Setter<T> setter, boolean tooLarge) {
    this.tooLarge = tooLarge;
    once = (statement, index) -> setter.set(statement, index, object);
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
    return 16;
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
