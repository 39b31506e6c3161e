package dev.lockstep.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Jvm;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a fresh JVM is spared, and that its MBeans come all the same. */
class ColdStartTest {
  @TempDir private Path folder;

  @Test
  void anOrdinaryTransactionLoadsNoParserAndNoJmx() throws Exception {
    assertThat(run(List.of("-verbose:class"), "nothing"))
        .contains("RecordedResultSet", "JMX is not running")
        .doesNotContain(".CCJSqlParser ");
  }

  @Test
  void norDoesAnOrdinaryBatch() throws Exception {
    assertThat(run(List.of("-verbose:class"), "batch"))
        .contains(".order.Sorter ")
        .doesNotContain(".CCJSqlParser ");
  }

  @ParameterizedTest
  @ValueSource(strings = {"monitor", "connection", "batch", "time"})
  void theMBeansComeWith(String event) throws Exception {
    assertThat(run(List.of(), event))
        .contains(
            "dev.lockstep:type=Total",
            "dev.lockstep:type=Status",
            "dev.lockstep:type=Table,name=item");
  }

  @Test
  void aJvmThatHasNoJmxStillConnects() throws Exception {
    assertThat(run(Jvm.of(List.of("--limit-modules=java.sql"), TwoConnections.class)))
        .contains("connected twice");
  }

  private String run(List<String> options, String event) throws Exception {
    return run(Jvm.of(options, Program.class, event));
  }

  private String run(ProcessBuilder java) throws Exception {
    // Some of the other drivers on the tests' class path start JMX when they are loaded.
    java.environment()
        .put(
            "CLASSPATH",
            Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filter(
                    entry ->
                        new File(entry)
                            .getName()
                            .matches("(?!.*\\.jar$).*|(h2|lockstep|jsqlparser|caffeine)-.*"))
                .collect(Collectors.joining(File.pathSeparator)));
    return Jvm.run(java, folder.resolve("output"));
  }

  /** The second would register the MBeans. */
  static final class TwoConnections {
    private TwoConnections() {}

    public static void main(String[] arguments) throws SQLException {
      DriverManager.getConnection("jdbc:lockstep:h2:mem:").close();
      DriverManager.getConnection("jdbc:lockstep:h2:mem:").close();
      System.out.println("connected twice");
    }
  }

  /** Runs a transaction, lets the named event happen, and prints the MBeans. */
  static final class Program {
    private static final String URL = "jdbc:lockstep:h2:mem:cold";

    private Program() {}

    public static void main(String[] arguments) throws Exception {
      String event = arguments[0];
      if (event.equals("monitor")) {
        var unused = ManagementFactory.getPlatformMBeanServer();
      }
      try (Connection connection = DriverManager.getConnection(URL);
          Statement statement = connection.createStatement()) {
        statement.execute("CREATE TABLE item (id INT PRIMARY KEY, n INT)");
        connection.setAutoCommit(false);
        transact(connection, statement);
        switch (event) {
          case "connection" -> DriverManager.getConnection(URL).close();
          case "batch" -> {
            statement.addBatch("DELETE FROM item WHERE id = 2");
            statement.addBatch("DELETE FROM item WHERE id = 1");
            statement.executeBatch();
          }
          case "time" -> {
            Thread.sleep(5_100);
            transact(connection, statement);
          }
          default -> {}
        }
      }
      System.out.println(
          MBeanServerFactory.findMBeanServer(null).isEmpty()
              ? "JMX is not running"
              : ManagementFactory.getPlatformMBeanServer()
                  .queryNames(new ObjectName("dev.lockstep:*"), null));
    }

    private static void transact(Connection connection, Statement statement) throws SQLException {
      statement.executeQuery("SELECT n FROM item WHERE id = 1").close();
      statement.executeUpdate("UPDATE item SET n = 1 WHERE id = 1");
      connection.commit();
    }
  }
}
