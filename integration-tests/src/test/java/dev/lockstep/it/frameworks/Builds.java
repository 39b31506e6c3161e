package dev.lockstep.it.frameworks;

import dev.lockstep.LockstepDriver;
import dev.lockstep.it.support.Jvm;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.OS;

/** Builds and runs applications as a user would, with the Maven that is running the tests. */
final class Builds {
  private static final String QUICK_START = "-XX:TieredStopAtLevel=1";

  /** Where commands run and files are written. */
  private final Path directory;

  Builds(Path directory) {
    this.directory = directory;
  }

  static Path lockstepJar() throws URISyntaxException {
    return Path.of(
        LockstepDriver.class.getProtectionDomain().getCodeSource().getLocation().toURI());
  }

  static Path localRepository() {
    return Path.of(System.getProperty("maven.repo.local"));
  }

  /** Builds an application under {@code src/test}, after these options or goals. */
  Path bootJar(String application, String boot, String... first) throws Exception {
    Stream<String> arguments =
        Stream.of(
            "--file=" + Path.of("src", "test", application, "pom.xml").toAbsolutePath(),
            "-Dboot.version=" + boot,
            "-Doutput=" + directory,
            "package",
            "spring-boot:repackage");
    maven(localRepository(), Stream.concat(Stream.of(first), arguments).toArray());
    return directory.resolve("shop.jar");
  }

  void maven(Path repository, Object... arguments) throws Exception {
    String script = OS.WINDOWS.isCurrentOs() ? "mvn.cmd" : "mvn";
    Path maven = Path.of(System.getProperty("maven.home"), "bin", script);
    run(Stream.of(maven, "--batch-mode", "--quiet", "-Dmaven.repo.local=" + repository), arguments);
  }

  /** Returns what it printed. */
  String java(Object... arguments) throws Exception {
    return run(Stream.of(Jvm.JAVA, QUICK_START), arguments);
  }

  Path propertiesFile(String name, Map<String, String> values) throws IOException {
    Properties properties = new Properties();
    properties.putAll(values);
    Path file = directory.resolve(name + ".properties");
    try (OutputStream out = Files.newOutputStream(file)) {
      properties.store(out, null);
    }
    return file;
  }

  private String run(Stream<?> program, Object... arguments) throws Exception {
    ProcessBuilder builder =
        new ProcessBuilder(
            Stream.concat(program, Stream.of(arguments)).map(Object::toString).toList());
    builder.directory(directory.toFile());
    builder.environment().merge("MAVEN_OPTS", QUICK_START, (given, more) -> given + " " + more);
    return Jvm.run(builder, Files.createTempFile(directory, "run", ".log"));
  }
}
