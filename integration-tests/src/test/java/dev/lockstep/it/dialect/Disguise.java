package dev.lockstep.it.dialect;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Map;

/** Wraps a JDBC object so that some of its methods give fixed answers, or throw. */
final class Disguise {
  private Disguise() {}

  static <T> T of(Class<T> type, T real, Map<String, Object> answers) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          Object answer = answers.get(method.getName());
          if (answer instanceof Throwable failure) {
            throw failure;
          }
          try {
            return answer != null ? answer : method.invoke(real, arguments);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    return type.cast(
        Proxy.newProxyInstance(Disguise.class.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
