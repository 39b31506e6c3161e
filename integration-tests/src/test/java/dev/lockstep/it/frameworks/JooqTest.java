package dev.lockstep.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jooq.impl.DSL.field;
import static org.jooq.impl.DSL.name;
import static org.jooq.impl.DSL.table;

import dev.lockstep.it.frameworks.Collisions.Writer;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Target;
import java.util.function.BiFunction;
import javax.sql.DataSource;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.Query;
import org.jooq.Record;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jooq.tools.jdbc.JDBCUtils;

class JooqTest {
  private static final Table<Record> PRODUCT = table(name("product"));
  private static final Field<Long> ID = field(name("product", "id"), Long.class);
  private static final Field<String> NAME = field(name("product", "name"), String.class);
  private static final Field<Integer> STOCK = field(name("product", "stock"), Integer.class);

  @DatabaseTest(except = {Target.H2, Target.DM8})
  void batchOfUpdatesWithLiterals(Database db) throws Exception {
    assertCured(
        db,
        (id, stock) ->
            DSL.update(PRODUCT).set(STOCK, stock).set(NAME, "it's; \\" + id).where(ID.eq(id)));
  }

  @DatabaseTest(except = {Target.H2, Target.DM8})
  void batchOfUpsertsWithLiterals(Database db) throws Exception {
    assertCured(db, JooqTest::upsert);
  }

  @DatabaseTest(except = {Target.H2, Target.DM8})
  void aTransactionOfEverydayCallsIsReplayed(Database db) throws Exception {
    Product.createTable(db, 4);
    DSLContext jooq = jooq(db, db.lockstepPool(1));
    Collisions.loseDeadlock(
        db,
        midway ->
            jooq.transaction(
                transaction -> {
                  DSLContext sql = transaction.dsl();
                  sql.selectFrom(PRODUCT).where(ID.gt(2L)).orderBy(ID).limit(1).offset(1).fetch();
                  sql.select(STOCK).from(PRODUCT).where(ID.eq(3L)).fetch();
                  sql.fetchExists(PRODUCT, NAME.containsIgnoreCase("e"));
                  sql.fetchCount(PRODUCT, ID.in(3L, 4L));
                  sql.execute(upsert(5, 5));
                  sql.deleteFrom(PRODUCT).where(ID.eq(4L)).execute();
                  sql.update(PRODUCT).set(STOCK, STOCK.plus(1)).where(ID.eq(1L)).execute();
                  midway.run();
                  sql.update(PRODUCT).set(STOCK, STOCK.plus(1)).where(ID.eq(2L)).execute();
                }));
    assertThat(db.strings("SELECT id, stock FROM product ORDER BY id"))
        .containsExactly("1|11", "2|11", "3|0", "5|5");
  }

  private static Query upsert(long id, int stock) {
    return DSL.insertInto(PRODUCT, ID, STOCK)
        .values(id, stock)
        .onConflict(ID)
        .doUpdate()
        .set(STOCK, stock);
  }

  private static void assertCured(Database db, BiFunction<Long, Integer, Query> query)
      throws Exception {
    Product.createTable(db, 30);
    Collisions.assertDeadlocks(db, batch(jooq(db, db.vendorPool(1)), query));
    DataSource pool = db.withSettings(Collisions.ORDER_ONLY).lockstepPool(Collisions.THREADS);
    Collisions.assertOrdered(db, batch(jooq(db, pool), query));
  }

  private static Writer batch(DSLContext jooq, BiFunction<Long, Integer, Query> query) {
    return (ids, stock) ->
        jooq.transaction(
            transaction ->
                transaction
                    .dsl()
                    .batch(ids.stream().map(id -> query.apply(id, stock)).toList())
                    .execute());
  }

  private static DSLContext jooq(Database db, DataSource pool) {
    String url = db.vendorUrl();
    // jOOQ's MySQL dialect writes upserts that MariaDB does not accept.
    return DSL.using(
        pool, JDBCUtils.dialect(db.target() == Target.MARIADB_CJ ? "jdbc:mariadb:" : url));
  }
}
