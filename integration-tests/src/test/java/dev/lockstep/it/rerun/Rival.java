package dev.lockstep.it.rerun;

import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;

/** A vendor's transaction that adds 100 to the stock of products 2 and 1, and wins the deadlock. */
final class Rival {
  private final Database db;
  private final Connection connection;
  private Background<Boolean> finishing = Background.run(() -> {});

  Rival(Database db) throws SQLException {
    this.db = db;
    connection = db.vendorTransaction();
  }

  /** Call it before the victim's transaction takes a lock. */
  void begin() throws Exception {
    finish();
    db.favour(connection);
    Sql.run(connection, "UPDATE product SET stock = stock + 100 WHERE id = 2");
  }

  /** Call it when the victim holds product 1. The victim then loses by asking for product 2. */
  void waitForFirst() throws SQLException {
    finishing =
        Background.run(
            () -> {
              Sql.run(connection, "UPDATE product SET stock = stock + 100 WHERE id = 1");
              connection.commit();
            });
    db.awaitBlocked(connection);
  }

  void finish() throws Exception {
    finishing.join();
  }
}
