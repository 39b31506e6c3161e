package dev.lockstep.it.bench;

import dev.lockstep.it.support.Database;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.SplittableRandom;

/** One batch in random order, which assigns each of fifty rows twice. */
final class Repeats implements JdbcWork {
  private static final int ENTRIES = 100;

  @Override
  public void reset(Database db) throws SQLException {
    Table.reset(db, Batches.ROWS);
  }

  @Override
  public void run(Connection connection, int number, boolean sortByHand) throws SQLException {
    int[] ids = ids(number);
    Integer[] entries = new Integer[ids.length];
    Arrays.setAll(entries, entry -> entry);
    if (sortByHand) {
      Arrays.sort(entries, Comparator.comparingInt(entry -> ids[entry]));
    }
    try (PreparedStatement update =
        connection.prepareStatement("UPDATE item SET n = ? WHERE id = ?")) {
      for (int entry : entries) {
        update.setLong(1, (long) number * ENTRIES + entry + 1);
        update.setInt(2, ids[entry]);
        update.addBatch();
      }
      update.executeBatch();
    }
  }

  @Override
  public void check(Database db, BitSet committed) throws SQLException {
    Table.checkStamps(db, committed, ENTRIES, Repeats::ids);
  }

  private static int[] ids(int number) {
    SplittableRandom random = new SplittableRandom(~number);
    int[] chosen = Batches.ids(number, ENTRIES / 2);
    int[] ids = new int[ENTRIES];
    for (int entry = 0; entry < ENTRIES; entry++) {
      int place = random.nextInt(entry + 1);
      ids[entry] = ids[place];
      ids[place] = chosen[entry % chosen.length];
    }
    return ids;
  }
}
