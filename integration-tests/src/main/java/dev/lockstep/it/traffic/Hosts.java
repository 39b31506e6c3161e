package dev.lockstep.it.traffic;

import com.zaxxer.hikari.HikariDataSource;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.Jvm;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.sql.DataSource;
import org.slf4j.LoggerFactory;

/**
 * Several JVMs that run one application on one database, as the hosts of a service do. Each runs
 * numbered transactions when it is told to, and ends when its standard input does.
 */
public final class Hosts implements AutoCloseable {
  private static final String REPLY = "reply:";

  /** An application. Its class must be public, with a constructor that takes nothing. */
  public interface Application {
    Transactions open(DataSource pool, String variant) throws Exception;
  }

  /** What one host's transactions came to, and how many of them went on without their turn. */
  public record Tally(Set<Integer> committed, Set<Integer> lost, long misses) {}

  private final List<Process> processes = new ArrayList<>();
  private final List<BufferedReader> outputs = new ArrayList<>();

  public Hosts(
      int count, String url, Database db, Class<? extends Application> application, String variant)
      throws IOException {
    for (int host = 0; host < count; host++) {
      Process process =
          Jvm.of(
                  List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m"),
                  Hosts.class,
                  application.getName(),
                  variant)
              .start();
      processes.add(process);
      outputs.add(process.inputReader(StandardCharsets.UTF_8));
      send(host, String.join("\n", url, db.user(), db.password()));
    }
    for (int host = 0; host < count; host++) {
      reply(host);
    }
  }

  /** Has one host run the transactions from {@code first} up to, but not including, {@code end}. */
  public Tally runOn(int host, int threads, int first, int end) throws IOException {
    send(host, threads + " " + first + " " + end);
    return tally(host);
  }

  /** Has them all run so many at once, with numbers from {@code first} on. */
  public List<Tally> runOnAll(int threads, int first, int each) throws IOException {
    for (int host = 0; host < processes.size(); host++) {
      send(host, threads + " " + (first + host * each) + " " + (first + (host + 1) * each));
    }
    List<Tally> tallies = new ArrayList<>();
    for (int host = 0; host < processes.size(); host++) {
      tallies.add(tally(host));
    }
    return tallies;
  }

  @Override
  public void close() {
    processes.forEach(process -> process.destroyForcibly().onExit().join());
  }

  private Tally tally(int host) throws IOException {
    return new Tally(numbers(reply(host)), numbers(reply(host)), Long.parseLong(reply(host)));
  }

  private static Set<Integer> numbers(String list) {
    return Pattern.compile("-?\\d+")
        .matcher(list)
        .results()
        .map(found -> Integer.valueOf(found.group()))
        .collect(Collectors.toSet());
  }

  private void send(int host, String line) throws IOException {
    processes.get(host).getOutputStream().write((line + "\n").getBytes(StandardCharsets.UTF_8));
    processes.get(host).getOutputStream().flush();
  }

  private String reply(int host) throws IOException {
    StringBuilder rest = new StringBuilder();
    for (String line = outputs.get(host).readLine();
        line != null;
        line = outputs.get(host).readLine()) {
      if (line.startsWith(REPLY)) {
        return line.substring(REPLY.length());
      }
      rest.append('\n').append(line);
    }
    throw new AssertionError("A host ended:" + rest);
  }

  public static void main(String[] arguments) throws Exception {
    // Nobody reads a host's output while another is asked, and a full pipe would stop it.
    ((ch.qos.logback.classic.Logger) LoggerFactory.getLogger("ROOT")).detachAndStopAllAppenders();
    BufferedReader input =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(input.readLine());
      pool.setUsername(input.readLine());
      pool.setPassword(input.readLine());
      pool.getConnection().close();
      Transactions app =
          Class.forName(arguments[0])
              .asSubclass(Application.class)
              .getConstructor()
              .newInstance()
              .open(pool, arguments[1]);
      System.out.println(REPLY);
      for (String order = input.readLine(); order != null; order = input.readLine()) {
        int[] numbers = Arrays.stream(order.split(" ", -1)).mapToInt(Integer::parseInt).toArray();
        long missed = misses(beans);
        Load load = Load.run(app, numbers[0], numbers[1], numbers[2]);
        load.lost.addAll(load.conflicts);
        System.out.println(REPLY + load.committed + "\n" + REPLY + load.lost);
        System.out.println(REPLY + (misses(beans) - missed));
      }
    }
  }

  /** Zero on the vendor's driver. */
  private static long misses(MBeanServer beans) throws JMException {
    ObjectName total = new ObjectName("dev.lockstep:type=Total");
    return beans.isRegistered(total) ? (Long) beans.getAttribute(total, "GateMisses") : 0;
  }
}
