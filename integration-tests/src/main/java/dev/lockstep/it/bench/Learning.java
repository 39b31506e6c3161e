package dev.lockstep.it.bench;

import com.zaxxer.hikari.HikariDataSource;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.Sql;
import dev.lockstep.it.support.Target;
import dev.lockstep.it.traffic.CalmTraffic;
import dev.lockstep.it.traffic.Framework;
import dev.lockstep.it.traffic.HiddenKeys;
import dev.lockstep.it.traffic.Hosts;
import dev.lockstep.it.traffic.Scenario;
import dev.lockstep.it.traffic.Traffic;
import dev.lockstep.it.traffic.TrafficTables;
import dev.lockstep.it.traffic.Transactions;
import java.sql.SQLException;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.sql.DataSource;

/** Traffic that Lockstep has to learn from, beside the vendor's driver. */
final class Learning {
  private static final int THREADS = 8;
  private static final int ROUNDS = 5;

  /** For programs so large that the JVM compiles them for most of a minute. */
  private static final int WARM_UPS = 18;

  /**
   * The warm-up rounds before the last so many have two threads, since eight would starve the
   * compiler.
   */
  private static final int FULL_WARM_UPS = 4;

  private static final Duration ROUND = Duration.ofSeconds(2);
  private static final Duration SIDE_BY_SIDE =
      Duration.ofSeconds(Integer.getInteger("bench.seconds", 10));

  /** How long after a deadlock a rule may still be on trial. */
  private static final Duration TRIAL = Duration.ofSeconds(2);

  private static final List<String> HEADER =
      List.of(
          "Traffic",
          "Database",
          "Vendor, commits/s",
          "Vendor, failed",
          "Lockstep, failed",
          "Ratio",
          "Vendor, slowest ms",
          "Lockstep, slowest ms");

  /** What one contender does in a database of its own. */
  @FunctionalInterface
  private interface Run {
    Sample in(Database db, Contender contender, DataSource pool) throws Exception;
  }

  private final Report report;
  private final Target target;
  private final Pattern wanted = Pattern.compile(System.getProperty("bench.rows", ""));

  Learning(Report report, Target target) {
    this.report = report;
    this.target = target;
  }

  void run() throws Exception {
    warmUp();
    for (Scenario scenario :
        Stream.concat(Stream.<Scenario>of(Traffic.values()), Stream.of(HiddenKeys.values()))
            .toList()) {
      sideBySide(
          scenario.title(),
          scenario.threads(),
          (db, contender, pool) ->
              load(contender, pool, work(scenario), 0).run(db, scenario.threads(), SIDE_BY_SIDE));
    }
    for (CalmTraffic calm : CalmTraffic.values()) {
      if (calm.canBeCrossed()) {
        sideBySide(
            calm.title(),
            calm.threads(),
            (db, contender, pool) -> afterOneDeadlock(calm, db, contender, pool));
      } else {
        inTurn(calm.title(), calm.threads(), 0, work(calm));
      }
    }
    sideBySide("Other code, during a storm", THREADS, Learning::duringStorm);
    sideBySide(
        "The storm's code, 2 s after its rows stop overlapping", THREADS, Learning::afterStorm);
    sideBySide("A storm that begins after 5 s of calm", THREADS, Learning::afterCalm);
    String title = "Checkout in three processes";
    if (wanted.matcher(title).find()) {
      Sample vendor = onThreeHosts(Database::vendorUrl);
      row(title, vendor, onThreeHosts(Database::lockstepUrl));
      row(
          title + ", with prevent=true",
          vendor,
          onThreeHosts(db -> db.withSettings("prevent=true").lockstepUrl()));
    }
  }

