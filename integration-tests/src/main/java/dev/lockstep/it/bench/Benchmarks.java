package dev.lockstep.it.bench;

import static dev.lockstep.it.bench.Contender.HAND_SORTED;
import static dev.lockstep.it.bench.Contender.LOCKSTEP;
import static dev.lockstep.it.bench.Contender.P6SPY;
import static dev.lockstep.it.bench.Contender.VENDOR;
import static dev.lockstep.it.bench.Contender.VENDOR_RETRY;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs the benchmarks, prints their tables, and writes them and the chart to a directory. */
public final class Benchmarks {
  private static final Map<String, BatchRow> BATCH_ROWS = new LinkedHashMap<>();

  static {
    Arrays.stream(BatchRow.values()).forEach(row -> BATCH_ROWS.put(row.part(), row));
  }

  private static final List<String> OTHER_PARTS =
      List.of(
          "shuffled",
          "single",
          "order-entry",
          "cold",
          "read",
          "large",
          "catalog",
          "learning",
          "frameworks",
          "calls");
  private static final List<String> PARTS =
      Stream.concat(BATCH_ROWS.keySet().stream(), OTHER_PARTS.stream()).toList();

  static final int THREADS = 8;
  private static final int NUMBERS_PER_ROUND = 100_000;

  private final Report report = new Report();
  private final Chart chart = new Chart();

  private Benchmarks() {}

  /** Takes the output directory. The property {@code bench.only} names the parts to run. */
  public static void main(String[] arguments) throws Exception {
    String only = System.getProperty("bench.only", "");
    List<String> parts = only.isBlank() ? PARTS : List.of(only.split(","));
    if (!PARTS.containsAll(parts)) {
      throw new IllegalArgumentException("bench.only is '" + only + "'; expected some of " + PARTS);
    }
    Path directory = Files.createDirectories(Path.of(arguments[0]));
    Contender.silenceP6spy();
    Benchmarks benchmarks = new Benchmarks();
    for (Target target :
        List.of(Target.MYSQL, Target.MARIADB_CJ, Target.MARIADB, Target.POSTGRESQL)) {
      for (String part : partsFor(target, parts)) {
        try (Database db = Database.create(target)) {
          db.useServerDeadlockTimeout();
          benchmarks.run(part, db);
        }
        benchmarks.save(directory);
      }
    }
    if (parts.contains("calls")) {
      benchmarks.calls();
    }
    benchmarks.save(directory);
    System.out.println(benchmarks.report);
    System.out.println("Medians, with quartiles in brackets. Written to " + directory);
  }

  /** MySQL may be emulated, so it runs only the batches, and only if it is asked for. */
  private static List<String> partsFor(Target target, List<String> parts) {
    if (target == Target.MYSQL) {
      return target.isNamed() && target.isAvailable()
          ? parts.stream()
              .filter(part -> part.equals("shuffled") || BATCH_ROWS.containsKey(part))
              .toList()
          : List.of();
    }
    // What is learned does not depend on the driver, and takes long to measure.
    List<String> left = target == Target.MARIADB ? List.of("learning", "frameworks") : List.of();
    return target.isAvailable()
        ? parts.stream().filter(part -> !left.contains(part)).toList()
        : List.of();
  }

  /** Done after every part, so that a failure later in a long run loses nothing. */
  private void save(Path directory) throws IOException {
    Files.writeString(directory.resolve("benchmark.md"), report.toString());
    if (!chart.isEmpty()) {
      Files.writeString(directory.resolve("benchmark.svg"), chart.svg());
    }
  }

  private void run(String part, Database db) throws Exception {
    if (BATCH_ROWS.containsKey(part)) {
      BATCH_ROWS.get(part).measure(db, report);
    }
    switch (part) {
      case "shuffled" -> shuffled(db.withDmlAccount());
      case "single" ->
          compare(
              "One thread: a read, a one-row write, commit",
              db,
              new ReadAndWrite(),
              List.of(VENDOR, P6SPY, LOCKSTEP),
              1,
              10,
              31,
              Duration.ofMillis(250));
      case "order-entry" ->
          compare(
              "One thread: ten plain reads, ten locking reads, a batch of ten",
              db,
              new OrderEntry(),
              List.of(VENDOR, P6SPY, LOCKSTEP),
              1,
              30,
              31,
              Duration.ofMillis(400));
      case "cold" -> cold(db);
      case "learning" -> new Learning(report, db.target()).run();
      case "frameworks" -> new Learning(report, db.target()).runFrameworks();
      case "read" -> read(db);
      case "large" -> large(db);
      case "catalog" -> catalog(db);
      default -> {}
    }
  }

