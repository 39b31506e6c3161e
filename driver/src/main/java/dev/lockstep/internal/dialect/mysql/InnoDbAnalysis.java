package dev.lockstep.internal.dialect.mysql;

import dev.lockstep.internal.diagnosis.Cause;
import dev.lockstep.internal.diagnosis.Cycle;
import dev.lockstep.internal.diagnosis.Participant;
import dev.lockstep.internal.diagnosis.StatementSummary;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out a cause from the locks that InnoDB lists for a deadlock. */
final class InnoDbAnalysis {
  private final InnoDbDeadlock deadlock;
  private final Cycle cycle;
  private final List<InnoDbLock> wanted;

  InnoDbAnalysis(InnoDbDeadlock deadlock, Cycle cycle) {
    this.deadlock = deadlock;
    this.cycle = cycle;
    wanted = deadlock.wanted;
  }

  /** The most specific signs count first. */
  Cause cause() {
    if (wanted.size() < deadlock.transactions.size() || !cycle.account.onlyRows) {
      return Cause.UNKNOWN;
    } else if (deadlock.transactions.stream().anyMatch(this::checksForeignKey)) {
      return Cause.FOREIGN_KEY;
    } else if (deadlock.transactions.stream().anyMatch(this::checksDuplicate)) {
      return Cause.UNIQUE_KEY;
    } else if (wanted.stream().anyMatch(lock -> lock.kind() == InnoDbLock.Kind.INSERT_INTENTION)) {
      return Cause.GAP_LOCK;
    } else if (cycle.account.tables.size() > 1) {
      return Cause.TABLE_ORDER;
    } else if (distinct(lock -> lock.index) > 1) {
      return Cause.SECONDARY_INDEX;
    } else if (distinct(InnoDbLock::place) == 1) {
      // They all want one row, so it is not a matter of order: a shared lock is being raised.
      return Cause.UNKNOWN;
    }
    // Two statements that both walked the primary key would have gone the same way.
    return wanted.get(0).isPrimary()
            && cycle.complete
            && cycle.participants().allMatch(Participant::isLoneWrite)
        ? Cause.SECONDARY_INDEX
        : Cause.ROW_ORDER;
  }

  /** A shared lock on a table that the transaction's SQL neither reads nor inserts into. */
  private boolean checksForeignKey(InnoDbTransaction listed) {
    InnoDbLock wants = listed.wants;
    if (wants != null
        && wants.isShared()
        && listed.startsWith("INSERT", "REPLACE", "UPDATE", "DELETE")
        && !listed.mentions(wants.table, "SELECT")) {
      return true;
    }
    Participant side = sideOf(listed);
    return side != null
        && unexplainedShares(listed, side)
            .anyMatch(
                table ->
                    side.tables.size() > (side.tables.contains(table) ? 1 : 0)
                        && side.on(table).noneMatch(StatementSummary::inserts));
  }

  private boolean checksDuplicate(InnoDbTransaction listed) {
    InnoDbLock wants = listed.wants;
    if (wants == null || !listed.mentions(wants.table) || listed.mentions("SELECT")) {
      return false;
    }
    boolean inserting = listed.startsWith("INSERT", "REPLACE");
    if (wants.kind() != InnoDbLock.Kind.INSERT_INTENTION
        && (wants.isShared()
            ? inserting || (listed.startsWith("UPDATE") && !wants.isPrimary())
            : inserting && !wants.isPrimary())) {
      return true;
    }
    // An earlier check has left its shared lock behind.
    Participant side = sideOf(listed);
    return side != null
        && unexplainedShares(listed, side)
            .anyMatch(table -> side.on(table).anyMatch(StatementSummary::inserts));
  }

  /** The tables on which it holds a shared lock that none of its reads accounts for. */
  private Stream<String> unexplainedShares(InnoDbTransaction listed, Participant side) {
    if (cycle.readsLock || !side.allTablesKnown() || side.overflowed) {
      return Stream.empty();
    }
    return listed.holds.stream()
        .filter(lock -> lock.isShared() && !lock.waiting)
        .map(InnoDbLock::tableName)
        .filter(table -> side.statements().noneMatch(statement -> statement.read.contains(table)));
  }

  private @Nullable Participant sideOf(InnoDbTransaction listed) {
    return listed.equals(deadlock.victim) ? cycle.victim : cycle.others.get(listed.session);
  }

  private long distinct(Function<InnoDbLock, String> property) {
    return wanted.stream().map(property).distinct().count();
  }
}
