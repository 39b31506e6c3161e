package dev.lockstep.it.bench;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * Two rows of many, with 5 ms of think time between them. At random, one transaction in 1,000 meets
 * the next on the same two rows in opposite order, and they deadlock.
 */
final class RareDeadlocks implements Work {
  private static final int ROWS = 50_000;
  private static final long THINK_MILLIS = 5;

  /** A closed gate keeps a pair apart, and then neither may wait long for the other. */
  private static final long MEET_MILLIS = 50;

  private final Map<Integer, CountDownLatch> meetings = new ConcurrentHashMap<>();

  @Override
  public void reset(Database db) throws SQLException {
    Table.create(db, ROWS, false);
    meetings.clear();
  }

  @Override
  public void run(Connection connection, int number, boolean sortByHand) throws SQLException {
    int[] ids = ids(number);
    Sql.update(connection, "UPDATE item SET n = n + 1 WHERE id = ?", ids[0]);
    try {
      Thread.sleep(THINK_MILLIS);
      if (collides(number)) {
        CountDownLatch both = meetings.computeIfAbsent(number / 2, pair -> new CountDownLatch(2));
        both.countDown();
        boolean unused = both.await(MEET_MILLIS, TimeUnit.MILLISECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SQLException("Interrupted", e);
    }
    Sql.update(connection, "UPDATE item SET n = n + 1 WHERE id = ?", ids[1]);
  }

  @Override
  public void check(Database db, BitSet committed) throws SQLException {
    Table.checkIncrements(db, committed, RareDeadlocks::ids);
  }

  private static boolean collides(int number) {
    return new SplittableRandom(number / 2).nextInt(500) == 0;
  }

  private static int[] ids(int number) {
    int first = 2 * (collides(number) ? number / 2 * 2 : number) % ROWS;
    return collides(number) && number % 2 == 1
        ? new int[] {first + 1, first}
        : new int[] {first, first + 1};
  }
}
