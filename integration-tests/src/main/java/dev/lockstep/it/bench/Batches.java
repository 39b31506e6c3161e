package dev.lockstep.it.bench;

import dev.lockstep.it.support.Database;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.SplittableRandom;

/** One batch of 100 entries on a table of 2,000 rows, in random order. */
enum Batches implements Work {
  SHUFFLED("UPDATE item SET n = n + ? WHERE id = ?"),

  /** Fifty rows, each assigned twice. */
  REPEATS("UPDATE item SET n = ? WHERE id = ?"),

  /** Assigns a unique column, as Hibernate's all-column updates do, so it cannot be sorted. */
  UNIQUE_COLUMN("UPDATE item SET n = n + 1, code = ? WHERE id = ?");

  private static final int ROWS = 2_000;
  private static final int ENTRIES = 100;

  private final String sql;

  Batches(String sql) {
    this.sql = sql;
  }

  @Override
  public void reset(Database db) throws SQLException {
    Table.create(db, ROWS, this == UNIQUE_COLUMN);
  }

  @Override
  public void run(Connection connection, int number, boolean sortByHand) throws SQLException {
    int[] ids = ids(number);
    Integer[] entries = new Integer[ENTRIES];
    Arrays.setAll(entries, entry -> entry);
    if (sortByHand) {
      Arrays.sort(entries, Comparator.comparingInt(entry -> ids[entry]));
    }
    try (PreparedStatement update = connection.prepareStatement(sql)) {
      for (int entry : entries) {
        update.setLong(
            1, this == SHUFFLED ? 1 : this == REPEATS ? stamp(number, entry) : ids[entry]);
        update.setInt(2, ids[entry]);
        update.addBatch();
      }
      update.executeBatch();
    }
  }

  @Override
  public void check(Database db, BitSet committed) throws SQLException {
    if (this != REPEATS) {
      Table.checkIncrements(db, committed, this::ids);
      return;
    }
    BitSet written = new BitSet();
    committed.stream().flatMap(number -> Arrays.stream(ids(number))).forEach(written::set);
    long[] stamps = Table.counters(db);
    for (int id = 0; id < ROWS; id++) {
      Table.require(written.get(id) ? isLastEntryFor(id, stamps[id], committed) : stamps[id] == 0);
    }
  }

  private boolean isLastEntryFor(int id, long stamp, BitSet committed) {
    int number = (int) ((stamp - 1) / ENTRIES);
    int entry = (int) ((stamp - 1) % ENTRIES);
    int[] ids = ids(number);
    return stamp > 0
        && committed.get(number)
        && ids[entry] == id
        && Arrays.stream(ids, entry + 1, ENTRIES).noneMatch(later -> later == id);
  }

  private static long stamp(int number, int entry) {
    return (long) number * ENTRIES + entry + 1;
  }

  private int[] ids(int number) {
    SplittableRandom random = new SplittableRandom(number);
    int distinct = this == REPEATS ? ENTRIES / 2 : ENTRIES;
    int[] chosen = random.ints(0, ROWS).distinct().limit(distinct).toArray();
    int[] ids = new int[ENTRIES];
    for (int entry = 0; entry < ENTRIES; entry++) {
      int place = random.nextInt(entry + 1);
      ids[entry] = ids[place];
      ids[place] = chosen[entry % distinct];
    }
    return ids;
  }
}
