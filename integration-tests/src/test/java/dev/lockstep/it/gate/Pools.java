package dev.lockstep.it.gate;

import com.zaxxer.hikari.HikariDataSource;
import dev.lockstep.it.support.Await;
import java.sql.SQLException;

final class Pools {
  private Pools() {}

  /** A pool that is still filling would spare the first transactions their contention. */
  static HikariDataSource filled(HikariDataSource pool) throws SQLException {
    Await.until(
        "the pool to fill",
        () -> pool.getHikariPoolMXBean().getTotalConnections() == pool.getMaximumPoolSize());
    return pool;
  }
}
