package dev.lockstep.it.replay;

import static org.assertj.core.api.Assertions.assertThat;

import com.baomidou.mybatisplus.annotation.IdType;
import com.baomidou.mybatisplus.annotation.TableId;
import com.baomidou.mybatisplus.annotation.TableName;
import com.baomidou.mybatisplus.core.mapper.BaseMapper;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.GeneratedKeys;
import dev.lockstep.it.support.MyBatisPlusSessions;
import dev.lockstep.it.support.Sql;
import dev.lockstep.it.traffic.Hosts;
import dev.lockstep.it.traffic.Traffic;
import dev.lockstep.it.traffic.Transactions;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.apache.ibatis.annotations.Param;
import org.apache.ibatis.annotations.Update;
import org.apache.ibatis.session.SqlSessionFactory;
import org.mybatis.spring.SqlSessionTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** A shop's guarded checkout, in plain JDBC or MyBatis-Plus, and a guarded transfer of stock. */
public final class Shop implements Hosts.Application {
  static final int PRODUCTS = 20;
  static final int STOCK = 100_000;

  @TableName("product")
  static class Product {
    @TableId long id;
    String name;
    BigDecimal price;
    int stock;
    int sold;
    LocalDateTime updatedAt;
  }

  @TableName("purchase")
  static class Purchase {
    @TableId(type = IdType.AUTO)
    Long id;

    int number;
  }

  @TableName("line")
  static class Line {
    @TableId(type = IdType.AUTO)
    Long id;

    long purchaseId;
    long productId;
  }

  interface Products extends BaseMapper<Product> {
    @Update(
        "UPDATE product SET stock = stock - #{n}, sold = sold + #{n}, updated_at = now() WHERE id = #{id} AND stock >= #{n}")
    int take(@Param("id") long id, @Param("n") int n);
  }

  interface Purchases extends BaseMapper<Purchase> {}

  interface Lines extends BaseMapper<Line> {}

  static void createTables(Database db, boolean foreignKey) throws SQLException {
    String key = GeneratedKeys.column(db);
    db.run(
        "CREATE TABLE product (id BIGINT PRIMARY KEY, name VARCHAR(20), price DECIMAL(9, 2), stock INT, sold INT, updated_at TIMESTAMP NULL)",
        "CREATE TABLE purchase (id " + key + ", number INT)",
        "CREATE TABLE line (id "
            + key
            + ", purchase_id BIGINT, product_id BIGINT, FOREIGN KEY (purchase_id) REFERENCES purchase (id)"
            + (foreignKey ? ", FOREIGN KEY (product_id) REFERENCES product (id))" : ")"),
        IntStream.rangeClosed(1, PRODUCTS)
            .mapToObj(id -> "(%d, 'product', 9.99, %d, 0, NULL)".formatted(id, STOCK))
            .collect(Collectors.joining(", ", "INSERT INTO product VALUES ", "")));
  }

  static List<Long> cart(int number) {
    return Traffic.SMALL_SHOP.ids(number);
  }

  @Override
  public Transactions open(DataSource pool, String variant) throws Exception {
    if (!variant.equals("MyBatis-Plus")) {
      return Transactions.of(pool, variant.equals("transfer") ? Shop::transfer : Shop::checkOut);
    }
    SqlSessionFactory sessions = MyBatisPlusSessions.on(pool);
    List.of(Products.class, Purchases.class, Lines.class)
        .forEach(sessions.getConfiguration()::addMapper);
    SqlSessionTemplate session = new SqlSessionTemplate(sessions);
    TransactionTemplate transactions = new TransactionTemplate(new JdbcTransactionManager(pool));
    return number -> transactions.executeWithoutResult(status -> checkOut(session, number));
  }

  private static void checkOut(Connection app, int number) throws SQLException {
    Sql.rows(app, "SELECT * FROM product WHERE id IN (?, ?, ?)", cart(number).toArray());
    long purchase = GeneratedKeys.insert(app, "INSERT INTO purchase (number) VALUES (?)", number);
    for (long id : cart(number)) {
      Sql.update(app, "INSERT INTO line (purchase_id, product_id) VALUES (?, ?)", purchase, id);
      assertThat(Sql.update(app, Checkouts.TAKE, 2, 2, id, 2)).isEqualTo(1);
      Traffic.pause(1);
    }
  }

  private static void checkOut(SqlSessionTemplate session, int number) {
    Products products = session.getMapper(Products.class);
    assertThat(products.selectByIds(cart(number))).hasSize(3);
    Purchase purchase = new Purchase();
    purchase.number = number;
    session.getMapper(Purchases.class).insert(purchase);
    for (long id : cart(number)) {
      Line line = new Line();
      line.purchaseId = purchase.id;
      line.productId = id;
      session.getMapper(Lines.class).insert(line);
      assertThat(products.take(id, 2)).isEqualTo(1);
      Traffic.pause(1);
    }
  }

  private static void transfer(Connection app, int number) throws SQLException {
    List<Long> ids = transferred(number);
    for (long id : ids) {
      Sql.number(app, "SELECT stock FROM product WHERE id = ?", id);
    }
    assertThat(
            Sql.update(
                app,
                "UPDATE product SET stock = stock - ? WHERE id = ? AND stock >= ?",
                2,
                ids.get(0),
                2))
        .isEqualTo(1);
    Traffic.pause(2);
    Sql.update(app, "UPDATE product SET stock = stock + ? WHERE id = ?", 2, ids.get(1));
  }

  /** From one of the first six products to another. */
  static List<Long> transferred(int number) {
    return new SplittableRandom(number).longs(1, 7).distinct().limit(2).boxed().toList();
  }
}
