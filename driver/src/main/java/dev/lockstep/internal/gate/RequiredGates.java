package dev.lockstep.internal.gate;

import dev.lockstep.internal.locking.NamedLocks;
import dev.lockstep.internal.query.CallDeadline;
import dev.lockstep.internal.sql.TableName;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** The gates that a call must acquire before it runs. */
final class RequiredGates {
  private static final long DRAIN_POLL = TimeUnit.MILLISECONDS.toNanos(1);

  /** The call's first table that has one. */
  final TableName table;

  private final StormDetector storms;

  /** Every host takes turns in the order of their names. */
  private final SortedMap<String, TableActivity> byTurn = new TreeMap<>();

  RequiredGates(TableName table, StormDetector storms) {
    this.table = table;
    this.storms = storms;
  }

  void add(TableActivity traffic, @Nullable ClosedGate closure) {
    for (TableActivity member : closure == null ? List.of(traffic) : closure.tables) {
      byTurn.putIfAbsent(member.turn, member);
    }
  }

  /** One table for each turn. */
  Collection<TableActivity> gates() {
    return byTurn.values();
  }

  boolean covers(TableActivity traffic) {
    return byTurn.containsKey(traffic.turn);
  }

  boolean isHeldBy(NamedLocks namedLocks) {
    return byTurn.keySet().stream().allMatch(namedLocks::holds);
  }

  /** Returns whether every turn was got by the deadline. */
  boolean take(NamedLocks namedLocks, long deadline) throws SQLException {
    boolean admitted = true;
    for (TableActivity gate : gates()) {
      admitted &= namedLocks.takeAtGate(gate.turn, width(storms, gate), deadline);
    }
    return admitted;
  }

  /** Without this, the first holders would meet the transactions that the storm left behind. */
  void awaitStragglers(CallDeadline patience, long deadline) throws SQLException {
    while (System.nanoTime() - deadline < 0 && gates().stream().anyMatch(storms::isDraining)) {
      patience.park(DRAIN_POLL, NamedLocks.ACTIVITY);
    }
  }

  /** The closure whose trial a transaction that gets through now is part of. */
  @Nullable ClosedGate trial() {
    for (TableActivity gate : gates()) {
      ClosedGate closure = storms.trial(gate);
      if (closure != null) {
        return closure;
      }
    }
    return null;
  }

  /** Asked as the line moves, so that a failed trial also holds back those already in it. */
  private static IntSupplier width(StormDetector storms, TableActivity gate) {
    return () -> storms.width(gate);
  }
}
