package dev.lockstep.it.soak;

import dev.lockstep.it.soak.Worker.Fate;
import dev.lockstep.it.support.Database;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;

/** Compares what the workers were told with what the database holds. */
final class Audit {
  /** How much a worker's live heap may grow from the first half of the run to the second. */
  private static final double HEAP_GROWTH = 1.25;

  /** A job has at most ten open: the vendor's, two wrappers of each, and one more in a replay. */
  private static final int STATEMENTS_IN_FLIGHT = Worker.THREADS * 10 * 4;

  private static final long LONGEST_UNGATED_MILLIS = 20_000;

  private final Map<Long, Fate> fates = new HashMap<>();
  private final List<String> faults = new ArrayList<>();
  private long slowestMillis;

  /** The same among the jobs that no named gate holds up, and which job that was. */
  private long slowestUngatedMillis;

  private String slowestUngated = "";

  /** Reads one worker's file, and checks that the worker did not grow. */
  void read(Path file) throws IOException {
    List<Long> heap = new ArrayList<>();
    List<Long> statements = new ArrayList<>();
    for (String line : Files.readAllLines(file)) {
      String[] words = line.split(" ", -1);
      if (words[0].equals("job")) {
        fates.put(Long.parseLong(words[1]), Fate.valueOf(words[2]));
        long millis = Long.parseLong(words[3]);
        slowestMillis = Math.max(slowestMillis, millis);
        Job job = Job.numbered(Long.parseLong(words[1]));
        if (!job.table().equals("gated") && millis > slowestUngatedMillis) {
          slowestUngatedMillis = millis;
          slowestUngated = job.shape() + " on " + job.table();
        }
      } else {
        heap.add(Long.parseLong(words[1]) / 1024);
        statements.add(Long.parseLong(words[2]));
      }
    }
    System.out.println("  live heap, KB: " + heap + "\n  live statements: " + statements);
    int half = heap.size() / 2;
    require(
        max(heap.subList(half, heap.size())) <= HEAP_GROWTH * max(heap.subList(0, half)),
        "the heap grew");
    require(max(statements) <= STATEMENTS_IN_FLIGHT, "statements piled up");
    // The last sample is taken when every job has ended, while the connections are still open.
    require(statements.get(statements.size() - 1) == 0, "a statement outlived its job");
  }

  void checkRows(Database db) throws SQLException {
    Set<Long> ledger = new HashSet<>(db.numbers("SELECT job FROM ledger"));
    Set<Long> sunk =
        new HashSet<>(db.numbers("SELECT job FROM sink GROUP BY job HAVING COUNT(*) = 10"));
    Map<Fate, Integer> counts = new EnumMap<>(Fate.class);
    fates.forEach(
        (number, fate) -> {
          counts.merge(fate, 1, Integer::sum);
          boolean applied = ledger.contains(number) || sunk.contains(number);
          require(
              fate == Fate.UNKNOWN || applied == (fate == Fate.COMMITTED),
              "job "
                  + number
                  + " was told "
                  + fate
                  + " and was "
                  + (applied ? "" : "not ")
                  + "applied");
        });
    System.out.println("  jobs: " + counts + "; the slowest took " + slowestMillis + " ms");
    System.out.println(
        "  outside the named gate, " + slowestUngatedMillis + " ms: " + slowestUngated);
    require(fates.keySet().containsAll(ledger), "the ledger holds a job that nobody ran");
    require(
        db.number("SELECT COUNT(*) FROM sink WHERE n <> 1") == 0,
        "an autocommit write was doubled");
    List<String> shown =
        db.strings("SELECT ticket, job FROM ledger WHERE ticket <> 0 ORDER BY job");
    require(!shown.isEmpty(), "no job with a generated key committed");
    require(
        shown.equals(db.strings("SELECT id, job FROM ticket ORDER BY job")),
        "the tickets differ from the keys that their jobs were shown");
    require(slowestMillis < Worker.HUNG.toMillis(), "a job hung");
    require(
        slowestUngatedMillis <= LONGEST_UNGATED_MILLIS,
        "a job outside the named gate took over 20 s");
    for (Job.Shape shape : Job.Shape.values()) {
      require(
          fates.entrySet().stream()
              .anyMatch(
                  job ->
                      job.getValue() == Fate.COMMITTED
                          && Job.numbered(job.getKey()).shape() == shape),
          "no " + shape + " job committed");
    }
    for (String table : Job.TABLES) {
      long[] expected = new long[Job.ROWS];
      ledger.stream()
          .map(Job::numbered)
          .filter(job -> job.table().equals(table))
          .forEach(job -> job.ids().forEach(id -> expected[id]++));
      long[] actual =
          db.numbers("SELECT n FROM " + table + " ORDER BY id").stream()
              .mapToLong(Long::longValue)
              .toArray();
      require(Arrays.equals(actual, expected), "the rows of " + table + " differ from the ledger");
    }
  }

  void require(boolean holds, String fault) {
    if (!holds) {
      faults.add(fault);
    }
  }

  List<String> faults() {
    return faults;
  }

  private static long max(List<Long> values) {
    return values.stream().flatMapToLong(LongStream::of).max().orElse(0);
  }
}
