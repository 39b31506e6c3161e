package dev.lockstep.it;

import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.Statement;
import javax.management.ObjectName;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.io.support.SpringFactoriesLoader;

/** The program that {@link JarTest} runs with Lockstep on the module path. */
final class ModuleUser {
  private ModuleUser() {}

  public static void main(String[] arguments) throws Exception {
    String url = "jdbc:lockstep:h2:mem:shop";
    System.out.println("driver in " + DriverManager.getDriver(url).getClass().getModule());
    try (Connection connection = DriverManager.getConnection(url);
        Statement setup = connection.createStatement()) {
      setup.execute("CREATE TABLE item (id INT PRIMARY KEY, n INT)");
      setup.execute("INSERT INTO item VALUES (1, 0), (2, 0), (3, 0)");
      connection.setAutoCommit(false);
      try (PreparedStatement update =
          connection.prepareStatement("UPDATE item SET n = n + 1 WHERE id = ?")) {
        for (int id = 3; id > 0; id--) {
          update.setInt(1, id);
          update.addBatch();
        }
        update.executeBatch();
      }
      connection.commit();
    }
    ObjectName total = new ObjectName("dev.lockstep:type=Total");
    System.out.println(
        "sorted "
            + ManagementFactory.getPlatformMBeanServer().getAttribute(total, "BatchesSorted"));
  }

  /** Loads and runs Lockstep's initializers as Boot does. */
  static final class WithSpring {
    private WithSpring() {}

    @SuppressWarnings("unchecked") // The factories are listed under the raw type.
    public static void main(String[] arguments) {
      try (GenericApplicationContext context = new GenericApplicationContext()) {
        for (ApplicationContextInitializer<GenericApplicationContext> initializer :
            SpringFactoriesLoader.loadFactories(ApplicationContextInitializer.class, null)) {
          initializer.initialize(context);
        }
        context.refresh();
        MeterBinder meters = context.getBean(MeterBinder.class);
        meters.bindTo(new SimpleMeterRegistry());
        System.out.println("meters in " + meters.getClass().getModule());
      }
    }
  }
}
