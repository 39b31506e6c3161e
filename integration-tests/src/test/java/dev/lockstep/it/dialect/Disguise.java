package dev.lockstep.it.dialect;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;

/** Wraps a JDBC object so that some of its methods give fixed answers, or throw. */
final class Disguise {
  private Disguise() {}

  /** Sees the text of a statement that is about to be prepared. */
  interface Hook {
    void see(String sql) throws SQLException;
  }

  static <T> T of(Class<T> type, T real, Map<String, Object> answers) {
    return proxy(
        type,
        (proxy, method, arguments) -> {
          Object answer = answers.get(method.getName());
          if (answer instanceof Throwable failure) {
            throw failure;
          }
          return answer != null ? answer : forward(real, method, arguments);
        });
  }

  static Connection beforePreparing(Connection real, Hook hook) {
    return proxy(
        Connection.class,
        (proxy, method, arguments) -> {
          if (method.getName().equals("prepareStatement")) {
            hook.see((String) arguments[0]);
          }
          return forward(real, method, arguments);
        });
  }

  private static Object forward(Object real, Method method, Object[] arguments) throws Throwable {
    try {
      return method.invoke(real, arguments);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(
        Proxy.newProxyInstance(Disguise.class.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
