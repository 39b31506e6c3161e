package dev.lockstep.it.gate;

import dev.lockstep.it.support.Database;
import java.sql.Connection;
import java.sql.SQLException;

/** A second schema on the same server, with an {@code item} table of its own. */
final class Tenant implements AutoCloseable {
  final String schema;
  private final Database db;

  Tenant(Database db) throws SQLException {
    this.db = db;
    schema = db.name() + "_tenant";
    db.run(
        "CREATE SCHEMA " + schema,
        "CREATE TABLE " + schema + ".item (id BIGINT PRIMARY KEY, n BIGINT)",
        "INSERT INTO " + schema + ".item SELECT id, 0 FROM item");
  }

  /** Makes it the connection's own. Close the connection before this. */
  Connection enter(Connection connection) throws SQLException {
    if (db.target().isInnoDb()) {
      connection.setCatalog(schema);
    } else {
      connection.setSchema(schema);
    }
    connection.commit();
    return connection;
  }

  @Override
  public void close() throws SQLException {
    db.run("DROP TABLE " + schema + ".item", "DROP SCHEMA " + schema);
  }
}
