package dev.lockstep.it.gate;

import static dev.lockstep.it.gate.Gates.gatedItems;
import static dev.lockstep.it.gate.Gates.increment;
import static dev.lockstep.it.gate.Gates.isClosed;
import static dev.lockstep.it.gate.Gates.items;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.LockstepDataSource;
import dev.lockstep.it.support.Await;
import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Proxies;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;

/** Connections that move to another session at each commit and rollback. */
class MovingSessionTest {
  private static final Map<String, String> GATE =
      Map.of("lockstep.table.item.gate", "items", "lockstep.gate-wait", "10m");

  private Database gated;
  private Database plain;

  private interface Ending {
    void end(Connection connection) throws SQLException;
  }

  @BeforeEach
  void createTables(Database db) throws SQLException {
    plain = db;
    gated = gatedItems(db);
  }

  private static long session(Connection connection) throws SQLException {
    return Sql.number(connection, "SELECT CONNECTION_ID()");
  }

  /** Lockstep's data source over a connection, with the gate. */
  private static Connection wrapped(Connection vendor) throws SQLException {
    GATE.forEach(System::setProperty);
    try {
      return LockstepDataSource.wrap(Proxies.of(DataSource.class, (method, args) -> vendor))
          .getConnection();
    } finally {
      GATE.keySet().forEach(System::clearProperty);
    }
  }

  /** A wrapper that shows neither the vendor's connection nor its URL. */
  private Connection opaque(Connection vendor) throws SQLException {
    Connection other = plain.vendor();
    return Proxies.of(
        Connection.class,
        (method, args) ->
            switch (method.getName()) {
              case "isWrapperFor" -> false;
              case "unwrap" -> throw new SQLException("Not a wrapper");
              case "getMetaData" -> other.getMetaData();
              default -> method.invoke(vendor, args);
            });
  }

  private void assertEveryEndReleases(Connection app) throws Exception {
    List<Ending> endings =
        List.of(
            Connection::commit, Connection::rollback, connection -> connection.setAutoCommit(true));
    for (Ending ending : endings) {
      app.setAutoCommit(false);
      Background.run(() -> Sql.run(app, increment("item", 1))).join();
      assertThat(isClosed(gated)).as("for another host").isTrue();

      ending.end(app);

      assertThat(plain.advisoryLocks()).as("ending %d", endings.indexOf(ending)).isEmpty();
    }
    assertThat(items(plain)).containsExactly(2L, 0L, 0L);
  }

  @DatabaseTest({MARIADB_CJ, MYSQL})
  void theVendorsConnectionMovesAtEachEnd() throws Exception {
    Connection vendor = plain.loadBalanced().vendorTransaction();
    long first = session(vendor);
    vendor.commit();
    assertThat(session(vendor)).isNotEqualTo(first);
    vendor.rollback();
    assertThat(session(vendor)).isEqualTo(first);
  }

  @DatabaseTest({MARIADB_CJ, MYSQL})
  void everyEndOfATransactionReleases() throws Exception {
    assertEveryEndReleases(gated.loadBalanced().lockstep());
  }

  @DatabaseTest({MARIADB_CJ, MYSQL})
  void soItDoesThroughAPool() throws Exception {
    assertEveryEndReleases(wrapped(plain.loadBalanced().vendorPool(1).getConnection()));
  }

  @DatabaseTest({MARIADB_CJ, MYSQL})
  void soItDoesThroughAWrapperThatHidesTheDriver() throws Exception {
    Connection app = wrapped(opaque(plain.loadBalanced().vendor()));
    // The wrapper gives the plain URL, so the probe needs another to count as another host.
    gated = Gates.otherHost(gated);
    assertEveryEndReleases(app);
  }

  /** It balances between its sources. */
  @DatabaseTest({MARIADB_CJ, MYSQL})
  void soItDoesOnAReplicationConnection() throws Exception {
    String url =
        plain
            .loadBalanced()
            .vendorUrl()
            .replace("loadbalance:", "replication:")
            .replaceAll("([\\w.]+):(\\d+)(?=[,/])", "(host=$1,port=$2,type=source)");
    try (Connection vendor = DriverManager.getConnection(url, plain.user(), plain.password())) {
      assertEveryEndReleases(wrapped(vendor));
    }
  }

