package dev.lockstep.internal.risk;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.log.LogText;
import dev.lockstep.internal.sql.ColumnWrites;
import dev.lockstep.internal.sql.SelectList;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.transaction.Refusal;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What Lockstep would do about a deadlock, judged from the statements alone. Immutable. */
public final class Forecast {
  /** From the best to the worst. */
  public enum Outcome {
    ORDERED,
    HEALED,
    LET_THROUGH
  }

  static final Forecast ORDERED =
      new Forecast(Outcome.ORDERED, "Without lockstep.observe, Lockstep would order these locks.");

  private static final Forecast REPLAYED =
      new Forecast(
          Outcome.HEALED,
          "Lockstep would heal it by a replay, if the second run gives the same results.");

  final Outcome outcome;
  final String text;

  private Forecast(Outcome outcome, String text) {
    this.outcome = outcome;
    this.text = text;
  }

  /**
   * For a deadlock in the statement at this position.
   *
   * @param contested the tables in which the winner changes rows that this transaction uses
   */
  static Forecast of(Locks locks, int position, List<String> contested) {
    Settings settings = locks.recording.settings;
    String obstacle =
        settings.retryAttempts() == 0
            ? Refusal.SWITCHED_OFF.reason()
            : obstacle(locks.steps, position, contested);
    String method = locks.steps.get(position).caller.method;
    if (obstacle == null) {
      return REPLAYED;
    } else if (settings.retryAttempts() > 0
        && settings.rerun().stream().anyMatch(pattern -> pattern.matches(method))) {
      return new Forecast(
          Outcome.HEALED, "Lockstep would heal it by calling " + method + " again.");
    }
    return new Forecast(
        Outcome.LET_THROUGH,
        "Lockstep would let it through, and not replay the transaction: " + obstacle + ".");
  }

  Forecast orWorse(Forecast other) {
    return other.outcome.compareTo(outcome) > 0 ? other : this;
  }

  private static @Nullable String obstacle(List<Step> steps, int position, List<String> contested) {
    int failedCall = steps.get(position).call;
    for (Step step : steps.subList(0, position + 1)) {
      if (step.refusal != null) {
        return step.refusal.reason();
      } else if (step.lockedExplicitly && step.call != failedCall) {
        return Refusal.EXPLICIT_LOCK.reason();
      }
    }
    for (String table : contested) {
      List<Shape> writes =
          steps.stream()
              .filter(step -> step.writes(table))
              .map(step -> step.shape)
              .distinct()
              .collect(Collectors.toList());
      boolean excused = writes.stream().allMatch(write -> write.columnWrites().mayBeGuarded());
      for (Step step : steps.subList(0, position)) {
        // A guarded counter may move only under a read that came before every lock.
        excused &= !step.shape.mayLock();
        if (!excused
            && !step.checksExistence
            && step.isPlainReadOf(table)
            && writes.stream().anyMatch(write -> changes(write, step.shape))) {
          return "it had read what the winner changes, in " + LogText.shorten(step.shape.text());
        }
      }
    }
    return null;
  }

  private static boolean changes(Shape write, Shape read) {
    ColumnWrites writes = write.columnWrites();
    List<SelectList.Item> items = read.selectList().items;
    return write.kind() != Shape.Kind.INSERT
        && (writes.anyColumn
            || items.isEmpty()
            || items.stream()
                .anyMatch(
                    item ->
                        item.column == null
                            || item.column.isEmpty()
                            || writes.changes.stream()
                                .anyMatch(change -> change.column.equals(item.column))));
  }
}
