package dev.lockstep.internal.gate;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.config.TableSettings;
import dev.lockstep.internal.learning.Learner;
import dev.lockstep.internal.learning.Rule;
import dev.lockstep.internal.learning.RuleBook;
import dev.lockstep.internal.log.Faults;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.trace.KeyFlow;
import dev.lockstep.internal.trace.Trace;
import dev.lockstep.internal.trace.TracedStatement;
import dev.lockstep.internal.transaction.Cure;
import dev.lockstep.internal.transaction.Listener;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Takes one connection's deadlocks to the rule book. A loss is noted as it happens, and learned
 * from after the rollback, since only then can every server be asked for the tables' schema.
 */
final class Losses {
  /** What a trace showed, with its tables as it named them. */
  private static final class Noted {
    final Set<TableName> tables;
    final boolean keysWereKnown;
    final Learner.Turn turn;
    final long overBy;

    Noted(Set<TableName> tables, boolean keysWereKnown, Learner.Turn turn, long overBy) {
      this.tables = tables;
      this.keysWereKnown = keysWereKnown;
      this.turn = turn;
      this.overBy = overBy;
    }
  }

  private final Settings settings;
  private final Listener listener;
  private final RuleBook book;
  private final SessionLimits session;

  private @Nullable Noted noted;

  /** The latest transaction, if {@code prevent} may call for rules on its tables. */
  private @Nullable Trace committed;

  Losses(Settings settings, Listener listener, RuleBook book, SessionLimits session) {
    this.settings = settings;
    this.listener = listener;
    this.book = book;
    this.session = session;
  }

  /** Notes a deadlock, and when those that came with it should be over. */
  void note(Trace trace, Learner.Turn turn, long overBy) {
    Set<TableName> tables = trace.contestedTables();
    for (TracedStatement statement :
        tables.isEmpty() ? trace.currentCall() : List.<TracedStatement>of()) {
      tables.addAll(statement.table == null ? List.of() : List.of(statement.table));
    }
    KeyFlow flow = trace.path.samples.flowWith(trace);
    // One table's keys may do, as an order's does for its lines.
    // A victim that shows only one lock, or calls a routine, took others that have no names.
    boolean known =
        trace.showsSeveralLocks()
            && !trace.path.locksUnknownTables()
            && tables.stream().anyMatch(table -> flow.foresaw(trace, table.simpleName()));
    noted = new Noted(tables, known, turn, overBy);
  }

  /**
   * Notes a transaction whose tables with {@code prevent} are taken to have lost to another host.
   */
  void presume(Trace trace) {
    if (settings.hasPrevent()
        && !settings.observe()
        && trace.isCommitted()
        && trace.takesSeveralLocks()) {
      committed = trace;
    }
  }

  /** Call it only when the transaction has nothing that a failed query could cost it. */
  void learn() {
    Noted loss = noted;
    Trace trace = committed;
    noted = null;
    committed = null;
    if (loss != null) {
      Faults.guard(() -> learn(loss));
    }
    if (trace != null) {
      Faults.guard(() -> prevent(trace));
    }
  }

  private void prevent(Trace trace) {
    for (TableName table : trace.contestedTables()) {
      String name = session.fullNameWhileIdle(table, table.simpleName());
      TableSettings ofTable = Rule.settings(name, settings);
      if (ofTable.prevent() && ofTable.allowsTurns() && !book.coversAllHosts(name)) {
        boolean known = trace.path.samples.flowWith(trace).foresaw(trace, table.simpleName());
        learn(new Noted(Set.of(table), known, Learner.Turn.PRESUMED, System.nanoTime()));
      }
    }
  }

  private void learn(Noted loss) {
    if (settings.observe()) {
      return;
    }
    Set<String> tables = new TreeSet<>();
    loss.tables.forEach(table -> tables.add(session.fullNameWhileIdle(table, table.simpleName())));
    if (tables.isEmpty()) {
      tables.add(session.fullNameWhileIdle(null, Rule.UNKNOWN_TABLES));
    }
    if (!tables.stream().allMatch(table -> Rule.settings(table, settings).allowsTurns())) {
      return;
    }
    RuleBook.Change change =
        book.learn(
            new Learner.Loss(tables, loss.keysWereKnown, loss.turn),
            System.nanoTime(),
            loss.overBy);
    String table = change.rule.firstTable();
    if (change.gatesClosed != 0) {
      listener.gatesClosed(table, change.gatesClosed);
    }
    if (change.isNew && loss.turn != Learner.Turn.PRESUMED) {
      listener.learned(table, change.rule.gate ? Cure.GATE : Cure.TURN);
      RuleLog.learned(change.rule);
    }
  }
}
