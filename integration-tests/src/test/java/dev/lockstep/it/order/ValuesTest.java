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
import java.io.ByteArrayInputStream;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A sorted batch sends, keeps and draws the values that the vendor's driver would. */
class ValuesTest {
  private static final String WRITE = "UPDATE item SET data = ?, at = ? WHERE id = ?";

  @FunctionalInterface
  private interface Scenario {
    Object run(Connection connection) throws SQLException;
  }

  @DatabaseTest(except = DM8)
  void valuesStayBoundAfterASortedBatch(Database db) throws SQLException {
    Wire wire =
        compare(
            db,
            app -> {
              PreparedStatement statement =
                  app.prepareStatement("UPDATE item SET n = n + ? WHERE id = ?");
              Items.add(statement, 30, 3);
              Items.add(statement, 20, 2);
              Items.add(statement, 10, 1);
              statement.executeBatch();
              statement.executeUpdate();
              statement.setInt(2, 3);
              statement.addBatch();
              statement.setInt(2, 2);
              statement.addBatch();
              statement.executeBatch();
              return statement.executeUpdate();
            });

    assertThat(wire.sorted()).isTrue();
    assertThat(db.numbers("SELECT n FROM item ORDER BY id")).containsExactly(20L, 40L, 40L);
  }

  @DatabaseTest(except = DM8)
  void aSingleUpdateOrAClearedBatchLeavesNoTrace(Database db) throws SQLException {
    Wire wire =
        compare(
            db,
            app -> {
              PreparedStatement statement = app.prepareStatement(Items.ADD);
              Items.add(statement, 100, 2);
              statement.clearBatch();
              Items.add(statement, 3, 3);
              statement.setInt(2, 2);
              statement.executeUpdate();
              Items.add(statement, 1, 1);
              return Arrays.toString(statement.executeBatch())
                  + Arrays.toString(statement.executeBatch());
            });

    assertThat(wire.sorted()).isTrue();
  }

  /** Some drivers copy such objects when they are set, and others read them at the end. */
  @DatabaseTest(except = DM8)
  void objectsThatAreReusedAndChangedAreSentAsTheVendorSendsThem(Database db) throws SQLException {
    compare(
        db,
        app -> {
          PreparedStatement statement = app.prepareStatement(WRITE);
          byte[] data = new byte[1];
          Timestamp at = new Timestamp(0);
          for (int id = 3; id > 0; id--) {
            data[0] = (byte) ('a' + id);
            at.setTime(1_700_000_000_000L + id * 1000L);
            statement.setBytes(1, data);
            statement.setTimestamp(2, at);
            statement.setInt(3, id);
            statement.addBatch();
          }
          data[0] = 'z';
          return Arrays.toString(statement.executeBatch());
        });
  }

  @DatabaseTest(except = DM8)
  void anUnchangedObjectThatIsReusedDoesNotStopSorting(Database db) throws SQLException {
    byte[] data = {'x'};
    Timestamp at = Timestamp.valueOf("2024-01-01 10:00:00");
    List<List<Object>> entries = List.of(List.of(data, at, 3), List.of(data, at, 1));

    assertThat(compare(db, app -> Arrays.toString(Sql.batch(app, WRITE, entries))).sorted())
        .isTrue();
  }

  @DatabaseTest(except = DM8)
  void streamsAreSortedWithTheirEntries(Database db) throws SQLException {
    Wire wire =
        compare(
            db,
            app -> {
              PreparedStatement statement =
                  app.prepareStatement("UPDATE item SET data = ? WHERE id = ?");
              for (int id = 3; id > 0; id--) {
                statement.setBinaryStream(
                    1, new ByteArrayInputStream(new byte[] {(byte) ('a' + id)}), 1);
                statement.setInt(2, id);
                statement.addBatch();
              }
              return Arrays.toString(statement.executeBatch());
            },
            "fuse=false");

    assertThat(wire.sorted()).isTrue();
  }

