package dev.lockstep.it.demo;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class SummaryTest {
  private final Summary summary = new Summary();

  private static Outcome run(int committed, int failed, int seconds, boolean rowsCorrect) {
    return new Outcome(committed, failed, failed, Duration.ofSeconds(seconds), rowsCorrect);
  }

  @Test
  void namesEachWorkloadInWhichLockstepDidWorse() {
    summary.add("batch", run(10, 90, 1, true), run(500, 0, 1, true));
    summary.add("loop", run(300, 40, 1, true), run(200, 3, 1, true));
    summary.add("checkout", run(80, 0, 1, true), run(79, 0, 1, true));
    summary.add("slow", run(50, 1, 1, true), run(60, 0, 2, true));

    assertThat(summary.lines())
        .containsExactly(
            "Failed transactions: 131 through the vendor's driver, and 3 through Lockstep.",
            "Lockstep still had failures in: loop (3 against 40).",
            "Lockstep committed more than the vendor's driver in: batch (500 against 10); slow (60 against 50).",
            "Lockstep committed fewer than the vendor's driver in: loop (200 against 300); checkout (79 against 80).",
            "Lockstep took longer, and so made fewer commits a second, in: slow (30.0 against 50.0).",
            "The rows were correct after every run.");
  }

  @Test
  void claimsNothingThatTheTableDoesNotShow() {
    summary.add("batch", run(10, 0, 1, true), run(10, 0, 1, false));

    assertThat(summary.lines())
        .containsExactly(
            "Failed transactions: 0 through the vendor's driver, and 0 through Lockstep.",
            "Lockstep committed as many as the vendor's driver in: batch (10 against 10).",
            "Rows were WRONG through Lockstep in: batch.");
  }
}
