package dev.lockstep.it.replay;

import static dev.lockstep.it.support.Target.DM8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.LockstepDataSource;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Proxies;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import javax.sql.DataSource;

/** No row depends on knowing which drivers ignore {@code clearBatch}. */
class IgnoredClearBatchTest {
  @DatabaseTest(except = DM8)
  void eachEntryRunsOnceAndTheStatementStaysAsItWasSetUp(Database db) throws Exception {
    Duel duel = new Duel(db);
    Connection app = through(db, false);
    PreparedStatement prepared = app.prepareStatement(Duel.BUMP);

    Statement plain = app.createStatement();

    duel.begin();
    prepared.setQueryTimeout(60);
    Duel.bump(app, 1);
    assertThat(duel.lose(() -> fill(prepared, 3, 2).executeBatch())).containsExactly(1, 1);
    assertThat(prepared.executeUpdate()).as("its last value is still bound").isEqualTo(1);
    fill(prepared, 1).clearBatch();
    assertThat(fill(prepared, 5).executeBatch()).containsExactly(1);
    plain.addBatch("UPDATE item SET n = n + 1 WHERE id = 5");
    plain.addBatch("UPDATE item SET n = n + 1 WHERE id = 4");
    assertThat(plain.executeBatch()).containsExactly(1, 1);
    assertThat(plain.executeBatch()).isEmpty();
    app.commit();

    assertThat(prepared.getQueryTimeout()).isEqualTo(60);
    duel.assertRows(101, 2, 101, 1, 2);
  }

  @DatabaseTest(except = DM8)
  void entriesThatAPoolsCacheBringsBackAreNeverCommitted(Database db) throws Exception {
    new Duel(db).winner().close();
    Connection app = through(db, true);
    PreparedStatement prepared = app.prepareStatement(Duel.BUMP);
    fill(prepared, 1).clearBatch();

    assertThatThrownBy(() -> fill(prepared, 2).executeBatch())
        .hasMessageContaining("earlier batch");
    assertThatThrownBy(app::commit).isInstanceOf(SQLTransactionRollbackException.class);
    app.rollback();

    assertThat(db.numbers("SELECT n FROM item")).containsOnly(0L);
  }

  private static PreparedStatement fill(PreparedStatement statement, int... ids)
      throws SQLException {
    for (int id : ids) {
      statement.setInt(1, id);
      statement.addBatch();
    }
    return statement;
  }

  /** With a cache, closing a prepared statement only keeps it for the next caller. */
  private static Connection through(Database db, boolean caches) throws SQLException {
    Connection vendor = db.vendor();
    Map<Object, Object> cache = new HashMap<>();
    Connection connection =
        Proxies.of(
            Connection.class,
            (method, args) -> {
              boolean cached =
                  caches
                      && method.getName().equals("prepareStatement")
                      && args[0].equals(Duel.BUMP);
              Object result =
                  cached && cache.containsKey(args[0])
                      ? cache.get(args[0])
                      : method.invoke(vendor, args);
              if (cached) {
                cache.put(args[0], result);
              }
              return !(result instanceof Statement)
                  ? result
                  : Proxies.of(
                      method.getReturnType(),
                      (call, values) ->
                          call.getName().equals("clearBatch")
                                  || (cached && call.getName().equals("close"))
                              ? null
                              : call.invoke(result, values));
            });
    Connection app =
        LockstepDataSource.wrap(
                Proxies.of(
                    DataSource.class,
                    (method, args) ->
                        method.getName().equals("getConnection")
                            ? connection
                            : method.getName().equals("isWrapperFor") ? false : null))
            .getConnection();
    app.setAutoCommit(false);
    return app;
  }
}