  private void shuffled(Database db) throws Exception {
    String title = "100 of 2,000 rows in random order";
    Work work = Batches.of(100);
    load("warming up", db, work, List.of(P6SPY, LOCKSTEP), 1, 5, 0, Duration.ofMillis(400));
    // Each deadlock stalls PostgreSQL for a second, so these get few rounds and longer ones.
    Rounds<Sample> slow =
        load(
            title,
            db,
            work,
            List.of(VENDOR, VENDOR_RETRY, HAND_SORTED),
            THREADS,
            0,
            3,
            Duration.ofSeconds(2));
    List<Contender> wrappers = List.of(HAND_SORTED, P6SPY, LOCKSTEP);
    Rounds<Sample> fast = load(title, db, work, wrappers, THREADS, 3, 7, Duration.ofMillis(400));
    table(title, db, slow, List.of(VENDOR, VENDOR_RETRY), HAND_SORTED, true);
    table(title, db, fast, wrappers, HAND_SORTED, true);
  }

  /** The first contender is the baseline. */
  private void compare(
      String title,
      Database db,
      Work work,
      List<Contender> contenders,
      int threads,
      int warmUps,
      int rounds,
      Duration time)
      throws Exception {
    table(
        title,
        db,
        load(title, db, work, contenders, threads, warmUps, rounds, time),
        contenders,
        contenders.get(0),
        false);
  }

  static Rounds<Sample> load(
      String title,
      Database db,
      Work work,
      List<Contender> contenders,
      int threads,
      int warmUps,
      int rounds,
      Duration time)
      throws Exception {
    return new Rounds<>(
        title,
        db,
        contenders,
        threads,
        warmUps,
        rounds,
        (contender, pool, round) ->
            new Load(contender, pool, work, round * NUMBERS_PER_ROUND).run(db, threads, time));
  }

  private void table(
      String title,
      Database db,
      Rounds<Sample> rounds,
      List<Contender> shown,
      Contender baseline,
      boolean charted) {
    List<String> header =
        List.of(
            "Database", "Through", "Commits/s", "Failed", "p99 ms", "Ratio to " + baseline.title());
    for (Contender contender : shown) {
      List<Sample> samples = rounds.of(contender);
      Spread speed = Spread.of(samples, Sample::commitsPerSecond);
      int failed = samples.stream().mapToInt(Sample::failed).sum();
      int all = failed + samples.stream().mapToInt(Sample::committed).sum();
      report.row(
          title,
          header,
          Report.name(db.target()),
          contender.title(),
          speed.format(speed.median() < 10 ? 1 : 0),
          String.format(Locale.ROOT, "%,d of %,d", failed, all),
          Spread.of(samples, Sample::p99Millis).medianOnly(1),
          contender == baseline
              ? ""
              : rounds.ratio(contender, baseline, Sample::commitsPerSecond).format(2));
      if (charted) {
        chart.add(Report.name(db.target()), contender, speed.median(), (double) failed / all);
      }
    }
  }

  private void cold(Database db) throws Exception {
    System.out.println(Report.name(db.target()) + ": fresh JVMs");
    List<ColdStart.Pair> pairs = ColdStart.measure(db);
    cold("A cold JVM's first connection and statement", db, pairs, ColdStart.Times::start);
    cold("A cold JVM's first batch, until its commit", db, pairs, ColdStart.Times::batch);
  }

  private void cold(
      String title,
      Database db,
      List<ColdStart.Pair> pairs,
      ToDoubleFunction<ColdStart.Times> time) {
    report.row(
        title,
        List.of("Database", "Vendor, ms", "Lockstep, ms", "Added, ms"),
        Report.name(db.target()),
        Spread.of(pairs, pair -> time.applyAsDouble(pair.vendor())).format(0),
        Spread.of(pairs, pair -> time.applyAsDouble(pair.lockstep())).format(0),
        Spread.of(
                pairs,
                pair -> time.applyAsDouble(pair.lockstep()) - time.applyAsDouble(pair.vendor()))
            .format(0));
  }

