package dev.lockstep.internal.gate;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.config.TableSettings;
import dev.lockstep.internal.gate.TableArrivals.Arrival;
import dev.lockstep.internal.locking.NamedLocks;
import dev.lockstep.internal.replay.Admission;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.transaction.Listener;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One connection's way through the gates.
 *
 * <p>The server cannot see a wait at a gate, so no wait may be part of a cycle. Hence only a
 * transaction that holds no lock waits, it takes its turns in the order of their names, and after
 * {@code gate-wait} it goes on regardless.
 */
public final class Gate implements Admission {
  private final Transaction transaction;
  private final Settings settings;
  private final Listener listener;
  private final NamedLocks namedLocks;
  private final StormDetector storms;
  private final TableArrivals visits = new TableArrivals();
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
    namedLocks.ifAbandoned(visits::end);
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
    RequiredGates passage = null;
    for (TableName table : tables) {
      Arrival visit = arrive(table);
      ClosedGate closure = visit == null ? null : storms.closure(visit.traffic, listener);
      if (visit != null && (closure != null || !visit.traffic.isAuto())) {
        passage = passage == null ? new RequiredGates(table, storms) : passage;
        passage.add(visit.traffic, closure);
      }
    }
    if (passage != null) {
      pass(passage, tables, willing);
    }
    // Not reached if the wait was ended, so that the next call comes to the gate again.
    for (TableName table : tables) {
      Arrival visit = visits.to(table.simpleName());
      if (visit != null) {
        visit.generation = transaction.generation();
      }
    }
  }

  @Override
  public void deadlocked() {
    trial = null;
    storms.deadlocked(visits.tables(), listener);
  }

  @Override
  public void leave() {
    visits.end();
    firstTable = null;
    waited = 0;
    if (trial != null) {
      storms.passed(trial);
      trial = null;
    }
    namedLocks.release();
  }

  /** Returns the visit if the table's gate has yet to be looked at, and otherwise null. */
  private @Nullable Arrival arrive(TableName table) throws SQLException {
    Arrival visit = visits.to(table.simpleName());
    if (visit == null) {
      TableSettings ofTable = transaction.catalog().settings(table);
      if (ofTable.enabled() && !ofTable.gate().isOff()) {
        visit = visits.add(storms.traffic(table.simpleName(), ofTable.gate().name()));
      }
    }
    if (visit == null || visit.generation == transaction.generation()) {
      return null;
    }
    // Counted before the gate is looked at, so that a gate closing just now waits for it.
    visit.ungated();
    return visit;
  }

  private void pass(RequiredGates passage, List<TableName> tables, boolean willing)
      throws SQLException {
    for (TableName table : tables) {
      Arrival visit = visits.to(table.simpleName());
      if (visit != null && passage.covers(visit.traffic)) {
        visit.gated();
      }
    }
    if (passage.isHeldBy(namedLocks)) {
      return;
    }
    boolean holdsLocks = holdsLocks();
    if (holdsLocks) {
      adviseOnFirstTable(passage);
    }
    boolean mayWait = willing && !holdsLocks && !namedLocks.threadHoldsLocksElsewhere();
    if (mayWait) {
      dropEarlySnapshot(tables);
    }
    if (!takeTurns(passage, mayWait) && mayWait) {
      GateLog.waitedInVain(transaction.dialect().server(), passage.table.simpleName());
    }
  }

  private boolean takeTurns(RequiredGates passage, boolean mayWait) throws SQLException {
    long start = System.nanoTime();
    long deadline = mayWait ? start + settings.gateWait().toNanos() - waited : start;
    boolean admitted = false;
    try {
      if (passage.take(namedLocks, deadline)) {
        passage.awaitStragglers(transaction.sql().deadline(), deadline);
        admitted = true;
      }
    } finally {
      long nanos = System.nanoTime() - start;
      waited += nanos;
      listener.waited(passage.table, nanos, admitted);
    }
    if (trial == null) {
      trial = passage.trial();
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

  private void adviseOnFirstTable(RequiredGates passage) {
    String first = firstTable;
    if (first != null) {
      Arrival visit = visits.to(first);
      if (visit == null || !passage.covers(visit.traffic)) {
        GateLog.cameHoldingLocks(
            transaction.dialect().server(), first, passage.table.simpleName(), passage.gates());
      }
    }
  }
}
