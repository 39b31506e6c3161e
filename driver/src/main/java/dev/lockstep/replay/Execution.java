package dev.lockstep.replay;

import dev.lockstep.call.Call;
import dev.lockstep.call.Invocation;
import dev.lockstep.event.Refusal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One call in the journal, with all that the application has asked about its outcome. A replay runs
 * it on a statement of its own, so the application's statement keeps its values and its pending
 * batch; whatever the application still reads then comes from the replay's.
 */
public final class Execution implements Journal.Item {
  private static final int QUESTION_SIZE = 64;

  /** Something that the application asked, and its answer: a value, or a {@link Reading}. */
  private static final class Question {
    final @Nullable Invocation<?> invocation;
    final @Nullable Object answer;

    /** With no invocation, the answer is what the call itself returned. */
    Question(@Nullable Invocation<?> invocation, @Nullable Object answer) {
      this.invocation = invocation;
      this.answer = answer;
    }
  }

  private final Journal journal;
  private final Call call;
  private final List<Question> questions = new ArrayList<>(2);

  /** The application's statement, until it is closed or runs something else. */
  private @Nullable Statement original;

  /** The statement of the replay that has taken over, and of the one that is under way. */
  private @Nullable Statement adopted;

  private @Nullable Statement replayed;

  Execution(Journal journal, Call call, Statement statement) {
    this.journal = journal;
    this.call = call;
    original = statement;
  }

  /** The statement that holds this execution's outcome, if it is not the application's own. */
  public @Nullable Statement adopted() {
    return adopted;
  }

  /** Notes an answer that the application got: a count, a flag, or no result set. */
  public void answered(@Nullable Invocation<?> question, @Nullable Object answer) {
    if (journal.recording()) {
      questions.add(
          new Question(question, answer instanceof long[] ? ((long[]) answer).clone() : answer));
      journal.grow(QUESTION_SIZE + (answer instanceof long[] ? 8L * ((long[]) answer).length : 0));
    }
  }

  /** Notes that a question failed, as one may that fetches the next of several results. */
  public void failed(SQLException failure) {
    if (!(failure instanceof SQLFeatureNotSupportedException)) {
      journal.refuse(Refusal.EARLIER_FAILURE);
    }
  }

  /** Starts following a result set; returns null if there is no need any more. */
  public @Nullable Reading opened(
      @Nullable Invocation<?> question, ResultSet results, boolean generatedKeys) {
    if (!journal.recording()) {
      return null;
    }
    Reading reading = new Reading(this, journal, results, generatedKeys);
    answered(question, reading);
    return reading;
  }

  /** Notes that the application's statement has been closed, or has run something else. */
  public void retire() throws SQLException {
    original = null;
    readingClosed();
  }

  void readingClosed() throws SQLException {
    if (original == null && !anyOpen() && adopted != null) {
      Statement statement = adopted;
      adopted = null;
      statement.close();
    }
  }

  boolean isOf(Journal other) {
    return journal.equals(other) && !journal.ended();
  }

  Call call() {
    return call;
  }

  /** Whether rows that the application may still read are yet to come from the server. */
  boolean hasOpenCursor(@Nullable Reading except) throws SQLException {
    for (Question question : questions) {
      if (question.answer instanceof Reading && !question.answer.equals(except)) {
        Reading reading = (Reading) question.answer;
        if (original != null
            && !reading.exhausted()
            && reading.isOpen()
            && journal.context().dialect().streams(original)) {
          return true;
        }
      }
    }
    return false;
  }

  @Override
  public void replay(Rerunner rerunner) throws SQLException, Refused {
    Statement statement = rerunner.open(call);
    replayed = statement;
    Object result = rerunner.run(call, statement);
    for (Question question : questions) {
      Object answer = question.invocation == null ? result : question.invocation.on(statement);
      if (question.answer instanceof Reading && answer instanceof ResultSet) {
        ((Reading) question.answer).compare((ResultSet) answer);
      } else if (!Objects.deepEquals(question.answer, answer)) {
        throw new Refused(Refusal.RESULT_DIFFERED);
      }
    }
    if (original == null && !anyOpen()) {
      discard();
    }
  }

  @Override
  public void takeOver() throws SQLException {
    Statement earlier = adopted;
    adopted = replayed;
    replayed = null;
    for (Question question : questions) {
      if (question.answer instanceof Reading) {
        ((Reading) question.answer).takeOver();
      }
    }
    if (earlier != null) {
      earlier.close();
    }
  }

  @Override
  public void discard() throws SQLException {
    Statement statement = replayed;
    replayed = null;
    if (statement != null) {
      statement.close();
    }
  }

  private boolean anyOpen() throws SQLException {
    boolean open = false;
    for (Question question : questions) {
      open |= question.answer instanceof Reading && ((Reading) question.answer).isOpen();
    }
    return open;
  }
}
