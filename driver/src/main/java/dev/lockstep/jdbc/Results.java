package dev.lockstep.jdbc;

import dev.lockstep.call.Invocation;
import dev.lockstep.own.Patience;
import dev.lockstep.replay.Execution;
import dev.lockstep.replay.Reading;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The outcome of a statement's last execution, from wherever a replay has moved it. */
final class Results {
  private final Statement original;
  private final List<LockstepResultSet> open = new ArrayList<>(1);
  private volatile @Nullable Execution execution;
  private @Nullable SQLWarning heldWarnings;

  Results(Statement original) {
    this.original = original;
  }

  /** Moves on to a new execution, which is null if it is in no journal. */
  void replace(@Nullable Execution next, @Nullable SQLWarning warnings) throws SQLException {
    Execution previous = execution;
    execution = next;
    heldWarnings = warnings;
    open.clear();
    if (previous != null) {
      previous.retire();
    }
  }

  void retire() throws SQLException {
    replace(null, null);
  }

  /** The patience of a fetch that is being healed; any thread may ask. */
  @Nullable Patience waiting() {
    Execution last = execution;
    return last == null ? null : last.waiting();
  }

  void returned(Object result) {
    if (execution != null) {
      execution.answered(null, result);
    }
  }

  ResultSet returnedRows(LockstepStatement statement, ResultSet rows) {
    return wrap(statement, null, rows, false);
  }

  <T> T ask(Invocation<T> question) throws SQLException {
    T answer = fetch(question);
    if (execution != null) {
      execution.answered(question, answer);
    }
    return answer;
  }

  @SuppressWarnings("ReferenceEquality") // The same result set must give the same wrapper.
  @Nullable ResultSet open(
      LockstepStatement statement, Invocation<ResultSet> question, boolean generatedKeys)
      throws SQLException {
    ResultSet rows = fetch(question);
    if (rows == null) {
      if (execution != null) {
        execution.answered(question, null);
      }
      return null;
    }
    for (LockstepResultSet wrapper : open) {
      if (wrapper.delegate() == rows) {
        return wrapper;
      }
    }
    return wrap(statement, question, rows, generatedKeys);
  }

  void closed(LockstepResultSet result) throws SQLException {
    open.remove(result);
    // With closeOnCompletion, the vendor's statement has just closed itself.
    if (execution != null && original.isClosed()) {
      retire();
    }
  }

  @Nullable SQLWarning warnings() throws SQLException {
    return heldWarnings != null ? heldWarnings : source().getWarnings();
  }

  void clearWarnings() throws SQLException {
    heldWarnings = null;
    source().clearWarnings();
  }

  private ResultSet wrap(
      LockstepStatement statement,
      @Nullable Invocation<?> question,
      ResultSet rows,
      boolean generatedKeys) {
    Reading reading = execution == null ? null : execution.opened(question, rows, generatedKeys);
    LockstepResultSet wrapper =
        reading == null
            ? new LockstepResultSet(statement.connection, statement, rows)
            : new RecordedResultSet(statement.connection, statement, rows, reading);
    open.add(wrapper);
    return wrapper;
  }

  private <T> T fetch(Invocation<T> question) throws SQLException {
    try {
      return question.on(source());
    } catch (SQLException e) {
      if (execution != null) {
        execution.failed(e);
      }
      throw e;
    }
  }

  private Statement source() {
    Statement adopted = execution == null ? null : execution.adopted();
    return adopted == null ? original : adopted;
  }
}
