package dev.lockstep.internal.replay;

import dev.lockstep.internal.dialect.Dialect;
import dev.lockstep.internal.dialect.NextKey;
import dev.lockstep.internal.log.LogText;
import dev.lockstep.internal.query.CallDeadline;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.sql.Shape;
import dev.lockstep.internal.statement.Call;
import dev.lockstep.internal.statement.Result;
import dev.lockstep.internal.statement.VendorStatement;
import dev.lockstep.internal.transaction.Refusal;
import java.lang.ref.WeakReference;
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

  /** A question of the application's and its answer: a value, or a {@link ResultRecording}. */
  private static final class Answer {
    /** Null for what the call itself returned. */
    final @Nullable Question<?> question;

    final @Nullable Object value;

    Answer(@Nullable Question<?> question, @Nullable Object value) {
      this.question = question;
      this.value = value;
    }
  }

  private final Journal journal;
  private final List<Answer> answers = new ArrayList<>(2);

  /** A write is let go with the journal, since an open statement may outlive that by far. */
  private volatile @Nullable Call call;

  /**
   * The application's statement, until it is closed or runs something else. One that is dropped
   * unclosed must not keep its rows in memory for the journal's sake.
   */
  private volatile @Nullable WeakReference<Statement> original;

  /** Questions whose answers are not yet noted. The first is what the call itself returned. */
  private int unanswered = 1;

  private LockedRows locked;

  /** Whether the call is nothing but INSERTs of given rows into one table. */
  final boolean isInsert;

  /** The keys read from this INSERT, or from the INSERT whose last key this query reads. */
  final @Nullable ShownKeys keys;

  /** Whether the application uses nothing of its rows but that they are there. */
  public final boolean existenceCheck;

  /** What a replay runs in place of the call, so that its rows keep their keys; or nothing. */
  private List<Call> pinned = List.of();

  /** Why a replay may need this query's values one by one. Set as it joins the journal. */
  boolean mayReadCounters;

  boolean mayBeUnordered;

  /** Whether those are the entries of a batch, whose results then stay the first run's. */
  private boolean entryByEntry;

  private volatile @Nullable CallDeadline waiting;

  /** The statement of the replay that has taken over, and of the one that is under way. */
  private volatile @Nullable Statement adopted;

  private @Nullable Statement replayed;

  Execution(
      Journal journal,
      Call call,
      Statement statement,
      LockedRows locked,
      boolean isInsert,
      @Nullable ShownKeys keys,
      boolean existenceCheck) {
    this.isInsert = isInsert;
    this.keys = keys;
    this.existenceCheck = existenceCheck;
    this.locked = locked;
    this.journal = journal;
    this.call = call;
    original = new WeakReference<>(statement);
  }

  /** The statement that holds this execution's outcome, if it is not the application's own. */
  public @Nullable Statement adopted() {
    return adopted;
  }

  /** Keeps a replay from overlooking an answer that is given and not yet noted. */
  public void beginQuestion() {
    synchronized (journal) {
      journal.resultUsed();
      unanswered++;
    }
  }

  public void endQuestion() {
    synchronized (journal) {
      unanswered--;
    }
  }

  /** Notes an answer that the application got: a count, a flag, or no result set. */
  public void answered(@Nullable Question<?> question, @Nullable Object answer) {
    if (journal.recording()) {
      Object kept = answer instanceof long[] ? ((long[]) answer).clone() : answer;
      synchronized (journal) {
        answers.add(new Answer(question, kept));
      }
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
  public @Nullable ResultRecording opened(
      @Nullable Question<?> question, ResultSet results, boolean generatedKeys) {
    if (!journal.recording()) {
      return null;
    }
    ResultRecording reading = new ResultRecording(this, journal, results, generatedKeys);
    answered(question, reading);
    return reading;
  }

  /**
   * Prepares to give the rows the generated values that the application has read.
   *
   * @return whether a draw from a sequence is then left out
   */
  boolean pinKeys(SequenceUse tables) throws SQLException, Refused {
    if (keys == null || keys.isEmpty() || !isInsert) {
      return false;
    }
    Dialect dialect = journal.transaction().dialect();
    TableFacts facts = tables.facts(call().shapes().get(0).written().get(0));
    NextKey nextKey = dialect.nextKey();
    if (nextKey != null) {
      pinned = new PinnedAutoIncrement(journal.transaction(), nextKey, keys, facts).pin(call());
      entryByEntry = pinned.size() > 1;
      return false;
    }
    PinnedDefaults defaults = new PinnedDefaults(dialect, keys, facts);
    pinned = List.of(defaults.pin(call()));
    return defaults.skipsDraw();
  }

  boolean pinsAutoIncrement() {
    return !pinned.isEmpty() && journal.transaction().dialect().nextKey() != null;
  }

  Call toReplay() throws Refused {
    Call given = call();
    return pinned.isEmpty() || entryByEntry ? given : pinned.get(0);
  }

  /** Notes that the application's statement has been closed, or has run something else. */
  public void retire() throws SQLException {
    original = null;
    readingClosed();
  }

  void readingClosed() throws SQLException {
    if (original == null && !anyOpen() && adopted != null) {
      Statement statement;
      synchronized (journal) {
        statement = adopted;
        adopted = null;
      }
      if (statement != null) {
        statement.close();
      }
    }
  }

  boolean isOf(Journal other) {
    return journal.equals(other) && !journal.ended();
  }

  Call call() throws Refused {
    Call kept = call;
    journal.checkRecording();
    return Objects.requireNonNull(kept);
  }

  /** The call whose rows are being fetched; null for one that has only keys to give. */
  @Nullable Call query() {
    Call kept = call;
    return kept != null && kept.mayReturnRows() ? kept : null;
  }

  /** The deadline of a fetch that has lost a deadlock, while it is being healed. */
  public @Nullable CallDeadline waiting() {
    return waiting;
  }

  void waiting(@Nullable CallDeadline deadline) {
    waiting = deadline;
  }

  /** Whether rows that the application may still read are yet to come from the server. */
  boolean hasOpenCursor(@Nullable ResultRecording except) throws SQLException {
    WeakReference<Statement> reference = original;
    Statement statement = reference == null ? null : reference.get();
    for (ResultRecording rows : recordings()) {
      if (statement != null
          && !rows.equals(except)
          && !rows.exhausted()
          && rows.isOpen()
          && journal.transaction().dialect().streams(statement)) {
        return true;
      }
    }
    return false;
  }

  /** Notes that the application has been given the first row of one of its results. */
  void gaveRow() {
    if (locked == LockedRows.IF_FETCHED) {
      journal.refuse(Refusal.EXPLICIT_LOCK);
    }
  }

  /** Whether it took an explicit lock. {@code failed} is a result whose fetch has just failed. */
  boolean gaveLock(@Nullable ResultRecording failed) {
    if (locked != LockedRows.IF_FETCHED) {
      return locked == LockedRows.SOME;
    }
    ResultRecording rows = recordings().stream().findFirst().orElse(null);
    return rows == null || rows.gaveRow() || !(rows.exhausted() || rows.equals(failed));
  }

  @Override
  public void replay(CallRepeater repeater) throws SQLException, Refused {
    VendorStatement again = repeater.open(toReplay());
    Result result = null;
    try {
      for (Call each : entryByEntry ? pinned : List.of(toReplay())) {
        result = repeater.run(each, again);
      }
    } finally {
      replayed = again.jdbc();
    }
    if (entryByEntry || result == null) {
      discard();
    } else {
      compare(again.jdbc(), result, repeater.leeway());
    }
  }

  boolean keepsRows() {
    return recordings().stream().anyMatch(ResultRecording::keepsRows);
  }

  /** Whether the application can still get values of a plain read that it has not yet seen. */
  boolean mayShowMoreOfPlainRead() throws SQLException, Refused {
    if (call().shapes().stream().noneMatch(PathRun::readsPlainly)) {
      return false;
    }
    List<ResultRecording> opened = recordings();
    boolean more = original != null && (opened.isEmpty() || !call().isSingleStatement());
    for (ResultRecording rows : opened) {
      more |= rows.mayShowMore();
    }
    return more;
  }

  boolean showedSeveralRows() {
    return recordings().stream().anyMatch(ResultRecording::showedSeveralRows);
  }

  private void compare(Statement statement, Result result, Leeway leeway)
      throws SQLException, Refused {
    // A count that the application did not ask for, or that the driver hid, may differ unseen.
    if (leeway.anyMoved()
        && FoundRows.mayHaveFailedAGuard(
            call(), statement, result, journal.transaction().catalog())) {
      throw differed(false);
    }
    // A locking read that found nothing may find rows now, which the application has yet to see.
    locked = LockedRows.of(call(), statement, result, journal.transaction().dialect());
    for (Answer answer : answers()) {
      Object again = answer.question == null ? result.value() : answer.question.on(statement);
      if (answer.value instanceof ResultRecording && again instanceof ResultSet) {
        ((ResultRecording) answer.value).compare((ResultSet) again, leeway);
      } else if (!Objects.deepEquals(answer.value, again)) {
        throw differed(false);
      }
    }
    if (original == null && !anyOpen()) {
      discard();
    }
  }

  /** The refusal for a second run that showed something else, in its rows or not. */
  Refused differed(boolean inRows) throws Refused {
    Shape shape = call().shapes().get(0);
    String what = "the count";
    if (shape.kind() == Shape.Kind.SELECT) {
      what = shape.mayLock() ? "the locking read" : "the plain read";
      ExistenceChecks.differed(shape);
    } else if (inRows) {
      what = "the keys or rows returned";
    }
    String more = call().shapes().size() > 1 ? ", or of a statement sent with it" : "";
    Refused refused =
        new Refused(
            Refusal.RESULT_DIFFERED,
            " in " + what + " of: " + LogText.shorten(shape.text()) + more);
    refused.staleRead = !shape.mayLock();
    return refused;
  }

  @Override
  public boolean inUseElsewhere() {
    return unanswered > 0 || recordings().stream().anyMatch(ResultRecording::inUseElsewhere);
  }

  @Override
  public void takeOver() {
    if (entryByEntry) {
      return;
    }
    Statement earlier = adopted;
    adopted = replayed;
    replayed = earlier;
    recordings().forEach(ResultRecording::takeOver);
  }

  @Override
  public void discard() throws SQLException {
    Statement statement = replayed;
    replayed = null;
    if (statement != null) {
      statement.close();
    }
    // Another thread may have closed the application's statement during the replay.
    readingClosed();
  }

  @Override
  public void forget() {
    call = query();
    pinned = List.of();
  }

  private Answer[] answers() {
    synchronized (journal) {
      return answers.toArray(new Answer[0]);
    }
  }

  private List<ResultRecording> recordings() {
    List<ResultRecording> recordings = new ArrayList<>(1);
    synchronized (journal) {
      for (Answer answer : answers) {
        if (answer.value instanceof ResultRecording) {
          recordings.add((ResultRecording) answer.value);
        }
      }
    }
    return recordings;
  }

  private boolean anyOpen() throws SQLException {
    boolean open = false;
    for (ResultRecording rows : recordings()) {
      open |= rows.isOpen();
    }
    return open;
  }
}