  /** Each host first runs alone, so that it knows its code path and has met no deadlock. */
  private Sample onThreeHosts(Function<Database, String> url) throws Exception {
    Traffic traffic = Traffic.CHECKOUT;
    try (Database db = open()) {
      traffic.createTables(db);
      try (Hosts hosts = new Hosts(3, url.apply(db), db, Traffic.OnHost.class, traffic.name())) {
        for (int host = 0; host < 3; host++) {
          hosts.runOn(host, 1, 0, 20);
        }
        long start = System.nanoTime();
        List<Hosts.Tally> tallies = hosts.runOnAll(3, 100, 300 * (int) SIDE_BY_SIDE.toSeconds());
        int committed = tallies.stream().mapToInt(tally -> tally.committed().size()).sum();
        int failed = tallies.stream().mapToInt(tally -> tally.lost().size()).sum();
        System.out.println(
            Report.name(target)
                + ": the hosts lost "
                + tallies.stream().map(tally -> tally.lost().size()).toList());
        return new Sample(
            committed * 1e9 / (double) (System.nanoTime() - start),
            committed,
            failed,
            Double.NaN,
            Double.NaN);
      }
    }
  }

  void runFrameworks() throws Exception {
    for (Framework framework : Framework.values()) {
      for (Traffic traffic : Framework.traffic(target)) {
        Scenario scenario = framework.sending(traffic);
        inTurn(scenario.title(), THREADS, 0, work(scenario));
      }
    }
    inTurn(
        "Operaton: complete three tasks while their instance is deleted",
        THREADS,
        WARM_UPS,
        new OperatonWork());
    inTurn(
        "Spring Integration: add to a message group, and poll it",
        THREADS,
        WARM_UPS,
        new MessageStoreWork());
  }

  /** Has the JVM compile both contenders' code, in a database whose rules are thrown away. */
  private void warmUp() throws Exception {
    Traffic.setPausing(false);
    try (Database db = Database.create(target)) {
      for (Contender contender : List.of(Contender.VENDOR, Contender.LOCKSTEP)) {
        try (HikariDataSource pool = contender.pool(db, THREADS)) {
          load(contender, pool, work(Traffic.CHECKOUT), 0)
              .run(db, THREADS, contender == Contender.VENDOR ? ROUND : SIDE_BY_SIDE);
        }
      }
    } finally {
      Traffic.setPausing(true);
    }
  }

  /** For traffic that mostly waits: both run at once, so that the machine is the same for both. */
  private void sideBySide(String title, int threads, Run run) throws Exception {
    if (!wanted.matcher(title).find()) {
      return;
    }
    System.out.println(Report.name(target) + ": " + title);
    Background<Sample> other = Background.call(() -> alone(Contender.VENDOR, threads, run));
    Sample lockstep = alone(Contender.LOCKSTEP, threads, run);
    row(title, other.join(Duration.ofMinutes(5)), lockstep);
  }

  private Sample alone(Contender contender, int threads, Run run) throws Exception {
    try (Database db = open();
        HikariDataSource pool = contender.pool(db, 2 * threads)) {
      return run.in(db, contender, pool);
    }
  }

  /** For traffic that keeps the cores busy. */
  private void inTurn(String title, int threads, int warmUps, Work work) throws Exception {
    if (!wanted.matcher(title).find()) {
      return;
    }
    try (Database db = open()) {
      Rounds<Sample> rounds =
          new Rounds<>(
              title,
              db,
              List.of(Contender.VENDOR, Contender.LOCKSTEP),
              2 * threads,
              warmUps,
              ROUNDS,
              (contender, pool, round) ->
                  load(contender, pool, work, round)
                      .run(db, round < warmUps - FULL_WARM_UPS ? 2 : threads, ROUND));
      row(
          title,
          rounds.of(Contender.VENDOR),
          rounds.of(Contender.LOCKSTEP),
          rounds
              .ratio(Contender.LOCKSTEP, Contender.VENDOR, Sample::commitsPerSecond)
              .medianOnly(2));
    }
  }

  private Database open() throws SQLException {
    Database db = Database.create(target);
    db.useServerDeadlockTimeout();
    return db;
  }

  private void row(String title, Sample vendor, Sample lockstep) {
    row(
        title,
        List.of(vendor),
        List.of(lockstep),
        String.format(
            Locale.ROOT, "%.2f", lockstep.commitsPerSecond() / vendor.commitsPerSecond()));
  }

