package dev.lockstep.it.replay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.transaction.Refusal;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Jvm;
import dev.lockstep.it.support.Target;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MemoryTest {
  @Test
  void aMillionRowsFitInASmallHeapAndOnlyStopBeingReplayable(@TempDir Path folder)
      throws Exception {
    // The heap's share must be above the journal's own limit, which this is about.
    List<String> lines =
        run(folder, "64m", MillionRows.class)
            .lines()
            .filter(line -> line.startsWith("workload|"))
            .toList();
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

  @DatabaseTest({Target.POSTGRESQL, Target.MARIADB, Target.MARIADB_CJ})
  void manyLargeTransactionsRunInTheHeapThatTheVendorsDriverNeeds(Database db, @TempDir Path folder)
      throws Exception {
    db.run("CREATE TABLE sizes (n INT)");
    for (String url : List.of(db.vendorUrl(), db.lockstepUrl())) {
      run(folder, "32m", OpenTransactions.class, url, db.user(), db.password());

      assertThat(db.strings("SELECT n, COUNT(*) FROM sizes GROUP BY n"))
          .containsExactly(
              OpenTransactions.ROW_BYTES
                  + "|"
                  + OpenTransactions.TRANSACTIONS * OpenTransactions.ROWS);
      db.run("DELETE FROM sizes");
    }
  }

  @Test
  void whatDoesNotFitIsNotKeptAndWhatIsDroppedComesBack(@TempDir Path folder) throws Exception {
    run(folder, "32m", SmallHeap.class);
  }

  /** Checks that a program ends well in a JVM with this heap, and returns what it printed. */
  private static String run(Path folder, String heap, Class<?> main, String... arguments)
      throws Exception {
    List<String> options =
        List.of(
            "-Xmx" + heap,
            "-XX:+UseSerialGC",
            "-XX:+ExitOnOutOfMemoryError",
            "-XX:MarkSweepDeadRatio=0",
            "-XX:-UseTLAB");
    return Jvm.run(Jvm.of(options, main, arguments), folder.resolve("output"));
  }
}
