package dev.lockstep.internal.contention;

import dev.lockstep.internal.sql.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Works out a cause from the lock sequences, where the server does not list the locks. */
public final class SequenceAnalysis {
  private SequenceAnalysis() {}

  /** With gap locks, a cycle has more possible causes, so less can be concluded. */
  public static Cause cause(FailedCall failed, Cycle cycle, boolean gapLocks) {
    Participant victim = cycle.victim;
    Participant other =
        cycle.complete && cycle.others.size() == 1 ? cycle.others.values().iterator().next() : null;
    if (cycle.readsLock
        || failed.wanted.size() != 1
        || !cycle.participants().allMatch(Participant::allTablesKnown)
        || (gapLocks && other == null)) {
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
      return holdsWanted ? withinTable(wanted, cycle, gapLocks) : Cause.UNKNOWN;
    }
    boolean opposite =
        other == null
            ? !holdsWanted
            : other.tables.contains(wanted)
                && contested.stream()
                    .anyMatch(
                        table -> before(victim, table, wanted) != before(other, table, wanted));
    return opposite ? Cause.TABLE_ORDER : Cause.UNKNOWN;
  }

  private static Cause withinTable(String table, Cycle cycle, boolean gapLocks) {
    List<StatementSummary> statements =
        cycle.participants().flatMap(each -> each.on(table)).collect(Collectors.toList());
    if (gapLocks) {
      boolean sameIndex =
          statements.stream().allMatch(statement -> statement.byEqualities)
              && statements.stream().map(statement -> statement.whereColumns).distinct().count()
                  == 1;
      return sameIndex ? Cause.ROW_ORDER : Cause.UNKNOWN;
    }
    return statements.stream().anyMatch(statement -> statement.kind == Shape.Kind.INSERT)
        ? Cause.UNKNOWN
        : Cause.ROW_ORDER;
  }

  private static boolean before(Participant side, String first, String second) {
    return side.tables.indexOf(first) < side.tables.indexOf(second);
  }
}
