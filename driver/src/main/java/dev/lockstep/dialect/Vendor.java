package dev.lockstep.dialect;

import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An object of the vendor's driver, read by reflection, or its absence. Nothing is cached in a
 * static field, which would pin the driver's class loader.
 */
final class Vendor {
  private static final Vendor ABSENT = new Vendor(null);

  private final @Nullable Object target;

  Vendor(@Nullable Object target) {
    this.target = target;
  }

  /** Finds the vendor's own connection, beneath any pool's proxy. */
  static Vendor unwrap(Connection connection, String className) {
    try {
      Object inner = Objects.requireNonNullElse(connection.unwrap(Connection.class), connection);
      for (ClassLoader loader :
          Arrays.asList(
              inner.getClass().getClassLoader(),
              Thread.currentThread().getContextClassLoader(),
              Vendor.class.getClassLoader())) {
        Class<?> type = load(className, loader);
        if (type != null && connection.isWrapperFor(type)) {
          return new Vendor(connection.unwrap(type));
        }
      }
      return ABSENT;
    } catch (SQLException | RuntimeException refused) {
      return ABSENT;
    }
  }

  boolean isPresent() {
    return target != null;
  }

  /** Calls a method that takes nothing. */
  Vendor call(String name) {
    return invoke(name, new Class<?>[0]);
  }

  /** Calls a method that takes one string. */
  Vendor call(String name, String argument) {
    return invoke(name, new Class<?>[] {String.class}, argument);
  }

  /** Reads a public field. */
  Vendor field(String name) {
    try {
      return target == null ? ABSENT : new Vendor(target.getClass().getField(name).get(target));
    } catch (ReflectiveOperationException otherVersion) {
      return ABSENT;
    }
  }

  boolean orElse(boolean fallback) {
    return target instanceof Boolean ? (Boolean) target : fallback;
  }

  int orElse(int fallback) {
    return target instanceof Integer ? (Integer) target : fallback;
  }

  /** The value as text, which for an enum is its constant's name. */
  String orElse(String fallback) {
    return target == null ? fallback : target.toString();
  }

  private Vendor invoke(String name, Class<?>[] types, Object... arguments) {
    if (target == null) {
      return ABSENT;
    }
    try {
      Method method = find(target.getClass(), name, types);
      return method.trySetAccessible() ? new Vendor(method.invoke(target, arguments)) : ABSENT;
    } catch (ReflectiveOperationException | RuntimeException | LinkageError otherVersion) {
      return ABSENT;
    }
  }

  private static Method find(Class<?> type, String name, Class<?>[] types)
      throws NoSuchMethodException {
    try {
      return type.getMethod(name, types);
    } catch (NoSuchMethodException notPublic) {
      return type.getDeclaredMethod(name, types);
    }
  }

  private static @Nullable Class<?> load(String className, @Nullable ClassLoader loader) {
    try {
      return Class.forName(className, false, loader);
    } catch (ClassNotFoundException | LinkageError notHere) {
      return null;
    }
  }
}
