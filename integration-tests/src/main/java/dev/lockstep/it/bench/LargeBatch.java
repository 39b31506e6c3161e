package dev.lockstep.it.bench;

import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import javax.sql.DataSource;

/** One batch that updates every row of the table, in scattered order. */
final class LargeBatch {
  /** A prime, so that stepping by it visits every row once. */
  private static final long STRIDE = 611_953;

  private static final int HEAP_SAMPLES = 12;

  private LargeBatch() {}

  static double microsPerEntry(Database db, DataSource pool, int entries) throws SQLException {
    Table.create(db, entries, false);
    long start = System.nanoTime();
    run(pool, entries, () -> {});
    double micros = (System.nanoTime() - start) / 1e3 / entries;
    check(db, entries);
    return micros;
  }

  /** The most live heap seen, in a run of its own since the collections would spoil a timing. */
  static double bytesPerEntry(Database db, DataSource pool, int entries) throws Exception {
    Table.create(db, entries, false);
    pool.getConnection().close();
    long before = liveHeap();
    long[] filled = {0};
    Background<Boolean> batch =
        Background.run(() -> run(pool, entries, () -> filled[0] = liveHeap()));
    long peak = 0;
    for (int samples = 0; !batch.isDone(); samples++) {
      peak = Math.max(peak, liveHeap());
      // Filling, sorting and binding again all happen early; the rest is waiting for the server.
      Thread.sleep(Math.max(5, entries / 10_000) * (samples < HEAP_SAMPLES ? 1L : 20L));
    }
    batch.join();
    check(db, entries);
    return (double) (Math.max(peak, filled[0]) - before) / entries;
  }

  private static void run(DataSource pool, int entries, Runnable whenFilled) throws SQLException {
    try (Connection connection = pool.getConnection();
        PreparedStatement update =
            connection.prepareStatement("UPDATE item SET n = ? WHERE id = ?")) {
      for (long i = 0; i < entries; i++) {
        int id = (int) (i * STRIDE % entries);
        update.setLong(1, id + 1L);
        update.setInt(2, id);
        update.addBatch();
      }
      whenFilled.run();
      Table.require(
          Arrays.stream(update.executeBatch())
                  .filter(count -> count == 1 || count == Statement.SUCCESS_NO_INFO)
                  .count()
              == entries);
      connection.commit();
    }
  }

  private static void check(Database db, int entries) throws SQLException {
    Table.require(db.number("SELECT COUNT(*) FROM item WHERE n = id + 1") == entries);
  }

  private static long liveHeap() {
    ManagementFactory.getMemoryMXBean().gc();
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(memory -> memory.getType() == MemoryType.HEAP)
        .mapToLong(memory -> memory.getCollectionUsage().getUsed())
        .sum();
  }
}
