package dev.lockstep.it.bench;

import com.baomidou.mybatisplus.annotation.IdType;
import com.baomidou.mybatisplus.annotation.TableId;
import com.baomidou.mybatisplus.annotation.TableName;
import com.baomidou.mybatisplus.core.mapper.BaseMapper;
import com.baomidou.mybatisplus.spring.service.impl.ServiceImpl;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.HibernateApp;
import dev.lockstep.it.support.MyBatisPlusSessions;
import dev.lockstep.it.traffic.Transactions;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import javax.sql.DataSource;
import org.apache.ibatis.session.SqlSessionFactory;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.AvailableSettings;
import org.hibernate.cfg.Configuration;
import org.jspecify.annotations.Nullable;
import org.mybatis.spring.SqlSessionTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Twenty of 2,000 entities, which a framework writes as one batch. */
enum EntityBatches implements Work {
  /** Calls {@code updateBatchById}. */
  MYBATIS_PLUS,
  /** Loads them with one query, and flushes. Sorting by hand is {@code order_updates}. */
  HIBERNATE;

  private static final int ENTITIES = 20;

  /** A row of the table. */
  @Entity(name = "item")
  @TableName("item")
  public static class Row {
    @Id
    @TableId(type = IdType.INPUT)
    public int id;

    public long n;
    public @Nullable String name;
    public @Nullable BigDecimal price;
  }

  interface Rows extends BaseMapper<Row> {}

  private static final class Service extends ServiceImpl<Rows, Row> {
    Service(Rows rows) {
      baseMapper = rows;
    }
  }

  @Override
  public void reset(Database db) throws SQLException {
    Table.reset(db, Batches.ROWS);
  }

  @Override
  public Transactions open(DataSource pool, boolean sortByHand) throws Exception {
    return this == HIBERNATE ? hibernate(pool, sortByHand) : myBatisPlus(pool, sortByHand);
  }

  @Override
  public void check(Database db, BitSet committed) throws SQLException {
    Table.checkStamps(db, committed, ENTITIES, number -> Batches.ids(number, ENTITIES));
  }

  private static Transactions myBatisPlus(DataSource pool, boolean sortByHand) throws Exception {
    SqlSessionFactory sessions = MyBatisPlusSessions.on(pool);
    sessions.getConfiguration().addMapper(Rows.class);
    Service service = new Service(new SqlSessionTemplate(sessions).getMapper(Rows.class));
    TransactionTemplate transactions = new TransactionTemplate(new JdbcTransactionManager(pool));
    return number -> {
      List<Row> rows = new ArrayList<>();
      for (int id : Batches.ids(number, ENTITIES)) {
        Row row = new Row();
        row.id = id;
        row.n = (long) number * ENTITIES + rows.size() + 1;
        row.name = "item number " + id;
        rows.add(row);
      }
      if (sortByHand) {
        rows.sort(Comparator.comparingInt(row -> row.id));
      }
      transactions.executeWithoutResult(status -> service.updateBatchById(rows));
    };
  }

  private static Transactions hibernate(DataSource pool, boolean sortByHand) {
    Configuration configuration = HibernateApp.configure(pool, ENTITIES, Row.class);
    SessionFactory sessions =
        configuration
            .setProperty(AvailableSettings.ORDER_UPDATES, sortByHand)
            .buildSessionFactory();
    return new Transactions() {
      @Override
      public void run(int number) {
        List<Integer> ids = Arrays.stream(Batches.ids(number, ENTITIES)).boxed().toList();
        // Hibernate flushes in the order that it loaded, which here differs between transactions.
        sessions.inTransaction(
            session ->
                session
                    .createQuery("from item where id in ?1 order by mod(id * ?2, 2003)", Row.class)
                    .setParameter(1, ids)
                    .setParameter(2, 2 + number % 2000)
                    .getResultList()
                    .forEach(row -> row.n = (long) number * ENTITIES + ids.indexOf(row.id) + 1));
      }

      @Override
      public void close() {
        sessions.close();
      }
    };
  }
}
