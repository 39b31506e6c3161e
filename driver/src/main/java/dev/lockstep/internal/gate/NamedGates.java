package dev.lockstep.internal.gate;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.config.TableSettings;
import dev.lockstep.internal.locking.Turns;
import dev.lockstep.internal.log.Log;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.trace.Trace;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One connection's way through the gates that the settings name. They are always closed. */
final class NamedGates {
  private static final Log log = Log.of("gate");
  private static final int MAX_TABLES = 256;

  private final Transaction transaction;
  private final Settings settings;
  private final Turns turns;

  /** The gated tables that the transaction has come to lock. */
  private final Set<TableName> locked = new LinkedHashSet<>();

  /** For each gate, the transaction's generation when it last got by, with its turn or without. */
  private final Map<String, Long> passed = new HashMap<>();

  private boolean begun;

  /** How much of {@code gate-wait} the transaction has used. */
  private long waited;

  NamedGates(Transaction transaction, Settings settings, Turns turns) {
    this.transaction = transaction;
    this.settings = settings;
    this.turns = turns;
  }

  /**
   * Returns once the transaction may lock the tables. With its first statement it takes the gates
   * that its code is known to come to, so that it reads nothing that a wait would leave stale.
   */
  void enter(List<TableName> tables, Trace trace, boolean willing) throws SQLException {
    if (!settings.hasNamedGates()) {
      return;
    }
    SortedMap<String, TableName> gates = new TreeMap<>();
    for (TableName table : tables) {
      if (addGate(table, gates) && locked.size() < MAX_TABLES && locked.add(table)) {
        trace.site.cameToGates(locked);
      }
    }
    if (!begun && !trace.readOnly) {
      for (TableName table : trace.site.expectedAtGates()) {
        addGate(table, gates);
      }
    }
    gates
        .keySet()
        .removeIf(
            gate ->
                turns.holds(gate) || passed.getOrDefault(gate, -1L) == transaction.generation());
    if (!gates.isEmpty()) {
      pass(gates, willing);
    }
    // Not reached if the wait was ended, so that the next call comes to the gate again.
    begun = true;
    gates.keySet().forEach(gate -> passed.put(gate, transaction.generation()));
  }

  /** Whether the transaction has come to any. */
  boolean hasTurn() {
    return !passed.isEmpty();
  }

  /** Notes that it holds no lock any more, and will queue again. */
  void leave() {
    passed.clear();
    waited = 0;
  }

  void end(@Nullable Trace trace) {
    if (trace != null && settings.hasNamedGates()) {
      trace.site.endedAtGates(!locked.isEmpty());
    }
    locked.clear();
    begun = false;
  }

  private boolean addGate(TableName table, Map<String, TableName> gates) throws SQLException {
    TableSettings ofTable = transaction.catalog().settings(table);
    String gate = ofTable.enabled() ? ofTable.gate().name() : null;
    if (gate != null) {
      gates.putIfAbsent("gate:" + gate, table);
    }
    return gate != null;
  }

  /** Takes the gates in the order of their locks' names. */
  private void pass(SortedMap<String, TableName> gates, boolean willing) throws SQLException {
    String table = Objects.requireNonNull(gates.get(gates.firstKey())).simpleName();
    boolean mayWait = willing && !transaction.mayHoldLocks() && !turns.threadHoldsLocksElsewhere();
    if (mayWait) {
      dropEarlySnapshot(gates.values());
    }
    long start = System.nanoTime();
    long deadline = mayWait ? start + settings.gateWait().toNanos() - waited : start;
    boolean admitted = false;
    try {
      boolean all = true;
      for (String gate : gates.keySet()) {
        all &= turns.takeAtGate(gate, deadline);
      }
      admitted = all;
    } finally {
      long nanos = System.nanoTime() - start;
      waited += nanos;
      Gate.countWait(table, nanos, admitted);
    }
    if (!admitted && mayWait && log.once(List.of(transaction.dialect().server(), table))) {
      log.warn(
          "A transaction waited all of lockstep.gate-wait at the gate of "
              + table
              + " and went on without its turn. Raise the setting if transactions are meant to"
              + " queue that long.");
    }
  }

  /** Settings for {@code schema.table} take a query to find, which may have begun the snapshot. */
  private void dropEarlySnapshot(Collection<TableName> tables) throws SQLException {
    if (transaction.untouched()
        && !transaction.autoCommit()
        && tables.stream().anyMatch(t -> settings.hasSchemaOverrides(t.simpleName()))
        && transaction.dialect().queriesTakeSnapshot()) {
      transaction.rollBack();
    }
  }
}
