package dev.lockstep.it.gate;

import static dev.lockstep.it.gate.Gates.holder;

import com.zaxxer.hikari.HikariDataSource;
import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.Jvm;
import dev.lockstep.it.support.Sql;
import dev.lockstep.it.traffic.Load;
import dev.lockstep.it.traffic.Transactions;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** A second JVM, which takes its orders from its standard input and ends when that does. */
final class OtherJvm implements AutoCloseable {
  private static final String REPLY = "reply:";

  private final Process process;
  private final BufferedReader output;

  /** Returns once the JVM has its connections and is ready for an order. */
  OtherJvm(Database db) throws Exception {
    process = Jvm.of(List.of("-XX:TieredStopAtLevel=1", "-Xmx256m"), OtherJvm.class).start();
    output = process.inputReader(StandardCharsets.UTF_8);
    send(String.join("\n", db.lockstepUrl(), db.user(), db.password()));
    reply();
  }

  /** Starts the saveOrUpdateBatch transactions with these numbers. */
  void start(int first, int end) throws IOException {
    send(first + " " + end);
  }

  /** Waits for them, and returns the numbers of those that committed. */
  Set<Integer> committed() throws IOException {
    return Arrays.stream(reply().split(",")).map(Integer::valueOf).collect(Collectors.toSet());
  }

  /** Runs the statement in a transaction that stays open. */
  void hold(String sql) throws IOException {
    send("hold " + sql);
    reply();
  }

  void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    kill();
  }

  private void send(String line) throws IOException {
    process.getOutputStream().write((line + "\n").getBytes(StandardCharsets.UTF_8));
    process.getOutputStream().flush();
  }

  private String reply() throws IOException {
    StringBuilder rest = new StringBuilder();
    for (String line = output.readLine(); line != null; line = output.readLine()) {
      if (line.startsWith(REPLY)) {
        return line.substring(REPLY.length());
      }
      rest.append('\n').append(line);
    }
    throw new AssertionError("The other JVM ended:" + rest);
  }

  public static void main(String[] arguments) throws Exception {
    BufferedReader input =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(input.readLine());
      pool.setUsername(input.readLine());
      pool.setPassword(input.readLine());
      Transactions app = Workload.SAVE_OR_UPDATE_BATCH.open(pool);
      Connection holder = pool.getConnection();
      holder.setAutoCommit(false);
      System.out.println(REPLY);
      for (String order = input.readLine(); order != null; order = input.readLine()) {
        String[] words = order.split(" ", 2);
        String reply = "";
        if (words[0].equals("hold")) {
          Sql.run(holder, words[1]);
        } else {
          Load load =
              Load.run(app, Load.THREADS, Integer.parseInt(words[0]), Integer.parseInt(words[1]));
          reply = load.committed.stream().map(String::valueOf).collect(Collectors.joining(","));
        }
        System.out.println(REPLY + reply);
      }
    }
  }
}
