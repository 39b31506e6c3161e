package dev.lockstep.it.frameworks;

import com.baomidou.mybatisplus.annotation.IdType;
import com.baomidou.mybatisplus.annotation.TableId;
import com.baomidou.mybatisplus.annotation.TableName;
import dev.lockstep.it.support.Database;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.sql.SQLException;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** A row of {@code product}, for MyBatis-Plus and for Hibernate. It has no version column. */
@Entity
@Table(name = "product")
@TableName("product")
public class Product {
  @Id
  @TableId(type = IdType.INPUT)
  public Long id;

  public String name;
  public Integer stock;

  public Product() {}

  public Product(long id, String name, Integer stock) {
    this.id = id;
    this.name = name;
    this.stock = stock;
  }

  /** Creates the table with ids from 1, each named {@code new} and with a stock of 0. */
  public static void createTable(Database db, int rows) throws SQLException {
    db.run(
        "CREATE TABLE product (id BIGINT PRIMARY KEY, name VARCHAR(100), stock INT)",
        LongStream.rangeClosed(1, rows)
            .mapToObj("(%d, 'new', 0)"::formatted)
            .collect(Collectors.joining(", ", "INSERT INTO product VALUES ", "")));
  }
}
