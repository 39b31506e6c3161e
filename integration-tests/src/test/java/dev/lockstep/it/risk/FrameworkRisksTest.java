package dev.lockstep.it.risk;

import static dev.lockstep.it.support.Target.DM8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.DeadlockRisks;
import dev.lockstep.DeadlockRisks.Risk;
import dev.lockstep.it.frameworks.MyBatisPlusApp;
import dev.lockstep.it.frameworks.Product;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.HibernateApp;
import dev.lockstep.it.support.Target;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import java.util.List;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.springframework.batch.support.transaction.ResourcelessTransactionManager;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

/** Risks through HikariCP, in transactions that are rolled back as a test framework does it. */
class FrameworkRisksTest {
  @DatabaseTest(except = DM8)
  void theServicesThatATransactionalTestCalls(Database db) throws Exception {
    db.run(
        "CREATE TABLE product (id INT PRIMARY KEY, name VARCHAR(9), stock INT)",
        "CREATE TABLE till (id INT PRIMARY KEY, n INT)");
    DataSource pool = db.lockstepPool(1);
    PlatformTransactionManager manager = new JdbcTransactionManager(pool);
    JdbcTemplate jdbc = new JdbcTemplate(pool);
    try (AnnotationConfigApplicationContext spring = start(manager, jdbc);
        DeadlockRisks risks = DeadlockRisks.watch()) {
      Shop shop = spring.getBean(Shop.class);

      // What Spring's listener does around a @Transactional test.
      TransactionStatus test = manager.getTransaction(null);
      jdbc.update("INSERT INTO product VALUES (1, 'a', 5), (2, 'b', 5)");
      jdbc.update("INSERT INTO till VALUES (1, 0)");
      shop.sell(2);
      List.of(2, 1).forEach(shop::sell);
      risks.assertNone();
      shop.refund(1);
      assertThat(risks.list()).extracting(Risk::id).containsExactly("table-order:product+till");
      manager.rollback(test);

      assertThat(risks.list())
          .singleElement()
          .asString()
          .contains("$Shop.sell(", "$Shop.refund(")
          .doesNotContain("Also:", ", in ");
    }
    assertThat(db.number("SELECT COUNT(*) FROM product")).isZero();
  }

  @DatabaseTest(Target.H2)
  void aMethodThatIsRerunIsHealedThoughATestOwnsTheTransaction(Database db) throws Exception {
    Product.createTable(db, 2);
    DataSource pool = db.withSettings("rerun=dev.lockstep.it.risk").lockstepPool(1);
    PlatformTransactionManager manager = new JdbcTransactionManager(pool);
    try (AnnotationConfigApplicationContext spring = start(manager, new JdbcTemplate(pool));
        DeadlockRisks risks = DeadlockRisks.watch()) {
      TransactionStatus test = manager.getTransaction(null);
      spring.getBean(Shop.class).count(2, 1);
      manager.rollback(test);

      assertThat(risks.list())
          .singleElement()
          .asString()
          .contains("heal it by calling " + Shop.class.getName() + ".count again");
    }
  }

  @DatabaseTest(except = DM8)
  void myBatisPlus(Database db) throws Exception {
    Product.createTable(db, 4);
    // Null fields change the SQL, so these make three batches in one flush.
    List<Product> products =
        List.of(
            new Product(4, "d", 1),
            new Product(2, "b", 1),
            new Product(3, null, 1),
            new Product(1, "a", 1));
    try (MyBatisPlusApp app = new MyBatisPlusApp(db.lockstepPool(1));
        DeadlockRisks risks = DeadlockRisks.watch()) {
      app.transactions()
          .executeWithoutResult(
              test -> {
                test.setRollbackOnly();
                app.products().updateBatchById(products);
                app.products().saveBatch(List.of(new Product(9, "i", 1), new Product(8, "h", 1)));
              });
      risks.assertNone();

      app.transactions()
          .executeWithoutResult(
              test -> {
                test.setRollbackOnly();
                products.forEach(app.products()::updateById);
              });
      assertThat(risks.list())
          .singleElement()
          .asString()
          .startsWith("row-order:product")
          .contains("UPDATE product", "FrameworkRisksTest.java:");
    }
    assertThat(db.numbers("SELECT stock FROM product")).containsExactly(0L, 0L, 0L, 0L);
  }