  @DatabaseTest({MARIADB_CJ, MYSQL})
  void aRollbackToASavepointLeavesNoLockAndTheNextWriteIsGated() throws Exception {
    Connection app = gated.loadBalanced().lockstepTransaction();
    Sql.run(app, increment("item", 1));

    app.rollback(app.setSavepoint());
    assertThat(plain.advisoryLocks()).isEmpty();

    Sql.run(app, increment("item", 2));
    assertThat(plain.advisoryLocks()).hasSize(1);
    app.commit();
    assertThat(plain.advisoryLocks()).isEmpty();
  }

  @DatabaseTest({MARIADB_CJ, MYSQL})
  void aConnectionThatStaysKeepsItsLockUntilItHasCommitted() throws Exception {
    Connection pooled = plain.vendorPool(1).getConnection();
    List<Integer> heldAtCommit = new ArrayList<>();
    Connection app =
        wrapped(
            Proxies.of(
                Connection.class,
                (method, args) -> {
                  if (method.getName().equals("commit")) {
                    heldAtCommit.add(plain.advisoryLocks().size());
                  }
                  return method.invoke(pooled, args);
                }));
    app.setAutoCommit(false);
    Sql.run(app, increment("item", 1));

    app.commit();

    assertThat(heldAtCommit).containsExactly(1);
    assertThat(plain.advisoryLocks()).isEmpty();
  }

  @DatabaseTest({MARIADB_CJ, MYSQL})
  void anAutocommitWriteWaitsAndLeavesNoLockThoughEachStatementMoves() throws Exception {
    Connection app =
        gated.loadBalanced().withOptions("loadBalanceAutoCommitStatementThreshold=1").lockstep();
    Sql.run(app, increment("item", 2));
    assertThat(plain.advisoryLocks()).isEmpty();
    Connection holder = Gates.holder(gated);

    Background<Boolean> write = Background.run(() -> Sql.run(app, increment("item", 2)));
    Await.until("a wait for the other host", () -> write.isParked() || waitsInServer());
    assertThat(items(plain)).containsExactly(0L, 1L, 0L);
    holder.commit();

    write.join();
    assertThat(plain.advisoryLocks()).isEmpty();
    assertThat(items(plain)).containsExactly(1L, 2L, 0L);
  }

  private boolean waitsInServer() throws SQLException {
    return plain.number(
            "SELECT COUNT(*) FROM information_schema.processlist"
                + " WHERE db = DATABASE() AND state = 'User lock'")
        > 0;
  }

  /** The recipe reads, rolls back, and in autocommit also commits. */
  @DatabaseTest({MARIADB_CJ, MYSQL})
  void aParentsLockIsKeptThroughTheLookupAndNotLeftBehind() throws Exception {
    Connection app = plain.withSettings("table.note.parent=item(id)").loadBalanced().lockstep();
    long session = session(app);
    Sql.run(app, increment("note", 1));
    assertThat(session(app)).isEqualTo(session);
    assertThat(plain.advisoryLocks()).isEmpty();

    app.setAutoCommit(false);
    Sql.run(app, increment("note", 1));
    assertThat(session(app)).isEqualTo(session);
    assertThat(plain.advisoryLocks()).hasSize(1);
    app.commit();

    assertThat(plain.advisoryLocks()).isEmpty();
    assertThat(plain.numbers("SELECT n FROM note ORDER BY id")).containsExactly(2L, 0L, 0L);
  }

  /** Had the replay moved, such a statement would write on a session that never commits. */
  @DatabaseTest({MARIADB_CJ, MYSQL})
  void aReplayStaysOnTheSessionOfAServerPreparedStatement() throws Exception {
    Connection winner = plain.vendorTransaction();
    plain.favour(winner);
    Sql.run(winner, increment("item", 2));
    Connection app =
        plain.loadBalanced().withOptions("useServerPrepStmts=true").lockstepTransaction();
    try (PreparedStatement later = app.prepareStatement(increment("item", 3))) {
      Set<Long> sessions = Set.copyOf(plain.sessions());
      Sql.run(app, increment("item", 1));
      Background<Boolean> winning =
          Background.run(
              () -> {
                Sql.run(winner, increment("item", 1));
                winner.commit();
              });
      plain.awaitBlocked(winner);
      Sql.run(app, increment("item", 2));
      winning.join();

      assertThat(sessions).as("no other session was opened").contains(session(app));
      later.executeUpdate();
      app.commit();
    }
    assertThat(items(plain)).containsExactly(2L, 2L, 1L);
  }
}
