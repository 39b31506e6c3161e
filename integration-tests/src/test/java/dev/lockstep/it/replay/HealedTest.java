package dev.lockstep.it.replay;

import static dev.lockstep.it.replay.Duel.BUMP;
import static dev.lockstep.it.replay.Duel.bump;
import static dev.lockstep.it.support.Target.DM8;
import static dev.lockstep.it.support.Target.H2;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static dev.lockstep.it.support.Target.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.lockstep.it.support.Background;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Deadlocks;
import dev.lockstep.it.support.Sql;
import dev.lockstep.it.support.Target;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;

/** Deadlocks that the application never sees. */
class HealedTest {
  private static final String NOTE = "INSERT INTO note VALUES (1)";
  private static final String THREE_ROWS = "UPDATE item SET n = n + 1 WHERE id IN (1, 2, 3)";

  private Duel duel;

  @BeforeEach
  void createTables(Database db) throws SQLException {
    duel = new Duel(db);
  }

  @DatabaseTest(except = DM8)
  void theVendorsDriverLosesBothStagings(Database db) throws Exception {
    Connection app = db.vendorTransaction();
    duel.begin();
    bump(app, 1);
    assertThat(duel.loseAndFail(app)).matches(Deadlocks::isDeadlock);
    app.rollback();
    duel.assertOnlyWinner();

    app.setAutoCommit(true);
    duel.begin();
    assertThat(duel.loseWithin(() -> catchThrowable(() -> Sql.run(app, THREE_ROWS))))
        .matches(Deadlocks::isDeadlock);
    duel.assertOnlyWinner();
  }

  /** One way to run a write of one row; returns its count. */
  private interface Form {
    long run(Connection connection, String sql) throws SQLException;
  }

  private interface Plain {
    long run(Statement statement, String sql) throws SQLException;
  }

  private interface Prepared {
    long run(PreparedStatement statement) throws SQLException;
  }

  private static Form plain(Plain form) {
    return (connection, sql) -> {
      try (Statement statement = connection.createStatement()) {
        return form.run(statement, sql);
      }
    };
  }

  private static Form prepared(Prepared form) {
    return (connection, sql) -> {
      try (PreparedStatement statement = connection.prepareStatement(sql)) {
        return form.run(statement);
      }
    };
  }

  private static List<Form> mainForms() {
    return List.of(
        plain((s, sql) -> s.execute(sql) ? -1 : s.getUpdateCount()),
        plain((s, sql) -> s.executeLargeUpdate(sql, Statement.RETURN_GENERATED_KEYS)),
        plain(
            (s, sql) -> {
              s.addBatch(sql);
              return s.executeBatch()[0];
            }),
        prepared(s -> s.execute() ? -1 : s.getLargeUpdateCount()),
        prepared(
            s -> {
              s.addBatch();
              return s.executeLargeBatch()[0];
            }));
  }

  private static List<Form> otherForms(Target target) {
    String[] names = {"n"};
    int keys = Statement.RETURN_GENERATED_KEYS;
    List<Form> forms = new ArrayList<>();
    forms.add(plain(Statement::executeUpdate));
    forms.add(plain(Statement::executeLargeUpdate));
    forms.add(plain((s, sql) -> s.executeUpdate(sql, keys)));
    forms.add(plain((s, sql) -> s.executeUpdate(sql, names)));
    forms.add(plain((s, sql) -> s.executeLargeUpdate(sql, names)));
    forms.add(plain((s, sql) -> s.execute(sql, keys) ? -1 : s.getUpdateCount()));
    forms.add(plain((s, sql) -> s.execute(sql, names) ? -1 : s.getUpdateCount()));
    forms.add(prepared(PreparedStatement::executeUpdate));
    forms.add(prepared(PreparedStatement::executeLargeUpdate));
    if (target != POSTGRESQL) {
      int[] columns = {1};
      forms.add(plain((s, sql) -> s.executeUpdate(sql, columns)));
      forms.add(plain((s, sql) -> s.executeLargeUpdate(sql, columns)));
      forms.add(plain((s, sql) -> s.execute(sql, columns) ? -1 : s.getUpdateCount()));
    }
    return forms;
  }

