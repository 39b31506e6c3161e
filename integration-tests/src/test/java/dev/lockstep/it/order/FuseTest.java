package dev.lockstep.it.order;

import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.lockstep.it.support.Await;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Time;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;

/** What is fused, what it locks, and what happens when it falls short. */
class FuseTest {
  private static final String DELETE = "DELETE FROM item WHERE id = ?";

  /** The two ways to send a batch. */
  private enum Form {
    PREPARED,
    TEXTS;

    int[] send(Connection connection, String sql, List<? extends List<?>> entries)
        throws SQLException {
      return this == PREPARED
          ? Sql.batch(connection, sql, entries)
          : Items.batchOfTexts(connection, sql, entries);
    }
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void ordinaryStatementsAreFusedAndLeaveTheVendorsRows(Database db) throws SQLException {
    db.run(
        """
        CREATE TABLE item (id BIGINT PRIMARY KEY, n INT NOT NULL CHECK (n < 500), m INT,
          version INT DEFAULT 0, deleted BIT DEFAULT 0, twice INT AS (2 * n) STORED,
          changed TIMESTAMP(6) DEFAULT '2020-01-01 00:00:00' ON UPDATE CURRENT_TIMESTAMP(6))""",
        "INSERT INTO item (id, n, m) VALUES "
            + Items.join(9, ",", id -> "(%d, %d, 0)".formatted(id, id % 2 * id)));
    Connection vendor = db.vendorTransaction();
    Wire wire = new Wire(db, false);

    List<List<Integer>> entries =
        List.of(List.of(7, 7), List.of(4, 4), List.of(1, 1), List.of(8, 8), List.of(3, 3));
    for (String sql :
        List.of(
            Items.SET,
            Items.ADD,
            "UPDATE item SET m = n, n = n + ?, version = n + m WHERE id = ?",
            "UPDATE item SET n = ?, n = n * 2, m = NULL WHERE (id = ?)",
            "/* a comment */ update item i1_0 set i1_0.n=?,version=version+1 where i1_0.id=? and deleted=0",
            "UPDATE `item` SET `n` = n + 1 WHERE n <= ? AND ? = `item`.`id` AND (m = 0 OR m IS NULL)",
            "DELETE FROM item WHERE m < ? AND id = ? AND deleted = 0",
            "DELETE i FROM item i WHERE i.m <> ? AND i.id = ?",
            "DELETE FROM " + db.name() + ".item WHERE m <> ? AND id = ?")) {
      for (Form form : Form.values()) {
        List<List<String>> seen = new ArrayList<>();
        wire.clear();
        for (Connection connection : List.of(vendor, wire.connection)) {
          assertThat(form.send(connection, sql, entries)).as(sql).containsExactly(1, 1, 1, 1, 1);
          seen.add(
              Sql.strings(
                  connection,
                  "SELECT id, n, m, version, twice, YEAR(changed) > 2020 FROM item ORDER BY id"));
          connection.rollback();
        }
        assertThat(wire.fused()).as("%s", wire.texts()).isTrue();
        assertThat(seen.get(1)).as(sql).isEqualTo(seen.get(0));
      }
    }
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void safeUpdatesRefuseNothing(Database db) throws SQLException {
    Items.createPlain(db, "item", 4);
    Wire wire = new Wire(db, false);
    Sql.run(wire.connection, "SET sql_safe_updates = 1");
    wire.connection.commit();

    assertThat(Sql.batch(wire.connection, Items.ADD, Items.ones(3, 2, 1))).containsOnly(1);
    assertThat(wire.fused()).isTrue();
    assertThat(Sql.batch(wire.connection, DELETE, List.of(List.of(2), List.of(1)))).containsOnly(1);
    assertThat(Sql.strings(wire.connection, "SELECT * FROM item")).containsExactly("3|1", "4|0");
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void aKeyThatComesAgainSeesItsEarlierWrite(Database db) throws SQLException {
    Items.createPlain(db, "item", 9);
    Wire wire = Wire.sortingAfterWork(db);

    assertThat(Sql.batch(wire.connection, Items.ADD, Items.ones(9, 3, 5, 3, 1, 7))).containsOnly(1);
    assertThat(Sql.batch(wire.connection, DELETE, List.of(List.of(8), List.of(2), List.of(8))))
        .containsExactly(1, 1, 0);
    wire.connection.commit();

    assertThat(wire.fused()).isTrue();
    assertThat(db.numbers("SELECT n FROM item ORDER BY id"))
        .containsExactly(1L, 2L, 0L, 1L, 0L, 1L, 1L);
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void itLocksInKeyOrder(Database db) throws Exception {
    LockOrder order = new LockOrder(db);
    List<String> rows = List.of("id = 1", "id = 2", "id = 3");
    Map<String, String> tables =
        Map.of(
            "plain",
            "(id))",
            "descending",
            "(id DESC))",
            "parts",
            "(id)) PARTITION BY HASH (id) PARTITIONS 2");
    Map<Wire, Boolean> fused = new HashMap<>();
    for (String kind : tables.keySet()) {
      for (String sql :
          List.of("UPDATE # SET n = n + ? WHERE id = ?", "DELETE FROM # WHERE n < ? AND id = ?")) {
        for (Form form : Form.values()) {
          String table = kind + sql.charAt(0) + form;
          db.run(
              "CREATE TABLE " + table + " (id INT, n INT, PRIMARY KEY " + tables.get(kind),
              "INSERT INTO " + table + " VALUES (1, 0), (2, 0), (3, 0)");
          Wire wire = new Wire(db, false);
          fused.put(wire, kind.equals("plain"));
          order.add(
              wire,
              table,
              table,
              rows,
              false,
              app -> form.send(app, sql.replace("#", table), Items.ones(3, 2, 1)));
        }
      }
    }
    order.check();
    fused.forEach(
        (wire, expected) -> assertThat(wire.fused()).as("%s", wire.texts()).isEqualTo(expected));
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void itLocksNoOtherRowAndNoGap(Database db) throws SQLException {
    Wire wire = new Wire(db, false);
    Connection other = db.vendorTransaction();
    Sql.run(other, "SET innodb_lock_wait_timeout = 1");
    for (int rows : List.of(3, 4, 40, 1_300)) {
      for (String sql :
          List.of(
              "UPDATE # SET n = 1 WHERE id = ?",
              "DELETE FROM # WHERE id = ?",
              "DELETE FROM #_keys WHERE id = ?")) {
        boolean onlyKeys = sql.contains("_keys");
        String name = "t" + rows + sql.charAt(0);
        String table = name + (onlyKeys ? "_keys" : "");
        db.run(
            "CREATE TABLE "
                + table
                + " (id INT PRIMARY KEY"
                + (onlyKeys ? ")" : ", n INT NOT NULL DEFAULT 0, KEY (n))"),
            "INSERT INTO "
                + table
                + " (id) VALUES "
                + Items.join(rows, ",", id -> "(" + 2 * id + ")"),
            "ANALYZE TABLE " + table);
        List<List<Integer>> allButOne =
            IntStream.iterate(rows, id -> id > 0, id -> id - 1)
                .filter(id -> id != 2)
                .mapToObj(id -> List.of(2 * id))
                .toList();
        for (Form form : Form.values()) {
          wire.clear();
          form.send(wire.connection, sql.replace("#", name), allButOne);

          assertThat(wire.fused()).as(table).isTrue();
          assertThat(db.isLocked(table, "id = 4")).as(table).isFalse();
          assertThat(db.isLocked(table, "id = 6")).as(table).isTrue();
          // Any lookup of the first key of a page locks the gap before it, so only the ends are
          // tried.
          String gaps =
              Items.join(Math.min(rows, 100), ",", id -> "(" + (2 * id - 1) + ")")
                  + ",("
                  + (2 * rows + 1)
                  + ")";
          assertThatCode(() -> Sql.run(other, "INSERT INTO " + table + " (id) VALUES " + gaps))
              .as(table)
              .doesNotThrowAnyException();
          other.rollback();
          wire.connection.rollback();
        }
      }
    }
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void aBatchThatFallsShortIsUndoneAndSoonLeftUnfused(Database db) throws SQLException {
    assertUndoneAndSoonLeftUnfused(db, true);
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void soIsOneOfTexts(Database db) throws SQLException {
    assertUndoneAndSoonLeftUnfused(db, false);
  }

  private static void assertUndoneAndSoonLeftUnfused(Database db, boolean prepared)
      throws SQLException {
    Items.createPlain(db, "item", 4);
    Wire wire = Wire.sortingAfterWork(db);
    for (int i = 0; i < 40; i++) {
      if (i % 2 == 0) {
        Sql.update(wire.connection, Items.ADD, 1, 4);
      }
      List<List<Integer>> entries = Items.ones(3, 9 + i, 1);
      assertThat(
              prepared
                  ? Sql.batch(wire.connection, Items.ADD, entries)
                  : Items.batchOfTexts(wire.connection, Items.ADD, entries))
          .containsExactly(1, 0, 1);
      wire.connection.commit();
    }

    assertThat(db.numbers("SELECT n FROM item ORDER BY id")).containsExactly(40L, 0L, 40L, 20L);
    assertThat(wire.fusedTexts()).hasSizeBetween(2, 5);
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void aWarningOfAnyEntryIsLeftToTheVendor(Database db) throws SQLException {
    db.run(
        "CREATE TABLE item (id INT PRIMARY KEY, n DECIMAL(5, 1))",
        "INSERT INTO item VALUES (1, 0), (2, 0)");
    Wire wire = new Wire(db, false);
    List<String> warnings = new ArrayList<>();
    for (Connection connection :
        List.of(new Wire(db, false, "fuse=false").connection, wire.connection)) {
      try (PreparedStatement update = connection.prepareStatement(Items.SET)) {
        Items.add(update, new BigDecimal("1.25"), 2);
        Items.add(update, BigDecimal.ONE, 1);
        update.executeBatch();
        warnings.add(update.getWarnings() + " " + connection.getWarnings());
      }
      connection.rollback();
    }

    assertThat(wire.fusedTexts()).hasSize(1);
    assertThat(wire.fused()).isFalse();
    assertThat(warnings.get(1)).isEqualTo(warnings.get(0));
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void theWarningsOfAnEarlierExecutionAreGone(Database db) throws SQLException {
    db.run(
        "CREATE TABLE item (id INT PRIMARY KEY, n DECIMAL(5, 1))",
        "INSERT INTO item VALUES (1, 0), (2, 0)");
    Wire wire = new Wire(db, false);
    try (PreparedStatement update = wire.connection.prepareStatement(Items.SET)) {
      update.setBigDecimal(1, new BigDecimal("1.25"));
      update.setInt(2, 1);
      update.executeUpdate();
      assertThat((Object) update.getWarnings()).isNotNull();
      wire.connection.commit();

      Items.add(update, BigDecimal.TEN, 2);
      Items.add(update, BigDecimal.ONE, 1);
      update.executeBatch();

      assertThat(wire.fused()).isTrue();
      assertThat((Object) update.getWarnings()).isNull();
    }
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void aRewrittenBatchCannotStoreANegativeNumberAsUnsigned(Database db) throws SQLException {
    db.run(
        "CREATE TABLE item (id INT PRIMARY KEY, n INT UNSIGNED)",
        "INSERT INTO item VALUES (1, 0), (2, 0), (3, 0), (4, 0)");
    Database rewriting = db.withOptions("useServerPrepStmts=true", "rewriteBatchedStatements=true");
    // Without its repeat, the second would be too short to be rewritten.
    for (int last : List.of(1, 2)) {
      List<List<Integer>> entries =
          List.of(List.of(7, 4), List.of(-1, 3), List.of(7, 2), List.of(7, last));
      List<List<Long>> rows = new ArrayList<>();
      for (Connection connection :
          List.of(rewriting.vendorTransaction(), new Wire(rewriting, false).connection)) {
        assertThatCode(() -> Sql.batch(connection, Items.SET, entries))
            .hasMessageContaining("Out of range");
        rows.add(Sql.numbers(connection, "SELECT n FROM item ORDER BY id"));
        connection.rollback();
      }

      assertThat(rows.get(1)).isEqualTo(rows.get(0));
    }
  }

  /**
   * Not on MySQL, whose answer for one time differs between a statement's first run and the next.
   */
  @DatabaseTest({MARIADB_CJ, MARIADB})
  void aTermThatReadsAValueAsTextFindsTheVendorsRows(Database db) throws SQLException {
    db.run(
        "CREATE TABLE item (id INT PRIMARY KEY, n INT, t TIME, s VARCHAR(40))",
        "INSERT INTO item VALUES " + Items.join(4, ",", id -> "(" + id + ", 0, '10:00:01', 'a')"));
    Time whole = Time.valueOf("10:00:01");
    Time fraction = new Time(whole.getTime() - 500);
    UUID uuid = new UUID(1, 2);
    Map<String, List<List<Object>>> terms =
        Map.of(
            "t NOT LIKE ?",
            List.of(List.of(fraction, 2), List.of(whole, 1)),
            "s <> ?",
            List.of(List.of(uuid, 4), List.of(uuid, 3), List.of(uuid, 2), List.of(uuid, 1)));
    for (String term : terms.keySet()) {
      Database mode =
          db.withOptions(
              "useServerPrepStmts=true", "rewriteBatchedStatements=" + term.startsWith("s"));
      List<String> seen = new ArrayList<>();
      for (Connection connection :
          List.of(mode.vendorTransaction(), new Wire(mode, false).connection)) {
        String sql = "UPDATE item SET n = 1 WHERE " + term + " AND id = ?";
        String outcome;
        try {
          outcome = Arrays.toString(Sql.batch(connection, sql, terms.get(term)));
        } catch (SQLException e) {
          outcome = "error " + e.getErrorCode();
        }
        seen.add(outcome + Sql.numbers(connection, "SELECT n FROM item ORDER BY id"));
        connection.rollback();
      }
      assertThat(seen.get(1)).as(term).isEqualTo(seen.get(0));
    }
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void entriesThatDifferInManyValuesAreOnlyOrdered(Database db) throws SQLException {
    db.run(
        "CREATE TABLE item (id INT PRIMARY KEY, "
            + Items.join(30, ", ", i -> "c" + i + " INT")
            + ")",
        "INSERT INTO item (id) VALUES (1), (2)");
    String sql = "UPDATE item SET " + Items.join(30, ", ", i -> "c" + i + " = ?") + " WHERE id = ?";
    for (int most : List.of(12, 24)) {
      Wire wire = new Wire(db.withOptions("useServerPrepStmts=" + (most == 12)), false);
      for (int differing : List.of(most, most + 1)) {
        List<List<Integer>> entries = new ArrayList<>();
        for (int id : List.of(2, 1)) {
          entries.add(
              IntStream.rangeClosed(1, 31)
                  .mapToObj(i -> i <= differing || i == 31 ? id : 0)
                  .toList());
        }
        wire.clear();
        assertThat(Sql.batch(wire.connection, sql, entries)).containsExactly(1, 1);
        wire.connection.rollback();

        assertThat(wire.locks()).hasSize(differing == most ? 0 : 1);
        assertThat(wire.fused()).as("%d of %d", differing, most).isEqualTo(differing == most);
      }
    }
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void theStatementIsLeftAsTheVendorLeavesIt(Database db) throws SQLException {
    Items.createPlain(db, "item", 5);
    for (String mode :
        List.of(
            "useServerPrepStmts=false",
            "useServerPrepStmts=true",
            "rewriteBatchedStatements=true",
            "useBulkStmts=true")) {
      Wire wire = new Wire(db.withOptions(mode), false);
      List<List<Object>> seen = new ArrayList<>();
      for (Connection connection :
          List.of(db.withOptions(mode).vendorTransaction(), wire.connection)) {
        List<Object> answers = new ArrayList<>();
        try (PreparedStatement update = connection.prepareStatement(Items.ADD)) {
          for (int size : List.of(5, 3)) {
            for (int id = size; id > 0; id--) {
              Items.add(update, id, id);
            }
            answers.add(Arrays.toString(update.executeLargeBatch()));
            // After a rewritten batch, Connector/J's counts never end.
            for (int i = mode.startsWith("rewrite") ? 1 : 0; i <= size; i++) {
              answers.addAll(
                  Arrays.asList(
                      update.getUpdateCount(), update.getResultSet(), update.getMoreResults()));
            }
          }
          if (connection.equals(wire.connection)) {
            assertThat(wire.fused())
                .as(mode)
                .isEqualTo(db.target() != MARIADB || !mode.contains("Bulk"));
          }
          answers.addAll(
              List.of(
                  update.executeUpdate(), update.getUpdateCount(), update.executeBatch().length));
        }
        answers.add(Sql.numbers(connection, "SELECT n FROM item ORDER BY id"));
        connection.rollback();
        seen.add(answers);
      }
      assertThat(seen.get(1)).as(mode).isEqualTo(seen.get(0));
    }
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void largeValuesAreSpreadOverSeveralStatements(Database db) throws SQLException {
    db.run(
        "CREATE TABLE item (id INT PRIMARY KEY, n LONGTEXT)",
        "INSERT INTO item VALUES " + Items.join(20, ",", id -> "(" + id + ", '')"));
    Wire wire = new Wire(db, false);
    for (int length : List.of(15_000, 100_000)) {
      wire.clear();
      Sql.batch(
          wire.connection,
          Items.SET,
          IntStream.range(0, 20)
              .mapToObj(i -> List.of("'".repeat(length + 20 - i), 20 - i))
              .toList());
      wire.connection.commit();

      assertThat(wire.fusedTexts()).hasSize(length == 15_000 ? 4 : 0);
      assertThat(db.numbers("SELECT LENGTH(n) - id FROM item")).containsOnly((long) length);
    }
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void aBatchInOrderOrOnHeldRowsIsFusedIfItIsLargeEnough(Database db) throws SQLException {
    int enough = 4;
    Items.createPlain(db, "item", enough);
    Wire wire = Wire.sortingAfterWork(db);
    Sql.batch(wire.connection, Items.ADD, Items.ones(IntStream.range(1, enough).toArray()));
    assertThat(wire.fusedTexts()).isEmpty();

    wire.clear();
    Sql.batch(wire.connection, Items.ADD, Items.ones(IntStream.rangeClosed(1, enough).toArray()));
    Sql.rows(wire.connection, "SELECT n FROM item WHERE id IN (1, 2, 3, 4) FOR UPDATE");
    Sql.batch(wire.connection, Items.ADD, Items.ones(3, 1, 4, 2));
    wire.connection.commit();

    assertThat(wire.fused()).isTrue();
    assertThat(db.number("SELECT SUM(n) FROM item")).isEqualTo(3 * enough - 1);
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void itCanBeSwitchedOffAndYieldsToTheSessionsSettings(Database db) throws SQLException {
    Items.createPlain(db, "item", 3);
    List<Wire> wires =
        new ArrayList<>(
            List.of(
                new Wire(db, false, "fuse=false"), new Wire(db, false, "table.item.fuse=false")));
    for (String setting :
        List.of(
            "sql_mode = 'NO_BACKSLASH_ESCAPES'",
            db.target() == MYSQL
                ? "range_optimizer_max_mem_size = 100"
                : "in_predicate_conversion_threshold = 2")) {
      Wire wire = new Wire(db, false);
      Sql.run(wire.connection, "SET " + setting);
      wire.connection.commit();
      wires.add(wire);
    }
    for (Wire wire : wires) {
      Sql.batch(wire.connection, Items.ADD, Items.ones(3, 2, 1));
      wire.connection.commit();

      assertThat(wire.sorted())
          .as("sorted, or else locked ahead")
          .isEqualTo(wire.locks().isEmpty());
      assertThat(wire.fusedTexts()).isEmpty();
    }
  }

  @DatabaseTest({MARIADB_CJ, MARIADB})
  void aTimeLimitForEachEntryMakesItGiveWay(Database db) throws Exception {
    Items.createPlain(db, "item", 3);
    Connection holder = db.vendorTransaction();
    for (boolean onNetwork : List.of(false, true)) {
      Wire wire = new Wire(db, false);
      if (onNetwork) {
        wire.connection.setNetworkTimeout(Runnable::run, 2_600);
      } else {
        Sql.run(wire.connection, "SET max_statement_time = 2");
        wire.connection.commit();
      }
      Sql.update(holder, Items.ADD, 1, 2);
      String sql = Items.ADD + (onNetwork ? " AND n >= 0" : "");
      Background<int[]> batch =
          Background.call(() -> Sql.batch(wire.connection, sql, Items.ones(3, 2, 1)));
      Await.until("the batch to be sent unfused", () -> wire.batches() > 0 || batch.isDone());
      holder.commit();

      assertThat(batch.join()).containsExactly(1, 1, 1);
      assertThat(wire.fusedTexts()).hasSize(1);
      wire.connection.commit();
    }
    assertThat(db.numbers("SELECT n FROM item ORDER BY id")).containsExactly(2L, 4L, 2L);
  }

  /** The server commits each entry, so the batch cannot deadlock. One statement for all could. */
  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void inAutocommitABatchHoldsNoRowWhileItWaits(Database db) throws Exception {
    Items.createPlain(db, "item", 3);
    Connection holder = db.vendorTransaction();
    Wire wire = new Wire(db.withOptions("rewriteBatchedStatements=true"), true);
    for (Form form : Form.values()) {
      Sql.update(holder, Items.ADD, 1, 2);
      Background<int[]> batch =
          Background.call(() -> form.send(wire.connection, Items.ADD, Items.ones(3, 1, 2, 3, 1)));
      db.awaitBlocked(wire.vendor());
      Sql.update(holder, Items.ADD, 1, 1);
      holder.commit();

      assertThat(batch.join()).containsExactly(1, 1, 1, 1, 1);
    }
    assertThat(wire.fusedTexts()).isEmpty();
    assertThat(db.numbers("SELECT n FROM item ORDER BY id")).containsExactly(6L, 4L, 4L);
  }

  /** A recipe puts a transaction around the batch, and only then is it sorted. */
  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void inAutocommitASortedBatchIsFusedAndFailsAsTheVendors(Database db) throws SQLException {
    Items.createPlain(db, "item", 5);
    db.run(
        "CREATE TABLE part (id INT PRIMARY KEY, item_id INT)",
        "ALTER TABLE item ADD CHECK (n < 100)");
    int cases = 0;
    for (String mode :
        List.of(
            "useServerPrepStmts=false",
            "useServerPrepStmts=true",
            "rewriteBatchedStatements=true",
            db.target() == MARIADB ? "disablePipeline=true" : "continueBatchOnError=false")) {
      Connection vendor = db.withOptions(mode).vendor();
      Wire wire = new Wire(db.withOptions(mode), true, "table.part.parent=item(item_id)");
      wire.connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
      for (Form form : Form.values()) {
        // The alias gives each case a history of its own.
        String sql = Items.ADD.replace("item", "item a" + cases++);
        for (int middle : List.of(3, 500)) {
          List<List<Integer>> entries =
              List.of(
                  List.of(5, 5), List.of(4, 4), List.of(middle, 3), List.of(2, 2), List.of(1, 1));
          List<String> seen = new ArrayList<>();
          wire.clear();
          for (Connection connection : List.of(vendor, wire.connection)) {
            String outcome;
            try {
              outcome = Arrays.toString(form.send(connection, sql, entries));
            } catch (SQLException e) {
              outcome = Items.describe(e);
            }
            seen.add(
                outcome
                    + connection.getAutoCommit()
                    + db.numbers("SELECT n FROM item ORDER BY id"));
            Sql.run(vendor, "UPDATE item SET n = 0");
          }
          assertThat(seen.get(1)).as("%s %s", mode, form).isEqualTo(seen.get(0));
          assertThat(wire.fusedTexts()).as("%s %s %s", mode, form, wire.texts()).hasSize(1);
          assertThat(wire.fused()).isEqualTo(middle == 3);
        }
      }
    }
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void aFusedBatchIsReplayed(Database db) throws Exception {
    Items.createPlain(db, "item", 5);
    Connection winner = db.vendorTransaction();
    db.favour(winner);
    Sql.update(winner, Items.ADD, 10, 5);
    Wire wire = new Wire(db, false, "retry=true");
    try (PreparedStatement update = wire.connection.prepareStatement(Items.ADD)) {
      for (int id = 3; id > 0; id--) {
        Items.add(update, id, id);
      }
      update.executeBatch();
      assertThat(update.getUpdateCount()).isEqualTo(1);
      assertThat(wire.fused()).isTrue();
    }
    Background<Boolean> rival =
        Background.run(
            () -> {
              Sql.update(winner, Items.ADD, 10, 1);
              winner.commit();
            });
    db.awaitBlocked(winner);

    assertThat(Sql.batch(wire.connection, Items.ADD, Items.ones(5, 4))).containsExactly(1, 1);
    wire.connection.commit();
    rival.join();
    assertThat(db.numbers("SELECT n FROM item ORDER BY id")).containsExactly(11L, 2L, 3L, 1L, 11L);
  }
}
