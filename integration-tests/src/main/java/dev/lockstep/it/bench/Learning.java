package dev.lockstep.it.bench;

import com.zaxxer.hikari.HikariDataSource;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.Sql;
import dev.lockstep.it.support.Target;
import dev.lockstep.it.traffic.Framework;
import dev.lockstep.it.traffic.Traffic;
import dev.lockstep.it.traffic.TrafficTables;
import dev.lockstep.it.traffic.Transactions;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import javax.sql.DataSource;

/** Traffic that Lockstep has to learn from, beside the vendor's driver. */
final class Learning {
  private static final int THREADS = 8;
  private static final int ROUNDS = 5;

  /** InnoDB's ratios lie near their target, and the JVM still compiles in the first rounds. */
  private static final int INNODB_ROUNDS = 11;

  private static final Duration TIME = Duration.ofSeconds(2);
  private static final Duration WARM_UP = Duration.ofSeconds(10);

  /** For traffic whose deadlocks are too rare to count in less. */
  private static final Duration LONG_TIME = Duration.ofSeconds(8);

  /** Each contender runs in so many databases for so long, to meet some 700 deadlocks. */
  private static final int COPIES = 5;

  private static final Duration STALLED_TIME = Duration.ofMinutes(3);

  private static final String TITLE = "Learning from deadlocks";
  private static final List<String> HEADER =
      List.of(
          "Traffic",
          "Database",
          "Vendor, commits/s",
          "Vendor, failed",
          "Lockstep, failed",
          "Ratio");

  private final Report report;
  private final Target target;

  Learning(Report report, Target target) {
    this.report = report;
    this.target = target;
  }

  void runFrameworks() throws Exception {
    for (Framework framework : Framework.values()) {
      for (Traffic traffic : Framework.traffic(target)) {
        fromNothing(framework.title() + ": " + traffic.title(), work(framework, traffic), TIME);
      }
    }
  }

  void run() throws Exception {
    for (Traffic traffic : Traffic.values()) {
      if (traffic != Traffic.BUSY_LOOP) {
        fromNothing(traffic.title(), work(traffic), TIME);
      } else if (target == Target.POSTGRESQL) {
        sideBySide(traffic.title(), work(traffic));
      } else {
        fromNothing(traffic.title(), work(traffic), LONG_TIME);
      }
    }
    try (Database db = open()) {
      compare(
          "Other code, during a storm",
          db,
          (contender, pool, round) -> duringStorm(db, contender, pool, round));
    }
    try (Database db = open()) {
      compare(
          "The storm's code, 2 s after its rows stop overlapping",
          db,
          (contender, pool, round) -> afterStorm(db, contender, pool, round));
    }
  }

  /** Each has a database of its own, so that Lockstep starts knowing nothing. */
  private void fromNothing(String title, Work work, Duration time) throws Exception {
    warmUp(work);
    try (Database db = open()) {
      compare(
          title,
          db,
          (contender, pool, round) -> load(contender, pool, work, round).run(db, THREADS, time));
    }
  }

  /**
   * For traffic that spends most of its time in PostgreSQL's stalls, of a second for each deadlock.
   * Their number decides its speed, so it takes hundreds to tell a cost from luck.
   */
  private void sideBySide(String title, Work work) throws Exception {
    warmUp(work);
    System.out.println(Report.name(target) + ": " + title);
    List<Background<Sample>> vendor = new ArrayList<>();
    List<Background<Sample>> lockstep = new ArrayList<>();
    for (int copy = 0; copy < COPIES; copy++) {
      vendor.add(startAlone(Contender.VENDOR, work, copy));
      lockstep.add(startAlone(Contender.LOCKSTEP, work, copy));
    }
    List<Sample> vendors = finished(vendor);
    List<Sample> locksteps = finished(lockstep);
    row(
        title,
        vendors,
        locksteps,
        String.format(Locale.ROOT, "%.2f", rate(locksteps) / rate(vendors)));
  }

  private Background<Sample> startAlone(Contender contender, Work work, int copy) {
    return Background.call(
        () -> {
          try (Database db = open();
              HikariDataSource pool = contender.pool(db, THREADS)) {
            return load(contender, pool, work, copy).run(db, THREADS, STALLED_TIME);
          }
        });
  }

  private static List<Sample> finished(List<Background<Sample>> runs) throws Exception {
    List<Sample> samples = new ArrayList<>();
    for (Background<Sample> run : runs) {
      samples.add(run.join(STALLED_TIME.multipliedBy(2)));
    }
    return samples;
  }

  private static double rate(List<Sample> samples) {
    return samples.stream().mapToDouble(Sample::commitsPerSecond).sum();
  }

