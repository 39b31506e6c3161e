package dev.lockstep.internal.learning;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.trace.KeyFlow;
import dev.lockstep.internal.trace.Timing;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GovernorTest {
  private static final int USUAL = 1_000;
  private static final int FOR_GOOD = 20_000;

  private final Governor governor = new Governor(0);
  private final Timing without = new Timing();
  private boolean victim = true;
  private KeyFlow.Orders orders = KeyFlow.Orders.COMPATIBLE;

  private void end(int own, int wait) {
    Outcome outcome = new Outcome();
    outcome.began = 1;
    outcome.took = (long) own + wait;
    outcome.waited = wait;
    outcome.ofVictim = victim;
    outcome.orders = orders;
    governor.ended(without, outcome);
  }

  /** The path has run a thousand times, of which so many failed, and then the wait comes on. */
  private void start(int failures) {
    for (int i = 0; i < 1_000; i++) {
      without.add(USUAL, failures > 0 && i % (1_000 / failures) == 0);
    }
    governor.deadlocked(0, false);
  }

  /** How many transactions, each with this wait, run before the wait is dropped. */
  private int runsWith(int wait, int own) {
    int runs = 0;
    while (runs < FOR_GOOD && governor.state() == Governor.State.ON) {
      end(own, wait);
      runs++;
    }
    return runs;
  }

  private int runsWith(int wait) {
    return runsWith(wait, USUAL);
  }

  @Test
  void aWaitOfUnderATenthStaysForGood() {
    start(0);
    assertThat(runsWith(90)).isEqualTo(FOR_GOOD);
  }

  @Test
  void aWaitOnAllHostsIsNotChargedForWhatWasLostWithinTheProcess() {
    start(0);
    for (int i = 0; i < 8; i++) {
      Outcome lost = new Outcome();
      lost.began = 1;
      lost.took = USUAL;
      lost.ofVictim = true;
      lost.failed = true;
      governor.ended(without, lost);
    }
    governor.widened();
    for (int i = 0; i < 20; i++) {
      end(USUAL, USUAL);
    }
    assertThat(governor.state()).isEqualTo(Governor.State.ON);
  }

  @Test
  void aWaitThatMultipliesTheTimeGoesAtOnceAndARareDeadlockDoesNotBringItBack() {
    start(1);
    assertThat(runsWith(9 * USUAL)).isLessThan(10);
    assertThat(governor.state()).isEqualTo(Governor.State.TOO_COSTLY);
    assertThat(governor.cost()).isBetween(9.0, 11.0);
    governor.deadlocked(0, false);
    assertThat(governor.state()).isEqualTo(Governor.State.TOO_COSTLY);
  }

  @Test
  void aCostThatWasMeasuredLongAgoIsMeasuredAgain() {
    start(1);
    runsWith(9 * USUAL);
    for (int i = 0; i < FOR_GOOD; i++) {
      governor.passed();
    }
    governor.deadlocked(0, false);
    assertThat(governor.state()).isEqualTo(Governor.State.ON);
  }

  @ParameterizedTest
  @CsvSource({
    "0, 300, TOO_COSTLY",
    "50, 500, IDLE",
    "50, 900, TOO_COSTLY",
    "200, 1300, IDLE",
    "200, 2000, TOO_COSTLY"
  })
  void eachPercentSavedAllowsATenthMoreUpToDouble(int failures, int wait, Governor.State end) {
    start(failures);
    runsWith(wait);
    assertThat(governor.state()).isEqualTo(end);
  }

  @Test
  void aWaitThatPaysIsDroppedEverMoreRarelyToSeeIfItIsStillNeeded() {
    start(100);
    int first = runsWith(600);
    governor.deadlocked(0, false);
    assertThat(runsWith(600)).isBetween(3 * first, 5 * first);
  }

  @Test
  void aWaitThatOnlyTakesThePlaceOfOneForRowsCostsNothing() {
    start(0);
    runsWith(800, 200);
    assertThat(governor.state()).isEqualTo(Governor.State.IDLE);
  }

  @Test
  void aSlowdownOfEverythingIsNotBlamedOnTheWait() {
    start(0);
    assertThat(runsWith(400, 5 * USUAL)).isEqualTo(FOR_GOOD);
  }

  @Test
  void norIsTheStallOfTheDeadlockItself() {
    start(0);
    governor.deadlocked(100, false);
    for (int i = 0; i < 8; i++) {
      end(USUAL, 99 * USUAL);
    }
    assertThat(governor.state()).isEqualTo(Governor.State.ON);
  }

  @Test
  void preventIsJudgedAgainstThePathsOwnTimeAndNeverLapses() {
    governor.deadlocked(0, false);
    governor.presumeDeadlocks(true);
    assertThat(runsWith(250)).isEqualTo(FOR_GOOD);
    assertThat(runsWith(5 * USUAL)).isLessThan(20);
  }

  @Test
  void aWaitIsNotDroppedAsATestWhileItIsSeenToBeNeeded() {
    start(100);
    orders = KeyFlow.Orders.OPPOSITE;
    assertThat(runsWith(600)).isEqualTo(FOR_GOOD);
    assertThat(runsWith(9 * USUAL)).isLessThan(20);
  }

  @Test
  void aPathThatNeverLostIsSparedAloneWhenItPaysTooMuch() {
    start(0);
    victim = false;
    end(USUAL, 50);
    assertThat(governor.spares(without)).isFalse();
    end(USUAL, 50 * USUAL);
    assertThat(governor.spares(without)).isTrue();
    assertThat(governor.state()).isEqualTo(Governor.State.ON);
  }

  @Test
  void onlyALossWithNoTurnMakesLaterLossesProveNothing() {
    governor.deadlocked(100, false);
    governor.deadlocked(200, true);
    assertThat(governor.isUnproven(50)).isTrue();
    assertThat(governor.isUnproven(150)).isFalse();
  }
}
