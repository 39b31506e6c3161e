package dev.lockstep.it.order;

import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import dev.lockstep.it.support.Topology;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;

/** On InnoDB, all that can see the order of a fused batch's writes sees the application's. */
class FusedOrderTest {
  private static final String DELETE = "DELETE FROM item WHERE id = ?";
  private static final String ROWS = "SELECT * FROM item ORDER BY id";
  private static final String AUDIT = "SELECT id, total FROM audit ORDER BY place";
  private static final String SET_CODE = "UPDATE item SET code = ? WHERE id = ?";

  private Database user;

  @BeforeEach
  void createAccount(Database db) throws SQLException {
    user = db.withDmlAccount();
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void aTriggerSeesEachEarlierWrite(Database db) throws SQLException {
    Items.createPlain(db, "item", 300);
    audit(db, "InnoDB", "UPDATE", "DELETE");
    Comparison both = new Comparison(db);
    for (int size : List.of(3, 128, 300)) {
      List<Integer> ids = shuffled(300).subList(0, size);
      assertThat(
              both.batch(Items.ADD, ids.stream().map(id -> List.of(id, id)).toList(), AUDIT, ROWS))
          .hasSize(1 + size + 300);
      assertThat(both.wire.fused()).isTrue();
      both.batch(DELETE, ids.stream().map(List::of).toList(), AUDIT, ROWS);
      assertThat(both.wire.fused()).as("a DELETE").isEqualTo(db.target() == MYSQL);
    }
    both.batch(Items.ADD, Items.ones(9, 3, 5, 7, 3, 1, 9, 2), AUDIT, ROWS);
    assertThat(both.wire.fusedTexts()).as("a key that comes again").hasSize(2);
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void soDoesAnyTriggerOnKeysOfEveryKindInEveryMode(Database db) throws SQLException {
    long big = 9007199254740992L;
    Map<String, List<?>> keys =
        Map.of(
            "BIGINT", List.of(big + 1, big + 3, big, big + 2),
            "BIGINT UNSIGNED",
                List.of(
                    "9007199254740993", "9007199254740995", "9007199254740992", "9007199254740994"),
            "VARCHAR(20)", List.of("9007199254740993", "b'", "9007199254740992", "É"),
            "CHAR(9) COLLATE utf8mb4_bin", List.of("b", "A", "a", "B"),
            "VARBINARY(9)",
                List.of(new byte[] {-1}, new byte[] {65, 0}, new byte[] {97}, new byte[] {65}));
    for (String type : keys.keySet()) {
      db.run(
          "DROP TABLE IF EXISTS item, audit",
          "CREATE TABLE item (id INT, k " + type + " PRIMARY KEY, n INT)");
      List<List<Object>> entries = new ArrayList<>();
      for (Object key : keys.get(type)) {
        entries.add(List.of(entries.size() + 1, key));
      }
      Sql.batch(db.vendor(), "INSERT INTO item VALUES (?, ?, 0)", entries);
      audit(db, "InnoDB", "UPDATE");
      for (String mode : List.of("useServerPrepStmts=false", "useServerPrepStmts=true")) {
        for (Database account : List.of(db, user)) {
          Comparison both = new Comparison(account.withOptions(mode));
          assertThat(both.batch("UPDATE item SET n = n + ? WHERE k = ?", entries, AUDIT))
              .containsExactly("[1, 1, 1, 1]", "1|1", "2|3", "3|6", "4|10");
          assertThat(both.wire.fused()).as("%s with %s", type, mode).isEqualTo(account.equals(db));
          assertThat(account.equals(db) || !both.wire.locks().isEmpty())
              .as("locked ahead")
              .isTrue();
        }
      }
    }
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void aUniqueValueThatOneRowGivesUpCanGoOnlyToALaterOne(Database db) throws SQLException {
    Items.create(db, 3);
    Comparison both = new Comparison(user);
    both.warm(Items.ADD, Items.ones(2, 1));
    assertThat(both.batch(SET_CODE, List.of(List.of(4, 3), List.of(3, 2), List.of(2, 1)), ROWS))
        .startsWith("[1, 1, 1]");
    assertThat(both.wire.fused()).isTrue();
    // In key order these would all succeed.
    assertThat(
            both.batch(SET_CODE, List.of(List.of(2, 3), List.of(1, 2), List.of(0, 1)), ROWS).get(0))
        .contains("/1062");
    assertThat(both.wire.fusedTexts()).hasSize(1);
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void aCascadeToTheSameTableLeavesTheVendorsCounts(Database db) throws SQLException {
    createTree(db);
    Comparison both = new Comparison(user);
    both.warm(DELETE, List.of(List.of(2), List.of(1)));
    db.run("ALTER TABLE item ADD FOREIGN KEY (parent) REFERENCES item (id) ON DELETE CASCADE");
    assertThat(both.batch(DELETE, List.of(List.of(1), List.of(3), List.of(2)), ROWS))
        .startsWith("[1, 1, 0]");
    assertThat(both.batch(DELETE, List.of(List.of(2), List.of(3), List.of(1)), ROWS))
        .startsWith("[1, 1, 1]");
    assertThat(both.wire.fused()).isEqualTo(db.target() == MYSQL);
    assertThat(both.batch(DELETE, List.of(List.of(3), List.of(2), List.of(1)), ROWS))
        .startsWith("[1, 1, 1]");
    assertThat(both.batch(DELETE, List.of(List.of(4), List.of(1), List.of(2), List.of(3)), ROWS))
        .startsWith("[1, 1, 0, 1]");
  }

  /** The statement would test its WHERE on row 2 before deleting row 1 has changed that. */
  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void soDoesOneThatChangesWhatALaterEntryTests(Database db) throws SQLException {
    createTree(db);
    String sql = DELETE + " AND parent IS NOT NULL";
    List<List<Integer>> entries = List.of(List.of(1), List.of(2), List.of(3), List.of(4));
    Comparison both = new Comparison(user);
    both.warm(sql, entries);
    assertThat(both.batch(sql, entries, ROWS)).containsExactly("[1, 1, 1, 1]", "5|5");
    assertThat(both.wire.fused()).isTrue();
    db.run("ALTER TABLE item ADD FOREIGN KEY (parent) REFERENCES item (id) ON DELETE SET NULL");
    for (int round = 0; round < 2; round++) {
      assertThat(both.batch(sql, entries, ROWS)).containsExactly("[1, 0, 1, 1]", "2|null", "5|5");
      assertThat(both.wire.fusedTexts()).isEmpty();
    }
  }

  /** A CASE would take these keys for equal once they are compared with numbers. */
  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void aKeyWhoseTypeAnotherProcessChangesGetsItsOwnValue(Database db) throws SQLException {
    db.run(
        "CREATE TABLE item (id VARCHAR(20) PRIMARY KEY, n INT)",
        "INSERT INTO item VALUES ('9007199254740992', 0), ('9007199254740993', 0)");
    List<List<Object>> entries =
        List.of(List.of(3, "9007199254740993"), List.of(2, "9007199254740992"));
    Comparison both = new Comparison(user);
    both.warm(Items.SET, entries);
    db.run("ALTER TABLE item MODIFY id BIGINT");
    assertThat(both.batch(Items.SET, entries, "SELECT n FROM item ORDER BY id"))
        .containsExactly("[1, 1]", "2", "3");
    assertThat(both.wire.fusedTexts()).isEmpty();
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void soDoesAColumnThatNoLongerTakesItsValuesFromACase(Database db) throws SQLException {
    db.run(
        "CREATE TABLE item (id INT PRIMARY KEY, n DOUBLE)",
        "INSERT INTO item VALUES (1, 0), (2, 0)");
    List<List<Object>> entries = List.of(List.of(0.1 + 0.2, 2), List.of(1e-7, 1));
    Comparison both = new Comparison(user);
    both.warm(Items.SET, entries);
    assertThat(both.wire.fused()).isTrue();
    db.run("ALTER TABLE item MODIFY n VARCHAR(40)");
    both.batch(Items.SET, entries, ROWS);
    assertThat(both.wire.fused()).isFalse();
  }

  /** The check for DDL is disabled, to reach the guard behind it. */
  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void whatARollbackKeptIsNeverSentAgain(Database db) throws SQLException {
    Items.createPlain(db, "item", 3);
    Comparison both = new Comparison(user);
    both.warm(Items.ADD, Items.ones(2, 1));
    audit(db, "MyISAM", "UPDATE");
    Wire wire = both.wire;
    wire.rewrite(text -> text.startsWith("EXECUTE ") ? "DO 0" : text);
    assertThatThrownBy(() -> Sql.batch(wire.connection, Items.ADD, Items.ones(3, 9, 1)))
        .isInstanceOf(BatchUpdateException.class)
        .hasMessageContaining("lockstep.table.item.fuse=false");
    assertThat(db.numbers("SELECT id FROM audit ORDER BY place")).containsExactly(3L, 1L);
    wire.connection.rollback();
    wire.clear();
    assertThat(Sql.batch(wire.connection, Items.ADD, Items.ones(3, 9, 1))).containsExactly(1, 0, 1);
    wire.connection.commit();
    assertThat(wire.fusedTexts()).isEmpty();
    assertThat(db.numbers("SELECT n FROM item ORDER BY id")).containsExactly(1L, 0L, 1L);
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void noBatchIsFusedUnderSuchATrigger(Database db) throws SQLException {
    Items.createPlain(db, "item", 3);
    audit(db, "MyISAM", "UPDATE");
    Wire wire = new Wire(user, false);
    assertThat(Sql.batch(wire.connection, Items.ADD, Items.ones(9, 8))).containsExactly(0, 0);
    for (int round = 0; round < 2; round++) {
      wire.connection.commit();
      assertThat(Sql.batch(wire.connection, Items.ADD, Items.ones(3, 9, 1)))
          .containsExactly(1, 0, 1);
    }
    assertThat(wire.fusedTexts()).isEmpty();
    assertThat(db.numbers("SELECT id FROM audit ORDER BY place")).containsExactly(3L, 1L, 3L, 1L);
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void anEarlierWriteThatLastsFailsNoBatch(Database db) throws SQLException {
    Items.createPlain(db, "item", 3);
    audit(db, "InnoDB", "UPDATE");
    db.run("CREATE TABLE log (n INT) ENGINE = MyISAM");
    for (Database account : List.of(db, user)) {
      Comparison both = new Comparison(account);
      both.warm(Items.ADD, Items.ones(2, 1));
      assertThat(both.wire.fused()).isEqualTo(account.equals(db));
      Wire wire = both.wire;
      Sql.run(wire.connection, "INSERT INTO log VALUES (1)");
      assertThat(Sql.batch(wire.connection, Items.ADD, Items.ones(3, 9, 1)))
          .containsExactly(1, 0, 1);
      assertThat(Sql.numbers(wire.connection, "SELECT id FROM audit ORDER BY place"))
          .containsExactly(3L, 1L);
      wire.connection.rollback();
    }
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void aTriggerThatIsKnownToSetAVariableRulesFusingOut(Database db) throws SQLException {
    Items.createPlain(db, "item", 3);
    db.run(
        "CREATE TRIGGER counts AFTER UPDATE ON item FOR EACH ROW SET @writes = COALESCE(@writes, 0) + 1");
    Comparison both = new Comparison(db);
    assertThat(both.batch(Items.ADD, Items.ones(3, 9, 1), "SELECT CAST(@writes AS SIGNED)"))
        .containsExactly("[1, 0, 1]", "2");
    assertThat(both.wire.fusedTexts()).isEmpty();
  }

  @DatabaseTest(
      value = {MARIADB_CJ, MYSQL},
      topology = Topology.BINLOG)
  void theBinlogHasEachChangeOnceAndInTheApplicationsOrder(Database db) throws Exception {
    db.run(
        "CREATE TABLE item (id INT PRIMARY KEY, n VARCHAR(20))",
        "INSERT INTO item VALUES " + Items.join(100, ",", "(%d, '')"::formatted));
    Comparison both = new Comparison(user);
    both.warm(Items.SET, Items.ones(2, 1));
    Wire wire = both.wire;
    for (boolean misses : List.of(false, true)) {
      String mark = misses ? "<b" : "<a";
      List<Integer> ids = shuffled(100);
      List<List<Object>> entries = new ArrayList<>();
      ids.forEach(id -> entries.add(List.of(mark + id + ">", id)));
      entries.addAll(misses ? List.of(List.of("none", 101)) : List.of());
      wire.clear();
      Sql.batch(wire.connection, Items.SET, entries);
      wire.connection.commit();
      Path log =
          Path.of(db.strings("SELECT @@log_bin_basename").get(0))
              .resolveSibling(db.strings("SHOW BINARY LOGS").get(0).split("\\|", -1)[0]);
      // The statement's own text may be logged too, where each value is in quotes.
      List<Integer> logged =
          Pattern.compile("(?<!')" + mark + "(\\d+)>")
              .matcher(Files.readString(log, StandardCharsets.ISO_8859_1))
              .results()
              .map(found -> Integer.valueOf(found.group(1)))
              .toList();
      assertThat(wire.fused()).isEqualTo(!misses);
      assertThat(logged).containsExactlyInAnyOrderElementsOf(ids);
      assertThat(misses || logged.equals(ids)).as("%s", logged).isTrue();
    }
  }

  private static List<Integer> shuffled(int rows) {
    List<Integer> ids = new ArrayList<>(IntStream.rangeClosed(1, rows).boxed().toList());
    Collections.shuffle(ids, new Random(rows));
    return ids;
  }

  /** Row 2 is a child of row 1, and the others of row 5. */
  private static void createTree(Database db) throws SQLException {
    db.run(
        "CREATE TABLE item (id INT PRIMARY KEY, parent INT)",
        "INSERT INTO item VALUES (1, 5), (2, 1), (3, 5), (4, 5), (5, 5)");
  }

  /** Notes each row that is written, with the sum of the table at that moment. */
  private static void audit(Database db, String engine, String... events) throws SQLException {
    db.run(
        "CREATE TABLE audit (place INT AUTO_INCREMENT PRIMARY KEY, id INT, total INT) ENGINE = "
            + engine);
    for (String event : events) {
      db.run(
          "CREATE TRIGGER on_%s AFTER %<s ON item FOR EACH ROW INSERT INTO audit (id, total) VALUES (OLD.id, (SELECT SUM(n) FROM item))"
              .formatted(event));
    }
  }
}
