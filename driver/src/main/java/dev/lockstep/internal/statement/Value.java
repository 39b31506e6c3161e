package dev.lockstep.internal.statement;

import dev.lockstep.internal.query.Parameter;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** One bound value. {@link #bind} binds it again, any number of times, if it is repeatable. */
public abstract class Value implements Parameter {
  /** A value that cannot change. */
  public static <T> Value of(@Nullable T immutable, Setter<T> setter) {
    return new Immutable<>(immutable, setter);
  }

  /** Binds the value as the application's own call would have. */
  public void bindFirst(PreparedStatement statement, int index) throws SQLException {
    bind(statement, index);
  }

  /** What was bound; null for SQL NULL, and an object of no known class if it was not copied. */
  public @Nullable Object object() {
    return this;
  }

  /** About how many bytes of heap keeping this value costs. */
  public abstract long size();

  /** The part of {@link #size} that is Lockstep's copy, and not the application's object. */
  public long copySize() {
    return givenSize();
  }

  /** The part of {@link #copySize} that the vendor's driver may hold in its batch. */
  public long givenSize() {
    return 0;
  }

  /** What reading a LOB or an array threw, if that is why it was not copied. */
  public @Nullable SQLException readFailure() {
    return null;
  }

  /** Whether binding it again would send what the application's binding sent. */
  public boolean repeatable() {
    return true;
  }

  /** Whether it is not repeatable only because there was no room for a copy. */
  public boolean tooLarge() {
    return false;
  }

  /** Notes that an entry or an execution takes this value, and says if that use can be repeated. */
  public boolean use() {
    return repeatable();
  }

  /** Whether the application has changed its object since it bound it. */
  public boolean changed() {
    return false;
  }

  /** Whether the driver sends {@link #object} as it is, with no conversion that could alter it. */
  public boolean plain() {
    return true;
  }

  /** The application's setter; null if the value is not kept as an object. */
  public @Nullable Setter<?> setter() {
    return null;
  }

  /** Whether both were given to the same setter, as objects of one class or both as NULL. */
  public final boolean isBoundLike(Value other) {
    Setter<?> setter = setter();
    Object own = object();
    Object others = other.object();
    return setter != null
        && setter.equals(other.setter())
        && (own == null ? others == null : others != null && own.getClass() == others.getClass());
  }

  private static final class Immutable<T> extends Value {
    private final @Nullable T object;
    private final Setter<T> setter;

    Immutable(@Nullable T object, Setter<T> setter) {
      this.object = object;
      this.setter = setter;
    }

    @Override
    public void bind(PreparedStatement statement, int index) throws SQLException {
      setter.set(statement, index, object);
    }

    @Override
    public @Nullable Object object() {
      return object;
    }

    @Override
    public long size() {
      return 48 + Copies.size(object) + (setter instanceof SetterWith ? SetterWith.SIZE : 0);
    }

    @Override
    public Setter<?> setter() {
      return setter;
    }
  }
}
