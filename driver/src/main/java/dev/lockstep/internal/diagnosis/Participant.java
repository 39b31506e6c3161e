package dev.lockstep.internal.diagnosis;

import static java.util.stream.Collectors.toUnmodifiableList;

import dev.lockstep.internal.sql.Shape;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** What one transaction had locked at the moment of a deadlock. Immutable. */
public final class Participant {
  /** Each statement in order, with how often it ran. */
  public final Map<StatementSummary, Long> steps;

  /** The tables, in the order of their first locks. */
  public final List<String> tables;

  /** Whether it ran statements that are not among its steps. */
  public final boolean overflowed;

  /** How long it had held locks when it made its last call. */
  final long seconds;

  Participant(LockSequence sequence, long moment) {
    Map<StatementSummary, Long> executions = new LinkedHashMap<>();
    synchronized (sequence) {
      sequence.steps.stream()
          .filter(step -> step.began - moment <= 0)
          .forEach(step -> executions.put(step.statement, step.executions));
      seconds = TimeUnit.NANOSECONDS.toSeconds(sequence.lastCall - sequence.began);
      overflowed = sequence.overflowed;
    }
    steps = Collections.unmodifiableMap(executions);
    tables =
        statements().flatMap(each -> each.tables.stream()).distinct().collect(toUnmodifiableList());
  }

  public Stream<StatementSummary> statements() {
    return steps.keySet().stream();
  }

  public Stream<StatementSummary> on(String table) {
    return statements().filter(statement -> statement.tables.contains(table));
  }

  /** Whether every lock that it took through SQL is of a table in {@link #tables}. */
  public boolean allTablesKnown() {
    return !steps.isEmpty() && statements().noneMatch(statement -> statement.tables.isEmpty());
  }

  /** Whether it is one UPDATE or DELETE, run once, that leaves the order of rows to the server. */
  public boolean isLoneWrite() {
    return steps.size() == 1
        && steps.containsValue(1L)
        && statements().allMatch(each -> each.updatesOrDeletes() && !each.limited);
  }

  public boolean onlyInserts(String table) {
    return on(table).allMatch(statement -> statement.kind == Shape.Kind.INSERT);
  }
}