  /** Through Connector/J, Hibernate cannot start on MariaDB 11.8. */
  @DatabaseTest(except = {Target.MARIADB_CJ, DM8})
  void hibernate(Database db) throws Exception {
    Product.createTable(db, 3);
    db.run(
        "CREATE TABLE sale (id BIGINT PRIMARY KEY, product_id BIGINT, FOREIGN KEY (product_id) REFERENCES product (id))");
    try (SessionFactory hibernate =
            HibernateApp.open(db.lockstepPool(1), 50, Product.class, Sale.class);
        DeadlockRisks risks = DeadlockRisks.watch()) {
      rolledBack(
          hibernate,
          session -> List.of(3L, 1L, 2L).forEach(id -> session.find(Product.class, id).stock++));
      rolledBack(
          hibernate,
          session -> {
            Product fresh = new Product(9, "i", 0);
            session.persist(fresh);
            sell(session, fresh);
          });
      risks.assertNone();

      // The test flushes for a service that has returned, and inserts are sent before updates.
      TransactionTemplate service = new TransactionTemplate(new ResourcelessTransactionManager());
      rolledBack(
          hibernate,
          session ->
              service.executeWithoutResult(
                  status -> sell(session, session.find(Product.class, 1L))));
      assertThat(risks.list().stream().map(risk -> risk.id() + " " + risk.outcome()))
          .isEqualTo(
              db.target().isInnoDb() ? List.of("foreign-key:sale+product LET_THROUGH") : List.of());
    }
    assertThat(db.number("SELECT COUNT(*) FROM sale")).isZero();
  }

  private static AnnotationConfigApplicationContext start(
      PlatformTransactionManager manager, JdbcTemplate jdbc) {
    AnnotationConfigApplicationContext spring = new AnnotationConfigApplicationContext();
    spring.registerBean(PlatformTransactionManager.class, () -> manager);
    spring.registerBean(Shop.class, () -> new Shop(jdbc));
    spring.register(Proxies.class);
    spring.refresh();
    return spring;
  }

  private static void sell(Session session, Product product) {
    product.stock--;
    Sale sale = new Sale();
    sale.product = product;
    session.persist(sale);
  }

  private static void rolledBack(SessionFactory hibernate, Consumer<Session> work) {
    try (Session session = hibernate.openSession()) {
      session.beginTransaction();
      work.accept(session);
      session.flush();
      session.getTransaction().rollback();
    }
  }

  @Entity(name = "sale")
  static class Sale {
    @Id Long id = 1L;
    @ManyToOne Product product;
  }

  @EnableTransactionManagement(proxyTargetClass = true)
  static class Proxies {}

  static class Shop {
    private final JdbcTemplate jdbc;

    Shop(JdbcTemplate jdbc) {
      this.jdbc = jdbc;
    }

    @Transactional
    public void sell(int product) {
      jdbc.update("UPDATE product SET stock = stock - 1 WHERE id = ?", product);
      jdbc.update("UPDATE till SET n = n + 1 WHERE id = 1");
    }

    @Transactional
    public void count(int... products) {
      for (int product : products) {
        jdbc.queryForList("SELECT stock FROM product WHERE id = ? FOR UPDATE", product);
      }
    }

    @Transactional
    public void refund(int product) {
      jdbc.update("UPDATE till SET n = n - 1 WHERE id = 1");
      jdbc.update("UPDATE product SET stock = stock + 1 WHERE id = ?", product);
    }
  }
}
