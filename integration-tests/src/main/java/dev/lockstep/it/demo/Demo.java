package dev.lockstep.it.demo;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.lockstep.LockstepDriver;
import java.io.PrintStream;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * Runs each workload through the vendor's URL and through Lockstep's, and prints both outcomes. It
 * uses embedded H2 unless {@code demo.url}, {@code demo.user} and {@code demo.password} name a
 * server. {@code demo.seconds} is the length of each run.
 */
public final class Demo {
  private static final String EMBEDDED = "jdbc:h2:mem:demo;LOCK_TIMEOUT=10000";
  private static final String ROW = "%-18s  %-8s  %9s  %6s  %9s  %s%n";

  /** A warm-up ends after so many transactions, however long a run is. */
  private static final int WARM_UP = 2000;

  private final String vendorUrl;
  private final String user;
  private final String password;
  private final Duration time;
  private final PrintStream out;

  Demo(String url, String user, String password, Duration time, PrintStream out) {
    this.vendorUrl = url.replaceFirst("^" + LockstepDriver.URL_PREFIX, "jdbc:");
    this.user = user;
    this.password = password;
    this.time = time;
    this.out = out;
  }

  public static void main(String[] arguments) throws Exception {
    String url = System.getProperty("demo.url", EMBEDDED);
    String seconds = System.getProperty("demo.seconds", url.equals(EMBEDDED) ? "1" : "5");
    if (!seconds.matches("[1-9]\\d{0,3}")) {
      throw new IllegalArgumentException("demo.seconds must be a whole number from 1 to 9999");
    }
    Demo demo =
        new Demo(
            url,
            System.getProperty("demo.user", ""),
            System.getProperty("demo.password", ""),
            Duration.ofSeconds(Long.parseLong(seconds)),
            System.out);
    CountDownLatch tidied = new CountDownLatch(1);
    Thread main = Thread.currentThread();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(main, tidied)));
    try {
      demo.run();
    } catch (InterruptedException stopped) {
      if (stopped.getSuppressed().length > 0) {
        throw stopped;
      }
      System.out.println("Stopped. The demo's tables have been dropped.");
    } finally {
      tidied.countDown();
    }
  }

  /** On Ctrl-C, keeps the JVM up until the demo has dropped its table. */
  private static void stop(Thread main, CountDownLatch tidied) {
    if (tidied.getCount() == 0) {
      return;
    }
    main.interrupt();
    try {
      if (!tidied.await(1, TimeUnit.MINUTES)) {
        System.err.println("Gave up waiting. A table named lockstep_demo_... may be left.");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  void run() throws Exception {
    try (Connection owner = connect()) {
      DatabaseMetaData server = owner.getMetaData();
      out.printf(
          "%n%s %s, %d threads on HikariCP, %d ms a run after a warm-up. Only the URL differs.%n%n",
          server.getDatabaseProductName(),
          server.getDatabaseProductVersion(),
          Trial.THREADS,
          time.toMillis());
      out.printf(ROW, "workload", "driver", "committed", "failed", "commits/s", "rows correct");
      Summary summary = new Summary();
      for (Workload workload : Workload.values()) {
        // Otherwise so short a run would mostly time the JVM, as it loads and compiles the code.
        trial(owner, lockstepUrl(), workload, WARM_UP);
        Outcome vendor = trial(owner, vendorUrl, workload, Integer.MAX_VALUE);
        print(workload.title(), "vendor", vendor);
        Outcome lockstep = trial(owner, lockstepUrl(), workload, Integer.MAX_VALUE);
        print("", "Lockstep", lockstep);
        summary.add(workload.title(), vendor, lockstep);
      }
      out.println();
      summary.lines().forEach(out::println);
    }
  }

  private String lockstepUrl() {
    return LockstepDriver.URL_PREFIX + vendorUrl.substring("jdbc:".length());
  }

  private Connection connect() throws SQLException {
    if (!vendorUrl.matches("jdbc:(mysql|mariadb|postgresql|h2|dm):.*")) {
      throw new SQLException(
          "demo.url must be a JDBC URL for mysql, mariadb, postgresql, h2 or dm, such as"
              + " jdbc:mysql://localhost/test");
    }
    return user.isEmpty()
        ? DriverManager.getConnection(vendorUrl)
        : DriverManager.getConnection(vendorUrl, user, password);
  }

  /** Each run has its own table, so that what one teaches Lockstep does not help the next. */
  private Outcome trial(Connection owner, String url, Workload workload, int transactions)
      throws Exception {
    // The pool closes first, which ends any transaction that would hold up the DROP.
    try (Counters table = new Counters(owner, workload.tableRows());
        HikariDataSource pool = pool(url)) {
      return Trial.run(pool, table, workload, transactions, time);
    }
  }

  private HikariDataSource pool(String url) {
    HikariConfig config = new HikariConfig();
    config.setJdbcUrl(url);
    if (!user.isEmpty()) {
      config.setUsername(user);
      config.setPassword(password);
    }
    config.setMaximumPoolSize(Trial.THREADS);
    return new HikariDataSource(config);
  }

  private void print(String workload, String driver, Outcome outcome) {
    int others = outcome.failed() - outcome.deadlocked();
    out.printf(
        ROW,
        workload,
        driver,
        outcome.committed(),
        outcome.failed(),
        String.format(Locale.ROOT, "%.1f", outcome.commitsPerSecond()),
        (outcome.rowsCorrect() ? "yes" : "NO")
            + (others == 0 ? "" : "  (" + others + " of the failures were not deadlocks)"));
  }
}
