package dev.lockstep.it.support;

import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;

import java.io.IOException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/** Finds one server of each engine for the JVM: by property, else in Docker, else from binaries. */
final class Servers {
  private static final Map<Kind, Optional<Server>> FOUND = new HashMap<>();
  private static final Map<Kind, Exception> FAILED = new HashMap<>();

  private record Kind(Engine engine, Topology topology) {}

  private Servers() {}

  static Optional<Server> find(Engine engine) {
    return find(engine, Topology.SINGLE);
  }

  /** Empty if there is no way to get the server. One that is there but fails is an error. */
  static synchronized Optional<Server> find(Engine engine, Topology topology) {
    Kind kind = new Kind(engine, topology);
    if (!FOUND.containsKey(kind) && !FAILED.containsKey(kind)) {
      try {
        Optional<Server> server =
            topology == Topology.SINGLE ? start(engine) : start(engine, topology);
        FOUND.put(kind, server);
        if (server.isEmpty()) {
          LoggerFactory.getLogger("harness").warn("Skipping {}", whyMissing(engine, topology));
        }
      } catch (IOException | SQLException | RuntimeException e) {
        FAILED.put(kind, e);
      }
    }
    Optional<Server> server = FOUND.get(kind);
    if (server == null) {
      throw new IllegalStateException("Could not start " + kind, FAILED.get(kind));
    }
    return server;
  }

  static Server get(Engine engine, Topology topology) {
    return find(engine, topology)
        .orElseThrow(() -> new IllegalStateException(whyMissing(engine, topology)));
  }

  static String whyMissing(Engine engine, Topology topology) {
    return topology == Topology.SINGLE
        ? "%s: no server found; give one with -Dit.%s.url".formatted(engine, engine.id())
        : "%s: it or %s is not installed".formatted(topology, engine);
  }

  private static Optional<Server> start(Engine engine, Topology topology)
      throws IOException, SQLException {
    if (topology == Topology.BINLOG) {
      Optional<? extends LocalServer> installed =
          engine == Engine.MYSQL ? LocalMySql.ifInstalled() : LocalMariaDb.ifInstalled();
      installed.ifPresent(
          server -> server.addOptions(List.of("--log-bin=binlog", "--binlog-format=row")));
      return start(installed);
    } else if (engine != (topology == Topology.GALERA ? Engine.MARIADB : Engine.POSTGRESQL)) {
      throw new IllegalArgumentException(topology + " does not run " + engine);
    } else if (topology == Topology.GALERA) {
      return LocalGalera.startIfInstalled();
    }
    Optional<Server> behind = find(engine);
    return behind.isEmpty() ? behind : start(LocalPgBouncer.ifInstalled(behind.get().address()));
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
    if (engine != Engine.DM8 && LocalServer.givenProgram(engine).isEmpty() && Docker.answers()) {
      return Optional.of(new Server(Docker.start(engine), null));
    }
    Optional<? extends LocalServer> installed =
        switch (engine) {
          case MARIADB -> LocalMariaDb.ifInstalled();
          case MYSQL -> LocalMySql.ifInstalled();
          case POSTGRESQL -> LocalPostgres.ifInstalled();
          default -> Optional.empty();
        };
    return start(installed);
  }

  private static Optional<Server> start(Optional<? extends LocalServer> installed)
      throws IOException, SQLException {
    return installed.isEmpty() ? Optional.empty() : Optional.of(installed.get().start());
  }
}
