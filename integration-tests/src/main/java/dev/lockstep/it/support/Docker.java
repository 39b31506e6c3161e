package dev.lockstep.it.support;

import com.github.dockerjava.api.model.ExposedPort;
import com.github.dockerjava.api.model.PortBinding;
import com.github.dockerjava.api.model.Ports;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;

/** Servers in containers, which Testcontainers removes when the JVM exits. */
final class Docker {
  private Docker() {}

  /** Testcontainers takes seconds to give up, so it is asked only where Docker has left a trace. */
  static boolean answers() {
    if (!Boolean.parseBoolean(System.getProperty("it.docker", "true"))) {
      return false;
    }
    String home = System.getProperty("user.home");
    boolean mayRun =
        System.getenv("DOCKER_HOST") != null
            || System.getProperty("os.name").startsWith("Windows")
            || Stream.of(
                    "/var/run/docker.sock",
                    System.getenv("XDG_RUNTIME_DIR") + "/docker.sock",
                    home + "/.docker/run/docker.sock",
                    home + "/.docker/desktop/docker.sock",
                    home + "/.testcontainers.properties")
                .anyMatch(path -> Files.exists(Path.of(path)));
    return mayRun && DockerClientFactory.instance().isDockerAvailable();
  }

  static Address start(Engine engine) throws SQLException {
    String password = UUID.randomUUID().toString();
    boolean postgres = engine == Engine.POSTGRESQL;
    int port = postgres ? 5432 : 3306;
    Image image = image(engine);
    GenericContainer<?> container = new GenericContainer<>(image.name());
    container.addEnv(postgres ? "POSTGRES_PASSWORD" : "MYSQL_ROOT_PASSWORD", password);
    container.setCommand(image.arguments());
    container.addExposedPort(port);
    PortBinding onLoopback =
        new PortBinding(Ports.Binding.bindIp(Address.LOOPBACK), ExposedPort.tcp(port));
    container.withCreateContainerCmdModifier(
        create -> Objects.requireNonNull(create.getHostConfig()).withPortBindings(onLoopback));
    container.start();
    String url =
        "jdbc:%s://%s:%d/%s"
            .formatted(
                engine.scheme(),
                container.getHost(),
                container.getMappedPort(port),
                postgres ? "postgres" : "");
    Address address = new Address(url, postgres ? "postgres" : "root", password);
    address.awaitAnswer();
    return address;
  }

  private static Image image(Engine engine) {
    return switch (engine) {
      case MARIADB -> new Image("mariadb:10.11", LocalMariaDb.TUNING);
      case MYSQL ->
          new Image(
              "mysql:8.4",
              "--max-connections=500 --innodb-flush-log-at-trx-commit=2 --skip-log-bin");
      case POSTGRESQL -> new Image("postgres:15", LocalPostgres.TUNING);
      default -> throw new IllegalArgumentException("No image for " + engine);
    };
  }

  private record Image(String name, String arguments) {}
}
