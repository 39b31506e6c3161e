package dev.lockstep.internal.learning;

import static dev.lockstep.internal.learning.Simulation.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.learning.Simulation.Job;
import dev.lockstep.internal.learning.Simulation.Server;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The governor under many seeds, since when the first deadlocks come is a matter of luck. */
class SimulatedTrafficTest {
  private static final int SEEDS = 30;
  private static final int THREADS = 8;

  private static final Function<SplittableRandom, Job> CHECKOUT = loop(3, 20, 15, 1.4, true);
  private static final Function<SplittableRandom, Job> BUSY = loop(3, 70, 0.1, 7.6, false);
  private static final Function<SplittableRandom, Job> STORM = loop(10, 40, 0.1, 1.4, false);
  private static final Function<SplittableRandom, Job> CALM = loop(3, 1_000_000, 0.1, 3.4, false);

  private static Function<SplittableRandom, Job> loop(
      int locks, int rows, double before, double each, boolean keysAreKnown) {
    return random -> {
      List<Integer> ids =
          random.ints(0, rows).distinct().limit(locks).boxed().collect(Collectors.toList());
      return new Job(before, ids, each, keysAreKnown ? Set.copyOf(ids) : Set.of(-1));
    };
  }

  private static double vendorsSpeed(Server server, Function<SplittableRandom, Job> jobs) {
    return new Simulation(server, false, 0).runFor(600 * SECOND, THREADS, jobs);
  }

  @ParameterizedTest
  @EnumSource(Server.class)
  void aCheckoutLosesFewAndKeepsItsSpeed(Server server) {
    double vendor = vendorsSpeed(server, CHECKOUT);
    for (int seed = 0; seed < SEEDS; seed++) {
      Simulation simulation = new Simulation(server, true, seed);
      assertThat(simulation.runFor(10 * SECOND, THREADS, CHECKOUT)).isGreaterThan(0.9 * vendor);
      assertThat(simulation.lost).isBetween(1, 4);
    }
  }

  /** A stall that comes early makes the code look slower than it would be behind a gate. */
  @Test
  void noRunOfEarlyDeadlocksKeepsACostlyGateOn() {
    double vendor = vendorsSpeed(Server.POSTGRESQL, BUSY);
    double sum = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      double speed =
          new Simulation(Server.POSTGRESQL, true, seed).runFor(60 * SECOND, THREADS, BUSY);
      assertThat(speed).as("seed " + seed).isGreaterThan(0.7 * vendor);
      sum += speed;
    }
    assertThat(sum / SEEDS).isGreaterThan(0.9 * vendor);
  }

  @ParameterizedTest
  @EnumSource(Server.class)
  void aStormLosesATenthOfTheVendorsShareWhateverCameBefore(Server server) {
    Simulation vendor = new Simulation(server, false, 0);
    vendor.runFor(60 * SECOND, THREADS, STORM);
    for (Function<SplittableRandom, Job> before : List.of(CALM, BUSY)) {
      for (int seed = 0; seed < SEEDS; seed++) {
        Simulation simulation = new Simulation(server, true, seed);
        simulation.runFor(seed % 3 * (2 * SECOND), THREADS, before);
        simulation.runSoMany(700, THREADS, STORM);
        assertThat(simulation.failingShare())
            .as("seed " + seed)
            .isLessThan(vendor.failingShare() / 10);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(Server.class)
  void aGateOpensWithinTwoSecondsOfAStormsEnd(Server server) {
    for (int seed = 0; seed < SEEDS; seed++) {
      Simulation simulation = new Simulation(server, true, seed);
      simulation.runSoMany(300, THREADS, STORM);
      assertThat(simulation.governor.state()).isEqualTo(Governor.State.ON);
      simulation.runFor(2 * SECOND, THREADS, CALM);
      assertThat(simulation.governor.state()).isNotEqualTo(Governor.State.ON);
    }
  }

  @ParameterizedTest
  @EnumSource(Server.class)
  void andWithinTenIfTheOrderOfItsLocksCannotBeSeen(Server server) {
    for (int seed = 0; seed < SEEDS; seed++) {
      Simulation simulation = new Simulation(server, true, seed);
      simulation.hidesOrders = true;
      simulation.runFor((20 + seed) * SECOND, THREADS, STORM);
      simulation.runFor(11 * SECOND, THREADS, CALM);
      assertThat(simulation.governor.state()).isNotEqualTo(Governor.State.ON);
    }
  }

  @Test
  void theApplicationsOwnRollbacksDoNotHideAStorm() {
    double shares = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      Simulation simulation = new Simulation(Server.INNODB, true, seed);
      simulation.ownRollbacks = 0.5;
      simulation.runFor(5 * SECOND, THREADS, BUSY);
      simulation.runSoMany(1_000, THREADS, STORM);
      shares += simulation.failingShare();
    }
    assertThat(shares / SEEDS).isLessThan(0.04);
  }

  @Test
  void aDropIsToldOnlyIfItLasts() {
    for (int seed = 0; seed < SEEDS; seed++) {
      Simulation storm = new Simulation(Server.INNODB, true, seed);
      storm.runFor(2 * SECOND, THREADS, CALM);
      storm.runFor(5 * SECOND, THREADS, STORM);
      assertThat(storm.dropWasTold).isFalse();
      Simulation busy = new Simulation(Server.INNODB, true, seed);
      busy.runFor(10 * SECOND, THREADS, BUSY);
      assertThat(busy.dropWasTold).isTrue();
    }
  }
}
