package dev.lockstep.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.LockstepDataSource;
import dev.lockstep.it.frameworks.Collisions.Writer;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Target;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Function;
import javax.sql.DataSource;
import org.springframework.dao.PessimisticLockingFailureException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.namedparam.NamedParameterJdbcTemplate;
import org.springframework.jdbc.core.namedparam.SqlParameterSourceUtils;
import org.springframework.jdbc.core.simple.SimpleJdbcInsert;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

class JdbcTemplateTest {
  @DatabaseTest(except = {Target.H2, Target.DM8})
  void batchUpdateInATransaction(Database db) throws Exception {
    assertCured(db, JdbcTemplateTest::updateInTransaction);
  }

  /** MariaDB commits these entry by entry with either driver, and so cannot deadlock. */
  @DatabaseTest(Target.POSTGRESQL)
  void batchUpdateInAutocommit(Database db) throws Exception {
    assertCured(db, JdbcTemplateTest::update);
  }

  /** As the JDBC sinks of Flink and Kafka Connect are usually set up. */
  @DatabaseTest(except = {Target.H2, Target.DM8})
  void rewrittenUpsertsInAutocommit(Database db) throws Exception {
    boolean innoDb = db.target().isInnoDb();
    String sql =
        "INSERT INTO product (id, name, stock) VALUES (:id, :name, :stock) "
            + (innoDb
                ? "ON DUPLICATE KEY UPDATE stock = VALUES(stock)"
                : "ON CONFLICT (id) DO UPDATE SET stock = EXCLUDED.stock");
    assertCured(
        db.withOptions(innoDb ? "rewriteBatchedStatements=true" : "reWriteBatchedInserts=true"),
        pool ->
            (ids, stock) ->
                new NamedParameterJdbcTemplate(pool)
                    .batchUpdate(
                        sql,
                        SqlParameterSourceUtils.createBatch(
                            ids.stream()
                                .map(id -> Map.of("id", id, "name", "a", "stock", stock))
                                .toList())));
  }

  @DatabaseTest(except = {Target.H2, Target.DM8})
  void aWrappedPoolIsOrdered(Database db) throws Exception {
    Product.createTable(db, 30);
    Properties orderOnly = new Properties();
    orderOnly.putAll(Map.of("lockstep.retry", "false", "lockstep.gate", "off"));
    DataSource wrapped = LockstepDataSource.wrap(db.vendorPool(Collisions.THREADS), orderOnly);
    Collisions.assertOrdered(db, updateInTransaction(wrapped));
  }

  @DatabaseTest(except = {Target.H2, Target.DM8})
  void aTransactionOfEverydayCallsIsReplayed(Database db) throws Exception {
    Product.createTable(db, 3);
    DataSource pool = db.lockstepPool(1);
    JdbcTemplate jdbc = new JdbcTemplate(pool);
    TransactionTemplate transactions = transactions(pool);
    transactions.setIsolationLevel(TransactionTemplate.ISOLATION_READ_COMMITTED);
    transactions.setTimeout(120);
    Collisions.loseDeadlock(
        db,
        midway ->
            transactions.executeWithoutResult(
                status -> {
                  jdbc.queryForList("SELECT * FROM product WHERE id = ?", 3);
                  jdbc.queryForRowSet("SELECT * FROM product WHERE id = 3");
                  // To bind a null, Spring asks the driver for the parameter's type.
                  jdbc.update("UPDATE product SET name = ? WHERE id = ?", null, 3);
                  new SimpleJdbcInsert(jdbc)
                      .withTableName("product")
                      .execute(Map.of("id", 4, "stock", 4));
                  increment(jdbc, 1);
                  midway.run();
                  increment(jdbc, 2);
                }));
    assertThat(db.numbers("SELECT stock FROM product ORDER BY id"))
        .containsExactly(11L, 11L, 0L, 4L);
  }

  @DatabaseTest(except = {Target.H2, Target.DM8})
  void springTranslatesADeadlockThatCannotBeHealed(Database db) throws Exception {
    Product.createTable(db, 2);
    DataSource pool = db.lockstepPool(1);
    JdbcTemplate jdbc = new JdbcTemplate(pool);
    Collisions.Victim readsWhatTheRivalChanges =
        midway ->
            transactions(pool)
                .executeWithoutResult(
                    status -> {
                      jdbc.queryForList("SELECT stock FROM product");
                      increment(jdbc, 1);
                      midway.run();
                      increment(jdbc, 2);
                    });
    assertThatThrownBy(() -> Collisions.loseDeadlock(db, readsWhatTheRivalChanges))
        .isInstanceOf(PessimisticLockingFailureException.class);
    assertThat(db.numbers("SELECT stock FROM product")).containsExactly(10L, 10L);
  }

  private static void assertCured(Database db, Function<DataSource, Writer> writer)
      throws Exception {
    Product.createTable(db, 30);
    Collisions.assertDeadlocks(db, writer.apply(db.vendorPool(1)));
    Collisions.assertOrdered(
        db, writer.apply(db.withSettings(Collisions.ORDER_ONLY).lockstepPool(Collisions.THREADS)));
  }

  private static Writer update(DataSource pool) {
    return (ids, stock) -> batchUpdate(pool, ids, stock);
  }

  static Writer updateInTransaction(DataSource pool) {
    return (ids, stock) ->
        transactions(pool).executeWithoutResult(status -> batchUpdate(pool, ids, stock));
  }

  private static void batchUpdate(DataSource pool, List<Long> ids, int stock) {
    new JdbcTemplate(pool)
        .batchUpdate(
            "UPDATE product SET stock = ? WHERE id = ?",
            ids.stream().map(id -> new Object[] {stock, id}).toList());
  }

  static void increment(JdbcTemplate jdbc, int id) {
    jdbc.update("UPDATE product SET stock = stock + 1 WHERE id = ?", id);
  }

  static TransactionTemplate transactions(DataSource pool) {
    return new TransactionTemplate(new JdbcTransactionManager(pool));
  }
}
