package dev.lockstep.internal.learning;

import dev.lockstep.internal.trace.KeyFlow;
import dev.lockstep.internal.trace.Timing;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Threads that run one code path against a server's row locks, on a simulated clock. The governor
 * is real; the names of each turn are given, and nobody gives up waiting.
 */
final class Simulation {
  static final long MILLI = 1_000_000;
  static final long SECOND = 1_000 * MILLI;

  /** How long a transaction waits for a row before the server looks for a cycle. */
  enum Server {
    INNODB(0),
    POSTGRESQL(SECOND);

    final long patience;

    Server(long patience) {
      this.patience = patience;
    }
  }

  /** A transaction works {@code before} ms, then locks each row and works {@code each} ms on it. */
  static final class Job {
    final double before;
    final List<Integer> rows;
    final double each;
    final Set<Integer> names;

    Job(double before, List<Integer> rows, double each, Set<Integer> names) {
      this.before = before;
      this.rows = rows;
      this.each = each;
      this.names = names;
    }
  }

  private final class Transaction {
    final Job job = traffic.apply(random);
    final long began = now;
    final boolean rollsBack = random.nextDouble() < ownRollbacks;
    int held;
    long askedAt;
    boolean hasTurn;
    boolean queued;
    long waited;
    boolean blocked;

    int wanted() {
      return job.rows.get(held);
    }
  }

  /** The share of transactions that the application rolls back at their end. */
  double ownRollbacks;

  /** Whether the driver cannot see which rows are locked, as in a routine. */
  boolean hidesOrders;

  /** Those that ran to their end. */
  int committed;

  int lost;

  boolean dropWasTold;

  final Governor governor = new Governor(true, 0);
  private final Timing without = new Timing();
  private final Server server;
  private final boolean learns;
  private final SplittableRandom random;
  private final Queue<Map.Entry<Long, Runnable>> events =
      new PriorityQueue<>(Comparator.comparingLong(Map.Entry::getKey));
  private final Map<Integer, Deque<Transaction>> locks = new HashMap<>();
  private final List<Transaction> turns = new ArrayList<>();
  private final Deque<List<Integer>> samples = new ArrayDeque<>();
  private KeyFlow.Orders orders = KeyFlow.Orders.UNKNOWN;
  private Function<SplittableRandom, Job> traffic;
  private BooleanSupplier goesOn;
  private int started;
  private int ended;
  private long now;

  Simulation(Server server, boolean learns, int seed) {
    this.server = server;
    this.learns = learns;
    random = new SplittableRandom(seed);
  }

  /** Starts transactions for so long, lets them end, and returns the commits for each second. */
  double runFor(long time, int threads, Function<SplittableRandom, Job> jobs) {
    long end = now + time;
    return run(threads, jobs, () -> now < end);
  }

  double runSoMany(int transactions, int threads, Function<SplittableRandom, Job> jobs) {
    return run(threads, jobs, () -> started < transactions);
  }

  double failingShare() {
    return (double) lost / (lost + committed);
  }

  private double run(int threads, Function<SplittableRandom, Job> jobs, BooleanSupplier more) {
    traffic = jobs;
    goesOn = more;
    started = 0;
    committed = 0;
    lost = 0;
    long start = now;
    long lastEnd = now;
    for (int thread = 0; thread < threads; thread++) {
      begin();
    }
    while (!events.isEmpty()) {
      int before = ended;
      Map.Entry<Long, Runnable> event = events.remove();
      now = event.getKey();
      event.getValue().run();
      lastEnd = ended > before ? now : lastEnd;
    }
    return (double) committed * SECOND / (double) (lastEnd - start);
  }

  private void after(double millis, Runnable step) {
    events.add(Map.entry(now + (long) (millis * MILLI * (0.8 + 0.4 * random.nextDouble())), step));
  }

  private void begin() {
    if (goesOn.getAsBoolean()) {
      started++;
      Transaction transaction = new Transaction();
      after(transaction.job.before, () -> takeTurn(transaction));
    }
  }

  private void takeTurn(Transaction transaction) {
    if (governor.state() == Governor.State.ON) {
      transaction.hasTurn = true;
      transaction.queued = true;
      transaction.askedAt = now;
      turns.add(transaction);
      admit();
    } else {
      lockNext(transaction);
    }
  }

