package dev.lockstep.it.demo;

import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;

/** A uniquely named table of counters that start at 0, with ids from 0. Closing drops it. */
public final class Counters implements AutoCloseable {
  private final Connection owner;
  private final int rows;
  private final String name = "lockstep_demo_" + UUID.randomUUID().toString().substring(0, 8);

  /** The owner is a vendor's connection in autocommit, which stays the caller's to close. */
  public Counters(Connection owner, int rows) throws SQLException {
    this.owner = owner;
    this.rows = rows;
    Sql.run(owner, "CREATE TABLE " + name + " (id INT PRIMARY KEY, n BIGINT NOT NULL)");
    try {
      List<String> values = IntStream.range(0, rows).mapToObj(id -> "(" + id + ", 0)").toList();
      Sql.run(owner, "INSERT INTO " + name + " VALUES " + String.join(", ", values));
    } catch (SQLException e) {
      close();
      throw e;
    }
  }

  public String name() {
    return name;
  }

  public int rows() {
    return rows;
  }

  /** Every counter, in the order of the ids. */
  public long[] values() throws SQLException {
    List<Long> values = Sql.numbers(owner, "SELECT n FROM " + name + " ORDER BY id");
    return values.stream().mapToLong(Long::longValue).toArray();
  }

  @Override
  public void close() throws SQLException {
    Sql.run(owner, "DROP TABLE " + name);
  }
}
