package dev.lockstep.it.order;

import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Deadlocks;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;

/**
 * Eight threads write 100 of 2,000 rows in random order: the vendor deadlocks, and Order does not.
 */
class ContentionTest {
  private static final int THREADS = 8;
  private static final int ROWS = 2000;
  private static final int WRITES = 100;
  private static final int ROUNDS = 4;

  /** The vendor's run ends at its first deadlock, long before this. */
  private static final int VENDOR_ROUNDS = 500;

  /** Adds one to each of these rows. */
  @FunctionalInterface
  private interface Job {
    void run(Connection connection, int[] ids) throws SQLException;
  }

  @DatabaseTest(except = DM8)
  void theMainJob(Database db) throws Exception {
    Items.create(db, ROWS);
    Job job = (app, ids) -> Sql.batch(app, Items.ADD, Items.ones(ids));
    compare(db, false, job);

    assertThat(deadlocks(db, true, false, job, new AtomicIntegerArray(ROWS + 1))).isPositive();
  }

  @DatabaseTest(except = DM8)
  void sortedAndLockedAheadSideBySide(Database db) throws Exception {
    Items.create(db, ROWS);
    compare(
        db,
        false,
        (app, ids) ->
            Sql.batch(app, ids[0] % 2 == 0 ? Items.ADD : Items.ADD_UNSORTABLE, Items.ones(ids)));
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL, POSTGRESQL})
  void upsertsOfPartlyAbsentRows(Database db) throws Exception {
    Items.createPlain(db, "item", ROWS / 2);
    compare(db, false, (app, ids) -> Sql.batch(app, Items.upsert(db, "item"), Items.ones(ids)));
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL, POSTGRESQL})
  void upsertsBesideUpdates(Database db) throws Exception {
    Items.createPlain(db, "item", ROWS);
    compare(
        db,
        false,
        (app, ids) ->
            Sql.batch(
                app, ids[0] % 2 == 0 ? Items.ADD : Items.upsert(db, "item"), Items.ones(ids)));
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL, POSTGRESQL})
  void upsertsByTextKey(Database db) throws Exception {
    db.run("CREATE TABLE item (id VARCHAR(9) PRIMARY KEY, n INT)");
    compare(
        db,
        false,
        (app, ids) ->
            Sql.batch(
                app,
                Items.upsert(db, "item"),
                Arrays.stream(ids).mapToObj(id -> List.of(1, String.valueOf(id))).toList()));
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL, POSTGRESQL})
  void pendingBatches(Database db) throws Exception {
    Items.create(db, ROWS);
    compare(
        db,
        false,
        (app, ids) ->
            inPendingBatches(
                app, ids, List.of(Items.ADD, "UPDATE item SET n = ? + n WHERE id = ?")));
  }

  @DatabaseTest(POSTGRESQL)
  void pendingBatchesOfUpserts(Database db) throws Exception {
    Items.createPlain(db, "item", ROWS);
    compare(
        db,
        false,
        (app, ids) -> inPendingBatches(app, ids, List.of(Items.upsert(db, "item"), Items.ADD)));
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL, POSTGRESQL})
  void joinedText(Database db) throws Exception {
    Items.create(db, ROWS);
    compare(Items.joining(db), false, ContentionTest::joined);
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL, POSTGRESQL})
  void literalKeys(Database db) throws Exception {
    Items.create(db, ROWS);
    compare(db, false, ContentionTest::literals);
  }

  /** MariaDB commits UPDATEs one by one in every driver mode, bulk too, and so cannot deadlock. */
  @DatabaseTest(POSTGRESQL)
  void updatesInAutocommit(Database db) throws Exception {
    Items.create(db, ROWS);
    compare(db, true, (app, ids) -> Sql.batch(app, Items.ADD, Items.ones(ids)));
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL, POSTGRESQL})
  void mergedUpsertsInAutocommit(Database db) throws Exception {
    Items.createPlain(db, "item", ROWS / 2);
    String option =
        db.target() == POSTGRESQL ? "reWriteBatchedInserts=true" : "rewriteBatchedStatements=true";
    compare(
        db.withOptions(option),
        true,
        (app, ids) -> Sql.batch(app, Items.upsert(db, "item"), Items.ones(ids)));
  }

  @DatabaseTest(POSTGRESQL)
  void textsInAutocommit(Database db) throws Exception {
    Items.create(db, ROWS);
    compare(
        db,
        true,
        (app, ids) ->
            (ids[0] % 2 == 0 ? (Job) ContentionTest::joined : (Job) ContentionTest::literals)
                .run(app, ids));
  }

  private static void joined(Connection app, int[] ids) throws SQLException {
    Sql.update(
        app,
        "UPDATE item SET n = n + 1 WHERE id = ?;".repeat(ids.length),
        Arrays.stream(ids).boxed().toArray());
  }

  private static void literals(Connection app, int[] ids) throws SQLException {
    try (Statement statement = app.createStatement()) {
      for (int id : ids) {
        statement.addBatch("update item set n = n + 1 where item.id = " + id);
      }
      statement.executeBatch();
    }
  }

  private static void inPendingBatches(Connection app, int[] ids, List<String> texts)
      throws SQLException {
    List<PreparedStatement> statements = new ArrayList<>();
    try {
      for (int i = 0; i < ids.length; i++) {
        if (i % 7 == 0) {
          statements.add(app.prepareStatement(texts.get(statements.size() % texts.size())));
        }
        BatchExecution.add(statements.get(statements.size() - 1), 1, ids[i]);
      }
      BatchExecution.flush(statements);
    } finally {
      for (PreparedStatement statement : statements) {
        statement.close();
      }
    }
  }

  private static void compare(Database db, boolean autoCommit, Job job) throws Exception {
    AtomicIntegerArray added = new AtomicIntegerArray(ROWS + 1);
    assertThat(deadlocks(db, false, autoCommit, job, added))
        .as("deadlocks through Lockstep")
        .isZero();
    List<String> expected =
        IntStream.rangeClosed(1, ROWS)
            .filter(id -> added.get(id) > 0)
            .mapToObj(id -> id + "|" + added.get(id))
            .sorted()
            .toList();
    assertThat(db.strings("SELECT id, n FROM item WHERE n > 0").stream().sorted().toList())
        .isEqualTo(expected);
    assertThat(db.number("SELECT SUM(n) FROM item")).isEqualTo(THREADS * ROUNDS * WRITES);

    int[] ids = IntStream.rangeClosed(1, ROWS).filter(id -> added.get(id) > 0).limit(16).toArray();
    assertThat(meetInTheMiddle(db, true, autoCommit, job, ids)).as("the vendor deadlocks").isTrue();
    assertThat(meetInTheMiddle(db, false, autoCommit, job, ids)).as("Lockstep deadlocks").isFalse();
  }

  /**
   * Lets two runs in opposite orders both get as far as a held row. Returns whether one deadlocks.
   */
  private static boolean meetInTheMiddle(
      Database db, boolean vendor, boolean autoCommit, Job job, int[] ids) throws Exception {
    Connection holder = db.vendorTransaction();
    Sql.run(holder, "UPDATE item SET n = n WHERE id = '" + ids[ids.length / 2] + "'");
    List<Background<Boolean>> runs = new ArrayList<>();
    for (int[] order :
        List.of(ids, IntStream.range(0, ids.length).map(i -> ids[ids.length - 1 - i]).toArray())) {
      Connection app = vendor ? db.vendor() : Items.orderAlone(db).lockstep();
      runs.add(
          Background.call(
              () -> {
                try (app) {
                  return !commits(app, autoCommit, job, order);
                }
              }));
    }
    db.awaitBlocked(2);
    holder.commit();
    boolean first = runs.get(0).join();
    return runs.get(1).join() || first;
  }

  /** Returns false for a deadlock. */
  private static boolean commits(Connection app, boolean autoCommit, Job job, int[] ids)
      throws SQLException {
    app.setAutoCommit(autoCommit);
    try {
      job.run(app, ids);
      if (!autoCommit) {
        app.commit();
      }
      return true;
    } catch (SQLException e) {
      if (!Deadlocks.isDeadlock(e)) {
        throw e;
      }
      return false;
    }
  }

  private static int deadlocks(
      Database db, boolean vendor, boolean autoCommit, Job job, AtomicIntegerArray added)
      throws Exception {
    AtomicInteger deadlocks = new AtomicInteger();
    List<Connection> connections = new ArrayList<>();
    for (int i = 0; i < THREADS; i++) {
      connections.add(vendor ? db.vendor() : Items.orderAlone(db).lockstep());
    }
    Background.inParallel(
        THREADS,
        Duration.ofMinutes(2),
        thread -> {
          Random random = new Random(thread);
          Connection app = connections.get(thread);
          for (int round = 0;
              round < (vendor ? VENDOR_ROUNDS : ROUNDS) && deadlocks.get() == 0;
              round++) {
            int[] ids = random.ints(1, ROWS + 1).distinct().limit(WRITES).toArray();
            if (commits(app, autoCommit, job, ids)) {
              Arrays.stream(ids).forEach(added::incrementAndGet);
            } else {
              deadlocks.incrementAndGet();
            }
          }
          app.close();
        });
    return deadlocks.get();
  }
}
