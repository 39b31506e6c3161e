package dev.lockstep.it.bench;

import static dev.lockstep.it.bench.Contender.HAND_SORTED;
import static dev.lockstep.it.bench.Contender.LOCKSTEP;

import dev.lockstep.it.bench.Batches.By;
import dev.lockstep.it.bench.Batches.Extra;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.Target;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;

/**
 * One row of the table of batches: a workload that is compared with the same code sorted by hand.
 */
enum BatchRow {
  HUNDRED_ROWS("100 rows", true, () -> Batches.of(100)),
  TEN_ROWS("10 rows", true, () -> Batches.of(10)),
  THREE_ROWS("3 rows", true, () -> Batches.of(3)),
  UUID_TEXT("50 rows by a UUID as text", false, () -> new Batches(50, By.UUID_TEXT, Extra.NONE)),
  UUID_BYTES("50 rows by a UUID as bytes", false, () -> new Batches(50, By.UUID_BYTES, Extra.NONE)),
  TWO_COLUMNS("50 rows by two columns", false, () -> new Batches(50, By.TWO_COLUMNS, Extra.NONE)),
  UNIQUE_COLUMN(
      "100 rows that set a unique column",
      true,
      () -> new Batches(100, By.NUMBER, Extra.UNIQUE_COLUMN)),
  AUDIT_TRIGGER(
      "100 rows with an audit trigger",
      false,
      () -> new Batches(100, By.NUMBER, Extra.AUDIT_TRIGGER)),
  MYBATIS_PLUS("MyBatis-Plus's updateBatchById of 20", false, () -> EntityBatches.MYBATIS_PLUS),
  HIBERNATE("A Hibernate flush of 20", false, () -> EntityBatches.HIBERNATE),
  SHARDS("3 rows of each of 1,024 tables in turn", true, Shards::new),
  REWRITTEN("100 rows, with rewriteBatchedStatements", false, () -> Batches.of(100)),
  DISTANT("100 rows, with 1 ms of round-trip delay", true, () -> Batches.of(100)),
  REPEATS("100 entries for 50 rows, with collapse=true", true, Repeats::new);

  private static final int MAX_WARM_UPS = 15;

  private final String title;
  private final boolean onPostgres;

  @SuppressWarnings("ImmutableEnumChecker") // It holds no state.
  private final Supplier<Work> work;

  BatchRow(String title, boolean onPostgres, Supplier<Work> work) {
    this.title = title;
    this.onPostgres = onPostgres;
    this.work = work;
  }

  /** Its name in {@code bench.only}. */
  String part() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  void measure(Database admin, Report report) throws Exception {
    Target target = admin.target();
    if (!(target.isInnoDb() || onPostgres) || (this == REWRITTEN && !target.usesConnectorJ())) {
      return;
    }
    Database db = admin.withDmlAccount();
    switch (this) {
      case REWRITTEN -> compare(db.withOptions("rewriteBatchedStatements=true"), report);
      case REPEATS -> compare(db.withSettings("collapse=true"), report);
      case DISTANT -> {
        try (Relay relay = new Relay(db, Duration.ofMillis(1))) {
          compare(relay.database(), report);
        }
      }
      default -> compare(db, report);
    }
  }

  private void compare(Database db, Report report) throws Exception {
    Work workload = work.get();
    List<Contender> both = List.of(HAND_SORTED, LOCKSTEP);
    warmUp(db, workload);
    // Every connection must also have met every table.
    Rounds<Sample> rounds =
        Benchmarks.load(
            title,
            db,
            workload,
            both,
            Benchmarks.THREADS,
            this == SHARDS ? 8 : 2,
            Integer.getInteger("bench.rounds", 7),
            Duration.ofMillis(this == SHARDS ? 700 : 300));
    report.row(
        "Batches, with only DML privileges",
        List.of(
            "Work",
            "Database",
            "Hand-sorted, commits/s",
            "Lockstep, commits/s",
            "Lockstep failed",
            "Ratio"),
        title,
        Report.name(db.target()),
        Spread.of(rounds.of(HAND_SORTED), Sample::commitsPerSecond).medianOnly(0),
        Spread.of(rounds.of(LOCKSTEP), Sample::commitsPerSecond).medianOnly(0),
        rounds.of(LOCKSTEP).stream().mapToInt(Sample::failed).sum(),
        rounds.ratio(LOCKSTEP, HAND_SORTED, Sample::commitsPerSecond).format(2));
  }

  /**
   * Runs the work until the compiler is nearly idle. It uses one thread, since eight would starve
   * the compiler for most of a minute.
   */
  private static void warmUp(Database db, Work workload) throws Exception {
    CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    long compiling = Long.MAX_VALUE;
    for (int i = 0; i < MAX_WARM_UPS && compiling > 200; i++) {
      long before = compiler.getTotalCompilationTime();
      Benchmarks.load(
          "warming up",
          db,
          workload,
          List.of(HAND_SORTED, LOCKSTEP),
          1,
          1,
          0,
          Duration.ofSeconds(1));
      compiling = compiler.getTotalCompilationTime() - before;
    }
  }
}
