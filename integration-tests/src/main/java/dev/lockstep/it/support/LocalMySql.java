package dev.lockstep.it.support;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** MySQL from an installed {@code mysqld}, which may be built for another processor. */
final class LocalMySql extends LocalServer {
  /** Commits reach the operating system but not the disk, so they survive a killed server. */
  static final String TUNING =
      "--innodb-flush-log-at-trx-commit=2 --innodb-doublewrite=0 --skip-log-bin"
          + " --innodb-buffer-pool-size=256M --max-connections=500 --max-allowed-packet=256M"
          + " --character-set-server=utf8mb4 --collation-server=utf8mb4_0900_ai_ci"
          + " --skip-name-resolve --mysqlx=OFF";

  private final Path server;

  private LocalMySql(Path server) throws IOException {
    super(Engine.MYSQL);
    this.server = server;
  }

  static Optional<LocalServer> ifInstalled() throws IOException {
    Optional<Path> given = givenProgram(Engine.MYSQL);
    if (given.isPresent()) {
      return Optional.of(new LocalMySql(given.get()));
    }
    Optional<Path> found = findProgram("mysqld", List.of(Path.of("/usr/sbin")));
    return found.isEmpty() || isMariaDb(found.get())
        ? Optional.empty()
        : Optional.of(new LocalMySql(found.get()));
  }

  /** The command that runs a server built for another processor; empty for a native one. */
  static List<String> emulator() {
    String command = System.getProperty("it.mysql.emulator", "");
    return command.isBlank() ? List.of() : List.of(command.strip().split(" +"));
  }

  /** MariaDB installs itself under MySQL's name too. */
  private static boolean isMariaDb(Path server) throws IOException {
    Process version = new ProcessBuilder(server.toString(), "--version").start();
    return new String(version.getInputStream().readAllBytes(), StandardCharsets.UTF_8)
        .contains("MariaDB");
  }

  @Override
  Address address() {
    // The server has no TLS, which is slow to set up under an emulator.
    String url = "jdbc:mysql://%s:%d/?allowPublicKeyRetrieval=true";
    return new Address(url.formatted(Address.LOOPBACK, port), USER, password);
  }

  @Override
  void install() throws IOException {
    run(commandOf("--initialize-insecure"));
    Files.writeString(
        directory.resolve("init.sql"),
        """
        DROP USER IF EXISTS root@localhost;
        CREATE USER IF NOT EXISTS %1$s IDENTIFIED BY '%2$s';
        GRANT ALL ON *.* TO %1$s WITH GRANT OPTION;
        """
            .formatted(USER, password));
  }

  @Override
  List<String> command() {
    List<String> command =
        commandOf(
            "--bind-address=" + Address.LOOPBACK,
            "--port=" + port,
            "--tls-version=",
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

  private List<String> commandOf(String... arguments) {
    List<String> command = new ArrayList<>(emulator());
    command.addAll(List.of(server.toString(), "--no-defaults"));
    command.add("--datadir=" + directory.resolve("data"));
    command.add("--tmpdir=" + directory);
    // Its default is a directory that only an installed package has.
    command.add("--secure-file-priv=NULL");
    // Emulators lack native asynchronous I/O, and the log's own threads spin while they wait.
    command.addAll(List.of("--innodb-use-native-aio=0", "--innodb-log-writer-threads=OFF"));
    command.add("--innodb-flush-method=nosync");
    if (AS_ROOT) {
      command.add("--user=root");
    }
    command.addAll(List.of(arguments));
    return command;
  }
}
