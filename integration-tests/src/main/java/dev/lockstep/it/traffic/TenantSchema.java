package dev.lockstep.it.traffic;

import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

/** A second schema with a copy of {@code item}, for as long as it is open. */
final class TenantSchema implements AutoCloseable {
  private final DataSource pool;
  private final boolean isCatalog;
  private final String home;
  private final String name;

  TenantSchema(DataSource pool) throws SQLException {
    this.pool = pool;
    try (Connection connection = pool.getConnection()) {
      isCatalog = connection.getSchema() == null;
      home = isCatalog ? connection.getCatalog() : connection.getSchema();
      name = connection.getCatalog() + "_other";
    }
    run(
        "CREATE SCHEMA " + name,
        "CREATE TABLE " + name + ".item (id BIGINT PRIMARY KEY, n BIGINT)",
        "INSERT INTO " + name + ".item SELECT id, 0 FROM item");
  }

  /** Points the connection at this schema, or back at its own. */
  void choose(Connection connection, boolean thisOne) throws SQLException {
    if (isCatalog) {
      connection.setCatalog(thisOne ? name : home);
    } else {
      connection.setSchema(thisOne ? name : home);
    }
  }

  @Override
  public void close() throws SQLException {
    run("DROP TABLE " + name + ".item", "DROP SCHEMA " + name);
  }

  private void run(String... statements) throws SQLException {
    Transactions.of(pool, (connection, number) -> Sql.run(connection, statements)).run(0);
  }
}
