package dev.lockstep.internal.transaction;

import dev.lockstep.internal.log.Log;
import dev.lockstep.internal.metrics.Metric;
import dev.lockstep.internal.sql.TableName;
import java.util.List;

/** Counts the calls that run without a recipe which is set for their table, and says why once. */
public final class SkippedRecipes {
  private static final Log log = Log.of("report");

  private SkippedRecipes() {}

  public static void note(Transaction transaction, TableName table, String recipe, String reason) {
    Metric.RECIPES_SKIPPED.count(table.simpleName(), recipe);
    if (log.once(List.of(transaction.dialect().server(), table.simpleName(), recipe, reason))) {
      String skipped = "A statement on " + table + " ran without its " + recipe + " setting: ";
      log.info(skipped + reason + ". Repeats are counted, and not logged.");
    }
  }
}
