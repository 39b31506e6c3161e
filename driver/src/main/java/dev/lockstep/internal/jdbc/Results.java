package dev.lockstep.internal.jdbc;

import dev.lockstep.internal.query.CallDeadline;
import dev.lockstep.internal.replay.Execution;
import dev.lockstep.internal.replay.Question;
import dev.lockstep.internal.replay.Replay.Outcome;
import dev.lockstep.internal.replay.ResultRecording;
import dev.lockstep.internal.trace.FetchedRows;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of a statement's last execution, from wherever a replay has moved it. Any thread may
 * close the statement, and so retire it, at any time.
 */
final class Results {
  private volatile Statement original;

  /** Guarded by its own monitor, which is never held around the vendor's driver. */
  private final List<LockstepResultSet> open = new ArrayList<>(1);

  private volatile @Nullable Execution execution;
  private @Nullable FetchedRows fetched;
  private @Nullable SQLWarning heldWarnings;

  Results(Statement original) {
    this.original = original;
  }

  /** Moves on to a new outcome, which is null if the call failed. */
  void replace(@Nullable Outcome next, @Nullable SQLWarning warnings) throws SQLException {
    Execution previous = execution;
    execution = next == null ? null : next.execution;
    fetched = next == null ? null : next.fetched;
    heldWarnings = warnings;
    synchronized (open) {
      open.clear();
    }
    if (previous != null) {
      previous.retire();
    }
  }

  void retire() throws SQLException {
    replace(null, null);
  }

  /** Notes that a new statement of the vendor's has taken the place of the application's. */
  void follow(Statement next) {
    original = next;
  }

  /** The deadline of a fetch that is being healed; any thread may ask. */
  @Nullable CallDeadline waiting() {
    Execution last = execution;
    return last == null ? null : last.waiting();
  }

  void returned(Object result) {
    Execution last = execution;
    if (last != null) {
      last.answered(null, result);
      last.endQuestion();
    }
  }

  ResultSet returnedRows(LockstepStatement statement, ResultSet rows) {
    Execution last = execution;
    ResultSet wrapper = wrap(statement, last, null, rows, false);
    if (last != null) {
      last.endQuestion();
    }
    return wrapper;
  }

  <T> T ask(Question<T> question) throws SQLException {
    Execution last = execution;
    if (last == null) {
      return question.on(original);
    }
    last.beginQuestion();
    try {
      T answer = fetch(last, question);
      last.answered(question, answer);
      return answer;
    } finally {
      last.endQuestion();
    }
  }

  @Nullable ResultSet open(
      LockstepStatement statement, Question<ResultSet> question, boolean generatedKeys)
      throws SQLException {
    Execution last = execution;
    if (last == null) {
      ResultSet rows = question.on(original);
      return rows == null ? null : wrap(statement, null, question, rows, generatedKeys);
    }
    last.beginQuestion();
    try {
      ResultSet rows = fetch(last, question);
      if (rows == null) {
        last.answered(question, null);
        return null;
      }
      return wrap(statement, last, question, rows, generatedKeys);
    } finally {
      last.endQuestion();
    }
  }

  void closed(LockstepResultSet result) throws SQLException {
    synchronized (open) {
      open.remove(result);
    }
    // With closeOnCompletion, the vendor's statement has just closed itself.
    if (execution != null && original.isClosed()) {
      retire();
    }
  }

  @Nullable SQLWarning warnings() throws SQLException {
    SQLWarning held = heldWarnings;
    return held != null ? held : source(execution).getWarnings();
  }

  void clearWarnings() throws SQLException {
    heldWarnings = null;
    source(execution).clearWarnings();
  }

  @SuppressWarnings("ReferenceEquality") // The same result set must give the same wrapper.
  private ResultSet wrap(
      LockstepStatement statement,
      @Nullable Execution last,
      @Nullable Question<?> question,
      ResultSet rows,
      boolean generatedKeys) {
    synchronized (open) {
      for (int i = 0; i < open.size(); i++) {
        if (open.get(i).delegate() == rows) {
          return open.get(i);
        }
      }
    }
    ResultRecording reading = last == null ? null : last.opened(question, rows, generatedKeys);
    LockstepResultSet wrapper =
        reading == null
            ? new LockstepResultSet(statement.connection, statement, rows)
            : new RecordedResultSet(statement.connection, statement, rows, reading);
    wrapper.fetched = generatedKeys ? null : fetched;
    synchronized (open) {
      open.add(wrapper);
    }
    return wrapper;
  }

  private <T> T fetch(Execution last, Question<T> question) throws SQLException {
    try {
      return question.on(source(last));
    } catch (SQLException e) {
      last.failed(e);
      throw e;
    }
  }

  private Statement source(@Nullable Execution last) {
    Statement adopted = last == null ? null : last.adopted();
    return adopted == null ? original : adopted;
  }
}
