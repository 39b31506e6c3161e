package dev.lockstep.internal.learning;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.trace.KeyFlow;
import dev.lockstep.internal.trace.Timing;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class GovernorTest {
  private static final int USUAL = 1_000;
  private static final int FOR_GOOD = 20_000;

  private final Governor governor = new Governor(true, 0);
  private final Timing without = new Timing();
  private boolean victim = true;
  private KeyFlow.Orders orders = KeyFlow.Orders.COMPATIBLE;

  private long now = 1;

  private void end(int own, int wait) {
    end(without, own, wait);
  }

  private void end(Timing path, int own, int wait) {
    Outcome outcome = new Outcome();
    outcome.began = now;
    outcome.took = (long) own + wait;
    outcome.waited = wait;
    outcome.ofVictim = victim;
    outcome.orders = orders;
    governor.ended(path, outcome);
  }

  private static void add(Timing timing, int took, boolean lost) {
    timing.add(took, lost, lost);
  }

  /** The path has run a thousand times, of which so many failed, and then the wait comes on. */
  private void start(int failures) {
    for (int i = 0; i < 1_000; i++) {
      add(without, USUAL, failures > 0 && i % (1_000 / failures) == 0);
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
      governor.passed(without, USUAL, false);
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
    orders = KeyFlow.Orders.UNKNOWN;
    int first = runsWith(600);
    governor.deadlocked(0, false);
    assertThat(runsWith(600)).isBetween(3 * first, 5 * first).isLessThan(FOR_GOOD);
  }

  @Test
  void ordersThatLookedSafeAndDeadlockedAllTheSameCountAsUnseen() {
    start(100);
    int first = runsWith(600);
    governor.deadlocked(0, false);
    assertThat(runsWith(600)).isBetween(30 * first, 50 * first).isLessThan(FOR_GOOD);
  }

  @Test
  void aLeaseDoesNotGrowWhileDeadlocksAreRare() {
    start(100);
    orders = KeyFlow.Orders.UNKNOWN;
    int first = runsWith(600);
    for (int i = 0; i < 5_000; i++) {
      governor.passed(without, USUAL, false);
    }
    governor.deadlocked(0, false);
    assertThat(runsWith(600)).isEqualTo(first);
  }

  @Test
  void aStormAfterCalmIsNotJudgedByTheCalm() {
    start(0);
    runsWith(3 * USUAL);
    assertThat(governor.state()).isEqualTo(Governor.State.TOO_COSTLY);
    for (int i = 0; i < 30; i++) {
      add(without, 2 * USUAL, i % 2 == 0);
    }
    governor.deadlocked(0, false);
    assertThat(governor.state()).isEqualTo(Governor.State.ON);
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
    victim = true;
    assertThat(runsWith(50)).as("once it has lost, it starts afresh").isEqualTo(FOR_GOOD);
  }

  @Test
  void onlyALossWithNoTurnMakesLaterLossesProveNothing() {
    governor.deadlocked(100, false);
    governor.deadlocked(200, true);
    assertThat(governor.isUnproven(50)).isTrue();
    assertThat(governor.isUnproven(150)).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"3000, TOO_COSTLY", "600, IDLE"})
  void aBusyPathThatNeverWaitsDoesNotPayForAnothersWaits(int wait, Governor.State end) {
    start(100);
    Timing busy = new Timing();
    for (int i = 0; i < 1_000; i++) {
      add(busy, USUAL, i % 10 == 0);
    }
    for (int i = 0; i < FOR_GOOD && governor.state() == Governor.State.ON; i++) {
      if (i % 50 == 0) {
        end(USUAL, wait);
      } else {
        end(busy, USUAL, 0);
      }
    }
    assertThat(governor.state()).isEqualTo(end);
    governor.deadlocked(0, false);
    assertThat(governor.state() == Governor.State.ON).isEqualTo(end == Governor.State.IDLE);
  }

  @Test
  void preventSparesOnlyThePathThatItCostsTooMuch() {
    governor.deadlocked(0, false);
    governor.presumeDeadlocks(true);
    victim = false;
    Timing other = new Timing();
    end(other, USUAL, 0);
    end(USUAL, 99 * USUAL);
    assertThat(governor.spares(without)).isTrue();
    assertThat(governor.spares(other)).isFalse();
    assertThat(governor.state()).isEqualTo(Governor.State.ON);
  }

  /** On PostgreSQL a whole trial may fit into the stall, during which waits count for little. */
  @Test
  void trialsOfACostlyWaitTakeASmallShareOfTheTimeThoughEachIsHiddenByAStall() {
    start(0);
    long waited = 0;
    long worked = 0;
    for (int deadlock = 0; deadlock < 200; deadlock++) {
      governor.deadlocked(now + 1, false);
      waited += 15L * USUAL * runsWith(15 * USUAL);
      for (int i = 0; i < 800; i++) {
        add(without, USUAL, i == 0);
        governor.passed(without, USUAL, false);
        worked += USUAL;
      }
    }
    assertThat(waited).isBetween(worked / 100, worked / 30);
  }

  @Test
  void otherPathsDoNotBringTheNextTrialNearer() {
    start(1);
    runsWith(9 * USUAL);
    Timing other = new Timing();
    for (int i = 0; i < FOR_GOOD; i++) {
      governor.passed(other, USUAL, false);
    }
    governor.deadlocked(0, false);
    assertThat(governor.state()).isEqualTo(Governor.State.TOO_COSTLY);
  }

  @Test
  void aWaitOutlastsALongStormByAMinuteAtMost() {
    start(200);
    orders = KeyFlow.Orders.UNKNOWN;
    long step = TimeUnit.MILLISECONDS.toNanos(10);
    long longest = 0;
    for (int lapse = 0; lapse < 8; lapse++) {
      long began = now;
      while (governor.state() == Governor.State.ON) {
        end(USUAL, 900);
        now += step;
      }
      assertThat(governor.state()).isEqualTo(Governor.State.IDLE);
      longest = Math.max(longest, now - began);
      governor.deadlocked(0, false);
    }
    assertThat(TimeUnit.NANOSECONDS.toSeconds(longest)).isEqualTo(60);
  }

  @Test
  void oneDeadlockThatComesSoonAfterADropIsNoStorm() {
    start(5);
    runsWith(600);
    for (int i = 0; i < 5; i++) {
      add(without, USUAL, i == 4);
    }
    governor.deadlocked(0, false);
    assertThat(governor.state()).isEqualTo(Governor.State.TOO_COSTLY);
  }

  @Test
  void aCostThatOneEarlyDeadlockSeemsToJustifyIsMeasuredAgain() {
    for (int i = 0; i < 15; i++) {
      add(without, USUAL, i == 14);
    }
    governor.deadlocked(0, false);
    orders = KeyFlow.Orders.OPPOSITE;
    assertThat(runsWith(600)).isLessThan(FOR_GOOD);
    for (int i = 0; i < 200; i++) {
      add(without, USUAL, i == 199);
    }
    governor.deadlocked(0, false);
    runsWith(600);
    assertThat(governor.state()).isEqualTo(Governor.State.TOO_COSTLY);
  }

  @Test
  void oneSmallWaitOfARareJobDoesNotUseUpTheLease() {
    start(0);
    end(USUAL, 900);
    now += TimeUnit.MINUTES.toNanos(2);
    end(USUAL, 0);
    assertThat(governor.state()).isEqualTo(Governor.State.ON);
  }

  @Test
  void unevenWaitsAreJudgedByTheirAverage() {
    start(100);
    orders = KeyFlow.Orders.OPPOSITE;
    for (int i = 0; i < FOR_GOOD; i++) {
      end(USUAL, i % 5 == 4 ? 4 * USUAL : 0);
    }
    assertThat(governor.state()).isEqualTo(Governor.State.ON);
  }

  @Test
  void aSparedPathTakesTurnsAgainAfterAWhileIfThoseWithTurnsGoOnLosing() {
    start(0);
    victim = false;
    end(USUAL, 50 * USUAL);
    governor.deadlocked(now + 100 * USUAL, true);
    assertThat(governor.spares(without)).isTrue();
    governor.deadlocked(now + 5_000 * USUAL, false);
    assertThat(governor.spares(without)).isTrue();
    governor.deadlocked(now + 5_000 * USUAL, true);
    assertThat(governor.spares(without)).isFalse();
  }

  @ParameterizedTest
  @EnumSource(KeyFlow.Orders.class)
  void aWaitThatWasLearnedInASlowSpellDoesNotOutliveItLong(KeyFlow.Orders seen) {
    for (int i = 0; i < 2_000; i++) {
      add(without, 20 * USUAL, i % 100 == 0);
    }
    governor.deadlocked(0, false);
    orders = seen;
    for (int lapse = 0; lapse < 4 && governor.state() == Governor.State.ON; lapse++) {
      for (int i = 0; i < FOR_GOOD && governor.state() == Governor.State.ON; i++) {
        end(USUAL, 7 * USUAL);
        now += TimeUnit.MILLISECONDS.toNanos(10);
      }
      for (int i = 0; i < 100 && governor.state() != Governor.State.ON; i++) {
        add(without, USUAL, i == 99);
      }
      governor.deadlocked(0, false);
    }
    assertThat(governor.state()).isEqualTo(Governor.State.TOO_COSTLY);
  }
}
