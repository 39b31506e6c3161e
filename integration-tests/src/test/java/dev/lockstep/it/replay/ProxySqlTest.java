package dev.lockstep.it.replay;

import static dev.lockstep.it.replay.Duel.assertRefused;
import static dev.lockstep.it.replay.Duel.bump;
import static dev.lockstep.it.support.Target.MARIADB;
import static dev.lockstep.it.support.Target.MARIADB_CJ;
import static dev.lockstep.it.support.Target.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.LockstepDataSource;
import dev.lockstep.internal.transaction.Refusal;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.GeneratedKeys;
import dev.lockstep.it.support.Proxies;
import dev.lockstep.it.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;

/**
 * Lockstep sends no SET that would tie a ProxySQL session to one host group. The proxy here is a
 * stand-in that names itself as ProxySQL does.
 */
class ProxySqlTest {
  private static final String INSERT = "INSERT INTO keyed (n) VALUES (?)";

  private final List<String> sets = new CopyOnWriteArrayList<>();
  private Database db;
  private Duel duel;

  @BeforeEach
  void createTables(Database database) throws SQLException {
    db = database;
    duel = new Duel(db);
    db.run(RefusedTest.generatedKeyTable(db));
  }

  private Connection behindProxy(String... setUp) throws SQLException {
    Connection vendor = db.vendor();
    Sql.run(vendor, setUp);
    Connection proxy =
        Proxies.of(
            Connection.class,
            (method, args) ->
                method.getName().equals("createStatement")
                    ? intercepted((Statement) method.invoke(vendor, args))
                    : method.invoke(vendor, args));
    Connection app =
        LockstepDataSource.wrap(Proxies.of(DataSource.class, (method, args) -> proxy))
            .getConnection();
    app.setAutoCommit(false);
    return app;
  }

  private Statement intercepted(Statement real) {
    return Proxies.of(
        Statement.class,
        (method, args) -> {
          if (args != null && args[0] instanceof String sql) {
            if (sql.equals("select @@version_comment limit 1")) {
              args[0] = "SELECT '(ProxySQL)'";
            } else if (sql.startsWith("SET ")) {
              sets.add(sql);
            }
          }
          return method.invoke(real, args);
        });
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void aKeyThatWasReadRefusesTheReplay() throws Exception {
    Connection app = behindProxy();
    duel.begin();
    GeneratedKeys.insert(app, INSERT, 1);
    bump(app, 1);

    assertRefused(duel.loseAndFail(app), Refusal.GENERATED_KEY);

    app.rollback();
    assertThat(sets).isEmpty();
    duel.assertOnlyWinner();
    assertThat(db.number("SELECT COUNT(*) FROM keyed")).isZero();
  }

  @DatabaseTest({MARIADB, MARIADB_CJ, MYSQL})
  void aKeyThatWasNotReadIsDrawnAgain() throws Exception {
    Connection app = behindProxy();
    duel.begin();
    Sql.update(app, INSERT, 1);
    bump(app, 1);

    duel.loseAndHeal(app);

    app.commit();
    assertThat(sets).isEmpty();
    duel.assertRows(101, 0, 101, 0, 0);
    assertThat(db.number("SELECT COUNT(*) FROM keyed")).isOne();
  }

  @DatabaseTest(MYSQL)
  void readingADefinitionSetsOnlyTheSqlMode() throws Exception {
    for (String mode : List.of("sql_mode = 'ANSI'", "sql_quote_show_create = 0")) {
      Connection app = behindProxy("SET " + mode);
      Sql.batch(app, Duel.BUMP, List.of(List.of(2), List.of(1)));
      app.commit();
    }

    assertThat(sets).isNotEmpty().allMatch(sql -> sql.matches("SET SESSION sql_mode = '[A-Z_,]*'"));
    assertThat(db.numbers("SELECT n FROM item WHERE id <= 2")).containsExactly(2L, 2L);
  }
}
