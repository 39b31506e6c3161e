package dev.lockstep.it.bench;

import dev.lockstep.LockstepDriver;
import dev.lockstep.it.support.Database;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Times {@link FirstStatement} in fresh JVMs that have the vendor's jar, and Lockstep's or not. */
final class ColdStart {
  private static final int ROUNDS = 15;

  /** In milliseconds. */
  record Times(double start, double batch) {}

  /** One round. */
  record Pair(Times vendor, Times lockstep) {}

  private ColdStart() {}

  static List<Pair> measure(Database db) throws Exception {
    Table.create(db, 10, false);
    List<Pair> pairs = new ArrayList<>();
    // One more round comes first, to bring the jars into the system's cache.
    for (int round = 0; round <= ROUNDS; round++) {
      boolean vendorFirst = round % 2 == 0;
      Times first = millis(db, !vendorFirst);
      Times second = millis(db, vendorFirst);
      pairs.add(vendorFirst ? new Pair(first, second) : new Pair(second, first));
    }
    return pairs.subList(1, pairs.size());
  }

  private static Times millis(Database db, boolean lockstep)
      throws IOException, InterruptedException, SQLException, URISyntaxException {
    List<String> classPath = new ArrayList<>();
    classPath.add(location(FirstStatement.class));
    classPath.add(location(DriverManager.getDriver(db.vendorUrl()).getClass()));
    if (lockstep) {
      classPath.add(lockstepJar());
    }
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                String.join(File.pathSeparator, classPath),
                FirstStatement.class.getName(),
                lockstep ? db.lockstepUrl() : db.vendorUrl(),
                db.user(),
                db.password())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    try {
      if (!process.waitFor(1, TimeUnit.MINUTES) || process.exitValue() != 0) {
        throw new IllegalStateException("A fresh JVM did not get through its first statement");
      }
      String nanos = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
      double[] millis = nanos.lines().mapToDouble(line -> Long.parseLong(line) / 1e6).toArray();
      return new Times(millis[0], millis[1]);
    } finally {
      process.destroyForcibly();
    }
  }

  private static String lockstepJar() throws URISyntaxException {
    String jar = location(LockstepDriver.class);
    if (!jar.endsWith(".jar")) {
      throw new IllegalStateException("A cold start is measured from the built jar, not " + jar);
    }
    return jar;
  }

  private static String location(Class<?> type) throws URISyntaxException {
    return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()).toString();
  }
}
