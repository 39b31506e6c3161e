package shop;

import java.util.concurrent.CountDownLatch;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Locks one product and adds 1 to another. Two calls that cross are sure to deadlock, once. */
@Service
public class Crossing {
  private final CountDownLatch bothLocked = new CountDownLatch(2);
  private final JdbcTemplate jdbc;
  private final Products products;

  public Crossing(JdbcTemplate jdbc, Products products) {
    this.jdbc = jdbc;
    this.products = products;
  }

  @Transactional
  public void add(long locked, long changed, boolean throughJpa) throws InterruptedException {
    jdbc.queryForObject("SELECT stock FROM product WHERE id = ? FOR UPDATE", Long.class, locked);
    bothLocked.countDown();
    bothLocked.await();
    if (throughJpa) {
      products.findById(changed).get().stock++;
    } else {
      jdbc.update("UPDATE product SET stock = stock + 1 WHERE id = ?", changed);
    }
  }
}
