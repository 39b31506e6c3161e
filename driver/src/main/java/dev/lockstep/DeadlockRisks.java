package dev.lockstep;

import dev.lockstep.internal.risk.Watch;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Finds code that could deadlock, in tests that need no second thread.
 *
 * <pre>{@code
 * try (DeadlockRisks risks = DeadlockRisks.watch()) {
 *   shop.checkOut(cart);
 *   shop.refund(order);
 *   risks.assertNone("row-order:audit");
 * }
 * }</pre>
 *
 * <p>It sees every transaction that runs through Lockstep in this JVM while it is open, whether
 * committed, rolled back or still under way. Each statement then costs a look at the stack. It
 * reads the first 10,000 statements or rows of a transaction, and keeps 10,000 orders of two tables
 * and 1,000 risks. Any thread may use it.
 */
public final class DeadlockRisks implements AutoCloseable {
  /** What Lockstep would do if the deadlock came about. It is a forecast: nothing is tried. */
  public enum Outcome {
    /** It would take the locks in a safe order. Listed only under {@code lockstep.observe}. */
    ORDERED,
    /** It would replay the transaction or call its method again. */
    HEALED,
    /** The application would get the deadlock. */
    LET_THROUGH
  }

  /** One kind of deadlock, on one table or two. */
  public static final class Risk {
    private final String id;
    private final Outcome outcome;
    private final String text;

    private Risk(String id, Outcome outcome, String text) {
      this.id = id;
      this.outcome = outcome;
      this.text = text;
    }

    /** Returns its kind and its tables, as in {@code table-order:item+orders}. */
    public String id() {
      return id;
    }

    /** Returns the worst outcome among the places that have this risk. */
    public Outcome outcome() {
      return outcome;
    }

    /** Returns the id, and up to five places with their statements, outcome and fix. No values. */
    @Override
    public String toString() {
      return text;
    }
  }

  private final Watch watch = Watch.open();

  private DeadlockRisks() {}

  /** Starts watching. Several may be open at once, and each keeps its own risks. */
  public static DeadlockRisks watch() {
    return new DeadlockRisks();
  }

  /**
   * Returns the risks found so far, in the order of their ids.
   *
   * @param accepted the ids of risks to leave out
   * @throws IllegalArgumentException if one of those is not an id
   */
  public List<Risk> list(String... accepted) {
    List<String> ids = List.of(accepted);
    ids.forEach(dev.lockstep.internal.risk.Risk::checkId);
    return watch.risks().stream()
        .filter(risk -> !ids.contains(risk.id))
        .map(risk -> new Risk(risk.id, Outcome.valueOf(risk.outcome.name()), risk.toString()))
        .collect(Collectors.toUnmodifiableList());
  }

  /**
   * Fails if any risk has been found that is not accepted.
   *
   * @param accepted the ids of risks to leave out
   * @throws AssertionError describing each risk; or if no statement has gone through Lockstep, so
   *     that it could find none
   * @throws IllegalArgumentException if one of those is not an id
   */
  public void assertNone(String... accepted) {
    List<Risk> risks = list(accepted);
    if (!risks.isEmpty()) {
      throw new AssertionError(
          "Lockstep found "
              + (risks.size() == 1 ? "a risk" : risks.size() + " risks")
              + " of deadlock. To accept one, pass its id to assertNone.\n\n"
              + risks.stream().map(Risk::toString).collect(Collectors.joining("\n\n")));
    } else if (!watch.hasSeenStatement()) {
      throw new AssertionError(
          "No statement has gone through Lockstep during this watch, so it could find no risk of deadlock. Start the"
              + " tests' URL with jdbc:lockstep:, and do not set lockstep.enabled=false.");
    }
  }

  /** Stops watching. The risks found so far can still be listed. */
  @Override
  public void close() {
    watch.close();
  }
}
