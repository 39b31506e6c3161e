package dev.lockstep.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import com.baomidou.mybatisplus.core.toolkit.MybatisBatchUtils;
import com.baomidou.mybatisplus.core.toolkit.Wrappers;
import com.baomidou.mybatisplus.extension.plugins.pagination.Page;
import dev.lockstep.it.frameworks.BootShop.Guarded;
import dev.lockstep.it.frameworks.BootShop.GuardedMapper;
import dev.lockstep.it.frameworks.BootShop.Statements;
import dev.lockstep.it.frameworks.Collisions.Writer;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.Target;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;
import org.apache.ibatis.session.SqlSessionFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.transaction.support.TransactionTemplate;

class MyBatisPlusTest {
  @DatabaseTest(except = {Target.H2, Target.DM8})
  void updateBatchByIdWithNullFields(Database db) throws Exception {
    Product.createTable(db, 30);
    assertCured(
        db,
        shop ->
            (ids, stock) ->
                shop.getBean(ProductService.class).updateBatchById(someUnnamed(ids, stock)));
    assertThat(db.numbers("SELECT DISTINCT MOD(id, 3) FROM product WHERE name = 'new'"))
        .containsExactly(0L);
  }

  @DatabaseTest(except = {Target.H2, Target.DM8})
  void foreachOfThreeThousandStatements(Database db) throws Exception {
    Product.createTable(db, 3000);
    assertCured(
        db.target().isInnoDb() ? db.withOptions("allowMultiQueries=true") : db,
        shop ->
            (ids, stock) ->
                inTransaction(
                    shop,
                    () -> shop.getBean(Statements.class).updateEach(someUnnamed(ids, stock))));
  }

  @DatabaseTest(except = {Target.H2, Target.DM8})
  void upsertBatch(Database db) throws Exception {
    Product.createTable(db, 30);
    String upsert =
        Statements.class.getName() + (db.target().isInnoDb() ? ".onDuplicateKey" : ".onConflict");
    assertCured(
        db,
        shop ->
            (ids, stock) ->
                inTransaction(
                    shop,
                    () ->
                        MybatisBatchUtils.execute(
                            shop.getBean(SqlSessionFactory.class),
                            someUnnamed(ids, stock),
                            upsert)));
  }

  @DatabaseTest(except = {Target.H2, Target.DM8})
  void logicDeleteAndVersionTermsAreOrderedAndStillCounted(Database db) throws Exception {
    createGuardedTable(db, 30);
    assertCured(
        db,
        shop ->
            (ids, stock) ->
                inTransaction(
                    shop,
                    () ->
                        shop.getBean(GuardedMapper.class)
                            .updateById(
                                ids.stream().map(id -> guarded(id, stock, null)).toList())));

    db.run("UPDATE product SET stock = 0", "UPDATE product SET version = 5 WHERE id = 2");
    try (ConfigurableApplicationContext shop = BootShop.start(db, db.lockstepUrl())) {
      GuardedMapper mapper = shop.getBean(GuardedMapper.class);
      mapper.deleteById(4L);
      List<Guarded> stale =
          List.of(
              guarded(4, 1, 0),
              guarded(3, 1, 0),
              guarded(2, 1, 0),
              guarded(3, 2, 0),
              guarded(1, 1, 0));
      inTransaction(
          shop,
          () ->
              assertThat(mapper.updateById(stale).get(0).getUpdateCounts())
                  .containsExactly(0, 1, 0, 0, 1));
    }
    assertThat(db.strings("SELECT stock, version, deleted FROM product WHERE id < 5 ORDER BY id"))
        .containsExactly("1|1|0", "0|5|0", "1|1|0", "0|0|1");
  }

  /** Pagination runs MyBatis-Plus's own JSqlParser, which is of another version than Lockstep's. */
  @DatabaseTest(except = {Target.H2, Target.DM8})
  void aTransactionOfEverydayCallsIsReplayed(Database db) throws Exception {
    createGuardedTable(db, 30);
    try (ConfigurableApplicationContext shop = BootShop.start(db, db.lockstepUrl())) {
      ProductService products = shop.getBean(ProductService.class);
      GuardedMapper guarded = shop.getBean(GuardedMapper.class);
      Statements statements = shop.getBean(Statements.class);
      Collisions.loseDeadlock(
          db,
          midway ->
              inTransaction(
                  shop,
                  () -> {
                    Page<Product> page =
                        products.page(
                            Page.of(2, 3),
                            Wrappers.<Product>query()
                                .gt("id", 10)
                                .like("name", "e")
                                .orderByAsc("id"));
                    assertThat(page.getTotal()).isEqualTo(20);
                    assertThat(page.getRecords())
                        .extracting(p -> p.id)
                        .containsExactly(14L, 15L, 16L);
                    products.listByIds(List.of(5L, 6L));
                    products.exists(Wrappers.<Product>query().between("id", 5, 6));
                    products.saveBatch(List.of(new Product(31, "a", 1), new Product(32, null, 1)));
                    products.saveOrUpdateBatch(
                        List.of(new Product(33, "b", 1), new Product(5, "b", 1)));
                    products.update(
                        Wrappers.<Product>update().setSql("stock = stock + 1").in("id", 6, 7));
                    products.removeByIds(List.of(8L, 9L));
                    guarded.deleteByIds(List.of(3L));
                    guarded.updateById(guarded.selectById(4L));
                    statements.increment(1);
                    midway.run();
                    statements.increment(2);
                  }));
    }
    assertThat(
            db.strings(
                "SELECT id, stock, version, deleted FROM product WHERE id NOT BETWEEN 10 AND 30 ORDER BY id"))
        .containsExactly(
            "1|11|0|0",
            "2|11|0|0",
            "3|0|0|1",
            "4|0|1|0",
            "5|1|0|0",
            "6|1|0|0",
            "7|1|0|0",
            "31|1|0|0",
            "32|1|0|0",
            "33|1|0|0");
  }

  private static void assertCured(Database db, Function<ApplicationContext, Writer> writer)
      throws Exception {
    try (ConfigurableApplicationContext shop = BootShop.start(db, db.vendorUrl())) {
      Collisions.assertDeadlocks(db, writer.apply(shop));
    }
    String url = db.withSettings(Collisions.ORDER_ONLY).lockstepUrl();
    try (ConfigurableApplicationContext shop = BootShop.start(db, url)) {
      Collisions.assertOrdered(db, writer.apply(shop));
    }
  }

  private static void inTransaction(ApplicationContext shop, Runnable work) {
    shop.getBean(TransactionTemplate.class).executeWithoutResult(status -> work.run());
  }

  /** A null field is left out of the SQL, so these need two different statements. */
  private static List<Product> someUnnamed(List<Long> ids, int stock) {
    return ids.stream().map(id -> new Product(id, id % 3 == 0 ? null : "named", stock)).toList();
  }

  private static void createGuardedTable(Database db, int rows) throws SQLException {
    Product.createTable(db, rows);
    db.run("ALTER TABLE product ADD version INT DEFAULT 0, ADD deleted INT DEFAULT 0");
  }

  private static Guarded guarded(long id, int stock, Integer version) {
    Guarded product = new Guarded();
    product.id = id;
    product.stock = stock;
    product.version = version;
    return product;
  }
}
