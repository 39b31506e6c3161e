package dev.lockstep.it.support;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.LoggerFactory;

/** One scratch database, with everything that must go when it does. */
final class Scratch {
  final Target target;
  final Server server;
  final Admin admin;
  final Address address;
  final String name = uniqueName();
  final List<String> users = new CopyOnWriteArrayList<>();
  final Deque<AutoCloseable> opened = new ConcurrentLinkedDeque<>();
  final Map<Connection, Long> sessionIds = Collections.synchronizedMap(new WeakHashMap<>());

  Scratch(Target target, Server server) throws SQLException {
    this.target = target;
    this.server = server;
    admin = target.engine().admin();
    address = admin.create(server.address(), name).withScheme(target.scheme());
  }

  static String uniqueName() {
    return "it_" + UUID.randomUUID().toString().replace("-", "").substring(0, 12);
  }

  void drop() throws SQLException {
    // A failed test may leave a thread blocked in a connection, which close() would wait for.
    try (Connection connection = address.connect()) {
      for (long session : admin.sessions(connection)) {
        admin.kill(connection, session);
      }
    }
    while (!opened.isEmpty()) {
      try {
        opened.removeLast().close();
      } catch (Exception killed) {
        LoggerFactory.getLogger("harness").debug("Closing a killed connection failed", killed);
      }
    }
    admin.drop(server.address(), name, users);
  }
}
