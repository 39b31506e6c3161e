package dev.lockstep.internal.learning;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.trace.KeyFlow;
import dev.lockstep.internal.trace.Timing;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A wait that multiplies the time must not outlive what the governor knows of a path. */
class GovernorBaselineTest {
  private static final int USUAL = 1_000;

  private final Governor governor = new Governor(true, 0);

  private boolean victim;

  private void end(Timing without, int wait, boolean crossing) {
    Outcome outcome = new Outcome();
    outcome.began = 1;
    outcome.took = (long) USUAL + wait;
    outcome.waited = wait;
    outcome.ofVictim = victim;
    outcome.orders = crossing ? KeyFlow.Orders.OPPOSITE : KeyFlow.Orders.COMPATIBLE;
    governor.ended(without, outcome);
  }

  @Test
  void aColdFirstTransactionDoesNotExcusePreventsCost() {
    Timing without = new Timing();
    without.add(30 * USUAL);
    governor.deadlocked(0, true);
    governor.presumeDeadlocks(true);
    for (int i = 0; i < 20_000; i++) {
      end(without, 15 * USUAL, false);
    }
    assertThat(governor.state()).isEqualTo(Governor.State.TOO_COSTLY);
  }

  @Test
  void bystandersAreSparedHoweverManyTheyAre() {
    List<Timing> paths = new ArrayList<>();
    for (int i = 0; i < 70; i++) {
      paths.add(new Timing());
      paths.get(i).add(USUAL);
    }
    governor.deadlocked(0, false);
    for (int round = 0; round < 100; round++) {
      for (Timing path : paths) {
        if (!governor.spares(path)) {
          end(path, 9 * USUAL, true);
        }
      }
    }
    assertThat(paths.stream().filter(governor::spares).count()).isEqualTo(70);
  }

  @Test
  void norDoesItWhenThePathLaterLosesToAHostThatTakesNoTurns() {
    victim = true;
    aColdFirstTransactionDoesNotExcusePreventsCost();
  }
}
