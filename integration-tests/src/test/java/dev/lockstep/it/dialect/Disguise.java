package dev.lockstep.it.dialect;

import dev.lockstep.it.support.Proxies;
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
    return Proxies.of(
        type,
        (method, arguments) -> {
          Object answer = answers.get(method.getName());
          if (answer instanceof Throwable failure) {
            throw failure;
          }
          return answer != null ? answer : method.invoke(real, arguments);
        });
  }

  static Connection beforePreparing(Connection real, Hook hook) {
    return Proxies.of(
        Connection.class,
        (method, arguments) -> {
          if (method.getName().equals("prepareStatement")) {
            hook.see((String) arguments[0]);
          }
          return method.invoke(real, arguments);
        });
  }
}
