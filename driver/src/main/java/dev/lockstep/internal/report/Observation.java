package dev.lockstep.internal.report;

import dev.lockstep.internal.config.Settings;
import dev.lockstep.internal.order.Orderer;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.transaction.Refusal;
import org.jspecify.annotations.Nullable;

/** What Lockstep would have done about a deadlock that it only observed. */
final class Observation {
  /** The label under which it is counted. */
  final String outcome;

  /** Completes "Lockstep would have ". */
  final String text;

  private Observation(String outcome, String text) {
    this.outcome = outcome;
    this.text = text;
  }

  /**
   * Judges from the transaction alone, since asking the server would be doing something.
   *
   * @param refusal why it would not have been replayed; null if a replay would have been tried
   */
  static Observation of(
      @Nullable Call call, @Nullable Refusal refusal, boolean lostBefore, Settings settings) {
    Shape batch =
        call != null
                && call.count() > 1
                && !call.entries().isEmpty()
                && Orderer.mayOrder(call.entries().get(0))
            ? call.shapes().get(0)
            : null;
    TableName table = batch == null ? null : batch.namedRows().table;
    String replay =
        refusal == null
            ? "replayed the transaction, and the application would not have seen the deadlock unless the second run differed."
            : refusal == Refusal.RESULT_DIFFERED
                ? "tried a replay, and probably given it up: the transaction had read a table that the winner was writing."
                : "not replayed the transaction: " + refusal.reason() + ".";
    if (batch != null
        && table != null
        && settings.table(table.schemaName(), table.simpleName()).order()) {
      return new Observation(
          "ordered",
          "locked the rows of this batch in key order, if it names them by the primary key of "
              + table
              + ". Failing that, it would have "
              + replay);
    } else if (lostBefore && !settings.defaults().gate().isOff()) {
      return new Observation(
          "cured", "had this code take turns since its first deadlock, if that cost little.");
    }
    return new Observation(refusal == null ? "replayed" : "surfaced", replay);
  }
}
