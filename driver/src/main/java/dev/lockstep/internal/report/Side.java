package dev.lockstep.internal.report;

import dev.lockstep.internal.contention.LockSequence;
import dev.lockstep.internal.contention.StatementSummary;
import dev.lockstep.internal.sql.Shape;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One transaction's trail as it stood at a deadlock. Immutable. */
final class Side {
  /** Each statement in order, with how often it ran. */
  final Map<StatementSummary, Long> steps = new LinkedHashMap<>();

  /** The tables, in the order of their first locks. */
  final List<String> tables;

  /** How long it had held locks when it made its last call. */
  final long seconds;

  final boolean overflowed;

  /** A transaction that has not been seen to lock anything has no trail. */
  Side(@Nullable LockSequence trail, long moment) {
    LockSequence.Item step = trail == null ? null : trail.first();
    for (; step != null && step.began - moment <= 0; step = step.next) {
      steps.put(step.statement, step.executions);
    }
    tables =
        statements().flatMap(each -> each.tables.stream()).distinct().collect(Collectors.toList());
    seconds =
        trail == null ? 0 : TimeUnit.NANOSECONDS.toSeconds(trail.lastCall() - trail.first().began);
    overflowed = trail != null && trail.overflowed();
  }

  Stream<StatementSummary> statements() {
    return steps.keySet().stream();
  }

  Stream<StatementSummary> on(String table) {
    return statements().filter(statement -> statement.tables.contains(table));
  }

  /** Whether every lock that it took through SQL is of a table in {@link #tables}. */
  boolean isPlain() {
    return !steps.isEmpty() && statements().noneMatch(statement -> statement.tables.isEmpty());
  }

  /** Whether it is one UPDATE or DELETE, run once, that leaves the order of rows to the server. */
  boolean isLoneWrite() {
    return steps.size() == 1
        && steps.containsValue(1L)
        && statements().allMatch(statement -> statement.isUpdateOrDelete() && !statement.limited);
  }

  boolean onlyInserts(String table) {
    return on(table).allMatch(statement -> statement.kind == Shape.Kind.INSERT);
  }

  /** The table at whose gate it would wait; null if its first lock passes no gate. */
  @Nullable String gateway() {
    return statements().findFirst().map(Side::gatewayOf).orElse(null);
  }

  static @Nullable String gatewayOf(StatementSummary first) {
    return first.tables.isEmpty() || first.neverWaits ? null : first.tables.get(0);
  }
}