  private void row(String title, List<Sample> vendor, List<Sample> lockstep, String ratio) {
    report.row(
        "Learning from deadlocks",
        HEADER,
        title,
        Report.name(target),
        Spread.of(vendor, Sample::commitsPerSecond).medianOnly(0),
        failures(vendor),
        failures(lockstep),
        ratio,
        slowest(vendor),
        slowest(lockstep));
  }

  private static String slowest(List<Sample> samples) {
    double millis = samples.stream().mapToDouble(Sample::slowestMillis).max().orElseThrow();
    return Double.isNaN(millis) ? "" : String.format(Locale.ROOT, "%,.0f", millis);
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

  private static Sample afterOneDeadlock(
      CalmTraffic calm, Database db, Contender contender, DataSource pool) throws Exception {
    calm.createTables(db);
    try (Transactions app = calm.open(pool)) {
      // The application outlives each of its loads, which would close it.
      Work work = unchecked(same -> app.closing(() -> {}));
      load(contender, pool, work, 0).run(db, calm.threads(), Duration.ofSeconds(1));
      calm.deadlockOnce(db, app);
      load(contender, pool, work, 1).run(db, calm.threads(), TRIAL);
      return load(contender, pool, work, 2).run(db, calm.threads(), SIDE_BY_SIDE.dividedBy(2));
    }
  }

  private static Sample duringStorm(Database db, Contender contender, DataSource pool)
      throws Exception {
    TrafficTables.create(db, 1_000);
    Background<Sample> storm =
        Background.call(
            () ->
                load(contender, pool, unchecked(Traffic.STORM::open), 0)
                    .run(db, THREADS, SIDE_BY_SIDE));
    Transactions.Statements other =
        (connection, number) -> {
          for (long id : ownRows(number)) {
            Sql.update(connection, "UPDATE item SET writer = ? WHERE id = ?", number, id);
            Traffic.pause(2);
          }
        };
    Sample sample =
        load(contender, pool, unchecked(same -> Transactions.of(same, other)), 0)
            .run(db, THREADS, SIDE_BY_SIDE);
    storm.join(Duration.ofMinutes(2));
    return sample;
  }

  private static Sample afterStorm(Database db, Contender contender, DataSource pool)
      throws Exception {
    TrafficTables.create(db, 1_000);
    load(contender, pool, unchecked(Traffic.STORM::open), 0)
        .run(db, THREADS, Duration.ofSeconds(1));
    load(contender, pool, calm(), 0).run(db, THREADS, TRIAL);
    return load(contender, pool, calm(), 0).run(db, THREADS, ROUND);
  }

  private static Sample afterCalm(Database db, Contender contender, DataSource pool)
      throws Exception {
    TrafficTables.create(db, 1_000);
    load(contender, pool, calm(), 0).run(db, THREADS, Duration.ofSeconds(5));
    return load(contender, pool, unchecked(Traffic.STORM::open), 0).run(db, THREADS, SIDE_BY_SIDE);
  }

  /** The storm's code, on rows that do not overlap. */
  private static Work calm() {
    return unchecked(
        pool ->
            Transactions.of(
                pool, (connection, number) -> Traffic.lockEach(connection, ownRows(number), 3)));
  }

  /** Three rows that the storm never has, and that no transaction near this one has. */
  private static List<Long> ownRows(int number) {
    long first = 100 + 3L * (number % 300);
    return List.of(first, first + 1, first + 2);
  }

  /** For loads that share their tables, whose rows the tests check. */
  private static Work unchecked(Function<DataSource, Transactions> app) {
    return new Work() {
      @Override
      public void reset(Database db) {}

      @Override
      public Transactions open(DataSource pool, boolean sortByHand) {
        return app.apply(pool);
      }

      @Override
      public void check(Database db, BitSet committed) {}
    };
  }

  private static Work work(Scenario scenario) {
    return new Work() {
      @Override
      public void reset(Database db) throws SQLException {
        scenario.createTables(db);
      }

      @Override
      public Transactions open(DataSource pool, boolean sortByHand) throws Exception {
        return scenario.open(pool);
      }

      @Override
      public void check(Database db, BitSet committed) throws SQLException {
        scenario.check(db, committed.stream().boxed().toList());
      }
    };
  }
}
