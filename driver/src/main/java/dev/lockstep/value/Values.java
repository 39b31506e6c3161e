package dev.lockstep.value;

import java.io.InputStream;
import java.io.Reader;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.NClob;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Date;
import org.jspecify.annotations.Nullable;

/** Makes a {@link Value} of whatever a setter was given. */
public final class Values {
  /** The length of a stream that is to be read to its end. */
  public static final long TO_END = Long.MAX_VALUE;

  /** The most bytes of one value that are kept, whatever the settings allow: it takes one array. */
  public static final long MAX_SIZE = 1 << 30;

  private Values() {}

  /** A value that may be mutable. */
  public static <T> Value copied(@Nullable T object, Setter<T> setter) {
    return copied(object, setter, true);
  }

  /** A setter that takes a calendar. */
  @FunctionalInterface
  public interface ZonedSetter<T> {
    void set(PreparedStatement statement, int index, @Nullable T value, @Nullable Calendar calendar)
        throws SQLException;
  }

  /** A date or a time that the driver converts with a calendar. */
  public static <T> Value zoned(
      @Nullable T object, @Nullable Calendar calendar, ZonedSetter<T> setter) {
    Calendar copy = calendar == null ? null : (Calendar) calendar.clone();
    return copied(
        object,
        (statement, index, value) -> setter.set(statement, index, value, copy),
        copy == null);
  }

  /** A value that Lockstep must not touch. */
  public static <T> Value uncopied(@Nullable T object, Setter<T> setter) {
    return object == null ? Value.of(null, setter) : new Uncopied(object, setter, false);
  }

  /** A value given to {@code setObject} with no SQL type. Streams are kept up to the limit. */
  public static Value object(@Nullable Object object, long limit, Setter<Object> setter) {
    if (object instanceof InputStream) {
      return bytes((InputStream) object, TO_END, limit, setter::set);
    } else if (object instanceof Reader) {
      return text((Reader) object, TO_END, limit, setter::set);
    } else if (object instanceof Clob) {
      // First, because MariaDB's Clob is a Blob too.
      return clob((Clob) object, limit, setter::set);
    } else if (object instanceof Blob) {
      return blob((Blob) object, limit, setter::set);
    } else if (object instanceof Array) {
      return array((Array) object, setter::set);
    }
    return copied(object, setter);
  }

  /** A value given to {@code setObject} with an SQL type, and a scale or length unless negative. */
  public static Value object(
      @Nullable Object object, int sqlType, int scale, long limit, Setter<Object> setter) {
    if (object instanceof InputStream || object instanceof Reader) {
      return scale < 0 ? object(object, limit, setter) : uncopied(object, setter);
    } else if (object == null
        || object instanceof Blob
        || object instanceof Clob
        || object instanceof Array) {
      return object(object, limit, setter);
    }
    return copied(object, setter, TargetTypes.keeps(object, sqlType, scale));
  }

  public static Value bytes(
      @Nullable InputStream in, long length, long limit, Setter<InputStream> setter) {
    if (in == null || length < 0) {
      return uncopied(in, setter);
    } else if (length != TO_END && length > limit) {
      return tooLarge(in, setter);
    }
    ByteSpool spool = ByteSpool.read(in, length, limit);
    byte[] content = spool.content();
    return content == null
        ? tooLarge(spool.open(), setter)
        : new Rebuilt(
            (statement, index) -> setter.set(statement, index, spool.open()), content.length, true);
  }

  public static Value text(@Nullable Reader in, long length, long limit, Setter<Reader> setter) {
    if (in == null || length < 0) {
      return uncopied(in, setter);
    } else if (length != TO_END && length > limit / 2) {
      return tooLarge(in, setter);
    }
    TextSpool spool = TextSpool.read(in, length, limit / 2);
    String content = spool.content();
    return content == null
        ? tooLarge(spool.open(), setter)
        : new Rebuilt(
            (statement, index) -> setter.set(statement, index, spool.open()),
            Copies.size(content),
            true);
  }

  /** A Blob may wrap a stream that reads once, so even the first binding gets the copy. */
  public static Value blob(@Nullable Blob blob, long limit, Setter<Blob> setter) {
    byte[] content = blob == null ? null : Lobs.content(blob, limit);
    if (content == null) {
      return tooLarge(blob, setter);
    }
    return new Rebuilt(
        (statement, index) -> {
          Blob copy = statement.getConnection().createBlob();
          copy.setBytes(1, content);
          setter.set(statement, index, copy);
        },
        content.length,
        false);
  }

  /** As {@link #blob}. The copy of an NClob is an NClob. */
  public static Value clob(@Nullable Clob clob, long limit, Setter<Clob> setter) {
    String content = clob == null ? null : Lobs.content(clob, limit);
    if (content == null) {
      return tooLarge(clob, setter);
    }
    boolean national = clob instanceof NClob;
    return new Rebuilt(
        (statement, index) -> {
          Clob copy =
              national
                  ? statement.getConnection().createNClob()
                  : statement.getConnection().createClob();
          copy.setString(1, content);
          setter.set(statement, index, copy);
        },
        Copies.size(content),
        false);
  }

  /** An application may free an array once it has run, so its elements are kept. */
  public static Value array(@Nullable Array array, Setter<Array> setter) {
    if (array == null) {
      return Value.of(null, setter);
    }
    try {
      String type = array.getBaseTypeName();
      Object content = array.getArray();
      Object copy =
          content instanceof Object[] && survivesRebuilding(array, (Object[]) content)
              ? Copies.copy(content)
              : null;
      if (copy == null) {
        return uncopied(array, setter);
      }
      Value rebuilt =
          new Rebuilt(
              (statement, index) ->
                  setter.set(
                      statement,
                      index,
                      statement.getConnection().createArrayOf(type, (Object[]) copy)),
              Copies.size(copy),
              false);
      return new FirstAsGiven(uncopied(array, setter), rebuilt);
    } catch (SQLException | RuntimeException unreadable) {
      return uncopied(array, setter);
    }
  }

  /** One that could not be read counts too, since its statement is going to fail. */
  private static <T> Value tooLarge(@Nullable T object, Setter<T> setter) {
    return object == null ? Value.of(null, setter) : new Uncopied(object, setter, true);
  }

  /** Dates come back in the JVM's zone, and PostgreSQL's own lower bounds are dropped. */
  private static boolean survivesRebuilding(Array array, Object[] elements) {
    return !String.valueOf(array).startsWith("[") && !holdsDates(elements);
  }

  private static boolean holdsDates(Object[] elements) {
    return Arrays.stream(elements)
        .anyMatch(
            element ->
                element instanceof Date
                    || (element instanceof Object[] && holdsDates((Object[]) element)));
  }

  @SuppressWarnings("unchecked") // A copy has its original's class, or for a map is a map.
  private static <T> Value copied(@Nullable T object, Setter<T> setter, boolean plain) {
    if (object == null || (plain && Copies.isImmutable(object))) {
      return Value.of(object, setter);
    }
    T copy = (T) Copies.copy(object);
    return copy == null ? uncopied(object, setter) : new Copied<>(object, copy, setter, plain);
  }
}
