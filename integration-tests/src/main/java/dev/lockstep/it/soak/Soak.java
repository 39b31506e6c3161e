package dev.lockstep.it.soak;

import dev.lockstep.it.support.Await;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.GeneratedKeys;
import dev.lockstep.it.support.Jvm;
import dev.lockstep.it.support.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Runs two workers against each server, breaks things meanwhile, and audits the result. */
public final class Soak {
  private static final int WORKERS = 2;
  private static final long JOBS_PER_WORKER = 1_000_000_000L;
  private static final long KILL_EVERY_MILLIS = 500;

  /** Each transaction holds at most its tables' gates and its parents' turns. */
  private static final int LOCKS_IN_FLIGHT = WORKERS * Worker.THREADS * 8;

  private final Database db;
  private final Path directory;
  private final Duration time;
  private final Audit audit = new Audit();

  private Soak(Database db, Path directory, Duration time) {
    this.db = db;
    this.directory = directory;
    this.time = time;
  }

  /** Takes a directory for the workers' files. The property {@code soak.seconds} is the length. */
  public static void main(String[] arguments) throws Exception {
    Duration time = Duration.ofSeconds(Long.getLong("soak.seconds", 120));
    List<String> faults = new ArrayList<>();
    int soaked = 0;
    for (Target target : List.of(Target.MARIADB_CJ, Target.MARIADB, Target.POSTGRESQL)) {
      if (target.isAvailable()) {
        System.out.println(target + ", " + time.toSeconds() + " s");
        try (Database db = Database.create(target)) {
          Path directory =
              Files.createTempDirectory(Files.createDirectories(Path.of(arguments[0])), "soak");
          new Soak(db, directory, time).run().forEach(fault -> faults.add(target + ": " + fault));
        }
        soaked++;
      }
    }
    if (!faults.isEmpty() || soaked == 0) {
      throw new AssertionError(
          soaked == 0 ? "There is no server to soak" : String.join("\n", faults));
    }
    System.out.println("The soak held.");
  }

  private List<String> run() throws Exception {
    createTables();
    List<Process> workers = new ArrayList<>();
    try {
      for (int worker = 0; worker < WORKERS; worker++) {
        workers.add(start(worker));
      }
      breakThings();
      for (int worker = 0; worker < WORKERS; worker++) {
        Path done = Path.of(file(worker) + ".done");
        Process process = workers.get(worker);
        Await.until(
            "a worker to finish",
            Worker.HUNG.plusSeconds(30),
            () -> Files.exists(done) || !process.isAlive());
        audit.require(Files.exists(done), "a worker died or hung; see " + directory);
        audit.read(file(worker));
      }
      audit.require(db.advisoryLocks().isEmpty(), "an advisory lock outlived its transaction");
      audit.checkRows(db);
      return audit.faults();
    } finally {
      workers.forEach(Process::destroyForcibly);
    }
  }

  private void breakThings() throws InterruptedException, IOException, SQLException {
    Random random = new Random(1);
    long start = System.nanoTime();
    boolean restarted = !db.server().canRestart();
    int kills = 0;
    int mostLocks = 0;
    while (System.nanoTime() - start < time.toNanos()) {
      Thread.sleep(KILL_EVERY_MILLIS);
      mostLocks = Math.max(mostLocks, db.advisoryLocks().size());
      if (!restarted && System.nanoTime() - start > time.toNanos() / 2) {
        db.server().restart();
        restarted = true;
      }
      List<Long> sessions = db.sessions();
      if (!sessions.isEmpty() && kill(sessions.get(random.nextInt(sessions.size())))) {
        kills++;
      }
    }
    System.out.println(
        "  "
            + kills
            + " connections killed, "
            + (db.server().canRestart() ? "one" : "no")
            + " restart, at most "
            + mostLocks
            + " advisory locks at once");
    audit.require(mostLocks <= LOCKS_IN_FLIGHT, "advisory locks piled up");
  }

  private boolean kill(long session) {
    try {
      db.kill(session);
      return true;
    } catch (SQLException goneAlready) {
      return false;
    }
  }

  private Process start(int worker) throws IOException {
    Database configured =
        db.withSettings(
            "table.gated.gate=soak",
            "table.child.parent=parent(parent_id)",
            "table.plain.resolve-keys=true");
    if (db.target().isInnoDb()) {
      configured = configured.withOptions("allowMultiQueries=true");
    }
    // The second worker uses the mode in which its driver merges entries.
    if (worker == 1) {
      configured =
          configured.withOptions(
              db.target() == Target.POSTGRESQL
                  ? "reWriteBatchedInserts=true"
                  : db.target().usesConnectorJ()
                      ? "rewriteBatchedStatements=true"
                      : "useBulkStmts=true");
    }
    ProcessBuilder builder =
        Jvm.of(
            List.of("-Xmx256m"),
            Worker.class,
            configured.lockstepUrl(),
            file(worker).toString(),
            String.valueOf(worker * JOBS_PER_WORKER),
            String.valueOf(time.toSeconds()));
    builder.environment().put("SOAK_USER", db.user());
    builder.environment().put("SOAK_PASSWORD", db.password());
    return builder.redirectOutput(directory.resolve(worker + ".log").toFile()).start();
  }

  private Path file(int worker) {
    return directory.resolve(worker + ".jobs");
  }

  private void createTables() throws SQLException {
    db.run(
        "CREATE TABLE ledger (job BIGINT PRIMARY KEY, ticket BIGINT)",
        "CREATE TABLE ticket (id " + GeneratedKeys.column(db) + ", job BIGINT)",
        "CREATE TABLE sink (job BIGINT, id INT, n INT, PRIMARY KEY (job, id))",
        "CREATE TABLE parent (id INT PRIMARY KEY)",
        // Every third parent has no row.
        IntStream.range(0, Job.ROWS / Job.ROWS_PER_PARENT)
            .filter(id -> id % 3 != 0)
            .mapToObj(id -> "(" + id + ")")
            .collect(Collectors.joining(", ", "INSERT INTO parent VALUES ", "")));
    String rows =
        IntStream.range(0, Job.ROWS)
            .mapToObj(id -> "(%d, %d, %d, 0)".formatted(id, id, id / Job.ROWS_PER_PARENT))
            .collect(Collectors.joining(", "));
    for (String table : Job.TABLES) {
      db.run(
          "CREATE TABLE "
              + table
              + " (id INT PRIMARY KEY, code INT UNIQUE, parent_id INT, n BIGINT)",
          "INSERT INTO " + table + " VALUES " + rows);
    }
  }
}
