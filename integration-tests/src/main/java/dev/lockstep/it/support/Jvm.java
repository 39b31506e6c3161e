package dev.lockstep.it.support;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Starts other JVMs from this one's Java. */
public final class Jvm {
  public static final String JAVA =
      Path.of(System.getProperty("java.home"), "bin", "java").toString();

  private Jvm() {}

  /** Prepares a JVM with this one's class path, whose errors go where its output does. */
  public static ProcessBuilder of(List<String> options, Class<?> main, String... arguments) {
    ProcessBuilder builder = new ProcessBuilder(JAVA).redirectErrorStream(true);
    builder.command().addAll(options);
    builder.command().add(main.getName());
    builder.command().addAll(List.of(arguments));
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    return builder;
  }

  /** Runs a process to its end, which must be a success, and returns what it printed. */
  public static String run(ProcessBuilder builder, Path log)
      throws IOException, InterruptedException {
    Process process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      int status = process.waitFor();
      String output = new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
      if (status != 0) {
        throw new AssertionError("The process ended with " + status + ":\n" + output);
      }
      return output;
    } finally {
      process.destroyForcibly();
    }
  }
}
