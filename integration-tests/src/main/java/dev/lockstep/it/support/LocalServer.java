package dev.lockstep.it.support;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A throwaway server on loopback. It and its directory are gone when the JVM exits. */
abstract class LocalServer {
  static final boolean AS_ROOT = "root".equals(System.getProperty("user.name"));
  static final String USER = "tester";

  /** One for the JVM, since the nodes of a cluster share their users. */
  private static final String PASSWORD = UUID.randomUUID().toString();

  private static final Set<Integer> GIVEN_PORTS = new HashSet<>();

  final Path directory;
  final int port;
  final String password = PASSWORD;
  final List<String> options = new ArrayList<>();

  private final Path log;
  private @Nullable Process process;

  LocalServer(Engine engine) throws IOException {
    directory = Files.createTempDirectory("lockstep-" + engine.id());
    log = directory.resolve("server.log");
    port = freePort();
  }

  /** Never the same one twice: a server may not have bound an earlier one yet. */
  static synchronized int freePort() throws IOException {
    while (true) {
      try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        if (GIVEN_PORTS.add(free.getLocalPort())) {
          return free.getLocalPort();
        }
      }
    }
  }

  abstract Address address();

  /** Adds to the command line of MariaDB or MySQL, before it starts. */
  final void addOptions(List<String> more) {
    options.addAll(more);
  }

  /** Creates the data directory. */
  abstract void install() throws IOException;

  /** The command that runs the server in the foreground. */
  abstract List<String> command();

  /** Tells the server to stop at once, with no orderly shutdown. */
  abstract void crash(Process server) throws IOException;

  final synchronized Server start() throws IOException, SQLException {
    Runtime.getRuntime().addShutdownHook(new Thread(this::remove, "remove-test-server"));
    install();
    launch();
    return new Server(address(), this);
  }

  final synchronized void restart() throws IOException, SQLException {
    stop();
    launch();
  }

  final void run(List<String> command) throws IOException {
    if (spawn(command).onExit().join().exitValue() != 0) {
      throw failure(command);
    }
  }

  /** The program that {@code it.<database>.server} names, if it is set. */
  static Optional<Path> givenProgram(Engine engine) throws IOException {
    String property = "it." + engine.id() + ".server";
    String given = System.getProperty(property, "");
    if (given.isBlank()) {
      return Optional.empty();
    }
    Path program = Path.of(given).toAbsolutePath();
    if (!Files.isRegularFile(program) || !Files.isExecutable(program)) {
      throw new IOException(property + " names " + program + ", which is not a program");
    }
    return Optional.of(program);
  }

  /** Finds a program on the PATH, or else in one of the given directories. */
  static Optional<Path> findProgram(String name, List<Path> elsewhere) {
    Stream<Path> path =
        Arrays.stream(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
            .map(Path::of);
    return Stream.concat(path, elsewhere.stream())
        .map(directory -> directory.resolve(name))
        .filter(Files::isExecutable)
        .findFirst();
  }

  private void launch() throws IOException, SQLException {
    Process server = spawn(command());
    process = server;
    Await.until("the server to start", () -> !server.isAlive() || address().answers());
    if (!server.isAlive()) {
      throw failure(command());
    }
  }

  private void stop() throws IOException {
    if (process != null && process.isAlive()) {
      crash(process);
      process.onExit().join();
    }
  }

  private synchronized void remove() {
    try {
      stop();
      try (Stream<Path> files = Files.walk(directory)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Process spawn(List<String> command) throws IOException {
    return new ProcessBuilder(command)
        .directory(directory.toFile())
        .redirectErrorStream(true)
        .redirectOutput(Redirect.appendTo(log.toFile()))
        .start();
  }

  private IOException failure(List<String> command) throws IOException {
    return new IOException(String.join(" ", command) + " failed:\n" + Files.readString(log));
  }
}
