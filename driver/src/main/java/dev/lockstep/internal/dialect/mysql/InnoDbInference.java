package dev.lockstep.internal.dialect.mysql;

import dev.lockstep.internal.diagnosis.Cause;
import dev.lockstep.internal.diagnosis.Cycle;
import dev.lockstep.internal.diagnosis.FailedCall;
import dev.lockstep.internal.diagnosis.Participant;
import dev.lockstep.internal.diagnosis.SequenceAnalysis;
import dev.lockstep.internal.diagnosis.StatementSummary;
import dev.lockstep.internal.schema.ForeignKey;
import dev.lockstep.internal.sql.Shape;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Works out a cause from the victim's own statements, for a user who may not ask InnoDB. */
final class InnoDbInference {
  private final FailedCall failed;
  private final Cycle cycle;

  InnoDbInference(FailedCall failed, Cycle cycle) {
    this.failed = failed;
    this.cycle = cycle;
  }

  /** {@code foreignKeys} gives those of a table, as it is spelt. */
  Cause cause(Function<String, List<ForeignKey>> foreignKeys) {
    Participant victim = cycle.victim;
    if (cycle.readsLock || failed.wanted.size() != 1 || !victim.allTablesKnown()) {
      return Cause.UNKNOWN;
    }
    String wanted = failed.wanted.get(0);
    boolean inserting = failed.statements.stream().allMatch(each -> each.kind == Shape.Kind.INSERT);
    for (StatementSummary child :
        victim.statements().filter(StatementSummary::inserts).collect(Collectors.toList())) {
      for (ForeignKey key : foreignKeys.apply(child.spelling)) {
        String parent = key.parent.toLowerCase(Locale.ROOT);
        boolean waited = inserting ? child.tables.contains(wanted) : parent.equals(wanted);
        if (waited && searches(parent) && checksParentFirst(child, parent)) {
          return Cause.FOREIGN_KEY;
        }
      }
    }
    // An insert waits only for a gap that a search has locked, or for the writer of the same key.
    return !inserting
        ? SequenceAnalysis.cause(failed, cycle)
        : searches(wanted) ? Cause.GAP_LOCK : Cause.UNIQUE_KEY;
  }

  /** Whether the victim has locked the table's rows by anything but a plain INSERT. */
  private boolean searches(String table) {
    return cycle.victim.on(table).anyMatch(each -> each.kind != Shape.Kind.INSERT);
  }

  /** A transaction that had locked the parent's row for itself takes no shared lock on it. */
  private boolean checksParentFirst(StatementSummary child, String parent) {
    return cycle
        .victim
        .statements()
        .takeWhile(each -> !each.equals(child))
        .noneMatch(each -> each.tables.contains(parent));
  }
}
