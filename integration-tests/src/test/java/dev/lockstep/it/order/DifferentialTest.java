package dev.lockstep.it.order;

import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import dev.lockstep.it.support.Target;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Random writes to random tables give the same counts, keys, exception and rows through Lockstep as
 * through the vendor's driver. {@code -Dorder.seeds} sets the number of tables for each mode.
 */
class DifferentialTest {
  private static final int SEEDS = Integer.getInteger("order.seeds", 5);
  private static final int CASES_PER_TABLE = 10;
  private static final String JOINS = "allowMultiQueries=true";
  private static final String BULK = "useBulkStmts=true";
  private static final String MERGES = "reWriteBatchedInserts=true";

  private int cases;
  private int sorted;
  private int collapsed;
  private int lockedAhead;
  private int failed;
  private int fused;
  private int undone;
  private boolean tidy;

  @DatabaseTest(except = DM8)
  void nothingDiffersInAnyDriverMode(Database db) throws SQLException {
    RandomTable.prepare(db);
    List<String> modes = modes(db.target());
    for (int mode = 0; mode < modes.size(); mode++) {
      compare(db, db, modes.get(mode), 1_000_000L * mode, db.target() == H2 ? 4 * SEEDS : SEEDS);
    }
    assertThat(sorted).as("sorted, of %d", cases).isGreaterThan(cases / 5);
    assertThat(collapsed).as("collapsed, of %d", cases).isGreaterThan(cases / 20);
    assertThat(lockedAhead).as("locked ahead, of %d", cases).isGreaterThan(cases / 10);
    assertThat(failed).as("failed, of %d", cases).isBetween(cases / 10, cases / 2);
  }

  /** On MySQL this account cannot see triggers, and on InnoDB not the foreign keys to a table. */
  @DatabaseTest(except = {H2, DM8})
  void nothingDiffersInBatchesThatAnAccountWithOnlyDmlPrivilegesFuses(Database db)
      throws SQLException {
    Database user = db.withDmlAccount();
    RandomTable.prepare(db);
    tidy = true;
    List<String> modes =
        db.target().isInnoDb()
            ? List.of("", "useServerPrepStmts=true", "rewriteBatchedStatements=true")
            : List.of("", "prepareThreshold=1");
    for (int mode = 0; mode < modes.size(); mode++) {
      compare(db, user, modes.get(mode), 1_000_000L * mode, 2 * SEEDS);
    }
    assertThat(fused).as("fused, of %d", cases).isGreaterThan(cases / 8);
    assertThat(undone).as("undone, of %d", cases).isGreaterThan(cases / 40);
  }

  private static List<String> modes(Target target) {
    return switch (target) {
      case MARIADB_CJ, MYSQL ->
          List.of(
              "",
              "continueBatchOnError=false",
              "rewriteBatchedStatements=true",
              "useServerPrepStmts=true",
              "useAffectedRows=true",
              JOINS);
      case MARIADB ->
          List.of(
              "",
              "useServerPrepStmts=true",
              BULK,
              "rewriteBatchedStatements=true",
              "disablePipeline=true",
              "useAffectedRows=true",
              JOINS);
      case POSTGRESQL ->
          List.of(
              "",
              MERGES,
              "autosave=always",
              "autosave=always&cleanupSavepoints=true",
              "autosave=conservative");
      default -> List.of("");
    };
  }