  /** Has the JVM compile both contenders' code, in a database whose lessons are thrown away. */
  private void warmUp(Work work) throws Exception {
    Traffic.setPausing(false);
    try (Database db = Database.create(target)) {
      for (Contender contender : List.of(Contender.VENDOR, Contender.LOCKSTEP)) {
        try (HikariDataSource pool = contender.pool(db, THREADS)) {
          load(contender, pool, work, 0)
              .run(db, THREADS, contender == Contender.VENDOR ? TIME : WARM_UP);
        }
      }
    } finally {
      Traffic.setPausing(true);
    }
  }

  private Database open() throws SQLException {
    Database db = Database.create(target);
    db.useServerDeadlockTimeout();
    return db;
  }

  private void compare(String title, Database db, Rounds.Measure<Sample> measure) throws Exception {
    Rounds<Sample> rounds =
        new Rounds<>(
            title,
            db,
            List.of(Contender.VENDOR, Contender.LOCKSTEP),
            2 * THREADS,
            0,
            target.isInnoDb() ? INNODB_ROUNDS : ROUNDS,
            measure);
    row(
        title,
        rounds.of(Contender.VENDOR),
        rounds.of(Contender.LOCKSTEP),
        rounds.ratio(Contender.LOCKSTEP, Contender.VENDOR, Sample::commitsPerSecond).medianOnly(2));
  }

  private void row(String title, List<Sample> vendor, List<Sample> lockstep, String ratio) {
    report.row(
        TITLE,
        HEADER,
        title,
        Report.name(target),
        Spread.of(vendor, Sample::commitsPerSecond).medianOnly(0),
        failures(vendor),
        failures(lockstep),
        ratio);
  }

  private static String failures(List<Sample> samples) {
    int failed = samples.stream().mapToInt(Sample::failed).sum();
    return String.format(
        Locale.ROOT,
        "%,d of %,d",
        failed,
        failed + samples.stream().mapToInt(Sample::committed).sum());
  }

  private static Load load(Contender contender, DataSource pool, Work work, int round) {
    return new Load(contender, pool, work, round * 100_000);
  }

  private static Sample duringStorm(Database db, Contender contender, DataSource pool, int round)
      throws Exception {
    TrafficTables.create(db, 1_000);
    Background<Sample> storm =
        Background.call(
            () ->
                load(contender, pool, unchecked(Traffic.STORM::run), round).run(db, THREADS, TIME));
    Work other =
        unchecked(
            (connection, number) -> {
              for (long id : ownRows(number)) {
                Sql.update(connection, "UPDATE item SET writer = ? WHERE id = ?", number, id);
                Traffic.pause(2);
              }
            });
    Sample sample = load(contender, pool, other, round).run(db, THREADS, TIME);
    storm.join(Duration.ofMinutes(2));
    return sample;
  }

  private static Sample afterStorm(Database db, Contender contender, DataSource pool, int round)
      throws Exception {
    TrafficTables.create(db, 1_000);
    load(contender, pool, unchecked(Traffic.STORM::run), round)
        .run(db, THREADS, Duration.ofSeconds(1));
    Work calm = unchecked((connection, number) -> Traffic.lockEach(connection, ownRows(number), 3));
    load(contender, pool, calm, round).run(db, THREADS, Duration.ofSeconds(2));
    return load(contender, pool, calm, round).run(db, THREADS, Duration.ofSeconds(1));
  }

  /** Three rows that the storm never has, and that no transaction near this one has. */
  private static List<Long> ownRows(int number) {
    long first = 100 + 3L * (number % 300);
    return List.of(first, first + 1, first + 2);
  }

  /** For loads that share their tables, whose rows the tests check. */
  private static Work unchecked(Transactions.Statements statements) {
    return new JdbcWork() {
      @Override
      public void reset(Database db) {}

      @Override
      public void run(Connection connection, int number, boolean sortByHand) throws SQLException {
        statements.run(connection, number);
      }

      @Override
      public void check(Database db, BitSet committed) {}
    };
  }

  private static Work work(Traffic traffic) {
    return new JdbcWork() {
      @Override
      public void reset(Database db) throws SQLException {
        traffic.createTables(db);
      }

      @Override
      public void run(Connection connection, int number, boolean sortByHand) throws SQLException {
        traffic.run(connection, number);
      }

      @Override
      public void check(Database db, BitSet committed) throws SQLException {
        traffic.check(db, committed.stream().boxed().toList());
      }
    };
  }

  private static Work work(Framework framework, Traffic traffic) {
    return new Work() {
      @Override
      public void reset(Database db) throws SQLException {
        traffic.createTables(db);
      }

      @Override
      public Transactions open(DataSource pool, boolean sortByHand) throws Exception {
        return framework.open(pool, traffic);
      }

      @Override
      public void check(Database db, BitSet committed) throws SQLException {
        Framework.check(db, traffic, committed.stream().boxed().collect(Collectors.toSet()));
      }
    };
  }
}
