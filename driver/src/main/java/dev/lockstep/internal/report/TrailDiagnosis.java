package dev.lockstep.internal.report;

import dev.lockstep.internal.contention.StatementSummary;
import dev.lockstep.internal.sql.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Works out a cause from the transactions' trails, where the server does not list their locks. */
final class TrailDiagnosis {
  private TrailDiagnosis() {}

  /** With gap locks, a cycle has more possible causes, so less can be concluded. */
  static Cause of(Evidence evidence, boolean gapLocks) {
    Loss loss = evidence.loss;
    Side victim = loss.victim;
    Side other = evidence.complete && evidence.others.size() == 1 ? evidence.sides().get(1) : null;
    if (evidence.readsLock
        || loss.wanted().size() != 1
        || !evidence.sides().stream().allMatch(Side::isPlain)
        || (gapLocks && other == null)) {
      return Cause.UNKNOWN;
    }
    String wanted = loss.wanted().get(0);
    // Besides the wanted table, those on which the other side may have waited for the victim.
    List<String> contested = new ArrayList<>(loss.held);
    contested.remove(wanted);
    contested.removeIf(
        table ->
            other == null
                ? victim.onlyInserts(table)
                : !other.tables.contains(table)
                    || (victim.onlyInserts(table) && other.onlyInserts(table)));
    boolean holdsWanted = loss.held.contains(wanted) || loss.takesManyRows();
    if (contested.isEmpty()) {
      return holdsWanted ? withinTable(wanted, evidence.sides(), gapLocks) : Cause.UNKNOWN;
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

  private static Cause withinTable(String table, List<Side> sides, boolean gapLocks) {
    List<StatementSummary> statements =
        sides.stream().flatMap(side -> side.on(table)).collect(Collectors.toList());
    if (gapLocks) {
      boolean oneWayIn =
          statements.stream().allMatch(statement -> statement.byEqualities)
              && statements.stream().map(statement -> statement.whereColumns).distinct().count()
                  == 1;
      return oneWayIn ? Cause.ROW_ORDER : Cause.UNKNOWN;
    }
    return statements.stream().anyMatch(statement -> statement.kind == Shape.Kind.INSERT)
        ? Cause.UNKNOWN
        : Cause.ROW_ORDER;
  }

  private static boolean before(Side side, String first, String second) {
    return side.tables.indexOf(first) < side.tables.indexOf(second);
  }
}
