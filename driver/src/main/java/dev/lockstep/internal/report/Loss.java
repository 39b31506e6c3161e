package dev.lockstep.internal.report;

import dev.lockstep.internal.contention.CallSite;
import dev.lockstep.internal.contention.LockSequence;
import dev.lockstep.internal.contention.StatementSummary;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.transaction.Tactic;
import java.sql.SQLException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A call that has lost a deadlock or timed out, as its own connection saw it. */
final class Loss {
  final long noticed = System.nanoTime();
  final String site = CallSite.here(3);

  /** Null if it was the commit. */
  final @Nullable Call call;

  final SQLException exception;
  final long callBegan;
  final Side victim;

  /** The call's statements that may lock. */
  final List<StatementSummary> statements;

  /** The tables on which the transaction held locks before the call. */
  final Set<String> held = new LinkedHashSet<>();

  final @Nullable Tactic tactic;
  final String tacticReason;

  Loss(
      @Nullable Call call,
      SQLException exception,
      @Nullable LockSequence trail,
      long callBegan,
      @Nullable Tactic tactic,
      String tacticReason) {
    this.call = call;
    this.exception = exception;
    this.callBegan = callBegan;
    this.tactic = tactic;
    this.tacticReason = tacticReason;
    victim = new Side(trail, noticed);
    statements =
        shapes()
            .filter(Shape::mayLock)
            .limit(LockSequence.MAX_STEPS)
            .map(StatementSummary::of)
            .collect(Collectors.toList());
    for (LockSequence.Item step = trail == null ? null : trail.first();
        step != null;
        step = step.next) {
      if (call == null || step.began != callBegan) {
        held.addAll(step.statement.tables);
      }
    }
  }

  /** The tables that the call locks. */
  List<String> wanted() {
    return statements.stream()
        .flatMap(statement -> statement.tables.stream())
        .distinct()
        .collect(Collectors.toList());
  }

  /** The table under which it is counted: the first that the call locks, or else names. */
  @Nullable String table() {
    return Stream.concat(
            wanted().stream(),
            shapes().flatMap(shape -> shape.tables().stream()).map(TableName::simpleName))
        .findFirst()
        .orElse(null);
  }

  /** Whether the call is a plain read or the like, which can only have waited for a named lock. */
  boolean namesNoLock() {
    return call != null && statements.isEmpty();
  }

  boolean isSingleStatement() {
    return call != null && call.isSingleStatement();
  }

  /** Whether the call may have locked some rows of its table before it had to wait for another. */
  boolean takesManyRows() {
    return !isSingleStatement() || statements.stream().anyMatch(each -> !each.byEqualities);
  }

  private Stream<Shape> shapes() {
    return call == null ? Stream.empty() : call.shapes().stream();
  }
}
