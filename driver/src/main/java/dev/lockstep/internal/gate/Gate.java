package dev.lockstep.internal.gate;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.config.TableSettings;
import dev.lockstep.internal.locking.NamedLocks;
import dev.lockstep.internal.replay.Admission;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.transaction.Listener;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One connection's way through the gates.
 *
 * <p>The server cannot see a wait at a gate, so no wait may be part of a cycle. Hence only a
 * transaction that holds no lock waits, it takes the gates' locks in the order of their names, and
 * after {@code gate-wait} it goes on regardless.
 */
public final class Gate implements Admission {
  private static final int MAX_TABLES = 256;
  private static final long DRAIN_POLL = TimeUnit.MILLISECONDS.toNanos(1);

  private final Transaction transaction;
  private final Settings settings;
  private final Listener listener;
  private final NamedLocks namedLocks;
  private final StormDetector storms;

  /** The tables that the transaction has come to, in that order. */
  private final Map<String, Arrival> arrivals = new LinkedHashMap<>();

  private @Nullable String firstTable;
  private @Nullable ClosedGate trial;

  /** How much of {@code gate-wait} the transaction has used. */
  private long waited;

  public Gate(
      Transaction transaction, Settings settings, Listener listener, NamedLocks namedLocks) {
    this.transaction = transaction;
    this.settings = settings;
    this.listener = listener;
    this.namedLocks = namedLocks;
    storms = StormDetector.of(transaction.dialect().server());
    // The action must not refer to this gate, which would keep the connection alive.
    Map<String, Arrival> tables = arrivals;
    namedLocks.ifAbandoned(() -> depart(tables));
  }

  @Override
  public void enter(List<TableName> tables) throws SQLException {
    enter(tables, true);
  }

  /** Returns once the transaction may lock the tables. NOWAIT asks not to wait here either. */
  public void enter(List<TableName> tables, boolean willing) throws SQLException {
    // Even a call that names no table may lock rows, as a procedure does.
    namedLocks.running();
    if (tables.isEmpty()) {
      return;
    }
    if (firstTable == null) {
      firstTable = tables.get(0).simpleName();
    }
    TableName firstGated = null;
    SortedMap<String, TableActivity> gates = new TreeMap<>();
    for (TableName table : tables) {
      for (TableActivity gate : arrive(table)) {
        firstGated = firstGated == null ? table : firstGated;
        gates.putIfAbsent(gate.lockName, gate);
      }
    }
    if (firstGated != null) {
      pass(gates, firstGated, tables, willing);
    }
    // Not reached if the wait was ended, so that the next call comes to the gate again.
    for (TableName table : tables) {
      Arrival arrival = arrivals.get(table.simpleName());
      if (arrival != null) {
        arrival.generation = transaction.generation();
      }
    }
  }

  @Override
  public void deadlocked() {
    trial = null;
    storms.deadlocked(
        arrivals.values().stream().map(arrival -> arrival.table).collect(Collectors.toList()),
        listener);
  }

  @Override
  public void leave() {
    depart(arrivals);
    firstTable = null;
    waited = 0;
    if (trial != null) {
      storms.passed(trial);
      trial = null;
    }
    namedLocks.release();
  }

  private static void depart(Map<String, Arrival> arrivals) {
    if (!arrivals.isEmpty()) {
      arrivals.values().forEach(arrival -> arrival.countIn(null));
      arrivals.clear();
    }
  }

  /** Counts the transaction at the table, and returns the tables whose gates it has yet to pass. */
  private List<TableActivity> arrive(TableName table) throws SQLException {
    Arrival arrival = arrivals.get(table.simpleName());
    if (arrival == null) {
      TableSettings ofTable = transaction.catalog().settings(table);
      if (!ofTable.enabled() || ofTable.gate().isOff() || arrivals.size() == MAX_TABLES) {
        return List.of();
      }
      arrival = new Arrival(storms.activity(table.simpleName(), ofTable.gate().name()));
      arrivals.put(table.simpleName(), arrival);
    } else if (arrival.generation == transaction.generation()) {
      return List.of();
    }
    // Counted before the gate is looked at, so that a gate closing just now waits for it.
    arrival.countIn(arrival.table.ungated);
    ClosedGate closed = storms.closedGate(arrival.table, listener);
    if (closed != null) {
      return closed.tables;
    }
    return arrival.table.isAuto() ? List.of() : List.of(arrival.table);
  }

  /** Takes the gates, which are given by the names of their locks, for a call on these tables. */
  private void pass(
      Map<String, TableActivity> gates,
      TableName firstGated,
      List<TableName> tables,
      boolean willing)
      throws SQLException {
    for (TableName table : tables) {
      Arrival arrival = arrivals.get(table.simpleName());
      if (arrival != null && gates.containsKey(arrival.table.lockName)) {
        arrival.countIn(arrival.table.gated);
      }
    }
    if (gates.keySet().stream().allMatch(namedLocks::holds)) {
      return;
    }
    String server = transaction.dialect().server();
    boolean holdsLocks = holdsLocks();
    if (holdsLocks && firstTable != null) {
      Arrival first = arrivals.get(firstTable);
      if (first == null || !gates.containsKey(first.table.lockName)) {
        GateLog.cameHoldingLocks(server, firstTable, firstGated.simpleName(), gates.values());
      }
    }
    boolean mayWait = willing && !holdsLocks && !namedLocks.threadHoldsLocksElsewhere();
    if (mayWait) {
      dropEarlySnapshot(tables);
    }
    long start = System.nanoTime();
    boolean admitted = false;
    try {
      admitted =
          take(gates.values(), mayWait ? start + settings.gateWait().toNanos() - waited : start);
    } finally {
      long nanos = System.nanoTime() - start;
      waited += nanos;
      listener.waited(firstGated, nanos, admitted);
    }
    for (TableActivity gate : gates.values()) {
      trial = trial == null ? storms.trial(gate) : trial;
    }
    if (!admitted && mayWait) {
      GateLog.waitedInVain(server, firstGated.simpleName());
    }
  }

  /** Returns whether it got every gate's lock by the deadline. */
  private boolean take(Collection<TableActivity> gates, long deadline) throws SQLException {
    // The width is asked as the queue moves, so that a failed trial holds back those already in it.
    // The queue outlives a dropped connection, so the lambda must not refer to this gate.
    StormDetector detector = storms;
    boolean admitted = true;
    for (TableActivity gate : gates) {
      admitted &= namedLocks.takeAtGate(gate.lockName, () -> detector.width(gate), deadline);
    }
    // Let transactions from before it closed end, or the first holders would deadlock with them.
    while (admitted
        && System.nanoTime() - deadline < 0
        && gates.stream().anyMatch(storms::isDraining)) {
      transaction.sql().deadline().park(DRAIN_POLL, NamedLocks.ACTIVITY);
    }
    return admitted;
  }

  /** At SERIALIZABLE, InnoDB's plain reads lock too. */
  private boolean holdsLocks() throws SQLException {
    return transaction.holdsLocks()
        || (transaction.hasSnapshot() && !transaction.dialect().readsFreely(true));
  }

  /** Settings for {@code schema.table} take a query to find, which may have begun the snapshot. */
  private void dropEarlySnapshot(List<TableName> tables) throws SQLException {
    if (transaction.untouched()
        && !transaction.autoCommit()
        && tables.stream().anyMatch(t -> settings.hasSchemaOverrides(t.simpleName()))
        && transaction.dialect().queriesTakeSnapshot()) {
      transaction.rollBack();
    }
  }
}
