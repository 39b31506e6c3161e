package dev.lockstep.internal.report;

import dev.lockstep.internal.log.Faults;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.transaction.Cure;
import dev.lockstep.internal.transaction.Listener;
import dev.lockstep.internal.transaction.Refusal;
import dev.lockstep.internal.transaction.Tactic;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Passes each event to a reporter, and lets nothing that it throws reach the application. */
final class GuardedListener implements Listener {
  private final Listener reporter;

  GuardedListener(Listener reporter) {
    this.reporter = reporter;
  }

  // These two are on the path of every statement, so they make no lambda.

  @Override
  public void running(Call call) {
    try {
      reporter.running(call);
    } catch (Throwable fault) {
      Faults.note(fault);
    }
  }

  @Override
  public void ended() {
    try {
      reporter.ended();
    } catch (Throwable fault) {
      Faults.note(fault);
    }
  }

  @Override
  public void ordered(TableName table, Tactic tactic, String reason, int collapsed) {
    Faults.guard(() -> reporter.ordered(table, tactic, reason, collapsed));
  }

  @Override
  public void fused(TableName table) {
    Faults.guard(() -> reporter.fused(table));
  }

  @Override
  public void recipeSkipped(TableName table, String recipe, String reason) {
    Faults.guard(() -> reporter.recipeSkipped(table, recipe, reason));
  }

  @Override
  public void deadlocked(@Nullable Call call, SQLException exception) {
    Faults.guard(() -> reporter.deadlocked(call, exception));
  }

  @Override
  public void failedToSerialize(@Nullable Call call, SQLException exception) {
    Faults.guard(() -> reporter.failedToSerialize(call, exception));
  }

  @Override
  public void healed(int attempts) {
    Faults.guard(() -> reporter.healed(attempts));
  }

  @Override
  public void surfaced(Refusal refusal, String reason) {
    Faults.guard(() -> reporter.surfaced(refusal, reason));
  }

  @Override
  public void lockTimedOut(@Nullable Call call, SQLException exception) {
    Faults.guard(() -> reporter.lockTimedOut(call, exception));
  }

  @Override
  public void waited(String table, long nanos, boolean admitted) {
    Faults.guard(() -> reporter.waited(table, nanos, admitted));
  }

  @Override
  public void gatesClosed(String table, int change) {
    Faults.guard(() -> reporter.gatesClosed(table, change));
  }

  @Override
  public boolean wasOrdered() {
    return reporter.wasOrdered();
  }

  @Override
  public void cured(String table, Cure cure) {
    Faults.guard(() -> reporter.cured(table, cure));
  }

  @Override
  public void learned(String table, Cure cure) {
    Faults.guard(() -> reporter.learned(table, cure));
  }

  @Override
  public void observed(@Nullable Call call, @Nullable Refusal refusal) {
    Faults.guard(() -> reporter.observed(call, refusal));
  }
}