  @DatabaseTest(except = DM8)
  void everyExecuteFormRunsAgainExactlyOnce(Database db) throws Exception {
    Connection app = duel.app();
    List<Form> forms = new ArrayList<>(mainForms());
    forms.addAll(otherForms(db.target()));
    // H2 stages a deadlock in no time, so there every form takes its turn as the one that fails.
    for (Form failing : db.target() == H2 ? forms : mainForms()) {
      duel.begin();
      for (Form form : forms) {
        assertThat(form.run(app, NOTE)).isEqualTo(1);
      }
      bump(app, 1);
      assertThat(duel.lose(() -> failing.run(app, "UPDATE item SET n = n + 1 WHERE id = 3")))
          .isEqualTo(1);
      app.commit();

      duel.assertRows(101, 0, 101, 0, 0);
      assertThat(duel.notes()).hasSameSizeAs(forms);
    }
  }

  @DatabaseTest(except = DM8)
  void batchesHealSortedOrAsGiven(Database db) throws Exception {
    // As given, MariaDB's driver and H2 run on with rows 2 and 4 in a new transaction.
    for (String order : List.of("order=true", "order=false")) {
      loseInBatch(duel.way(order));
    }
    List<String> modes =
        switch (db.target()) {
          case MARIADB ->
              List.of("disablePipeline=true", "useBulkStmts=true", "useServerPrepStmts=true");
          case MARIADB_CJ, MYSQL ->
              List.of(
                  "rewriteBatchedStatements=true",
                  "useServerPrepStmts=true",
                  "useLocalTransactionState=true");
          default -> List.of();
        };
    for (String mode : modes) {
      loseInBatch(duel.way("order=false").withOptions(mode));
    }
  }

  private void loseInBatch(Database way) throws Exception {
    // For a batch in bulk, only newer servers give each entry's count.
    List<List<Integer>> ids = List.of(List.of(5), List.of(3), List.of(4), List.of(2));
    Connection vendor = way.vendorTransaction();
    int[] vendors = Sql.batch(vendor, BUMP, ids);
    vendor.rollback();
    Connection app = way.lockstepTransaction();
    duel.begin();
    Sql.batch(app, "INSERT INTO note VALUES (?)", List.of(List.of(7), List.of(8)));
    bump(app, 1);
    int[] counts = duel.lose(() -> Sql.batch(app, BUMP, ids));
    app.commit();

    assertThat(counts).as(way.lockstepUrl()).hasSize(4).containsExactly(vendors);
    duel.assertRows(101, 1, 101, 1, 1);
    assertThat(duel.notes()).containsExactly(7L, 8L);
  }

  @DatabaseTest(except = DM8)
  void aQueryThatLosesShowsTheWinnersRow() throws Exception {
    Connection app = duel.app();
    duel.begin();
    assertThat(Sql.numbers(app, "SELECT n FROM item WHERE id > 3")).containsExactly(0L, 0L);
    bump(app, 1);
    long seen = duel.lose(() -> Sql.number(app, "SELECT n FROM item WHERE id = 3 FOR UPDATE"));
    Sql.update(app, "UPDATE item SET n = ? WHERE id = 3", seen + 1);
    app.commit();

    duel.assertRows(101, 0, 101, 0, 0);
  }

