package dev.lockstep.it.order;

import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.lockstep.LockstepDataSource;
import dev.lockstep.it.support.Await;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import dev.lockstep.it.support.Topology;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;

/** The very next batch after another process's DDL does what the vendor's would. */
class FuseCheckTest {
  private static final List<List<Integer>> FOUR = Items.ones(3, 1, 4, 2);
  private static final String DELETE = "DELETE FROM item WHERE id = ?";
  private static final String HISTORY = "SELECT n FROM hist ORDER BY at";
  private static final int MAX_WATCHES = 32;
  private static final int LARGE = 50;

  /** Of the rows that one statement writes, this keeps only the last. */
  private static final String NOTES =
      "CREATE TRIGGER notes AFTER %s ON %s FOR EACH ROW REPLACE INTO hist VALUES (NOW(6), %s.id)";

  private static final String NOTES_UPDATES = NOTES.formatted("UPDATE", "item", "NEW");

  private Database user;

  @BeforeEach
  void createTables(Database db) throws SQLException {
    Items.createPlain(db, "item", LARGE);
    db.run("CREATE TABLE hist (at DATETIME(6) PRIMARY KEY, n INT)");
    user = db.withDmlAccount();
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void aWarmBatchIsOneCheckAndOneStatement(Database db) throws SQLException {
    Comparison both = new Comparison(user);
    both.warm(Items.ADD, FOUR);

    assertThat(both.batch(Items.ADD, FOUR)).containsExactly("[1, 1, 1, 1]");

    assertThat(both.wire.texts())
        .satisfiesExactly(
            prepared -> assertThat(prepared).isEqualTo(Items.ADD),
            check -> assertThat(check).startsWith("EXECUTE lockstep_watch_"),
            write -> assertThat(both.wire.fusedTexts()).containsExactly(write));
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void aNewHistoryThatIsKeyedByTimeLosesNoRow(Database db) throws SQLException {
    List<List<Integer>> ids = List.of(List.of(1), List.of(2), List.of(3), List.of(4));
    List<Comparison> modes = new ArrayList<>();
    for (Database account : List.of(db, user)) {
      Comparison both = new Comparison(account);
      both.warm(Items.ADD, FOUR);
      both.warm(DELETE, ids);
      modes.add(both);
    }
    db.run(NOTES_UPDATES, NOTES.replace("notes", "ends").formatted("DELETE", "item", "OLD"));

    for (Comparison both : modes) {
      for (int round = 0; round < 2; round++) {
        assertThat(both.batch(Items.ADD, FOUR, HISTORY)).endsWith("3", "1", "4", "2");
        assertThat(both.batch(DELETE, ids, HISTORY)).endsWith("1", "2", "3", "4");
      }
    }
  }

  @DatabaseTest(MYSQL)
  void norDoesOneThatIsYoungerThanTheSnapshotUnderEitherOptimizer(Database db) throws SQLException {
    for (boolean hypergraph : List.of(false, true)) {
      Comparison both = new Comparison(user);
      Connection app = both.wire.connection;
      if (hypergraph && !useHypergraph(both.wire.vendor())) {
        break;
      }
      both.warm(Items.ADD, FOUR);
      Sql.strings(app, HISTORY);
      db.run(NOTES_UPDATES);

      Sql.batch(app, Items.ADD, FOUR);

      assertThat(Sql.strings(app, HISTORY)).containsExactly("3", "1", "4", "2");
      app.rollback();
      Sql.run(new Wire(db, true).connection, "DROP TRIGGER notes");
    }
  }

  /** MariaDB stamps a trigger when its CREATE starts, so this one is older than the PREPARE. */
  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void norDoesOneThatWasWaitingWhenTheWatchStarted(Database db) throws Exception {
    Wire wire = new Wire(user, false);
    Sql.run(wire.connection, "UPDATE item SET n = 0 WHERE id = 9");
    Background<Boolean> ddl = Background.run(() -> db.run(NOTES_UPDATES));
    db.awaitTableLockWaits(1);
    Sql.batch(wire.connection, Items.ADD, FOUR);
    assertThat(wire.fused()).isTrue();
    wire.connection.commit();
    ddl.join();

    Sql.batch(wire.connection, Items.ADD, FOUR);

    assertThat(Sql.strings(wire.connection, HISTORY)).containsExactly("3", "1", "4", "2");
  }

  /** A replica stamps a trigger with its source's time. */
  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void norDoesOneWithAnOldStamp(Database db) throws SQLException {
    assertKeepsHistoryAfter(db, user, "SET timestamp = 1000000000", NOTES_UPDATES);
  }

  /** This one has its stamp, and is not even waiting for the table. */
  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void norDoesOneThatABackupHasHeldUp(Database db) throws Exception {
    Connection backup = db.vendor();
    if (db.target() == MYSQL) {
      Sql.run(backup, "LOCK INSTANCE FOR BACKUP");
    } else {
      Sql.run(backup, "BACKUP STAGE START", "BACKUP STAGE BLOCK_DDL");
    }
    Background<Boolean> ddl = Background.run(() -> Sql.run(db.vendor(), NOTES_UPDATES));
    String waits =
        "SELECT COUNT(*) FROM information_schema.processlist WHERE db = DATABASE() AND state LIKE '%backup lock'";
    Await.until("the trigger waits", () -> db.number(waits) == 1);
    Comparison both = new Comparison(user);
    both.warm(Items.ADD, FOUR);
    both.warm(Items.ADD, FOUR);
    assertThat(both.wire.texts()).as("only the watch is asked").hasSize(3);
    backup.close();
    ddl.join();

    assertThat(both.batch(Items.ADD, FOUR, HISTORY)).endsWith("3", "1", "4", "2");
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void norDoesOneThatJoinsAnotherTrigger(Database db) throws SQLException {
    db.run("CREATE TRIGGER idles AFTER UPDATE ON item FOR EACH ROW BEGIN END");
    assertKeepsHistoryAfter(db, user, NOTES_UPDATES);
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void norDoesOneOnATableThatATriggerFills(Database db) throws SQLException {
    db.run(
        "CREATE TABLE relay (id INT)",
        "CREATE TRIGGER relays AFTER UPDATE ON item FOR EACH ROW INSERT INTO relay VALUES (NEW.id)");
    assertKeepsHistoryAfter(db, db, NOTES.formatted("INSERT", "relay", "NEW"));
  }

  /** MariaDB's watch names a function of the sys schema, which can be dropped. */
  @DatabaseTest({MARIADB_CJ, MARIADB})
  void norDoesOneOnAServerThatLacksTheWatchsFunction(Database db) throws SQLException {
    Comparison both = new Comparison(user);
    both.wire.rewrite(text -> text.replace("sys.quote_identifier", "gone.quote_identifier"));
    both.warm(Items.ADD, FOUR);
    assertThat(both.wire.texts()).anyMatch(text -> text.contains("quote_identifier"));
    assertThat(both.wire.fused()).isTrue();
    Sql.run(db.vendor(), "SET timestamp = 1000000000", NOTES_UPDATES);

    assertThat(both.batch(Items.ADD, FOUR, HISTORY)).endsWith("3", "1", "4", "2");
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void norDoesOneInAFunctionThatATriggerCalls(Database db) throws SQLException {
    String function = "CREATE FUNCTION f(id INT) RETURNS INT DETERMINISTIC BEGIN %s RETURN 0; END";
    db.run(
        function.formatted(""),
        "CREATE TRIGGER calls BEFORE UPDATE ON item FOR EACH ROW SET NEW.n = NEW.n + f(NEW.id)");
    assertKeepsHistoryAfter(
        db, user, "DROP FUNCTION f", function.formatted("REPLACE INTO hist VALUES (NOW(6), id);"));
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void norDoesOneThatTheConnectionItselfAddsBetweenTwoBatches(Database db) throws SQLException {
    Comparison both = new Comparison(db);
    both.warm(Items.ADD, FOUR);
    Connection app = both.wire.connection;
    Sql.batch(app, Items.ADD, FOUR);
    Sql.run(app, NOTES_UPDATES);

    Sql.batch(app, Items.ADD, FOUR);

    assertThat(Sql.strings(app, HISTORY)).containsExactly("3", "1", "4", "2");
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void theCheckKeepsDdlAwayUntilTheWrite(Database db) throws Exception {
    Comparison both = new Comparison(user);
    both.warm(Items.ADD, FOUR);
    Wire wire = both.wire;
    List<Background<Boolean>> ddl = new ArrayList<>();
    wire.rewrite(
        text -> {
          if (text.contains("FORCE INDEX")) {
            ddl.add(Background.run(() -> db.run(NOTES_UPDATES)));
            assertThatCode(() -> db.awaitTableLockWaits(1)).doesNotThrowAnyException();
          }
          return text;
        });

    assertThat(Sql.batch(wire.connection, Items.ADD, FOUR)).containsExactly(1, 1, 1, 1);
    wire.connection.commit();

    ddl.get(0).join();
    assertThat(db.strings(HISTORY)).isEmpty();
    assertThat(db.number("SELECT SUM(n) FROM item")).isEqualTo(4);
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void aDeadlockWithWaitingDdlIsReportedAndLeavesTheSessionAsItWas(Database db) throws Exception {
    for (Connection app : List.of(user.vendorTransaction(), new Wire(user, false).connection)) {
      String collation = Sql.strings(app, "SELECT @@collation_connection").get(0);
      Sql.run(app, "INSERT INTO hist VALUES (NOW(), 7)");
      Sql.number(app, "SELECT COUNT(*) FROM item");
      Background<Boolean> ddl = Background.run(() -> db.run("RENAME TABLE item TO x, x TO item"));
      db.awaitTableLockWaits(1);

      assertThatThrownBy(() -> Sql.batch(app, Items.ADD, FOUR))
          .isInstanceOfSatisfying(
              SQLException.class, e -> assertThat(e.getErrorCode()).isEqualTo(1213));

      app.rollback();
      ddl.join();
      assertThat(Sql.strings(app, "SELECT @@collation_connection")).containsExactly(collation);
      assertThat(db.number("SELECT SUM(n) FROM item")).isZero();
    }
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void aNewTriggerThatNoRollbackUndoesFailsNoBatch(Database db) throws SQLException {
    Comparison both = new Comparison(user);
    both.warm(Items.ADD, FOUR);
    db.run(
        "CREATE TABLE log (place INT AUTO_INCREMENT PRIMARY KEY, id INT) ENGINE = MyISAM",
        "CREATE TRIGGER logs AFTER UPDATE ON item FOR EACH ROW INSERT INTO log (id) VALUES (NEW.id)");

    assertThat(Sql.batch(both.wire.connection, Items.ADD, Items.ones(3, 99, 1)))
        .containsExactly(1, 0, 1);

    assertThat(db.numbers("SELECT id FROM log ORDER BY place")).containsExactly(3L, 1L);
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void norDoesOneThatTheBatchDoesNotFire(Database db) throws SQLException {
    db.run(NOTES.formatted("INSERT", "item", "NEW"));
    Comparison both = new Comparison(db);
    both.warm(Items.ADD, FOUR);
    db.run("ALTER TABLE hist ENGINE = MyISAM");

    assertThat(both.batch(Items.ADD, Items.ones(3, 99, 1))).containsExactly("[1, 0, 1]");

    assertThat(both.wire.fusedTexts()).as("it was undone").hasSize(1);
  }

  @DatabaseTest(MARIADB)
  void aWatchStartsAfreshAfterSomeThousandChecks(Database db) throws SQLException {
    Wire wire = new Wire(user, false);
    for (int round = 0; round < 4_100; round++) {
      wire.clear();
      Sql.batch(wire.connection, Items.ADD, FOUR);
      wire.connection.commit();
      assertThat(wire.fused()).isTrue();
    }

    assertThat(Sql.sessionStatus(wire.vendor(), "Com_prepare_sql")).isEqualTo(2);
    assertThat(Sql.sessionStatus(wire.vendor(), "Com_dealloc_sql")).isOne();
    assertThat(db.number("SELECT SUM(n) FROM item")).isEqualTo(4 * 4_100);
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void aPrimaryKeyThatHasMovedLeavesTheVendorsCountsAndLocks(Database db) throws SQLException {
    Comparison both = new Comparison(user);
    both.warm(Items.ADD, FOUR);
    Comparison unwatched = new Comparison(user);
    unwatched.warm(Items.ADD, Items.ones(1, 2));
    db.run(
        "ALTER TABLE item ADD tenant INT NOT NULL DEFAULT 1, DROP PRIMARY KEY, ADD PRIMARY KEY (tenant, id), ADD KEY (id)",
        "UPDATE item SET id = 3, tenant = 2 WHERE id = 1");

    for (Comparison next : List.of(unwatched, both)) {
      assertThat(next.batch(Items.ADD, Items.ones(3, 1))).containsExactly("[2, 0]");
      assertThat(next.wire.fusedTexts()).isEmpty();
      assertThat(next.wire.locks()).isEmpty();
    }
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void fusingGoesOnAfterHarmlessDdlAndAfterTheSessionHasLostItsWatch(Database db)
      throws SQLException {
    Comparison both = new Comparison(user);
    assertFusedAgain(both);
    Sql.run(both.wire.vendor(), both.wire.texts().get(1).replace("EXECUTE", "DROP PREPARE"));
    assertFusedAgain(both);
    db.run("ALTER TABLE item ADD note TEXT");
    assertFusedAgain(both);
    db.run("CREATE VIEW unrelated AS SELECT 1");
    assertFusedAgain(both);
  }

  /** Some pools reset a connection's session each time that it is returned. */
  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void aSessionThatKeepsLosingItsWatchSeldomStartsAnother(Database db) throws SQLException {
    Wire wire = new Wire(user, false);
    for (int round = 0; round < 100; round++) {
      wire.clear();
      // Lockstep now has a transaction to guard, though the server has begun none.
      Sql.run(wire.connection, "SELECT 1");
      Sql.batch(wire.connection, Items.ADD, FOUR);
      wire.connection.commit();
      for (String text : wire.texts()) {
        if (text.startsWith("PREPARE ")) {
          Sql.run(wire.vendor(), "DROP PREPARE " + text.split(" ", -1)[1]);
        }
      }
    }

    assertThat(Sql.sessionStatus(wire.vendor(), "Com_prepare_sql")).isBetween(2L, 10L);
    assertThat(db.number("SELECT SUM(n) FROM item")).isEqualTo(400);
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void aWatchLeavesTheSessionAsItWasWhateverTheTablesName(Database db) throws SQLException {
    String table = "`it's\\ é ``x`";
    Items.createPlain(db, table, 4);
    Wire wire = new Wire(user, false);
    Sql.run(wire.connection, "SET collation_connection = utf8mb4_bin", "DO LAST_INSERT_ID(7)");

    Sql.batch(wire.connection, Items.ADD.replace("item", table), FOUR);

    assertThat(wire.fused()).as("%s", wire.texts()).isTrue();
    assertThat(Sql.strings(wire.connection, "SHOW WARNINGS")).isEmpty();
    db.run("INSERT INTO hist VALUES (NOW(), 5)");
    assertThat(Sql.strings(wire.connection, "SELECT n, COLLATION(''), LAST_INSERT_ID() FROM hist"))
        .as("the snapshot starts here")
        .containsExactly("5|utf8mb4_bin|7");
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void aWrappedPoolsConnectionKeepsItsOneWatch(Database db) throws SQLException {
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(user.vendorUrl());
      pool.setUsername(user.user());
      pool.setPassword(user.password());
      pool.setMaximumPoolSize(1);
      pool.setAutoCommit(false);
      DataSource lockstep = LockstepDataSource.wrap(pool);
      for (int checkout = 0; checkout < 3; checkout++) {
        try (Connection app = lockstep.getConnection()) {
          assertThat(Sql.batch(app, Items.ADD, FOUR)).containsExactly(1, 1, 1, 1);
          app.commit();
        }
      }
      Connection vendor = pool.getConnection();
      assertThat(Sql.sessionStatus(vendor, "Com_prepare_sql")).isOne();
      assertThat(Sql.sessionStatus(vendor, "Com_execute_sql"))
          .as("a check before the one reading, and one for each batch")
          .isEqualTo(4);
    }
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void pastItsLastWatchAConnectionFusesOnlyLargeBatches(Database db) throws SQLException {
    Wire wire = new Wire(user, false);
    for (int i = 0; i < MAX_WATCHES; i++) {
      Items.createPlain(db, "shard" + i, 4);
    }
    for (int i = 0; i < MAX_WATCHES; i++) {
      Sql.batch(wire.connection, Items.ADD.replace("item", "shard" + i), FOUR);
    }
    assertThat(wire.fusedTexts()).hasSize(MAX_WATCHES);

    wire.clear();
    assertThat(Sql.batch(wire.connection, Items.ADD, FOUR)).containsExactly(1, 1, 1, 1);
    assertThat(wire.fusedTexts()).isEmpty();
    assertThat(wire.locks()).hasSize(1);
    wire.clear();
    List<List<Integer>> large = Items.ones(IntStream.range(0, LARGE).map(i -> LARGE - i).toArray());
    assertThat(Sql.batch(wire.connection, Items.ADD, large)).containsOnly(1);
    assertThat(wire.fused()).isTrue();

    assertThat(
            Sql.sessionStatus(wire.vendor(), "Com_prepare_sql")
                - Sql.sessionStatus(wire.vendor(), "Com_dealloc_sql"))
        .isEqualTo(MAX_WATCHES);
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void mostOfTheServersPreparedStatementsAreLeftToOthers(Database db) throws SQLException {
    Wire wire = new Wire(user, false);
    // Other tests share the server, so its limit stays as it is.
    wire.rewrite(text -> text.replace("@@max_prepared_stmt_count", "7"));
    Sql.run(db.vendor(), "PREPARE other FROM 'DO 0'");

    for (int round = 0; round < 2; round++) {
      assertThat(Sql.batch(wire.connection, Items.ADD, FOUR)).containsExactly(1, 1, 1, 1);
      wire.connection.commit();
    }

    assertThat(Sql.sessionStatus(wire.vendor(), "Com_prepare_sql")).isZero();
    assertThat(wire.locks()).hasSize(2);
    assertThat(wire.texts()).filteredOn(text -> text.contains("Prepared_stmt_count")).hasSize(1);
  }

  /** A replica would not have the collation of the PREPARE. */
  @DatabaseTest(
      value = {MARIADB_CJ, MYSQL},
      topology = Topology.BINLOG)
  void aCheckNeverReachesTheBinlog(Database db) throws SQLException {
    Wire wire = new Wire(db, false);
    Sql.run(wire.vendor(), "SET binlog_format = STATEMENT");

    Sql.batch(wire.connection, Items.ADD, FOUR);
    wire.connection.commit();

    assertThat(wire.fused()).isTrue();
    assertThat(db.strings("SHOW BINLOG EVENTS"))
        .anyMatch(event -> event.contains("ORDER BY FIELD"))
        .noneMatch(event -> event.contains("COLLATION("));
  }

  private static void assertKeepsHistoryAfter(Database db, Database account, String... ddl)
      throws SQLException {
    Comparison both = new Comparison(account);
    both.warm(Items.ADD, FOUR);
    assertThat(both.wire.fused()).isTrue();
    Sql.run(db.vendor(), ddl);

    assertThat(both.batch(Items.ADD, FOUR, HISTORY)).endsWith("3", "1", "4", "2");
  }

  /** The batch that finds the watch spoilt is locked ahead. */
  private static void assertFusedAgain(Comparison both) throws SQLException {
    both.warm(Items.ADD, FOUR);
    for (int round = 0; round < 4; round++) {
      assertThat(both.batch(Items.ADD, FOUR, "SELECT SUM(n) FROM item")).endsWith("4");
      assertThat(both.wire.fused()).isTrue();
    }
  }

  private static boolean useHypergraph(Connection vendor) throws SQLException {
    try {
      Sql.run(vendor, "SET optimizer_switch = 'hypergraph_optimizer=on'");
      return true;
    } catch (SQLException e) {
      assertThat(e.getMessage()).contains("hypergraph");
      return false;
    }
  }
}
