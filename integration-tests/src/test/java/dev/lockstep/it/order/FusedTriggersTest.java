package dev.lockstep.it.order;

import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.sql.SQLException;
import java.util.List;

/** Triggers that could tell one statement from many leave the vendor's rows. */
class FusedTriggersTest {
  private static final String FILL = "INSERT INTO item (id) VALUES (1), (2), (3), (4)";

  /** Once a trigger has assigned the column, MariaDB stamps no later row of that statement. */
  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void aTriggerThatKeepsOneRowsTimeLeavesTheOthersStamped(Database db) throws SQLException {
    db.run(
        "CREATE TABLE item (id INT PRIMARY KEY, n INT DEFAULT 0, changed DATETIME DEFAULT '2000-01-01' ON UPDATE CURRENT_TIMESTAMP)",
        FILL,
        "CREATE TRIGGER keeps BEFORE UPDATE ON item FOR EACH ROW IF NEW.id = 3 THEN SET NEW.changed = OLD.changed; END IF");
    for (Database account : List.of(db, db.withDmlAccount())) {
      Comparison both = new Comparison(account);
      both.warm(Items.ADD, Items.ones(2, 1));
      assertThat(
              both.batch(
                  Items.ADD,
                  Items.ones(3, 1, 4, 2),
                  "SELECT id FROM item WHERE changed > '2001-01-01' ORDER BY id"))
          .containsExactly("[1, 1, 1, 1]", "1", "2", "4");
      assertThat(both.wire.fused()).isEqualTo(db.target() == MYSQL);
    }
  }

  @DatabaseTest({MARIADB_CJ, MARIADB, MYSQL})
  void aHiddenTriggerCountsInTheApplicationsVariableOnce(Database db) throws SQLException {
    db.run(
        "CREATE TABLE item (id INT PRIMARY KEY, n INT DEFAULT 0, place INT)",
        FILL,
        "CREATE TRIGGER counts BEFORE UPDATE ON item FOR EACH ROW SET NEW.place = (@place := @place + 1)");
    Comparison both = new Comparison(db.withDmlAccount());
    both.warm(Items.ADD, Items.ones(2, 1));
    assertThat(
            both.of(
                connection -> {
                  Sql.run(connection, "SET @place = 0");
                  return Sql.batch(connection, Items.ADD, Items.ones(3, 9, 4, 2));
                },
                "SELECT id, place FROM item WHERE n = 1 ORDER BY id"))
        .containsExactly("[1, 0, 1, 1]", "2|3", "3|1", "4|2");
  }
}
