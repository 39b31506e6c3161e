package dev.lockstep.it.order;

import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;

/**
 * With {@code reWriteBatchedInserts}, PostgreSQL refuses a repeated key only where it would anyway.
 */
class RewrittenInsertsTest {
  private static final String TWICE_IN_ONE_STATEMENT = "21000";

  @DatabaseTest(POSTGRESQL)
  void aRepeatedKeyFailsExactlyWhenTheVendorsStatementHoldsItTwice(Database db)
      throws SQLException {
    Items.createPlain(db, "item", 50);
    Random random = new Random(1);
    for (String size : List.of("0", "1", "20")) {
      Database merging =
          db.withOptions("reWriteBatchedInserts=true", "reWriteBatchedInsertsSize=" + size);
      Connection vendor = merging.vendorTransaction();
      Wire wire = new Wire(merging, false);
      int refused = 0;
      for (int i = 0; i < 40; i++) {
        int count = 3 + random.nextInt(i % 4 == 0 ? 700 : 30);
        int[] ids = random.ints(1, 2000).distinct().limit(count).toArray();
        ids[count - 1 - random.nextInt(count / 2)] = ids[random.nextInt(count / 2)];
        Object expected = outcome(vendor, Items.upsert(db, "item"), ids);
        wire.clear();

        assertThat(outcome(wire.connection, Items.upsert(db, "item"), ids))
            .as("size %s, batch %d", size, i)
            .isEqualTo(expected);

        boolean fails = expected.equals(TWICE_IN_ONE_STATEMENT);
        assertThat(wire.sorted()).as("size %s, batch %d is sorted", size, i).isEqualTo(!fails);
        refused += fails ? 1 : 0;
      }
      assertThat(refused).isBetween(size.equals("1") ? 0 : 1, size.equals("1") ? 0 : 35);
    }
  }

  @DatabaseTest(POSTGRESQL)
  void upsertsThatTheDriverDoesNotMergeAreSortedWithTheirRepeats(Database db) throws SQLException {
    Items.createPlain(db, "item", 3);
    Wire wire = new Wire(db.withOptions("reWriteBatchedInserts=true"), false);
    List<List<Integer>> entries =
        List.of(List.of(1, 3, 9), List.of(1, 3, 9), List.of(1, 1, 9), List.of(1, 2, 0));

    assertThat(Sql.batch(wire.connection, Items.upsert(db, "item") + " WHERE item.n < ?", entries))
        .containsExactly(1, 1, 1, 0);
    assertThat(wire.sorted()).isTrue();
    wire.clear();
    assertThat(Sql.batch(wire.connection, Items.merge("item"), Items.ones(3, 3, 1, 2)))
        .containsOnly(1);
    assertThat(wire.sorted()).isTrue();
  }

  @DatabaseTest(POSTGRESQL)
  void theEntryThatIsMergedWithNothingKeepsItsTrueCount(Database db) throws SQLException {
    Items.createPlain(db, "item", 3);
    Wire wire = new Wire(db.withOptions("reWriteBatchedInserts=true"), false);

    int[] counts =
        Sql.batch(
            wire.connection,
            "INSERT INTO item (n, id) VALUES (?, ?) ON CONFLICT DO NOTHING",
            Items.ones(9, 8, 8, 7, 4));

    assertThat(wire.sorted()).isTrue();
    assertThat(counts).containsExactly(-2, -2, -2, -2, 1);
  }

  private static Object outcome(Connection app, String sql, int[] ids) throws SQLException {
    try {
      Sql.batch(app, sql, Items.ones(ids));
      return Sql.strings(app, "SELECT id, n FROM item ORDER BY id");
    } catch (BatchUpdateException e) {
      return e.getSQLState();
    } finally {
      app.rollback();
    }
  }
}
