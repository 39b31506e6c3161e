package dev.lockstep.internal.gate;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.transaction.Listener;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StormDetectorTest {
  /** Starts just short of overflow, as {@code System.nanoTime} may. */
  private long now = Long.MAX_VALUE - SECONDS.toNanos(7);

  private final List<String> changes = new ArrayList<>();
  private final StormDetector storms = new StormDetector(() -> now);
  private final TableActivity item = storms.activity("item", null);
  private final TableActivity audit = storms.activity("audit", null);
  private final Listener listener =
      (Listener)
          Proxy.newProxyInstance(
              Listener.class.getClassLoader(),
              new Class<?>[] {Listener.class},
              (proxy, method, arguments) -> changes.add(arguments[0] + " " + arguments[1]));

  /** Deadlocks come at random, so some come close together, and they go on at a closed gate. */
  @ParameterizedTest
  @ValueSource(ints = {100, 1_500, 10_000})
  void oneDeadlockInAThousandLeavesTheGateOpenNearlyAlways(int perSecond) {
    SplittableRandom random = new SplittableRandom(perSecond);
    int transactions = 20_000_000;
    int gated = 0;
    for (int i = 0; i < transactions; i++) {
      now += SECONDS.toNanos(1) / perSecond;
      gated += isClosed(item) ? 1 : 0;
      transact(random.nextInt(1_000) == 0, item);
    }
    assertThat(gated / (double) transactions).isLessThan(0.01);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 10, 30, 50})
  void aStormOnALongCalmTableIsNoticedWithinFiveDeadlocks(int oneIn) {
    calm(100_000, item);
    for (int deadlocks = 0; deadlocks < 5; deadlocks++) {
      calm(oneIn - 1, item);
      transact(true, item);
    }
    assertThat(changes).containsExactly("item true");
  }

  @Test
  void aStormOfSlowTransactionsIsNoticed() {
    for (int deadlocks = 0; deadlocks < 3; deadlocks++) {
      now += MINUTES.toNanos(2);
      transact(true, item);
    }
    assertThat(isClosed(item)).isTrue();
  }

  @Test
  void deadlocksHoursApartAreNoStorm() {
    for (int deadlocks = 0; deadlocks < 20; deadlocks++) {
      now += MINUTES.toNanos(60);
      transact(true, item);
    }
    assertThat(changes).isEmpty();
  }

  @Test
  void aCrowdOnANewTableNeedsOnlyTwoDeadlocks() {
    item.ungated.set(8);
    transact(true, item);
    assertThat(isClosed(item)).isFalse();
    transact(true, item);
    assertThat(isClosed(item)).isTrue();
  }

  @Test
  void itLetsTwoThroughAfterFiveSecondsAndOpensIfTheyDoNotCollide() {
    storm(item);
    assertThat(secondsUntilTrial()).isEqualTo(5);

    calm(63, item);
    assertThat(isClosed(item)).isTrue();
    calm(1, item);

    assertThat(isClosed(item)).isFalse();
    transact(true, item);
    assertThat(changes).containsExactly("item true", "item false");
  }

  @Test
  void eachFailedTrialDoublesTheTimeUpToTenMinutes() {
    storm(item);
    List<Long> seconds = new ArrayList<>();
    for (int trial = 0; trial < 9; trial++) {
      seconds.add(secondsUntilTrial());
      transact(true, item);
    }
    assertThat(seconds).containsExactly(5L, 10L, 20L, 40L, 80L, 160L, 320L, 600L, 600L);
    assertThat(changes).containsExactly("item true");
  }

  @Test
  void aStormThatComesStraightBackDoublesTheTimeAndALaterOneDoesNot() {
    storm(item);
    secondsUntilTrial();
    calm(100, item);

    storm(item);
    assertThat(secondsUntilTrial()).isEqualTo(10);
    calm(100, item);

    now += MINUTES.toNanos(1);
    storm(item);
    assertThat(secondsUntilTrial()).isEqualTo(5);
  }

  @Test
  void timeOpensAnIdleGateButNotOneThatLongTransactionsAreQueuedAt() {
    storm(item);
    item.gated.set(8);
    now += MINUTES.toNanos(5);
    assertThat(isClosed(item)).isTrue();
    transact(true, item);
    assertThat(secondsUntilTrial()).isEqualTo(10);

    item.gated.set(0);
    now += SECONDS.toNanos(5);
    assertThat(isClosed(item)).isFalse();
  }

  @Test
  void noTrialStartsWhileTheStormsOwnTransactionsStillDeadlock() {
    storm(item);
    item.ungated.set(8);
    for (int second = 0; second < 7; second++) {
      now += SECONDS.toNanos(1);
      assertThat(storms.width(item)).isEqualTo(1);
      transact(true, item);
    }
    assertThat(storms.isDraining(item)).isTrue();
    assertThat(secondsUntilTrial()).isEqualTo(2);
    assertThat(storms.isDraining(item)).isFalse();
  }

  @Test
  void theVictimsFirstTableJoins() {
    storm(audit, item);
    assertThat(storms.closedGate(item, listener).tables).containsExactly(audit, item);
  }

  @Test
  void aFirstTableThatIsFarBusierStaysOpen() {
    for (int deadlocks = 0; deadlocks < 20; deadlocks++) {
      calm(1_000, audit);
      transact(true, audit, item);
    }
    assertThat(changes).containsExactly("item true");
  }

  @Test
  void aNamedGateNeitherStartsAStormNorWidens() {
    TableActivity named = storms.activity("orders", "shop");
    storm(named);
    assertThat(changes).isEmpty();

    storm(item, named);
    secondsUntilTrial();
    assertThat(storms.width(named)).isEqualTo(1);
    assertThat(changes).containsExactly("item true");
  }

  private boolean isClosed(TableActivity table) {
    return storms.closedGate(table, listener) != null;
  }

  private long secondsUntilTrial() {
    long start = now;
    while (storms.width(item) == 1) {
      now += MILLISECONDS.toNanos(100);
    }
    assertThat(storms.width(item)).isEqualTo(2);
    return NANOSECONDS.toSeconds(now - start);
  }

  private void storm(TableActivity... tables) {
    for (int i = 0; i < 3; i++) {
      transact(true, tables);
    }
  }

  private void calm(int transactions, TableActivity table) {
    for (int i = 0; i < transactions; i++) {
      transact(false, table);
    }
  }

  private void transact(boolean deadlocks, TableActivity... tables) {
    for (TableActivity table : tables) {
      table.transactions.incrementAndGet();
    }
    ClosedGate trial = isClosed(tables[0]) ? storms.trial(tables[0]) : null;
    if (deadlocks) {
      storms.deadlocked(List.of(tables), listener);
    } else if (trial != null) {
      storms.passed(trial);
    }
  }
}
