package dev.lockstep.internal.gate;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.learning.GovernedRule;
import dev.lockstep.internal.learning.Governor;
import dev.lockstep.internal.learning.Learner;
import dev.lockstep.internal.learning.Outcome;
import dev.lockstep.internal.learning.RuleBook;
import dev.lockstep.internal.locking.Turns;
import dev.lockstep.internal.log.Faults;
import dev.lockstep.internal.metrics.Metric;
import dev.lockstep.internal.query.Action;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.trace.Trace;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One connection's learned turns: it takes them, and tells their governors how each transaction
 * fared. Nobody asked for these waits, so no fault here may fail a statement.
 */
final class LearnedTurns {
  private final Transaction transaction;
  private final Settings settings;
  private final Turns turns;
  private final RuleBook book;
  private final TurnPlanner planner;
  private final Losses losses;

  /** The rules that may serve the transaction, as they were when it last looked. */
  private List<GovernedRule> rules = List.of();

  /** Whether the moment for its turn has come. */
  private boolean due;

  /** The turn of its first try, which is what it is judged by: a replay's comes after the loss. */
  private @Nullable Turn first;

  private @Nullable Turn turn;
  private long waited;

  LearnedTurns(Transaction transaction, Settings settings, Turns turns) {
    this.transaction = transaction;
    this.settings = settings;
    this.turns = turns;
    book = RuleBook.of(transaction.dialect().server());
    SessionLimits session = new SessionLimits(transaction);
    planner = new TurnPlanner(transaction, settings, session);
    losses = new Losses(settings, book, session);
  }

  /** Takes the transaction's turn, if this call is the moment for it. */
  void enter(Call call, Trace trace) throws SQLException {
    if (due
        || book.isEmpty()
        || trace.heldOldRows()
        || (trace.readOnly && !trace.path.isVictim())) {
      return;
    }
    guard(
        () -> {
          rules = book.mayServe(trace.path);
          trace.studied |= !rules.isEmpty();
          due =
              !rules.isEmpty()
                  && (TurnPlanner.isFirstLock(call, trace)
                      || planner.comesBeforeRead(call, trace, rules));
          if (due
              && TurnPlanner.isWilling(call, trace)
              && trace.path.canDeadlock(trace)
              && holdsNothingWanted(trace)) {
            int timeout = call.spec().timeout();
            take(trace, timeout > 0 ? TimeUnit.SECONDS.toNanos(timeout) / 4 : Long.MAX_VALUE);
            first = turn;
          }
        });
  }

  /** Takes it for a replay, which starts with no lock and knows its keys. */
  void enterAgain(Trace trace) throws SQLException {
    guard(
        () -> {
          rules = book.mayServe(trace.path);
          due = true;
          turn = null;
          take(trace, Long.MAX_VALUE);
        });
  }

  void deadlocked(Trace trace) {
    Turn had = turn;
    long now = System.nanoTime();
    // Others may be deadlocked too, or be about to, and the server may take as long over them.
    long stall = Math.min(Turn.LONGEST_STALL, 2 * (now - transaction.recorder().callBegan()));
    losses.note(trace, had == null ? Learner.Turn.NONE : had.proof(), now + stall);
  }

  /**
   * Notes that the transaction has ended or been rolled back, so that the server may be asked
   * again.
   */
  void idle() {
    losses.learn();
  }

  /** Notes a transaction's end, before its turns are released. */
  void end(@Nullable Trace trace) {
    Turn had = first;
    if (trace != null && trace.hasLocked()) {
      long now = System.nanoTime();
      boolean failed = !trace.isCommitted();
      if (had == null || !had.isGate()) {
        trace.path.withoutGate.add(
            (double) (now - trace.began - waited), failed, trace.hasDeadlocked());
      }
      if (had == null) {
        trace.path.withoutTurn.add((double) (now - trace.began), failed, trace.hasDeadlocked());
      } else {
        judge(trace, had, now);
      }
      for (GovernedRule rule : rules) {
        for (Governor governor : List.of(rule.keys, rule.gate)) {
          if (governor.state() != Governor.State.ON) {
            governor.passed(
                governor.baseline(trace.path), now - trace.began, trace.hasDeadlocked());
            RuleLog.anyDrop(rule.rule(), governor);
          }
        }
      }
      losses.presume(trace);
    }
    rules = List.of();
    due = false;
    first = null;
    turn = null;
    waited = 0;
  }

  private void take(Trace trace, long most) throws SQLException {
    long start = System.nanoTime();
    Turn planned = turns.threadHoldsLocksElsewhere() ? null : planner.plan(trace, rules);
    if (planned == null) {
      return;
    }
    turn = planned;
    long took = planned.take(turns, Math.min(most, settings.gateWait().toNanos()));
    waited += planned.admittedAt - start;
    planned.rules.forEach(
        (rule, governor) -> {
          String table = rule.rule().firstTable();
          Gate.countWait(table, took, planned.admitted);
          Metric.CURES.count(table, governor.isGate ? "gate" : "turn");
        });
  }

  /**
   * Nobody is likely to want a row that it has just inserted, and if they do, the wait soon ends.
   */
  private boolean holdsNothingWanted(Trace trace) throws SQLException {
    return transaction.holdsLocks()
        ? transaction.recorder().sequence() != null && !trace.heldOldRows()
        : !(transaction.hasSnapshot() && transaction.isolation().readsLock());
  }

  private void judge(Trace trace, Turn had, long now) {
    boolean overtaken = turns.wasOvertaken();
    if (had.admitted && !overtaken && had.stallLeft(had.admittedAt) == 0) {
      trace.path.holding.add((double) (now - had.admittedAt));
    }
    Outcome outcome = new Outcome();
    outcome.began = trace.began;
    outcome.took = now - trace.began;
    outcome.waited = waited;
    outcome.failed = !trace.isCommitted();
    outcome.deadlocked = trace.hasDeadlocked();
    outcome.overtaken = overtaken;
    outcome.ofVictim = trace.path.isVictim();
    outcome.missed = !had.admitted;
    outcome.orders = trace.path.samples.flow().orders();
    had.rules.forEach(
        (rule, governor) -> {
          if (governor.ended(governor.baseline(trace.path), outcome) && governor.isGate) {
            Metric.GATES_CLOSED.add(rule.rule().firstTable(), "", -1);
          }
        });
  }

  private static void guard(Action learning) throws SQLException {
    try {
      learning.run();
    } catch (RuntimeException | Error fault) {
      Faults.note(fault);
    }
  }
}