  private void admit() {
    for (int i = 0; i < turns.size(); i++) {
      Transaction next = turns.get(i);
      if (next.queued
          && (governor.state() == Governor.State.TOO_COSTLY
              || turns.subList(0, i).stream()
                  .allMatch(ahead -> Collections.disjoint(ahead.job.names, next.job.names)))) {
        next.queued = false;
        next.waited = now - next.askedAt;
        after(0, () -> lockNext(next));
      }
    }
  }

  private void lockNext(Transaction transaction) {
    int step = transaction.held;
    if (step == transaction.job.rows.size()) {
      end(transaction, false);
      return;
    }
    Deque<Transaction> queue =
        locks.computeIfAbsent(transaction.wanted(), row -> new ArrayDeque<>());
    queue.add(transaction);
    if (queue.size() == 1) {
      grant(transaction);
    } else {
      transaction.blocked = true;
      events.add(Map.entry(now + server.patience, () -> lookForCycle(transaction, step)));
    }
  }

  private void grant(Transaction transaction) {
    transaction.blocked = false;
    transaction.held++;
    after(transaction.job.each, () -> lockNext(transaction));
    if (transaction.held > 1 || server.patience > 0) {
      // Those who queue for the row now wait for another holder, and look again.
      int row = transaction.job.rows.get(transaction.held - 1);
      for (Transaction waiter : locks.get(row)) {
        int step = waiter.held;
        events.add(Map.entry(now + server.patience, () -> lookForCycle(waiter, step)));
      }
    }
  }

  private void lookForCycle(Transaction waiter, int step) {
    if (waiter.held != step) {
      return;
    }
    Transaction holder = waiter;
    for (int hops = locks.size(); holder.blocked && hops > 0; hops--) {
      holder = locks.get(holder.wanted()).getFirst();
      if (holder.equals(waiter)) {
        waiter.blocked = false;
        locks.get(waiter.wanted()).remove(waiter);
        end(waiter, true);
        return;
      }
    }
  }

  private void end(Transaction transaction, boolean failed) {
    for (int row : transaction.job.rows.subList(0, transaction.held)) {
      locks.get(row).removeFirst();
      if (locks.get(row).isEmpty()) {
        locks.remove(row);
      } else {
        grant(locks.get(row).getFirst());
      }
    }
    committed += failed ? 0 : 1;
    lost += failed ? 1 : 0;
    ended++;
    if (learns) {
      report(transaction, failed);
    }
    turns.remove(transaction);
    admit();
    begin();
  }

  /** Tells the governor what the driver would. */
  private void report(Transaction transaction, boolean failed) {
    long took = now - transaction.began;
    sample(transaction.job.rows.subList(0, transaction.held + (failed ? 1 : 0)), failed);
    if (failed) {
      governor.deadlocked(now + 2 * Math.max(MILLI, server.patience), transaction.hasTurn);
    }
    if (transaction.hasTurn) {
      Outcome outcome = new Outcome();
      outcome.began = transaction.began;
      outcome.took = took;
      outcome.waited = transaction.waited;
      outcome.failed = failed || transaction.rollsBack;
      outcome.deadlocked = failed;
      outcome.ofVictim = true;
      outcome.orders = hidesOrders ? KeyFlow.Orders.UNKNOWN : orders;
      governor.ended(without, outcome);
    } else {
      without.add((double) took, failed || transaction.rollsBack, failed);
    }
    if (governor.state() != Governor.State.ON) {
      governor.passed(without, took, failed);
      dropWasTold |= governor.claimDrop();
    }
  }

  private void sample(List<Integer> rows, boolean failed) {
    samples.addLast(rows);
    if (samples.size() > 8) {
      samples.removeFirst();
    }
    if (failed || ended % 64 == 0) {
      boolean opposite =
          samples.stream()
              .anyMatch(
                  one ->
                      samples.stream()
                          .anyMatch(other -> !inCommon(one, other).equals(inCommon(other, one))));
      orders = opposite ? KeyFlow.Orders.OPPOSITE : KeyFlow.Orders.COMPATIBLE;
    }
  }

  private static List<Integer> inCommon(List<Integer> order, List<Integer> other) {
    return order.stream().filter(other::contains).collect(Collectors.toList());
  }
}
