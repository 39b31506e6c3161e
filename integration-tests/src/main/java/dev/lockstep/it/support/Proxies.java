package dev.lockstep.it.support;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;

/** Stand-ins for JDBC objects. */
public final class Proxies {
  private Proxies() {}

  /**
   * Answers a call. If it passes the call on with {@link Method#invoke}, failures come as thrown.
   */
  public interface Handler {
    Object handle(Method method, Object[] arguments) throws Throwable;
  }

  public static <T> T of(Class<T> type, Handler handler) {
    InvocationHandler unwrapping =
        (self, method, arguments) -> {
          try {
            return handler.handle(method, arguments);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    return type.cast(
        Proxy.newProxyInstance(Proxies.class.getClassLoader(), new Class<?>[] {type}, unwrapping));
  }
}
