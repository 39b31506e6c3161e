package dev.lockstep.internal.report;

import dev.lockstep.internal.log.Log;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.transaction.Listener;
import dev.lockstep.internal.transaction.Refusal;
import dev.lockstep.internal.transaction.Tactic;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Keeps every failure of reporting, a broken log appender's included, from the application. */
final class GuardedListener implements Listener {
  private static final Log log = Log.of("report");

  private final Listener watcher;

  GuardedListener(Listener watcher) {
    this.watcher = watcher;
  }

  static void run(Runnable work) {
    try {
      work.run();
    } catch (Throwable fault) {
      note(fault);
    }
  }

  // These two are on the path of every statement, so they make no lambda.

  @Override
  public void running(Call call) {
    try {
      watcher.running(call);
    } catch (Throwable fault) {
      note(fault);
    }
  }

  @Override
  public void ended() {
    try {
      watcher.ended();
    } catch (Throwable fault) {
      note(fault);
    }
  }

  @Override
  public void ordered(TableName table, Tactic tactic, String reason, int collapsed) {
    run(() -> watcher.ordered(table, tactic, reason, collapsed));
  }

  @Override
  public void recipeSkipped(TableName table, String recipe, String reason) {
    run(() -> watcher.recipeSkipped(table, recipe, reason));
  }

  @Override
  public void deadlocked(@Nullable Call call, SQLException exception) {
    run(() -> watcher.deadlocked(call, exception));
  }

  @Override
  public void healed(int attempts) {
    run(() -> watcher.healed(attempts));
  }

  @Override
  public void surfaced(Refusal refusal) {
    run(() -> watcher.surfaced(refusal));
  }

  @Override
  public void lockTimedOut(@Nullable Call call, SQLException exception) {
    run(() -> watcher.lockTimedOut(call, exception));
  }

  @Override
  public void waited(TableName table, long nanos, boolean admitted) {
    run(() -> watcher.waited(table, nanos, admitted));
  }

  @Override
  public void gateChanged(String table, boolean closed) {
    run(() -> watcher.gateChanged(table, closed));
  }

  /** The fault's message is left out, since it may quote values. */
  private static void note(Throwable fault) {
    try {
      String name = fault.getClass().getName();
      if (log.once(name)) {
        StackTraceElement[] stack = fault.getStackTrace();
        log.warn(
            "Lockstep's reporting failed with "
                + name
                + (stack.length == 0 ? "" : " at " + stack[0])
                + ". The application is not affected, but a report or a figure may be missing.");
      }
    } catch (Throwable logIsBroken) {
      // There is nowhere left to say so.
    }
  }
}
