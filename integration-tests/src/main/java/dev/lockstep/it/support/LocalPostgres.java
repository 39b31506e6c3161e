package dev.lockstep.it.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** PostgreSQL from its installed binaries. It refuses to run as root, so root runs it as nobody. */
final class LocalPostgres extends LocalServer {
  /** Commits reach the operating system but not the disk, so they survive a killed server. */
  static final String TUNING = "-c fsync=off -c full_page_writes=off -c max_connections=300";

  private static final Path DEBIAN_VERSIONS = Path.of("/usr/lib/postgresql");
  private static final String UNPRIVILEGED = "nobody";

  private final Path binaries;

  private LocalPostgres(Path binaries) throws IOException {
    super(Engine.POSTGRESQL);
    this.binaries = binaries;
  }

  static Optional<LocalServer> ifInstalled() throws IOException {
    Optional<Path> given = givenProgram(Engine.POSTGRESQL);
    Optional<Path> server =
        given.isPresent() ? given : findProgram("postgres", debianDirectories());
    return server.isEmpty()
        ? Optional.empty()
        : Optional.of(new LocalPostgres(server.get().toRealPath().resolveSibling("")));
  }

  @Override
  Address address() {
    String url = "jdbc:postgresql://%s:%d/postgres".formatted(Address.LOOPBACK, port);
    return new Address(url, USER, password);
  }

  @Override
  void install() throws IOException {
    Files.writeString(directory.resolve("password"), password);
    if (AS_ROOT) {
      run(List.of("chown", "-R", UNPRIVILEGED, directory.toString()));
    }
    run(commandOf("initdb", "-U " + USER + " --pwfile=password -A md5 -E UTF8 --locale=C -N"));
  }

  @Override
  List<String> command() {
    return commandOf(
        "postgres",
        "-h %s -p %d -c unix_socket_directories= %s".formatted(Address.LOOPBACK, port, TUNING));
  }

  @Override
  void crash(Process server) throws IOException {
    run(commandOf("pg_ctl", "stop -m immediate --no-wait"));
  }

  private List<String> commandOf(String program, String arguments) {
    List<String> command = new ArrayList<>();
    if (AS_ROOT) {
      command.addAll(List.of("setpriv", "--reuid=" + UNPRIVILEGED, "--clear-groups"));
    }
    command.addAll(List.of(binaries.resolve(program).toString(), "-D", "data"));
    command.addAll(List.of(arguments.split(" ")));
    return command;
  }

  /** Debian keeps the server off the PATH, in a directory for each version. */
  private static List<Path> debianDirectories() throws IOException {
    if (!Files.isDirectory(DEBIAN_VERSIONS)) {
      return List.of();
    }
    try (Stream<Path> versions = Files.list(DEBIAN_VERSIONS)) {
      return versions.sorted(Comparator.reverseOrder()).map(path -> path.resolve("bin")).toList();
    }
  }
}
