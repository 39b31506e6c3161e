package dev.lockstep.internal.diagnosis;

import static java.util.stream.Collectors.toList;

import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.statement.Call;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A call that has lost a deadlock or timed out, as its connection saw it. */
public final class FailedCall {
  /** Null if it was the commit. */
  public final @Nullable Call call;

  public final SQLException exception;
  public final long began;
  public final long ended = System.nanoTime();
  public final String site = CallSite.here(3);
  public final Participant victim;

  /** The call's statements that may lock. */
  public final List<StatementSummary> statements;

  /** The tables that the call locks. */
  public final List<String> wanted;

  /** The table under which it is counted: the first that the call locks, or else names. */
  public final @Nullable String table;

  /** The tables on which the transaction held locks before the call. */
  final List<String> held;

  public FailedCall(
      @Nullable Call call, SQLException exception, @Nullable LockSequence sequence, long began) {
    this.call = call;
    this.exception = exception;
    this.began = began;
    LockSequence locks = sequence == null ? new LockSequence(began) : sequence;
    victim = new Participant(locks, ended);
    List<Shape> shapes = call == null ? List.of() : call.shapes();
    statements =
        shapes.stream()
            .filter(Shape::mayLock)
            .limit(LockSequence.MAX_STEPS)
            .map(StatementSummary::of)
            .collect(toList());
    wanted = statements.stream().flatMap(each -> each.tables.stream()).distinct().collect(toList());
    Stream<String> named =
        shapes.stream().flatMap(shape -> shape.tables().stream()).map(TableName::simpleName);
    table = Stream.concat(wanted.stream(), named).findFirst().orElse(null);
    held = new Participant(locks, call == null ? ended : began - 1).tables;
  }

  boolean isSingleStatement() {
    return call != null && call.isSingleStatement();
  }

  /** Whether the call may have locked some rows of its table before it had to wait for another. */
  boolean takesManyRows() {
    return !isSingleStatement() || statements.stream().anyMatch(each -> !each.byEqualities);
  }
}
