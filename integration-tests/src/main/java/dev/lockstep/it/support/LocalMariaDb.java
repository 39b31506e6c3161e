package dev.lockstep.it.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** MariaDB from its installed binaries. */
final class LocalMariaDb extends LocalServer {
  /** Commits reach the operating system but not the disk, so they survive a killed server. */
  static final String TUNING =
      "--innodb-flush-log-at-trx-commit=2 --innodb-doublewrite=0 --debug-no-sync"
          + " --innodb-buffer-pool-size=256M --max-connections=500 --max-allowed-packet=256M"
          + " --character-set-server=utf8mb4 --collation-server=utf8mb4_general_ci"
          + " --skip-name-resolve --plugin-load-add=metadata_lock_info"
          // Newer releases offer TLS by default, and some tests read the wire.
          + " --skip-ssl";

  private final Path server;
  private final Path installer;

  /** Where a given server's own plugins and scripts are. An installed one knows. */
  private final @Nullable Path base;

  private LocalMariaDb(Path server, Path installer, @Nullable Path base) throws IOException {
    super(Engine.MARIADB);
    this.server = server;
    this.installer = installer;
    this.base = base;
  }

  static Optional<LocalMariaDb> ifInstalled() throws IOException {
    Optional<Path> given = givenProgram(Engine.MARIADB);
    if (given.isPresent()) {
      Path base = given.get().resolveSibling("..").normalize();
      return Optional.of(
          new LocalMariaDb(given.get(), base.resolve("bin/mariadb-install-db"), base));
    }
    List<Path> elsewhere = List.of(Path.of("/usr/sbin"), Path.of("/usr/libexec"));
    Optional<Path> server = findProgram("mariadbd", elsewhere);
    Optional<Path> installer = findProgram("mariadb-install-db", elsewhere);
    return server.isEmpty() || installer.isEmpty()
        ? Optional.empty()
        : Optional.of(new LocalMariaDb(server.get(), installer.get(), null));
  }

  /** Galera's library, if it came with this server. */
  Optional<Path> galeraProvider() {
    Path prefix = base == null ? Path.of("/usr") : base;
    return Stream.of("lib/galera", "lib64/galera", "lib64/galera-4")
        .map(libraries -> prefix.resolve(libraries).resolve("libgalera_smm.so"))
        .filter(Files::exists)
        .findFirst();
  }

  @Override
  Address address() {
    return new Address("jdbc:mariadb://%s:%d/".formatted(Address.LOOPBACK, port), USER, password);
  }

  @Override
  void install() throws IOException {
    run(commandOf(installer, "--skip-test-db", "--skip-name-resolve", "--debug-no-sync"));
    Files.writeString(
        directory.resolve("init.sql"),
        "GRANT ALL ON *.* TO '%s'@'%%' IDENTIFIED BY '%s' WITH GRANT OPTION;\n"
            .formatted(USER, password));
  }

  @Override
  List<String> command() {
    List<String> command =
        commandOf(
            server,
            "--bind-address=" + Address.LOOPBACK,
            "--port=" + port,
            // Relative to the data directory: a socket's full path may not be long.
            "--socket=server.sock",
            "--init-file=" + directory.resolve("init.sql"));
    command.addAll(List.of(TUNING.split(" ")));
    command.addAll(options);
    return command;
  }

  @Override
  void crash(Process server) {
    server.destroyForcibly();
  }

  private List<String> commandOf(Path program, String... arguments) {
    List<String> command = new ArrayList<>(List.of(program.toString(), "--no-defaults"));
    if (base != null) {
      command.add("--basedir=" + base);
    }
    command.add("--datadir=" + directory.resolve("data"));
    // A starting server deletes every temporary table in its tmpdir, other servers' included.
    command.add("--tmpdir=" + directory);
    if (AS_ROOT) {
      command.add("--user=root");
    }
    command.addAll(List.of(arguments));
    return command;
  }
}
