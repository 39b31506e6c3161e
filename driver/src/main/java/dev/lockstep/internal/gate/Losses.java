package dev.lockstep.internal.gate;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.config.TableSettings;
import dev.lockstep.internal.learning.Learner;
import dev.lockstep.internal.learning.Rule;
import dev.lockstep.internal.learning.RuleBook;
import dev.lockstep.internal.log.Faults;
import dev.lockstep.internal.metrics.Metric;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.trace.KeyFlow;
import dev.lockstep.internal.trace.Trace;
import dev.lockstep.internal.trace.TracedStatement;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Takes one connection's deadlocks to the rule book. A loss is noted as it happens, and learned
 * from after the rollback, since only then can every server be asked for the tables' schema.
 */
final class Losses {
  private final Settings settings;
  private final RuleBook book;
  private final SessionLimits session;

  /** What there is to learn from the latest loss or commit. */
  private @Nullable Runnable pending;

  Losses(Settings settings, RuleBook book, SessionLimits session) {
    this.settings = settings;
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
    // Code that shows only one lock, or calls a routine, takes others that have no names.
    boolean known =
        flow.showsSeveralLocks(trace)
            && !trace.path.locksUnknownTables()
            && tables.stream().anyMatch(table -> flow.foresaw(trace, table.simpleName()));
    pending = () -> learn(tables, known, turn, overBy);
  }

  /**
   * Notes a transaction whose tables with {@code prevent} are taken to have lost to another host.
   */
  void presume(Trace trace) {
    if (pending == null
        && settings.hasPrevent()
        && trace.isCommitted()
        && trace.takesSeveralLocks()) {
      pending = () -> prevent(trace);
    }
  }

  /** Call it only when the transaction has nothing that a failed query could cost it. */
  void learn() {
    Runnable learning = pending;
    pending = null;
    if (learning != null && !settings.observe()) {
      Faults.guard(learning);
    }
  }

  private void prevent(Trace trace) {
    for (TableName table : trace.contestedTables()) {
      String name = session.fullNameWhileIdle(table, table.simpleName());
      TableSettings ofTable = Rule.settings(name, settings);
      if (ofTable.prevent() && ofTable.allowsTurns() && !book.coversAllHosts(name)) {
        boolean known = trace.path.samples.flowWith(trace).foresaw(trace, table.simpleName());
        learn(Set.of(table), known, Learner.Turn.PRESUMED, System.nanoTime());
      }
    }
  }

  private void learn(Set<TableName> named, boolean keysWereKnown, Learner.Turn turn, long overBy) {
    Set<String> tables = new TreeSet<>();
    named.forEach(table -> tables.add(session.fullNameWhileIdle(table, table.simpleName())));
    if (tables.isEmpty()) {
      tables.add(session.fullNameWhileIdle(null, Rule.UNKNOWN_TABLES));
    }
    if (!tables.stream().allMatch(table -> Rule.settings(table, settings).allowsTurns())) {
      return;
    }
    RuleBook.Change change =
        book.learn(new Learner.Loss(tables, keysWereKnown, turn), System.nanoTime(), overBy);
    change.gatesClosed.forEach((table, more) -> Metric.GATES_CLOSED.add(table, "", more));
    if (change.isNew && turn != Learner.Turn.PRESUMED) {
      Metric.LEARNED.count(change.rule.firstTable(), change.rule.gate ? "gate" : "turn");
      RuleLog.learned(change.rule);
    }
  }
}
