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
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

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

  /** Those of the latest transaction: one, or with {@code prevent} one for each of its tables. */
  private final List<Noted> noted = new ArrayList<>(0);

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
    // A victim that shows only one lock, or calls a routine, took others that have no names.
    boolean known =
        trace.showsSeveralLocks()
            && !trace.path.locksUnknownTables()
            && tables.stream().allMatch(table -> flow.foresaw(trace, table.simpleName()));
    noted.clear();
    noted.add(new Noted(tables, known, turn, overBy));
  }

  /**
   * Once for each code path, takes its tables with {@code prevent} to have lost to another host.
   */
  void presume(Trace trace) {
    if (settings.hasPrevent()
        && noted.isEmpty()
        && trace.isCommitted()
        && trace.takesSeveralLocks()
        && !settings.equals(trace.path.presumedUnder)) {
      trace.path.presumedUnder = settings;
      trace.studied = true;
      KeyFlow flow = trace.path.samples.flowWith(trace);
      for (TableName table : trace.contestedTables()) {
        noted.add(
            new Noted(
                Set.of(table),
                flow.foresaw(trace, table.simpleName()),
                Learner.Turn.PRESUMED,
                System.nanoTime()));
      }
    }
  }

  /** Call it only when the transaction has nothing that a failed query could cost it. */
  void learn() {
    if (!noted.isEmpty()) {
      List<Noted> due = List.copyOf(noted);
      noted.clear();
      Faults.guard(() -> due.forEach(this::learn));
    }
  }

  private void learn(Noted loss) {
    Set<String> tables = new TreeSet<>();
    for (TableName table : loss.tables) {
      String name = session.fullNameWhileIdle(table);
      TableSettings ofTable = SessionLimits.settings(name, settings);
      if (!ofTable.enabled()
          || ofTable.gate().isOff()
          || (loss.turn == Learner.Turn.PRESUMED && !ofTable.prevent())) {
        return;
      }
      tables.add(name);
    }
    if (settings.observe() || (tables.isEmpty() && settings.defaults().gate().isOff())) {
      return;
    }
    Set<String> contested = tables.isEmpty() ? Set.of(Rule.UNKNOWN_TABLES) : tables;
    RuleBook.Lesson lesson =
        book.learn(
            new Learner.Loss(contested, loss.keysWereKnown, loss.turn),
            System.nanoTime(),
            loss.overBy);
    String table = Rule.simpleName(lesson.rule.tables.first());
    if (lesson.gatesClosed != 0) {
      listener.gatesClosed(table, lesson.gatesClosed);
    }
    if (lesson.isNew && loss.turn != Learner.Turn.PRESUMED) {
      listener.learned(table, lesson.rule.gate ? Cure.GATE : Cure.TURN);
      RuleLog.learned(lesson.rule);
    }
  }
}
