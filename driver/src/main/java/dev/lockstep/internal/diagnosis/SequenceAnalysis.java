package dev.lockstep.internal.diagnosis;

import dev.lockstep.internal.sql.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Works out a cause from the lock sequences, where the server does not list the locks. */
public final class SequenceAnalysis {
  private SequenceAnalysis() {}

  public static Cause cause(FailedCall failed, Cycle cycle) {
    Participant victim = cycle.victim;
    Participant other =
        cycle.complete && cycle.others.size() == 1 ? cycle.others.values().iterator().next() : null;
    if (cycle.readsLock
        || failed.wanted.size() != 1
        || !cycle.participants().allMatch(Participant::allTablesKnown)) {
      return Cause.UNKNOWN;
    }
    String wanted = failed.wanted.get(0);
    // Besides the wanted table, those on which the other side may have waited for the victim.
    List<String> contested = new ArrayList<>(failed.held);
    contested.remove(wanted);
    contested.removeIf(
        table ->
            other == null
                ? victim.onlyInserts(table)
                : !other.tables.contains(table)
                    || (victim.onlyInserts(table) && other.onlyInserts(table)));
    boolean holdsWanted = failed.held.contains(wanted) || failed.takesManyRows();
    if (contested.isEmpty()) {
      return holdsWanted ? withinTable(wanted, cycle) : Cause.UNKNOWN;
    }
    boolean opposite =
        other == null
            ? !holdsWanted
            : other.tables.contains(wanted)
                && contested.stream()
                    .anyMatch(
                        table -> before(victim, table, wanted) != before(other, table, wanted));
    return opposite ? Cause.TABLE_ORDER : holdsWanted ? withinTable(wanted, cycle) : Cause.UNKNOWN;
  }

  private static Cause withinTable(String table, Cycle cycle) {
    List<StatementSummary> statements =
        cycle.participants().flatMap(each -> each.on(table)).collect(Collectors.toList());

    return statements.stream().anyMatch(statement -> statement.kind == Shape.Kind.INSERT)
        ? Cause.UNKNOWN
        : Cause.ROW_ORDER;
  }

  private static boolean before(Participant side, String first, String second) {
    return side.tables.indexOf(first) < side.tables.indexOf(second);
  }
}
