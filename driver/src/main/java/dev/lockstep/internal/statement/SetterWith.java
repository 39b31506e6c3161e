package dev.lockstep.internal.statement;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * A setter that holds further arguments, and so is a new object for each value. Two are equal if
 * they call one method with the same SQL type and scale. A calendar changes only the value sent.
 */
public final class SetterWith<T> implements Setter<T> {
  /** About how many bytes of heap it adds to a value. */
  static final int SIZE = 32;

  private final Setter<T> setter;
  private final Class<?> method;
  private final int sqlType;
  private final int scale;

  private SetterWith(Setter<T> setter, Class<?> method, int sqlType, int scale) {
    this.setter = setter;
    this.method = method;
    this.sqlType = sqlType;
    this.scale = scale;
  }

  /** The setter must be a lambda that holds nothing but this type and scale. */
  public static <T> Setter<T> type(int sqlType, int scale, Setter<T> setter) {
    return new SetterWith<>(setter, setter.getClass(), sqlType, scale);
  }

  /** The SQL type that the value's setter was given; null if it takes none. */
  public static @Nullable Integer sqlTypeOf(Value value) {
    Setter<?> setter = value.setter();
    return setter instanceof SetterWith ? (Integer) ((SetterWith<?>) setter).sqlType : null;
  }

  static <T> Setter<T> calendar(Values.ZonedSetter<T> method, Setter<T> setter) {
    return new SetterWith<>(setter, method.getClass(), 0, 0);
  }

  @Override
  public void set(PreparedStatement statement, int index, @Nullable T value) throws SQLException {
    setter.set(statement, index, value);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof SetterWith)) {
      return false;
    }
    SetterWith<?> that = (SetterWith<?>) other;
    return method.equals(that.method) && sqlType == that.sqlType && scale == that.scale;
  }

  @Override
  public int hashCode() {
    return 31 * (31 * method.hashCode() + sqlType) + scale;
  }
}
