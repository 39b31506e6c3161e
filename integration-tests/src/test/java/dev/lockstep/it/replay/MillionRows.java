package dev.lockstep.it.replay;

import dev.lockstep.it.support.Sql;
import java.io.StringReader;
import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.sql.Types;
import java.util.Calendar;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Runs huge transactions in a small heap, and prints for each the most that it retained and what
 * became of a deadlock at its end. The driver beneath keeps nothing, so all of that is Lockstep's.
 */
final class MillionRows {
  static final long LIMIT = 4 << 20;

  private static final int MILLION = 1_000_000;
  private static final String INSERT = "INSERT INTO sink VALUES (?, ?, ?, ?)";

  private final Connection app;
  private long baseline;
  private long peak;
  private int done;
  private int nextSample;

  private MillionRows(Connection app) {
    this.app = app;
  }

  public static void main(String[] arguments) throws Exception {
    try (FakeDameng dm = new FakeDameng()) {
      Connection app = dm.lockstepTransaction("retry-memory=" + LIMIT + "B", "retry-backoff=1ms");
      MillionRows run = new MillionRows(app);
      Map<String, Workload> workloads = new LinkedHashMap<>();
      workloads.put("statements", rows -> run.write(rows, 0));
      workloads.put("batches", rows -> run.write(rows, 1000));
      workloads.put("one-batch", rows -> run.write(rows, MILLION));
      workloads.put("wide-values", rows -> run.writeWide(rows / 50));
      workloads.put("savepoints", rows -> run.savepoints(rows / 50));
      workloads.put("unclosed-queries", rows -> run.query(rows / 100));
      workloads.put("irregular-reading", rows -> run.read(rows, true));
      workloads.put("reading", rows -> run.read(rows, false));
      for (Map.Entry<String, Workload> workload : workloads.entrySet()) {
        long retained = run.measure(workload.getValue());
        dm.fail(1, FakeDameng.DEADLOCK);
        String outcome = "healed";
        try {
          Sql.update(app, Duel.BUMP, 3);
        } catch (SQLException e) {
          outcome = e.getSuppressed()[0].getMessage();
        }
        app.rollback();
        System.out.println("workload|" + workload.getKey() + "|" + retained + "|" + outcome);
      }
    }
  }

  private interface Workload {
    void run(int rows) throws SQLException;
  }

  private long measure(Workload workload) throws SQLException {
    nextSample = Integer.MAX_VALUE;
    workload.run(1000);
    app.rollback();
    baseline = retained();
    peak = 0;
    done = 0;
    nextSample = 1000;
    workload.run(MILLION);
    return peak;
  }

  /** Samples often enough to come within a quarter of the peak, which is just before the limit. */
  private void step() {
    if (++done == nextSample) {
      peak = Math.max(peak, retained() - baseline);
      nextSample += done < 100_000 ? done / 4 : done;
    }
  }

  private static long retained() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  private void write(int rows, int batchSize) throws SQLException {
    try (PreparedStatement insert = app.prepareStatement(INSERT)) {
      for (int i = 1; i <= rows; i++) {
        insert.setInt(1, i);
        insert.setLong(2, i);
        insert.setString(3, "row 行 " + i);
        insert.setObject(4, i, Types.INTEGER);
        if (batchSize == 0) {
          insert.executeUpdate();
        } else {
          insert.addBatch();
          if (i % batchSize == 0 || i == rows) {
            insert.executeBatch();
          }
        }
        step();
      }
    }
  }

  private void writeWide(int rows) throws SQLException {
    for (int i = 0; i < rows; i++) {
      try (PreparedStatement insert = app.prepareStatement(INSERT + " -- " + i % 2)) {
        insert.setFetchSize(10);
        insert.setBigDecimal(1, new BigDecimal(i + ".12345678901234567890"));
        insert.setTimestamp(2, new Timestamp(i), Calendar.getInstance());
        insert.setBytes(3, new byte[100]);
        insert.setCharacterStream(4, new StringReader("行".repeat(100)));
        insert.executeUpdate();
      }
      step();
    }
  }

  private void savepoints(int count) throws SQLException {
    for (int i = 0; i < count; i++) {
      app.releaseSavepoint(app.setSavepoint("s"));
      step();
    }
  }

  /** The result sets are closed only by the statement's next execution. */
  private void query(int count) throws SQLException {
    try (PreparedStatement query = app.prepareStatement("SELECT id, n FROM item")) {
      for (int i = 0; i < count; i++) {
        ResultSet rows = query.executeQuery();
        while (rows.next()) {
          rows.getInt("id");
          rows.getString(2);
        }
        step();
      }
    }
  }

  private void read(int count, boolean irregularly) throws SQLException {
    try (Statement query = app.createStatement();
        ResultSet rows = query.executeQuery("SELECT id FROM million")) {
      for (int i = 0; i < count && rows.next(); i++) {
        if (rows.getInt(1) % 2 == 0 && irregularly) {
          rows.getLong(1);
        }
        step();
      }
    }
  }
}