  private void compare(Database db, Database user, String mode, long firstSeed, int seeds)
      throws SQLException {
    Database inMode = mode.isEmpty() ? user : user.withOptions(mode.split("&"));
    Connection admin = db.vendor();
    Connection vendor = inMode.vendor();
    Wire byDefault = new Wire(inMode, true);
    Wire collapsing = new Wire(inMode, true, "collapse=true");
    int orderedBefore = sorted;
    for (long seed = firstSeed; seed < firstSeed + seeds; seed++) {
      Random random = new Random(new Random(seed).nextLong());
      RandomTable table = new RandomTable("t" + seed, db.target(), random);
      Sql.run(admin, table.ddl().toArray(String[]::new));
      Wire wire = seed % 5 == 1 ? collapsing : byDefault;
      if (db.target().isInnoDb()) {
        // Only under READ COMMITTED can MySQL sort a batch that follows other work.
        int isolation =
            seed % 2 == 0
                ? Connection.TRANSACTION_READ_COMMITTED
                : Connection.TRANSACTION_REPEATABLE_READ;
        vendor.setTransactionIsolation(isolation);
        wire.connection.setTransactionIsolation(isolation);
      }
      List<String> ddl = new ArrayList<>(table.ddl());
      int changedAt = random.nextBoolean() ? CASES_PER_TABLE / 2 + random.nextInt(3) : -1;
      for (int i = 0; i < CASES_PER_TABLE; i++) {
        if (i == changedAt) {
          // Lockstep has read the table by now, and sees nothing of this connection.
          List<String> change = table.change(random);
          table.reset(admin);
          Sql.run(admin, change.toArray(String[]::new));
          ddl.addAll(change);
        }
        RandomWrites writes =
            new RandomWrites(
                table,
                random,
                !db.target().isInnoDb() || mode.equals(JOINS),
                wire == byDefault,
                tidy);
        table.reset(admin);
        RandomWrites.Outcome expected = writes.run(vendor);
        List<String> expectedRows = table.rows(admin);
        table.reset(admin);
        wire.clear();
        RandomWrites.Outcome actual = writes.run(wire.connection);

        String story = "mode '%s', seed %d, case %d%n%s%n%s".formatted(mode, seed, i, ddl, writes);
        assertThat(actual.failure()).as(story).isEqualTo(expected.failure());
        assertThat(table.rows(admin)).as(story).isEqualTo(expectedRows);
        assertThat(actual.keys()).as(story).isEqualTo(expected.keys());
        if (mode.equals(MERGES) && writes.upserts() && wire.sorted()) {
          assertMergedCounts(actual.counts(), expected.counts(), writes.conditional(), story);
        } else if (db.target() == MARIADB
            && ((mode.equals(BULK) && writes.upserts()) || writes.insertsIfAbsent())
            && wire.sorted()) {
          assertBulkCounts(actual.counts(), expected.counts(), story);
        } else {
          assertThat(actual.counts()).as(story).isEqualTo(expected.counts());
        }
        cases++;
        fused += wire.fused() ? 1 : 0;
        undone += wire.fused() || wire.fusedTexts().isEmpty() ? 0 : 1;
        sorted += wire.sorted() ? 1 : 0;
        collapsed += wire.shortened() && !writes.upserts() ? 1 : 0;
        lockedAhead += wire.locks().isEmpty() ? 0 : 1;
        failed += expected.failure().isEmpty() ? 0 : 1;
      }
      table.drop(admin);
    }
    assertThat(sorted).as("sorted in mode '%s'", mode).isGreaterThan(orderedBefore);
  }

  /**
   * MariaDB's driver starts a new command where a Java type changes, and hides counts by command.
   */
  private static void assertBulkCounts(List<Long> actual, List<Long> expected, String story) {
    assertThat(actual).as(story).hasSameSizeAs(expected);
    long hidden = Statement.SUCCESS_NO_INFO;
    for (int i = 0; i < expected.size(); i++) {
      assertThat(actual.get(i))
          .as(story)
          .isIn(
              expected.get(i) == hidden
                  ? List.of(hidden, 0L, 1L)
                  : List.of(hidden, expected.get(i)));
    }
  }

  /** pgjdbc gives one count for each statement that it makes, and sorting regroups the entries. */
  private static void assertMergedCounts(
      List<Long> actual, List<Long> expected, boolean conditional, String story) {
    assertThat(actual).as(story).hasSameSizeAs(expected);
    long hidden = Statement.SUCCESS_NO_INFO;
    for (int i = 0; i < expected.size(); i++) {
      if (expected.get(i) == hidden) {
        assertThat(actual.get(i)).as(story).isIn(hidden, 1L, conditional ? 0L : 1L);
      } else if (expected.get(i) == 0 && conditional) {
        assertThat(actual.get(i)).as(story).isIn(hidden, 0L);
      } else {
        assertThat(actual.get(i)).as(story).isEqualTo(expected.get(i));
      }
    }
  }
}
