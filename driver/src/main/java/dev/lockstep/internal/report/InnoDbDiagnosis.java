package dev.lockstep.internal.report;

import dev.lockstep.internal.contention.StatementSummary;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out a cause from the locks in InnoDB's account. The most specific evidence counts first.
 */
final class InnoDbDiagnosis {
  private final InnoDbAccount account;
  private final Evidence evidence;
  private final List<InnoDbLock> wanted;

  InnoDbDiagnosis(InnoDbAccount account, Evidence evidence) {
    this.account = account;
    this.evidence = evidence;
    wanted = account.wanted();
  }

  Cause cause() {
    if (wanted.size() < account.parties.size() || !account.onlyRows()) {
      return Cause.UNKNOWN;
    } else if (account.parties.stream().anyMatch(this::checksForeignKey)) {
      return Cause.FOREIGN_KEY;
    } else if (account.parties.stream().anyMatch(this::checksDuplicate)) {
      return Cause.UNIQUE_KEY;
    } else if (anyWants(InnoDbLock.Kind.INSERT_INTENTION)) {
      return Cause.GAP_LOCK;
    } else if (account.tables().size() > 1) {
      return Cause.TABLE_ORDER;
    } else if (distinct(lock -> lock.index) > 1) {
      return Cause.SECONDARY_INDEX;
    } else if (distinct(InnoDbLock::place) == 1) {
      // They all want one row, so it is not a matter of order: a shared lock is being raised.
      return Cause.UNKNOWN;
    }
    // Two statements that both walked the primary key would have gone the same way.
    return wanted.get(0).isPrimary()
            && evidence.complete
            && evidence.sides().stream().allMatch(Side::isLoneWrite)
        ? Cause.SECONDARY_INDEX
        : Cause.ROW_ORDER;
  }

  /** Whether each side that came through a secondary index did so in its only write. */
  boolean resolvingKeysCures() {
    boolean anyWantsPrimary = wanted.stream().anyMatch(InnoDbLock::isPrimary);
    for (InnoDbParty party : account.parties) {
      boolean cameThroughIndex =
          !anyWantsPrimary || (party.wants != null && party.wants.isPrimary());
      if (cameThroughIndex && !isResolvable(party)) {
        return false;
      }
    }
    return !evidence.readsLock && wanted.stream().noneMatch(InnoDbLock::isOnHiddenKey);
  }

  private boolean isResolvable(InnoDbParty party) {
    Side side = sideOf(party);
    return side == null
        ? party.startsWith("UPDATE", "DELETE")
            && !party.says("JOIN", "SELECT", "LIMIT", "ORDER", "INDEX")
        : side.isLoneWrite() && side.statements().allMatch(statement -> statement.resolvable);
  }

  /** The lock on the parent's row, if every side wants that one row for itself. */
  @Nullable InnoDbLock commonParent() {
    boolean common =
        distinct(InnoDbLock::place) == 1
            && wanted.stream().allMatch(lock -> lock.isPrimary() && !lock.isShared());
    return common ? wanted.get(0) : null;
  }

  /** A shared lock on a table that the transaction's SQL neither reads nor inserts into. */
  private boolean checksForeignKey(InnoDbParty party) {
    InnoDbLock wants = party.wants;
    if (wants != null
        && wants.isShared()
        && party.startsWith("INSERT", "REPLACE", "UPDATE", "DELETE")
        && !party.says(wants.table, "SELECT")) {
      return true;
    }
    Side side = sideOf(party);
    return side != null
        && unexplainedShares(party, side)
            .anyMatch(
                table ->
                    side.tables.size() > (side.tables.contains(table) ? 1 : 0)
                        && side.on(table).noneMatch(StatementSummary::inserts));
  }

  private boolean checksDuplicate(InnoDbParty party) {
    InnoDbLock wants = party.wants;
    if (wants == null || !party.says(wants.table) || party.says("SELECT")) {
      return false;
    }
    boolean inserting = party.startsWith("INSERT", "REPLACE");
    if (wants.kind() != InnoDbLock.Kind.INSERT_INTENTION
        && (wants.isShared()
            ? inserting || (party.startsWith("UPDATE") && !wants.isPrimary())
            : inserting && !wants.isPrimary())) {
      return true;
    }
    // An earlier check has left its shared lock behind.
    Side side = sideOf(party);
    return side != null
        && unexplainedShares(party, side)
            .anyMatch(table -> side.on(table).anyMatch(StatementSummary::inserts));
  }

  /** The tables on which it holds a shared lock that none of its reads accounts for. */
  private Stream<String> unexplainedShares(InnoDbParty party, Side side) {
    if (evidence.readsLock || !side.isPlain() || side.overflowed) {
      return Stream.empty();
    }
    return party.holds.stream()
        .filter(lock -> lock.isShared() && !lock.waiting)
        .map(InnoDbLock::tableName)
        .filter(table -> side.statements().noneMatch(statement -> statement.read.contains(table)));
  }

  private @Nullable Side sideOf(InnoDbParty party) {
    return party.equals(account.victim())
        ? evidence.loss.victim
        : evidence.others.get(party.session);
  }

  private boolean anyWants(InnoDbLock.Kind kind) {
    return wanted.stream().anyMatch(lock -> lock.kind() == kind);
  }

  private long distinct(Function<InnoDbLock, String> property) {
    return wanted.stream().map(property).distinct().count();
  }
}