  @DatabaseTest(except = DM8)
  void onRequestOnlyTheLastEntryOfAKeyRunsAndEachGetsItsTrueCount(Database db) throws SQLException {
    Items.create(db, 3);
    Wire wire = Wire.sortingAfterWork(db, "collapse=true");

    assertThat(
            Sql.batch(
                wire.connection,
                Items.SET,
                List.of(List.of(5, 3), List.of(6, 9), List.of(7, 3L), List.of(8, 9))))
        .containsExactly(1, 0, 1, 0);
    assertThat(wire.shortened()).isTrue();
    wire.clear();
    assertThat(
            Sql.batch(
                wire.connection,
                "DELETE FROM item WHERE id = ?",
                List.of(List.of(2), List.of(1), List.of(2))))
        .containsExactly(1, 1, 0);
    assertThat(wire.shortened()).isTrue();
    assertThat(Sql.strings(wire.connection, "SELECT id, n FROM item")).containsExactly("3|7");
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, POSTGRESQL, H2})
  void aDefaultIsDrawnInTheCallersOrder(Database db) throws SQLException {
    db.run(
        "CREATE SEQUENCE draws",
        "CREATE TABLE item (id INT PRIMARY KEY, n INT DEFAULT "
            + (db.target() == POSTGRESQL ? "nextval('draws'))" : "NEXT VALUE FOR draws)"),
        "INSERT INTO item VALUES (1, 0), (2, 0), (3, 0)");
    Wire wire = new Wire(db, false);

    Sql.batch(
        wire.connection,
        "UPDATE item SET n = DEFAULT WHERE id = ?",
        List.of(List.of(3), List.of(2), List.of(1)));

    assertThat(wire.locks()).isNotEmpty();
    assertThat(Sql.numbers(wire.connection, "SELECT n FROM item ORDER BY id"))
        .containsExactly(3L, 2L, 1L);
  }

  @DatabaseTest(H2)
  void soIsADefaultThatReplacesNull(Database db) throws SQLException {
    db.run(
        "CREATE SEQUENCE draws",
        "CREATE TABLE item (id INT PRIMARY KEY, n INT DEFAULT NEXT VALUE FOR draws DEFAULT ON NULL)",
        "INSERT INTO item VALUES (1, 0), (2, 0)");
    Connection app = new Wire(db, false).connection;

    Sql.batch(app, Items.SET, List.of(Arrays.asList(null, 2), Arrays.asList(null, 1)));

    assertThat(Sql.numbers(app, "SELECT n FROM item ORDER BY id")).containsExactly(2L, 1L);
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void keysThatNobodyAskedForComeInTheCallersOrder(Database db) throws SQLException {
    db.run("CREATE TABLE item (id INT AUTO_INCREMENT PRIMARY KEY, n INT)");
    for (Connection app : List.of(db.vendorTransaction(), new Wire(db, false).connection)) {
      Statement statement = app.createStatement();
      for (int id = 3; id > 0; id--) {
        statement.addBatch(
            "INSERT INTO item VALUES (" + id + ", 1) ON DUPLICATE KEY UPDATE n = n + 1");
      }
      statement.executeBatch();
      List<Long> keys = new ArrayList<>();
      for (ResultSet rows = statement.getGeneratedKeys(); rows.next(); ) {
        keys.add(rows.getLong(1));
      }
      app.rollback();

      assertThat(keys).containsExactly(3L, 2L, 1L);
    }
  }

  private static Wire compare(Database db, Scenario scenario, String... settings)
      throws SQLException {
    db.run(
        "CREATE TABLE item (id INT PRIMARY KEY, n INT, at TIMESTAMP NULL, data "
            + (db.target() == POSTGRESQL ? "BYTEA)" : "VARBINARY(9))"));
    Wire wire = new Wire(db, false, settings);
    List<List<Object>> outcomes = new ArrayList<>();
    for (Connection app : List.of(db.vendorTransaction(), wire.connection)) {
      db.run("DELETE FROM item", "INSERT INTO item (id, n) VALUES (1, 0), (2, 0), (3, 0)");
      Object result = scenario.run(app);
      app.commit();
      outcomes.add(List.of(result, db.strings("SELECT * FROM item ORDER BY id")));
    }
    assertThat(outcomes.get(1)).isEqualTo(outcomes.get(0));
    return wire;
  }
}
