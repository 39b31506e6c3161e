package shop;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import javax.sql.DataSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.transaction.support.TransactionTemplate;

/** Starts once for each properties file that it is given, and adds 1 to the stock of products. */
@SpringBootApplication
public class Shop {
  public static void main(String[] files) throws Exception {
    for (String file : files) {
      try (ConfigurableApplicationContext shop =
          SpringApplication.run(Shop.class, "--spring.config.additional-location=file:" + file)) {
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
}
