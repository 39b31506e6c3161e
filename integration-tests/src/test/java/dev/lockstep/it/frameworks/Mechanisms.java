package dev.lockstep.it.frameworks;

import static dev.lockstep.it.frameworks.JdbcTemplateTest.increment;
import static dev.lockstep.it.frameworks.JdbcTemplateTest.transactions;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.LockstepDataSource;
import dev.lockstep.it.support.Database;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** Shows that a data source gates, replays and orders, on a table of three {@link Product}s. */
final class Mechanisms {
  /** The setting that the data source must have. */
  static final String GATE = "table.product.gate=shop";

  private Mechanisms() {}

  static LockstepDataSource wrap(DataSource dataSource) {
    return LockstepDataSource.wrap(dataSource, gateProperties());
  }

  static Properties gateProperties() {
    Properties settings = new Properties();
    settings.setProperty("lockstep.table.product.gate", "shop");
    return settings;
  }

  static void assertEveryMechanismWorks(Database db, DataSource pool) throws Exception {
    JdbcTemplate jdbc = new JdbcTemplate(pool);
    for (int loan = 0; loan < 2; loan++) {
      db.run("UPDATE product SET stock = 0");
      Collisions.loseDeadlock(
          db,
          midway ->
              transactions(pool)
                  .executeWithoutResult(
                      status -> {
                        jdbc.queryForList("SELECT name FROM product WHERE id = ?", 3);
                        increment(jdbc, 1);
                        assertThat(advisoryLocks(db)).as("the gate").hasSize(1);
                        midway.run();
                        increment(jdbc, 2);
                      }));
      assertThat(db.numbers("SELECT stock FROM product ORDER BY id")).containsExactly(11L, 11L, 0L);
      assertThat(db.advisoryLocks()).isEmpty();
    }
    Collisions.assertLocksInKeyOrder(db, JdbcTemplateTest.updateInTransaction(pool));
  }

  private static List<String> advisoryLocks(Database db) {
    try {
      return db.advisoryLocks();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
