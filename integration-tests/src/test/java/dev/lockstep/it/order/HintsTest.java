package dev.lockstep.it.order;

import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;

/** The optimizer hints on Lockstep's own statements. */
class HintsTest {
  private static final int ROWS = 60;
  private static final int UNNAMED = 30;
  private static final int NOT_SUPPORTED = 3999;

  /** It can be neither sorted nor fused, so its rows are locked ahead. */
  private static final String LOCKED_AHEAD = "UPDATE item SET n = RAND() * 100 WHERE id = ?";

  private static final List<List<Integer>> ALL_BUT_ONE =
      IntStream.range(0, ROWS)
          .map(i -> ROWS - i)
          .filter(id -> id != UNNAMED)
          .mapToObj(List::of)
          .toList();

  private Database db;

  @BeforeEach
  void createTable(Database database) throws SQLException {
    db = database;
    db.run(
        "CREATE TABLE item (id INT PRIMARY KEY, n INT)",
        IntStream.rangeClosed(1, ROWS)
            .mapToObj(id -> "(" + id + ", 0)")
            .collect(Collectors.joining(", ", "INSERT INTO item VALUES ", "")),
        "ANALYZE TABLE item");
  }

  /** MariaDB 12 would let MAX_EXECUTION_TIME override the query timeout. */
  @DatabaseTest({MARIADB, MARIADB_CJ})
  void mariaDbGetsNone() throws SQLException {
    Wire wire = new Wire(db, false);

    Sql.batch(wire.connection, LOCKED_AHEAD, ALL_BUT_ONE);

    assertThat(wire.locks()).isNotEmpty();
    assertThat(wire.texts()).noneMatch(sql -> sql.contains("/*+"));
  }

  @DatabaseTest(MYSQL)
  void theHypergraphOptimizerLocksNoOtherRowAhead() throws SQLException {
    for (boolean onServer : List.of(false, true)) {
      assertThat(sendToMostRows(onServer, LOCKED_AHEAD).locks()).isNotEmpty();
    }
  }

  @DatabaseTest(MYSQL)
  void norInAFusedWrite() throws SQLException {
    for (boolean onServer : List.of(false, true)) {
      for (String write : List.of("UPDATE item SET n = n + 1", "DELETE FROM item")) {
        assertThat(sendToMostRows(onServer, write + " WHERE id = ?").fused()).as(write).isTrue();
      }
    }
  }

  private Wire sendToMostRows(boolean onServer, String sql) throws SQLException {
    Wire wire = new Wire(db.withOptions("useServerPrepStmts=" + onServer), false);
    try {
      Sql.run(wire.vendor(), "SET optimizer_switch = 'hypergraph_optimizer=on'");
    } catch (SQLException e) {
      if (e.getErrorCode() != NOT_SUPPORTED) {
        throw e;
      }
      abort("This MySQL has no hypergraph optimizer");
    }

    Sql.batch(wire.connection, sql, ALL_BUT_ONE);

    assertThat(db.numbers("SELECT id FROM item FOR UPDATE SKIP LOCKED"))
        .as(sql)
        .containsExactly((long) UNNAMED);
    db.run("SET innodb_lock_wait_timeout = 1", "BEGIN", "INSERT INTO item VALUES (0, 0), (99, 0)");
    wire.connection.rollback();
    return wire;
  }
}
