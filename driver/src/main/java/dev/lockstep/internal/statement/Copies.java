package dev.lockstep.internal.statement;

import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Calendar;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Copies and measures the Java objects that drivers take as values. */
public final class Copies {
  private static final Set<Class<?>> SCALARS =
      Set.of(
          String.class,
          Long.class,
          Integer.class,
          Short.class,
          Byte.class,
          Boolean.class,
          Character.class,
          Double.class,
          Float.class,
          BigDecimal.class,
          BigInteger.class,
          UUID.class);

  private static volatile Predicate<Class<?>> textObjects = type -> false;

  private Copies() {}

  /** Whether the object cannot change, and its text says all there is to it. */
  public static boolean isImmutable(Object object) {
    Class<?> type = object.getClass();
    return SCALARS.contains(type)
        || object instanceof Enum
        || type.getPackageName().equals("java.time");
  }

  /** Called once, by the registry of databases, which this package lies below. */
  public static void setTextObjects(Predicate<Class<?>> types) {
    textObjects = types;
  }

  /** Whether this is a driver's holder of a type's name and text, such as a JSON value. */
  public static boolean isTextObject(Object object) {
    return object instanceof Cloneable && textObjects.test(object.getClass());
  }

  /** Returns an equal object that shares no mutable state, or null if none can be made. */
  @SuppressWarnings("JavaUtilDate") // JDBC's date types extend it.
  static @Nullable Object copy(Object object) {
    if (isImmutable(object)) {
      return object;
    } else if (object instanceof Date) {
      return ((Date) object).clone();
    } else if (object instanceof Calendar) {
      return ((Calendar) object).clone();
    } else if (object.getClass().isArray()) {
      return copyArray(object);
    } else if (object instanceof Map) {
      return copyTextMap((Map<?, ?>) object);
    }
    try {
      return isTextObject(object) ? object.getClass().getMethod("clone").invoke(object) : null;
    } catch (ReflectiveOperationException e) {
      return null;
    }
  }

  /** A generous estimate of the heap that an object which {@link #copy} accepts takes. */
  static long size(@Nullable Object object) {
    if (object == null) {
      return 0;
    } else if (object instanceof String) {
      return 48 + 2L * ((String) object).length();
    } else if (object instanceof Long || object instanceof Integer) {
      return 24;
    } else if (object instanceof byte[]) {
      return 24L + ((byte[]) object).length;
    } else if (object instanceof BigDecimal) {
      return 112L + ((BigDecimal) object).precision();
    } else if (object instanceof BigInteger) {
      return 72L + ((BigInteger) object).bitLength() / 8;
    } else if (object instanceof Object[]) {
      long size = 24;
      for (Object element : (Object[]) object) {
        size += 8 + size(element);
      }
      return size;
    } else if (object.getClass().isArray()) {
      return 24 + 8L * Array.getLength(object);
    } else if (object instanceof Calendar) {
      return 560;
    }
    return object instanceof Map || isTextObject(object)
        ? 8 * size(String.valueOf(object)) / 3
        : 144;
  }

  private static @Nullable Object copyArray(Object array) {
    int length = Array.getLength(array);
    Object copy = Array.newInstance(array.getClass().getComponentType(), length);
    System.arraycopy(array, 0, copy, 0, length);
    if (copy instanceof Object[]) {
      @Nullable Object[] elements = (Object[]) copy;
      for (int i = 0; i < length; i++) {
        Object element = elements[i];
        if (element != null) {
          Object copied = copy(element);
          if (copied == null || copied.getClass() != element.getClass()) {
            return null;
          }
          elements[i] = copied;
        }
      }
    }
    return copy;
  }

  private static @Nullable Object copyTextMap(Map<?, ?> map) {
    for (Map.Entry<?, ?> entry : map.entrySet()) {
      Object value = entry.getValue();
      if (!(entry.getKey() instanceof String) || (value != null && !(value instanceof String))) {
        return null;
      }
    }
    return new LinkedHashMap<>(map);
  }
}
