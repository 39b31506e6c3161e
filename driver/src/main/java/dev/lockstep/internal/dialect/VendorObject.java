package dev.lockstep.internal.dialect;

import dev.lockstep.internal.query.Lookup;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * An object of the vendor's driver, read by reflection, or its absence. Nothing is cached in a
 * static field, which would pin the driver's class loader.
 */
public final class VendorObject {
  private static final VendorObject ABSENT = new VendorObject(null);

  /** Asked at each use, since a wrapper may fail over to another of the driver's connections. */
  private final Lookup<Object> source;

  /** The methods last found, by name: one for each that the code calls. Its results share them. */
  private final Map<String, Method> methods;

  public VendorObject(@Nullable Object target) {
    this(() -> target, new ConcurrentHashMap<>());
  }

  private VendorObject(Lookup<Object> source, Map<String, Method> methods) {
    this.source = source;
    this.methods = methods;
  }

  /** Finds the vendor's own connection, beneath any pool's proxy. */
  public static VendorObject unwrap(Connection connection, String className) {
    try {
      Object inner = Objects.requireNonNullElse(connection.unwrap(Connection.class), connection);
      for (ClassLoader loader :
          Arrays.asList(
              inner.getClass().getClassLoader(),
              Thread.currentThread().getContextClassLoader(),
              VendorObject.class.getClassLoader())) {
        Class<?> type = load(className, loader);
        if (type != null && connection.isWrapperFor(type)) {
          return type.isInstance(connection)
              ? new VendorObject(connection)
              : new VendorObject(() -> connection.unwrap(type), new ConcurrentHashMap<>());
        }
      }
      return ABSENT;
    } catch (SQLException | RuntimeException refused) {
      return ABSENT;
    }
  }

  public boolean isPresent() {
    return target() != null;
  }

  /** Calls a method that takes nothing. */
  public VendorObject call(String name) {
    return invoke(name, new Class<?>[0]);
  }

  /** Calls a method that takes one string. */
  public VendorObject call(String name, String argument) {
    return invoke(name, new Class<?>[] {String.class}, argument);
  }

  /** Calls a setter whose parameter has this type. */
  public void set(String name, Class<?> type, Object value) {
    var unused = invoke(name, new Class<?>[] {type}, value);
  }

  /** Reads a public field. */
  public VendorObject field(String name) {
    Object target = target();
    try {
      return target == null
          ? ABSENT
          : new VendorObject(target.getClass().getField(name).get(target));
    } catch (ReflectiveOperationException otherVersion) {
      return ABSENT;
    }
  }

  public Object targetOr(Object fallback) {
    return Objects.requireNonNullElse(target(), fallback);
  }

  public boolean orElse(boolean fallback) {
    Object target = target();
    return target instanceof Boolean ? (Boolean) target : fallback;
  }

  public int orElse(int fallback) {
    Object target = target();
    return target instanceof Integer ? (Integer) target : fallback;
  }

  /** The value as text, which for an enum is its constant's name. */
  public String orElse(String fallback) {
    Object target = target();
    return target == null ? fallback : target.toString();
  }

  private @Nullable Object target() {
    try {
      return source.run();
    } catch (SQLException | RuntimeException closed) {
      return null;
    }
  }

  private VendorObject invoke(String name, Class<?>[] types, Object... arguments) {
    Object target = target();
    if (target == null) {
      return ABSENT;
    }
    try {
      Method method = methods.get(name);
      if (method == null || !method.getDeclaringClass().isInstance(target)) {
        method = find(target.getClass(), name, types);
        if (!method.trySetAccessible()) {
          return ABSENT;
        }
        methods.put(name, method);
      }
      Object result = method.invoke(target, arguments);
      return new VendorObject(() -> result, methods);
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
