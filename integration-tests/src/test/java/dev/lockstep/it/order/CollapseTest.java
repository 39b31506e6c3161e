package dev.lockstep.it.order;

import static dev.lockstep.it.support.Target.DM8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** By default only an exact repeat is dropped, so every value is still checked and written. */
class CollapseTest {
  @DatabaseTest(except = DM8)
  void anExactRepeatRunsOnceAndGetsItsTrueCount(Database db) throws SQLException {
    Items.create(db, 3);
    Wire wire = Wire.sortingAfterWork(db);

    assertThat(Sql.batch(wire.connection, Items.SET, Items.ones(3, 9, 3, 9, 1)))
        .containsExactly(1, 0, 1, 0, 1);
    assertThat(wire.shortened()).isTrue();
    wire.clear();
    assertThat(
            Sql.batch(
                wire.connection,
                "DELETE FROM item WHERE id = ?",
                List.of(List.of(2), List.of(1), List.of(2))))
        .containsExactly(1, 1, 0);

    assertThat(wire.shortened()).isTrue();
    assertThat(Sql.strings(wire.connection, "SELECT id, n FROM item")).containsExactly("3|1");
  }

  @DatabaseTest(except = DM8)
  void everyStateOfARowIsWritten(Database db) throws SQLException {
    Items.create(db, 3);
    Wire wire = new Wire(db, false);

    Sql.batch(
        wire.connection,
        Items.SET,
        List.of(List.of(1, 3), List.of(2, 3), List.of(1, 3), List.of(1, 1)));

    assertThat(wire.sorted()).isTrue();
    assertThat(wire.shortened()).isFalse();
  }

  @DatabaseTest(except = DM8)
  void aBadValueThatIsOverwrittenOrRepeatedFailsAsTheVendors(Database db) throws SQLException {
    db.run(
        "CREATE TABLE state (name VARCHAR(4) PRIMARY KEY)",
        "INSERT INTO state VALUES ('new'), ('ok'), ('bad')",
        "CREATE TABLE item (id INT PRIMARY KEY, state VARCHAR(4) NOT NULL, CHECK (state <> 'bad'),"
            + " FOREIGN KEY (state) REFERENCES state (name))",
        "INSERT INTO item VALUES (1, 'new'), (2, 'new')");
    Wire wire = new Wire(db, false);
    Connection vendor = db.vendorTransaction();

    for (String bad : Arrays.asList(null, "bad", "too long", "none")) {
      for (String next : Arrays.asList("ok", bad)) {
        List<List<Object>> entries =
            List.of(Arrays.asList(bad, 2), Arrays.asList(next, 2), List.of("ok", 1));
        List<String> failures = new ArrayList<>();
        for (Connection app : List.of(vendor, wire.connection)) {
          failures.add(
              Items.describe(
                  catchThrowableOfType(
                      SQLException.class,
                      () -> Sql.batch(app, "UPDATE item SET state = ? WHERE id = ?", entries))));
          app.rollback();
        }
        assertThat(failures.get(1)).isEqualTo(failures.get(0));
      }
    }
    assertThat(wire.sorted()).isTrue();
  }
}