  private void read(Database db) throws Exception {
    Table.create(db, LargeRead.ROWS, false);
    for (LargeRead read : LargeRead.values()) {
      String mode = read.title();
      Rounds<Double> rounds =
          new Rounds<>(
              "reading in " + mode,
              db,
              List.of(VENDOR, P6SPY, LOCKSTEP),
              1,
              4,
              21,
              (contender, pool, round) -> read.rowsPerSecond(pool));
      report.row(
          "Reading 100,000 rows",
          List.of("Database", "In", "Vendor, rows/ms", "p6spy, ratio", "Lockstep, ratio"),
          Report.name(db.target()),
          mode,
          Spread.of(rounds.of(VENDOR), rows -> rows / 1e3).format(0),
          rounds.ratio(P6SPY, VENDOR, rows -> rows).format(2),
          rounds.ratio(LOCKSTEP, VENDOR, rows -> rows).format(2));
    }
  }

  private void large(Database plain) throws Exception {
    // By default one driver takes a round trip for each entry, and the other stalls on a million.
    Database db =
        switch (plain.target()) {
          case MARIADB_CJ -> plain.withOptions("rewriteBatchedStatements=true");
          case MARIADB -> plain.withOptions("useBulkStmts=true");
          default -> plain;
        };
    List<Contender> pair = List.of(VENDOR, LOCKSTEP);
    double smallest = 0;
    for (int entries : List.of(10_000, 100_000, 1_000_000)) {
      String size = String.format(Locale.ROOT, "%,d", entries);
      int rounds = entries == 10_000 ? 9 : entries == 100_000 ? 3 : 1;
      Rounds<Double> time =
          new Rounds<>(
              "time of a batch of " + size,
              db,
              pair,
              1,
              entries == 10_000 ? 4 : 0,
              rounds,
              (contender, pool, round) -> LargeBatch.microsPerEntry(db, pool, entries));
      Rounds<Double> heap =
          new Rounds<>(
              "heap of a batch of " + size,
              db,
              pair,
              1,
              0,
              1,
              (contender, pool, round) -> LargeBatch.bytesPerEntry(db, pool, entries));
      Spread micros = Spread.of(time.of(LOCKSTEP), value -> value);
      smallest = smallest == 0 ? micros.median() : smallest;
      report.row(
          "One large batch",
          List.of(
              "Database",
              "Entries",
              "Vendor, µs/entry",
              "Lockstep, µs/entry",
              "Ratio to the smallest",
              "Vendor, bytes/entry",
              "Heap ratio"),
          Report.name(db.target()),
          size,
          Spread.of(time.of(VENDOR), value -> value).format(1),
          micros.format(1),
          String.format(Locale.ROOT, "%.2f", micros.median() / smallest),
          Spread.of(heap.of(VENDOR), value -> value).medianOnly(0),
          heap.ratio(LOCKSTEP, VENDOR, value -> value).medianOnly(2));
    }
  }

  private void catalog(Database db) throws SQLException {
    FirstBatch first = new FirstBatch(db);
    Spread few = Spread.of(first.millisWith(50), millis -> millis);
    Spread many = Spread.of(first.millisWith(5_000), millis -> millis);
    report.row(
        "A table's first batch, on a new connection",
        List.of("Database", "50 tables, ms", "5,000 tables, ms", "Ratio"),
        Report.name(db.target()),
        few.format(1),
        many.format(1),
        String.format(Locale.ROOT, "%.2f", many.median() / few.median()));
  }

  private void calls() throws Exception {
    System.out.println("H2: single calls, with JMH");
    for (RunResult result :
        new Runner(
                new OptionsBuilder()
                    .include(CallCosts.class.getName())
                    .verbosity(VerboseMode.SILENT)
                    .shouldFailOnError(true)
                    .build())
            .run()) {
      var score = result.getPrimaryResult();
      report.row(
          "Single calls on in-memory H2",
          List.of("Call", "URL prefix", "ns", "99.9% interval"),
          score.getLabel(),
          "`" + result.getParams().getParam("prefix") + "`",
          String.format(Locale.ROOT, "%,.0f", score.getScore()),
          String.format(Locale.ROOT, "± %,.0f", score.getScoreError()));
    }
  }
}
