package dev.lockstep.it.order;

import static dev.lockstep.it.support.Target.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.sql.SQLException;
import java.util.List;

/** The hint that holds a fused DELETE to the primary key. */
class FusedHintTest {
  @DatabaseTest(MYSQL)
  void aTableThatIsNamedLikeAHintHasOnlyItsOwnRowsLocked(Database db) throws SQLException {
    Items.createPlain(db, "merge", 5);
    Wire wire = new Wire(db, false);
    Sql.batch(wire.connection, "DELETE FROM merge WHERE id = ?", List.of(List.of(2), List.of(1)));
    wire.connection.rollback();
    wire.clear();
    // After a write, an undo keeps the locks.
    Sql.run(wire.connection, "INSERT INTO merge VALUES (0, 0)");
    List<List<Integer>> entries = List.of(List.of(4), List.of(1), List.of(3), List.of(2));
    assertThat(Sql.batch(wire.connection, "DELETE FROM merge WHERE id = ?", entries))
        .containsExactly(1, 1, 1, 1);
    assertThat(db.isLocked("merge", "id = 5")).isFalse();
    assertThat(wire.fused()).as("%s", wire.texts()).isTrue();
    wire.connection.commit();
    assertThat(db.numbers("SELECT id FROM merge ORDER BY id")).containsExactly(0L, 5L);
  }
}
