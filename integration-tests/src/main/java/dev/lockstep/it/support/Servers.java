package dev.lockstep.it.support;

import java.io.IOException;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/** Finds one server of each engine for the JVM: by property, else in Docker, else from binaries. */
final class Servers {
  private static final Map<Engine, Optional<Server>> FOUND = new EnumMap<>(Engine.class);
  private static final Map<Engine, Exception> FAILED = new EnumMap<>(Engine.class);

  private Servers() {}

  /** Empty if there is no way to get the server. One that is there but fails is an error. */
  static synchronized Optional<Server> find(Engine engine) {
    if (!FOUND.containsKey(engine) && !FAILED.containsKey(engine)) {
      try {
        Optional<Server> server = start(engine);
        FOUND.put(engine, server);
        if (server.isEmpty()) {
          LoggerFactory.getLogger("harness").warn("Skipping {}", whyMissing(engine));
        }
      } catch (IOException | SQLException | RuntimeException e) {
        FAILED.put(engine, e);
      }
    }
    Optional<Server> server = FOUND.get(engine);
    if (server == null) {
      throw new IllegalStateException("Could not start " + engine, FAILED.get(engine));
    }
    return server;
  }

  static String whyMissing(Engine engine) {
    return "%s: no server found; give one with -Dit.%s.url".formatted(engine, engine.id());
  }

  private static Optional<Server> start(Engine engine) throws IOException, SQLException {
    if (engine == Engine.H2) {
      return Optional.of(new Server(new Address("jdbc:h2:mem:", "sa", "sa"), null));
    }
    String prefix = "it." + engine.id();
    String url = System.getProperty(prefix + ".url", "");
    if (!url.isBlank()) {
      String user = System.getProperty(prefix + ".user", "");
      String password = System.getProperty(prefix + ".password", "");
      return Optional.of(new Server(new Address(url, user, password), null));
    }
    if (engine != Engine.DM8 && Docker.answers()) {
      return Optional.of(new Server(Docker.start(engine), null));
    }
    Optional<LocalServer> installed =
        switch (engine) {
          case MARIADB -> LocalMariaDb.ifInstalled();
          case MYSQL -> LocalMySql.ifInstalled();
          case POSTGRESQL -> LocalPostgres.ifInstalled();
          default -> Optional.empty();
        };
    return installed.isEmpty() ? Optional.empty() : Optional.of(installed.get().start());
  }
}
