package dev.lockstep.internal.dialect.mysql;

import dev.lockstep.internal.contention.Cause;
import dev.lockstep.internal.contention.Cycle;
import dev.lockstep.internal.contention.Diagnosis;
import dev.lockstep.internal.contention.Participant;
import dev.lockstep.internal.contention.StatementSummary;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out a cause and a recipe from the locks that InnoDB lists for a deadlock. */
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

  /** {@code foreignKey} gives the columns by which a child refers to a locked parent, if any. */
  Diagnosis.@Nullable Recipe recipe(
      Cause cause, BiFunction<String, InnoDbLock, List<String>> foreignKey) {
    if (cause == Cause.SECONDARY_INDEX && resolvingKeysCures()) {
      return new Diagnosis.Recipe(cycle.account.tables.get(0), null, List.of());
    }
    StatementSummary child = cause == Cause.FOREIGN_KEY ? childInsert() : null;
    if (child == null) {
      return null;
    }
    InnoDbLock parent = wanted.get(0);
    List<String> columns = foreignKey.apply(child.spelling, parent);
    return columns.isEmpty()
        ? null
        : new Diagnosis.Recipe(child.tables.get(0), parent.table, columns);
  }

  /** Whether each side that came through a secondary index did so in its only write. */
  private boolean resolvingKeysCures() {
    boolean anyWantsPrimary = wanted.stream().anyMatch(InnoDbLock::isPrimary);
    for (InnoDbTransaction listed : deadlock.transactions) {
      boolean cameThroughIndex =
          !anyWantsPrimary || (listed.wants != null && listed.wants.isPrimary());
      if (cameThroughIndex && !isResolvable(listed)) {
        return false;
      }
    }
    return !cycle.readsLock && wanted.stream().noneMatch(InnoDbLock::isOnHiddenKey);
  }

  private boolean isResolvable(InnoDbTransaction listed) {
    Participant side = sideOf(listed);
    return side == null
        ? listed.startsWith("UPDATE", "DELETE")
            && !listed.mentions("JOIN", "SELECT", "LIMIT", "ORDER", "INDEX")
        : side.isLoneWrite() && side.statements().allMatch(statement -> statement.resolvable);
  }

  /**
   * The first insert, if every side wants one parent row for itself, and before it came to that
   * table had only inserted, all into one table.
   */
  private @Nullable StatementSummary childInsert() {
    String parent = wanted.get(0).tableName();
    List<StatementSummary> earlier =
        cycle
            .participants()
            .flatMap(side -> side.statements().takeWhile(each -> !each.tables.contains(parent)))
            .collect(Collectors.toList());
    boolean fits =
        distinct(InnoDbLock::place) == 1
            && wanted.stream().allMatch(lock -> lock.isPrimary() && !lock.isShared())
            && earlier.stream().allMatch(each -> each.inserts() && each.read.isEmpty())
            && earlier.stream().map(each -> each.tables).distinct().count() == 1;
    return fits ? earlier.get(0) : null;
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
