package dev.lockstep.gate;

import dev.lockstep.config.TableSettings;
import dev.lockstep.context.Context;
import dev.lockstep.context.Transaction;
import dev.lockstep.gate.Visits.Visit;
import dev.lockstep.replay.Admission;
import dev.lockstep.sql.TableName;
import dev.lockstep.turn.Turns;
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
  private final Context context;
  private final Turns turns;
  private final Storms storms;
  private final Visits visits = new Visits();
  private @Nullable String firstTable;
  private @Nullable Closure trial;

  /** How much of {@code gate-wait} the transaction has used. */
  private long waited;

  public Gate(Context context, Turns turns) {
    this.context = context;
    this.turns = turns;
    storms = Storms.of(context.dialect().server());
    turns.ifAbandoned(visits::end);
  }

  @Override
  public void enter(List<TableName> tables) throws SQLException {
    enter(tables, true);
  }

  /** Returns once the transaction may lock the tables. NOWAIT asks not to wait here either. */
  public void enter(List<TableName> tables, boolean willing) throws SQLException {
    // Even a call that names no table may lock rows, as a procedure does.
    turns.running();
    if (tables.isEmpty()) {
      return;
    }
    if (firstTable == null) {
      firstTable = tables.get(0).simpleName();
    }
    Passage passage = null;
    for (TableName table : tables) {
      Visit visit = arrive(table);
      Closure closure = visit == null ? null : storms.closure(visit.traffic, context.observer());
      if (visit != null && (closure != null || !visit.traffic.isAuto())) {
        passage = passage == null ? new Passage(table, storms) : passage;
        passage.add(visit.traffic, closure);
      }
    }
    if (passage != null) {
      pass(passage, tables, willing);
    }
    // Not reached if the wait was ended, so that the next call comes to the gate again.
    for (TableName table : tables) {
      Visit visit = visits.to(table.simpleName());
      if (visit != null) {
        visit.generation = context.transaction().generation();
      }
    }
  }

  @Override
  public void deadlocked() {
    trial = null;
    storms.deadlocked(visits.tables(), context.observer());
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
    turns.release();
  }

  /** Returns the visit if the table's gate has yet to be looked at, and otherwise null. */
  private @Nullable Visit arrive(TableName table) throws SQLException {
    Visit visit = visits.to(table.simpleName());
    if (visit == null) {
      TableSettings settings = context.settings(table);
      if (settings.enabled() && !settings.gate().isOff()) {
        visit = visits.add(storms.traffic(table.simpleName(), settings.gate().name()));
      }
    }
    if (visit == null || visit.generation == context.transaction().generation()) {
      return null;
    }
    // Counted before the gate is looked at, so that a gate closing just now waits for it.
    visit.ungated();
    return visit;
  }

  private void pass(Passage passage, List<TableName> tables, boolean willing) throws SQLException {
    for (TableName table : tables) {
      Visit visit = visits.to(table.simpleName());
      if (visit != null && passage.covers(visit.traffic)) {
        visit.gated();
      }
    }
    if (passage.isHeldBy(turns)) {
      return;
    }
    boolean holdsLocks = holdsLocks();
    if (holdsLocks) {
      adviseOnFirstTable(passage);
    }
    boolean mayWait = willing && !holdsLocks && !turns.threadHoldsLocksElsewhere();
    if (mayWait) {
      dropOwnSnapshot(tables);
    }
    if (!takeTurns(passage, mayWait) && mayWait) {
      Advice.waitedInVain(context.dialect().server(), passage.table.simpleName());
    }
  }

  private boolean takeTurns(Passage passage, boolean mayWait) throws SQLException {
    long start = System.nanoTime();
    long deadline = mayWait ? start + context.settings().gateWait().toNanos() - waited : start;
    boolean admitted = false;
    try {
      if (passage.take(turns, deadline)) {
        passage.awaitStragglers(context.sql().patience(), deadline);
        admitted = true;
      }
    } finally {
      long nanos = System.nanoTime() - start;
      waited += nanos;
      context.observer().waited(passage.table, nanos, admitted);
    }
    if (trial == null) {
      trial = passage.trial();
    }
    return admitted;
  }

  /** At SERIALIZABLE, InnoDB's plain reads lock too. */
  private boolean holdsLocks() throws SQLException {
    return context.transaction().holdsLocks()
        || (context.transaction().hasSnapshot() && !context.dialect().readsFreely(true));
  }

  /** Settings for {@code schema.table} take a query to find, which may have begun the snapshot. */
  private void dropOwnSnapshot(List<TableName> tables) throws SQLException {
    Transaction transaction = context.transaction();
    if (transaction.untouched()
        && !transaction.autoCommit()
        && tables.stream().anyMatch(t -> context.settings().hasSchemaOverrides(t.simpleName()))
        && context.dialect().queriesTakeSnapshot()) {
      transaction.rollBack();
    }
  }

  private void adviseOnFirstTable(Passage passage) {
    String first = firstTable;
    if (first != null) {
      Visit visit = visits.to(first);
      if (visit == null || !passage.covers(visit.traffic)) {
        Advice.cameHoldingLocks(
            context.dialect().server(), first, passage.table.simpleName(), passage.gates());
      }
    }
  }
}
