package shop;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.concurrent.FutureTask;
import javax.sql.DataSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Starts once for each properties file that it is given, and adds 1 to the stock of products. */
@SpringBootApplication
public class Shop {
  public static void main(String[] files) throws Exception {
    for (String file : files) {
      try (ConfigurableApplicationContext shop =
          SpringApplication.run(Shop.class, "--spring.config.additional-location=file:" + file)) {
        if (shop.getEnvironment().containsProperty("shop.crossing")) {
          Files.writeString(Path.of(file + ".out"), cross(shop));
          continue;
        }
        Products products = shop.getBean(Products.class);
        shop.getBean(TransactionTemplate.class)
            .executeWithoutResult(
                status -> List.of(2L, 1L).forEach(id -> products.findById(id).get().stock++));

        DataSource pool = shop.getBean(DataSource.class);
        try (Connection connection = pool.getConnection()) {
          Class<?> lockstep = Class.forName("dev.lockstep.internal.jdbc.LockstepConnection");
          Files.writeString(
              Path.of(file + ".out"),
              pool.getClass().getSimpleName() + (connection.isWrapperFor(lockstep) ? " on Lockstep" : ""));
        }
      }
    }
  }

  @Bean
  @ConditionalOnProperty(name = "shop.crossing", havingValue = "jdbc")
  JdbcTransactionManager transactionManager(DataSource pool) {
    return new JdbcTransactionManager(pool);
  }

  private static String cross(ConfigurableApplicationContext shop) throws Exception {
    Crossing crossing = shop.getBean(Crossing.class);
    Object manager = shop.getBean("transactionManager");
    boolean jpa = !(manager instanceof JdbcTransactionManager);
    FutureTask<Integer> other = new FutureTask<>(() -> failures(crossing, 2, 1, jpa));
    new Thread(other).start();
    int lost = failures(crossing, 1, 2, jpa) + other.get();
    return manager.getClass().getSimpleName() + " lost " + lost;
  }

  private static int failures(Crossing crossing, long locked, long changed, boolean jpa)
      throws InterruptedException {
    try {
      crossing.add(locked, changed, jpa);
      return 0;
    } catch (DataAccessException e) {
      return 1;
    }
  }
}
