package dev.lockstep.it.replay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.event.Refusal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MemoryTest {
  @Test
  void aMillionRowsFitInASmallHeapAndOnlyStopBeingReplayable(@TempDir Path folder)
      throws Exception {
    Path log = folder.resolve("output");
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx48m",
                "-XX:+UseSerialGC",
                "-XX:MarkSweepDeadRatio=0",
                "-XX:-UseTLAB",
                "-cp",
                System.getProperty("java.class.path"),
                MillionRows.class.getName())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      assertThat(process.waitFor()).as(() -> read(log)).isZero();
    } finally {
      process.destroyForcibly();
    }

    List<String> lines = read(log).lines().filter(line -> line.startsWith("workload|")).toList();
    lines.forEach(System.out::println);
    assertThat(lines).hasSize(8);
    for (String line : lines) {
      String[] fields = line.split("\\|", -1);
      assertThat(Long.parseLong(fields[2])).as(line).isLessThan(MillionRows.LIMIT);
      assertThat(fields[3])
          .as(line)
          .endsWith(fields[1].equals("reading") ? "healed" : Refusal.TOO_LARGE.reason());
    }
  }

  private static String read(Path log) {
    try {
      return Files.readString(log);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
