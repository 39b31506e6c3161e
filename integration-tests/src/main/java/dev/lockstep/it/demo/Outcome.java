package dev.lockstep.it.demo;

import java.time.Duration;

/**
 * How a {@link Trial} went.
 *
 * @param failed the transactions that threw, for any reason
 * @param deadlocked those of them that threw a deadlock
 * @param rowsCorrect whether each row counts exactly the committed transactions that chose it
 */
public record Outcome(
    int committed, int failed, int deadlocked, Duration elapsed, boolean rowsCorrect) {
  public double commitsPerSecond() {
    return committed * 1e9 / elapsed.toNanos();
  }
}
