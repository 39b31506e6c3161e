package dev.lockstep.it.dialect;

import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.LockstepDataSource;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcDataSource;

/** Lockstep goes on after a query of its own has failed only if the transaction is whole. */
class OwnFailuresTest {
  private static final String BATCH = "UPDATE item SET n = 1 WHERE id = ?";

  private final AtomicInteger failures = new AtomicInteger();

  @DatabaseTest(except = DM8)
  void aFailureThatCostsNothingGoesUnnoticed(Database db) throws SQLException {
    assertUnnoticed(db, db.vendor());
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void aRollbackBehindAnOrdinaryErrorIsTold(Database db) throws SQLException {
    assertTold(db, db.vendor(), "gate=off");
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void aRollbackBehindARefusedLockIsTold(Database db) throws SQLException {
    assertTold(db, db.vendor(), "table.item.gate=items");
  }

  @DatabaseTest(H2)
  void onDm8AFailureThatUndoesOneStatementGoesUnnoticed(Database db) throws SQLException {
    assertUnnoticed(db, asDameng(db.vendor()));
  }

  /** As with ROLL_ON_ERR=1. */
  @DatabaseTest(H2)
  void onDm8AFailureThatUndoesTheTransactionIsTold(Database db) throws SQLException {
    assertTold(db, asDameng(db.vendor()), "gate=off");
  }

  private void assertUnnoticed(Database db, Connection vendor) throws SQLException {
    Connection app = afterANote(db, vendor, "table.item.gate=items", "SELECT * FROM missing");

    assertThat(Sql.batch(app, BATCH, List.of(List.of(2), List.of(1)))).containsExactly(1, 1);
    app.commit();

    assertThat(failures).hasPositiveValue();
    assertThat(db.numbers("SELECT n FROM item")).containsExactly(1L, 1L);
    assertThat(db.numbers("SELECT id FROM note")).containsExactly(1L);
  }

  private void assertTold(Database db, Connection vendor, String setting) throws SQLException {
    Connection app = afterANote(db, vendor, setting, "ROLLBACK", "SELECT * FROM missing");

    assertThatThrownBy(() -> Sql.batch(app, BATCH, List.of(List.of(2), List.of(1))))
        .hasFieldOrPropertyWithValue("SQLState", "40000")
        .hasCauseInstanceOf(SQLTransactionRollbackException.class);
    app.commit();

    assertThat(db.numbers("SELECT n FROM item")).containsExactly(0L, 0L);
    assertThat(db.numbers("SELECT id FROM note")).isEmpty();
  }

  /** A transaction that has written a note. Each query of Lockstep's meets these statements. */
  private Connection afterANote(Database db, Connection vendor, String setting, String... fault)
      throws SQLException {
    db.run(
        "CREATE TABLE note (id INT PRIMARY KEY)",
        "CREATE TABLE item (id INT PRIMARY KEY, n INT)",
        "INSERT INTO item VALUES (1, 0), (2, 0)");
    AtomicBoolean armed = new AtomicBoolean();
    Connection faulty =
        Disguise.beforePreparing(
            vendor,
            sql -> {
              if (armed.get() && !sql.equals(BATCH)) {
                failures.incrementAndGet();
                Sql.run(vendor, fault);
              }
            });
    Properties settings = new Properties();
    String[] parts = setting.split("=", 2);
    settings.setProperty("lockstep." + parts[0], parts[1]);
    DataSource source =
        Disguise.of(DataSource.class, new JdbcDataSource(), Map.of("getConnection", faulty));
    Connection app = LockstepDataSource.wrap(source, settings).getConnection();
    app.setAutoCommit(false);
    Sql.run(app, "INSERT INTO note VALUES (1)");
    if (vendor.getMetaData().getDriverName().startsWith("MySQL")) {
      // After an error, Connector/J no longer knows whether a transaction is open.
      assertThatThrownBy(() -> Sql.run(app, "INSERT INTO note VALUES (1)"))
          .isInstanceOf(SQLException.class);
    }
    armed.set(true);
    return app;
  }

  private static Connection asDameng(Connection h2) throws SQLException {
    DatabaseMetaData metaData =
        Disguise.of(
            DatabaseMetaData.class, h2.getMetaData(), Map.of("getDatabaseProductName", "DM DBMS"));
    return Disguise.of(Connection.class, h2, Map.of("getMetaData", metaData));
  }
}
