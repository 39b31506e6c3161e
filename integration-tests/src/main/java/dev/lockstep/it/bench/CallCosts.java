package dev.lockstep.it.bench;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** What single calls cost, on in-memory H2, where no network hides the wrapper. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(1)
@Warmup(iterations = 6, time = 1)
@Measurement(iterations = 8, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@SuppressWarnings("NullAway.Init") // JMH calls open() first.
public class CallCosts {
  private static final int ROWS = 100;

  @Param({"jdbc:", "jdbc:p6spy:", "jdbc:lockstep:"})
  public String prefix;

  private Connection connection;
  private PreparedStatement update;
  private int id;

  public CallCosts() {}

  @Setup
  public void open() throws SQLException {
    Contender.silenceP6spy();
    connection = DriverManager.getConnection(prefix + "h2:mem:");
    try (Statement statement = connection.createStatement()) {
      statement.execute("CREATE TABLE item (id INT PRIMARY KEY, n BIGINT, name VARCHAR(40))");
      statement.execute(
          "INSERT INTO item SELECT x - 1, 0, 'item number ' || x FROM SYSTEM_RANGE(1, "
              + ROWS
              + ")");
    }
    connection.setAutoCommit(false);
    update = connection.prepareStatement("UPDATE item SET n = ? WHERE id = ?");
  }

  @TearDown
  public void close() throws SQLException {
    connection.close();
  }

  @Benchmark
  @OperationsPerInvocation(ROWS)
  public void bindAndAddBatch() throws SQLException {
    for (int row = 0; row < ROWS; row++) {
      update.setLong(1, row);
      update.setInt(2, row);
      update.addBatch();
    }
    update.clearBatch();
  }

  @Benchmark
  public void updateAndCommit() throws SQLException {
    id = (id + 1) % ROWS;
    update.setLong(1, id);
    update.setInt(2, id);
    update.executeUpdate();
    connection.commit();
  }

  @Benchmark
  public long prepareQueryAndCommit() throws SQLException {
    id = (id + 1) % ROWS;
    return readAndCommit("SELECT n, name FROM item WHERE id = ?", id);
  }

  @Benchmark
  @OperationsPerInvocation(ROWS)
  public long readOneRowOfMany() throws SQLException {
    return readAndCommit("SELECT n, name FROM item WHERE id >= ?", 0);
  }

  private long readAndCommit(String sql, int parameter) throws SQLException {
    long sum = 0;
    try (PreparedStatement select = connection.prepareStatement(sql)) {
      select.setInt(1, parameter);
      try (ResultSet row = select.executeQuery()) {
        while (row.next()) {
          sum += row.getLong(1) + row.getString(2).length();
        }
      }
    }
    connection.commit();
    return sum;
  }
}
