package dev.lockstep.gate;

import dev.lockstep.own.Patience;
import dev.lockstep.sql.TableName;
import dev.lockstep.turn.Turns;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** The shut gates that one call must get through. */
final class Passage {
  private static final long DRAIN_POLL = TimeUnit.MILLISECONDS.toNanos(1);

  /** The call's first table that has one. */
  final TableName table;

  private final Storms storms;

  /** Every host takes turns in the order of their names. */
  private final SortedMap<String, Traffic> byTurn = new TreeMap<>();

  Passage(TableName table, Storms storms) {
    this.table = table;
    this.storms = storms;
  }

  void add(Traffic traffic, @Nullable Closure closure) {
    for (Traffic member : closure == null ? List.of(traffic) : closure.tables) {
      byTurn.putIfAbsent(member.turn, member);
    }
  }

  /** One table for each turn. */
  Collection<Traffic> gates() {
    return byTurn.values();
  }

  boolean covers(Traffic traffic) {
    return byTurn.containsKey(traffic.turn);
  }

  boolean isHeldBy(Turns turns) {
    return byTurn.keySet().stream().allMatch(turns::holds);
  }

  /** Returns whether every turn was got by the deadline. */
  boolean take(Turns turns, long deadline) throws SQLException {
    boolean admitted = true;
    for (Traffic gate : gates()) {
      admitted &= turns.takeAtGate(gate.turn, width(storms, gate), deadline);
    }
    return admitted;
  }

  /** Without this, the first holders would meet the transactions that the storm left behind. */
  void awaitStragglers(Patience patience, long deadline) throws SQLException {
    while (System.nanoTime() - deadline < 0 && gates().stream().anyMatch(storms::isDraining)) {
      patience.park(DRAIN_POLL, Turns.ACTIVITY);
    }
  }

  /** The closure whose trial a transaction that gets through now is part of. */
  @Nullable Closure trial() {
    for (Traffic gate : gates()) {
      Closure closure = storms.trial(gate);
      if (closure != null) {
        return closure;
      }
    }
    return null;
  }

  /** Asked as the line moves, so that a failed trial also holds back those already in it. */
  private static IntSupplier width(Storms storms, Traffic gate) {
    return () -> storms.width(gate);
  }
}