  @DatabaseTest(except = DM8)
  void savepointsAreSetAgain(Database db) throws Exception {
    Connection app = duel.app();
    duel.begin();
    Savepoint undone = app.setSavepoint();
    bump(app, 4);
    app.rollback(undone);
    app.releaseSavepoint(undone);
    Savepoint kept = app.setSavepoint("kept");
    bump(app, 1);
    app.releaseSavepoint(kept);
    Savepoint live = db.target() == POSTGRESQL ? null : app.setSavepoint();
    bump(app, 5);
    duel.loseAndHeal(app);
    if (live != null) {
      app.rollback(live);
    }
    app.commit();

    duel.assertRows(101, 0, live == null ? 101 : 100, 0, live == null ? 1 : 0);
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void aFetchThatLosesGoesOnFromTheSameRow(Database db) throws Exception {
    // Rows this wide leave the server one by one, so the first are read before the third is locked.
    String query = "SELECT id, n, REPEAT('x', 100000) FROM item ORDER BY id";
    Connection app = duel.app();
    // Here a plain read locks, and promises the application nothing.
    app.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
    duel.begin();
    Sql.run(app, NOTE);
    try (PreparedStatement statement = app.prepareStatement(query)) {
      statement.setFetchSize(db.target().usesConnectorJ() ? Integer.MIN_VALUE : 1);
      List<String> seen = new ArrayList<>();
      AtomicBoolean executed = new AtomicBoolean();
      duel.beforeCommit(() -> assertThat(executed).isTrue());
      duel.loseWithin(
          () -> {
            try (ResultSet rows = statement.executeQuery()) {
              executed.set(true);
              while (rows.next()) {
                int id = rows.getInt(1);
                seen.add(id < 3 ? "" + id : id + "=" + rows.getInt(2));
              }
            }
            return seen;
          });
      assertThat(seen).containsExactly("1", "2", "3=100", "4=0", "5=0");
    }
    bump(app, 1);
    app.commit();

    duel.assertRows(101, 0, 100, 0, 0);
    assertThat(duel.notes()).containsExactly(1L);
  }

  @DatabaseTest(POSTGRESQL)
  void aCommitThatLosesIsMadeAgain(Database db) throws Exception {
    db.run(
        "CREATE FUNCTION bump() RETURNS trigger LANGUAGE plpgsql AS"
            + " 'BEGIN UPDATE item SET n = n + 1 WHERE id = 3; RETURN NULL; END'",
        "CREATE CONSTRAINT TRIGGER late AFTER INSERT ON note INITIALLY DEFERRED"
            + " FOR EACH ROW EXECUTE FUNCTION bump()");
    Connection app = duel.app();
    for (Background.Work commit :
        List.<Background.Work>of(app::commit, () -> app.setAutoCommit(true))) {
      duel.begin();
      assertThat(Sql.number(app, "SELECT n FROM item WHERE id = 5")).isZero();
      Sql.run(app, NOTE);
      bump(app, 1);
      duel.lose(
          () -> {
            commit.run();
            return true;
          });

      duel.assertRows(101, 0, 101, 0, 0);
      assertThat(duel.notes()).containsExactly(1L);
    }
    assertThat(app.getAutoCommit()).isTrue();
  }

  @DatabaseTest(except = DM8)
  void openStatementsKeepTheirOptionsBindingsAndBatches() throws Exception {
    Connection app = duel.app();
    duel.begin();
    try (Statement limited = app.createStatement();
        PreparedStatement bound = app.prepareStatement("INSERT INTO note VALUES (?)");
        PreparedStatement pending = app.prepareStatement("INSERT INTO note VALUES (?)");
        PreparedStatement failing = app.prepareStatement(BUMP)) {
      limited.setMaxRows(2);
      limited.setQueryTimeout(60);
      assertThat(limited.execute("SELECT id, n FROM item ORDER BY id")).isTrue();
      bound.setInt(1, 10);
      bound.execute();
      bound.setInt(1, 11);
      pending.setInt(1, 20);
      pending.addBatch();
      bump(app, 1);
      failing.setInt(1, 5);
      failing.addBatch();
      failing.setInt(1, 3);

      assertThat(duel.<Integer>lose(failing::executeUpdate)).isEqualTo(1);

      ResultSet rows = limited.getResultSet();
      assertThat(limited.getResultSet()).isSameAs(rows);
      assertThat(rows.getStatement()).isSameAs(limited);
      assertThat(rest(rows)).containsExactly("1=100", "2=0");
      assertThat(limited.getMoreResults()).isFalse();
      assertThat(rows.isClosed()).isTrue();
      assertThat(limited.getQueryTimeout()).isEqualTo(60);
      assertThat(rest(limited.executeQuery("SELECT id, n FROM item ORDER BY id"))).hasSize(2);
      assertThat(bound.getUpdateCount()).isEqualTo(1);
      assertThat(bound.executeUpdate()).isEqualTo(1);
      assertThat(pending.executeBatch()).containsExactly(1);
      assertThat(failing.executeUpdate()).isEqualTo(1);
      assertThat(failing.executeBatch()).containsExactly(1);
    }
    app.commit();

    duel.assertRows(101, 0, 102, 0, 1);
    assertThat(duel.notes()).containsExactly(10L, 11L, 20L);
  }

  @DatabaseTest(except = DM8)
  void aHalfReadResultMovesOverToFreshRows() throws Exception {
    Connection app = duel.app();
    duel.begin();
    duel.beforeCommit(() -> Sql.run(duel.winner(), "UPDATE item SET n = 100 WHERE id = 5"));
    try (Statement statement = app.createStatement()) {
      ResultSet rows =
          statement.executeQuery("SELECT id, n FROM item WHERE id IN (4, 5) ORDER BY id");
      assertThat(rows.next()).isTrue();
      assertThat(rows.getInt("n")).isZero();
      bump(app, 1);
      duel.loseAndHeal(app);

      assertThat(rows.getInt("id")).isEqualTo(4);
      assertThat(rows.next()).isTrue();
      Sql.update(app, "UPDATE item SET n = ? WHERE id = 5", rows.getInt("n") + 1);
      assertThat(rows.next()).isFalse();
      statement.closeOnCompletion();
      rows.close();
      assertThat(rows.isClosed()).isTrue();
    }
    app.commit();

    duel.assertRows(101, 0, 101, 0, 101);
  }

  @DatabaseTest(except = DM8)
  void aScrollableResultKeepsItsPlace() throws Exception {
    Connection app = duel.app();
    duel.begin();
    try (Statement statement =
        app.createStatement(ResultSet.TYPE_SCROLL_INSENSITIVE, ResultSet.CONCUR_READ_ONLY)) {
      ResultSet rows = statement.executeQuery("SELECT id, n FROM item ORDER BY id");
      assertThat(rows.last()).isTrue();
      assertThat(rows.getRow()).isEqualTo(5);
      assertThat(rows.absolute(2)).isTrue();
      assertThat(rows.relative(2)).isTrue();
      assertThat(rows.getInt(2)).isZero();
      bump(app, 1);
      duel.loseAndHeal(app);

      assertThat(rows.getRow()).isEqualTo(4);
      assertThat(rows.previous()).isTrue();
      assertThat(rows.getInt(2)).isEqualTo(100);
      assertThat(rows.getMetaData().getColumnCount()).isEqualTo(2);
    }
    app.commit();

    duel.assertRows(101, 0, 101, 0, 0);
  }

  @DatabaseTest(except = DM8)
  void aSingleStatementHealsInAutocommit() throws Exception {
    Connection app = duel.way().lockstep();
    duel.begin();
    assertThat(duel.loseWithin(() -> Sql.update(app, THREE_ROWS))).isEqualTo(3);

    duel.assertRows(101, 1, 101, 0, 0);
  }

  @DatabaseTest({POSTGRESQL, MARIADB_CJ, MYSQL})
  void anAutocommitBatchHealsInLockstepsOwnTransaction(Database db) throws Exception {
    boolean merged = db.target().isInnoDb();
    String sql = merged ? "INSERT INTO item VALUES (?, 0) ON DUPLICATE KEY UPDATE n = n + 1" : BUMP;
    Connection app =
        (merged ? duel.way().withOptions("rewriteBatchedStatements=true") : duel.way()).lockstep();
    duel.begin();
    assertThat(
            duel.loseWithin(() -> Sql.batch(app, sql, List.of(List.of(3), List.of(2), List.of(1)))))
        .hasSize(3);

    assertThat(app.getAutoCommit()).isTrue();
    duel.assertRows(101, 1, 101, 0, 0);
  }

  @DatabaseTest({POSTGRESQL, MARIADB, MARIADB_CJ, H2})
  void aBareSequenceDrawIsNotRunAgain(Database db) throws Exception {
    db.run("CREATE SEQUENCE ticket");
    String draw =
        db.target() == POSTGRESQL ? "SELECT nextval('ticket')" : "SELECT NEXT VALUE FOR ticket";
    Connection app = duel.app();
    duel.begin();
    Sql.update(app, "INSERT INTO note VALUES (?)", Sql.number(app, draw));
    bump(app, 1);
    duel.loseAndHeal(app);
    assertThat(Sql.number(app, draw)).isEqualTo(2);
    app.commit();

    duel.assertRows(101, 0, 101, 0, 0);
    assertThat(duel.notes()).containsExactly(1L);
  }

  @DatabaseTest(except = DM8)
  void aKeyThatIsReadOnlyAfterwardsIsTheReplays(Database db) throws Exception {
    db.run(RefusedTest.generatedKeyTable(db));
    Connection app = duel.app();
    duel.begin();
    long key;
    try (PreparedStatement insert =
        app.prepareStatement("INSERT INTO keyed (n) VALUES (1)", Statement.RETURN_GENERATED_KEYS)) {
      insert.executeUpdate();
      bump(app, 1);
      duel.loseAndHeal(app);
      ResultSet keys = insert.getGeneratedKeys();
      assertThat(keys.next()).isTrue();
      key = keys.getLong(1);
    }
    app.commit();

    assertThat(db.numbers("SELECT id FROM keyed")).containsExactly(key);
  }

  @DatabaseTest({POSTGRESQL, H2})
  void aSchemaSetBeforeTheFirstStatementStays(Database db) throws Exception {
    db.run("CREATE SCHEMA tenant", "CREATE TABLE tenant.note (n INT)");
    Connection app = duel.app();
    duel.begin();
    app.setSchema(db.target() == H2 ? "TENANT" : "tenant");
    Sql.run(app, NOTE, "UPDATE public.item SET n = n + 1 WHERE id = 1");
    duel.lose(() -> Sql.update(app, "UPDATE public.item SET n = n + 1 WHERE id = 3"));
    Sql.run(app, NOTE);
    app.commit();

    duel.assertRows(101, 0, 101, 0, 0);
    assertThat(duel.notes()).isEmpty();
    assertThat(db.numbers("SELECT n FROM tenant.note")).containsExactly(1L, 1L);
  }

  @DatabaseTest(POSTGRESQL)
  void clientInformationSurvivesTheRollback(Database db) throws Exception {
    db.run(
        "CREATE SCHEMA tenant",
        "CREATE TABLE tenant.audit (n INT, who TEXT DEFAULT current_setting('application_name'))");
    Connection app = duel.app();
    duel.begin();
    app.setSchema("tenant");
    app.setClientInfo("ApplicationName", "billing");
    Sql.run(app, "INSERT INTO audit VALUES (1)", "UPDATE public.item SET n = 1 WHERE id = 1");
    duel.lose(() -> Sql.update(app, "UPDATE public.item SET n = n + 1 WHERE id = 3"));
    app.commit();

    assertThat(db.strings("SELECT who FROM tenant.audit")).containsExactly("billing");
  }

  @DatabaseTest(except = DM8)
  void aCallThatFailsAfterTheReplayFailsAsItWouldHave() throws Exception {
    Connection app = duel.app();
    duel.begin();
    assertThat(Sql.number(app, "SELECT n FROM item WHERE id = 5")).isZero();
    Sql.run(app, NOTE);
    bump(app, 1);
    Throwable failure =
        duel.lose(
            () -> catchThrowable(() -> Sql.run(app, "UPDATE item SET n = 50 - n WHERE id = 3")));

    assertThat(failure).isInstanceOf(SQLException.class).hasNoSuppressedExceptions();
    assertThat(Deadlocks.isDeadlock(failure)).isFalse();
    app.rollback();
    duel.assertOnlyWinner();
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void aWriteIsNotDoubledWhenTheFailedCallFailsAgain() throws Exception {
    // With this option Connector/J skips a rollback if it believes that no transaction is open.
    Connection app = duel.way().withOptions("useLocalTransactionState=true").lockstepTransaction();
    duel.begin();
    assertThat(Sql.number(app, "SELECT n FROM item WHERE id = 5")).isZero();
    Sql.run(app, NOTE);
    bump(app, 1);
    duel.lose(() -> catchThrowable(() -> Sql.run(app, "UPDATE item SET n = 50 - n WHERE id = 3")));
    app.commit();

    duel.assertRows(101, 0, 100, 0, 0);
    assertThat(duel.notes()).containsExactly(1L);
  }

  @DatabaseTest({MARIADB, H2})
  void aDeadlockHiddenBehindAConstraintErrorIsFound(Database db) throws Exception {
    String add = "UPDATE item SET n = n + ? WHERE id = ?";
    List<List<Integer>> entries = List.of(List.of(-1, 2), List.of(1, 3), List.of(1, 4));
    Connection vendor = db.vendorTransaction();
    duel.begin();
    bump(vendor, 1);
    Throwable hidden = duel.lose(() -> catchThrowable(() -> Sql.batch(vendor, add, entries)));
    vendor.commit();
    // H2 has it among the next exceptions, and MariaDB's driver not at all.
    assertThat(Deadlocks.isDeadlock(hidden)).isEqualTo(db.target() == H2);
    duel.assertRows(100, 0, 100, 1, 0);

    for (String order : List.of("order=true", "order=false")) {
      Connection app = duel.app(order);
      duel.begin();
      bump(app, 1);
      Throwable failure = duel.lose(() -> catchThrowable(() -> Sql.batch(app, add, entries)));
      app.commit();

      assertThat(((BatchUpdateException) failure).getUpdateCounts())
          .containsExactly(Statement.EXECUTE_FAILED, 1, 1);
      duel.assertRows(101, 0, 101, 1, 0);
    }
  }

  private static List<String> rest(ResultSet rows) throws SQLException {
    List<String> seen = new ArrayList<>();
    while (rows.next()) {
      seen.add(rows.getInt(1) + "=" + rows.getInt(2));
    }
    return seen;
  }
}
