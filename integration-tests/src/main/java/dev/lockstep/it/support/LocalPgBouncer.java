package dev.lockstep.it.support;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** PgBouncer in transaction mode, from its installed binary. Root runs it as nobody. */
final class LocalPgBouncer extends LocalServer {
  private static final String UNPRIVILEGED = "nobody";

  /** Round robin gives a client's next transaction another session whenever one is idle. */
  private static final String CONFIGURATION =
      """
      [databases]
      * = host=%s port=%d
      [pgbouncer]
      listen_addr = %s
      listen_port = %d
      unix_socket_dir =
      auth_type = md5
      auth_file = users.txt
      pool_mode = transaction
      server_round_robin = 1
      ignore_startup_parameters = extra_float_digits
      """;

  private final Path program;
  private final Address postgres;
  private final URI behind;

  private LocalPgBouncer(Path program, Address postgres) throws IOException {
    super(Engine.POSTGRESQL);
    this.program = program;
    this.postgres = postgres;
    behind = URI.create(postgres.url().substring("jdbc:".length()));
  }

  static Optional<LocalServer> ifInstalled(Address postgres) throws IOException {
    Optional<Path> program = findProgram("pgbouncer", List.of(Path.of("/usr/sbin")));
    return program.isEmpty()
        ? Optional.empty()
        : Optional.of(new LocalPgBouncer(program.get(), postgres));
  }

  /** A statement prepared by name would stay behind in one session. */
  @Override
  Address address() {
    return postgres.withUrl(
        "jdbc:postgresql://%s:%d%s?prepareThreshold=0"
            .formatted(Address.LOOPBACK, port, behind.getPath()));
  }

  @Override
  void install() throws IOException {
    int serverPort = behind.getPort() < 0 ? 5432 : behind.getPort();
    Files.writeString(
        directory.resolve("pgbouncer.ini"),
        CONFIGURATION.formatted(behind.getHost(), serverPort, Address.LOOPBACK, port));
    Files.writeString(
        directory.resolve("users.txt"),
        quote(postgres.user()) + " " + quote(postgres.password()) + "\n");
    if (AS_ROOT) {
      run(List.of("chown", "-R", UNPRIVILEGED, directory.toString()));
    }
  }

  @Override
  List<String> command() {
    List<String> command = new ArrayList<>(List.of(program.toString()));
    if (AS_ROOT) {
      command.add("--user=" + UNPRIVILEGED);
    }
    command.add("pgbouncer.ini");
    return command;
  }

  @Override
  void crash(Process server) {
    server.destroyForcibly();
  }

  private static String quote(String text) {
    return '"' + text.replace("\"", "\"\"") + '"';
  }
}
