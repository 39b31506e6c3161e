package dev.lockstep.it.replay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Await;
import dev.lockstep.it.support.Sql;
import java.io.ByteArrayInputStream;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Takes Lockstep's share of a heap of 32 MB in each way that an application can, and checks that it
 * comes back. The driver beneath keeps nothing.
 */
final class SmallHeap {
  private static final String UPDATE = "UPDATE sink SET a = ? WHERE id = ?";

  /** Two holders of this many rows do not fit in the share, and one does. */
  private static final int ROWS = 150;

  private static final int ROW_CHARS = 5_000;

  private final FakeDameng dm;
  private final Connection probe;
  private final List<AutoCloseable> held = new ArrayList<>();

  private interface Holder {
    AutoCloseable take() throws SQLException;
  }

  private SmallHeap(FakeDameng dm) throws SQLException {
    this.dm = dm;
    probe = dm.lockstepTransaction("retry-backoff=1ms");
  }

  public static void main(String[] arguments) throws Exception {
    try (FakeDameng dm = new FakeDameng()) {
      runOversized(dm.vendorTransaction());
      runOversized(dm.lockstepTransaction());

      SmallHeap heap = new SmallHeap(dm);
      Connection pooled = dm.lockstepTransaction();
      pooled.setAutoCommit(true);
      heap.comesBack("a journal", () -> write(dm.lockstepTransaction(), ROWS));
      heap.comesBack("a batch", () -> fill(pooled.prepareStatement(UPDATE), ROWS));
      heap.comesBack("a bound array", () -> bind(pooled.prepareStatement(UPDATE)));
    }
  }

  /** A batch that could be sorted, and values, that are each too large to keep or to copy. */
  private static void runOversized(Connection app) throws SQLException {
    try (PreparedStatement update = fill(app.prepareStatement(UPDATE), 10_000)) {
      assertThat(update.executeBatch()).hasSize(10_000).containsOnly(1);
      byte[] large = new byte[8 << 20];
      update.setBytes(1, large);
      assertThat(update.executeUpdate()).isEqualTo(1);
      update.setBinaryStream(1, new ByteArrayInputStream(large));
      assertThat(update.executeUpdate()).isEqualTo(1);
    }
    app.close();
  }

  private void comesBack(String what, Holder holder) throws Exception {
    held.add(holder.take());
    assertThat(heals(ROWS)).as("a large transaction beside " + what).isFalse();
    assertThat(heals(3)).as("a small transaction beside " + what).isTrue();
    held.get(0).close();
    assertThat(heals(ROWS)).as("after closing " + what).isTrue();

    held.set(0, holder.take());
    assertThat(heals(ROWS)).as("a large transaction beside " + what).isFalse();
    held.clear();
    Await.until(
        "the heap of " + what + " that was dropped",
        () -> {
          System.gc();
          return heals(ROWS);
        });
  }

  private boolean heals(int rows) throws SQLException {
    write(probe, rows);
    dm.fail(1, FakeDameng.DEADLOCK);
    try {
      return Sql.update(probe, Duel.BUMP, 3) == 1;
    } catch (SQLException e) {
      assertThat(e.getSuppressed()[0]).hasMessageContaining("share of the heap");
      return false;
    } finally {
      probe.rollback();
    }
  }

  private static Connection write(Connection app, int rows) throws SQLException {
    for (int row = 0; row < rows; row++) {
      Sql.update(app, UPDATE, "x".repeat(ROW_CHARS), row);
    }
    return app;
  }

  private static PreparedStatement fill(PreparedStatement update, int rows) throws SQLException {
    for (int row = rows; row > 0; row--) {
      update.setString(1, "x".repeat(ROW_CHARS));
      update.setInt(2, row);
      update.addBatch();
    }
    return update;
  }

  private static PreparedStatement bind(PreparedStatement update) throws SQLException {
    update.setBytes(1, new byte[1_000_000]);
    return update;
  }
}
